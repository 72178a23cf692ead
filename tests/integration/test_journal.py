"""The journal, and the migrations into it, each in a database of its own. Every figure is made up."""

import asyncio
import random
import uuid
import zlib
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from urllib.parse import urlsplit

import pandas as pd
import pytest

from ballotcast.client import Client
from ballotcast.errors import ForbiddenError, InputError, LimitError, NotFoundError
from ballotcast.inputs.kinds import APPROVAL, EXPERTS, POLLS
from ballotcast.v1 import input_service_pb2 as inputs
from ballotcast.v1 import run_service_pb2 as runs
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.v1.key_service_pb2 import CreateKeyRequest, Key
from ballotcast.v1.log_service_pb2 import ListLogRequest
from ballotcast.v1.values_pb2 import Workings
from ballotcast.wire.hashes import content_hash
from ballotcast.wire.tables import encode_table
from ballotcast_services.api import log as log_service
from ballotcast_services.forecaster.run_starts import _started_before
from ballotcast_services.runtime.database import MIGRATIONS, apply_migration, open_database
from ballotcast_services.runtime.journal import Asked, log_act
from tests.made_up import poll_rows
from tests.stored.reading import sql

NOON = datetime(2020, 10, 1, 12, tzinfo=UTC)


@pytest.fixture
async def earlier(system):
    """A database as release 0.2.0 made it."""
    url, name = system.shared["database_url"], f"test_{uuid.uuid4().hex}"
    async with open_database(url, 60, migrate=False) as server, server._connection() as connection:
        await connection.execute(f"CREATE DATABASE {name}")
    async with open_database(urlsplit(url)._replace(path=name).geturl(), 60, migrate=False) as database:
        async with database.transaction() as connection:
            await connection.execute(
                f"CREATE TABLE {MIGRATIONS} (name text, apply_time timestamptz DEFAULT now())"
            )
            scripts = (each.name for each in files("ballotcast_services.runtime.migrations").iterdir())
            for script in sorted(each for each in scripts if each < "0007"):
                await apply_migration(connection, script)
                await connection.execute(f"INSERT INTO {MIGRATIONS} VALUES ($1)", script)
        yield database


@pytest.fixture
async def database(earlier):
    await earlier.migrate()
    return earlier


async def first_answer(database, scope, request, answer_class, call=""):
    async with database.transaction() as connection:
        return await Asked.of(scope, request, "Editor A", call).first_answer(connection, answer_class)


async def listed(database, **fields):
    return await log_service.Log(database).ListLog(ListLogRequest(**fields), None)


async def test_an_id_that_comes_to_several_replicas_at_once_has_one_effect(database):
    async def act(request):
        asked = Asked.of("forecaster", request, "Editor A")
        async with database.transaction() as connection:
            if first := await asked.first_answer(connection, Outcome):
                return first
            await asyncio.sleep(0.05)
            await log_act(
                connection, (answer := Outcome(summary=uuid.uuid4().hex)).summary, 0, answer, "", NOON
            )
            await asked.remember(connection, answer)
            return answer

    requests = [runs.ActRequest(request_id="one"), runs.StartRunRequest(request_id="one")] * 2
    answers = await asyncio.gather(*map(act, requests), return_exceptions=True)
    [entry] = (await listed(database)).entries
    assert [each.summary for each in answers if isinstance(each, Outcome)] == [entry.summary] * 2
    assert sum(isinstance(each, InputError) for each in answers) == 2


async def test_an_id_that_one_service_has_had_is_free_in_another_and_for_the_schedule(database):
    request = runs.StartRunRequest(request_id="daily")
    async with database.transaction() as connection:
        await Asked.of("forecaster", request, "Editor A").remember(connection, runs.Run(id="own"))
        assert await Asked("schedule", "", "daily").first_answer(connection, runs.Run) is None
    assert (
        await first_answer(database, "ingest", inputs.UndoImportRequest(request_id="daily"), Outcome) is None
    )


