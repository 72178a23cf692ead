"""--live, against servers on loopback that serve made-up polls."""

import json
import os
import threading
import zlib
from contextlib import contextmanager

import asyncpg
import httpx
import pytest

from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.v1.feed_pb2 import FetchFeedsRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, ListRunsRequest
from ballotcast_services.ingest.feeds import Feeds
from ballotcast_services.ingest.store import Store
from ballotcast_services.runtime.database import open_database
from tests.made_up_feeds import APPROVAL, MATCHUP, day, times_approval, times_polls
from tests.stored.reading import sql
from tests.system import environment, eventually, run_command, up
from tests.web_server import web_server

PLAIN = b"pollster,start_date,end_date,sample_size,approve,disapprove\n"


@pytest.fixture(scope="module")
def offline():
    """Variables that set a mirror. Were it ignored, a request for a public address would end at this proxy."""
    with web_server(lambda *_: (502, {}, b"")) as proxy:
        proxies = dict.fromkeys(("https_proxy", "http_proxy", "HTTPS_PROXY", "HTTP_PROXY"), proxy)
        yield {
            "BALLOTCAST_MIRROR": "no-such-folder",
            "no_proxy": "127.0.0.1",
            "NO_PROXY": "127.0.0.1",
        } | proxies


@pytest.fixture(scope="module")
def desk(tmp_path_factory, offline):
    with up(tmp_path_factory.mktemp("home"), 1, variables=offline, automatic=False) as system:
        yield system


@contextmanager
def serving(files):
    with web_server(lambda path, *_: (200, {}, files[path]) if path in files else (500, {}, b"")) as address:
        yield address


def states(answer):
    return {each["name"]: each["state"] for each in answer["live"]["feeds"]}


def test_without_servers_a_feed_that_hangs_costs_only_its_own_polls(tmp_path, offline):
    over = threading.Event()
    swapped = ("Pollster S", 1, 57, 39)
    with (
        serving({"/a.csv": times_approval(*APPROVAL, swapped)}) as good,
        web_server(lambda *_: over.wait() and (200, {}, b"")) as hanging,
    ):
        urls = f"times-approval-2028={good}/a.csv votehub-approval-2028={hanging}"
        env = environment(tmp_path, feed_urls=urls, live_seconds=3) | offline
        try:
            done = run_command(env, "tracker", "approval", "--live", "--in-process", "--json")
        finally:
            over.set()
    answer = json.loads(done.stdout)
    feeds = {each["name"]: each for each in answer["live"]["feeds"]}
    assert feeds["times-approval-2028"]["state"] == "answered"
    assert "swapped" in feeds["times-approval-2028"]["waiting"][0]
    assert "votehub-approval-2028 failed: no answer in" in done.stderr
    assert answer["live"]["newest_poll"] == str(day(3))
    assert {poll["pollster"] for poll in answer["polls"]} == {pollster for pollster, *_ in APPROVAL}
    assert [each["name"] for each in answer["heading"]["credits"]] == ["The New York Times"]


def test_with_a_mirror_and_no_polls_the_command_says_that_no_feed_was_asked(tmp_path, offline):
    done = run_command(
        environment(tmp_path) | offline, "tracker", "primary", "--live", "--in-process", succeeds=False
    )
    assert "times-polls-2028, votehub-primaries-2028 were not asked: BALLOTCAST_MIRROR" in done.stderr
    assert "no polls to track" in done.stderr


@pytest.mark.slow
def test_a_desk_stores_nothing_for_a_trial_and_turns_no_feed_on(desk):
    with serving({"/a.csv": times_approval(*APPROVAL)}) as address, desk.admin() as admin:
        credit = (
            "--credit",
            "Publisher <A>",
            "--credit-url",
            "https://example.org/",
            "--licence",
            "CC BY 4.0",
        )
        desk.command(
            "feeds", "add", "own", f"{address}/a.csv", "--cycle", 2028, "--kind", "approval", *credit
        )
        for name in ("broken", "shunned"):
            admin.inputs.SetFeed(
                pb.Feed(name=name, cycle=2028, kind="approval", url=address, enabled=name == "broken")
            )

        def turned_on():
            return [each.name for each in admin.inputs.ListFeeds(pb.ListFeedsRequest()).feeds if each.enabled]

        trial = desk.json("tracker", "approval", "--cycle", 2028, "--live", "--trial")
        assert not admin.inputs.ListImports(pb.ListImportsRequest(cycle=2028)).imports
        real = desk.json("tracker", "approval", "--cycle", 2028, "--live")
        assert turned_on() == ["broken", "own"]
        for answer in (trial, real):
            assert {name: state for name, state in states(answer).items() if state != "not asked"} == {
                "own": "answered",
                "broken": "failed",
            }
            assert answer["live"]["newest_poll"] == str(day(3))
            assert [each["name"] for each in answer["heading"]["credits"]] == ["Publisher <A>"]
        assert (trial["days"], trial["heading"]["draft"], real["heading"]["draft"]) == (
            real["days"],
            True,
            False,
        )
        assert len(admin.runs.ListRuns(ListRunsRequest(cycle=2028)).runs) == 2
        assert admin.runs.ReproduceRun(GetRunRequest(run_id=real["heading"]["run_id"])).matches
    for path in ("", "approval/", "approval/charts/headline.html", "approval/charts/average.html"):
        page = httpx.get(
            f"{desk.page.rstrip('/')}/cycles/2028/trackers/{path}", trust_env=False, timeout=60
        ).text
        assert page.count("Publisher &lt;A&gt;</a>") == 1
        assert "https://creativecommons.org/licenses/by/4.0/" in page


