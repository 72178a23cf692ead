"""Saved mappings and waiting feeds on the running system. The files are made up, and the feeds are local."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from ballotcast.client import Client
from ballotcast.errors import InputError, StateError
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.forecast_service_pb2 import GetNightRequest
from ballotcast.v1.key_service_pb2 import CreateKeyRequest
from ballotcast.v1.log_service_pb2 import ListLogRequest
from ballotcast.v1.mapping_service_pb2 import ProposeMappingRequest, SaveMappingRequest
from ballotcast.v1.night_pb2 import AddCountsRequest, ListCountsRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, StartRunRequest
from ballotcast.wire.hashes import content_hash
from tests.made_up_counts import count_of
from tests.made_up_sources import (
    APPROVAL,
    APPROVAL_MAPPING,
    COUNTS_MAPPING,
    PRIMARY,
    PRIMARY_MAPPING,
    timeless_counts,
)
from tests.system import COMMAND, eventually, up
from tests.web_server import web_server, webhook

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def write(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    with (
        webhook() as (address, hooks),
        up(tmp_path_factory.mktemp("home"), 1, webhook_url=address, feed_retry_seconds=0.5) as system,
        system.admin() as admin,
    ):
        key = admin.keys.CreateKey(CreateKeyRequest(name="editor", role="editor")).secret
        with Client(system.address, key, author="Editor A") as editor:
            run = admin.run(StartRunRequest())
            yield SimpleNamespace(
                system=system, admin=admin, editor=editor, hooks=hooks, write=write, run=run
            )


@contextmanager
def source(body):
    """A feed's source, which answers conditional requests. With no body it is down."""
    served = SimpleNamespace(body=body, asked=0)

    def answer(_, headers, __):
        body, served.asked = served.body, served.asked + 1
        if body is None:
            return 500, {}, b""
        tag = f'"{content_hash(body)}"'
        return (304, {}, b"") if headers["If-None-Match"] == tag else (200, {"ETag": tag}, body)

    with web_server(answer) as served.url:
        yield served


def fetched_again(served):
    asked = served.asked
    eventually(lambda: served.asked >= asked + 2)


def heard(desk, event, feed):
    return [each for each in desk.hooks if (each["event"], each.get("feed")) == (event, feed)]


def logged(desk, words):
    return [each.action for each in desk.editor.log.ListLog(ListLogRequest(cycle=2028, query=words)).entries]


def test_a_saved_mapping_reads_the_next_file_and_is_named_with_its_constants(desk):
    command, file = desk.system.command, desk.write("primary.csv", PRIMARY)
    check = ("import", "primaries", file, "--cycle", 2028)
    assert "[columns]" in command(*check, "--check", succeeds=False).stdout
    saving = (
        "mappings",
        "save",
        "primaries",
        "Paper A",
        file,
        "--mapping",
        desk.write("m.toml", PRIMARY_MAPPING),
    )
    assert "will be saved" in command(*saving, "--check").stdout
    assert "--mapping" in command(*check, succeeds=False).stderr
    command(*saving)
    assert logged(desk, "Paper A") == ["save mapping"]

    report = desk.system.json(*check)
    assert (report["new"], report["mapping_name"]) == (1, "Paper A")
    assert "state = 'NH'" in " ".join(report["outcome"]["effects"])
    trial = StartRunRequest(cycle=2028, tracker="primary", polls=pb.File(content=PRIMARY))
    assert desk.editor.run(trial).id
    assert (
        "'Paper A'" in command("tracker", "primary", "--cycle", 2028, "--state", "NH", "--polls", file).stderr
    )

    iowa = desk.write(
        "iowa.toml", command("mappings", "show", "primaries", "Paper A").stdout.replace("NH", "IA")
    )
    command("mappings", "save", "primaries", "Paper B", file, "--mapping", iowa)
    assert "--mapping NAME" in command(*check, succeeds=False).stderr
    assert desk.system.json(*check, "--check", "--mapping", "Paper B")["accepted"][0]["state"] == "IA"
    command("mappings", "remove", "primaries", "Paper B")
    assert [each["name"] for each in desk.system.json("mappings", "list")["mappings"]] == ["Paper A"]


