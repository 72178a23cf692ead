"""Making a correction, and undoing one."""

from dataclasses import replace
from datetime import datetime

from ballotcast.errors import NotFoundError
from ballotcast.runs.acts.inputs.counted_polls import counting_effects
from ballotcast.runs.acts.inputs.names import confirm_names, names_waiting_again
from ballotcast.runs.acts.inputs.row_corrections import (
    ROW_ACTIONS,
    amended_again,
    kinds_affected,
    row_outcome,
)
from ballotcast.runs.acts.inputs.rules import rule_outcome
from ballotcast.runs.acts.inputs.state import Change, Inputs, as_undone, maker_of
from ballotcast.runs.acts.outcome import (
    A_RUN_FOLLOWS,
    Outcome,
    Precedent,
    effect,
    required_reason,
    unchanged,
)
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.descriptions import describe_correction
from ballotcast.wire.targets import require_as_seen, settled_correction


def make_correction(
    inputs: Inputs, request: pb.CreateCorrectionRequest, author: str, now: datetime
) -> Change:
    sent = request.correction
    if sent.HasField("confirm"):
        return confirm_names(inputs, sent, author, now)
    needs_none = request.validate_only or sent.HasField("accept")
    reason = required_reason(sent.reason, validate_only=needs_none)
    correction = settled_correction(sent, inputs.holdings, now)
    correction.author, correction.reason = author, reason
    after = inputs.with_corrections((*inputs.corrections, correction))
    judge = row_outcome if correction.WhichOneof("action") in ROW_ACTIONS else rule_outcome
    outcome = judge(correction, inputs, after, now)
    if not outcome.changed:
        first = (each for each in reversed(inputs.in_force) if maker_of(each) == outcome.first)
        return Change(inputs, outcome, next(first, correction))
    require_as_seen(sent, request.etag, inputs.holdings, now)
    correction.summary = outcome.summary
    return Change(after, replace(outcome, effects=(*outcome.effects, A_RUN_FOLLOWS)), correction)


def undo_correction(inputs: Inputs, request: pb.UndoCorrectionRequest, author: str, now: datetime) -> Change:
    reason = required_reason(request.reason, validate_only=request.validate_only)
    made = next((each for each in inputs.corrections if each.id == request.id), None)
    if made is None:
        raise no_such_correction(request.id)
    what = describe_correction(made)
    summary = f"correction {made.id}: {what}"
    if made.HasField("undo_time"):
        first = Precedent.of(made.undo_author, made.undo_time)
        return Change(
            inputs, unchanged("undo", summary, f"correction {made.id} was already undone", first), made
        )

    undone = as_undone(made, author, reason, now)
    after = inputs.with_undone(undone)
    before, then = inputs.holdings, after.holdings
    figures, again = amended_again(made, before, then, now) if made.HasField("amend") else ("", [])
    described = [made.amend.poll_id] if again else []
    counting = counting_effects(before, then, now, kinds_affected(made), described=described)
    effects = (
        effect("Correction {id} [will stop applying|is undone]: {what}.", id=made.id, what=what),
        *again,
        *names_waiting_again(before, then),
        *(counting or [_NO_POLL] * (not again)),
        A_RUN_FOLLOWS,
    )
    return Change(after, Outcome("undo", summary + (figures and f"; undone: {figures}"), effects), undone)


_NO_POLL = effect("No poll [will start or stop counting|started or stopped counting] today.")


def no_such_correction(number: int) -> NotFoundError:
    return NotFoundError(
        f"there is no correction {number}", field="id", hint="see `ballotcast corrections list`"
    )
