"""Pausing and resuming an election, its notes to readers, its switches, and keeping an outdated Run."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from ballotcast.errors import InputError, Reason, StateError
from ballotcast.runs.acts.decision import Decision, coming_holds, names_of, precedent_of
from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, checked_text, effect, unchanged
from ballotcast.runs.policy import acts
from ballotcast.runs.policy.election_runs import ElectionRuns
from ballotcast.runs.products import Product, product_of
from ballotcast.runs.states import title_of
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast.wire.times import timestamp

_NOTE_NAMES = {
    pb.NOTE_LIFE_STANDING: "standing note",
    pb.NOTE_LIFE_PAUSE: "pause's note",
    pb.NOTE_LIFE_APPROVAL: "approval's note",
}
_NOTE_SPANS = {
    pb.NOTE_LIFE_STANDING: "on every page and frame, until an editor takes it down",
    pb.NOTE_LIFE_PAUSE: "on every page and frame, until the pause ends",
    pb.NOTE_LIFE_APPROVAL: "until a week after the approval",
}


def change_publishing(
    state: ElectionRuns,
    request: pb.ActRequest,
    outdated: Mapping[Product, pb.OutdatedRun],
    author: str,
    now: datetime,
) -> Decision:
    """`outdated` has, by product, each of the readers' Runs whose inputs have since been taken back."""
    act = _act_of(state, request, author, now)
    match act.action:
        case pb.ACTION_PAUSE:
            outcome = _pause(state, act)
        case pb.ACTION_RESUME:
            outcome = _resume(state, act, outdated)
        case pb.ACTION_NOTE:
            outcome = _note(state, act)
        case pb.ACTION_KEEP:
            outcome = _keep(state, act, outdated.get(product_of(act)))
        case _:
            outcome = _switch(state, act)
    last = state.acts[-1] if state.acts else None
    if (
        outcome.changed
        and request.HasField("seen_act_time")
        and last
        and last.act_time != request.seen_act_time
    ):
        raise StateError(
            f"{last.author} has changed how {request.cycle} is published: look again",
            reason=Reason.STALE_OUTCOME,
        )
    return Decision(outcome, act)


def _act_of(state: ElectionRuns, request: pb.ActRequest, author: str, now: datetime) -> pb.Act:
    action, note, product = request.action, checked_text(request.note, "note"), product_of(request)
    of_a_series = action in (pb.ACTION_ON, pb.ACTION_OFF, pb.ACTION_KEEP)
    if action not in acts.STANDING_ACTIONS:
        raise InputError("the action must be to pause, resume, note, keep, or turn on or off", field="action")
    if request.life and (action != pb.ACTION_NOTE or request.life not in _NOTE_NAMES):
        raise InputError("only a note has a life, which is standing, pause or approval", field="life")
    if product != state.forecast.product and not (of_a_series or request.life == pb.NOTE_LIFE_APPROVAL):
        raise InputError(
            "pauses and notes cover the forecast and its trackers together, so they name no tracker",
            field="tracker",
        )
    if of_a_series and note:
        raise InputError("this takes no note for readers: put one up by itself", field="note")
    usual_life = pb.NOTE_LIFE_PAUSE if action == pb.ACTION_PAUSE else pb.NOTE_LIFE_STANDING
    return pb.Act(
        cycle=request.cycle,
        action=action,
        **product.fields,
        note=note,
        life=request.life or (usual_life if note else pb.NOTE_LIFE_UNSPECIFIED),
        reason=checked_text(request.reason),
        author=author,
        act_time=timestamp(now),
    )


def _last(state: ElectionRuns, product: Product, *actions: int) -> pb.Act | None:
    own = (act for act in reversed(state.acts) if product_of(act) == product)
    return next((act for act in own if act.action in actions), None)


def _note_effects(before: ElectionRuns, act: pb.Act) -> Iterator[Effect]:
    """Say what becomes of each note, by comparing those that stand before the act and after it."""
    after = before.with_act(act).notes
    for note in before.notes:
        gone = (
            "[will be|is] replaced. Its text was"
            if act.note and act.life == note.life
            else "[will come down|is down]"
        )
        fate = "[will stay|stays]" if note in after else gone
        yield effect(f"The {{name}} {fate}: “{{text}}”", name=_NOTE_NAMES[note.life], text=note.text)
    if act.note:
        yield effect("Readers [will see|see] your note {span}.", span=_NOTE_SPANS[act.life])


def _pause(state: ElectionRuns, act: pb.Act) -> Outcome:
    if first := acts.pause(state.acts):
        return unchanged(
            "pause", "publishing", "publishing was already paused", precedent_of(first), act.note
        )
    effects = (
        effect(
            "Publishing [will be|is] paused. Readers [will keep|keep] the figures that they have,"
            " and [will be|are] told that updates have stopped."
        ),
        effect("Every new Run will be held until you resume."),
        *_note_effects(state, act),
    )
    return Outcome("pause", "publishing", effects, act.note)


