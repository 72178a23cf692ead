"""What a night takes from a file, a form or a reply of the AP. Whatever can be stored is, and is screened later."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta

import msgspec

from ballotcast.election.counts import Count
from ballotcast.election.cycles import Cycle, ThirdCandidate, Ticket, built_in_cycles
from ballotcast.election.electorate import Electorate
from ballotcast.election.parties import PARTIES
from ballotcast.election.states import NATION
from ballotcast.errors import InputError, LimitError, Reason, in_field
from ballotcast.runs.mappings.feeds import FeedLayout, Response, read_response
from ballotcast.runs.mappings.saved import choose_mapping
from ballotcast.sources.associated_press import read_ap_reply
from ballotcast.sources.counts import CountReading
from ballotcast.v1 import forecast_service_pb2 as pb
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.input_service_pb2 import File, Rejection
from ballotcast.v1.mapping_service_pb2 import SavedMapping
from ballotcast.wire.counts import MOST_VOTES, decode_count
from ballotcast.wire.files import no_usable_rows, read_count_file
from ballotcast.wire.times import timestamp

_SIDES = ("dem", "rep", "other")
MOST_COUNTS = 500_000
"""In one file or request. Every unit reporting every ten seconds for a day would make fewer."""
_CLOCK_SLACK = timedelta(minutes=10)


@dataclass(frozen=True)
class Occasion:
    """The night that counts arrive for."""

    election_day: date
    rehearsal: bool
    now: datetime

    def is_ahead(self, count: Count) -> bool:
        """Say whether a count is dated in the future, which only a rehearsal allows."""
        return count.time > self.now + _CLOCK_SLACK and not self.rehearsal


@dataclass(frozen=True)
class Intake:
    counts: list[Count]
    rejected: list[Rejection]
    winners: list[pb.Call] = field(default_factory=list)
    """What the AP says of each unit that it reports. The party is empty where it has made no call."""
    next_request: str = ""
    truncated: bool = False
    timed: bool = True
    """False if the counts have only the time of their arrival."""
    notes: tuple[str, ...] = ()
    file: File = field(default_factory=File)
    """The mapping that they were read through, without the content."""


@dataclass(frozen=True)
class CountReader:
    """All that it takes to read one night's files."""

    occasion: Occasion
    cycle: Cycle
    arrival: datetime
    saved: Sequence[SavedMapping] = ()


def night_cycle(forecast: Forecast) -> Cycle:
    """Give a cycle with the frozen forecast's candidates, by whose names a file may give its counts."""
    cycles, day = built_in_cycles(), date.fromisoformat(forecast.election_day)
    nominees = zip(PARTIES, (forecast.dem_nominee, forecast.rep_nominee), strict=True)
    others = (each.candidate for each in forecast.shares if each.party == "other")
    return msgspec.structs.replace(
        cycles.get(day.year, cycles[max(cycles)]),
        year=day.year,
        election_day=day,
        tickets=tuple(Ticket(party, date.min, name) for party, name in nominees if name),
        third_candidates=tuple(ThirdCandidate(name, date.min) for name in others if name != "Other"),
    )


def unit_named(text: str, electorate: Electorate) -> str:
    if (unit := electorate.parse(text)) == NATION:
        raise InputError(
            f"name a {electorate.office.contest_noun}, not the nation", reason=Reason.UNKNOWN_CONTEST
        )
    return unit


def _intake(counts: Iterable[Count], rejected: list[Rejection], occasion: Occasion) -> Intake:
    """A count from the future is test data or has a wrong zone, and it would hide every true count after it."""
    kept = []
    for count in counts:
        if huge := [side for side in _SIDES if abs(getattr(count, side) or 0) > MOST_VOTES]:
            column, fault = huge[0], "has more votes than there are people"
        elif occasion.is_ahead(count):
            column, fault = (
                "count_time",
                "is dated in the future: check its time zone, and play test data in a rehearsal",
            )
        else:
            kept.append(count)
            continue
        reason = f"{count.unit}'s count of {count.time:%Y-%m-%d %H:%M %Z} {fault}"
        rejected.append(Rejection(reason=reason, column=column))
    if len(kept) > MOST_COUNTS:
        raise LimitError(f"there are more than {MOST_COUNTS:,} counts: send them in parts")
    return Intake(kept, rejected)


