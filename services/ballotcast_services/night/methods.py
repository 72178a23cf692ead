"""RunService's methods for election night. One that writes raises `HeldElsewhereError` unless this is the writer."""

from functools import partial

from ballotcast.election.counts import COUNTS
from ballotcast.errors import InputError, StateError
from ballotcast.runs.acts.outcome import answer_with, required_reason
from ballotcast.runs.night.acts import calls, proposals, rulings, switches
from ballotcast.runs.night.acts.acted import Acted, Hand
from ballotcast.runs.night.acts.feeds import set_feed
from ballotcast.runs.night.rehearsals import checked_speed
from ballotcast.v1 import night_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import Call, GetNightRequest, Night
from ballotcast.v1.run_service_pb2 import (
    CallUnitRequest,
    GetRunRequest,
    NightEntry,
    NightLog,
    RetractCallRequest,
)
from ballotcast_services.night import feeds, store
from ballotcast_services.night.counts import Counts
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.freezes import Freezes
from ballotcast_services.night.leases import Leases
from ballotcast_services.night.replies import Answer, Reply, desk_view, hand_of
from ballotcast_services.night.state_writer import Edit, Writer
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.journal import Asked
from ballotcast_services.runtime.mappings import saved_mappings

_RULINGS = {
    "accept_count": rulings.accept_count,
    "dismiss_count": rulings.dismiss_count,
    "restore_count": rulings.restore_count,
}


class _DoubtedError(StateError):
    def __init__(self, called: calls.Called) -> None:
        reasons = "; ".join(each.text for each in called.doubts)
        super().__init__(f"this needs a second yes: {reasons}. Send it again as confirmed")
        self.called = called


