"""Answers that name nobody. Every poll here is made up."""

import pytest

from ballotcast.inputs.kinds import POLLS, PRIMARIES
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.polls.nobody import nobody_role
from ballotcast.sources.readers import read_input
from tests.made_up_surveys import CYCLE

ROLES = {
    "undecided": "No preference; no_preference; None of these; None of the above; Would not vote; I wouldn't vote;"
    " Won\u2019t vote; Not sure yet; Uncommitted; No answer; Nobody; No one; Don't know; DontKnow; dontknow; DK/NA;"
    " Do not know/Refused; Haven't decided; Prefer not to say; I would stay home; Skipped; Neither; Undecided; Und;"
    " Other/Undecided; No first choice; Do not plan to vote; Too early to say; N/A; Abstain; All of them;"
    " Any of these; Both; Either; Haven't thought about it; Web blank",
    "someone else": "Generic Candidate; Other candidate; Other; Others; All others; Another candidate; Someone else;"
    " A different candidate; Some other Democrat; Somebody else; Write-in; Write-ins; Third party; A third-party"
    " candidate; Generic Third Party; Candidate not listed; Rest of field",
    "": "Generic Democrat; Generic Republican; GenericDem; Generic D; Skipper; Skip Alder; Nonemaker; Peter Noone;"
    " Otherson; Rothery; Noem; Underwood; Knowles; Cantwell; Nott; DK Alder; Blank; Else Birch; Wright; Candidate A",
}


@pytest.mark.parametrize("role", ROLES)
def test_an_answer_is_known_by_its_whole_words(role):
    assert [each for each in ROLES[role].split("; ") if nobody_role(each) != role] == []


def _read(kind, *answers):
    lines = [f"Pollster A,US,2026-10-01,2026-10-03,900,rv,{answer}\n" for answer in answers]
    header = "pollster,state,start_date,end_date,sample_size,population,party,candidate,pct\n"
    return read_input(kind, (header + "".join(lines)).encode(), CYCLE).rows.iloc[0]


def test_nobody_is_no_candidate_in_a_primary():
    nobody = ("dem,No preference,20", "dem,Generic Candidate,9", "dem,Generic Democrat,8")
    row = _read(PRIMARIES, "dem,Alder,31", "dem,Birch,24", *nobody)
    assert (read_shares(row["shares"]), row["ballot_size"]) == ({"Alder": 31, "Birch": 24}, 2)


def test_a_general_poll_keeps_a_partys_generic_candidate_and_no_other():
    row = _read(POLLS, "DEM,Generic Democrat,41", "REP,Rowan,39", ",No preference,12", ",Generic Candidate,5")
    assert row[["dem_candidate", "others", "other", "ballot_size"]].tolist() == ["Generic Democrat", "", 5, 2]
