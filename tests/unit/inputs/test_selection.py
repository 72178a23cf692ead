"""Which polls count, and for how much. Every figure is made up."""

import math
from datetime import date

import numpy as np
import pandas as pd
import pytest

from ballotcast.election.cycles import Ticket, built_in_cycle
from ballotcast.errors import InputError, NotFoundError
from ballotcast.inputs.correction_checks import check_correction
from ballotcast.inputs.corrections import Alias, Amend, Exclude, Grade, Retract
from ballotcast.inputs.kinds import NOMINATIONS, POLLS, RATINGS
from ballotcast.inputs.names import candidate_key, pollster_key
from ballotcast.inputs.pairings import pairings
from ballotcast.inputs.pollsters import UNGRADED_SCORE
from ballotcast.inputs.selection import ASSUMED_SAMPLE_SIZE, select_polls
from ballotcast.inputs.surveys import fresh_shares
from tests.poll_files import on, poll, read

CYCLE = built_in_cycle(2020)
OPEN_RACE = built_in_cycle(2028)
EARLY = date(2027, 6, 1)


def table(*rows, year=2020):
    reading = read(*rows, year=year)
    assert not reading.rejected
    return POLLS.conform(reading.rows)


def select(polls, *corrections, cycle=CYCLE, as_of=None, **tables):
    selection = select_polls(cycle, as_of or cycle.election_day, {"polls": polls, **tables}, corrections)
    assert sorted([*selection.counted.index, *selection.left_out.index]) == sorted(polls.index)
    return selection


def counted(column, polls, *corrections, **options):
    return select(polls, *corrections, **options).counted.sort_index()[column].tolist()


def rows_of(kind, *rows):
    return kind.conform(pd.DataFrame(rows, columns=list(kind.columns)))


@pytest.mark.parametrize(
    ("key", "same", "other"),
    [
        (pollster_key, ["Hart Research", "Garin-Hart-Yang", "GARIN HART YANG (D)"], "NBC/WSJ"),
        (pollster_key, ["Ipsos", "Reuters/Ipsos", "Ipsos / Reuters"], "Reuters"),
        (pollster_key, ["NYT/Siena", "Siena College/The New York Times Upshot"], "Siena College"),
        (pollster_key, ["Selzer & Co.", "Selzer & Company", "Selzer"], "Pollster A"),
        (candidate_key, ["Joe Biden", "JOSEPH R BIDEN", "Joseph R. Biden, Jr.", "Biden, Joe"], "Jill Biden"),
        (candidate_key, ["Donald Trump", "President Donald J. Trump (R)"], "Donald Trump Jr."),
        (candidate_key, ["JD Vance", "J.D. Vance"], "Generic Republican"),
    ],
)
def test_spellings_of_one_name_share_a_key(key, same, other):
    assert len(set(map(key, same))) == 1
    assert key(other) != key(same[0])


def test_likely_voters_and_then_the_fuller_ballot_count():
    polls = table(poll(population="a"), poll(population="rv", other=3), poll(dem=47), poll(dem=45, other=4))
    selection = select(polls)
    (row,) = selection.counted.itertuples()
    assert (row.dem, row.margin, row.undecided, row.credit) == (45, pytest.approx(100 / 89), 11, 1)
    assert all("another version" in reason for reason in selection.left_out)


def test_a_version_with_no_size_is_kept_and_borrows_one():
    polls = table(
        poll(sample_size=""), poll(population="rv", sample_size=800), poll(state="OH", sample_size="")
    )
    assert counted("population", polls) == ["lv", "lv"]
    assert counted("sample_size", polls) == [800, ASSUMED_SAMPLE_SIZE]


def test_a_copy_dated_a_day_later_counts_once_with_all_its_versions():
    polls = table(on(1, 3, population="rv", sponsored="yes"), on(2, 4, population="rv"), on(2, 4, dem=47))
    assert counted("dem", polls) == [47]
    assert counted("sponsored", polls) == [True]


def test_a_steady_series_is_not_merged_into_one_poll():
    assert sum(counted("credit", table(*(on(day, day + 2, tracking="yes") for day in range(1, 11))))) == (
        pytest.approx(12 / 3)
    )
    assert sum(counted("credit", table(*(on(day, day + 2) for day in range(1, 11))))) == pytest.approx(4)


@pytest.mark.parametrize("tracking", ["yes", ""])
def test_shared_interviews_count_once(tracking):
    polls = table(on(1, 3, tracking=tracking), on(2, 4, dem=46, tracking=tracking), on(2, 4, state="OH"))
    assert counted("credit", polls) == pytest.approx([1 / 3, 1, 1])


def test_fresh_interviews_sum_to_each_days_busiest_wave():
    random = np.random.default_rng(1)
    series, start = random.integers(0, 3, 60), random.integers(0, 40, 60)
    end, sizes = start + random.integers(0, 8, 60), random.uniform(300, 2000, 60)
    rates = sizes / (end - start + 1)
    interviews = sum(
        rates[(series == one) & (start <= day) & (day <= end)].max(initial=0)
        for one in range(3)
        for day in range(50)
    )
    assert fresh_shares(series, start, end, sizes) @ sizes == pytest.approx(interviews)


