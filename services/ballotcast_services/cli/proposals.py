"""Finding the mapping that a command's file is read through, and showing the one that is proposed for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from shlex import quote
from typing import TypeVar

from ballotcast.client import Client
from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import InputError
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import (
    ListMappingsRequest,
    MappingProposal,
    ProposeMappingRequest,
    SavedMapping,
)
from ballotcast.wire.json import as_json_value
from ballotcast.wire.status import json_of
from ballotcast_services.cli.options import connect
from ballotcast_services.cli.terminal import count, print_json, say
from ballotcast_services.local.sessions import has_desk

T = TypeVar("T")
_REJECTIONS_SHOWN = 5


def saved_mappings(kind: str, client: Client | None) -> Sequence[SavedMapping]:
    """With no client the desk is asked, if this machine has one."""
    if not (client or has_desk()):
        return []
    with nullcontext(client) if client else connect() as api:
        return list(api.mappings.ListMappings(ListMappingsRequest(kind=kind)).mappings)


def add_saved_mapping(kind: str, file: File, client: Client | None) -> None:
    """Give a file the saved mapping that it names or, if there is a client, the one that fits it."""
    from ballotcast.runs.mappings.saved import choose_mapping  # pandas is slow to import

    if not file.mapping and (client or file.mapping_name):
        file.CopyFrom(choose_mapping(file, saved_mappings(kind, client)))


def read_here(kind: str, file: File, client: Client | None, read: Callable[[], T]) -> T:
    """Read a file in this process. With no client, the desk is troubled only for a file that needs a mapping."""
    from ballotcast.runs.mappings.saved import choose_mapping

    add_saved_mapping(kind, file, client)
    try:
        return read()
    except MappingNeededError:
        if file.mapping or client:
            raise
        file.CopyFrom(choose_mapping(file, saved_mappings(kind, None)))
        if not file.mapping:
            raise
    return read()


def propose(request: ProposeMappingRequest, client: Client | None) -> MappingProposal:
    if client:
        return client.mappings.ProposeMapping(request)
    from ballotcast.runs.mappings.proposals import checked_kind, propose_for_file

    return propose_for_file(checked_kind(request.kind), request.file, built_in_cycle(request.cycle), [])


@contextmanager
def proposal_on_refusal(
    request: ProposeMappingRequest, client: Client | None, as_json: bool
) -> Iterator[None]:
    """Around a check: if its file is refused for want of a mapping, show the proposal before the refusal."""
    try:
        yield
    except InputError as refusal:
        try:
            proposal = propose(request, client)
        except InputError:
            raise refusal from None
        if proposal.why and as_json:
            print_json(
                {"accepted": [], "rejected": [], "error": str(refusal)}
                | json_of(refusal)
                | proposal_as_json(proposal)
            )
        elif proposal.why:
            say(f"This file needs a mapping. {proposal.why}")
            show_proposal(proposal)
        raise


def proposal_as_json(proposal: MappingProposal | None) -> dict[str, object]:
    return {"proposal": as_json_value(proposal)} if proposal else {}


def show_toml(text: str) -> None:
    for line in text.splitlines():
        say(line)


def show_proposal(proposal: MappingProposal) -> None:
    say()
    say("# A proposed mapping. Check each role, save these lines as a file, and give that with --mapping.")
    show_toml(proposal.mapping)
    say("# The end of the mapping.")
    say()
    show_preview(proposal)


def show_preview(proposal: MappingProposal, write: Callable[[str], None] = say) -> None:
    """Say what the file would give through the proposed mapping."""
    if proposal.saved_names:
        write(f"Saved mappings that fit its headings: {', '.join(proposal.saved_names)}")
    if proposal.missing:
        write(f"A column or a constant must still give: {', '.join(proposal.missing)}")
    if proposal.error:
        write(f"As it stands it cannot be read: {proposal.error}")
        return
    write(
        f"It reads {count(proposal.row_count, 'row')}, and rejects {count(proposal.rejected_count, 'line')}."
    )
    for note in proposal.notes:
        write(f"Note: {note}")
    for row in proposal.stored_rows:
        cells = (
            f"{name} {row.cells[name]}"
            for name in proposal.stored_columns
            if _is_shown(name, row.cells[name])
        )
        write(f"  Would be stored{f' from line {row.line}' * bool(row.line)}: {', '.join(cells)}")
    for each in proposal.rejected[:_REJECTIONS_SHOWN]:
        write(f"  Line {each.line} would be rejected: {each.reason}")


def _is_shown(name: str, cell: str) -> bool:
    return cell not in ("", "no") and name != "poll_id"


def show_feed_remedies(kind: str, feed: str, *, rehearsal: bool = False) -> None:
    """Print the commands that settle a waiting feed."""
    named = f"{quote(feed)}{' --rehearsal' * rehearsal}"
    say(f"    ballotcast mappings propose {kind} --feed {named} --out FILE")
    say(f"    ballotcast mappings confirm {kind} {named} --mapping FILE")
