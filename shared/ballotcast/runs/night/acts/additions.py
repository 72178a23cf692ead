"""Adding counts that an editor types or sends. Each unit's newest stands, or the editor is told why not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from ballotcast.election.calendar import eastern_time
from ballotcast.election.counts import Count
from ballotcast.election.offices import parse_office
from ballotcast.errors import InputError
from ballotcast.runs.acts.outcome import Effect, Outcome, Precedent, effect
from ballotcast.runs.night.acts.acted import Acted, Hand, acted, already, by_whom, require_open
from ballotcast.runs.night.clock import LONGEST_COUNT, clock, election_day, night_begins
from ballotcast.runs.night.counts import (
    FILE,
    TYPED,
    CountBook,
    Rulings,
    ScreenedCounts,
    count_text,
    figures_text,
    of_unit,
    repeats,
)
from ballotcast.runs.night.intake import Occasion, from_messages, unit_named
from ballotcast.runs.night.winners import place_name
from ballotcast.v1 import forecast_service_pb2 as pb
from ballotcast.v1.night_pb2 import NightState, StoredCount
from ballotcast.v1.run_service_pb2 import NightEntry
from ballotcast.wire.counts import decode_count, encode_count
from ballotcast.wire.electorates import electorate_of

_ACTION = "add counts"
_MOMENT = timedelta(seconds=1)
_STANDING_NAMED, _FAILING_NAMED = 3, 10
_UNSTORED = 2**62
"""The ids of counts that are yet to be stored begin here, above every stored one."""


@dataclass(frozen=True)
class Added(Acted):
    new: Sequence[Count]
    """The counts to store."""


def _why_not(state: NightState, screened: ScreenedCounts, given: StoredCount) -> str:
    """Say why readers do not have a count's figures, or nothing if they do."""
    unit = given.count.unit
    stands, dismissed = of_unit(screened.standing(), unit), screened.dismissed()
    if stands and repeats(stands, given) and repeats(given, stands):
        return ""
    ruling = Rulings.of(state).on(given, dismissed)
    if ruling == "dismissed":
        twin = next(each for each in dismissed if repeats(given, each))
        return (
            f"it repeats count {twin.id}, which was dismissed{by_whom(state, f'count {twin.id}')}."
            " If that count was right, undo its dismissal"
        )
    if ruling == "held":
        return f"that state's feed is held{by_whom(state, f'hold {unit}')}"
    if stands and stands.count.count_time.ToMicroseconds() >= given.count.count_time.ToMicroseconds():
        later = stands.count.count_time != given.count.count_time
        aside = any(each.id == given.id for each in screened.set_aside(unit))
        if later or not aside:
            time = eastern_time(stands.count.count_time.ToDatetime(UTC))
            return (
                f"{'it is older than' if later else 'it came before'} the count that stands, of {time}"
                f" ({figures_text(stands.count)}). To replace that one, dismiss it or enter yours with no time"
            )
    for each in reversed(screened.set_aside(unit)):
        if repeats(given, each):
            return f"it is set aside until an editor accepts it, since {each.reason}"
    return "it has no votes"


def _verdicts(state: NightState, screened: ScreenedCounts, given: Sequence[StoredCount]) -> list[Effect]:
    in_order = sorted(given, key=lambda each: each.count.count_time.ToMicroseconds())
    newest = {each.count.unit: each for each in in_order}
    judged = [(each.count, _why_not(state, screened, each)) for _, each in sorted(newest.items())]
    standing, failing = [count for count, why in judged if not why], [each for each in judged if each[1]]
    effects = [
        effect(
            "The count of {count} [will not|does not] stand: {why}.",
            count=count_text(count, state.forecast),
            why=why,
        )
        for count, why in failing[:_FAILING_NAMED]
    ]
    if rest := failing[_FAILING_NAMED:]:
        units = ", ".join(count.unit for count, _ in rest)
        effects.append(effect("Nor [will|do] the counts of {units}.", units=units))
    if len(standing) > _STANDING_NAMED:
        places = parse_office(state.forecast.office).contests_noun
        words = "Readers [will see|see] the newest of these counts in {number} {places}."
        return [*effects, effect(words, number=len(standing), places=places)]
    return effects + [
        effect("Readers [will see|see] this count: {it}.", it=count_text(it, state.forecast))
        for it in standing
    ]


