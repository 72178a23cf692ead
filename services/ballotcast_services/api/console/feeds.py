"""Adding feeds, and turning them on or off."""

from collections.abc import Mapping
from typing import Any, ClassVar

from starlette.responses import Response

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.feed_pb2 import Credit
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.declared import Declared
from ballotcast_services.api.console.forms import Act
from ballotcast_services.api.console.visits import Screen, Visit
from ballotcast_services.declared.feeds import DISABLE_FEEDS, ENABLE_FEEDS


class SetFeed(Act):
    title, button, leads_back_to = "Add a feed", "Add the feed", "setup"
    sent_as: ClassVar[Mapping[str, str]] = {
        "name": "feed",
        "format": "layout",
        "interval_seconds": "minutes",
        "credit.name": "credit",
    }
    feed = fields.text("Name", "Letters, digits, dots and dashes.", required=True)
    kind = fields.choice("Kind of input", fields.KINDS_OF_INPUT)
    url = fields.text("Address", required=True)
    layout = fields.choice("Format", [("file", "A file"), ("pollresults", "PollResults.org's pages")])
    minutes = fields.NumberField("Minutes between fetches", whole=True, default=60)
    credit = fields.text(
        "Credit", "Whom the page names for its polls. A shipped publisher's feed needs none."
    )
    credit_url = fields.text("The credit's link")
    licence = fields.text("Licence", "Such as CC BY 4.0.")
    licence_url = fields.text("The licence's link")
    reason = fields.reason(required=False)

    def request(self) -> pb.Feed:
        return pb.Feed(
            name=self.feed.data,
            cycle=self.cycle,
            kind=self.kind.data,
            url=self.url.data,
            format=self.layout.data,
            interval_seconds=min(60 * self.minutes.data, 2**31 - 1),
            enabled=True,
            credit=Credit(
                name=self.credit.data,
                url=self.credit_url.data,
                licence=self.licence.data,
                licence_url=self.licence_url.data,
            ),
            reason=self.reason.data,
        )

    def method(self, api: Api) -> Any:
        return api.inputs.SetFeed


class EnableFeeds(Declared):
    act, leads_back_to = ENABLE_FEEDS, "setup"


class DisableFeeds(Declared):
    act, leads_back_to = DISABLE_FEEDS, "setup"


async def switch_feeds(visit: Visit) -> Response:
    return await (EnableFeeds if visit.query("on") else DisableFeeds).screen(visit)


SCREENS: dict[str, Screen] = {"setup/feed": SetFeed.screen, "setup/feeds": switch_feeds}
