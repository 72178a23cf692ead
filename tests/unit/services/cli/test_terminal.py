"""What the command line reads and prints."""

import io
import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from rich.console import Console

from ballotcast.errors import InputError
from ballotcast_services.cli import terminal
from ballotcast_services.cli.options import parse_embargo
from ballotcast_services.local.home import Home
from ballotcast_services.local.system import shared_settings
from ballotcast_services.runtime.settings import Settings


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("BALLOTCAST_HOME", str(tmp_path))
    for name in ("TIMEZONE", "API_ADDRESS"):
        monkeypatch.delenv(f"BALLOTCAST_{name}", raising=False)
    terminal.desk_zone.cache_clear()
    yield Home(tmp_path)
    terminal.desk_zone.cache_clear()


def test_a_narrow_terminal_cuts_no_number_or_id_short(monkeypatch):
    monkeypatch.setattr(terminal, "out", Console(file=io.StringIO(), width=20))
    terminal.table("Run|>Votes|>Margin|~Note", [("3f9a00c1d2e4", 306, "D+12.5", "a long note that wraps")])
    assert {"3f9a00c1d2e4", "306", "D+12.5", "wraps"} <= set(terminal.out.file.getvalue().split())


@pytest.mark.parametrize("text", ["", "2028-10-01", "9999-12-31 23:00"])
def test_an_embargo_that_is_empty_or_no_time_is_refused(home, text):
    with pytest.raises(InputError, match="not a time"):
        parse_embargo(text)


def test_an_embargo_in_an_hour_that_comes_twice_waits_for_the_second(home):
    assert parse_embargo("2028-11-05 01:30").ToDatetime(UTC) == datetime(2028, 11, 5, 6, 30, tzinfo=UTC)


def test_an_embargo_is_in_the_zone_of_the_running_system(home):
    with home.advertised(shared_settings(Settings(timezone="America/Los_Angeles"))):
        assert parse_embargo("2028-10-01 06:00").ToDatetime(UTC) == datetime(2028, 10, 1, 13, tzinfo=UTC)


def test_a_daily_time_with_a_zone_of_its_own_is_refused(monkeypatch):
    monkeypatch.setenv("BALLOTCAST_DAILY_AT", "06:00Z")
    with pytest.raises(InputError, match="BALLOTCAST_TIMEZONE"):
        Settings.load()


@pytest.mark.parametrize("asked", [["--json"], []])
def test_a_command_that_fails_prints_its_error_as_json_only_if_asked(home, asked):
    command = [sys.executable, "-m", "ballotcast_services", "runs", "list", "--cycle", "2028", *asked]
    done = subprocess.run(
        command, env=os.environ | {"BALLOTCAST_TIMEZONE": "Nowhere"}, capture_output=True, text=True
    )
    assert done.returncode == 1 and done.stderr.startswith("ballotcast: BALLOTCAST_TIMEZONE")
    error = {"code": "INVALID_ARGUMENT", "message": done.stderr[12:-1], "reason": "INVALID", "field": ""}
    assert (done.stdout and json.loads(done.stdout)) == (error if asked else "")