@pytest.mark.slow
@pytest.mark.archive
def test_a_forecast_credits_the_feed_of_its_polls_with_and_without_servers(tmp_path, offline):
    polls = times_polls(*((pollster, ago, "general", MATCHUP) for pollster, ago, *_ in APPROVAL))
    offline = offline | {"BALLOTCAST_MIRROR": os.environ["BALLOTCAST_MIRROR"]}
    with serving({"/p.csv": polls}) as address:
        env = (
            environment(tmp_path / "home", archive=True, feed_urls=f"times-polls-2028={address}/p.csv")
            | offline
        )
        run_command(env, "feeds", "add", "times-polls-2028", f"{address}/p.csv", "--cycle", 2028)
        chances = set()
        for way in ("--in-process", "--trial"):
            out = tmp_path / way.strip("-")
            done = run_command(env, "forecast", "--cycle", 2028, "--live", way, "--json", "--out", out)
            answer = json.loads(done.stdout)
            assert (states(answer)["times-polls-2028"], answer["live"]["newest_poll"]) == (
                "answered",
                str(day(3)),
            )
            for path in (
                "index.html",
                "states/PA.html",
                "charts/map.html",
                "charts/map.svg",
                "exports/credits.csv",
            ):
                assert "CC BY 4.0" in (out / path).read_text(), path
            chances.add(answer["dem_win_probability"])
    assert len(chances) == 1


@pytest.mark.slow
def test_a_desks_feed_is_read_through_its_mapping_and_its_new_names_wait(desk, tmp_path):
    content = "Firm,Until,N,Who,Percent\n" + "".join(
        f"Pollster {letter},2023-05-0{place},900,Candidate {name},{share}\n"
        for place, letter in enumerate("ABCDE", 1)
        for name, share in (("Alpha", 40), ("Bravo", 30))
    )
    (mapping := tmp_path / "mapping.toml").write_text(
        '[columns]\nFirm = "pollster"\nUntil = "end_date"\nN = "sample_size"\nWho = "candidate"\nPercent = "pct"\n'
        '[constants]\nparty = "dem"\nstate = "US"\npopulation = "rv"\n'
    )
    command = ("tracker", "primary", "--cycle", 2024, "--as-of", "2023-05-10", "--live")
    with serving({"/p": content.encode()}) as address:
        desk.command(
            "feeds",
            "add",
            "mapped",
            f"{address}/p",
            "--cycle",
            2024,
            "--kind",
            "primaries",
            "--mapping",
            mapping,
        )
        assert desk.json(*command, "--trial")["live"]["newest_poll"] == "2023-05-05"
        assert (
            "To confirm 2 new names: ballotcast names list" in desk.command(*command, succeeds=False).stderr
        )
        desk.command("names", "confirm", "--all", "--cycle", 2024)
        said = desk.command(*command).stdout
    assert "mapped answered: nothing new" in said
    assert "The newest poll ended on 2023-05-05" in said


@pytest.mark.slow
def test_with_a_mirror_the_schedule_asks_a_desks_own_feed_and_no_shipped_one(tmp_path, offline):
    asked = []
    with web_server(lambda path, *_: asked.append(path) or (200, {}, times_approval(*APPROVAL))) as proxy:
        variables = offline | dict.fromkeys(("http_proxy", "HTTP_PROXY"), proxy)
        with up(tmp_path, 0, variables=variables) as system, system.admin() as admin:

            def feed(name):
                return next(
                    each for each in admin.inputs.ListFeeds(pb.ListFeedsRequest()).feeds if each.name == name
                )

            admin.inputs.SetFeed(
                pb.Feed(name="own", cycle=2028, kind="approval", url="http://own.invalid/a", enabled=True)
            )
            admin.inputs.SwitchFeeds(pb.SwitchFeedsRequest(cycle=2028, name="times-polls-2028", enabled=True))
            assert "BALLOTCAST_MIRROR" in eventually(lambda: feed("times-polls-2028").error)
            eventually(lambda: feed("own").HasField("success_time"))
            fetches = admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=2028)).feeds
    assert {each.state for each in fetches} == {"not asked"}
    assert asked == ["http://own.invalid/a"]