def test_sponsored_polls_count_for_less_and_can_be_excluded_by_rule():
    polls = table(poll(sponsored="yes"), poll(state="OH"), poll(pollster="Pollster B", sponsored="yes"))
    assert counted("credit", polls) == [0.5, 1, 0.5]
    assert counted("unit", polls, Exclude()) == ["OH"]
    assert counted("pollster", polls, Exclude("pollster a", sponsored_only=True)) == [
        "Pollster A",
        "Pollster B",
    ]
    assert counted("pollster", polls, Exclude("Pollster A")) == ["Pollster B"]


def test_bidens_polls_never_count_for_harris():
    def dated(end, dem, **names):
        return poll(start_date=end, end_date=end, dem=dem, **names)

    polls = table(
        dated("2024-01-10", 41),
        dated("2024-07-10", 42),
        dated("2024-07-11", 43, dem_candidate="Harris"),
        dated("2024-07-25", 44),
        dated("2024-07-26", 45, dem_candidate="JOSEPH R BIDEN"),
        year=2024,
    )
    cycle = built_in_cycle(2024)
    assert counted("dem", polls, cycle=cycle, as_of=date(2024, 7, 20)) == [41, 42]
    assert counted("dem", polls, cycle=cycle) == [43, 44]


def hypotheticals():
    def asked(dem, share, **changes):
        survey = {"state": "US", "start_date": "2027-03-01", "end_date": "2027-03-03"} | changes
        return poll(dem_candidate=dem, rep_candidate="Candidate Z", dem=share, **survey)

    later = {"pollster": "Pollster B", "start_date": "2027-04-01", "end_date": "2027-04-02"}
    return table(
        asked("Candidate A", 44),
        asked("Candidate B", 45),
        asked("Candidate C", 46),
        asked("Candidate A", 56, **later),
        year=2028,
    )


def test_before_the_nomination_a_surveys_pairings_share_one_poll():
    assert counted("credit", hypotheticals(), cycle=OPEN_RACE, as_of=EARLY) == pytest.approx(
        [1 / 3] * 3 + [1]
    )


def test_pairings_count_by_the_latest_chances_and_the_unlisted_share_the_rest():
    chances = rows_of(
        NOMINATIONS,
        ("dem", "Candidate A", "2027-01-01", 10),
        ("dem", "Candidate A", "2027-05-01", 60),
        ("dem", "Candidate A", "2027-07-01", 5),
        ("dem", "Candidate B", "2027-01-01", 30),
    )
    credit = counted("credit", hypotheticals(), cycle=OPEN_RACE, as_of=EARLY, nominations=chances)
    assert credit == pytest.approx([0.6, 0.3, 0.1, 0.6])


def test_a_trial_ticket_counts_its_own_pairing_whole():
    trial = OPEN_RACE.with_ticket(Ticket("dem", EARLY, "Candidate B"))
    assert counted("dem", hypotheticals(), cycle=trial, as_of=EARLY) == [45]
    assert counted("credit", hypotheticals(), cycle=trial, as_of=EARLY) == [1]
    renamed = OPEN_RACE.with_ticket(Ticket("dem", EARLY, "Candidate D"))
    assert counted(
        "dem", hypotheticals(), Alias("Candidate C", "Candidate D"), cycle=renamed, as_of=EARLY
    ) == [46]


def test_pairings_are_listed_with_recency_weighted_national_averages():
    first, second, _ = pairings(OPEN_RACE, EARLY, {"polls": hypotheticals()})
    assert (first.dem_candidate, first.polls, first.latest) == ("Candidate A", 2, date(2027, 4, 2))
    assert first.margin == pytest.approx((0.5 * 0 + 12) / 1.5)
    assert (second.dem_candidate, second.rep_candidate) == ("Candidate B", "Candidate Z")
    (state_only,) = pairings(CYCLE, CYCLE.election_day, {"polls": table(poll())})
    assert state_only.dem_candidate == "Joe Biden"
    assert math.isnan(state_only.margin)


def test_the_rating_is_the_latest_published_unless_the_desk_grades():
    ratings = rows_of(
        RATINGS,
        ("Pollster A Inc.", "2018-01-01", 60, 1.5),
        ("Pollster A", "2020-01-01", 80, np.nan),
        ("Pollster A", "2021-01-01", 10, -3),
    )
    polls = table(poll(), poll(pollster="Pollster B"))
    assert counted("score", polls, ratings=ratings) == [80, UNGRADED_SCORE]
    assert counted("bias", polls, ratings=ratings) == [1.5, 0]
    grades = Grade("Pollster A", 20, -1), Grade("Pollster A", 30)
    assert counted("score", polls, *grades, ratings=ratings) == [30, UNGRADED_SCORE]
    assert counted("bias", polls, *grades, ratings=ratings) == [-1, 0]


