"""A poll is shown under its source's name, and counted under its rating's. Every poll here is made up."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.inputs.corrections import Alias, Amend, Exclude, Grade
from ballotcast.inputs.kinds import APPROVAL, POLLS, RATINGS
from ballotcast.inputs.ledger import Imported
from ballotcast.inputs.pollster_names import taken_by
from ballotcast.inputs.pollsters import known_pollsters
from ballotcast.inputs.row_lists import listed, matching
from ballotcast.inputs.selection import as_stated, select
from ballotcast.snapshot import take_snapshot
from ballotcast.sources.import_plan import plan_import
from ballotcast.sources.readers import read_input
from ballotcast.sources.reading import Reading
from ballotcast.trackers.report import track
from ballotcast.wire.pollsters import encode_pollsters
from ballotcast.wire.tables import decode_snapshot, encode_snapshot
from tests.made_up_inputs import NOW, InputDesk, correction
from tests.made_up_surveys import EMPTY, store, surveys

CYCLE, DAY = built_in_cycle(2028), date(2026, 10, 1)
OWN = ["Ward Firm", "Institute B", "Institute B", "INSTITUTE B", "Pollster C"]
RATED = ["Institute B", "Institute B", "", "", ""]


def snapshot(*corrections, own=OWN, rated=RATED):
    def table(kind, shares):
        lines = [f"pollster,pollster_rating_name,state,start_date,end_date,sample_size,population,{shares}"]
        lines += [
            f"{name},{rating},US,2026-0{month}-01,2026-0{month}-03,{900 + month},rv,{40 + month},45"
            for month, (name, rating) in enumerate(zip(own, rated, strict=True), 1)
        ]
        return read_input(kind, "\n".join(lines).encode(), CYCLE).rows

    ratings = read_input(RATINGS, b"pollster,score,released\nInstitute B,90,2025-01-01", CYCLE).rows
    tables = {
        POLLS.name: table(POLLS, "dem,rep"),
        APPROVAL.name: table(APPROVAL, "approve,disapprove"),
        RATINGS.name: ratings,
    }
    return decode_snapshot(encode_snapshot(take_snapshot(CYCLE, tables, DAY, corrections)))


def shown(taken):
    """The names, oldest poll first, which must be the same for the forecast and for both trackers."""
    names = as_stated(taken.polls).sort_values("end_date")["pollster"].tolist()
    for tracker in ("approval", "general"):
        assert [poll.pollster for poll in track(tracker, taken).questions[0].areas[0].polls][::-1] == names
    return names


def test_readers_get_the_sources_name_while_the_models_get_one_rated_pollster():
    taken = snapshot()
    assert shown(taken) == OWN
    polls = taken.polls.sort_values("end_date")
    assert polls["pollster"].tolist() == ["Institute B"] * 4 + ["Pollster C"]
    assert polls["score"].tolist() == [90] * 4 + [54]


@pytest.mark.parametrize("name", ["ward firm", "Institute B"])
def test_the_desk_can_grade_a_pollster_by_either_name(name):
    graded = snapshot(Grade(name, 20))
    assert sorted(graded.polls["score"]) == [20] * 4 + [54]
    assert known_pollsters(graded.tables, DAY, graded.corrections)[0].score == 20


@pytest.mark.parametrize("aliases", [(), (Alias("Wrad Firm", "Ward Firm"),)])
@pytest.mark.parametrize(("name", "left"), [("ward firm", OWN[1:]), ("Institute B", ["Pollster C"])])
def test_excluding_a_sources_name_spares_the_others_who_share_its_rating(name, left, aliases):
    taken = snapshot(Exclude(name), *aliases)
    assert shown(taken) == left
    assert taken_by(taken[POLLS], name, aliases).sum() == len(OWN) - len(left)
    assert known_pollsters(taken.tables, DAY, taken.corrections)[0].excluded == (len(left) == 1)


def test_an_alias_renames_only_the_polls_that_came_under_its_spelling():
    assert shown(snapshot(Alias("Pollster C", "Institute B"))) == [*OWN[:4], "Institute B"]
    assert shown(snapshot(Alias("Ward Firm", "The Ward Poll"))) == ["The Ward Poll", *OWN[1:]]
    assert shown(snapshot(Alias("Institute B", "B Poll"))) == ["Ward Firm", *["B Poll"] * 3, "Pollster C"]


def test_an_alias_to_a_sources_name_takes_its_rating():
    assert snapshot(Alias("Pollster C", "Ward Firm")).polls["score"].tolist() == [90] * 5


def test_joining_a_sources_name_to_its_rating_leaves_an_earlier_alias_standing():
    taken = snapshot(Alias("Institute B", "Pollster C"), Alias("Ward Firm", "Institute B"))
    assert set(taken.polls["pollster"]) == {"Pollster C"}


def stored_under_the_ratings_name(**columns):
    """A poll as its source sends it, and holdings that have it as release 0.2.0 stored it."""
    sent = surveys(POLLS, pollster="Ward Firm", rated_as="Institute B", source_id="9001", **columns)
    return sent, store(EMPTY, POLLS, sent.assign(pollster="Institute B", rated_as=""), NOW)[0]


def counted(holdings):
    tables, corrections = holdings.for_readers(NOW.date(), NOW)
    return select(POLLS, CYCLE, NOW.date(), tables, corrections).counted


def test_a_poll_stored_under_the_ratings_name_is_revised_and_keeps_the_desks_corrections():
    sent, holdings = stored_under_the_ratings_name(unit="CA", dem=34, rep=60)
    reading = Reading(sent.assign(line=2), (), "plain")
    part = plan_import(POLLS, reading, holdings, NOW).parts[0]
    assert part.changes.outcomes.tolist() == ["changed"]
    ledger = holdings.ledger.with_imports([Imported(2, {POLLS.name: part.intake.rows}, NOW)])
    rules = (Grade("Institute B", 20), Amend(sent["poll_id"][0], row_id=POLLS.row_ids(sent)[0], dem=35))
    holdings = replace(holdings, ledger=ledger, corrections=rules)
    assert counted(holdings)[["pollster", "score", "dem"]].to_numpy().tolist() == [["Ward Firm", 20, 35]]
    assert counted(replace(holdings, corrections=(Exclude("Institute B"),))).empty


def test_a_new_name_for_the_public_figures_does_not_undo_an_embargoed_revision():
    sent, holdings = stored_under_the_ratings_name()
    holdings, _ = store(holdings, POLLS, sent.assign(dem=47), NOW, NOW + timedelta(1))
    assert store(holdings, POLLS, sent, NOW)[0].in_force(POLLS)["dem"].tolist() == [47]


def test_only_the_source_that_gave_a_ratings_name_takes_it_back():
    sent, _ = stored_under_the_ratings_name()
    holdings, _ = store(EMPTY, POLLS, sent, NOW)
    for source_id, kept in (("", "Institute B"), ("other", "Institute B"), ("9001", "")):
        after, _ = store(holdings, POLLS, sent.assign(rated_as="", source_id=source_id), NOW)
        assert after.in_force(POLLS)["rated_as"].tolist() == [kept]


def test_the_desk_is_told_which_names_share_a_rating():
    desk = InputDesk()
    desk.add(pollster=OWN[:2], rated_as=["Institute B", ""], end_date=["2027-03-03", "2027-04-03"])
    holdings = desk.inputs.holdings
    assert [list(each.source_names) for each in encode_pollsters(holdings, NOW)] == [["Ward Firm"]]
    assert len(matching(listed(POLLS, holdings, NOW), "Institute B")) == 2

    def told(**action):
        return str(desk.check(correction(**action)))

    assert "polls of Institute B, which" in told(grade={"pollster": "Ward Firm", "score": 20})
    assert "polls of Ward Firm, which" in told(exclude={"pollster": "Institute B"})
    assert "Institute B" not in told(exclude={"pollster": "Ward Firm"})


def test_a_snapshot_without_rating_names_has_no_column_for_them():
    assert b"rated_as" in encode_snapshot(snapshot())
    assert b"rated_as" not in encode_snapshot(snapshot(rated=[""] * 5))
