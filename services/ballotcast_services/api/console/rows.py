"""Finding stored rows, imports and corrections, and undoing the last two."""

import asyncio
from dataclasses import dataclass
from typing import Any

from starlette.responses import Response

from ballotcast.errors import NotFoundError
from ballotcast.inputs.kinds import KINDS
from ballotcast.trackers.names import KINDS_READ
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import GetAveragesRequest
from ballotcast.v1.tracker_service_pb2 import GetTrackerRequest
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import if_found
from ballotcast_services.api.console.forms import Act, Confirmation
from ballotcast_services.api.console.visits import Screen, Visit
from ballotcast_services.api.console.wording import A_RUN_FOLLOWS, SERIES, correction_words

_TRACKER_OF = {kinds[0]: tracker for tracker, kinds in KINDS_READ.items()}


@dataclass(frozen=True)
class Weights:
    discount: float
    parts: list[tuple[str, float]]
    """A poll's part in each published average of its own place, by the forecast's or the tracker's name."""


async def find_rows(visit: Visit) -> Response:
    request = pb.ListRowsRequest(
        cycle=visit.cycle,
        kind=visit.query("kind"),
        query=visit.query("q"),
        import_id=visit.number("import"),
        embargoed=bool(visit.query("embargoed")),
        waiting=bool(visit.query("waiting")),
        page_size=30,
        page_token=visit.query("page"),
    )
    return await visit.page(
        "rows", "Find and correct", found=await visit.api.inputs.ListRows(request), kinds=list(KINDS)
    )


async def outliers(visit: Visit) -> Response:
    request = pb.ListPollsRequest(
        cycle=visit.cycle, discounted=True, page_size=30, page_token=visit.query("page")
    )
    return await visit.page("outliers", "Outliers", found=await visit.api.inputs.ListPolls(request))


async def row_named(visit: Visit) -> pb.RowDetails:
    """Fetch the row that the address names."""
    request = pb.GetRowRequest(cycle=visit.cycle, kind=visit.query("kind"), row_id=visit.query("id"))
    return await visit.api.inputs.GetRow(request)


async def one_row(visit: Visit) -> Response:
    details = await row_named(visit)
    weights = await visit.later("weights", lambda: _weights(visit, details.row))
    return await visit.page("row", "Poll" if details.row.poll_id else "Row", details=details, weights=weights)


async def _weights(visit: Visit, row: pb.StoredRow) -> Weights:
    api, place, tracker = visit.api, row.cells.get("state", ""), _TRACKER_OF[row.kind]
    weights = []
    if tracker == "general":
        averages = await if_found(
            api.forecasts.GetAverages(GetAveragesRequest(cycle=visit.cycle, unit=place))
        )
        polls = [poll for average in averages.averages for poll in average.polls] if averages else []
        weights += [(SERIES[""], each.weight) for each in polls if each.poll.poll_id == row.poll_id]
    tracked = await if_found(
        api.trackers.GetTracker(GetTrackerRequest(cycle=visit.cycle, tracker=tracker, state=place))
    )
    weights += [
        (SERIES[tracker], each.weight)
        for each in (tracked.polls if tracked else ())
        if each.poll_id == row.poll_id
    ]
    asked = pb.GetRowRequest(cycle=visit.cycle, kind=row.kind, row_id=row.row_id, with_discounts=True)
    return Weights((await api.inputs.GetRow(asked)).row.discount, weights)


async def changes(visit: Visit) -> Response:
    imports, corrections = await asyncio.gather(
        visit.api.inputs.ListImports(
            pb.ListImportsRequest(cycle=visit.cycle, page_size=20, page_token=visit.query("page"))
        ),
        visit.api.inputs.ListCorrections(pb.ListCorrectionsRequest(cycle=visit.cycle)),
    )
    return await visit.page(
        "changes", "Imports and corrections", imports=imports, corrections=corrections.corrections
    )


class _Undo(Act):
    leads_back_to, one_step = "rows/changes", True
    reason = fields.reason()

    def terms(self) -> dict[str, Any]:
        return {"id": self.visit.number("id"), "reason": self.reason.data}


class UndoImport(_Undo):
    title = "Undo this import?"

    async def load(self) -> None:
        request = pb.ListImportsRequest(cycle=self.cycle, page_size=20, page_token=self.visit.query("page"))
        while True:
            page = await self.api.inputs.ListImports(request)
            if found := next((each for each in page.imports if each.id == self.visit.number("id")), None):
                self.intro = (
                    f"Import {found.id}, {found.source}: {found.new:,} new and {found.changed:,} changed."
                )
                return
            if not page.next_page_token:
                raise NotFoundError(f"{self.cycle} has no such import")
            request.page_token, request.page_size = page.next_page_token, 500

    async def confirmation(self) -> Confirmation:
        return Confirmation(
            "Undo the import", ["The inputs will be as if it had not been made.", A_RUN_FOLLOWS]
        )

    async def perform(self) -> Response:
        undone = await self.api.inputs.UndoImport(self.once(pb.UndoImportRequest(**self.terms())))
        return self.done(f"Import {undone.id} is undone.")


class UndoCorrection(_Undo):
    title = "Undo this correction?"

    async def load(self) -> None:
        listed = await self.api.inputs.ListCorrections(pb.ListCorrectionsRequest(cycle=self.cycle))
        found = next((each for each in listed.corrections if each.id == self.visit.number("id")), None)
        if not found:
            raise NotFoundError(f"{self.cycle} has no such correction")
        self.intro = (
            f"Correction {found.id}, by {found.author}: {correction_words(found)}. Its reason: {found.reason}"
        )

    async def confirmation(self) -> Confirmation:
        return Confirmation(
            "Undo the correction", ["It will stop applying, and its record will stay.", A_RUN_FOLLOWS]
        )

    async def perform(self) -> Response:
        undone = await self.api.inputs.UndoCorrection(self.once(pb.UndoCorrectionRequest(**self.terms())))
        return self.done(f"Correction {undone.id} is undone.")


SCREENS: dict[str, Screen] = {
    "rows": find_rows,
    "rows/row": one_row,
    "rows/outliers": outliers,
    "rows/changes": changes,
    "rows/undo-import": UndoImport.screen,
    "rows/undo-correction": UndoCorrection.screen,
}