async def test_an_entry_that_commits_late_is_never_behind_a_page_that_was_read(database):
    async def log(connection, name, minutes):
        await log_act(connection, name, 0, Outcome(), "Editor A", NOON + timedelta(minutes=minutes))

    async with database.transaction() as slow:
        await log(slow, "late", 2)
        for name, minutes in (("a", 0), ("b", 1), ("c", 3)):
            async with database.transaction() as connection:
                await log(connection, name, minutes)
        first = await listed(database, page_size=2)
    rest = await listed(database, page_token=first.next_page_token)
    read = [each.id for each in (*first.entries, *rest.entries)]
    assert read == ["c", "b", "a"]
    assert [each.id for each in (await listed(database)).entries] == ["late", *read]


async def test_entries_that_commit_at_once_each_have_a_place_of_their_own(database):
    async def log(number):
        async with database.transaction() as connection:
            await log_act(connection, str(number), 0, Outcome(), "Editor A", NOON)

    await asyncio.gather(*map(log, range(60)))
    places = await database.value("SELECT array_agg(place ORDER BY place) FROM journal.entries")
    assert places == list(range(1, 61))


def test_the_log_needs_an_editor_and_the_journal_holds_no_secret(system):
    with system.admin() as admin:
        request = CreateKeyRequest(name="log-reader", role="reader", request_id="log-reader")
        secret = admin.keys.CreateKey(request).secret
        assert secret
        assert not admin.keys.CreateKey(request).secret
    stored = sql(system, "SELECT entry FROM journal.entries UNION ALL SELECT answer FROM journal.requests")
    assert [text in b"".join(each for (each,) in stored) for text in (b"log-reader", secret.encode())] == [
        True,
        False,
    ]
    with Client(system.address, secret) as reader:
        for read in (reader.log.ListLog, reader.log.ExportLog):
            with pytest.raises(ForbiddenError):
                read(ListLogRequest())


def test_one_id_cannot_approve_a_run_and_then_withdraw_it(system):
    with system.admin() as admin:
        request = runs.ReviewRunRequest(run_id=admin.forecast().run_id, note="Made up", request_id="both")
        assert not admin.runs.ApproveRun(request).outcome.changed
        with pytest.raises(InputError, match="another act"):
            admin.runs.WithdrawRun(request)


def test_an_id_that_the_index_could_not_hold_is_refused():
    with pytest.raises(InputError, match="at most 600"):
        Asked.of("forecaster", runs.ActRequest(request_id="x" * 601), "Editor A")


async def test_the_schedule_takes_a_run_that_has_expired_for_a_failed_attempt(database):
    daily, own = (
        Asked("schedule", "daily schedule", "daily"),
        Asked.of("forecaster", runs.StartRunRequest(request_id="own"), ""),
    )
    async with database.transaction() as connection:
        for asked in (daily, own):
            await asked.remember(connection, runs.Run(id="gone"))
        assert (await _started_before(connection, daily)).state == runs.RUN_STATE_FAILED
        with pytest.raises(NotFoundError):
            await _started_before(connection, own)


async def test_entries_of_one_instant_are_paged_searched_and_exported(database, monkeypatch):
    async with database.transaction() as connection:
        for name, cycle, reason in (
            ("a", 2020, "Straße"),
            ("B", 0, "nul\0here"),
            ("c", 2024, "50%"),
            ("d", 2020, ""),
        ):
            await log_act(connection, name, cycle, Outcome(action="pause"), "Editor A", NOON, reason)

    async def names(**fields):
        return "".join(each.id for each in (await listed(database, **fields)).entries)

    token = (await listed(database, page_size=2)).next_page_token
    assert (await names(page_size=2), await names(page_token=token)) == ("dc", "Ba")
    assert not (await listed(database, page_size=2, page_token=token)).next_page_token
    assert [await names(query=each) for each in ("STRASSE editor", "l\0h", "%", "_")] == ["a", "B", "c", ""]
    assert (await names(cycle=2020), await names(start_time=NOON), await names(end_time=NOON)) == (
        "dBa",
        "dcBa",
        "",
    )
    with pytest.raises(InputError, match="page_token"):
        await names(page_token="yesterday")

    monkeypatch.setattr(log_service, "MAX_EXPORTED", 3)
    exported = await log_service.Log(database).ExportLog(ListLogRequest(cycle=2020, page_token=token), None)
    assert len(exported.csv.splitlines()) == 4
    with pytest.raises(LimitError):
        await log_service.Log(database).ExportLog(ListLogRequest(), None)