def test_of_two_editors_who_save_at_once_one_is_told_of_the_other(desk):
    def save(state):
        file = pb.File(
            content=PRIMARY.replace(b"Firm", b"House"),
            mapping=PRIMARY_MAPPING.replace("Firm", "House").replace("NH", state),
        )
        try:
            return desk.editor.mappings.SaveMapping(
                SaveMappingRequest(kind="primaries", name="Race", file=file)
            ).mapping
        except StateError as refusal:
            return str(refusal)

    with ThreadPoolExecutor(2) as pool:
        saved, refusal = sorted(pool.map(save, ["IA", "SC"]))
    assert "[columns]" in saved
    assert "by Editor A" in refusal
    assert logged(desk, "Race") == ["save mapping"]


def test_a_feed_waits_at_first_and_when_its_headings_change(desk):
    def feed():
        return next(
            each for each in desk.editor.inputs.ListFeeds(pb.ListFeedsRequest()).feeds if each.name == "paper"
        )

    def stored():
        rows = desk.editor.inputs.ListRows(pb.ListRowsRequest(cycle=2028, kind="approval")).rows
        return sorted(each.cells["pollster"][-1] + each.cells["approve"] for each in rows)

    def poll(letter, content=APPROVAL):
        return content.replace(b"Pollster A", b"Pollster " + letter)

    with source(APPROVAL) as served:
        desk.system.command(
            "feeds", "add", "paper", served.url, "--cycle", 2028, "--kind", "approval", "--every", 1
        )
        eventually(
            lambda: heard(desk, "feed.waiting", "paper") and desk.system.metric("feed_waiting", "paper")
        )
        fetched_again(served)
        assert (stored(), len(heard(desk, "feed.waiting", "paper"))) == ([], 1)
        assert "mappings confirm approval paper" in desk.system.command("status", "--cycle", 2028).stdout

        served.body = None
        proposal = desk.editor.mappings.ProposeMapping(ProposeMappingRequest(kind="approval", feed="paper"))
        assert proposal.first_rows[0].cells == ["Pollster A", "2026-10-03", "42", "54"]
        desk.editor.mappings.SaveMapping(
            SaveMappingRequest(kind="approval", feed="paper", file=pb.File(mapping=APPROVAL_MAPPING))
        )
        eventually(lambda: stored() == ["A42"])  # from the response that was kept

        wider = APPROVAL.replace(b"down\n", b"down,Page\n").replace(b"54\n", b"54,7\n")
        served.body = poll(b"B", wider)
        eventually(lambda: "new: 'Page'" in feed().waiting)
        served.body = poll(b"C")
        eventually(lambda: stored() == ["A42", "C42"] and not feed().waiting)
        served.body = poll(b"D", wider)
        eventually(lambda: len(heard(desk, "feed.waiting", "paper")) == 3)
        desk.system.command("mappings", "confirm", "approval", "paper")
        eventually(
            lambda: stored() == ["A42", "C42", "D42"] and not desk.system.metric("feed_waiting", "paper")
        )

        # A corrected mapping is applied though the source has not changed.
        fetched_again(served)
        swapped = APPROVAL_MAPPING.replace('up" = "', 'up" = "dis').replace('down" = "dis', 'down" = "')
        desk.system.command(
            "mappings", "save", "approval", "paper", "--mapping", desk.write("s.toml", swapped), "--replace"
        )
        eventually(lambda: "D54" in stored())
        desk.system.command("feeds", "disable", "paper", "--cycle", 2028)


def test_a_second_feed_with_the_same_headings_waits_rather_than_take_the_firsts_state(desk):
    def added(name, url):
        desk.admin.inputs.SetFeed(pb.Feed(name=name, cycle=2028, kind="primaries", url=url, enabled=True))

        def settled():
            feeds = desk.editor.inputs.ListFeeds(pb.ListFeedsRequest()).feeds
            return [each for each in feeds if each.name == name and (each.waiting or each.mapping_name)]

        return eventually(settled)[0]

    file = pb.File(content=PRIMARY.replace(b"Firm", b"Shop"), mapping=PRIMARY_MAPPING.replace("Firm", "Shop"))
    desk.editor.mappings.SaveMapping(SaveMappingRequest(kind="primaries", name="Granite", file=file))
    with source(file.content) as served:
        assert added("first", f"{served.url}/nh").mapping_name == "Granite"
        assert "state = 'NH'" in added("second", f"{served.url}/ia").waiting


