"""The night's commands that wait on the editor or on a file. The running system is a stand-in."""

from contextlib import nullcontext
from io import StringIO
from types import SimpleNamespace

import pytest
from typer import Abort

from ballotcast.errors import StateError, UnavailableError
from ballotcast.v1.night_pb2 import AddCountsResponse, CallUnitsResponse
from ballotcast_services.cli.night import call_commands, count_commands

DOUBT = "the estimate gives the Republican only 1% in California"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("BALLOTCAST_HOME", str(tmp_path))


class Typed(StringIO):
    def __init__(self, line, terminal):
        super().__init__(line + "\n")
        self.isatty = lambda: terminal


def connect(monkeypatch, module, **methods):
    client = SimpleNamespace(runs=SimpleNamespace(**methods))
    monkeypatch.setattr(module, "connect", lambda: nullcontext(client))


@pytest.mark.parametrize(
    ("terminal", "typed", "refusal"),
    [(True, "y", None), (True, "n", Abort), (True, "", Abort), (False, "y", StateError)],
)
def test_a_doubted_call_is_made_only_after_a_yes_at_a_terminal(monkeypatch, capsys, terminal, typed, refusal):
    confirmed = []

    def call_units(request):
        confirmed.append(request.confirmed)
        return CallUnitsResponse(doubts=[] if request.confirmed else [DOUBT])

    connect(monkeypatch, call_commands, CallUnits=call_units)
    monkeypatch.setattr("sys.stdin", Typed(typed, terminal))
    with pytest.raises(refusal) if refusal else nullcontext():
        call_commands.call(["CA", "rep"], as_json=True)
    assert confirmed == ([False] if refusal else [False, True])
    assert (DOUBT in capsys.readouterr().err) == terminal


def test_a_watched_file_is_sent_once_for_each_settled_change_and_again_after_an_outage(
    monkeypatch, tmp_path, capsys
):
    path, sent = tmp_path / "counts.csv", []
    path.write_text("first")
    states = iter(
        ["first", "first", "sec", "second", "second", "second", "second", None, "third", "third", "third"]
    )

    def sleep(_):
        text = next(states, KeyboardInterrupt)
        if text is KeyboardInterrupt:
            raise KeyboardInterrupt
        path.write_text(text) if text else path.unlink()

    def add_counts(request):
        sent.append(request.file.content)
        if len(sent) == 2:
            raise UnavailableError("the forecaster is down")
        return AddCountsResponse()

    connect(monkeypatch, count_commands, AddCounts=add_counts)
    monkeypatch.setattr(count_commands, "time", SimpleNamespace(sleep=sleep))
    with pytest.raises(KeyboardInterrupt):
        count_commands.counts(path, watch=True, as_json=True)
    assert sent == [b"first", b"second", b"second", b"third"]
    assert "still watching: the forecaster is down" in capsys.readouterr().err
