"""The screen on which an editor says how a source is read: a file, a waiting feed or a saved mapping."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from starlette.responses import Response

from ballotcast.errors import BallotcastError, InputError, StateError
from ballotcast.runs.mappings.saved import find_mapping
from ballotcast.sources.mapping import SourceMapping, read_mapping, write_mapping
from ballotcast.v1 import mapping_service_pb2 as pb
from ballotcast.v1.input_service_pb2 import File
from ballotcast.wire.hashes import content_hash
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.forms import Act, Confirmation, RefusedError, blame
from ballotcast_services.api.console.mapping_menus import (
    column_menus,
    has_menus,
    open_facts,
    posted_mapping,
    reading_fault,
    role_choices,
)
from ballotcast_services.api.console.phrases import sentence
from ballotcast_services.api.console.visits import Visit

SAVED_CHOICE = "use "
"""Begins the step of a button that chooses a saved mapping."""


class MappingForm(Act):
    """A subclass says what is mapped. The preview and the dry run are shown with the menus, and follow them."""

    template = "mapping"
    button = "Save the mapping"
    kind: str
    source = fields.text("Name of the source", "The mapping is saved under it.")
    began_etag = fields.HiddenField()
    """Of the saved mapping that the editor set out to change."""
    why = fields.HiddenField()
    """What brought the editor here. The API says it only until the menus have mended it."""
    overwrite = fields.HiddenField()
    """The etag of a mapping that stands in the way, once the editor has ticked that it is to be replaced."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        self.mapping: SourceMapping | None = None
        if visit.posted is not None and has_menus(visit.posted):
            self.mapping = posted_mapping(visit.posted)
        self.saved: Sequence[pb.SavedMapping] = ()

    async def load(self) -> None:
        listed = await self.api.mappings.ListMappings(pb.ListMappingsRequest(kind=self.kind))
        self.saved = listed.mappings

    def begin_with(self, name: str) -> None:
        if saved := find_mapping(self.saved, name):
            self.source.data, self.began_etag.data = saved.name, saved.etag

    def subject(self) -> dict[str, Any]:
        """Give the fields that name what is mapped, which a proposal's request and a save's have in common."""
        file = File(mapping=write_mapping(self.mapping) if self.mapping else "")
        return {"cycle": self.cycle, "kind": self.kind, "file": file, "rehearsal": self.visit.in_rehearsal}

    async def propose(self) -> pb.MappingProposal:
        return await self.api.mappings.ProposeMapping(pb.ProposeMappingRequest(**self.subject()))

    async def complete(self) -> tuple[pb.MappingProposal, SourceMapping]:
        """Take the proposal's mapping, which has the editor's choices and what follows from them."""
        proposal = await self.propose()
        self.mapping = read_mapping(proposal.mapping)
        return proposal, self.mapping

    @property
    def in_the_way(self) -> pb.SavedMapping | None:
        """The mapping that has the typed name, unless it is the one that the editor set out to change, as it was."""
        saved = find_mapping(self.saved, self.source.data)
        return saved if saved and saved.etag != self.began_etag.data else None

    def request(self) -> pb.SaveMappingRequest:
        etag = self.overwrite.data or self.began_etag.data
        return pb.SaveMappingRequest(name=self.source.data, etag=etag, **self.subject())

    def method(self, api: Api) -> Any:
        return api.mappings.SaveMapping

    def typed(self) -> str:
        typed = (self.source.data, self.overwrite.data, self.mapping)
        return content_hash(msgspec.json.encode(typed, order="sorted"))

    def must_be_read(self) -> bool:
        """Say whether the editor has to have seen the dry run of just this mapping."""
        return True

    async def perform(self) -> Response:
        if not self.source.data:
            blame(self.source, "give the source a name to save its mapping under")
            raise RefusedError
        if self.typed_hash.data != self.typed():
            await self.complete()
        if self.typed_hash.data != self.typed():
            self.outcome_etag.data = ""
            if self.must_be_read():
                self.failure = (
                    "Nothing is saved yet. Read what will happen with your changes, and save again."
                )
                return await self.show()
        request = self.request()
        request.outcome_etag = self.outcome_etag.data
        return await self.finish(await self.method(self.api)(self.once(request)))

    async def finish(self, saved: pb.SavedMapping) -> Response:
        return self.done("\n".join(saved.outcome.effects))

    def explain(self, error: BallotcastError) -> None:
        """A refusal quotes headings and roles, which are no field's fault."""
        if isinstance(error, InputError) and str(error):
            error = StateError(str(error))
        super().explain(error)

    async def shown_beside(self, proposal: pb.MappingProposal) -> Mapping[str, Any]:
        """Give the template whatever else this kind of screen shows."""
        return {}

    async def show(self, confirmation: Confirmation | None = None, status: int = 200) -> Response:
        proposal, mapping = await self.complete()
        if (fault := reading_fault(proposal, mapping)) and self.visit.step in ("confirm", "once"):
            self.failure, status = f"Nothing was done, since no row can be read yet. {fault}", 400
        self.why.data = self.why.data or (proposal.why if not has_menus(self.visit.posted) else "")
        more, refusal = await self.shown_beside(proposal), None
        self.outcome_etag.data = self.typed_hash.data = ""
        if self.source.data and not fault:
            try:
                confirmation = await self.confirmation()
            except StateError as error:
                refusal = str(error)
            except InputError as error:
                refusal = reading_fault(proposal, mapping, str(error))
        if refusal and self.visit.step == "confirm" and not self.source.errors:
            self.failure = f"Nothing was saved. {sentence(refusal)}"
        return await self.visit.page(
            self.template,
            self.title,
            status,
            form=self,
            proposal=proposal,
            menus=column_menus(proposal, mapping),
            facts=open_facts(proposal, mapping),
            roles=role_choices(proposal),
            date_orders=fields.DATE_ORDERS,
            confirmation=confirmation,
            refusal=refusal,
            fault=fault,
            choice=SAVED_CHOICE,
            **more,
        )
