"""A desk's week against the running system. The cycle, its candidates and every figure are made up."""

import hashlib
import hmac
import json
import threading
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import httpx
import msgspec
import pytest

from ballotcast.election.calendar import campaign_day
from ballotcast.election.cycles import Ticket, built_in_cycle
from ballotcast.election.units import DRAWN
from ballotcast.errors import BallotcastError, InputError, NotFoundError, StateError
from ballotcast.v1 import forecast_service_pb2 as read
from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1 import run_service_pb2 as runs
from ballotcast.v1.report_pb2 import Poll
from tests.made_up import LEAN
from tests.system import eventually, up
from tests.web_server import web_server

pytestmark = pytest.mark.slow

TODAY = campaign_day(datetime.now(UTC))
YEAR = (TODAY + timedelta(days=2)).year + -(TODAY + timedelta(days=2)).year % 4
"""With its election on 31 December, this cycle is under way whenever the test is run."""
HEADER = "pollster,state,start_date,end_date,sample_size,population,dem,rep,dem_candidate,rep_candidate\n"
CAUSES = ("new_polls", "corrections", "other_inputs", "time", "settings")


def ago(days):
    return (TODAY - timedelta(days=days)).isoformat()


def polls_file(*more):
    rows = [
        f"Pollster {letter},{state},{ago(12 + day)},{ago(10 + day)},900,lv,{dem},{93 - dem},{name},Candidate R"
        for day, letter in enumerate("ABCD")
        for name, shift in (("Candidate A", 0), ("Candidate B", 9))
        for state, dem in (("US", 48 + shift), ("PA", 47 + shift), ("OH", 43 + shift))
    ]
    return HEADER + "\n".join([*rows, *more]) + "\n"


def unit(forecast, code):
    return next(each for each in forecast.units if each.code == code)


def collect(stream):
    """What a stream has sent so far."""
    received = []

    def follow():
        with suppress(BallotcastError):
            for message in stream:
                received.append(message)

    threading.Thread(target=follow, daemon=True).start()
    return received


@pytest.fixture
def desk(tmp_path):
    hooks = []

    def webhook(_, headers, body):
        signature = "sha256=" + hmac.new(b"made-up", body, hashlib.sha256).hexdigest()
        hooks.append(json.loads(body) | {"signed": headers["Ballotcast-Signature"] == signature})
        return 204, {}, b""

    settings = {"webhook_secret": "made-up", "daily_at": "23:59:59.999", "jump_margin": 1}
    with (
        web_server(webhook) as address,
        up(tmp_path / "home", webhook_url=address, **settings) as system,
        system.admin() as editor,
        system.reader() as reader,
    ):
        yield SimpleNamespace(system=system, editor=editor, reader=reader, hooks=hooks, folder=tmp_path)


def run_after(desk, change):
    """The Run that a change starts by itself, once it has ended."""

    def newest():
        listed = desk.editor.runs.ListRuns(runs.ListRunsRequest(cycle=YEAR, page_size=1)).runs
        return listed[0].id if listed else ""

    before = newest()
    change()
    eventually(lambda: newest() != before)
    *_, run = desk.editor.runs.WatchRun(runs.GetRunRequest(run_id=newest()))
    return run


def on_air(desk, run):
    assert not run.failure
    if run.publication == runs.PUBLICATION_HELD:
        desk.editor.runs.ApproveRun(runs.ReviewRunRequest(run_id=run.id))
    forecast = desk.reader.forecast(YEAR)
    assert forecast.run_id == run.id
    return forecast


def set_up_the_cycle(desk):
    tickets = tuple(
        Ticket(party, TODAY - timedelta(60), f"Candidate {name}")
        for party, name in (("dem", "A"), ("rep", "R"))
    )
    cycle = msgspec.structs.replace(
        built_in_cycle(2028), year=YEAR, election_day=date(YEAR, 12, 31), tickets=tickets
    )
    (desk.folder / "cycle.toml").write_bytes(msgspec.toml.encode(cycle))
    desk.system.command("cycles", "define", desk.folder / "cycle.toml")
    failed = run_after(desk, lambda: desk.system.command("publishing", "on", "forecast", "--cycle", YEAR))
    assert "import" in failed.failure

    rows = (
        f"{YEAR - 4},{code},{500_000 + 5000 * lean:.0f},{500_000 - 5000 * lean:.0f}"
        for code, lean in [*zip(DRAWN, LEAN, strict=True), ("ME", 4), ("NE", -23)]
    )
    (desk.folder / "results.csv").write_text("year,state,dem,rep\n" + "\n".join(rows))
    return on_air(
        desk,
        run_after(
            desk,
            lambda: desk.system.command("import", "results", desk.folder / "results.csv", "--cycle", YEAR),
        ),
    )


