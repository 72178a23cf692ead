"""What stands after imports, their undoing and corrections to rows. Every figure is made up."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from ballotcast.election.cycles import Ticket
from ballotcast.errors import StateError
from ballotcast.inputs.corrections import Amend, AmendRow, Embargo, RetractRow
from ballotcast.inputs.kinds import APPROVAL, ECONOMY, POLLS, RESULTS
from ballotcast.inputs.ledger import Imported, repeats_of
from ballotcast.inputs.selection import select_polls
from ballotcast.inputs.undone_imports import check_undoing
from tests.made_up_surveys import CYCLE, DAY, EMPTY, FIGURES, store, surveys

NOW, HOUR = datetime(2027, 6, 1, 15, tzinfo=UTC), timedelta(hours=1)
EVERY_KIND = pytest.mark.parametrize("kind", FIGURES, ids=lambda kind: kind.name)


def after(kind, *files, start=EMPTY):
    for rows in files:
        start, changes = store(start, kind, rows, NOW)
    return start, changes.outcomes.tolist()


def seen(holdings, kind, column, when=NOW):
    return sorted(holdings.tables(when)[kind.name][column].tolist())


def undone(holdings, *ids, repeats=()):
    return replace(holdings, ledger=holdings.ledger.with_undone(ids, repeats))


def result(dem, unit="DE"):
    rows = pd.DataFrame(
        {"year": [2024], "unit": unit, "released": "2024-11-06", "dem": dem, "rep": 200, "votes": None}
    )
    return RESULTS.conform(rows)


@EVERY_KIND
@pytest.mark.parametrize("change", [{"unit": "OH"}, {"end_date": "2027-04-03"}])
def test_a_correction_under_the_sources_own_id_is_a_revision_of_every_version(kind, change):
    first = surveys(kind, unit="PA", source_id="7", population=["rv", "lv"])
    corrected = surveys(kind, **{"unit": "PA", "source_id": "7"} | change)
    holdings, outcomes = after(kind, first, corrected)
    assert outcomes == ["changed"]
    assert seen(holdings, kind, "poll_id") == first["poll_id"].tolist()
    for column in ("unit", "end_date"):
        assert seen(holdings, kind, column) == corrected[column].tolist() * 2
    assert after(kind, corrected, start=holdings)[1] == ["unchanged"]


@pytest.mark.parametrize(
    ("source_id", "change", "outcome"),
    [
        ("a1b2c3", {"end_date": "2027-04-03", "dem": 40}, "changed"),
        ("1", {"end_date": "2027-03-04", "dem": 40}, "changed"),
        ("1", {"end_date": "2027-04-03", "dem": 40}, "new"),
        ("a1b2c3", {"unit": "ME-2", "dem": 40}, "new"),
        ("a1b2c3", {"pollster": "Pollster B", "end_date": "2027-03-04"}, "new"),
        ("", {"end_date": "2027-04-03"}, "new"),
    ],
)
def test_an_id_that_may_name_another_poll_replaces_nothing(source_id, change, outcome):
    files = (surveys(POLLS, source_id=source_id, **{"unit": "ME"} | each) for each in ({}, change))
    assert after(POLLS, *files)[1] == [outcome]


def test_another_poll_can_take_the_place_that_a_corrected_one_has_left():
    real = surveys(POLLS, unit="PA", source_id="b", dem=50)
    holdings, outcomes = after(
        POLLS, *(surveys(POLLS, unit=unit, source_id="a") for unit in ("PA", "OH")), real
    )
    assert (outcomes, seen(holdings, POLLS, "unit")) == (["new"], ["OH", "PA"])
    assert after(POLLS, real, start=holdings)[1] == ["unchanged"]


def test_two_sources_of_one_poll_do_not_keep_replacing_each_other():
    files = (
        surveys(POLLS, source_id=name, url=name and f"https://{name}.example") for name in ("a", "b", "")
    )
    holdings, outcomes = after(POLLS, *files)
    assert (outcomes, seen(holdings, POLLS, "url")) == (["unchanged"], ["https://a.example"])


@pytest.mark.parametrize("by_the_first_release", [False, True])
def test_plain_shares_from_before_the_nomination_stay_generic(by_the_first_release):
    plain = surveys(POLLS, dem_candidate="", rep_candidate="")
    holdings, _ = store(EMPTY, POLLS, plain, NOW, open_until={"dem": date.max})
    if by_the_first_release:
        holdings = replace(
            EMPTY, ledger=EMPTY.ledger.with_imports([Imported(1, {"polls": plain}, NOW, {"dem": date.max})])
        )
    later = surveys(POLLS, dem_candidate="", rep_candidate="", unit=["US", "PA"])
    holdings, outcomes = after(POLLS, later, start=holdings)
    assert outcomes == ["unchanged", "new"]
    backdated = CYCLE.with_ticket(Ticket("dem", DAY.replace(month=1), "Candidate Alder"))
    assert select_polls(backdated, DAY, holdings.tables()).counted["unit"].tolist() == ["PA"]
    amended = select_polls(CYCLE, DAY, holdings.tables(), [Amend(plain["poll_id"][0], dem=40)]).counted
    assert sorted(amended["dem"]) == [40, 46]


def test_a_ticket_that_is_entered_ahead_of_its_day_takes_only_the_plain_polls_that_end_from_then():
    cycle = CYCLE.with_ticket(Ticket("dem", date(2027, 7, 1), "Candidate Alder"))
    plain = surveys(POLLS, dem_candidate="", end_date=["2027-05-03", "2027-07-03"])
    holdings, _ = store(EMPTY, POLLS, plain, NOW, open_until=cycle.open_until(NOW.date()))
    assert holdings.tables()["polls"]["dem_candidate"].tolist() == ["Generic Democrat", ""]


def test_undoing_an_import_restores_what_it_replaced_and_keeps_what_a_later_one_held_too():
    holdings, _ = after(RESULTS, result(285), pd.concat([result(60), result(240, "VT")]))
    assert seen(undone(holdings, 2), RESULTS, "dem") == [285]
    assert seen(undone(holdings, 1), RESULTS, "dem") == [60, 240]
    later, changes = store(holdings, RESULTS, pd.concat([result(240, "VT"), result(90, "WY")]), NOW)
    without = undone(later, 2, repeats=[repeats_of({"results": changes.repeated})])
    assert seen(without, RESULTS, "dem") == [90, 240, 285]
    assert check_undoing(later, without, 2, NOW) == 1
    assert after(RESULTS, result(60), start=without)[1] == ["changed"]


def test_undoing_a_postponement_never_puts_a_poll_on_the_air():
    holdings, _ = store(EMPTY, POLLS, surveys(POLLS), NOW, NOW + HOUR)
    holdings, _ = store(holdings, POLLS, surveys(POLLS), NOW, NOW + 5 * HOUR)
    with pytest.raises(StateError, match="would lift the embargo"):
        check_undoing(holdings, undone(holdings, 2), 2, NOW + 2 * HOUR)


def test_a_retracted_row_gives_way_to_the_one_before_and_outlasts_the_same_import_but_not_a_correction():
    holdings, _ = after(RESULTS, result(285), result(60))
    holdings = replace(holdings, row_corrections=(RetractRow("results", RESULTS.row_ids(result(60))[0]),))
    assert seen(after(RESULTS, result(60), start=holdings)[0], RESULTS, "dem") == [285]
    assert seen(after(RESULTS, result(286), start=holdings)[0], RESULTS, "dem") == [286]


def test_an_economic_figure_is_amended_under_all_its_release_dates():
    rows = pd.DataFrame({"released": ["2027-02-10", "2027-03-10"]})
    rows = ECONOMY.conform(rows.assign(series="unemployment", unit="US", period="2027-01-01", value=43))
    amend = AmendRow("economy", ECONOMY.row_ids(rows)[0], {"value": 4.3})
    assert seen(replace(after(ECONOMY, rows)[0], row_corrections=(amend,)), ECONOMY, "value") == [4.3, 4.3]


def test_a_stored_poll_is_embargoed_with_its_later_revisions_and_can_be_lifted():
    holdings, _ = after(APPROVAL, surveys(APPROVAL))
    embargo = Embargo("approval", surveys(APPROVAL)["poll_id"][0], NOW + 5 * HOUR, NOW)
    holdings, _ = store(
        replace(holdings, row_corrections=(embargo,)), APPROVAL, surveys(APPROVAL, approve=42), NOW + HOUR
    )
    assert [seen(holdings, APPROVAL, "approve", NOW + hours * HOUR) for hours in (4, 5)] == [[], [42]]
    lifted = replace(
        holdings, row_corrections=(embargo, Embargo("approval", embargo.target, *[NOW + 2 * HOUR] * 2))
    )
    assert [seen(lifted, APPROVAL, "approve", NOW + hours * HOUR) for hours in (1, 2)] == [[], [42]]


def test_a_row_that_is_not_a_poll_can_be_embargoed():
    holdings, _ = after(RESULTS, result(285), result(286))
    embargo = Embargo("results", RESULTS.row_ids(result(286))[0], NOW + HOUR, NOW)
    holdings = replace(holdings, row_corrections=(embargo,))
    assert [seen(holdings, RESULTS, "dem", when) for when in (NOW, NOW + HOUR)] == [[285], [286]]


@pytest.mark.parametrize("seed", range(3))
def test_undoing_imports_leaves_what_there_would_be_without_them(seed):
    random = np.random.default_rng(seed)
    files = [
        surveys(
            APPROVAL,
            unit=random.choice(["US", "OH", "PA", "WI"], 2, replace=False),
            approve=random.integers(41, 43, 2),
        )
        for _ in range(6)
    ]
    holdings, repeats = EMPTY, {}
    for number, rows in enumerate(files, 1):
        holdings, changes = store(holdings, APPROVAL, rows, NOW)
        repeats[number] = repeats_of({"approval": changes.repeated})
    gone = random.choice(list(repeats), 3, replace=False).tolist()
    found = undone(holdings, *gone, repeats=[rows for number, rows in repeats.items() if number not in gone])
    expected, _ = after(APPROVAL, *(rows for number, rows in enumerate(files, 1) if number not in gone))
    assert dict(found.tables()["approval"][["unit", "approve"]].to_numpy()) == dict(
        expected.tables()["approval"][["unit", "approve"]].to_numpy()
    )


def test_newer_holdings_keep_only_the_tables_that_cannot_have_changed():
    earlier, _ = after(APPROVAL, surveys(APPROVAL), start=after(RESULTS, result(285))[0])
    made = earlier.tables()
    later, _ = after(APPROVAL, surveys(APPROVAL, approve=42), start=earlier)
    later.inherit(earlier)
    assert (later.tables()["results"] is made["results"], seen(later, APPROVAL, "approve")) == (True, [42])
    for changed in (
        undone(earlier, 1),
        replace(earlier, row_corrections=(RetractRow("results", RESULTS.row_ids(result(285))[0]),)),
    ):
        changed.inherit(earlier)
        assert seen(changed, RESULTS, "dem") == []
