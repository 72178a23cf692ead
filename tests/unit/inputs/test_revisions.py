"""What imports change, with made-up polls."""

from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from ballotcast.errors import InputError
from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.revisions import find_changes, is_partly_embargoed
from tests.made_up import poll_rows
from tests.made_up_surveys import EMPTY, store

NOW = datetime(2020, 11, 1, 15, tzinfo=UTC)
HOUR = timedelta(hours=1)


def imported(stored, rows, now=NOW, embargo=None):
    holdings, changes = store(stored, POLLS, rows, now, embargo)
    return holdings, tuple((changes.outcomes == each).sum() for each in ("new", "changed", "unchanged"))


def seen(stored, when):
    return stored.tables(when)["polls"]["dem"].tolist()


def test_an_import_tells_new_from_changed_from_unchanged():
    stored, counts = imported(EMPTY, poll_rows(unit=["OH", "PA"], sample_size=[800, None]))
    assert counts == (2, 0, 0)
    stored, counts = imported(
        stored, poll_rows(unit=["OH", "PA", "WI"], sample_size=[800, None, 500], dem=[46, 48, 50])
    )
    assert counts == (1, 1, 1)
    assert sorted(seen(stored, NOW)) == [46, 48, 50]


def test_a_revision_under_embargo_leaves_the_public_one_standing():
    stored, _ = imported(EMPTY, poll_rows(dem=48))
    stored, _ = imported(stored, poll_rows(dem=44), embargo=NOW + HOUR)
    assert (seen(stored, NOW), seen(stored, NOW + HOUR)) == ([48], [44])


def test_an_embargo_on_a_file_does_not_hide_its_polls_that_are_already_public():
    stored, _ = imported(EMPTY, poll_rows(dem=48))
    stored, counts = imported(stored, poll_rows(unit=["US", "OH"], dem=[48, 41]), embargo=NOW + HOUR)
    assert (counts, seen(stored, NOW)) == ((1, 0, 1), [48])


def test_a_file_that_names_no_embargo_lifts_none_even_for_another_version():
    stored, _ = imported(EMPTY, poll_rows(), embargo=NOW + HOUR)
    for rows in (poll_rows(), poll_rows(dem=45), poll_rows(population="rv")):
        stored, _ = imported(stored, rows)
        assert seen(stored, NOW) == []
    assert seen(stored, NOW + HOUR) == [45, 48]


def test_an_embargo_can_be_moved_either_way():
    stored, _ = imported(EMPTY, poll_rows(), embargo=NOW + HOUR)
    later, counts = imported(stored, poll_rows(), embargo=NOW + 3 * HOUR)
    assert (counts, seen(later, NOW + 2 * HOUR), seen(later, NOW + 3 * HOUR)) == ((0, 1, 0), [], [48])
    assert seen(imported(stored, poll_rows(), embargo=NOW)[0], NOW) == [48]


def test_an_old_files_own_embargo_does_not_undo_a_postponement():
    rows = poll_rows(embargo_until=pd.Timestamp("2020-11-01 16:00"))
    stored, _ = imported(imported(EMPTY, rows)[0], rows, embargo=NOW + 5 * HOUR)
    stored, counts = imported(stored, rows, NOW + 2 * HOUR)
    assert (counts, seen(stored, NOW + 4 * HOUR), seen(stored, NOW + 5 * HOUR)) == ((0, 0, 1), [], [48])


def test_a_poll_that_ends_today_counts_today_and_is_unchanged_tomorrow():
    rows = poll_rows(end_date="2020-11-01")
    stored, _ = imported(EMPTY, rows)
    assert stored.revisions(POLLS)["released"].tolist() == [pd.Timestamp("2020-11-01")]
    assert imported(stored, rows, NOW + 24 * HOUR)[1] == (0, 0, 1)


def test_a_postponed_embargo_holds_for_versions_that_were_not_sent_again():
    stored, _ = imported(EMPTY, poll_rows(population="rv", dem=41), embargo=NOW + HOUR)
    stored, _ = imported(stored, poll_rows(), embargo=NOW + HOUR)
    stored, counts = imported(stored, poll_rows(), embargo=NOW + 3 * HOUR)
    assert (counts, seen(stored, NOW + 2 * HOUR)) == ((0, 1, 0), [])
    assert sorted(seen(stored, NOW + 3 * HOUR)) == [41, 48]


def test_a_file_that_still_has_the_public_figures_does_not_undo_a_waiting_revision():
    stored, _ = imported(EMPTY, poll_rows(dem=48))
    stored, _ = imported(stored, poll_rows(dem=44), embargo=NOW + HOUR)
    stored, counts = imported(stored, poll_rows(dem=48))
    assert (counts, seen(stored, NOW), seen(stored, NOW + HOUR)) == ((0, 0, 1), [48], [44])


def test_a_poll_revised_after_its_embargo_stays_out_of_the_days_before_it():
    stored, _ = imported(EMPTY, poll_rows(), embargo=NOW + HOUR)
    stored, _ = imported(stored, poll_rows(dem=45), NOW + 2 * HOUR)
    assert (seen(stored, NOW), seen(stored, NOW + 2 * HOUR)) == ([], [45])


def test_an_embargo_that_has_passed_is_refused_unless_it_publishes_nothing_new():
    with pytest.raises(InputError, match="M ET, has passed"):
        imported(EMPTY, poll_rows(), embargo=NOW - HOUR)
    stored, _ = imported(EMPTY, poll_rows(), embargo=NOW + HOUR)
    assert imported(stored, poll_rows(), NOW + 2 * HOUR, embargo=NOW + HOUR)[1] == (0, 0, 1)


def test_an_embargo_that_comes_too_late_is_counted_and_not_reported_as_in_force():
    stored, _ = imported(EMPTY, poll_rows())
    counts = [
        find_changes(POLLS, stored.revisions(POLLS), poll_rows(), NOW, time).already_public
        for time in (NOW + HOUR, None)
    ]
    assert counts == [1, 0]
    assert (
        find_changes(POLLS, stored.revisions(POLLS), poll_rows(), NOW, NOW + HOUR)
        .incoming["embargo_until"]
        .isna()
        .all()
    )


def test_a_poll_is_partly_embargoed_while_a_revision_of_it_waits():
    [poll_id] = poll_rows()["poll_id"]
    whole, _ = imported(EMPTY, poll_rows(), embargo=NOW + HOUR)
    part, _ = imported(imported(EMPTY, poll_rows())[0], poll_rows(dem=44), embargo=NOW + HOUR)
    cases = [(whole, NOW), (part, NOW), (part, NOW + HOUR)]
    assert [is_partly_embargoed(stored.revisions(POLLS), poll_id, now) for stored, now in cases] == [
        False,
        True,
        False,
    ]