async def test_an_id_that_was_in_every_earlier_store_still_answers_each_of_its_requests(earlier):
    undo = inputs.UndoImportRequest(id=1, request_id="same")
    undone = inputs.Import(id=1)
    async with earlier.transaction() as connection:
        await connection.execute(
            "INSERT INTO ingest.requests VALUES ('same', $1, $2)",
            *(Asked.of("ingest", undo, "").request_hash, undone.SerializeToString()),
        )
        await connection.executemany(
            "INSERT INTO forecaster.runs (id, cycle, sample, as_of, kind, state, publication, record, configuration,"
            " request_id) VALUES ($1, 2020, false, now(), 'live', 'failed', 'unspecified', '', '', $2)",
            [("own", "same"), ("daily", "daily schedule 2020 2020-10-01")],
        )
        await connection.execute(
            "INSERT INTO api.keys (name, role, hash, request_id) VALUES ('desk', 'editor', '', 'same')"
        )
        await connection.execute(
            "INSERT INTO forecaster.acts (cycle, action, request_id, record) VALUES (2020, 'pause', 'same', $1)",
            (pause := runs.Act(cycle=2020, action=runs.ACTION_PAUSE)).SerializeToString(),
        )
    await earlier.migrate()

    assert await first_answer(earlier, "ingest", undo, inputs.Import) == undone
    start, act = runs.StartRunRequest(request_id="same"), runs.ActRequest(request_id="same")
    assert (await first_answer(earlier, "forecaster", start, runs.Run)).id == "own"
    assert (await first_answer(earlier, "forecaster", act, runs.Publishing)).pause == pause
    create = CreateKeyRequest(name="desk", role="editor", request_id="same")
    key = await first_answer(earlier, "api", create, Key)
    assert (key.name, key.secret) == ("desk", "")
    create.name = "other"
    with pytest.raises(InputError, match="another act"):
        await first_answer(earlier, "api", create, Key)
    async with earlier.transaction() as connection:
        daily = Asked("schedule", "daily schedule", "daily schedule 2020 2020-10-01")
        assert (await daily.first_answer(connection, runs.Run)).id == "daily"
    assert await earlier.value("SELECT array_agg(id) FROM forecaster.runs WHERE scheduled") == ["daily"]


async def test_what_the_forecaster_answered_before_the_journal_is_answered_again(earlier):
    review, call = runs.ReviewRunRequest(request_id="review"), runs.CallUnitRequest(request_id="call")
    async with earlier.transaction() as connection:
        await apply_migration(connection, "0007_acts.sql")
        await connection.execute(f"INSERT INTO {MIGRATIONS} VALUES ('0007_acts.sql')")
        for request in (review, call):
            terms = request.DESCRIPTOR.name.encode() + request.SerializeToString()
            await connection.execute(
                "INSERT INTO forecaster.requests VALUES ($1, $2, $3)",
                *(
                    request.request_id,
                    content_hash(terms),
                    Outcome(summary=request.request_id).SerializeToString(),
                ),
            )
    await earlier.migrate()
    assert (await first_answer(earlier, "forecaster", review, Outcome, "ApproveRun")).summary == "review"
    assert (await first_answer(earlier, "night", call, Outcome)).summary == "call"


async def test_a_tally_that_was_half_made_is_begun_again(earlier):
    await earlier.value(
        "INSERT INTO aggregator.forecasts VALUES ('run', 'model', 0, 500, '', 'x', 'half', false)"
    )
    await earlier.migrate()
    assert tuple(*await earlier.fetch("SELECT merged, tally FROM aggregator.forecasts")) == (b"", None)


