"""`ballotcast export --watch` beside a running desk. Every poll is made up, apart from the sample's."""

import json
from contextlib import contextmanager, suppress

import pytest

from ballotcast.page.pulses import read_pulse
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.night_pb2 import ChangeNightRequest
from tests.folders import contents, largest_file, running
from tests.integration.test_trackers import HEADER, approval_rows
from tests.made_up_cycle import YEAR, define_cycle, import_polls, import_rows
from tests.system import environment, eventually, up
from tests.unit.page.reading import words

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
SECONDS = 300
NO_HOLDS = {"jump_probability": 1, "jump_margin": 99, "jump_unit_margin": 99}


def says(path, text):
    def has_it():
        with suppress(FileNotFoundError):
            return text in words(path.read_bytes())

    eventually(has_it, SECONDS)


def has_days(folder, *runs):
    def has_them():
        with suppress(FileNotFoundError):
            return [row["as_of"] for row in json.loads((folder / "exports/history.json").read_text())] == [
                *runs
            ]

    eventually(has_them, SECONDS)


def uploaded(folder):
    """The site's files, apart from its pulses and any drafts."""
    return {
        path: each
        for path, each in contents(folder).items()
        if path[0] != "." and not path.endswith("pulse.json")
    }


def beats(folder):
    first = eventually(lambda: read_pulse(folder), SECONDS)
    eventually(lambda: read_pulse(folder).time > first.time, SECONDS)


@contextmanager
def kept_beside_a_desk(tmp_path, *command):
    """Gives the desk, its editor, and the process that keeps `site` and writes `log`. That one starts first."""
    home = tmp_path / "home"
    with (
        (tmp_path / "log").open("w") as log,
        running(environment(home), *command, "--out", tmp_path / "site", stderr=log) as keeper,
        up(home, workers=1, automatic=False, **NO_HOLDS) as desk,
        desk.admin() as editor,
    ):
        yield desk, editor, keeper


def test_a_folder_follows_the_forecast_through_a_full_disk_a_backfill_and_a_withdrawal_to_the_next_cycle(
    tmp_path,
):
    folder, index, log = tmp_path / "site", tmp_path / "site/index.html", tmp_path / "log"
    command = ("export", "--watch", "--model", "hybrid", "--upload-minutes", 10)
    with kept_beside_a_desk(tmp_path, *command) as (desk, editor, keeper):
        says(index, "Nothing has been published here yet")
        editor.run(pb.StartRunRequest(as_of="2016-11-06"))
        has_days(folder, "2016-11-06")
        beats(folder)
        assert read_pulse(folder).stale_seconds == 660
        chance = editor.forecast(2016, model="hybrid").dem_win_probability
        assert f"{100 * chance:.0f}%" in words((folder / "charts/headline.html").read_bytes())
        assert "another ballotcast command" in desk.command("export", "--out", folder, succeeds=False).stderr

        with largest_file(50_000, keeper.pid):
            before = uploaded(folder)
            second = editor.run(pb.StartRunRequest(as_of="2016-11-07"))
            eventually(lambda: "make room" in log.read_text(), SECONDS)
            assert uploaded(folder) == before
        has_days(folder, "2016-11-06", "2016-11-07")

        editor.run(pb.StartRunRequest(as_of="2016-11-01"))
        has_days(folder, "2016-11-01", "2016-11-06", "2016-11-07")

        with_second = {path for path in uploaded(folder) if path.startswith("data/")}
        with largest_file(50_000, keeper.pid):
            desk.command("runs", "withdraw", second.id, "--note", "A poll was mistyped.")
            says(folder / "charts/headline.html", "These figures have been withdrawn")
        has_days(folder, "2016-11-01", "2016-11-06")
        says(index, "A poll was mistyped.")
        beats(folder)
        left = uploaded(folder)
        assert not with_second & left.keys()
        assert not [path for path, content in left.items() if second.id.encode() in content]

        desk.command("publishing", "pause", "--cycle", 2016, "--note", "Candidate A has left the race.")
        says(folder / "charts/map.html", "Candidate A has left the race.")

        define_cycle(editor)
        import_rows(editor, "approval", HEADER, approval_rows("ABCDEF", 42, 53, 20))
        import_polls(editor, "ABCDEF", 48, 44)
        general = editor.run(pb.StartRunRequest(cycle=YEAR, tracker="general"))
        editor.run(pb.StartRunRequest(cycle=YEAR, tracker="approval"))
        says(index, "42% approve")
        says(index, "by 4.0 points")
        says(folder / "charts/map.html", "Nothing has been published here yet")
        assert not [path for path in uploaded(folder) if path.startswith(("data/", "exports/", "cards/"))]

        desk.command("runs", "withdraw", general.id, "--note", "A poll was wrong.")
        says(folder / "trackers/general/index.html", "A poll was wrong.")
        says(index, "42% approve")
        assert "by 4.0 points" not in words(index.read_bytes())
        beats(folder / "trackers/approval")


