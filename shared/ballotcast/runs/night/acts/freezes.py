"""Beginning and ending a night or a rehearsal. Each act is given the night that it would replace or end."""

from collections.abc import Sequence

from ballotcast.errors import Reason, StateError
from ballotcast.runs.acts.outcome import Outcome, effect
from ballotcast.runs.night.acts.acted import (
    Acted,
    Hand,
    acted,
    already,
    by_whom,
    precedent,
    require_open,
    signed,
)
from ballotcast.runs.night.rehearsals import Script
from ballotcast.v1.night_pb2 import NightState
from ballotcast.v1.run_service_pb2 import Run

_PASSED_OVER = (
    "A later Run ({run}, as of {day}) is held. The night [will lack|lacks] whatever is new in it,"
    " and it cannot be approved during the freeze."
)


def _run(state: NightState) -> str:
    return f"Run {state.forecast.run_id}, as of {state.forecast.as_of}"


def _begun(opening: NightState, hand: Hand) -> NightState:
    after = signed(opening, hand, "freeze")
    after.update_time.FromDatetime(hand.now)
    return after


def freeze(
    present: NightState | None, opening: NightState, readers_run_id: str, hand: Hand, held: Sequence[Run] = ()
) -> Acted:
    """`opening` is the night on the Run that was asked for, with no count or call.

    `held` are the held Runs that could take the place of the readers', oldest first.
    """
    run_id, cycle = opening.forecast.run_id, opening.forecast.cycle
    if present and present.forecast.run_id == run_id:
        why = f"{cycle} is already frozen on this Run"
        return already(present, hand, "freeze", _run(opening), why, precedent(present, "freeze"))
    if present:
        raise StateError(
            f"{cycle} is already frozen on {_run(present)}{by_whom(present, 'freeze')}", reason=Reason.FROZEN
        )
    if run_id != readers_run_id:
        raise StateError(f"Run {run_id} is not the one that readers see, so it cannot be the final one")
    effects = (
        effect("{run}, [will be|is] frozen as the final forecast.", run=_run(opening)),
        effect(
            "Readers [will get|get] the night's page in place of the forecast's. Later Runs will be held."
        ),
        *(effect(_PASSED_OVER, run=each.id, day=each.as_of) for each in held[-1:]),
    )
    return acted(_begun(opening, hand), hand, Outcome("freeze", _run(opening), effects))


def rehearse(present: NightState | None, opening: NightState, script: Script | None, hand: Hand) -> Acted:
    after = _begun(opening, hand)
    effects = [effect("It [will start|has started] on {run}.", run=_run(opening))]
    if script:
        after.playing, after.estimate_on_air = f"{script.source}, at {script.speed:g} times their speed", True
        effects.append(effect("It [will play|is playing] {it}, whether or not you watch.", it=after.playing))
        effects.append(effect("Its estimate [will be|is] on the air."))
    if present:
        words = "It [will replace|replaces] the rehearsal that [is|was] under way{by}."
        effects.append(effect(words, by=by_whom(present, "freeze").replace(", by", ", started by", 1)))
    basis = (
        present.signatures["freeze"].sign_time.ToJsonString()
        if present and "freeze" in present.signatures
        else ""
    )
    return acted(after, hand, Outcome("freeze", _run(opening), tuple(effects), basis=basis))


def thaw(last: NightState, is_open: bool, hand: Hand) -> Acted:
    """`last` is the cycle's latest night or rehearsal, which someone may have ended."""
    if not is_open:
        why = f"the {'rehearsal' if last.rehearsal else 'freeze'} has already been ended"
        return already(last, hand, "thaw", _run(last), why, precedent(last, "thaw"))
    if last.rehearsal:
        words = "The rehearsal [will be|is] over. Its log stays."
    else:
        require_open(last)
        if last.calls:
            raise StateError(
                f"retract the calls first: {', '.join(call.unit for call in last.calls)}."
                " To end the night and keep them, declare it final",
                hint="use `ballotcast night final`",
            )
        words = (
            "The freeze [will be|is] over. Readers [will get|get] the forecast's page again, with no counts,"
            " and the night's feeds [will be|are] removed. Runs that were held stay held."
        )
    outcome = Outcome("thaw", _run(last), (effect(words),), basis=_run(last) + by_whom(last, "freeze"))
    return acted(signed(last, hand, "thaw"), hand, outcome)