async def test_workings_that_move_to_a_report_give_their_room_back(earlier):
    column = {"name": "discount", "values": random.Random(0).randbytes(2_000_000)}
    packed = zlib.compress(Workings(polls={"columns": [column]}).SerializeToString())
    await earlier.value(
        "INSERT INTO forecaster.runs (id, cycle, sample, as_of, kind, state, publication, record, configuration,"
        " workings) VALUES ('run', 2020, false, now(), 'live', 'simulating', 'unspecified', '', '', $1)",
        packed,
    )
    await earlier.migrate()
    assert await earlier.value("SELECT packed FROM forecaster.reports") == packed
    assert await earlier.value("SELECT pg_total_relation_size('forecaster.runs')") < len(packed) / 4


async def store_import(database, kind, rows, time, *, feed=""):
    await database.value(
        "INSERT INTO ingest.imports (cycle, kind, create_time, request_hash, report, rows, embargoes)"
        " VALUES (2020, $1, $2, $3, $4, $5, '{}')",
        *(kind.name, time, "" if feed else "by hand", inputs.Import(source=feed).SerializeToString()),
        encode_table(rows).SerializeToString(),
    )


async def test_an_earlier_correction_names_its_row_as_the_source_then_gave_it(earlier):
    day = pd.Timestamp("2020-09-01")
    poll = POLLS.conform(
        poll_rows(pollster="Pollster A", unit="OH", start_date=day, end_date=day, dem=[48.5])
    )
    rating = EXPERTS.conform(
        pd.DataFrame({"rater": "Rater A", "unit": ["AZ", "OH"], "released": day, "rating": -2})
    )
    approval = pd.DataFrame(  # release 0.1.0 stored no id with it
        {"unit": ["US"], "pollster": "Pollster B", "start_date": day, "end_date": day, "released": day}
    ).assign(sample_size=float("nan"), approve=41.0, disapprove=55.0)
    archived = encode_table(poll).SerializeToString()
    await earlier.value("INSERT INTO ingest.archive VALUES (2020, 'polls', 'made-up', $1)", archived)
    await store_import(earlier, EXPERTS, rating, NOON)
    await store_import(earlier, APPROVAL, approval, NOON)
    await store_import(earlier, POLLS, poll.assign(dem=30.0), NOON + timedelta(days=2))
    for terms in (
        {"poll_id": poll["poll_id"][0]},
        {"kind": "experts", "row_id": EXPERTS.row_ids(rating)[1]},
        {"kind": "approval", "poll_id": APPROVAL.conform(approval)["poll_id"][0]},
    ):
        record = inputs.Correction(retract=terms, create_time=NOON + timedelta(days=1)).SerializeToString()
        await earlier.value("INSERT INTO ingest.corrections (cycle, record) VALUES (2020, $1)", record)
    await earlier.migrate()

    third, second, first = (each.summary for each in (await listed(earlier, query="retract")).entries)
    assert "; Pollster A, OH, 2020-09-01 as its source gave it: Democrat 48.5; Republican" in first
    assert second.endswith("; Rater A, OH, released 2020-09-01 as its source gave it: Lean Republican")
    assert third.endswith("; Pollster B, US, 2020-09-01 as its source gave it: Approve 41; disapprove 55")


@pytest.mark.parametrize(
    ("stored_after", "layout", "kept"),
    [(3605, "file", [1]), (3605, "pollresults", [0, 1]), (9000, "file", [0, 1, 2])],
)
async def test_an_earlier_response_is_cleared_only_if_it_cannot_have_stored_a_row(
    earlier, stored_after, layout, kept
):
    await earlier.value("INSERT INTO ingest.feeds VALUES ('own', 2020, 'polls', '', $1)", layout)
    await earlier.value(
        "INSERT INTO ingest.feed_responses SELECT 'own', hour, '', $1::timestamptz + hour * interval '1 hour', ''"
        " FROM generate_series(0, 3) AS hour",
        NOON,
    )
    await store_import(earlier, POLLS, POLLS.empty(), NOON + timedelta(seconds=stored_after), feed="own")
    await earlier.migrate()
    assert (
        await earlier.value("SELECT array_agg(hash::integer ORDER BY hash) FROM ingest.feed_responses")
        == kept
    )
