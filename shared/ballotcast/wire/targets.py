"""Settling which stored rows a new correction is about, and whether it may be made."""

from collections.abc import Sequence
from datetime import date, datetime

from ballotcast.election.calendar import default_as_of
from ballotcast.election.cycles import Cycle
from ballotcast.errors import InputError, NotFoundError, Reason, StateError, in_field
from ballotcast.inputs.amendments import amended_rows, revision_of
from ballotcast.inputs.attributions import apply_attributions, attributions_in_force
from ballotcast.inputs.correction_checks import check_correction
from ballotcast.inputs.corrections import Amend, AmendPart, Correction, Identities
from ballotcast.inputs.doubts import DOUBTS
from ballotcast.inputs.holdings import Holdings
from ballotcast.inputs.kinds import (
    POLL_KINDS,
    POLLS,
    PRIMARIES,
    Kind,
    KindRows,
    PollRows,
    Tables,
    kind_named,
    poll_kind_named,
)
from ballotcast.inputs.revisions import is_partly_embargoed
from ballotcast.inputs.row_lists import listed, waiting_rows
from ballotcast.inputs.selection import screen
from ballotcast.sources.plain import reread
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.corrections import decode_correction, embargo_time
from ballotcast.wire.descriptions import describe_cells
from ballotcast.wire.pollsters import require_pollster_as_seen
from ballotcast.wire.rows import row_details
from ballotcast.wire.times import timestamp

_VERSIONS_SHOWN = 3


def settled_correction(sent: pb.Correction, holdings: Holdings, now: datetime) -> pb.Correction:
    """Return the correction as it is to be stored, or raise an error that says why it cannot be made."""
    with in_field("correction"), in_field(sent.WhichOneof("action") or ""):
        return _settled(sent, holdings, now)


def _settled(sent: pb.Correction, holdings: Holdings, now: datetime) -> pb.Correction:
    message = pb.Correction(create_time=timestamp(now))
    if (action := sent.WhichOneof("action")) == "attribute":
        raise InputError("say that plain polls were about a nominee when you name that nominee")
    if action:
        getattr(message, action).CopyFrom(getattr(sent, action))
    if action == "accept":
        _settle_acceptance(message.accept, holdings, now)
    elif action in ("amend", "retract", "embargo"):
        _settle_target(getattr(message, action), holdings, now)
    correction = decode_correction(message)
    if isinstance(correction, Amend):
        _settle_version(message.amend, correction, holdings, now)
        correction = decode_correction(message)
    tables, earlier = holdings.tables(), list(holdings.corrections)
    if isinstance(correction, AmendPart):
        if correction.public:
            tables, earlier = holdings.for_readers(default_as_of(holdings.cycle, now), now)
        correction = correction.amend
    if isinstance(correction, Correction):
        check_correction(correction, tables, holdings.cycle, earlier)
    return message


def require_as_seen(sent: pb.Correction, etag: str, holdings: Holdings, now: datetime) -> None:
    """Refuse a correction of a row or a pollster that has changed since the editor saw it."""
    action = str(sent.WhichOneof("action"))
    terms = getattr(sent, action)
    if etag and action in ("grade", "exclude"):
        require_pollster_as_seen(terms.pollster, etag, holdings, now)
    elif etag and hasattr(terms, "row_id"):
        name = terms.row_id or getattr(terms, "poll_id", "")
        details = current_row(kind_named(terms.kind or POLLS.name), name, holdings, now)
        if etag != details.row.etag:
            newer = "; ".join(map(_described, (details.row, *details.versions[:_VERSIONS_SHOWN])))
            raise StateError(
                f"row {name} has changed since you saw it. It now reads: {newer}", reason=Reason.STALE_OUTCOME
            )


def _settle_acceptance(acceptance: pb.Acceptance, holdings: Holdings, now: datetime) -> None:
    kind, name = kind_named(acceptance.kind or POLLS.name), acceptance.row_id
    current_row(kind, name, holdings, now)
    acceptance.ClearField("revisions")
    acceptance.ClearField("names")
    if kind in POLL_KINDS:
        rows = waiting_rows(kind, holdings, now)
        rows = rows[(rows["row_id"] == name) | (rows["poll_id"] == name)]
        acceptance.revisions.extend(rows["serial"][rows["suspect"]].tolist())
        # Whoever accepts a poll that has been suspect may be thinking only of its figures.
        if len(rows) and (rows[DOUBTS] == "").all():
            acceptance.names.extend(sorted({each.name for names in rows["new_names"] for each in names}))


def _settle_target(
    target: pb.Amendment | pb.Retraction | pb.Embargoing, holdings: Holdings, now: datetime
) -> None:
    kind = kind_named(target.kind or POLLS.name)
    name = target.row_id or target.poll_id
    details = current_row(kind, name, holdings, now)
    row = details.row
    whole = name == row.poll_id or (isinstance(target, pb.Embargoing) and kind in POLL_KINDS)
    target.poll_id, target.row_id = row.poll_id, "" if whole else row.row_id

    if isinstance(target, pb.Embargoing):
        # A mistyped day would put the row on the air at once.
        if target.HasField("until_time") and embargo_time(target.until_time) <= now:
            raise InputError(
                "that time has passed: check it, or give none to lift the embargo now", field="until_time"
            )
    elif isinstance(target, pb.Amendment) and kind not in POLL_KINDS:
        if any(field.name not in ("kind", "row_id", "cells") for field, _ in target.ListFields()):
            raise InputError(f"amend a row of {kind.name} by its cells", field="cells")
        figures = reread(kind, row.cells, target.cells, holdings.cycle)
        target.cells.clear()
        target.cells.update(figures)
    elif isinstance(target, pb.Amendment):
        target.ClearField("revision")
        if whole and kind is POLLS:
            _name_matchup(target, holdings)
        elif (
            whole
            and kind is PRIMARIES
            and len({each.cells["party"] for each in (row, *details.versions)}) > 1
        ):
            raise InputError(
                f"poll {name} asked about both parties' primaries: give one row's id", field="row_id"
            )


