"""`ballotcast feeds`."""

from collections.abc import Sequence
from typing import Annotated

from typer import Option, Typer

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.feed_pb2 import Credit
from ballotcast_services.cli.corrections import Reason
from ballotcast_services.cli.declared import Check, command, perform
from ballotcast_services.cli.options import LARGEST, AnyCycle, Cycle, Json, Mapping, connect, mapping_fields
from ballotcast_services.cli.proposals import show_feed_remedies
from ballotcast_services.cli.terminal import count, print_json, say, table, tell, when
from ballotcast_services.declared.feeds import DISABLE_FEEDS, ENABLE_FEEDS
from ballotcast_services.local.sessions import is_running

app = Typer()


def show_feeds(feeds: Sequence[pb.Feed]) -> None:
    def state(feed: pb.Feed) -> str:
        if feed.enabled and feed.waiting and not feed.failures:
            return "WAITS for an editor"
        if feed.enabled and feed.failures:
            return f"BROKEN, {count(feed.failures, 'failure')}: {feed.error}"
        through = feed.mapping_name and f", through the mapping {feed.mapping_name}"
        return ("on" if feed.enabled else "off") + (
            through or ", through its own mapping" * bool(feed.mapping)
        )

    table(
        "Feed|Kind|Last good fetch|~State",
        ((each.name, each.kind, when(each.success_time) or "never", state(each)) for each in feeds),
        "No feeds.",
    )
    for feed in (each for each in feeds if each.waiting):
        say(f"The feed {feed.name} waits: {feed.waiting}. To settle it:", "bold")
        show_feed_remedies(feed.kind, feed.name)


def _show_after(answer: pb.ListFeedsResponse) -> None:
    if not answer.outcome.validate_only:
        show_feeds(answer.feeds)
        if any(each.enabled for each in answer.feeds) and not is_running():
            tell("Feeds are fetched while `ballotcast up` is running.")


@app.command("list")
def list_feeds(cycle: AnyCycle = 0, as_json: Json = False) -> None:
    """Feeds and their health."""
    with connect() as client:
        listed = client.inputs.ListFeeds(pb.ListFeedsRequest(cycle=cycle))
    print_json(listed) if as_json else show_feeds(listed.feeds)


app.command("enable")(command(ENABLE_FEEDS, _show_after))
app.command("disable")(command(DISABLE_FEEDS, _show_after))


@app.command()
def add(
    name: str,
    url: str,
    cycle: Cycle,
    kind: Annotated[str, Option(help="The kind of input.")] = "polls",
    layout: Annotated[
        str, Option("--format", metavar="file|pollresults", help="pollresults is paged JSON.")
    ] = "file",
    every: Annotated[int, Option(min=1, max=LARGEST, metavar="SECONDS")] = 3600,
    credit: Annotated[str, Option(metavar="NAME", help="Whom the page credits for its polls.")] = "",
    credit_url: Annotated[str, Option(metavar="URL", help="The credit's link.")] = "",
    licence: Annotated[str, Option(metavar="NAME", help='Their licence, such as "CC BY 4.0".')] = "",
    licence_url: Annotated[str, Option(metavar="URL", help="The licence's text.")] = "",
    mapping: Mapping = "",
    reason: Reason = "",
    check: Check = False,
    as_json: Json = False,
) -> None:
    """Add a feed and turn it on, or replace the one of that name."""
    feed = pb.Feed(
        name=name,
        url=url,
        cycle=cycle,
        kind=kind,
        format=layout,
        interval_seconds=every,
        enabled=True,
        credit=Credit(name=credit, url=credit_url, licence=licence, licence_url=licence_url),
        reason=reason,
        **mapping_fields(mapping),
    )
    feed = perform(lambda api: api.inputs.SetFeed, feed, check=check, as_json=as_json)
    if not as_json:
        _show_after(pb.ListFeedsResponse(feeds=[feed], outcome=feed.outcome))
