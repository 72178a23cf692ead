"""The three trackers, from tables of made-up polls to the days that readers get."""

from datetime import date

import pandas as pd
import pytest
from msgspec.structs import replace

from ballotcast.election.cycles import ThirdCandidate, Ticket, built_in_cycle
from ballotcast.errors import NotFoundError, TooLittleDataError
from ballotcast.inputs.corrections import Alias, Amend, Exclude, Grade, Retract, Strike
from ballotcast.inputs.kinds import RATINGS
from ballotcast.trackers.views import tracker_view
from tests.made_up_trackers import TODAY, approval, day, matchup, primary, tracked

ASH, BIRCH, CEDAR, ELM, FIR = (f"Candidate {tree}" for tree in ("Ash", "Birch", "Cedar", "Elm", "Fir"))
CYCLE = built_in_cycle(2028)
OFTEN = range(0, 120, 2)


def days(report, state="", question=""):
    return {each.date: dict(each.shares) for each in tracker_view(report, state, question).days}


def today(report, state="", question=""):
    return days(report, state, question)[TODAY.isoformat()]


def test_approval_has_its_net_its_band_and_every_poll_with_its_source():
    view = tracker_view(tracked("approval", approval(OFTEN)))
    last, poll = view.days[-1], view.polls[0]
    assert (last.date, dict(last.shares), last.net) == ("2026-10-01", {"approve": 42, "disapprove": 53}, -11)
    assert last.low["approve"] < 42 < last.high["approve"]
    assert (poll.sponsor, poll.url, poll.sample_size, poll.end_date) == (
        "Sponsor A",
        "https://example.org/poll",
        1000,
        day(118),
    )
    assert sum(each.weight for each in view.polls) == pytest.approx(1, abs=1e-3)


def test_earlier_presidents_are_shown_on_the_same_day_of_their_terms():
    view = tracker_view(tracked("approval", approval(OFTEN)))
    earlier = {each.term_start: each for each in view.earlier_presidents}
    assert view.heading.day_of_term == 619
    assert (earlier["2021-01-20"].president, earlier["2021-01-20"].date) == ("Joe Biden", "2022-10-01")
    assert earlier["2017-01-20"].net < 0 < earlier["2001-01-20"].net
    assert "1973-01-20" not in earlier  # Nixon had resigned by then


def test_too_few_polls_are_listed_with_no_line():
    view = tracker_view(tracked("approval", approval(OFTEN), approval([50, 60], unit="OH")), "Ohio")
    assert (len(view.days), [(poll.weight, dict(poll.adjusted)) for poll in view.polls]) == (0, [(0, {})] * 2)


def test_no_polls_at_all_is_an_error_that_says_what_to_import():
    with pytest.raises(TooLittleDataError, match=r"no polls to track.*import some first"):
        tracked("primary", primary([200], {ASH: 30, ELM: 20}))


def test_a_poll_counts_from_the_day_on_which_its_embargo_lifts():
    held = approval([100], 46, 49, pollster="Pollster Z", embargo_until=pd.Timestamp("2026-09-21 03:00"))
    plain, found = (
        days(tracked("approval", approval(OFTEN))),
        days(tracked("approval", approval(OFTEN), held)),
    )
    assert (
        min(each for each in found if found[each] != plain[each]) == "2026-09-20"
    )  # still the 20th in New York


def test_a_later_version_a_copy_and_a_later_rating_change_no_earlier_day():
    rows = [
        approval(OFTEN, [40 + number % 6 for number in range(60)], population="rv"),
        approval([60], 30, 60, released=pd.Timestamp(day(100))),
        approval([61], 40, 53, population="rv", released=pd.Timestamp(day(100))),
    ]
    ratings = RATINGS.conform(
        pd.DataFrame({"pollster": ["Pollster A"], "released": day(95), "score": 100, "bias": 0})
    )
    early = days(tracked("approval", *rows, as_of=date.fromisoformat(day(90)), ratings=ratings))
    whole = tracked("approval", *rows, ratings=ratings)
    assert early.items() <= days(whole).items()
    assert len(tracker_view(whole).polls) == 60


