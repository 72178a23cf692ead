"""Forms that take a file or pasted rows, and the way from them to the file's mapping and back."""

import base64
import binascii
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from msgspec import structs
from starlette.datastructures import FormData
from starlette.responses import Response
from wtforms import FileField, TextAreaField

from ballotcast.errors import InputError, NotFoundError
from ballotcast.inputs.kinds import POLL_KINDS
from ballotcast.runs.mappings.saved import find_mapping
from ballotcast.sources.mapping import read_mapping, write_mapping
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import MappingProposal, ProposeMappingRequest, SavedMapping
from ballotcast.wire.hashes import content_hash
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.forms import Act, Confirmation, RefusedError, blame, field_at
from ballotcast_services.api.console.mapping_form import SAVED_CHOICE, MappingForm
from ballotcast_services.api.console.mapping_menus import has_menus, reading_fault
from ballotcast_services.api.console.visits import Visit

_MOST_FOLLOWED_BYTES = 8 * 2**20
"""Each preview sends the file again, so a larger one's is made only when the editor asks."""
_OTHER_KIND = "as "
"""Begins the step of a button that checks the file as another kind."""


class _UnmappedError(InputError):
    """The file cannot be read until the editor has said how."""


class FileForm(Act):
    """The file rides in the form from step to step, and so does what the editor has said of how it is read."""

    upload = FileField("File", description="Choose or drop a CSV, TSV, Excel or JSON file, as it was saved.")
    pasted = TextAreaField(
        "Or paste rows",
        description="Copy them from a spreadsheet, with their headings.",
        render_kw={"rows": 7, "wrap": "off"},
    )
    order = fields.choice("How to read 01/02", fields.DATE_ORDERS)
    file_name = fields.HiddenField()
    file_content = fields.HiddenField()
    mapping = fields.HiddenField()
    """Used for this file alone."""
    mapping_name = fields.HiddenField()
    draft = fields.HiddenField()
    """The menus as the editor left them, with the name that was typed under them."""
    draft_name = fields.HiddenField()
    mapped_hash = fields.HiddenField()
    """Names the file that those four are about, so that they never pass to another."""

    refused = False
    """True once the check has refused a table for a reason that asks for no mapping."""

    @property
    def kind_name(self) -> str:
        raise NotImplementedError

    async def check_file(self) -> tuple[Confirmation, bool]:
        """Give the file's check, and whether any of its rows could be read."""
        raise NotImplementedError

    @classmethod
    async def screen(cls, visit: Visit) -> Response:
        if has_menus(visit.posted):
            return await MapFile.screen_for(cls, visit)
        return await super().screen(visit)

    async def rearrange(self, step: str) -> None:
        if step == "remove file":
            self.file_name.data = self.file_content.data = ""
        source = self.file_content.data or (self.pasted.data or "").strip().partition("\n")[0].strip()
        if (mapped := content_hash(f"{self.kind_name} {source}".encode())) != self.mapped_hash.data:
            self.mapping.data = self.mapping_name.data = self.draft.data = self.draft_name.data = ""
        self.mapped_hash.data = mapped

    def file(self) -> File:
        pasted = self.pasted.data or ""
        if bool(self.file_name.data) == bool(pasted.strip()):
            blame(self.pasted, "give either a file or pasted rows" + ", not both" * bool(self.file_name.data))
            raise RefusedError
        try:
            content = base64.b64decode(self.file_content.data) if self.file_name.data else pasted.encode()
        except binascii.Error:
            raise InputError("the file arrived damaged: choose it again") from None
        return File(
            name=self.file_name.data or "Pasted rows",
            content=content,
            day_first=fields.DAY_FIRST.get(self.order.data),
            mapping=self.mapping.data,
            mapping_name=self.mapping_name.data,
        )

    def unnamed(self, message: str) -> str:
        """Take the file's name off the front of a message, since the screen gives it already."""
        return message.removeprefix(f"{self.file().name}: ")

    async def proposal(self, kind: str = "") -> MappingProposal:
        return await self.api.mappings.ProposeMapping(
            ProposeMappingRequest(
                cycle=self.cycle,
                kind=kind or self.kind_name,
                file=self.file(),
                rehearsal=self.visit.in_rehearsal,
            )
        )

    async def _needs_mapping(self) -> bool:
        try:
            proposal = await self.proposal()
        except InputError:  # it is no table at all
            return False
        self.refused = True
        return bool(proposal.why)

    async def other_kinds(self) -> list[str]:
        """List the other kinds of poll as which the file is read with no question, since its menu is easily missed."""
        found = []
        for kind in (each.name for each in POLL_KINDS if "kind" in self and each.name != self.kind_name):
            with suppress(InputError):
                proposal = await self.proposal(kind)
                found += [kind] if proposal.row_count and not proposal.why else []
        return found

    async def confirmation(self) -> Confirmation:
        self.file()
        try:
            confirmation, read = await self.check_file()
        except InputError as error:
            if await self._needs_mapping():
                raise _UnmappedError from error
            culprit = field_at(error.field, self, {"day_first": "order", **self.sent_as})
            blame(culprit or (self.upload if self.file_name.data else self.pasted), self.unnamed(str(error)))
            raise RefusedError from error
        except NotFoundError:
            self.mapping_name.data = ""  # if it has been removed, the next check goes without it
            raise
        if not (read or self.mapping.data) and await self._needs_mapping():
            raise _UnmappedError
        return confirmation

    async def answer(self) -> Response:
        if self.visit.step == "map":
            return await MapFile.open(self)
        try:
            return await super().answer()
        except _UnmappedError:
            return await MapFile.open(self)

    def carried(self) -> dict[str, str]:
        """Give the form's values, for the mapping's screen to hand back."""
        posted = self.visit.posted or FormData()
        return {
            each.name: each.data if each.flags.hidden else str(posted.get(each.name, ""))
            for each in self
            if each.name not in ("upload", "csrf_token", "nonce", "outcome_etag", "typed_hash")
        }


