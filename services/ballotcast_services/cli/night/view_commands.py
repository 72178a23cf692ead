"""Looking at the night: what readers have, the desk's screen, and the log."""

from shlex import join
from typing import Annotated

from typer import Argument, Option, Typer

from ballotcast.election.contests import majority_of
from ballotcast.election.counts import COUNTS
from ballotcast.v1.forecast_pb2 import UnitForecast
from ballotcast.v1.forecast_service_pb2 import Count, GetNightRequest, Night
from ballotcast.v1.night_pb2 import AddCountsResponse, DeskUnit, NightDecision, NightDesk
from ballotcast.wording import lead, number, percent, percent_counted
from ballotcast_services.cli.declared import say_outcome, show_notes
from ballotcast_services.cli.options import AnyCycle, Json, connect
from ballotcast_services.cli.proposals import show_feed_remedies
from ballotcast_services.cli.summary import nominees, show_headline
from ballotcast_services.cli.terminal import count, print_json, say, table, when

app = Typer()

_LINES_SHOWN = 10

Unit = Annotated[str, Argument(metavar="STATE", help="Such as PA or ME-2.")]
Rehearsal = Annotated[bool, Option("--rehearsal", help="The rehearsal, in place of the real night.")]
_PATHS_SHOWN = 5


def show_heading(night: Night) -> None:
    name = "REHEARSAL, unseen by readers, of election night" if night.rehearsal else "Election night"
    forecast = night.forecast
    say(f"{name} {forecast.cycle}, on Run {forecast.run_id}: {count(len(night.calls), 'call')}", "bold")
    counts = f"{count(len(night.counts), 'count')}, the newest of {when(night.count_time)}"
    air = "on" if night.estimate_on_air else "off"
    say(f"{counts if night.counts else 'No counts yet'}. The estimate is {air} the air.")
    if night.HasField("final_time"):
        say(f"The night is FINAL, since {when(night.final_time)}.", "bold")
    if night.HasField("stale_since"):
        say(f"The counts are STALE: nothing new has come since {when(night.stale_since)}.", "bold")


def show_night(night: Night, as_json: bool) -> None:
    if as_json:
        return print_json(night)
    show_heading(night)
    for each in night.retractions:
        winner = each.call.candidate or each.call.party
        say(f"Retracted at {when(each.retract_time)}: {each.call.unit} for {winner}. {each.note}".strip())
    say()
    show_headline(night.forecast)
    majority = majority_of(sum(unit.electoral_votes for unit in night.forecast.units))
    for paths in night.paths:
        called = ", ".join(call.unit for call in night.calls if call.party == paths.party) or "nothing yet"
        name = nominees(night.forecast)[paths.party == "rep"]
        say()
        say(f"{name} has {count(paths.called_votes, 'vote')}: {called}", "bold")
        if paths.called_votes >= majority:
            continue
        if paths.assumed:
            say(f"Counts on {', '.join(paths.assumed)}")
        shown = [
            path
            for place, path in enumerate(paths.paths)
            if place < _PATHS_SHOWN or (len(path.units) == 1 and not paths.assumed)
        ]
        rows = ((", ".join(path.units) or "no more", percent(path.probability)) for path in shown)
        table(f"~Paths to {majority}|>Chance", rows, "No likely path is left.")
    return None


def _figures(counted: Count) -> str:
    return f"{counted.dem:,} to {counted.rep:,}, with {counted.percent_in:g}% in"


def _lead(counted: Count) -> str:
    """As on the page, it is the first's lead over the second, among the votes of a third candidate too."""
    first, second, _ = sorted(((counted.dem, "D"), (counted.rep, "R"), (counted.other, "O")), reverse=True)
    points = 100 * (first[0] - second[0]) / (counted.dem + counted.rep + counted.other)
    return f"{first[1]}+{number(max(points, 0.01), 1 if points >= 0.1 else 2)}" if points else "Even"


def _row(unit: DeskUnit, estimate: UnitForecast) -> tuple[str, ...]:
    counted = unit.count.count
    votes = counted.dem + counted.rep
    return (
        unit.unit,
        when(unit.closing_time).partition(" ")[2],
        percent_counted(counted.percent_in) if votes else "",
        _lead(counted) if votes else "",
        str(unit.count.id or ""),
        lead(estimate.margin),
        percent(estimate.dem_win_probability, estimate.decided),
        f"{unit.expected_shift:+g}" if unit.HasField("expected_shift") else "",
        unit.call.candidate or unit.call.party,
        (unit.proposal.call.party or "retracted") if unit.HasField("proposal") else "",
    )


def _remedies(decision: NightDecision) -> list[list[str]]:
    unit, decline = decision.unit, ["decline", decision.unit, decision.winner]
    retract = ["retract", unit, "--reason", "TEXT"]
    return {
        "retraction": [retract, decline],
        "reversal": [["call", unit, decision.winner, "--change", "--reason", "TEXT"], retract, decline],
        "followed": [decline],
    }[decision.kind]


