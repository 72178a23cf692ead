"""Saying how a waiting feed is read, and looking after the saved mappings."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from ballotcast.election.counts import COUNTS
from ballotcast.errors import InputError, NotFoundError
from ballotcast.runs.mappings.saved import find_mapping, mapping_named
from ballotcast.sources.mapped import places_of
from ballotcast.sources.mapping import IGNORE, read_mapping, write_mapping
from ballotcast.sources.roles import constant_roles, roles_of
from ballotcast.v1 import mapping_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.input_service_pb2 import Feed, ListFeedsRequest
from ballotcast.v1.night_pb2 import NightFeed
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.declared import Declared
from ballotcast_services.api.console.forms import Confirmation
from ballotcast_services.api.console.mapping_form import SAVED_CHOICE, MappingForm
from ballotcast_services.api.console.visits import Screen, Visit
from ballotcast_services.declared.mappings import DELETE_MAPPING


class MapFeed(MappingForm):
    template, button, leads_back_to = "feed-mapping", "Save it and read the feed", "setup"
    as_before_etag = fields.HiddenField()
    """Of the dry run that keeps the feed's old reading."""

    @classmethod
    async def screen(cls, visit: Visit) -> Response:
        return await super().screen(visit.confirming("as before"))

    async def feeds(self) -> list[tuple[Feed | NightFeed, str]]:
        """List the feeds, each with its kind."""
        listed = await self.api.inputs.ListFeeds(ListFeedsRequest(cycle=self.cycle))
        return [(feed, feed.kind) for feed in listed.feeds]

    async def load(self) -> None:
        name = self.visit.query("name")
        if not (found := [each for each in await self.feeds() if each[0].name == name]):
            raise NotFoundError(f"there is no feed called {name!r}")
        (self.feed, self.kind), self.title = found[0], f"How is the feed {name} read?"
        await super().load()

    def fill(self) -> None:
        self.source.data = self.feed.name
        self.begin_with(self.feed.mapping_name)

    async def rearrange(self, step: str) -> None:
        if step.startswith(SAVED_CHOICE):
            chosen = mapping_named(self.saved, step.removeprefix(SAVED_CHOICE))
            self.mapping = read_mapping(chosen.mapping)
            self.begin_with(chosen.name)

    def subject(self) -> dict[str, Any]:
        return super().subject() | {"feed": self.feed.name}

    def _as_before(self, **terms: Any) -> pb.SaveMappingRequest:
        request = pb.SaveMappingRequest(**self.subject(), as_before=True, **terms)
        request.ClearField("file")
        return request

    async def shown_beside(self, proposal: pb.MappingProposal) -> Mapping[str, Any]:
        if not proposal.readable_as_before:
            return {"as_before": ()}
        outcome = (await self.method(self.api)(self._as_before(validate_only=True))).outcome
        self.as_before_etag.data = outcome.etag
        return {"as_before": outcome.effects}

    async def perform(self) -> Response:
        if not self.visit.pressed("as before"):
            return await super().perform()
        request = self._as_before(outcome_etag=self.as_before_etag.data)
        return await self.finish(await self.method(self.api)(self.once(request)))

    async def show(self, confirmation: Confirmation | None = None, status: int = 200) -> Response:
        if self.feed.waiting:
            return await super().show(confirmation, status)
        saved = find_mapping(self.saved, self.feed.mapping_name)
        return await self.visit.page("feed-settled", self.title, status, form=self, saved=saved)


class MapNightFeed(MapFeed):
    @property
    def back(self) -> str:
        return self.visit.url("night", rehearsal=int(self.visit.in_rehearsal))

    async def feeds(self) -> list[tuple[Feed | NightFeed, str]]:
        request = GetNightRequest(cycle=self.cycle, rehearsal=self.visit.in_rehearsal)
        return [(feed, COUNTS) for feed in (await self.api.runs.GetNightDesk(request)).feeds]


class ChangeMapping(MappingForm):
    """A saved mapping keeps its source's headings and none of its rows, so this screen has no preview."""

    template, leads_back_to = "saved-mapping", "setup"

    async def load(self) -> None:
        self.kind, name = self.visit.query("kind"), self.visit.query("name")
        if not self.kind:
            raise InputError("the address names no kind of input")
        await super().load()
        self.stored = mapping_named(self.saved, name)
        self.source.data, self.title = self.stored.name, f"How {self.stored.name} is read"

    def fill(self) -> None:
        self.begin_with(self.stored.name)

    async def propose(self) -> pb.MappingProposal:
        mapping, constant = self.mapping or read_mapping(self.stored.mapping), constant_roles(self.kind)
        read = places_of(mapping.columns, self.stored.headings).values()
        unread = (heading for place, heading in enumerate(self.stored.headings) if place not in read)
        columns = mapping.columns | dict.fromkeys(unread, IGNORE)
        return pb.MappingProposal(
            mapping=write_mapping(mapping),
            columns=[pb.MappedColumn(heading=heading, role=role) for heading, role in columns.items()],
            roles=[
                pb.MappingRole(name=role, description=words, constant=role in constant)
                for role, words in roles_of(self.kind).items()
            ],
        )


class RemoveMapping(Declared):
    act, leads_back_to = DELETE_MAPPING, "setup"


SCREENS: dict[str, Screen] = {
    "setup/feed-mapping": MapFeed.screen,
    "night/feed-mapping": MapNightFeed.screen,
    "setup/mapping": ChangeMapping.screen,
    "setup/remove-mapping": RemoveMapping.screen,
}
