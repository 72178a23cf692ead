"""Starting Runs, trials and backfills."""

from collections.abc import AsyncIterable
from typing import Any

from google.protobuf.message import Message

from ballotcast.runs.products import product_named
from ballotcast.runs.subject import Subject
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.v1.input_service_pb2 import ListPairingsRequest
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.forms import Act
from ballotcast_services.api.console.visits import Screen


class _Start(Act):
    leads_back_to = "setup"

    def method(self, api: Api) -> Any:
        return api.runs.StartRun

    def leads_to(self, answer: Any) -> str:
        return self.visit.url(f"runs/{answer.id}")


class StartRun(_Start):
    button, one_step = "Run and publish", True

    async def load(self) -> None:
        self._product = product_named(self.visit.query("tracker"))
        self.title = f"Run the {self._product.title} now?"

    def request(self) -> Message:
        return Subject(self.cycle, self._product).request()

    def button_for(self, answer: Any) -> str:
        return "Run and hold for approval" if answer.holds else self.button


class Trial(_Start):
    title, button = "Try another nominee", "Run the trial"
    dem_candidate = fields.text("Democrat", "Leave it empty to keep the desk's own.", suggest="dem")
    rep_candidate = fields.text("Republican", suggest="rep")
    as_of = fields.day("As of", "By default today.", required=False)

    async def load(self) -> None:
        pairings = (await self.api.inputs.ListPairings(ListPairingsRequest(cycle=self.cycle))).pairings
        self.suggestions = {
            "dem": sorted({each.dem_candidate for each in pairings}),
            "rep": sorted({each.rep_candidate for each in pairings}),
        }

    def request(self) -> Message:
        return pb.StartRunRequest(
            cycle=self.cycle,
            trial=True,
            dem_candidate=self.dem_candidate.data,
            rep_candidate=self.rep_candidate.data,
            as_of=fields.iso(self.as_of),
        )


class Backfill(Act):
    title, button, leads_back_to = "Recompute past days", "Start the backfill", "setup"
    first_day = fields.day("First day")
    last_day = fields.day("Last day", "By default yesterday.", required=False)

    def request(self) -> Message:
        return pb.BackfillRequest(
            cycle=self.cycle, first_day=fields.iso(self.first_day), last_day=fields.iso(self.last_day)
        )

    def method(self, api: Api) -> Any:
        async def start(request: pb.BackfillRequest) -> pb.BackfillProgress:
            """The backfill goes on in the background, so that the editor may leave the screen."""
            if not request.validate_only:
                return await self.visit.backfills.start(api, request)
            steps: AsyncIterable[pb.BackfillProgress] = api.runs.Backfill(request)
            [only] = [step async for step in steps]
            return only

        return start


SCREENS: dict[str, Screen] = {
    "setup/run": StartRun.screen,
    "setup/trial": Trial.screen,
    "setup/backfill": Backfill.screen,
}
