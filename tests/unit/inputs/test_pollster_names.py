"""A poll is shown under its source's name, and counted under its rating's. Every poll here is made up."""

from datetime import date

import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.inputs.corrections import Alias, Exclude, Grade
from ballotcast.inputs.kinds import APPROVAL, POLLS, RATINGS
from ballotcast.inputs.pollster_names import taken_by
from ballotcast.inputs.pollsters import known_pollsters
from ballotcast.inputs.selection import as_stated
from ballotcast.snapshot import take_snapshot
from ballotcast.sources.readers import read_input
from ballotcast.trackers.report import track
from ballotcast.wire.tables import decode_snapshot, encode_snapshot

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
def test_the_desk_can_name_a_pollster_either_way(name):
    assert shown(snapshot(Exclude(name))) == ["Pollster C"]
    graded = snapshot(Grade(name, 20))
    assert sorted(graded.polls["score"]) == [20] * 4 + [54]
    assert known_pollsters(graded.tables, DAY, graded.corrections)[0].score == 20
    assert taken_by(graded[POLLS], name, ()).sum() == 4


def test_the_desks_own_alias_renames():
    assert shown(snapshot(Alias("Pollster C", "Institute B"))) == [*OWN[:4], "Institute B"]
    assert shown(snapshot(Alias("Ward Firm", "The Ward Poll")))[0] == "The Ward Poll"


def test_a_snapshot_without_rating_names_has_no_column_for_them():
    assert b"rated_as" in encode_snapshot(snapshot())
    assert b"rated_as" not in encode_snapshot(snapshot(rated=[""] * 5))
