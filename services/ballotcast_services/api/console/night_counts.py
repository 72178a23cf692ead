"""What comes in on election night: counts by hand and in files, rulings on counts, the AP's proposals, and feeds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from ballotcast.election.counts import COUNTS
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Count
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.file_forms import FileForm
from ballotcast_services.api.console.forms import Confirmation
from ballotcast_services.api.console.night_calls import NightAct, SimpleNightAct
from ballotcast_services.api.console.phrases import counted
from ballotcast_services.api.console.visits import Screen
from ballotcast_services.declared import night as declared


class TypeCount(NightAct):
    title, button, one_step = "Enter a count", "Save the count", False
    sent_as: ClassVar[Mapping[str, str]] = {"count_time": "counted_at"}
    unit = fields.place("State or district", nation=False)
    percent_in = fields.NumberField("Percent of the expected vote counted")
    dem = fields.NumberField("Democrat's votes", whole=True)
    rep = fields.NumberField("Republican's votes", whole=True)
    other = fields.NumberField("Strongest third candidate's votes", whole=True, required=False)
    counted_at = fields.EasternTimeField("Counted at", description="By default the time of night.")

    def request(self) -> pb.AddCountsRequest:
        figures = {name: self[name].data for name in ("unit", "dem", "rep", "other", "percent_in")}
        return pb.AddCountsRequest(
            **self.night, counts=[Count(count_time=self.counted_at.instant, **figures)]
        )

    def method(self, api: Api) -> Any:
        return api.runs.AddCounts


class ImportCounts(FileForm, NightAct):
    title, template, button, one_step = "Paste or import counts", "counts", "Save the counts", False

    @property
    def kind_name(self) -> str:
        return COUNTS

    def request(self) -> pb.AddCountsRequest:
        return pb.AddCountsRequest(**self.night, file=self.file())

    def method(self, api: Api) -> Any:
        return api.runs.AddCounts

    async def shown_with(self, answer: pb.AddCountsResponse) -> Mapping[str, Any]:
        return {"report": answer, "proposal": await self.proposal()}

    async def check_file(self) -> tuple[Confirmation, bool]:
        confirmation = await NightAct.confirmation(self)
        report = confirmation.details["report"]
        button = f"Save {counted(report.new, 'count')}" if report.new else ""
        return replace(confirmation, button=button), bool(report.new or report.repeated)


class Accept(SimpleNightAct):
    act = declared.ACCEPT


class Dismiss(SimpleNightAct):
    act = declared.DISMISS


class Restore(SimpleNightAct):
    act = declared.RESTORE


class Hold(SimpleNightAct):
    act = declared.HOLD


class Release(SimpleNightAct):
    act = declared.RELEASE


class Expect(SimpleNightAct):
    act = declared.EXPECT


class Decline(SimpleNightAct):
    act = declared.DECLINE

    async def load(self) -> None:
        if self.visit.query("followed"):
            self.title, self.button = "Put this alarm away?", "Put it away"


class Follow(SimpleNightAct):
    act = declared.FOLLOW

    async def load(self) -> None:
        if self.visit.query("switch") == "off":
            self.title, self.button = "Stop following the AP's calls?", "Stop following"


class SetFeed(NightAct):
    title, button, one_step = "Add a feed of counts", "Add the feed", False
    sent_as: ClassVar[Mapping[str, str]] = {"name": "feed", "format": "layout"}
    feed = fields.text("Name", required=True)
    layout = fields.choice("Format", [("ap", "The Associated Press's API"), ("file", "A file of counts")])
    url = fields.text("Address", "For the AP, by default its own.")

    def request(self) -> pb.SetNightFeedRequest:
        feed = pb.NightFeed(name=self.feed.data, format=self.layout.data, url=self.url.data)
        return pb.SetNightFeedRequest(**self.night, feed=feed)

    def method(self, api: Api) -> Any:
        return api.runs.SetNightFeed


class RemoveFeed(NightAct):
    title, button = "Remove this feed?", "Remove it"
    reason = fields.reason(required=False)

    def request(self) -> pb.SetNightFeedRequest:
        feed = pb.NightFeed(name=self.visit.query("name"))
        return pb.SetNightFeedRequest(**self.night, feed=feed, remove=True, reason=self.reason.data)

    def method(self, api: Api) -> Any:
        return api.runs.SetNightFeed


SCREENS: dict[str, Screen] = {
    "night/count": TypeCount.screen,
    "night/counts": ImportCounts.screen,
    "night/accept": Accept.screen,
    "night/dismiss": Dismiss.screen,
    "night/restore": Restore.screen,
    "night/hold": Hold.screen,
    "night/release": Release.screen,
    "night/proposal": Decline.screen,
    "night/follow": Follow.screen,
    "night/expect": Expect.screen,
    "night/feed": SetFeed.screen,
    "night/remove-feed": RemoveFeed.screen,
}
