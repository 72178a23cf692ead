"""`ballotcast polls`."""

from contextlib import nullcontext
from typing import Annotated

from typer import Argument, Option, Typer

from ballotcast.election.cycles import built_in_cycles
from ballotcast.election.offices import Office
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.mapping_service_pb2 import ProposeMappingRequest
from ballotcast.v1.run_service_pb2 import StartRunRequest
from ballotcast.wording import lead, number
from ballotcast_services.cli import options
from ballotcast_services.cli.corrections import Public, Reason, correct
from ballotcast_services.cli.import_command import AcceptSuspect, Check, import_file, show_left_out
from ballotcast_services.cli.options import AsOf, Cycle, Json, connect
from ballotcast_services.cli.proposals import proposal_as_json, proposal_on_refusal, propose, show_proposal
from ballotcast_services.cli.terminal import count, print_json, say, table, tell, when
from ballotcast_services.cli.typed_polls import Pollster, Size, State, add, preview
from ballotcast_services.local.sessions import has_desk

app = Typer()

PollId = Annotated[
    str, Argument(metavar="POLL", help="The id that `polls list` shows, or one version's from `rows list`.")
]


@app.command()
def check(
    file: options.InputFile,
    cycle: Cycle,
    as_of: AsOf = "",
    day_first: options.DayFirst = None,
    mapping: options.Mapping = "",
    as_json: Json = False,
) -> None:
    """Show which of a file's polls would count, and why the rest would not. It stores nothing."""
    from ballotcast.wire.files import no_usable_rows
    from ballotcast_services.cli.file_checks import check_as_json, check_file, suspect_lines

    request = StartRunRequest(
        cycle=cycle, as_of=as_of, polls=options.file_message(file, day_first, mapping=mapping)
    )
    asked = ProposeMappingRequest(cycle=cycle, kind="polls", file=request.polls)
    by_the_desk = has_desk() or (cycle > max(built_in_cycles()) and Office.PRESIDENT.has_election(cycle))
    with connect() if by_the_desk else nullcontext() as client:
        with proposal_on_refusal(asked, client, as_json):
            known, reading, checked = check_file(request, client)
        all_rejected = reading.rejected and reading.rows.empty and not reading.primaries
        proposal = propose(asked, client) if all_rejected else None
    if proposal:
        tell(no_usable_rows(reading.rejected).with_hint)
    suspects = suspect_lines(reading, known)
    if as_json:
        return print_json(check_as_json(reading, checked, suspects) | proposal_as_json(proposal))
    polls = checked.accepted
    say(
        f"{file.name} ({reading.layout}): {count(len(reading.rows), 'poll')} accepted,"
        f" {len(reading.rejected):,} rejected; {len(polls):,} would count"
    )
    if reading.primaries:
        say(f"It also holds {count(len(reading.primaries.rows), 'primary question')}")
    for note in reading.notes:
        say(f"Note: {note}")
    if len(polls):
        say(
            f"Fieldwork from {polls['start_date'].min():%Y-%m-%d} to {polls['end_date'].max():%Y-%m-%d},"
            f" by {count(polls['pollster'].nunique(), 'pollster')} in {count(polls['unit'].nunique(), 'place')}"
        )
    show_left_out("Rejected", reading.rejected)
    show_left_out("Accepted, but would not count", checked.set_aside)
    show_left_out("Suspect, so an import may leave it waiting", suspects)
    return show_proposal(proposal) if proposal else None


