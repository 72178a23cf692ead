"""A folder that follows the night never goes back, and never keeps what the desk has taken back."""

from datetime import timedelta

import pytest

from ballotcast.errors import InputError, StateError
from ballotcast.page.folder_writer import sole_writer
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.night.folder import NightFolder
from ballotcast.page.night.site import NightSite
from ballotcast.page.pulses import read_pulse
from tests.made_up_night import LATE, made_up_night


class Stamped(NightSite):
    """Each file holds only the night's sequence, since the real ones are slow to draw."""

    def read(self, path):
        return str(self.night.sequence).encode()


def site(sequence, calls=(), rehearsal=False, **options):
    night = made_up_night(calls, sequence=sequence, **options)
    night.rehearsal = rehearsal
    return Stamped(night, Newsroom())


def held(folder, *files):
    return [int((folder / path).read_text()) for path in files]


def test_pages_follow_each_count_and_pictures_follow_an_act_at_once(tmp_path):
    folder, files = (
        NightFolder(tmp_path),
        ("index.html", "exports/counts.csv", "charts/map.png", "cards/TX.png"),
    )
    for shown, expected in (
        (site(1, {"TX": "rep"}), [1, 1, 1, 1]),
        (site(2, {"TX": "rep"}), [2, 2, 1, 1]),
        (site(3), [3, 3, 3, 3]),
        (site(4, on_air=False), [4, 4, 4, 4]),
    ):
        assert folder.show(shown, LATE)
        folder.draw()
        assert held(tmp_path, *files) == expected


def test_pictures_catch_up_with_the_last_count(tmp_path, monkeypatch):
    folder = NightFolder(tmp_path)
    for sequence in (1, 2, 3):
        folder.show(site(sequence), LATE)
        folder.draw()
    monkeypatch.setattr("ballotcast.page.night.folder.PICTURE_SECONDS", 0)
    folder.draw()
    assert held(tmp_path, "charts/map.png", "cards/WY.png") == [3, 3]


def test_an_older_night_is_refused_even_after_a_restart_and_gives_no_pulse(tmp_path):
    first, later = NightFolder(tmp_path), LATE + timedelta(minutes=1)
    first.show(site(5), LATE)
    for folder in (first, NightFolder(tmp_path)):
        assert not folder.show(site(4), later)
    assert (held(tmp_path, "index.html"), read_pulse(tmp_path).time) == ([5], LATE)
    assert first.show(site(5), later)
    assert read_pulse(tmp_path).time == later


def test_a_pulse_from_before_pulses_had_a_limit_still_keeps_an_older_night_out(tmp_path):
    (tmp_path / "pulse.json").write_text(
        '{"time":"2020-11-04T07:00:00Z","cycle":2020,"sequence":5,"rehearsal":false}'
    )
    assert [NightFolder(tmp_path).show(site(sequence), LATE) for sequence in (4, 5)] == [False, True]


def test_a_rehearsal_never_replaces_a_page_that_readers_may_see(tmp_path):
    (tmp_path / "index.html").write_text("7")
    with pytest.raises(InputError, match="readers may see"):
        NightFolder(tmp_path).show(site(9, rehearsal=True), LATE)
    assert held(tmp_path, "index.html") == [7]
    for sequence in (9, 10):
        assert NightFolder(tmp_path / "practice").show(site(sequence, rehearsal=True), LATE)


def test_a_folder_has_one_writer(tmp_path):
    with sole_writer(tmp_path), pytest.raises(StateError, match="another"), sole_writer(tmp_path):
        pass
