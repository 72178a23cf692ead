"""Entering polls by hand, pasting rows and importing files. Each is checked line by line before it is stored."""

import asyncio
import base64
import binascii
from collections.abc import Mapping
from typing import Any, ClassVar

from starlette.responses import Response
from wtforms import BooleanField, FieldList, FileField, Form, FormField, TextAreaField

from ballotcast.errors import BallotcastError, InputError
from ballotcast.inputs.kinds import KINDS, POLLS
from ballotcast.sources.plain import headings
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.report_pb2 import Poll
from ballotcast.v1.run_service_pb2 import PreviewPollRequest
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.forms import Act, Confirmation, RefusedError, blame, field_named
from ballotcast_services.api.console.visits import Later, Screen
from ballotcast_services.api.console.wording import A_RUN_FOLLOWS, counted, sentence, when

POLL_CLUES = {
    "dem": "dem|shares?",
    "end_date": "end.date|fieldwork|dates",
    "url": "url|address",
    "state": "state|unit",
}
_MOST_TYPED, _LINES_SHOWN = 50, 500


class PollFields(Form):
    pollster = fields.text("Pollster", required=True, suggest="pollsters")
    state = fields.place("Place")
    start_date = fields.day("First day of fieldwork")
    end_date = fields.day("Last day of fieldwork")
    dem_candidate = fields.text(
        "Democrat's name", "Leave it empty for the nominee, or a generic Democrat.", suggest="dem"
    )
    dem = fields.NumberField("Democrat, %")
    rep_candidate = fields.text("Republican's name", suggest="rep")
    rep = fields.NumberField("Republican, %")
    sample_size = fields.NumberField("Sample size", required=False, whole=True)
    population = fields.choice("Who was asked", fields.POPULATIONS)
    others = fields.SharesField("Other candidates")
    sponsor = fields.text("Sponsor")
    partisan = fields.choice("Done for", fields.SIDES)
    sponsored = BooleanField("A campaign or a party's ally paid for it")
    url = fields.text("Address of the release")
    released = fields.day("Day of release", required=False)

    def poll(self) -> Poll:
        days = {name: fields.iso(getattr(self, name)) for name in ("start_date", "end_date", "released")}
        typed: dict[str, Any] = self.data | days | {"others": self.others.shares}
        return Poll(**typed)


class _Entry(Act):
    """What typed polls and files share: the check, its effect, and the words for what was stored."""

    etag = fields.HiddenField()

    async def checked(
        self, check: pb.ImportCheck, preview: PreviewPollRequest | None, embargo: fields.EasternTimeField
    ) -> Confirmation:
        report, self.etag.data = check.report, check.etag
        rows = report.new + report.changed + report.primaries.new + report.primaries.changed
        effect = Later("") if preview and report.new + report.changed else None
        if preview and self.visit.step == "effect":
            try:
                effect = Later("", await self.api.runs.PreviewPoll(preview))
            except BallotcastError as error:
                effect = Later("", failure=sentence(error))
        if not rows:
            words = "There is nothing new to store."
        elif embargo.instant:
            words = f"No Run will use this, and no reader will see it, until {when(embargo.instant)}."
        else:
            words = f"Nothing is stored yet. If you save, everything goes in together. {A_RUN_FOLLOWS}"
        button = f"Save {counted(rows, 'poll' if report.kind == POLLS.name else 'row')}" if rows else ""
        return Confirmation(button, [words], details={"check": check, "most": _LINES_SHOWN, "effect": effect})

    def stored(self, report: pb.Import) -> Response:
        new, changed = report.new + report.primaries.new, report.changed + report.primaries.changed
        return self.done(f"Saved as import {report.id}: {new:,} new and {changed:,} changed.")


