"""An editor's rulings on counts. Each says which count will stand, by screening its unit as the night then will."""

from ballotcast.errors import InputError, NotFoundError, Reason, StateError
from ballotcast.runs.acts.outcome import Effect, Outcome, effect
from ballotcast.runs.night.acts.acted import Acted, Hand, acted, already, precedent, require_open, signed
from ballotcast.runs.night.acts.calls import followed_next
from ballotcast.runs.night.counts import CountBook, Rulings, count_text, figures_text, of_unit, repeats
from ballotcast.runs.night.intake import unit_named
from ballotcast.runs.night.winners import place_name
from ballotcast.simulation.night.faults import impossibility
from ballotcast.v1.night_pb2 import NightState, StoredCount
from ballotcast.v1.run_service_pb2 import NightEntry
from ballotcast.wire.counts import decode_count
from ballotcast.wire.electorates import electorate_of


def _found(book: CountBook, count_id: int) -> StoredCount:
    if count_id not in book.counts:
        raise NotFoundError(
            f"this night has no count {count_id}",
            reason=Reason.UNKNOWN_ROW,
            hint="see `ballotcast night desk`",
        )
    return book.counts[count_id]


def _summary(state: NightState, stored: StoredCount) -> str:
    return f"count {stored.id} of {count_text(stored.count, state.forecast)}"


def _what_stands(before: NightState, after: NightState, book: CountBook, unit: str) -> list[Effect]:
    stood, stands = book.standing(before, unit), book.standing(after, unit)
    if stands is None:
        effects = [
            effect("Readers [will see|see] no count of {place}.", place=place_name(unit, after.forecast))
        ]
    else:
        verb = "[will keep|keep]" if stood and repeats(stands, stood) else "[will see|see]"
        effects = [
            effect(f"Readers {verb} this count: {{count}}.", count=count_text(stands.count, after.forecast))
        ]
    waited, waits = (of_unit(book.screened(each).waiting(), unit) for each in (before, after))
    if waits and not (waited and repeats(waits, waited)):
        words = "A later count ({figures}) [will be|is] set aside: {reason}."
        effects.append(effect(words, figures=figures_text(waits.count), reason=waits.reason))
    return effects


def _ruled(
    before: NightState,
    after: NightState,
    book: CountBook,
    action: str,
    stored: StoredCount,
    words: str,
    hand: Hand,
) -> Acted:
    unit = stored.count.unit
    own = effect(words, count=f"Count {stored.id} ({figures_text(stored.count)})")
    outcome = Outcome(action, _summary(before, stored), (own, *_what_stands(before, after, book, unit)))
    entry = NightEntry(unit=unit, detail=f"count {stored.id}: {figures_text(stored.count)}")
    return acted(after, hand, outcome, [entry])


def _ruled_already(
    state: NightState, action: str, stored: StoredCount, why: str, on: int, hand: Hand
) -> Acted:
    first, why = precedent(state, f"count {on}"), f"count {stored.id} {why}"
    return already(state, hand, action, _summary(state, stored), why, first, unit=stored.count.unit)


def _covering(state: NightState, book: CountBook, stored: StoredCount) -> list[int]:
    """List the dismissals that keep a count out."""
    dismissed = book.screened(state).dismissed()
    is_out = Rulings.of(state).on(stored, dismissed) == "dismissed"
    return [each.id for each in dismissed if is_out and repeats(stored, each)]


def accept_count(state: NightState, book: CountBook, count_id: int, hand: Hand) -> Acted:
    """Let a count stand, however unlikely it looks."""
    stored = _found(book, count_id)
    if fault := impossibility(decode_count(stored.count), electorate_of(state.forecast)):
        raise InputError(f"count {stored.id} cannot stand: {fault}", field="accept_count")
    if stored.id in state.accepted_counts:
        return _ruled_already(state, "accept count", stored, "was already accepted", stored.id, hand)
    require_open(state)
    after = signed(state, hand, f"count {stored.id}")
    after.accepted_counts.append(stored.id)
    after.dismissed_counts[:] = [each for each in state.dismissed_counts if each != stored.id]
    undone = ", though it was dismissed" if _covering(state, book, stored) else ""
    return _ruled(
        state, after, book, "accept count", stored, f"{{count}} [will be|is] accepted{undone}.", hand
    )


