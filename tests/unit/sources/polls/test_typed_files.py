"""Typed primary polls, read as the file that is written for them. Every poll here is made up."""

import pytest

from ballotcast.inputs.kinds import PRIMARIES
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.polls.typed_files import TypedPoll, write_typed_file
from ballotcast.sources.readers import read_input
from tests.made_up_surveys import CYCLE


def test_a_typed_primary_is_one_poll_however_many_answers_it_has():
    cells = {"pollster": "Pollster A", "party": "dem", "start_date": "2027-03-01", "end_date": "2027-03-03"}
    shares = {"Candidate Alder": 40, "Candidate White": 22}
    file = write_typed_file(
        [
            TypedPoll(
                cells | dict.fromkeys(("state", "sample_size", "population"), ""), shares | {"undecided": 20}
            )
        ]
    )
    reading = read_input(PRIMARIES, file.content, CYCLE)
    assert list(map(read_shares, reading.rows["shares"])) == [shares]
    assert reading.notes == ("1 poll gives no population, and counts as registered voters",)
    assert file.poll_of_line == {2: 1, 3: 1, 4: 1}


@pytest.mark.parametrize(
    ("changes", "share", "column"),
    [({}, 70, "shares"), ({"sample_size": "3"}, 20, "sample_size")],
)
def test_every_line_of_a_rejected_primary_names_the_same_column(changes, share, column):
    cells = {"pollster": "Pollster A", "party": "dem", "start_date": "2027-03-01", "end_date": "2027-03-03"}
    cells |= dict.fromkeys(("state", "sample_size", "population"), "") | changes
    file = write_typed_file([TypedPoll(cells, {"Candidate Alder": 40, "Candidate White": share})])
    rejected = read_input(PRIMARIES, file.content, CYCLE).rejected
    assert [(each.line, each.column) for each in rejected] == [(2, column), (3, column)]