def from_messages(messages: Iterable[pb.Count], occasion: Occasion, electorate: Electorate) -> Intake:
    """Take counts that were typed, all or none. One with no time is of `occasion.now`."""
    counts = []
    for place, message in enumerate(messages):
        with in_field(f"counts[{place}]"):
            counts.append(_typed_count(message, occasion, electorate))
    return _intake(counts, [], occasion)


def _typed_count(given: pb.Count, occasion: Occasion, electorate: Electorate) -> Count:
    message = pb.Count.FromString(given.SerializeToString())
    with in_field("unit"):
        message.unit = unit_named(message.unit, electorate)
    if negative := [side for side in _SIDES if getattr(message, side) < 0]:
        raise InputError(f"{message.unit}'s votes cannot be negative", field=negative[0])
    if not (math.isfinite(message.percent_in) and 0 <= message.percent_in <= 100):
        raise InputError(
            f"{message.unit}'s percent of the expected vote must be from 0 to 100", field="percent_in"
        )
    if not message.HasField("count_time"):
        message.count_time.FromDatetime(occasion.now.astimezone(UTC))
    try:
        count = decode_count(message)
    except (ValueError, OverflowError):
        raise InputError(f"{message.unit}'s count has an impossible time", field="count_time") from None
    if rejected := _intake([count], [], occasion).rejected:
        raise InputError(rejected[0].reason, field=rejected[0].column)
    return count


def _from_reading(reading: CountReading, file: File, occasion: Occasion) -> Intake:
    rejected = [Rejection(line=each.line, reason=each.reason) for each in reading.rejected]
    return replace(
        _intake(reading.counts, rejected, occasion),
        timed=reading.timed,
        notes=reading.notes,
        file=File(mapping=file.mapping, mapping_name=file.mapping_name),
    )


def from_file(file: File, reader: CountReader) -> Intake:
    file = choose_mapping(file, reader.saved)
    return _from_reading(read_count_file(file, reader.cycle, reader.arrival), file, reader.occasion)


def from_feed(content: bytes, layout: FeedLayout, reader: CountReader) -> Response[Intake]:
    def read(file: File) -> Intake:
        file.name = "its response"
        reading = read_count_file(file, reader.cycle, reader.arrival)
        if reading.rejected and not (reading.counts or layout.headings):
            raise no_usable_rows(reading.rejected)
        return _from_reading(reading, file, reader.occasion)

    return read_response(content, layout, reader.saved, read)


def from_ap_reply(content: bytes, occasion: Occasion) -> Intake:
    """Take the AP's counts and calls. Its test data is taken only in a rehearsal."""
    reply = read_ap_reply(content)
    if reply.election_day not in (None, occasion.election_day):
        raise InputError(
            f"its reply is for {reply.election_day}, and the election is on {occasion.election_day}"
        )
    reports = [each for each in reply.reports if occasion.rehearsal or not each.test]
    rejected = [Rejection(reason=f"{each.unit}: {each.fault}") for each in reports if each.fault]
    rejected += [Rejection(reason=fault) for fault in reply.faults]
    if len(reports) < len(reply.reports):
        rejected.insert(0, Rejection(reason="the AP is sending test data, which only a rehearsal takes"))
    if rough := [each.unit for each in reports if each.by_precincts and each.count and each.count.votes]:
        reason = f"the expected vote of {', '.join(rough)}, for which the percent of precincts stands in"
        rejected.append(Rejection(reason=reason))
    intake = _intake((each.count for each in reports if each.count), rejected, occasion)
    winners = [
        pb.Call(
            unit=each.unit,
            party=each.winner,
            candidate=each.winner_name if each.winner == "other" else "",
            call_time=timestamp(each.count.time) if each.count else None,
        )
        for each in reports
        if (each.winner or not each.fault) and not (each.count and occasion.is_ahead(each.count))
    ]
    return Intake(intake.counts, intake.rejected, winners, reply.next_request, reply.truncated)