class TypePolls(_Entry):
    title, template = "Enter polls", "polls"
    polls = FieldList(FormField(PollFields), min_entries=1, max_entries=_MOST_TYPED)
    embargo = fields.EasternTimeField("Embargoed until")

    async def show(self, confirmation: Confirmation | None = None, status: int = 200) -> Response:
        if not confirmation and status != 503:
            known, pairings = await asyncio.gather(
                self.api.inputs.ListPollsters(pb.ListPollstersRequest(cycle=self.cycle)),
                self.api.inputs.ListPairings(pb.ListPairingsRequest(cycle=self.cycle)),
            )
            self.suggestions = {
                "pollsters": [each.name for each in known.pollsters],
                "dem": sorted({each.dem_candidate for each in pairings.pairings}),
                "rep": sorted({each.rep_candidate for each in pairings.pairings}),
            }
        return await super().show(confirmation, status)

    async def rearrange(self, step: str) -> None:
        entries = self.polls.entries
        if step == "more" and len(entries) < _MOST_TYPED:
            last, added = entries[-1].form, self.polls.append_entry().form
            for name in (
                "pollster",
                "start_date",
                "end_date",
                "population",
                "dem_candidate",
                "rep_candidate",
            ):
                added[name].data = last[name].data  # one release often has several states
        elif len(entries) > 1:
            entries[:] = [each for each in entries if step != f"remove {each.name}"]

    def _request(self) -> pb.AddPollsRequest:
        polls = [each.form.poll() for each in self.polls]
        return pb.AddPollsRequest(cycle=self.cycle, polls=polls, embargo_time=self.embargo.instant)

    async def confirmation(self) -> Confirmation:
        request = self._request()
        check = await self.api.inputs.CheckPolls(request)
        for rejection in check.report.rejected:
            poll = self.polls[rejection.line - 1].form
            blame(field_named(rejection.reason, poll, POLL_CLUES) or poll.pollster, rejection.reason)
        if check.report.rejected:
            raise RefusedError
        return await self.checked(
            check, PreviewPollRequest(cycle=self.cycle, polls=request.polls), self.embargo
        )

    async def perform(self) -> Response:
        request = self._request()
        request.etag = self.etag.data
        return self.stored(await self.api.inputs.AddPolls(self.once(request)))


class ImportRows(_Entry):
    title, template = "Paste rows or import a file", "import"
    clues: ClassVar[Mapping[str, str]] = {"order": "comes first", "kind": "unknown kind"}
    kind = fields.choice(
        "Kind of input", [(name, name.capitalize()) for name in dict.fromkeys([POLLS.name, *KINDS])]
    )
    upload = FileField("File", description="Choose or drop a CSV, TSV or Excel file, as it was saved.")
    pasted = TextAreaField(
        "Or paste rows",
        description="Copy them from a spreadsheet, with their headings.",
        render_kw={"rows": 7, "wrap": "off"},
    )
    order = fields.choice(
        "How to read 01/02", [("", "Tell from the file"), ("month", "January 2"), ("day", "1 February")]
    )
    released = fields.day("Day of release", "For rows that have no date of their own.", required=False)
    embargo = fields.EasternTimeField("Embargoed until")
    file_name = fields.HiddenField()
    file_content = fields.HiddenField()

    async def load(self) -> None:
        self.headings = {name: headings(kind) for name, kind in KINDS.items()}

    async def rearrange(self, step: str) -> None:
        if step == "remove file":
            self.file_name.data = self.file_content.data = ""

    def _request(self) -> pb.ImportFileRequest:
        pasted = self.pasted.data or ""
        if bool(self.file_name.data) == bool(pasted.strip()):
            blame(self.pasted, "give either a file or pasted rows" + ", not both" * bool(self.file_name.data))
            raise RefusedError
        try:
            content = base64.b64decode(self.file_content.data) if self.file_name.data else pasted.encode()
        except binascii.Error:
            raise InputError("the file arrived damaged: choose it again") from None
        file = pb.File(
            name=self.file_name.data or "Pasted rows",
            content=content,
            day_first={"day": True, "month": False}.get(self.order.data),
            released=fields.iso(self.released),
        )
        return pb.ImportFileRequest(
            cycle=self.cycle, kind=self.kind.data, file=file, embargo_time=self.embargo.instant
        )

    async def confirmation(self) -> Confirmation:
        request = self._request()
        request.max_rows = _LINES_SHOWN
        try:
            check = await self.api.inputs.CheckFile(request)
        except InputError as error:
            culprit = field_named(str(error), [self.order, self.released, self.embargo], self.clues)
            blame(culprit or (self.upload if self.file_name.data else self.pasted), error)
            raise RefusedError from error
        preview = (
            PreviewPollRequest(cycle=self.cycle, file=request.file) if request.kind == POLLS.name else None
        )
        return await self.checked(check, preview, self.embargo)

    async def perform(self) -> Response:
        request = self._request()
        request.etag = self.etag.data
        return self.stored(await self.api.inputs.ImportFile(self.once(request)))


SCREENS: dict[str, Screen] = {"polls": TypePolls.screen, "polls/import": ImportRows.screen}