class NightMethods:
    def __init__(self, desk: Desk, leases: Leases) -> None:
        self._desk, self._leases = desk, leases
        self._freezes, self._counts = Freezes(desk, leases), Counts(desk, leases)

    def _writer(self, night: StoredNight) -> Writer:
        return self._leases.writer(night.cycle, night.state.rehearsal)

    async def _night_or_first(
        self, cycle: int, rehearsal: bool, reply: Reply[Answer]
    ) -> StoredNight | Answer:
        """Find the night for an act. A retry gets its first answer, even if that night has since been ended."""
        async with self._desk.database.transaction() as connection:
            return await reply.first(connection) or await store.find(connection, cycle, rehearsal)

    async def FreezeRun(self, request: GetRunRequest, author: str) -> Night:
        hand, reply = hand_of(request, author), Reply.to(request, author, Night)
        return await self._freezes.begin(request.run_id, hand, reply, rehearsal=False)

    async def StartRehearsal(self, request: GetRunRequest, author: str) -> Night:
        hand, reply = hand_of(request, author), Reply.to(request, author, Night)
        return await self._freezes.begin(request.run_id, hand, reply, rehearsal=True)

    async def ThawCycle(self, request: GetNightRequest, author: str) -> NightLog:
        reply = Reply(Asked("night", author), Night)
        last = await self._freezes.thaw(request.cycle, request.rehearsal, hand_of(request, author), reply)
        log = await self.GetNightLog(
            GetNightRequest(cycle=last.forecast.cycle, rehearsal=last.rehearsal), author
        )
        log.outcome.CopyFrom(last.outcome)
        return log

    async def _call(self, request: pb.CallUnitsRequest, author: str, reply: Reply[Answer]) -> Answer:
        """Make calls, or raise `_DoubtedError` if they lack the second yes that they need."""
        hand = hand_of(request, author)
        if request.change:
            required_reason(hand.reason, validate_only=reply.asked.validate_only)

        def edit(state: pb.NightState) -> Acted:
            called = calls.make_calls(state, request, hand)
            if called.doubts:
                raise _DoubtedError(called)
            return called

        night = await self._night_or_first(request.cycle, request.rehearsal, reply)
        if not isinstance(night, StoredNight):
            return night
        writer = self._writer(night)
        if reply.asked.validate_only:  # a dry run of calls that contradict must fail as the act would
            await self._desk.reckonings.reckon(night, calls.make_calls(night.state, request, hand).state)
        return await writer.change(night, edit, reply)

    async def CallUnit(self, request: CallUnitRequest, author: str) -> Night:
        call = Call(unit=request.unit, party=request.party)
        several = pb.CallUnitsRequest(cycle=request.cycle, calls=[call], confirmed=request.confirmed)
        return await self._call(several, author, Reply.to(request, author, Night))

    async def CallUnits(self, request: pb.CallUnitsRequest, author: str) -> pb.CallUnitsResponse:
        reply = Reply.to(request, author, pb.CallUnitsResponse)
        try:
            return await self._call(request, author, reply)
        except _DoubtedError as error:
            doubts, told = error.called.doubts, answer_with(error.called.outcome, validate_only=True)
        async with self._desk.database.transaction() as connection:
            night = await store.find(connection, request.cycle, request.rehearsal)
            answer = await reply.answer(connection, night, told)
        answer.doubts.extend(each.text for each in doubts)
        answer.doubt_ids.extend(each.id for each in doubts)
        return answer

    async def RetractCall(self, request: RetractCallRequest, author: str) -> Night:
        hand, reply = hand_of(request, author), Reply.to(request, author, Night)
        required_reason(hand.reason, validate_only=request.validate_only)
        night = await self._night_or_first(request.cycle, request.rehearsal, reply)
        if not isinstance(night, StoredNight):
            return night
        edit = partial(calls.retract_call, unit=request.unit, note=request.note, hand=hand)
        return await self._writer(night).change(night, edit, reply)

    async def GetNightDesk(self, request: GetNightRequest, author: str) -> pb.NightDesk:
        async with self._desk.database.transaction() as connection:
            return await desk_view(connection, await store.find(connection, request.cycle, request.rehearsal))

    async def ChangeNight(self, request: pb.ChangeNightRequest, author: str) -> pb.NightDesk:
        hand, reply = hand_of(request, author), Reply.to(request, author, pb.NightDesk)
        if request.thaw:
            return await self._freezes.thaw(request.cycle, request.rehearsal, hand, reply)
        if request.HasField("rehearse"):
            play = pb.Rehearsal(run_id=request.rehearse.run_id, speed=checked_speed(request.rehearse.speed))
            return await self._freezes.begin(play.run_id, hand, reply, rehearsal=True, play=play)
        night = await self._night_or_first(request.cycle, request.rehearsal, reply)
        if not isinstance(night, StoredNight):
            return night
        return await self._writer(night).change(night, await self._edit_for(request, night, hand), reply)

    async def _edit_for(self, request: pb.ChangeNightRequest, night: StoredNight, hand: Hand) -> Edit:
        match change := request.WhichOneof("change"):
            case "estimate_on_air":
                return partial(switches.switch_estimate, on_air=request.estimate_on_air, hand=hand)
            case "follow_calls":
                return partial(switches.switch_following, follow=request.follow_calls, hand=hand)
            case "final":
                return partial(switches.switch_final, final=request.final, hand=hand)
            case "expect":
                return partial(switches.expect, expectation=request.expect, hand=hand)
            case "dismiss_proposal":
                unit, seen = request.dismiss_proposal, request.proposed_winner
                return partial(proposals.dismiss_proposal, unit=unit, seen_winner=seen, hand=hand)
            case "hold_feed":
                return partial(rulings.hold_feed, unit=request.hold_feed, hand=hand)
            case "release_feed":
                release = partial(rulings.release_feed, unit=request.release_feed, hand=hand)
                return await self._counts.ruling(night, request.release_feed, release)
            case "accept_count" | "dismiss_count" | "restore_count":
                count_id = getattr(request, change)
                rule = partial(_RULINGS[change], count_id=count_id, hand=hand)
                return await self._counts.ruling(night, count_id, rule)
        raise InputError("say what to change")

    async def AddCounts(self, request: pb.AddCountsRequest, author: str) -> pb.AddCountsResponse:
        return await self._counts.add(request, author)

    async def ListCounts(self, request: pb.ListCountsRequest, author: str) -> pb.ListCountsResponse:
        return await self._counts.page(request)

    async def SetNightFeed(self, request: pb.SetNightFeedRequest, author: str) -> pb.NightDesk:
        hand, reply = hand_of(request, author), Reply.to(request, author, pb.NightDesk)
        night = await self._night_or_first(request.cycle, request.rehearsal, reply)
        if not isinstance(night, StoredNight):
            return night
        writer = self._writer(night)
        async with writer.transaction() as connection:
            night = await store.get(connection, night.id, for_update=True)
            if first := await reply.first(connection):
                return first
            present = await feeds.listed(connection, night.id, with_secrets=True)
            saved = await saved_mappings(connection, "night", COUNTS)
            acted = set_feed(night.state, present, request, hand, saved)
            if acted.outcome.changed and not request.validate_only:
                await feeds.put(connection, night.id, acted.feed)
                night = await writer.save(connection, night, acted.state)
            return await reply.conclude(connection, night, acted)

    async def GetNightLog(self, request: GetNightRequest, author: str) -> NightLog:
        rows = await self._desk.database.fetch(
            "SELECT entry FROM night.log WHERE rehearsal = $2 AND cycle = coalesce(nullif($1, 0),"
            " (SELECT max(cycle) FROM night.log WHERE rehearsal = $2)) ORDER BY id",
            *(request.cycle, request.rehearsal),
        )
        return NightLog(entries=[NightEntry.FromString(row["entry"]) for row in rows])
