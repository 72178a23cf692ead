"""An Outcome: what an act does, in the words that the editor reads before it and after it."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Self

from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast.election.calendar import eastern_time
from ballotcast.errors import InputError, LimitError, Reason, StateError
from ballotcast.v1 import act_pb2
from ballotcast.wire.hashes import content_hash
from ballotcast.wire.times import timestamp

MAX_TEXT_LENGTH = 2000
_TENSES = re.compile(r"\[([^][|]*)\|([^][|]*)]")


@dataclass(frozen=True)
class Effect:
    """One sentence, as it reads before the act and after it."""

    before: str
    after: str


def effect(template: str, /, **values: object) -> Effect:
    """Write an effect once for both tenses, as in "Readers [will see|see] {name}."

    Pass users' text in `values`, and never in the template, so that it stays text.
    """
    before, after = map(partial(_TENSES.sub, string=template), (r"\1", r"\2"))
    return Effect(before.format(**values), after.format(**values))


A_RUN_FOLLOWS = effect(
    "Each forecast or tracker that is turned on [will take|takes] this in with its next Run."
)


@dataclass(frozen=True)
class Precedent:
    """Who has already done what an act asks for."""

    author: str
    time: datetime

    @classmethod
    def of(cls, author: str, time: Timestamp) -> Self:
        return cls(author, time.ToDatetime(UTC))

    def __str__(self) -> str:
        return f"{self.author} on {eastern_time(self.time)}"


@dataclass(frozen=True)
class Outcome:
    """Nothing in it may depend on the clock, the editor's name or reason, or an id that the act is yet to be given."""

    action: str
    """One or two words for the log, such as "pause"."""
    summary: str
    """What is acted on, in words by which an editor would search the log."""
    effects: tuple[Effect, ...]
    note: str = ""
    """The editor's note to readers."""
    basis: str = ""
    """Anything else that the editor saw, and that must still hold. It is not shown."""
    changed: bool = True
    first: Precedent | None = None

    @property
    def etag(self) -> str:
        return content_hash(repr((self.action, self.effects, self.note, self.basis)).encode())


def unchanged(action: str, summary: str, why: str, first: Precedent | None = None, note: str = "") -> Outcome:
    """Give the Outcome of an act that finds its work done. `why` is a clause such as "it was already approved"."""
    why += f", by {first}" if first else ""
    kept = (
        "Readers [will not get|did not get] your note. It [will be|is] kept in the log, with your reason."
        if note
        else "The log [will have|has] your name, and your reason if you gave one."
    )
    effects = effect("Nothing [will change|was changed]: {why}.", why=why), effect(kept)
    return Outcome(action, f"no change, since {why}: {summary}", effects, note, changed=False, first=first)


def answer_with(outcome: Outcome, *, validate_only: bool = False, seen_etag: str = "") -> act_pb2.Outcome:
    """Give the Outcome as the API does, but refuse an act that would do other than its dry run said.

    One that would now change nothing is not refused, so that the editor hears who got there first.
    """
    if outcome.changed and not validate_only and seen_etag not in ("", outcome.etag):
        now = " ".join(each.before for each in outcome.effects)
        raise StateError(
            f"things have changed since you looked. This is what would happen now: {now}",
            reason=Reason.STALE_OUTCOME,
            field="outcome_etag",
        )
    return act_pb2.Outcome(
        action=outcome.action,
        summary=outcome.summary,
        effects=[each.before if validate_only else each.after for each in outcome.effects],
        note=outcome.note,
        changed=outcome.changed,
        validate_only=validate_only,
        etag=outcome.etag,
        first_author=outcome.first.author if outcome.first else "",
        first_time=timestamp(outcome.first.time) if outcome.first else None,
    )


def checked_text(text: str, field: str = "reason") -> str:
    """Trim an editor's note or reason, and refuse one that is too long."""
    if len(text) > MAX_TEXT_LENGTH:
        raise LimitError(f"a note or a reason may have at most {MAX_TEXT_LENGTH:,} characters", field=field)
    return text.strip()


def required_reason(reason: str, *, validate_only: bool = False) -> str:
    """Give the trimmed reason of an act that must have one. A dry run needs none."""
    if not (reason := checked_text(reason)) and not validate_only:
        raise InputError("give a reason: it is kept with your name", field="reason")
    return reason
