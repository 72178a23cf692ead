"""The desk's requests about counts: adding them, ruling on them, and listing them."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC

from ballotcast.errors import InputError, NotFoundError, Reason
from ballotcast.runs.acts.mappings import with_mapping_told
from ballotcast.runs.night import intake
from ballotcast.runs.night.acts.acted import Acted, require_open
from ballotcast.runs.night.acts.additions import Added, send_counts, starting_counts, type_counts
from ballotcast.runs.night.clock import election_day
from ballotcast.runs.night.counts import FILE, TYPED, CountBook, Rulings
from ballotcast.v1 import night_pb2 as pb
from ballotcast.wire.electorates import electorate_of
from ballotcast.wire.outlooks import decode_outlook
from ballotcast_services.night import store
from ballotcast_services.night.desk import Desk
from ballotcast_services.night.leases import Leases
from ballotcast_services.night.mappings import count_reader
from ballotcast_services.night.replies import desk_view, hand_of
from ballotcast_services.night.state_writer import Edit, Writer
from ballotcast_services.night.store import StoredNight
from ballotcast_services.runtime.journal import Asked
from ballotcast_services.runtime.page_tokens import page_of

_ATTEMPTS = 3
"""If other counts keep coming while an editor's are weighed, these are at last taken as having come just before."""