def _resume(state: ElectionRuns, act: pb.Act, outdated: Mapping[Product, pb.OutdatedRun]) -> Outcome:
    if not acts.pause(state.acts):
        first = precedent_of(_last(state, product_of(act), pb.ACTION_RESUME))
        why = "publishing was already resumed" if first else "publishing is not paused"
        return unchanged("resume", "publishing", why, first, act.note)
    awaited = [product for product, each in outdated.items() if not state.is_kept(each)]
    act.awaited.extend(product.tracker for product in awaited)
    after = state.with_act(act)
    effects = [
        effect("Publishing [will resume|has resumed]. Readers will see each new Run that passes the checks.")
    ]
    if awaited:
        effects.append(
            effect(
                "The pause's notice [will stay|stays] on {names} until a new Run is published there, because what"
                " readers have is outdated. {change}",
                names=names_of(awaited),
                change=outdated[awaited[0]].changes[0],
            )
        )
    effects += [each for product in after.scheduled for each in coming_holds(after, product)]
    return Outcome("resume", "publishing", (*effects, *_note_effects(state, act)), act.note)


def _note(state: ElectionRuns, act: pb.Act) -> Outcome:
    if not act.life:
        if len(state.notes) > 1:
            names = " or the ".join(dict.fromkeys(_NOTE_NAMES[each.life] for each in state.notes))
            raise InputError(
                f"readers have several notes, so say which to take down: the {names}",
                field="life",
                hint="give --life",
            )
        newest = next(iter(state.notes), pb.DeskNote(life=pb.NOTE_LIFE_STANDING))
        act.life, act.tracker = newest.life, newest.tracker
    name, of_pause = _NOTE_NAMES[act.life], act.life == pb.NOTE_LIFE_PAUSE
    standing = next(
        (each for each in state.notes if (each.life, each.tracker) == (act.life, act.tracker)), None
    )
    ends_notice = of_pause and not act.note and state.awaited
    if standing and standing.text == act.note:
        first = Precedent.of(standing.author, standing.post_time)
        return unchanged("note", f"the {name}", "this very note was already put up", first)
    if not (standing or act.note or ends_notice):
        last = _last(state, product_of(act), pb.ACTION_NOTE)
        if last and not last.note:
            return unchanged("note", f"the {name}", "the note was already taken down", precedent_of(last))
        return unchanged("note", f"the {name}", f"readers have no {name}")
    if not (
        standing
        or act.life == pb.NOTE_LIFE_STANDING
        or (of_pause and (acts.pause(state.acts) or state.awaited))
    ):
        raise StateError(f"there is no {name} to change any more: put up a standing note instead")
    effects = list(_note_effects(state, act))
    if ends_notice:
        effects.append(
            effect(
                "Readers [will no longer be|are no longer] told that {names} stopped being updated.",
                names=names_of(state.awaited),
            )
        )
    return Outcome("note", f"the {name}" + ", taken down" * (not act.note), tuple(effects), act.note)


def _switch(state: ElectionRuns, act: pb.Act) -> Outcome:
    product, on = product_of(act), act.action == pb.ACTION_ON
    name, turn = product.title, "on" if on else "off"
    first = _last(state, product, pb.ACTION_ON, pb.ACTION_OFF)
    if first and first.action == act.action:
        return unchanged(turn, name, f"the {name} was already turned {turn}", precedent_of(first))
    if not on:
        standing = state.series[product].standing
        stopped = effect(
            "The {name} [will be|is] off. It will get no more Runs, and one that is started by hand will be held.",
            name=name,
        )
        kept = (
            effect("Readers [will keep|keep] {run}, until you withdraw it.", run=title_of(standing))
            if standing
            else effect("Readers have no {name}.", name=name)
        )
        return Outcome(turn, name, (stopped, kept))
    if product in state.scheduled:
        return unchanged(turn, name, f"the {name} has been on since it was first run")
    started = effect(
        "The {name} [will be|is] on. It will run on the stored inputs, whenever they change,"
        " and every day of a coming election."
        " Readers will see each Run that is not held.",
        name=name,
    )
    return Outcome(turn, name, (started, *coming_holds(state.with_act(act), product)))


def _keep(state: ElectionRuns, act: pb.Act, outdated: pb.OutdatedRun | None) -> Outcome:
    name = product_of(act).title
    if not outdated:
        return unchanged("keep", name, f"readers have no {name} that rests on anything taken back")
    title = title_of(outdated.run)
    if first := state.is_kept(outdated):
        return unchanged("keep", title, "it was already kept", precedent_of(first))
    act.run_ids.append(outdated.run.id)
    act.kept = outdated.etag
    effects = (
        effect(
            "Readers [will keep|keep] {run}, though its inputs have changed. {changes}",
            run=title,
            changes=" ".join(outdated.changes),
        ),
        effect("The desk will be asked again only if more of its inputs change."),
    )
    return Outcome("keep", title, effects, basis=outdated.etag)