def test_the_order_of_the_rows_does_not_matter():
    rows = approval([number // 3 for number in range(90)], [38 + number % 7 for number in range(90)])
    assert tracked("approval", rows) == tracked("approval", rows.sample(frac=1, random_state=0))


def test_the_desks_corrections_apply():
    good, bad = approval(OFTEN), approval([119], 47, 48, pollster="Pollster Z")
    poll_id, plain = bad["poll_id"][0], today(tracked("approval", good, bad))
    assert plain["approve"] > 42.1
    for correction in (Retract(poll_id, kind="approval"), Exclude("Pollster Z")):
        assert today(tracked("approval", good, bad, corrections=[correction]))["approve"] == 42
    assert (
        42
        < today(tracked("approval", good, bad, corrections=[Grade("Pollster Z", 0)]))["approve"]
        < plain["approve"]
    )
    amend = Amend(matchup([118])["poll_id"][0].replace("A", "F"), ASH, BIRCH, dem=50)
    assert tracker_view(tracked("general", matchup(OFTEN), corrections=[amend])).polls[0].shares[ASH] == 50


def test_shares_are_as_polled_with_third_candidates():
    report = tracked("general", matchup(OFTEN, dem=44.1, rep=41.6, others={CEDAR: 9, FIR: 1}))
    assert today(report) == {ASH: 44.1, BIRCH: 41.6, CEDAR: 9, FIR: 1}


def test_polls_without_a_sizeable_third_candidate_are_read_as_if_they_had_offered_him():
    offered = matchup(OFTEN, dem=44, rep=42, others={CEDAR: 10})
    report = tracked("general", offered, matchup(range(1, 120, 2), dem=47, rep=45, sample_size=900))
    assert today(report) == {ASH: 44, BIRCH: 42, CEDAR: 10}
    assert dict(tracker_view(report).polls[0].adjusted) == {ASH: 44, BIRCH: 42}


def test_a_third_candidates_line_ends_with_the_campaign_and_is_absent_off_the_ballot():
    entries = (
        ThirdCandidate(CEDAR, date(2026, 1, 1), off_ballot=("OH",)),
        ThirdCandidate(CEDAR, date(2026, 9, 1), withdrawn=True),
    )
    rows = [matchup(OFTEN, dem=44, rep=42, others={"Cedar": 10}, unit=unit) for unit in ("US", "OH")]
    report = tracked("general", *rows, cycle=replace(CYCLE, third_candidates=entries))
    assert days(report)["2026-08-31"] == {ASH: 44, BIRCH: 42, CEDAR: 10}
    assert days(report)["2026-09-01"] == days(report, "OH")["2026-08-31"] == {ASH: 47, BIRCH: 45}


def open_race():
    return (
        matchup(OFTEN),
        matchup(range(0, 120, 6), ELM, dem=42),
        matchup(range(1, 120, 9), "", "", dem=49),
        matchup([90], FIR),
    )


def test_before_the_nominations_each_matchup_and_the_generic_one_are_tracked_apart():
    report = tracked("general", *open_race())
    found = {each.question: dict(each.latest.shares) for each in tracker_view(report).questions}
    assert found == {
        "candidate-ash-vs-candidate-birch": {ASH: 47, BIRCH: 44},
        "candidate-elm-vs-candidate-birch": {ELM: 42, BIRCH: 44},
        "generic": {"Generic Democrat": 49, "Generic Republican": 44},
        "candidate-fir-vs-candidate-birch": {},
    }
    assert today(report) == {ASH: 47, BIRCH: 44}
    with pytest.raises(NotFoundError, match="generic"):
        tracker_view(report, question="nobody")


@pytest.mark.parametrize("how", ["nominated", "struck"])
def test_each_day_shows_the_matchup_that_led_on_that_day(how):
    since = date(2026, 9, 1)
    change = (
        {"cycle": CYCLE.with_ticket(Ticket("dem", since, ELM))}
        if how == "nominated"
        else {"corrections": [Strike(ASH, since)]}
    )
    report = tracked("general", *open_race(), **change)
    assert (days(report)["2026-08-31"], days(report)["2026-09-01"]) == (
        {ASH: 47, BIRCH: 44},
        {ELM: 42, BIRCH: 44},
    )
    assert [each.superseded for each in report.questions if "ash" in each.id] == [True]


def test_someone_who_cannot_be_elected_is_in_no_matchup_and_no_field():
    general = tracked("general", matchup(OFTEN, rep_candidate="Donald Trump"), matchup(range(1, 20, 2)))
    assert [each.id for each in general.questions] == ["candidate-ash-vs-candidate-birch"]
    with_him, without = {"Donald Trump": 55, BIRCH: 20, FIR: 10}, {BIRCH: 50, FIR: 25}
    assert (
        today(tracked("primary", primary(OFTEN, with_him, "rep"), primary(OFTEN, without, "rep"))) == without
    )


def test_candidates_enter_and_leave_a_primary():
    report = tracked(
        "primary",
        primary(range(0, 40, 2), {ASH: 40, ELM: 30}),
        primary(range(40, 120, 2), {ASH: 40, FIR: 20}),
    )
    found = days(report)
    assert [
        min(each for each in found if FIR in found[each]),
        max(each for each in found if ELM in found[each]),
    ] == [day(45), day(52)]
    assert today(report) == {ASH: 40, FIR: 20}


def test_a_candidate_whom_one_poll_omits_is_not_read_as_zero():
    report = tracked(
        "primary",
        primary(OFTEN, {ASH: 40, ELM: 30, FIR: 9}),
        primary([119], {ASH: 40, ELM: 30}, sample_size=700),
    )
    assert today(report)[FIR] == 9


def test_a_struck_candidate_leaves_on_the_day():
    found = days(
        tracked("primary", primary(OFTEN, {ASH: 40, ELM: 30}), corrections=[Strike("Elm", date(2026, 9, 1))])
    )
    assert (list(found["2026-09-01"]), found["2026-08-31"][ELM]) == ([ASH], 30)


def test_a_head_to_head_is_listed_but_is_no_poll_of_the_field():
    field = {ASH: 30, ELM: 20, FIR: 10, CEDAR: 5, BIRCH: 5}
    report = tracked("primary", primary(OFTEN, field), primary([119], {ASH: 55, ELM: 45}))
    newest = tracker_view(report).polls[0]
    assert (today(report), newest.partial_field, newest.weight) == (field, True, 0)


def test_both_parties_are_shown_together_or_alone_under_one_spelling():
    rows = (
        primary(range(0, 60, 2), {ASH: 40, ELM: 30}),
        primary(range(60, 120, 2), {"Ash": 40, "C. Elm-Tree": 30}),
    )
    report = tracked(
        "primary", *rows, primary(OFTEN, {BIRCH: 50, ELM: 5}, "rep"), corrections=[Alias("C. Elm-Tree", ELM)]
    )
    assert today(report, question="dem") == {ASH: 40, ELM: 30}
    assert today(report) == {ASH: 40, f"{ELM} (D)": 30, BIRCH: 50, f"{ELM} (R)": 5}


def test_a_name_that_is_offered_now_and_then_never_enters():
    stray = primary([11, 45, 81, 115], {ASH: 40, ELM: 30, FIR: 9})
    assert not any(
        FIR in shares
        for shares in days(tracked("primary", primary(OFTEN, {ASH: 40, ELM: 30}), stray)).values()
    )