def test_a_shipped_feed_that_was_never_on_can_be_turned_off_for_live(desk):
    off = pb.SwitchFeedsRequest(cycle=2028, name="fred-payems-2028")
    with desk.admin() as admin:
        assert [admin.inputs.SwitchFeeds(off).outcome.changed for _ in range(2)] == [True, False]
        reasons = {
            each.name: each.reason for each in admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=2028)).feeds
        }
    assert "turned it off" in reasons[off.name]
    assert "BALLOTCAST_MIRROR" in reasons["fred-gdpc1-2028"]


def test_what_a_feed_brings_after_it_is_turned_off_is_not_stored(desk):
    with desk.admin() as admin:

        def answer(*_):
            admin.inputs.SwitchFeeds(pb.SwitchFeedsRequest(cycle=2016, name="late"))
            return 200, {}, PLAIN + b"Pollster A,2015-03-01,2015-03-03,900,43,52\n"

        with web_server(answer) as address:
            admin.inputs.SetFeed(pb.Feed(name="late", cycle=2016, kind="approval", url=address, enabled=True))
            admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=2016))
        assert not admin.inputs.ListImports(pb.ListImportsRequest(cycle=2016)).imports


def test_a_slow_fetch_does_not_undo_a_correction_that_a_later_one_brought(desk):
    shares = [43, 44]
    with desk.admin() as admin:

        def answer(*_):
            share = shares.pop(0)
            if shares:
                admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=2012))
            return 200, {}, PLAIN + f"Pollster A,2011-03-01,2011-03-03,900,{share},52\n".encode()

        with web_server(answer) as address:
            admin.inputs.SetFeed(pb.Feed(name="slow", cycle=2012, kind="approval", url=address, enabled=True))
            admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=2012))
        rows = admin.inputs.ListRows(pb.ListRowsRequest(cycle=2012, kind="approval")).rows
    assert [each.cells["approve"] for each in rows] == ["44"]


async def test_only_the_responses_that_stored_something_and_the_latest_failure_are_kept(desk):
    first, second = (
        PLAIN + f"Pollster A,2019-03-01,2019-03-03,900,{each},52\n".encode() for each in (43, 44)
    )
    files = {}
    with serving(files) as address, desk.admin() as admin:
        admin.inputs.SetFeed(
            pb.Feed(name="kept", cycle=2020, kind="approval", url=f"{address}/a", enabled=True)
        )
        seen = []
        for files["/a"] in (
            first,
            first + b"\n",
            b"<html>1</html>",
            b"<html>2</html>",
            second,
            second + b"\n",
            second,
        ):
            [fetch] = admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=2020)).feeds
            seen.append(fetch.state if fetch.reason else fetch.new + fetch.changed)
    assert seen == [1, 0, "failed", "failed", 1, 0, 0]

    connection = await asyncpg.connect(desk.shared["database_url"])

    async def kept():
        rows = await connection.fetch("SELECT content FROM ingest.feed_responses WHERE feed = 'kept'")
        return {zlib.decompress(row["content"]) for row in rows}

    assert await kept() == {first, second, b"<html>2</html>"}
    await connection.close()


def test_an_import_that_keeps_breaking_off_leaves_only_its_latest_response(desk):
    files = {}
    sql(desk, "ALTER TABLE ingest.imports ADD CONSTRAINT broken CHECK (cycle <> 2008) NOT VALID")
    with serving(files) as address, desk.admin() as admin:
        admin.inputs.SetFeed(
            pb.Feed(name="cut", cycle=2008, kind="approval", url=f"{address}/a", enabled=True)
        )
        for share in (43, 44):
            files["/a"] = PLAIN + f"Pollster A,2007-03-01,2007-03-03,900,{share},52\n".encode()
            assert admin.inputs.FetchFeeds(FetchFeedsRequest(cycle=2008)).feeds[0].state == "failed"
    sql(desk, "ALTER TABLE ingest.imports DROP CONSTRAINT broken")
    kept = sql(desk, "SELECT content, stored, failed FROM ingest.feed_responses WHERE feed = 'cut'")
    assert [(zlib.decompress(content), *rest) for content, *rest in kept] == [(files["/a"], False, True)]


async def test_an_upgraded_desk_gains_the_new_feeds_and_keeps_its_changes(desk):
    async with open_database(desk.shared["database_url"], 10) as database:
        await database.value(
            "DELETE FROM ingest.feeds WHERE name = ANY($1)", ["times-polls-2028", "votehub-primaries-2028"]
        )
        await database.value("UPDATE ingest.feeds SET interval_seconds = 7 WHERE name = 'fred-unrate-2028'")
        feeds = Feeds(Store(database, None, False))
        await feeds.add_shipped()
        listed = {each.name: each for each in await feeds.listed(2028)}
    assert [listed[name].enabled for name in ("times-polls-2028", "votehub-primaries-2028")] == [False, False]
    assert listed["fred-unrate-2028"].interval_seconds == 7
