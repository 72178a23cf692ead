import os
import shutil
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from ballotcast.election.units import UNITS
from ballotcast.errors import InputError
from ballotcast.page import paths
from ballotcast.page.error_page import absence_update, take_down
from ballotcast.page.folder_writer import FullDiskError, Update, write_files
from ballotcast.page.newsroom import Newsroom
from ballotcast.v1.forecast_pb2 import Notice
from ballotcast.v1.forecast_service_pb2 import Bulletin
from tests.folders import contents, largest_file
from tests.made_up_report import campaign_run, early_run
from tests.system import eventually
from tests.unit.page.reading import words

OTHERS = {"charts/ours.txt", "data/ours/OH.js", ".drafts-2028/story.html"}
OLDER = {"charts/states/OH-margin.png"}


def listed(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def data_files(run, **options):
    return {path for path in run.site(**options).paths() if path.startswith("data/")}


def withdraw(folder):
    bulletin = Bulletin(notices=[Notice(as_of="2027-03-02", note="A poll was mistyped.")])
    take_down(
        folder,
        absence_update(paths.files_with_figures(folder, UNITS, datetime.now(UTC)), Newsroom(), bulletin),
    )


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_files(folder, ((path, b"from before") for path in OTHERS | OLDER))
    early_run().site().write(folder)
    return folder


def test_writing_makes_every_file_removes_an_older_runs_and_leaves_others_alone(written):
    assert listed(written) == {*early_run().site().paths(), *OTHERS}
    assert (written / "charts/chance-over-time.png").read_bytes().startswith(b"\x89PNG")


def test_an_earlier_data_folder_outlives_cached_pages_but_not_a_withdrawal(tmp_path):
    for name, minutes_old in (("a", 90), ("b", 60), ("c", 1)):
        write_files(tmp_path, [(f"data/{12 * name}/{file}", b"") for file in ("OH.js", "theirs.js")])
        os.utime(tmp_path / "data" / (12 * name), (0, time.time() - 60 * minutes_old))
    assert paths.old_data(tmp_path, UNITS) == [f"data/{12 * 'a'}/OH.js"]
    assert len(paths.old_data(tmp_path, UNITS, datetime.now(UTC))) == 3


def test_every_file_that_can_hold_figures_is_known_to_a_later_export(tmp_path):
    run = campaign_run().copy()
    run.report.credits.add(name="Publisher A")
    own = run.site(state_pictures=True).paths()
    with_figures = {path for path in own if not path.startswith(("assets/", "data/"))}
    assert with_figures | paths.night_files(UNITS) | {paths.FINAL_FORECAST, paths.PULSE} == set(
        paths.files_with_figures(tmp_path, UNITS)
    )


def test_after_a_withdrawal_only_the_desks_note_is_left(written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "site")
    withdraw(folder)
    pages = {path for path in listed(folder) - OTHERS if not path.startswith("assets/")}
    assert pages >= {"index.html", "charts/map.html", "states/OH.html"}
    assert all("A poll was mistyped." in words((folder / path).read_bytes()) for path in pages)


@pytest.mark.parametrize(
    "change",
    [
        lambda report: setattr(report.history[0], "popular_margin", 9),
        lambda report: setattr(report.averages[0].polls[0], "weight", 0.5),
        lambda report: setattr(report.forecasts[0].units[0], "margin", 0.01),
    ],
)
def test_a_data_folders_name_changes_with_anything_that_its_files_show(change):
    other = campaign_run().copy()
    change(other.report)
    assert data_files(other).isdisjoint(data_files(campaign_run()))


@pytest.mark.parametrize(
    "options", [{"state_pictures": True}, {"newsroom": "Another"}, {"newsroom": Newsroom(language="es")}]
)
def test_it_changes_with_how_they_show_it(options):
    assert data_files(campaign_run(), **options).isdisjoint(data_files(campaign_run()))


def test_it_does_not_change_with_the_runs_age():
    older = campaign_run().copy()
    older.forecast.age_seconds = 60
    assert data_files(older) == data_files(campaign_run())


def test_a_write_that_runs_out_of_room_leaves_the_earlier_site_as_it_was(written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "site")
    before, later = contents(folder), campaign_run().site()
    update = Update(
        {path: later.read(path) for path in later.paths() if path.endswith((".js", ".csv"))}, {"index.html"}
    )
    assert sum(len(content) < 50_000 for content in update.files.values()) > 10
    with largest_file(50_000), pytest.raises(FullDiskError, match="make room"):
        update.write(folder)
    assert contents(folder) == before
    assert {*(folder / "data").iterdir()} == {
        folder / "data" / each.name for each in (written / "data").iterdir()
    }


def test_a_path_that_a_folder_has_taken_fails_before_anything_changes(tmp_path):
    write_files(tmp_path, [("first", b"old"), ("second/theirs", b"old")])
    with pytest.raises(InputError, match="second is a folder"):
        write_files(tmp_path, [("first", b"new"), ("second", b"new")])
    assert set(contents(tmp_path).values()) == {b"old"}


def test_withdrawn_figures_leave_even_if_the_note_does_not_fit(written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "site")
    with largest_file(0), pytest.raises(FullDiskError):
        withdraw(folder)
    assert {path for path in listed(folder) if not path.startswith("assets/")} == OTHERS


WRITER = """
import sys
from ballotcast.page.folder_writer import write_files
write_files(sys.argv[1], [(f"{number}.html", b"new") for number in range(2000)])
"""


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("begun", ["drafts", "renames"])
def test_a_writer_that_is_killed_leaves_one_site_or_the_other(tmp_path, how, begun):
    def pages():
        return {path.read_bytes() for path in tmp_path.glob("*.html")}

    def has_begun():
        return (
            any(tmp_path.glob(".*/0")) if begun == "drafts" else (tmp_path / "0.html").read_bytes() == b"new"
        )

    write_files(tmp_path, [(f"{number}.html", b"old") for number in range(2000)])
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], stderr=subprocess.DEVNULL) as writer:
        while not has_begun() and writer.poll() is None:
            pass
        writer.send_signal(how)
    eventually(lambda: pages() == {b"new"} or (begun == "drafts" and pages() == {b"old"}), 10)
    write_files(tmp_path, [("0.html", b"next")])
    assert len(listed(tmp_path)) == 2000


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match=r"cannot write .*taken"):
        early_run().site().write(tmp_path / "taken")


def test_a_file_replaced_within_a_second_is_dated_later_so_that_a_server_sends_it_again(tmp_path):
    seconds = []
    for content in (b"first", b"second", b"third"):
        write_files(tmp_path, [("index.html", content)])
        seconds.append(int((tmp_path / "index.html").stat().st_mtime))
    assert seconds[0] < seconds[1] < seconds[2]