def test_a_folder_follows_a_night_from_the_freeze_through_a_full_disk_to_its_end(tmp_path):
    folder, index, log = tmp_path / "site", tmp_path / "site/index.html", tmp_path / "log"
    with kept_beside_a_desk(tmp_path, "night", "export", "--upload-minutes", 10) as (desk, editor, keeper):
        editor.runs.FreezeRun(pb.GetRunRequest(run_id=editor.run(pb.StartRunRequest()).id))
        says(index, "Waiting for the first results")
        says(folder / "forecast.html", "Before any results")
        assert read_pulse(folder).stale_seconds == 60
        with largest_file(20_000, keeper.pid):
            desk.command("night", "call", "PA=rep", "--yes")
            eventually(lambda: "make room" in log.read_text().splitlines()[-1], SECONDS)
            assert "PA" not in (folder / "exports/calls.csv").read_text()
        says(index, "Trump has 20 electoral votes")
        desk.command("night", "retract", "PA", "--reason", "Called in error")
        editor.runs.ChangeNight(ChangeNightRequest(cycle=2016, final=True))
        says(index, "Final. We ended our count")
        says(folder / "charts/headline.html", "we retracted our call of Pennsylvania for Trump")
        eventually(lambda: read_pulse(folder).stale_seconds is None)

        editor.runs.ChangeNight(ChangeNightRequest(cycle=2016, final=False))
        editor.runs.ThawCycle(GetNightRequest(cycle=2016))
        says(index, "2016 presidential forecast")
        eventually(lambda: not (folder / "exports/counts.csv").exists())
        beats(folder)
        assert read_pulse(folder).stale_seconds == 660


def test_a_folder_follows_a_desk_that_has_only_trackers_across_a_restart(tmp_path):
    home, folder = tmp_path / "home", tmp_path / "site"
    approval, figures = folder / "trackers/approval", "42% approve of Donald Trump"
    pages = [folder / "index.html", folder / "trackers/index.html", approval / "index.html"]
    with running(environment(home), "export", "--watch", "--out", folder):
        with up(home, workers=0, automatic=False) as desk, desk.admin() as editor:
            define_cycle(editor)
            import_rows(editor, "approval", HEADER, approval_rows("ABCDEF", 42, 53, 20))
            run = editor.run(pb.StartRunRequest(cycle=YEAR, tracker="approval"))
            for page in pages:
                says(page, figures)
            for page in pages:
                beats(approval)
                assert b"data-pulse" in page.read_bytes()
            (approval / "charts/headline.html").unlink()
            (approval / "index.html").unlink()
            says(approval / "charts/headline.html", "approve")

            desk.command("export", "--out", tmp_path / "once")
            assert not [
                path for path, content in contents(tmp_path / "once").items() if b"data-pulse" in content
            ]

        with up(home, workers=0, automatic=False) as desk:
            desk.command("runs", "withdraw", run.id, "--note", "A poll was wrong.")
            for page in pages:
                says(page, "A poll was wrong.")
            beats(approval)
            kept = {path for path in uploaded(folder) if "assets/" not in path and not path.endswith(".html")}
            assert not kept
            assert not any(figures in words(page.read_bytes()) for page in folder.rglob("*.html"))