def _added(
    state: NightState, book: CountBook, counts: Sequence[Count], origin: str, summary: str, hand: Hand
) -> Added:
    require_open(state)
    known = {decode_count(each.count): each for each in book.counts.values()}
    new = [count for count in dict.fromkeys(counts) if count not in known]
    more = [
        StoredCount(id=place, count=encode_count(count), origin=origin)
        for place, count in enumerate(new, _UNSTORED)
    ]
    given = [*(known[count] for count in counts if count in known), *more]
    verdicts = _verdicts(state, book.screened(state, more), given)
    unit = counts[0].unit if len(counts) == 1 else ""
    if new:
        outcome = Outcome(_ACTION, summary, tuple(verdicts))
        return Added(**vars(acted(state, hand, outcome, [NightEntry(unit=unit, detail=summary)])), new=new)
    first = Precedent.of(given[-1].source, given[-1].receive_time) if given else None
    why = "there is no count that can be used"
    if given:
        why = "that count had already been given" if unit else "those counts had already been given"
    done = already(state, hand, _ACTION, summary, why, first, unit=unit)
    return Added(
        state, replace(done.outcome, effects=(*done.outcome.effects, *verdicts)), done.entries, new=[]
    )


def _dated(state: NightState, book: CountBook, count: Count, now: datetime) -> Count:
    """Give a typed count the time of night, or a moment after the standing count if that one's source is ahead."""
    stands = book.standing(state, count.unit)
    typed = StoredCount(count=encode_count(count), origin=TYPED)
    if stands and repeats(typed, stands):
        return decode_count(stands.count)
    if state.rehearsal:
        opening = electorate_of(state.forecast).contest(count.unit).first_closing(election_day(state))
        now = clock(state, now) if state.counts else opening
    own = [
        each.count.count_time.ToDatetime(UTC)
        for each in book.counts.values()
        if each.count.unit == count.unit
    ]
    # A rehearsal's clock does not move by itself, and a count that is dated far ahead is no part of it.
    if state.rehearsal:
        own = [time for time in own if time <= now + timedelta(minutes=1)]
    return replace(count, time=max([now, *(time + _MOMENT for time in own)]))


def starting_counts(state: NightState, typed: Sequence[pb.Count]) -> list[StoredCount]:
    """List the standing counts that every typed count of their unit comes after. No earlier one bears on those."""
    by_unit, electorate = defaultdict(list), electorate_of(state.forecast)
    for each in typed:
        by_unit[unit_named(each.unit, electorate)].append(each)
    return [
        stands
        for stands in state.counts
        if (own := by_unit.get(stands.count.unit))
        and all(
            not each.HasField("count_time") or each.count_time.seconds > stands.count.count_time.seconds
            for each in own
        )
    ]


def type_counts(state: NightState, book: CountBook, typed: Sequence[pb.Count], hand: Hand) -> Added:
    """`book` has the counts of the units that are typed."""
    day = election_day(state)
    counts = from_messages(
        typed, Occasion(day, state.rehearsal, hand.now), electorate_of(state.forecast)
    ).counts
    for place, (message, count) in enumerate(zip(typed, counts, strict=True)):
        if not message.HasField("count_time"):
            counts[place] = _dated(state, book, count, hand.now)
        elif state.rehearsal and count.time > night_begins(day) + LONGEST_COUNT:
            name = place_name(count.unit, state.forecast)
            raise InputError(
                f"this rehearsal is of the night of {day}, and {name}'s count is dated"
                f" {eastern_time(count.time)}: leave its time out, and it takes the rehearsal's",
                field=f"counts[{place}].count_time",
            )
    summary = (
        count_text(encode_count(counts[0]), state.forecast) if len(counts) == 1 else f"{len(counts):,} counts"
    )
    return _added(state, book, counts, TYPED, summary, hand)


def send_counts(state: NightState, book: CountBook, counts: Sequence[Count], name: str, hand: Hand) -> Added:
    """Take counts from a file. `book` has the stored counts of their units."""
    return _added(state, book, counts, FILE, f"the file {name}".strip(), hand)