def test_a_desks_week(desk):
    system, editor, reader = desk.system, desk.editor, desk.reader
    stream = collect(reader.forecasts.WatchForecasts(read.WatchForecastsRequest(cycle=YEAR)))
    set_up_the_cycle(desk)

    # Monday: a file comes in, with one bad row, and its Run starts by itself.
    path, reports = desk.folder / "polls.csv", []
    path.write_text(polls_file(f"Pollster E,PA,{ago(5)},{ago(3)},0,lv,47,46,Candidate A,Candidate R"))
    importing = ("polls", "import", path, "--cycle", YEAR)
    monday = on_air(desk, run_after(desk, lambda: reports.append(system.json(*importing))))
    assert (reports[0]["new"], len(reports[0]["rejected"]), len(reports[0]["set_aside"])) == (24, 1, 12)
    assert (system.json(*importing)["unchanged"], monday.inputs[0].rows) == (24, 12)
    assert "2 days: 2 published" in system.command("backfill", "--cycle", YEAR, "--from", ago(2)).stdout

    # Tuesday: a poll under embargo touches nothing until its time, which starts a Run.
    poll = Poll(
        pollster="Pollster F",
        state="Ohio",
        start_date=ago(3),
        end_date=ago(1),
        sample_size=1200,
        population="lv",
        dem=51,
        rep=42,
    )
    request = inputs.AddPollRequest(
        cycle=YEAR, poll=poll, request_id="ohio", embargo_time=datetime.now(UTC) + timedelta(hours=1)
    )
    added = editor.inputs.AddPoll(request)
    assert editor.inputs.AddPoll(request) == added
    request.embargo_time.seconds += 60
    with pytest.raises(InputError, match="another act"):
        editor.inputs.AddPoll(request)
    rerun = editor.run(runs.StartRunRequest(cycle=YEAR))
    assert (rerun.snapshot, on_air(desk, rerun).units) == (monday.snapshot, monday.units)
    assert "Pollster F" not in httpx.get(f"{system.page}v1/report", timeout=60, trust_env=False).text
    morning = system.command("status").stdout
    assert all(words in morning for words in ("1 poll under embargo", "Rejected from polls.csv", rerun.id))

    lifting = datetime.now(UTC) + timedelta(seconds=2)
    request = inputs.AddPollRequest(cycle=YEAR, poll=poll, embargo_time=lifting)
    lifted = run_after(desk, lambda: editor.inputs.AddPoll(request))
    tuesday = on_air(desk, lifted)
    assert lifted.create_time.ToDatetime(UTC) >= lifting
    assert unit(tuesday, "OH").margin > unit(monday, "OH").margin

    # Wednesday: its topline was wrong. The correction outlasts the next import, and earlier Runs stand.
    amending = (
        "polls",
        "amend",
        added.poll_ids[0],
        "--cycle",
        YEAR,
        "--dem",
        42,
        "--rep",
        51,
        "--reason",
        "Swapped",
    )
    wednesday = on_air(desk, run_after(desk, lambda: system.command(*amending)))
    editor.inputs.AddPoll(inputs.AddPollRequest(cycle=YEAR, poll=poll))
    assert (
        system.json("polls", "list", "--cycle", YEAR, "--pollster", "pollster f")["polls"][0]["poll"]["dem"]
        == 42
    )
    assert reader.forecast(run_id=tuesday.run_id).units == tuesday.units
    [correction] = editor.inputs.ListCorrections(inputs.ListCorrectionsRequest(cycle=YEAR)).corrections
    assert (correction.reason, correction.author.endswith("(key admin)")) == ("Swapped", True)

    ohio = next(
        each["margin"]
        for each in system.json("why", tuesday.run_id, wednesday.run_id)["units"]
        if each["code"] == "OH"
    )
    assert ohio["corrections"] == pytest.approx(unit(wednesday, "OH").margin - unit(tuesday, "OH").margin)
    assert [cause for cause in CAUSES if ohio[cause]] == ["corrections"]

    # Thursday: the desk tries another nominee, who then takes over. The jump holds the Run for an editor.
    assert "Candidate B" in system.command("polls", "pairings", "--cycle", YEAR).stdout
    trial = editor.run(runs.StartRunRequest(cycle=YEAR, dem_candidate="Candidate B"))
    naming = ("cycles", "nominee", "dem", "Candidate B", "--cycle", YEAR, "--since", TODAY)
    held = run_after(desk, lambda: system.command(*naming))
    assert held.publication == runs.PUBLICATION_HELD
    assert "jumped" in held.holds[0]
    assert reader.forecast(YEAR).run_id == wednesday.run_id
    with pytest.raises(NotFoundError):
        reader.forecast(run_id=held.id)
    system.command("runs", "approve", held.id)
    thursday = reader.forecast(YEAR)
    assert (thursday.dem_nominee, thursday.units) == ("Candidate B", editor.forecast(run_id=trial.id).units)
    history = [(point.recomputed, point.nominee_changed) for point in reader.history(YEAR)]
    assert history == [(True, False), (True, False), (False, True)]
    last_page = reader.forecasts.ListHistory(read.ListHistoryRequest(cycle=YEAR, page_size=2)).next_page_token
    assert (
        reader.forecasts.ListHistory(read.ListHistoryRequest(cycle=YEAR, page_token=last_page))
        .points[0]
        .nominee_changed
    )
    chance = reader.forecasts.GetMovement(read.GetMovementRequest(cycle=YEAR)).dem_win_probability
    assert sum(getattr(chance, cause) for cause in CAUSES) == pytest.approx(chance.after - chance.before)

    # Friday: it is withdrawn, readers are told, and the next Run waits for an editor.
    told = system.command("runs", "withdraw", held.id, "--note", "We named the nominee too soon.").stdout
    assert f"Readers' latest is the forecast of {TODAY} (Run {wednesday.run_id})" in told
    friday = reader.forecast(YEAR)
    assert (friday.run_id, friday.notices[0].note) == (wednesday.run_id, "We named the nominee too soon.")
    assert httpx.get(f"{system.page}runs/{held.id}/", trust_env=False).status_code == 404
    undoing = inputs.UndoCorrectionRequest(id=correction.id, reason="It was right after all")
    waiting = run_after(desk, lambda: editor.inputs.UndoCorrection(undoing))
    assert f"it follows the withdrawn Run {held.id}" in waiting.holds
    assert "matches" in system.command("reproduce", tuesday.run_id).stdout

    eventually(lambda: stream[-1].notices)
    assert [each.run_id for each in stream[-3:]] == [wednesday.run_id, held.id, wednesday.run_id]
    assert not {trial.id, waiting.id} & {each.run_id for each in stream}
    eventually(lambda: desk.hooks[-1].get("run_id") == waiting.id)
    assert [hook["event"] for hook in desk.hooks if hook.get("run_id") == held.id] == [
        "run.held",
        "run.published",
        "run.withdrawn",
    ]
    assert all(hook["signed"] and hook.get("run_id") != trial.id for hook in desk.hooks)


