"""`ballotcast polls add` and `polls preview`, which take one poll as options."""

from typing import Annotated, Any

from typer import Option

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.report_pb2 import Poll
from ballotcast.v1.run_service_pb2 import PreviewPollRequest
from ballotcast_services.cli import options
from ballotcast_services.cli.import_command import AcceptSuspect, Check, show_check, show_import
from ballotcast_services.cli.options import AsOf, Cycle, Json, connect
from ballotcast_services.cli.terminal import print_json
from ballotcast_services.cli.why import show_movement

Pollster = Annotated[str, Option(metavar="NAME")]
State = Annotated[str, Option(metavar="CODE", help="Such as PA, ME-2 or US.")]
Day = Annotated[str, Option(metavar="DATE", help="Of the fieldwork, as YYYY-MM-DD.")]
Share = Annotated[float, Option(metavar="PERCENT")]
Size = Annotated[int | None, Option(min=0, max=options.LARGEST, metavar="N")]
Population = Annotated[str, Option(metavar="lv|rv|a", help="Likely voters, registered voters or adults.")]
Candidate = Annotated[str, Option(metavar="NAME", show_default=False, help="If the poll names a candidate.")]
Sponsored = Annotated[bool, Option("--sponsored", help="Paid for by a campaign or a party's ally.")]
Other = Annotated[float | None, Option(metavar="PERCENT", help="All other candidates together.")]
Sponsor = Annotated[str, Option(metavar="NAME", show_default=False, help="Who paid for it.")]
Partisan = Annotated[
    str, Option(metavar="dem|rep", show_default=False, help="The side that it was done for.")
]
Url = Annotated[str, Option(metavar="ADDRESS", show_default=False, help="Where its source published it.")]


def _typed_poll(
    pollster: Pollster,
    state: State,
    start_date: Day,
    end_date: Day,
    dem: Share,
    rep: Share,
    population: Population,
    sample_size: Size = None,
    dem_candidate: Candidate = "",
    rep_candidate: Candidate = "",
    shares: options.Shares = None,
    other: Other = None,
    sponsored: Sponsored = False,
    sponsor: Sponsor = "",
    partisan: Partisan = "",
    url: Url = "",
) -> Poll:
    """Make a Poll of the options, which are named as its fields are."""
    given = {name: value for name, value in locals().items() if name != "shares"}
    return Poll(others=options.parse_shares(shares), **given)


@options.with_options("poll", _typed_poll)
def add(
    cycle: Cycle,
    poll: Poll,
    embargo: options.Embargo = None,
    request_id: Annotated[str, Option(metavar="ID", show_default=False, help="Makes a retry harmless.")] = "",
    accept_suspect: AcceptSuspect = False,
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Store one poll."""
    terms: dict[str, Any] = {
        "cycle": cycle,
        "embargo_time": options.parse_embargo(embargo),
        "accept_suspect": accept_suspect,
    }
    with connect() as client:
        if check:
            show_check(client.inputs.CheckPolls(pb.AddPollsRequest(polls=[poll], **terms)), as_json)
        else:
            show_import(
                client.inputs.AddPoll(pb.AddPollRequest(poll=poll, request_id=request_id, **terms)), as_json
            )


@options.with_options("poll", _typed_poll)
def preview(
    cycle: Cycle,
    poll: Poll,
    as_of: AsOf = "",
    model: options.Model = "",
    as_json: Json = False,
) -> None:
    """Show what a poll would do to the forecast. It stores nothing."""
    request = PreviewPollRequest(cycle=cycle, poll=poll, model=model, as_of=as_of)
    with connect() as client:
        movement = client.runs.PreviewPoll(request)
    print_json(movement) if as_json else show_movement(movement, "With this poll")