class MapFile(MappingForm):
    """It has the address of the form that the file came by, and carries that form's values unseen."""

    template, button = "file-mapping", "Save it and check the file"

    def __init__(self, form: FileForm) -> None:
        super().__init__(form.visit)
        self.form, self.kind = form, form.kind_name
        self.title = "How is this file read?" if form.file_name.data else "How are these rows read?"

    @property
    def back(self) -> str:
        return self.form.back

    @classmethod
    async def open(cls, form: FileForm) -> Response:
        mapper = cls(form)
        await mapper.load()
        if form.draft.data:
            mapper.mapping = read_mapping(form.draft.data)
        mapper.source.data = form.draft_name.data
        mapper.begin_with(form.mapping_name.data)
        return await mapper.show()

    @classmethod
    async def screen_for(cls, form: type[FileForm], visit: Visit) -> Response:
        return await cls(form(visit)).respond()

    def subject(self) -> dict[str, Any]:
        subject, file = super().subject(), self.form.file()
        if self.mapping:
            file.mapping, file.mapping_name = subject["file"].mapping, ""
            if has_menus(self.visit.posted):
                file.ClearField("day_first")
        return subject | {"file": file}

    async def shown_beside(self, proposal: MappingProposal) -> Mapping[str, Any]:
        opening = not (has_menus(self.visit.posted) or self.source.data)
        if opening and len(proposal.saved_names) == 1:
            self.begin_with(proposal.saved_names[0])
        if self.mapping and self.form.order.data and not has_menus(self.visit.posted):
            facts = structs.replace(self.mapping.file, day_first=fields.DAY_FIRST.get(self.form.order.data))
            self.mapping = structs.replace(self.mapping, file=facts)
        self.why.data = self.form.unnamed(self.why.data)
        large = len(self.form.file_content.data) > _MOST_FOLLOWED_BYTES
        doubted = proposal.why and not (large or has_menus(self.visit.posted) or proposal.saved_names)
        kinds = await self.form.other_kinds() if doubted else []
        return {"large": large, "other_kinds": {_OTHER_KIND + each: each for each in kinds}}

    def must_be_read(self) -> bool:
        """A new mapping changes nothing that stands, and the file's check comes next."""
        saved = find_mapping(self.saved, self.source.data)
        return saved is not None and saved.etag == self.request().etag

    async def answer(self) -> Response:
        step = self.visit.step
        if step == "back":
            return await self._leave("edit")
        if step.startswith(SAVED_CHOICE):
            return await self._leave(
                "check", mapping="", mapping_name=step.removeprefix(SAVED_CHOICE), draft=""
            )
        if step.startswith(_OTHER_KIND):
            return await self._leave("check", kind=step.removeprefix(_OTHER_KIND))
        if step != "once":
            return await super().answer()
        proposal, mapping = await self.complete()
        if reading_fault(proposal, mapping):
            return await self.show()
        return await self._leave("check", mapping=proposal.mapping, mapping_name="", order="")

    async def finish(self, saved: SavedMapping) -> Response:
        self.visit.tell("\n".join([*saved.outcome.effects, "No row is stored until you save below."]))
        return await self._leave("check", mapping="", mapping_name=saved.name, draft="", order="")

    async def _leave(self, step: str, /, **changes: str) -> Response:
        draft = {"draft": write_mapping(self.mapping) if self.mapping else "", "draft_name": self.source.data}
        posted = self.visit.posted or FormData()
        shared = {name: str(posted.get(name, "")) for name in ("csrf_token", "nonce")}
        values = self.form.carried() | shared | draft | changes
        return await type(self.form).screen(replace(self.visit, posted=FormData(values), step=step))