def _show_alarms(view: NightDesk) -> None:
    for alarm in (each for each in view.decisions if each.alarm):
        say(f"ALARM. {alarm.text}", "bold")
        if alarm.feed:
            show_feed_remedies(COUNTS, alarm.feed, rehearsal=view.night.rehearsal)
            continue
        for words in _remedies(alarm):
            say(f"    ballotcast night {join(words)}{' --rehearsal' * view.night.rehearsal}")


def show_waiting(view: NightDesk) -> None:
    """Print what needs an editor, alarms first."""
    _show_alarms(view)
    if view.estimate_failure:
        say(f"The estimate cannot be made, so readers have the calls only: {view.estimate_failure}", "bold")
    for feed in view.feeds:
        fetched = (
            f"last fetched at {when(feed.success_time)}" if feed.success_time.seconds else "not fetched yet"
        )
        trouble = f"FAILING: {feed.error}" if feed.error else feed.note and f"Left out: {feed.note}"
        say(f"Feed {feed.name} ({feed.url}): {fetched}. {trouble}".strip())
    if proposed := [f"{each.unit}={each.winner}" for each in view.decisions if each.kind == "proposal"]:
        making = f"ballotcast night call {join(proposed)}{' --rehearsal' * view.night.rehearsal}"
        say(f"The AP has made calls that you have not. To make them: {making}")
    if waiting := [each.set_aside for each in view.units if each.HasField("set_aside")]:
        say("These counts are set aside. Use `ballotcast night accept ID`, or `dismiss`.", "bold")
        table(
            "ID|State|~Count|~Why",
            ((each.id, each.count.unit, _figures(each.count), each.reason) for each in waiting),
        )
    for unit in (each for each in view.units if each.held):
        held = unit.held_count
        back = f" Held back: count {held.id}, {_figures(held.count)}." if held.id else ""
        say(f"The feed of {unit.unit} is HELD.{back}")


@app.command()
def show(cycle: AnyCycle = 0, rehearsal: Rehearsal = False, as_json: Json = False) -> None:
    """What readers have: the forecast given the calls and, if the estimate is on the air, the counts."""
    with connect() as client:
        show_night(client.forecasts.GetNight(GetNightRequest(cycle=cycle, rehearsal=rehearsal)), as_json)


@app.command()
def desk(cycle: AnyCycle = 0, rehearsal: Rehearsal = False, as_json: Json = False) -> None:
    """The desk's screen: alarms and other decisions first, and then the states by closing time."""
    with connect() as client:
        view = client.runs.GetNightDesk(GetNightRequest(cycle=cycle, rehearsal=rehearsal))
    if as_json:
        return print_json(view)
    show_waiting(view)
    show_heading(view.night)
    say()
    show_headline(view.estimate)
    say()
    estimates = {unit.code: unit for unit in view.estimate.units}
    rows = (_row(unit, estimates[unit.unit]) for unit in view.units)
    table("State|Closes|>In|>Count|>ID|>Estimate|>Dem|>Shift|Call|AP", rows)
    if dismissed := [each for unit in view.units for each in unit.dismissed]:
        say()
        say("These counts are dismissed. `ballotcast night restore ID` undoes that.")
        table("ID|State|~Count", ((each.id, each.count.unit, _figures(each.count)) for each in dismissed))
    if alarmed := [
        each.unit for each in view.decisions if each.alarm
    ]:  # the first lines may have scrolled away
        say(f"ALARM in {', '.join(alarmed)}: see the first lines above.", "bold")
    return None


@app.command()
def log(cycle: AnyCycle = 0, rehearsal: Rehearsal = False, as_json: Json = False) -> None:
    """Every act of the night, with who did it, when and why."""
    with connect() as client:
        record = client.runs.GetNightLog(GetNightRequest(cycle=cycle, rehearsal=rehearsal))
    if as_json:
        return print_json(record)
    if rehearsal:
        say("REHEARSAL, unseen by readers", "bold")
    rows = (
        (when(each.entry_time), each.action, each.unit, each.detail or each.party, each.author, each.reason)
        for each in record.entries
    )
    return table("When|Action|State|~What|~By|~Reason", rows, "Nothing is logged.")


def show_added(added: AddCountsResponse, as_json: bool) -> None:
    if as_json:
        return print_json(added)
    show_heading(added.desk.night)
    show_notes(added.notes, added.outcome)
    say_outcome(added.outcome)
    say(f"{count(added.new, 'new count')}, {added.repeated:,} repeated, {len(added.rejected):,} rejected")
    table(
        ">Line|~Why it was rejected",
        ((each.line or "", each.reason) for each in added.rejected[:_LINES_SHOWN]),
    )
    return show_waiting(added.desk)