def _described(row: pb.StoredRow) -> str:
    return describe_cells(row.cells) + (f" ({row.left_out})" if row.left_out else "")


def current_row(kind: Kind, name: str, holdings: Holdings, now: datetime) -> pb.RowDetails:
    """A row that is not a poll gets a new id when its source revises it, so an edit by the old id is stale."""
    try:
        return row_details(holdings, kind.name, name, now)
    except NotFoundError:
        if kind in POLL_KINDS:
            raise NotFoundError(
                f"the {holdings.cycle.year} cycle has no poll {name!r}: take the id from the list of {kind.name}",
                reason=Reason.UNKNOWN_ROW,
            ) from None
        revisions = holdings.revisions(kind)
        replaced = revisions.loc[[each == name for each in kind.row_ids(revisions)]][list(kind.key)]
        newer = listed(kind, holdings, now).merge(replaced)
        if newer.empty:
            raise
        row = row_details(holdings, kind.name, newer["row_id"][0], now).row
        raise StateError(
            f"row {name} has been replaced by row {row.row_id}: {_described(row)}",
            reason=Reason.STALE_OUTCOME,
        ) from None


def _name_matchup(amendment: pb.Amendment, holdings: Holdings) -> None:
    """Spell the matchup as the stored rows do. It can be left out where the poll asked only one."""
    polls, key = holdings.revisions(POLLS), Identities(holdings.corrections).candidate
    asked = polls.loc[
        polls["poll_id"] == amendment.poll_id, ["dem_candidate", "rep_candidate"]
    ].drop_duplicates()
    wanted = (amendment.dem_candidate, amendment.rep_candidate)
    shown = apply_attributions(
        PollRows(KindRows(asked.assign(poll_id=amendment.poll_id))),
        attributions_in_force(holdings.corrections, holdings.cycle),
    )
    fitting = [
        matchup
        for matchup, as_shown in zip(
            *(each[asked.columns].itertuples(index=False, name=None) for each in (asked, shown)), strict=True
        )
        if all(
            not name or key(name) in map(key, names)
            for name, *names in zip(wanted, matchup, as_shown, strict=True)
        )
    ]
    if len(fitting) > 1 and wanted not in fitting:
        choices = "; ".join(" against ".join(matchup) for matchup in fitting)
        raise InputError(
            f"poll {amendment.poll_id} asked several matchups, so name the candidates: {choices}",
            field="dem_candidate",
        )
    if len(fitting) == 1:
        amendment.dem_candidate, amendment.rep_candidate = fitting[0]


def _settle_version(message: pb.Amendment, amend: Amend, holdings: Holdings, now: datetime) -> None:
    """Name the version where it is not the one that an amendment takes by itself.

    Where part of the poll is under embargo, also name the revision, so that the amendment goes out only with that.
    """
    kind, day = poll_kind_named(amend.kind), default_as_of(holdings.cycle, now)
    desks = holdings.tables(), holdings.corrections
    if not is_partly_embargoed(holdings.revisions(kind), amend.poll_id, now):
        message.public_figures = False  # the poll has only one set of figures
        row_id = _version_that_counts(amend, *desks, holdings.cycle, day)
        unaided = kind.among(desks[0])
        if [row_id] != kind.row_ids(unaided.iloc[amended_rows(kind, unaided, amend)[1]]):
            message.row_id = row_id
        return
    readers = holdings.for_readers(day, now)
    message.row_id = _version_that_counts(amend, *readers, holdings.cycle, day) or _version_that_counts(
        amend, *desks, holdings.cycle, day
    )
    shown, last = (revision_of(kind, tables[kind.name], message.row_id) for tables, _ in (readers, desks))
    if message.public_figures and shown is None:
        raise StateError(
            f"row {message.row_id} is under embargo, so readers have no figures of it to amend",
            reason=Reason.EMBARGOED,
            field="correction.amend.public_figures",
        )
    message.public_figures = message.public_figures and shown != last
    if last is not None and shown != last:
        message.revision = shown if message.public_figures and shown is not None else last


def _version_that_counts(
    amend: Amend, tables: Tables, corrections: Sequence[Correction], cycle: Cycle, day: date
) -> str:
    """Name the version that an amendment is to change among these tables, or none if they lack it."""
    kind = poll_kind_named(amend.kind)
    polls = kind.among(tables)
    survey, version = amended_rows(kind, polls, amend)
    if amend.row_id or not len(version):
        return amend.row_id
    screened = screen(kind, cycle, day, tables, corrections)
    counting = survey[
        (screened.reasons[survey] == "") & (screened.questions[survey] == screened.questions[version])
    ]
    return kind.row_ids(polls.iloc[counting if len(counting) and version[0] not in counting else version])[0]
