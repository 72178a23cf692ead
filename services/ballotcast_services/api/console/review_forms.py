"""An editor's decisions on Runs. Each names the Run that was on the screen, and the one that readers then had."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.message import Message

from ballotcast.runs.acts.reviews import held_days
from ballotcast.runs.products import product_of
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.declared import Declared
from ballotcast_services.api.console.forms import Act
from ballotcast_services.api.console.runs import figures_of, readers_run_id
from ballotcast_services.api.console.visits import Screen
from ballotcast_services.declared.publication_acts import CANCEL


def _approvals_note() -> fields.ParagraphField:
    return fields.paragraph("Note to readers", "Say why the figures moved. It stands for a week.")


def _withdrawals_note() -> fields.ParagraphField:
    return fields.paragraph("Note to readers", "Say what was wrong.", required=True)


class _Decision(Act):
    template = "decision"
    readers = fields.HiddenField()
    """The Run that readers had on the editor's screen."""

    async def load(self) -> None:
        self.run = await self.api.runs.GetRun(pb.GetRunRequest(run_id=self.visit.query("run")))
        self._readers_id = await readers_run_id(self.api, self.run)

    def fill(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        self.readers.data = self._readers_id

    @property
    def back(self) -> str:
        return self.visit.url(f"runs/{self.run.id}")

    def method(self, api: Api) -> Any:
        return api.runs.WithdrawRun

    def as_seen(self, *, published: bool = False, **texts: Any) -> pb.ReviewRunRequest:
        """Ask as the screen stood, so that discarding never withdraws a Run that has since been approved."""
        overtaken = self.run.publication == pb.PUBLICATION_OVERTAKEN
        unpublished = pb.PUBLICATION_OVERTAKEN if overtaken else pb.PUBLICATION_HELD
        return pb.ReviewRunRequest(
            run_id=self.run.id,
            reason=self["reason"].data,
            seen_publication=pb.PUBLICATION_PUBLISHED if published else unpublished,
            seen_readers_run_id=self.readers.data,
            **texts,
        )


class Approve(_Decision):
    title, button, one_step = "Approve this Run?", "Approve and publish", True
    note, reason = _approvals_note(), fields.reason(required=False)

    def request(self) -> Message:
        return self.as_seen(readers_note=self.note.data)

    def method(self, api: Api) -> Any:
        return api.runs.ApproveRun

    async def shown_with(self, answer: Any) -> Mapping[str, Any]:
        readers_id = "" if self.readers.data == self.run.id else self.readers.data
        return {
            "figures": await figures_of(self.api, self.run.id, product_of(self.run)),
            "readers": await figures_of(self.api, readers_id, product_of(self.run)),
        }


class Discard(_Decision):
    title, button, one_step = "Discard this Run?", "Discard it", True
    reason = fields.reason(required=False)

    def request(self) -> Message:
        return self.as_seen()


class Withdraw(_Decision):
    title, button = "Withdraw this Run", "Withdraw it"
    note, reason = _withdrawals_note(), fields.reason(required=False)

    def request(self) -> Message:
        return self.as_seen(published=True, note=self.note.data)


class Cancel(Declared):
    act = CANCEL

    @property
    def back(self) -> str:
        return self.visit.url(f"runs/{self.visit.query('run')}")


class WithdrawInput(Act):
    """Withdraws every Run that rests on the poll, the pollster, the import or the Run that the address names."""

    title, button = "Withdraw the Runs that rest on a wrong input", "Withdraw them"
    template, leads_back_to = "decision", "runs"
    note = _withdrawals_note()
    figures = fields.choice(
        "Which figures are wrong",
        [
            ("", "Those before my correction, or all if I made none"),
            ("earlier", "All but those that are stored now"),
            ("all", "All figures, even as amended"),
        ],
    )
    reason = fields.reason(required=False)

    async def load(self) -> None:
        if not (self.visit.query("poll") or self.visit.query("import")):
            del self["figures"]

    def request(self) -> Message:
        query = self.visit.query
        return pb.WithdrawInputRequest(
            cycle=self.cycle,
            poll_id=query("poll"),
            pollster=query("pollster"),
            import_id=self.visit.number("import"),
            since_run_id=query("since"),
            outdated_run_id=query("outdated"),
            keep_present=self.data.get("figures") == "earlier",
            all_figures=self.data.get("figures") == "all",
            note=self.note.data,
            reason=self.reason.data,
        )

    def method(self, api: Api) -> Any:
        return api.runs.WithdrawInput

    async def shown_with(self, answer: Any) -> Mapping[str, Any]:
        return {"runs": answer.runs}


class ApprovePastDays(Act):
    title, button, one_step = "Approve the recomputed days?", "Approve and publish them", True
    template, leads_back_to = "decision", "runs"
    note, reason = _approvals_note(), fields.reason(required=False)

    def request(self) -> Message:
        return pb.ReviewRunRequest(
            recomputed_cycle=self.cycle, readers_note=self.note.data, reason=self.reason.data
        )

    def method(self, api: Api) -> Any:
        return api.runs.ApproveRun

    async def shown_with(self, answer: Any) -> Mapping[str, Any]:
        request = pb.ListRunsRequest(cycle=self.cycle, publication=pb.PUBLICATION_HELD, page_size=500)
        held: list[pb.Run] = []
        while True:
            page = await self.api.runs.ListRuns(request)
            held += (run for run in page.runs if not run.sample)
            if not page.next_page_token:
                return {"runs": held_days(held)}
            request.page_token = page.next_page_token


SCREENS: dict[str, Screen] = {
    "runs/decide/approve": Approve.screen,
    "runs/decide/discard": Discard.screen,
    "runs/decide/withdraw": Withdraw.screen,
    "runs/decide/stop": Cancel.screen,
    "runs/decide/withdraw-input": WithdrawInput.screen,
    "runs/decide/past-days": ApprovePastDays.screen,
}