def dismiss_count(state: NightState, book: CountBook, count_id: int, hand: Hand) -> Acted:
    """Leave a count out, with every count that repeats its figures."""
    stored = _found(book, count_id)
    if covering := _covering(state, book, stored):
        return _ruled_already(state, "dismiss count", stored, "was already dismissed", covering[0], hand)
    require_open(state)
    after = signed(state, hand, f"count {stored.id}")
    after.dismissed_counts[:] = sorted({*state.dismissed_counts, stored.id})
    after.accepted_counts[:] = [
        each
        for each in state.accepted_counts
        if not (each in book.counts and repeats(book.counts[each], stored))
    ]
    if any(repeats(each, stored) for each in state.counts):  # the course since then rests on it
        since = stored.count.count_time.ToMicroseconds()
        del after.course[sum(point.point_time.ToMicroseconds() < since for point in after.course) :]
    words = "{count} [will be|is] dismissed, with any that repeats its figures."
    return _ruled(state, after, book, "dismiss count", stored, words, hand)


def restore_count(state: NightState, book: CountBook, count_id: int, hand: Hand) -> Acted:
    """Undo a dismissal. The count is then screened as any other."""
    stored = _found(book, count_id)
    if not (covering := _covering(state, book, stored)):
        if not precedent(state, f"count {stored.id}"):
            raise StateError(f"count {stored.id} is not dismissed")
        return _ruled_already(state, "restore count", stored, "was already let back in", stored.id, hand)
    require_open(state)
    after = signed(state, hand, *(f"count {each}" for each in (stored.id, *covering)))
    after.dismissed_counts[:] = [each for each in state.dismissed_counts if each not in covering]
    words = "{count} [will no longer be|is no longer] dismissed."
    return _ruled(state, after, book, "restore count", stored, words, hand)


def hold_feed(state: NightState, unit: str, hand: Hand) -> Acted:
    """No effect quotes a count, so that the feed which is to be held cannot make the dry run stale."""
    unit = unit_named(unit, electorate_of(state.forecast))
    place, subject = place_name(unit, state.forecast), f"hold {unit}"
    if unit in state.held_after:
        why = f"the feed of {place} is already held"
        return already(state, hand, "hold feed", place, why, precedent(state, subject), unit=unit)
    require_open(state)
    after = signed(state, hand, subject)
    after.held_after[unit] = state.counted_through
    effects = (
        effect(
            "New counts of {place} from feeds and files [will be|are] stored, but held back.", place=place
        ),
        effect("Readers [will keep|keep] what they have, unless an editor types or dismisses a count."),
        effect("The AP's call there [will wait|waits] for an editor."),
    )
    return acted(after, hand, Outcome("hold feed", place, effects), [NightEntry(unit=unit)])


def release_feed(state: NightState, book: CountBook, unit: str, hand: Hand) -> Acted:
    unit = unit_named(unit, electorate_of(state.forecast))
    place, subject = place_name(unit, state.forecast), f"hold {unit}"
    if unit not in state.held_after:
        first = precedent(state, subject)
        why = f"the feed of {place} {'was already released' if first else 'is not held'}"
        return already(state, hand, "release feed", place, why, first, unit=unit)
    require_open(state)
    after = signed(state, hand, subject)
    del after.held_after[unit]
    own = effect(
        "The feed of {place} [will be|is] released, with the counts that were held back.", place=place
    )
    effects = own, *_what_stands(state, after, book, unit), *followed_next(after, unit)
    outcome = Outcome("release feed", place, effects)
    return acted(after, hand, outcome, [NightEntry(unit=unit)])
