"""The acts on inputs through the API and the command line, with two editors. Every figure is made up."""

import socket

import asyncpg
import httpx
import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import NotFoundError, StateError
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.key_service_pb2 import CreateKeyRequest, ListKeysRequest, RevokeKeyRequest
from ballotcast.v1.log_service_pb2 import ListLogRequest
from ballotcast.v1.report_pb2 import Poll
from ballotcast.wire.cycles import encode_cycle
from tests.system import up

pytestmark = pytest.mark.slow

YEAR, FIRST = 2028, "tester (key admin)"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with up(tmp_path_factory.mktemp("home"), 0, automatic=False, costly_calls_per_minute=1000) as system:
        yield system


@pytest.fixture(scope="module")
def admin(running):
    with running.admin() as client:
        yield client


@pytest.fixture(scope="module")
def source():
    """An address for feeds, which this system never fetches."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}/polls.csv"


def add(admin, pollster, **changes):
    days = {"start_date": "2026-10-01", "end_date": "2026-10-03"}
    poll = Poll(**{"pollster": pollster, "state": "PA", "dem": 47, "rep": 46, **days} | changes)
    return admin.inputs.AddPoll(pb.AddPollRequest(cycle=YEAR, poll=poll))


def logged(admin, query=""):
    return list(admin.log.ListLog(ListLogRequest(query=query, page_size=1000)).entries)


def amendment(admin, _):
    terms = pb.Amendment(poll_id=add(admin, "Pollster Amended").poll_ids[0], dem=48)
    return admin.inputs.CreateCorrection, pb.CreateCorrectionRequest(cycle=YEAR, correction={"amend": terms})


def undoing(admin, _):
    terms = {"exclude": {"sponsored_only": True}, "reason": "made up"}
    made = admin.inputs.CreateCorrection(pb.CreateCorrectionRequest(cycle=YEAR, correction=terms))
    return admin.inputs.UndoCorrection, pb.UndoCorrectionRequest(id=made.id)


def removal(admin, _):
    admin.inputs.SetThirdCandidate(pb.SetThirdCandidateRequest(cycle=YEAR, name="Candidate Cedar"))
    return admin.inputs.RemoveCycleEntry, pb.RemoveCycleEntryRequest(
        cycle=YEAR, kind="candidate", name="Cedar"
    )


def new_cycle(admin, _):
    toml = encode_cycle(built_in_cycle(YEAR)).toml.replace("2028", "2032")
    return admin.inputs.DefineCycle, pb.CycleDefinition(toml=toml)


def switch(admin, source):
    admin.inputs.SetFeed(pb.Feed(name="on", cycle=YEAR, url=source, enabled=True))
    return admin.inputs.SwitchFeeds, pb.SwitchFeedsRequest(cycle=YEAR, name="on")


def revocation(admin, _):
    admin.keys.CreateKey(CreateKeyRequest(name="made-up", role="reader"))
    return admin.keys.RevokeKey, RevokeKeyRequest(name="made-up")


ACTS = {
    "amend": amendment,
    "undo correction": undoing,
    "undo import": lambda admin, _: (
        admin.inputs.UndoImport,
        pb.UndoImportRequest(id=add(admin, "Pollster U").id),
    ),
    "take back": removal,
    "define": new_cycle,
    "set feed": lambda admin, source: (admin.inputs.SetFeed, pb.Feed(name="off", cycle=YEAR, url=source)),
    "switch": switch,
    "revoke": revocation,
}


@pytest.mark.parametrize("act", ACTS)
def test_an_act_has_a_dry_run_acts_once_and_tells_the_second_editor_who_was_first(admin, source, act):
    method, request = ACTS[act](admin, source)
    reasoned, before = getattr(request, "correction", request), logged(admin)
    request.validate_only = True
    dry_run = method(request).outcome
    assert (dry_run.changed, method(request).outcome, logged(admin)) == (True, dry_run, before)

    request.validate_only, request.outcome_etag, reasoned.reason = False, "another", "The first reason"
    with pytest.raises(StateError, match="things have changed"):
        method(request)
    request.outcome_etag, request.request_id = dry_run.etag, act
    done = method(request)
    assert (done.outcome.changed, done.outcome.etag, method(request)) == (True, dry_run.etag, done)

    request.request_id, reasoned.reason = "", "The second reason"
    second = method(request).outcome
    assert (second.changed, second.first_author) == (False, FIRST)
    assert [(each.summary, each.reason) for each in logged(admin)[: -len(before) or None]] == [
        (second.summary, "The second reason"),
        (done.outcome.summary, "The first reason"),
    ]


def test_a_dry_run_makes_no_key(admin):
    assert not admin.keys.CreateKey(CreateKeyRequest(name="dry", role="admin", validate_only=True)).secret
    assert "dry" not in [each.name for each in admin.keys.ListKeys(ListKeysRequest()).keys]


def test_a_waiting_row_is_listed_and_accepted_with_no_cycle_or_reason_and_found_in_the_log(running, admin):
    add(admin, "Pollster Swapped", state="CA", dem=34, rep=60)
    [row] = running.json("rows", "list", "--waiting")["rows"]
    assert "has started to count" in " ".join(
        running.command("rows", "accept", "polls", row["row_id"]).stdout.split()
    )
    assert not admin.inputs.ListRows(pb.ListRowsRequest(waiting=True)).rows
    assert [each.action for each in logged(admin, "pollster swapped")] == ["accept", "import"]


def test_plain_polls_count_for_the_nominee_once_the_desk_says_so(running, admin):
    def counts(pollster):
        [row] = admin.inputs.ListRows(pb.ListRowsRequest(cycle=YEAR, query=pollster)).rows
        return not row.left_out

    add(admin, "Pollster Plain", state="WI")
    add(admin, "Pollster Nameless", state="MI", dem_candidate="Generic Democrat")
    naming = ("cycles", "nominee", "dem", "Candidate A", "--cycle", YEAR, "--since", "2026-12-01")
    answer = running.json(*naming, "--plain-polls", "yes")
    assert (counts("plain"), counts("nameless")) == (True, False)
    admin.inputs.UndoCorrection(pb.UndoCorrectionRequest(id=answer["correction_id"], reason="made up"))
    assert not counts("plain")
    again = running.json(*naming, "--plain-polls", "yes")["correction_id"]
    admin.inputs.RemoveCycleEntry(pb.RemoveCycleEntryRequest(cycle=YEAR, kind="ticket", name="dem"))
    assert f"undo correction {again}" in [each.id for each in logged(admin, "ticket was taken back")]
    assert running.json(*naming)["plain_polls"] and not counts("plain")
    admin.inputs.RemoveCycleEntry(pb.RemoveCycleEntryRequest(cycle=YEAR, kind="ticket", name="dem"))
    assert counts("plain") and counts("nameless")


def test_an_errors_hint_reaches_the_caller_apart_from_its_message(admin):
    with pytest.raises(NotFoundError, match=r"^there is no correction 999$") as caught:
        admin.inputs.UndoCorrection(pb.UndoCorrectionRequest(id=999, reason="made up"))
    assert "ballotcast corrections list" in caught.value.hint


def test_an_errors_hint_reaches_a_caller_over_http(running):
    address = httpx.URL(running.page).join("/ballotcast.v1.InputService/UndoCorrection")
    key = {"Authorization": f"Bearer {running.shared['admin_key']}"}
    error = httpx.post(address, json={"id": 999}, headers=key, trust_env=False).json()
    assert (error["message"], error["hint"]) == (
        "there is no correction 999",
        "see `ballotcast corrections list`",
    )


async def test_a_feed_that_is_set_again_as_it_was_keeps_its_health(running, admin, source):
    feed = {"name": "again", "cycle": YEAR, "url": source}
    admin.inputs.SetFeed(pb.Feed(**feed))
    connection = await asyncpg.connect(running.shared["database_url"])
    await connection.execute("UPDATE ingest.feeds SET failures = 3 WHERE name = 'again'")
    await connection.close()
    answer = admin.inputs.SetFeed(pb.Feed(**feed))
    assert (answer.outcome.changed, answer.failures) == (False, 3)
    assert admin.inputs.SetFeed(pb.Feed(**feed, interval_seconds=60)).failures == 0


async def test_a_keys_secret_is_in_no_remembered_answer_and_no_entry(running, admin):
    request = CreateKeyRequest(name="kept", role="reader", request_id="kept")
    secret = admin.keys.CreateKey(request).secret
    assert secret and not admin.keys.CreateKey(request).secret
    connection = await asyncpg.connect(running.shared["database_url"])
    stored = await connection.fetch(
        "SELECT answer FROM journal.requests UNION ALL SELECT entry FROM journal.entries"
    )
    await connection.close()
    assert stored and not any(secret.encode() in each for (each,) in stored)
