"""Pollsters: the list, and grading, aliasing or excluding one."""

from typing import cast

from google.protobuf.message import Message
from starlette.responses import Response

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wording import number, signed
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.declared import Declared
from ballotcast_services.api.console.visits import Screen, Visit
from ballotcast_services.declared.corrections import ALIAS, EXCLUDE, GRADE


async def pollster_list(visit: Visit) -> Response:
    listed = await visit.api.inputs.ListPollsters(
        pb.ListPollstersRequest(cycle=visit.cycle, query=visit.query("q"))
    )
    return await visit.page("pollsters", "Pollsters", pollsters=listed.pollsters)


class _PollsterCorrection(Declared):
    leads_back_to = "rows/pollsters"
    etag = fields.HiddenField()

    async def load(self) -> None:
        self.listed = (
            await self.api.inputs.ListPollsters(pb.ListPollstersRequest(cycle=self.cycle))
        ).pollsters
        self.pollster = self.visit.query("name")
        self.known = known = next((each for each in self.listed if each.name == self.pollster), None)
        if known:
            self.intro = f"{self.pollster} now has a score of {number(known.score)} and a bias of {signed(known.bias)}."
            self.intro += " It is excluded." * known.excluded

    def fill(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        self.etag.data = self.known.etag if self.known else ""

    def request(self) -> Message:
        request = cast(pb.CreateCorrectionRequest, super().request())
        request.etag = self.etag.data
        return request


class Grade(_PollsterCorrection):
    act = GRADE


class Exclude(_PollsterCorrection):
    act = EXCLUDE

    async def load(self) -> None:
        await super().load()
        if not self.pollster:
            self.title = "Exclude every sponsored poll"
            del self["sponsored"]

    def request(self) -> Message:
        if self.pollster:
            return super().request()
        return EXCLUDE.request(cycle=self.cycle, pollster="", sponsored=True, reason=self["reason"].data)


class Alias(_PollsterCorrection):
    act = ALIAS

    async def load(self) -> None:
        await super().load()
        self.suggestions = {"pollsters": [each.name for each in self.listed]}
        for name in ("spelling", "known_as"):
            self[name].render_kw = {"autocomplete": "off", "list": "pollsters"}

    def fill(self) -> None:
        self["spelling"].data = self.pollster


SCREENS: dict[str, Screen] = {
    "rows/pollsters": pollster_list,
    "rows/grade": Grade.screen,
    "rows/exclude": Exclude.screen,
    "rows/alias": Alias.screen,
}