@app.command("import")
def import_polls(
    file: options.InputFile,
    cycle: Cycle,
    embargo: options.Embargo = None,
    day_first: options.DayFirst = None,
    mapping: options.Mapping = "",
    accept_suspect: AcceptSuspect = False,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Store a file's new and changed polls, all or nothing. Importing it again changes nothing."""
    import_file(
        "polls",
        file,
        cycle,
        embargo=embargo,
        day_first=day_first,
        mapping=mapping,
        accept_suspect=accept_suspect,
        check=check,
        as_json=as_json,
    )


app.command()(add)
app.command()(preview)


@app.command("list")
def list_polls(
    cycle: Cycle,
    state: State = "",
    pollster: Pollster = "",
    discounted: Annotated[
        bool, Option("--discounted", help="Only the outliers that lose at least half their weight.")
    ] = False,
    limit: options.Limit = 25,
    as_json: Json = False,
) -> None:
    """The stored polls, newest first."""
    with connect() as client:
        listed = client.inputs.ListPolls(
            pb.ListPollsRequest(
                cycle=cycle, unit=state, pollster=pollster, discounted=discounted, page_size=limit
            )
        )
    if as_json:
        return print_json(listed)
    table("Id|~Pollster|State|Ended|>Sample|>D-R|~Note", map(_row, listed.polls))
    return say(f"{len(listed.polls):,} of {count(listed.total_size, 'poll')}")


def _row(stored: pb.StoredPoll) -> tuple[str, ...]:
    poll, note = stored.poll, stored.left_out
    if note == "under embargo":
        note = f"{note} until {when(stored.embargo_time)}"
    elif not note and (poll.dem_candidate or poll.rep_candidate):
        names = (poll.dem_candidate, poll.rep_candidate)
        note = "-".join(
            dict.fromkeys(
                "generic" if name.startswith("Generic") else name.split()[-1] for name in names if name
            )
        )
    paid = f"for {poll.sponsor or poll.partisan}" + (
        f" ({poll.partisan})" if poll.sponsor and poll.partisan else ""
    )
    extras = [f"{name} {share:.3g}" for name, share in sorted(poll.others.items())]
    if stored.discount >= 0.1:
        extras.insert(
            0,
            f"discounted {number(100 * stored.discount)}%: other polls imply {lead(stored.expected_margin)}",
        )
    note = "; ".join(filter(None, [note, *extras, paid if poll.sponsor or poll.partisan else ""]))
    sample = f"{poll.sample_size or '?'} {poll.population}"
    return (
        poll.poll_id,
        poll.pollster,
        poll.state,
        poll.end_date,
        sample,
        f"{poll.dem:.3g}-{poll.rep:.3g}",
        note,
    )


@app.command()
def pairings(cycle: Cycle, as_of: AsOf = "", as_json: Json = False) -> None:
    """The matchups that have been polled. `forecast --dem NAME --rep NAME` runs one as a trial."""
    with connect() as client:
        listed = client.inputs.ListPairings(pb.ListPairingsRequest(cycle=cycle, as_of=as_of))
    if as_json:
        return print_json(listed)
    rows = (
        (each.dem_candidate or "(unnamed)", each.rep_candidate or "(unnamed)", each.polls,
         lead(each.margin) if each.HasField("margin") else "", each.latest)
        for each in listed.pairings
    )  # fmt: skip
    return table("Democrat|Republican|>Polls|>National average|Latest", rows, "No matchup has been polled.")


@app.command()
def amend(
    poll: PollId,
    cycle: Cycle,
    reason: Reason = "",
    dem: Annotated[float | None, Option(metavar="PERCENT")] = None,
    rep: Annotated[float | None, Option(metavar="PERCENT")] = None,
    sample_size: Size = None,
    population: Annotated[str | None, Option(metavar="lv|rv|a")] = None,
    state: Annotated[str | None, Option(metavar="CODE")] = None,
    start_date: Annotated[str | None, Option(metavar="DATE")] = None,
    end_date: Annotated[str | None, Option(metavar="DATE")] = None,
    dem_candidate: Annotated[
        str, Option(metavar="NAME", help="Which matchup, if the poll asked several.")
    ] = "",
    rep_candidate: Annotated[
        str, Option(metavar="NAME", help="Which matchup, if the poll asked several.")
    ] = "",
    shares: options.Shares = None,
    sponsor: Annotated[str | None, Option(metavar="NAME")] = None,
    partisan: Annotated[
        str | None, Option(metavar="dem|rep", help="The side that it was done for, or ''.")
    ] = None,
    url: Annotated[str | None, Option(metavar="ADDRESS")] = None,
    public: Public = False,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Correct a poll's figures."""
    amendment = pb.Amendment(
        poll_id=poll, dem=dem, rep=rep, sample_size=sample_size, population=population, unit=state,
        start_date=start_date, end_date=end_date, dem_candidate=dem_candidate, rep_candidate=rep_candidate,
        shares=options.parse_shares(shares), sponsor=sponsor, partisan=partisan, url=url, public_figures=public,
    )  # fmt: skip
    correct(cycle, pb.Correction(amend=amendment, reason=reason), check, as_json)


@app.command()
def retract(
    poll: PollId, cycle: Cycle, reason: Reason = "", check: Check = False, as_json: Json = False
) -> None:
    """Leave a poll out, with all its versions and copies. Given one version's id, leave out only that."""
    correct(cycle, pb.Correction(retract=pb.Retraction(poll_id=poll), reason=reason), check, as_json)