@pytest.mark.parametrize("rehearsal", [True, False])
def test_counts_with_no_time_stand_once_and_never_come_back(desk, rehearsal):
    runs, named = desk.editor.runs, GetNightRequest(rehearsal=rehearsal)
    final = (runs.StartRehearsal if rehearsal else runs.FreezeRun)(GetRunRequest(run_id=desk.run.id)).forecast
    early, late = (timeless_counts(count_of(final, "PA", 0, percent)) for percent in (40, 60))

    def send(content, mapping=COUNTS_MAPPING):
        return runs.AddCounts(
            AddCountsRequest(rehearsal=rehearsal, file=pb.File(content=content, mapping=mapping))
        )

    with pytest.raises(InputError) as refusal:
        send(early, "")
    assert "--mapping" in refusal.value.hint
    assert [send(each).new for each in (early, early, late)] == [1, 0, 1]
    [stands] = runs.GetNightDesk(named).night.counts
    assert stands.percent_in == 60
    assert [send(each).new for each in (early, late)] == [0, 0]
    assert list(runs.GetNightDesk(named).night.counts) == [stands]


def test_a_watched_file_is_sent_again_through_its_mapping(desk):
    final = desk.editor.runs.FreezeRun(GetRunRequest(run_id=desk.run.id)).forecast

    def standing(percent):
        counts = desk.editor.runs.GetNightDesk(GetNightRequest()).night.counts
        return ("GA", percent) in [(each.unit, each.percent_in) for each in counts]

    file = desk.write("watched.csv", timeless_counts(count_of(final, "GA", 0, 30)))
    words = ["night", "counts", file, "--watch", "--mapping", desk.write("watched.toml", COUNTS_MAPPING)]
    with subprocess.Popen([*COMMAND, *words], env=desk.system.env, stdout=subprocess.DEVNULL) as watcher:
        try:
            eventually(lambda: standing(30))
            file.write_bytes(timeless_counts(count_of(final, "GA", 0, 45)))
            eventually(lambda: standing(45))
        finally:
            watcher.terminate()


def test_a_feed_of_the_night_waits_in_the_queue_until_an_editor_confirms_it(desk):
    runs, command = desk.editor.runs, desk.system.command
    final = runs.FreezeRun(GetRunRequest(run_id=desk.run.id)).forecast

    def counts(percent, **terms):
        return timeless_counts(count_of(final, "OH", 0, percent), **terms)

    def stored():
        return [
            each.count.percent_in
            for each in runs.ListCounts(ListCountsRequest()).counts
            if each.count.unit == "OH"
        ]

    def queue():
        return [each.feed for each in runs.GetNightDesk(GetNightRequest()).decisions if each.kind == "feed"]

    mapping = desk.write("counts.toml", COUNTS_MAPPING)
    with source(counts(20)) as served:
        command("night", "feed", "file", served.url, "--every", 1, "--mapping", mapping)
        eventually(lambda: stored() == [20])
        served.body = counts(30, headings="Where,Right,Left,Counted")
        eventually(
            lambda: heard(desk, "night.feed_waiting", "file") and desk.system.metric("night_feeds_waiting")
        )
        assert (queue(), stored()) == (["file"], [20])
        assert "mappings confirm counts file" in command("night", "desk").stdout
        assert "Counted" in command("mappings", "propose", "counts", "--feed", "file").stdout
        served.body = counts(40)
        eventually(lambda: stored() == [20, 40] and not queue())

        served.body = counts(50, headings="Where,Left,Right,Counted")
        eventually(queue)
        served.body = None
        renamed = pb.File(mapping=COUNTS_MAPPING.replace("Done", "Counted"))
        desk.editor.mappings.SaveMapping(
            SaveMappingRequest(kind="counts", feed="file", name="Wire A", file=renamed)
        )
        eventually(lambda: stored() == [20, 40, 50] and not queue())
        served.body = counts(40, headings="Where,Left,Right,Counted")
        fetched_again(served)
        assert stored() == [20, 40, 50]
        command("night", "feed", "file", "--remove")

    assert logged(desk, "Wire A") == ["save mapping"]
    file = desk.write("counts.csv", counts(60, headings="Where,Left,Right,Counted"))
    checked = desk.system.json("night", "counts", file, "--check")
    assert (checked["new"], checked["mapping_name"], len(checked["accepted"])) == (1, "Wire A", 1)
    assert "'Wire A'" in command("night", "counts", file).stdout
    assert stored() == [20, 40, 50, 60]
    assert "Counts from 1 unit" in command("scenario", "--counts", file, "--simulations", 1000).stderr
    played = command("night", "rehearse", "--run", desk.run.id, "--counts", file, "--speed", 100000)
    assert "1 counting" in played.stdout