def test_election_night(desk):
    editor, reader = desk.editor, desk.reader
    final = set_up_the_cycle(desk)
    stream = collect(reader.forecasts.WatchNight(read.GetNightRequest()))
    with pytest.raises(StateError, match="no Run is frozen"):
        editor.runs.CallUnit(runs.CallUnitRequest(unit="PA", party="dem", confirmed=True))
    desk.system.command("night", "freeze")
    twin = editor.run(runs.StartRunRequest(cycle=YEAR))
    assert "frozen" in twin.holds[0]

    assert "Paths to 270" in desk.system.command("night", "call", "Florida", "rep", "--yes").stdout
    for district in ("ME-1", "ME-2"):
        night = editor.runs.CallUnit(runs.CallUnitRequest(unit=district, party="rep", confirmed=True))
    with pytest.raises(InputError):
        editor.runs.CallUnit(runs.CallUnitRequest(unit="ME", party="dem", confirmed=True))
    assert night.forecast.dem_win_probability < final.dem_win_probability
    eventually(lambda: stream and stream[-1].sequence == night.sequence)

    for call in night.calls:
        night = editor.runs.RetractCall(runs.RetractCallRequest(unit=call.unit, reason="A rehearsal"))
    assert night.forecast.dem_win_probability == final.dem_win_probability
    log = editor.runs.ThawCycle(read.GetNightRequest())
    assert [entry.action for entry in log.entries] == ["freeze", *["call"] * 3, *["retract"] * 3, "thaw"]
    assert log.entries[2].author == "tester (key admin)"

    # A withdrawal takes the Run's twin with it. With nothing to fall back on, it must still reach subscribers.
    on_air(desk, twin)
    forecasts = reader.forecasts.WatchForecasts(read.WatchForecastsRequest(cycle=YEAR))
    assert next(forecasts).run_id == twin.id
    told = desk.system.command("runs", "withdraw", final.run_id, "--note", "Only a rehearsal").stdout
    assert "Readers have no forecast" in told
    with pytest.raises(NotFoundError, match="Only a rehearsal"):
        next(forecasts)
    with pytest.raises(NotFoundError, match="Only a rehearsal"):
        reader.forecast(run_id=twin.id)
    assert len(reader.forecasts.ListHistory(read.ListHistoryRequest(cycle=YEAR)).notices) == 1