def test_an_alias_joins_two_pollsters_polls_and_rating():
    ratings = rows_of(RATINGS, ("Pollster A", "2019-01-01", 80, 0), ("Pollster B", "2020-01-01", 30, 0))
    polls = table(poll(population="rv"), poll(pollster="Pollster B", dem=47))
    joined = select(polls, Alias("Pollster B", "Pollster A"), ratings=ratings).counted
    assert joined[["pollster", "dem", "score"]].to_numpy().tolist() == [["Pollster A", 47, 80]]


@pytest.mark.parametrize("named", [0, 1])
def test_a_correction_to_either_copy_holds_for_both(named):
    polls = table(on(1, 3), on(2, 4), poll(state="OH", dem=40))
    poll_id = polls["poll_id"][named]
    assert counted("dem", polls, Retract(poll_id)) == [40]
    assert counted("dem", polls, Amend(poll_id, "", "", dem=45), Amend(poll_id, "", "", dem=46)) == [46, 40]
    assert polls["dem"].tolist() == [48, 48, 40]


def test_an_amended_unit_moves_every_version_and_a_later_end_hides_the_poll():
    polls = table(poll(), poll(population="rv"))
    poll_id = polls["poll_id"][0]
    assert counted("unit", polls, Amend(poll_id, "", "", unit="OH")) == ["OH"]
    later = Amend(poll_id, "", "", end_date=date(2020, 10, 12))
    assert counted("unit", polls, later, as_of=date(2020, 10, 11)) == []
    assert counted("end_date", polls, later) == [pd.Timestamp("2020-10-12")]


def test_corrections_about_what_is_absent_change_nothing():
    absent = (
        Retract("x"),
        Amend("x", "", "", dem=1),
        Exclude("Pollster Z"),
        Grade("Pollster Z", 1),
        Alias("y", "z"),
    )
    pd.testing.assert_frame_equal(select(table(poll()), *absent).counted, select(table(poll())).counted)
    assert select(POLLS.empty(), *absent).counted.empty


def test_the_order_of_the_rows_changes_nothing():
    random = np.random.default_rng(2)
    rows = [
        on(day, day + days, pollster=name, population=people, dem=dem)
        for day, days, name, people, dem in zip(
            random.integers(1, 20, 80),
            random.integers(0, 4, 80),
            random.choice(["Pollster A", "POLLSTER A", "Pollster B"], 80),
            random.choice(["lv", "rv"], 80),
            random.integers(46, 49, 80),
            strict=True,
        )
    ]
    forwards, backwards = (select(POLLS.conform(read(*order).rows)).counted for order in (rows, rows[::-1]))
    pd.testing.assert_frame_equal(
        forwards.reset_index(drop=True), backwards.reset_index(drop=True), check_exact=True
    )


STORED = table(poll())
STORED_ID = STORED["poll_id"][0]


@pytest.mark.parametrize(
    ("correction", "error", "message"),
    [
        (Retract("x"), NotFoundError, "no poll 'x'"),
        (Amend(STORED_ID, "Candidate B", "", dem=46), NotFoundError, "no such matchup"),
        (Amend(STORED_ID, "", ""), InputError, "nothing to amend"),
        (Amend(STORED_ID, "", "", dem=70), InputError, "more than 100"),
        (Amend(STORED_ID, "", "", dem=0.46), InputError, "fraction"),
        (Amend(STORED_ID, "", "", sample_size=math.nan), InputError, "must be a number"),
        (Amend(STORED_ID, "", "", sample_size=0), InputError, "sample size"),
        (Amend(STORED_ID, "", "", unit="Guam"), InputError, "unknown state"),
        (Amend(STORED_ID, "", "", population="all"), InputError, "unknown population"),
        (Amend(STORED_ID, "", "", end_date=date(2020, 9, 1)), InputError, "starts after"),
        (Exclude("Pollster Z"), NotFoundError, "Pollster Z"),
        (Grade("Pollster A", 101), InputError, "score"),
        (Grade("Pollster A", 50, math.inf), InputError, "bias"),
        (Alias("Pollster C", "Pollster B"), InputError, "loop"),
        (Alias("", "Pollster B"), InputError, "both"),
    ],
)
def test_an_impossible_correction_is_refused(correction, error, message):
    with pytest.raises(error, match=message):
        check_correction(correction, {"polls": STORED}, CYCLE, [Alias("Pollster B", "Pollster C")])


def test_sound_corrections_pass_their_check_and_take_effect():
    sound = [
        Alias("Pollster A", "Pollster B"),
        Grade("Pollster B", 90),
        Amend(STORED_ID, "", "", dem=46),
        Exclude(),
    ]
    for number, correction in enumerate(sound):
        check_correction(correction, {"polls": STORED}, CYCLE, sound[:number])
    assert select(STORED, *sound).counted[["pollster", "score", "dem"]].to_numpy().tolist() == [
        ["Pollster B", 90, 46]
    ]