class Counts:
    def __init__(self, desk: Desk, leases: Leases) -> None:
        self._desk, self._leases = desk, leases

    async def _book(
        self, night: StoredNight, units: Iterable[str], starts: Sequence[pb.StoredCount] = ()
    ) -> CountBook:
        outlook = decode_outlook((await self._desk.reckonings.frozen_run(night)).outlook)
        rows = await self._desk.database.fetch(
            "SELECT * FROM night.counts WHERE night_id = $1 AND unit = ANY($2) AND (id = ANY($3) OR NOT EXISTS"
            " (SELECT FROM unnest($4::text[], $5::timestamptz[]) AS start (unit, time)"
            " WHERE start.unit = counts.unit AND start.time > counts.count_time)) ORDER BY id",
            *(night.id, list(units), list(night.state.dismissed_counts)),
            [each.count.unit for each in starts],
            [each.count.count_time.ToDatetime(UTC) for each in starts],
        )
        counts = await asyncio.to_thread(store.stored_counts, rows)
        return CountBook(outlook, election_day(night.state), counts, starts)

    async def ruling(
        self, night: StoredNight, about: int | str, act: Callable[[pb.NightState, CountBook], Acted]
    ) -> Edit:
        """Give an act the counts of the unit that it is about, which may be named by one count's id."""
        if isinstance(about, int):
            query = "SELECT unit FROM night.counts WHERE night_id = $1 AND id = $2"
            units = [row["unit"] for row in await self._desk.database.fetch(query, night.id, about)]
        else:
            units = [intake.unit_named(about, electorate_of(night.state.forecast))]
        book = await self._book(night, units)
        # The book remembers its screening, so the act is quick when it is repeated in a transaction.
        await asyncio.to_thread(act, night.state, book)
        return lambda state: act(state, book)

    async def _weigh(
        self, night: StoredNight, request: pb.AddCountsRequest, taken: intake.Intake, author: str
    ) -> Added:
        state, hand = night.state, hand_of(request, author)
        if request.counts:
            electorate = electorate_of(state.forecast)
            units = {intake.unit_named(each.unit, electorate) for each in request.counts}
            book = await self._book(night, units, starting_counts(state, request.counts))
            return await asyncio.to_thread(type_counts, state, book, request.counts, hand)
        taken = await store.with_stored_times(self._desk.database, night.id, taken)
        # A file is sent again and again, so only the units of which there may be something to say are screened.
        unseen = await store.unseen(self._desk.database, night.id, taken.counts)
        units = {each.unit for each in (*unseen, *taken.counts[-1:])}
        units |= {each.count.unit for each in (*state.dismissed, *state.set_aside, *state.held)}
        counts = [each for each in taken.counts if each.unit in units]
        book = await self._book(night, units)
        return await self._desk.files_lane.run(send_counts, state, book, counts, request.file.name, hand)

    async def _read(self, night: StoredNight, request: pb.AddCountsRequest, author: str) -> intake.Intake:
        if request.HasField("file") == bool(request.counts):
            raise InputError("give counts or a file of them", field="counts")
        if request.counts:
            return intake.Intake([], [])
        reader = await count_reader(self._desk.database, night.state, hand_of(request, author).now)
        return await self._desk.files_lane.run(intake.from_file, request.file, reader)

    async def _store(
        self, writer: Writer, night: StoredNight, request: pb.AddCountsRequest, asked: Asked
    ) -> pb.AddCountsResponse:
        """Store the counts. An editor's act is always logged, but a stream of counts only as it begins."""
        taken = await self._read(night, request, asked.author)
        source = asked.author if request.counts else f"{request.file.name}, from {asked.author}"
        untimed = any(not each.HasField("count_time") for each in request.counts)
        by_hand = untimed or request.reason or request.outcome_etag
        streamed = not by_hand and await store.is_streaming(self._desk.database, night.id, source)
        for attempts_left in reversed(range(_ATTEMPTS)):
            weighed, added = night, await self._weigh(night, request, taken, asked.author)
            answer = pb.AddCountsResponse(
                new=len(added.new),
                rejected=taken.rejected,
                notes=taken.notes,
                mapping_name=taken.file.mapping_name,
            )
            async with writer.transaction() as connection:
                night = await store.get(connection, night.id, for_update=True)
                if first := await asked.first_answer(connection, pb.AddCountsResponse):
                    return first
                require_open(night.state)
                overtaken = await store.has_counts_after(
                    connection, weighed, {each.unit for each in added.new}
                )
                if attempts_left and (overtaken or Rulings.of(night.state) != Rulings.of(weighed.state)):
                    continue
                answer.outcome.CopyFrom(asked.told(with_mapping_told(added.outcome, taken.file)))
                if not asked.validate_only:
                    origin = TYPED if request.counts else FILE
                    answer.new = await store.add_counts(connection, night.id, added.new, source, origin)
                    if by_hand or (answer.new and not streamed):
                        await store.log(connection, night, added.entries, asked.author, answer.outcome)
                answer.repeated = len(request.counts or taken.counts) - answer.new
                await asked.remember(connection, answer)
            break
        return answer

    async def add(self, request: pb.AddCountsRequest, author: str) -> pb.AddCountsResponse:
        """Store counts and reckon them. A retry gets the first answer, but with the night as it is now."""
        asked = Asked.of("night", request, author)
        async with self._desk.database.transaction() as connection:
            night = await store.find(connection, request.cycle, request.rehearsal)
            first = await asked.first_answer(connection, pb.AddCountsResponse)
        writer = self._leases.writer(night.cycle, request.rehearsal)
        answer = first or await self._store(writer, night, request, asked)
        night = await writer.catch_up(night.id)
        self._desk.counts_added.set()
        async with self._desk.database.transaction() as connection:
            answer.desk.CopyFrom(await desk_view(connection, night))
        return answer

    async def page(self, request: pb.ListCountsRequest) -> pb.ListCountsResponse:
        """List the counts of the cycle's last night, even after its thaw."""
        after, size = page_of(request, 1000, 20_000)
        async with self._desk.database.transaction() as connection:
            night = await connection.fetchrow(
                "SELECT id, state FROM night.nights WHERE $1 IN (0, cycle) AND rehearsal = $2"
                " ORDER BY cycle DESC, id DESC LIMIT 1",
                *(request.cycle, request.rehearsal),
            )
            if night is None:
                raise NotFoundError("there has been no such night", reason=Reason.NO_NIGHT)
            rows = await store.count_rows(connection, night["id"], after, size + 1)
            state = pb.NightState.FromString(night["state"])
            dismissed = await connection.fetch(
                "SELECT * FROM night.counts WHERE night_id = $1 AND id = ANY($2)",
                *(night["id"], list(state.dismissed_counts)),
            )
        counts = await asyncio.to_thread(store.stored_counts, rows[:size])
        rulings, left_out = Rulings.of(state), store.stored_counts(dismissed)
        for each in counts:
            each.decision = rulings.on(each, left_out)
        return pb.ListCountsResponse(
            counts=counts, next_page_token=str(counts[-1].id) if len(rows) > size else ""
        )
