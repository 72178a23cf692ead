"""What one fetch of the feeds adds, and who is credited. All polls are made up."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import InputError
from ballotcast.inputs.corrections import Exclude
from ballotcast.page.newsroom import Newsroom
from ballotcast.page.trackers.site import TrackerSite
from ballotcast.runs.feeds.credits import checked_credit
from ballotcast.runs.feeds.live import Answer, CreditedInputs, with_answers
from ballotcast.runs.feeds.pages import read_pages
from ballotcast.runs.feeds.shipped import shipped_feeds
from ballotcast.runs.mappings.feeds import FeedLayout
from ballotcast.sources.reading import ReadOptions
from ballotcast.trackers.report import track
from ballotcast.v1.feed_pb2 import Credit, FeedFetch
from ballotcast.v1.run_service_pb2 import StartRunRequest
from tests.made_up_feeds import APPROVAL, MATCHUP, day, times_approval, times_polls, votehub, votehub_approval

NOW = datetime.now(UTC)
TIMES = "The New York Times"
FIELD = [("DEM", "Candidate Alpha", 30), ("DEM", "Candidate Bravo", 25), ("DEM", "Candidate Charlie", 12)]


def answer(name, kind, content, credit=None):
    read = partial(read_pages, kind, "file", [content], FeedLayout(), (), ReadOptions())
    return Answer(FeedFetch(name=name, kind=kind, state="answered"), "http://localhost/", read, credit)


def fetched(*answers):
    return with_answers(CreditedInputs.of(built_in_cycle(2028), {}), answers, NOW)


def tracked(inputs, tracker, **request):
    snapshot, owed = inputs.snapshot(StartRunRequest(cycle=2028, tracker=tracker, **request), NOW)
    report = track(tracker, snapshot)
    report.heading.credits.extend(owed)
    return report


def credited(inputs, tracker, **request):
    return [
        each.name for each in inputs.snapshot(StartRunRequest(cycle=2028, tracker=tracker, **request), NOW)[1]
    ]


def listed(report):
    return [poll for question in report.questions for area in question.areas for poll in area.polls]


def own_feed(embargo=""):
    content = "pollster,start_date,end_date,sample_size,approve,disapprove,embargo\n"
    content += f"Pollster Own,{day(4)},{day(2)},800,41,55,{embargo}\n"
    return answer("own", "approval", content.encode(), Credit(name="Publisher A"))


def test_a_feed_is_credited_only_while_one_of_its_polls_is_shown():
    times = answer("times-approval-2028", "approval", times_approval(*APPROVAL))
    both, embargoed = fetched(times, own_feed()), fetched(times, own_feed("2099-01-01 06:00"))
    assert credited(both, "approval") == ["Publisher A", TIMES]
    assert credited(both, "approval", as_of=str(day(3))) == [TIMES]
    assert credited(both, "general") == credited(both, "") == []
    assert credited(embargoed, "approval") == [TIMES]
    assert len(listed(tracked(embargoed, "approval"))) == len(APPROVAL)
    excluded = replace(both, holdings=replace(both.holdings, corrections=(Exclude(pollster="Pollster Own"),)))
    assert credited(excluded, "approval") == [TIMES]


def test_a_feed_of_polls_is_credited_where_its_primary_questions_are_shown():
    inputs = fetched(answer("times-polls-2028", "polls", times_polls(("Pollster A", 3, "primary", FIELD))))
    assert [credited(inputs, each) for each in ("primary", "general", "")] == [[TIMES], [], []]
    inputs = fetched(answer("times-polls-2028", "polls", times_polls(("Pollster A", 3, "general", MATCHUP))))
    assert [credited(inputs, each) for each in ("primary", "general", "")] == [[], [TIMES], [TIMES]]


def test_with_nobody_to_ask_new_names_count_and_a_near_miss_is_left_out_and_reported():
    times = times_polls(*((pollster, ago, "primary", FIELD) for pollster, ago, *_ in APPROVAL))
    shares = {name: share for _, name, share in FIELD}
    slip = {name.replace("Charlie", "Charlei"): share for name, share in shares.items()}
    polls = [("Pollster A", 3, shares), ("Pollster V", 2, shares), ("Pollster W", 1, slip)]
    inputs = fetched(
        answer("times-polls-2028", "polls", times),
        answer("any-name", "primaries", votehub("presidential-primary", "2028 Democratic", *polls)),
    )
    report = tracked(inputs, "primary")
    assert {each.name for each in report.questions[0].answers} == shares.keys()
    assert sorted(poll.pollster[-1] for poll in listed(report)) == list("ABCDEFGHV")
    assert list(inputs.fetches[1].new_names) == ["Candidate Charlei"]
    assert credited(inputs, "primary") == [TIMES, "VoteHub"]


def test_an_approval_poll_from_two_feeds_counts_once():
    inputs = fetched(
        answer("times-approval-2028", "approval", times_approval(*APPROVAL)),
        answer("votehub-approval-2028", "approval", votehub_approval(*APPROVAL)),
    )
    assert [each.state for each in inputs.fetches] == ["answered"] * 2
    assert len(listed(tracked(inputs, "approval"))) == len(APPROVAL)


def test_an_unreadable_feed_fails_alone():
    inputs = fetched(answer("moved", "approval", b"<html>We have moved</html>"), own_feed())
    assert [(each.state, each.new) for each in inputs.fetches] == [("failed", 0), ("answered", 1)]
    assert "web page" in inputs.fetches[0].reason


@pytest.mark.parametrize(
    ("language", "words"), [("en", "adjusted and averaged"), ("es", "ajustadas y promediadas")]
)
def test_a_trackers_page_frames_and_downloads_give_the_credit(language, words):
    report = tracked(
        fetched(answer("times-approval-2028", "approval", times_approval(*APPROVAL))), "approval"
    )
    site = TrackerSite(report, Newsroom("Newsroom A", language=language))
    for path in ("index.html", "charts/average.html", "charts/headline.html"):
        page = site.read(path).decode()
        assert all(each in page for each in (words, f">{TIMES}</a>", 'by/4.0/"', ">CC BY 4.0</a>")), path
    assert b"creativecommons.org" in site.read("exports/credits.csv")
    report.heading.ClearField("credits")
    site = TrackerSite(report, Newsroom("Newsroom A", language=language))
    assert words not in site.read("index.html").decode()
    assert "exports/credits.csv" not in site.paths()


@pytest.mark.parametrize(
    "credit",
    [
        Credit(url="https://example.org"),
        Credit(name="Publisher A", url="javascript:void(0)"),
        Credit(name="Publisher A", url="https://user:secret@example.org/"),
        Credit(name="Publisher A", licence_url="https://example.org/terms"),
        Credit(name="A" * 101),
    ],
)
def test_a_credit_that_cannot_be_shown_is_refused(credit):
    with pytest.raises(InputError):
        checked_credit(credit)


def test_a_shipped_feed_takes_another_address_by_its_name():
    feeds = {each.name: each.url for each in shipped_feeds(2028, "times-polls-2028=http://localhost/a?b=c")}
    assert feeds["times-polls-2028"] == "http://localhost/a?b=c"
    with pytest.raises(InputError, match="times-polls-2028"):
        shipped_feeds(2028, "times=http://localhost/")


def test_a_feed_with_no_polls_yet_has_answered_and_one_in_an_unknown_layout_has_failed():
    unknown = b"Firm,Closed,Up,Down\nPollster A,2026-10-03,42,54\n"
    empty, odd = fetched(answer("empty", "primaries", b"[]"), answer("odd", "approval", unknown)).fetches
    assert (empty.state, odd.state) == ("answered", "failed")
    assert "needs a mapping" in odd.reason
