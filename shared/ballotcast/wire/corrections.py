"""The API's Correction as the library's, and in words."""

from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast.election.calendar import embargo_instant, parse_day
from ballotcast.election.cycles import Cycle
from ballotcast.election.units import parse_unit
from ballotcast.errors import InputError, in_field
from ballotcast.inputs.amendments import applies_to
from ballotcast.inputs.corrections import (
    Accept,
    Alias,
    Amend,
    AmendPart,
    AmendRow,
    Attribute,
    Confirm,
    Correction,
    Embargo,
    RetractRow,
    RowCorrection,
)
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import KINDS, POLL_KINDS, POLLS, kind_named
from ballotcast.inputs.ledger import Ledger
from ballotcast.inputs.shares import write_shares
from ballotcast.sources.plain import figure_of
from ballotcast.v1 import input_service_pb2 as pb


def decode_correction(message: pb.Correction) -> Correction | RowCorrection:
    action = message.WhichOneof("action")
    if action is None:
        raise InputError(
            "a correction needs one of amend, retract, embargo, accept, confirm, exclude, grade, alias and strike"
        )
    given = getattr(message, action)
    kind = kind_named(getattr(given, "kind", "") or POLLS.name)
    if action == "accept":
        return Accept(kind.name, given.row_id, tuple(given.revisions), tuple(given.names))
    if action == "confirm":
        aliases = tuple(Alias(each.name, each.same_as) for each in given.names if each.same_as)
        return Confirm(tuple(each.same_as or each.name for each in given.names), aliases)
    if action == "attribute":
        return Attribute(given.party, given.candidate, tuple(given.poll_ids))
    if action == "embargo":
        made = message.create_time.ToDatetime(UTC)
        until = embargo_time(given.until_time) if given.HasField("until_time") else made
        return Embargo(kind.name, given.poll_id or given.row_id, until, made)
    if kind not in POLL_KINDS:
        if action == "retract":
            return RetractRow(kind.name, given.row_id)
        return AmendRow(
            kind.name, given.row_id, {name: figure_of(name, cell) for name, cell in given.cells.items()}
        )

    fields = {
        field.name: getattr(given, field.name)
        for field in given.DESCRIPTOR.fields
        if field.name not in ("public_figures", "revision")
        and (not field.has_presence or given.HasField(field.name))
    }
    if fields.pop("cells", None):
        raise InputError("amend a poll by its own fields, such as dem and rep", field="cells")
    try:
        correction: Correction = msgspec.convert(_parsed(fields, kind.name) | {"action": action}, Correction)
    except msgspec.ValidationError as error:
        raise InputError(f"cannot {action}: {error}") from error
    if isinstance(correction, Amend) and given.HasField("revision"):
        return AmendPart(kind.name, correction, given.revision, given.public_figures)
    return correction


def holdings_under(cycle: Cycle, ledger: Ledger, messages: Iterable[pb.Correction]) -> Holdings:
    """Lay the corrections that are in force over a ledger."""
    corrections: list[Correction] = []
    row_corrections: list[RowCorrection] = []
    for each in map(decode_correction, messages):
        if isinstance(each, Correction):
            corrections.append(each)
            continue
        row_corrections.append(each)
        corrections += each.aliases if isinstance(each, Confirm) else ()
        if isinstance(each, AmendPart) and applies_to(each, ledger.standing(KINDS[each.kind])):
            corrections.append(each.amend)  # the desk's own tables have each row's last revision
    return Holdings(cycle, ledger, tuple(corrections), tuple(row_corrections))


def _parsed(fields: dict[str, Any], kind: str) -> dict[str, Any]:
    readers: dict[str, Callable[[Any], object]] = {
        "kind": lambda _: kind,
        "unit": parse_unit,
        "shares": _shares,
        "since": lambda text: parse_day(text) if text else None,
        **dict.fromkeys(("start_date", "end_date"), parse_day),
        **dict.fromkeys(("population", "partisan"), lambda text: text.strip().lower()),
        **dict.fromkeys(("sponsor", "url"), str.strip),
    }
    parsed = dict(fields)
    for name in filter(readers.__contains__, fields):
        with in_field(name):
            parsed[name] = readers[name](fields[name])
    return parsed


def _shares(shares: Mapping[str, float]) -> str:
    if not all(name.strip() and 0 <= share <= 100 for name, share in shares.items()):
        raise InputError("each share needs a candidate's name, and a percentage from 0 to 100")
    return write_shares({name.strip(): share for name, share in shares.items()})


def embargo_time(time: Timestamp) -> datetime:
    try:
        return embargo_instant(time.ToDatetime(UTC) + timedelta(microseconds=time.nanos % 1000 > 0))
    except (ValueError, OverflowError):
        raise InputError(
            "the embargo's time is out of range: give seconds since 1970, not milliseconds"
        ) from None
