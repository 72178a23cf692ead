"""One export writes every product in its own folder, and takes each down by itself. Every figure is made up."""

import json
from types import SimpleNamespace

from ballotcast.page.folder_writer import write_files
from ballotcast.runs.products import FORECAST, product_named
from ballotcast.v1.forecast_service_pb2 import Bulletin
from ballotcast_services.cli.static.exporter import Exporter
from ballotcast_services.cli.static.readers_view import Standing
from ballotcast_services.runtime.settings import Settings
from tests.made_up_trackers import matchup, tracked
from tests.unit.page.reading import words

GENERAL, SENATE = product_named("general"), product_named(office="senate")
WITHDRAWN = Bulletin(notices=[{"as_of": "2026-10-01", "note": "A poll was wrong."}])


def listed(folder):
    found = (path for path in folder.rglob("*.*") if "assets" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in found}


def test_a_folder_loses_what_a_trackers_later_run_lacks_and_all_figures_at_a_withdrawal(tmp_path):
    theirs = "trackers/general/cards/ours/PA.jpg"

    def write(bulletin, report=None):
        client = SimpleNamespace(trackers=SimpleNamespace(GetTrackerReport=lambda _: report))
        standing = Standing(2028, {FORECAST: Bulletin(), GENERAL: bulletin})
        Exporter(client, Settings(), tmp_path).write_once(standing)
        return listed(tmp_path) - {theirs}

    write_files(tmp_path, [(theirs, b"")])
    first = write(Bulletin(run_id="a"), tracked("general", matchup([1], "", "", unit="OH")))
    assert "trackers/general/polls/generic/OH.html" in first
    second = write(Bulletin(run_id="b"), tracked("general", matchup([1], unit="PA")))
    assert not [path for path in second if "generic" in path]
    assert "Candidate Ash vs. Candidate Birch" in words((tmp_path / "index.html").read_bytes())
    for path in write(WITHDRAWN):
        assert "A poll was wrong." in words((tmp_path / path).read_bytes())
    assert (tmp_path / theirs).exists()


def test_withdrawing_one_offices_forecast_takes_down_its_races_and_leaves_another_offices(tmp_path):
    rows = json.dumps([{"run_id": "a", "code": "GA-S2"}]).encode()
    files = ("exports/toplines.json", "exports/states.json", "states/GA-S2.html", "cards/GA-S2.png")
    write_files(tmp_path, [(home + path, rows) for home in ("", "senate/") for path in files])
    standing = Standing(2028, {FORECAST: Bulletin(run_id="a"), SENATE: WITHDRAWN})
    exporter = Exporter(None, Settings(), tmp_path)

    assert [exporter.take_down(section) for section in standing.sections] == [False, True]
    assert all((tmp_path / path).read_bytes() == rows for path in files)
    left = listed(tmp_path / "senate")
    assert {"index.html", "states/GA-S2.html"} <= left
    assert all("A poll was wrong." in words((tmp_path / "senate" / path).read_bytes()) for path in left)
