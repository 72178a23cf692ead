"""Sponsors, links and third candidates, in every layout. All figures are made up."""

import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.inputs.shares import read_shares
from ballotcast.sources.polls.typed import typed_polls
from tests.poll_files import PLAIN, poll, read


@pytest.mark.parametrize(
    ("changes", "sponsored", "partisan", "sponsor"),
    [
        ({"partisan": "DEM", "sponsors": "Group A"}, True, "dem", "Group A"),
        ({"partisan": "IND"}, True, "", ""),
        ({"partisan": "Sponsor", "affiliation": "Rep", "pollster.url": "a"}, True, "rep", ""),
        ({"partisan": "#N/A", "sponsor": "Newspaper A"}, False, "", "Newspaper A"),
        ({"sponsor": "Trump for President"}, True, "rep", "Trump for President"),
        ({"Paid for by": "Group A (D)"}, True, "dem", "Group A (D)"),
        ({"sponsor_candidate": "Joe Biden"}, True, "dem", "Joe Biden"),
        ({"sponsored": "yes"}, True, "", ""),
        ({"pollster": "Pollster A (D-Group A)"}, True, "dem", "Group A"),
        ({"pollster": "Pollster A (Rep.)"}, True, "rep", ""),
        ({"pollster": "Pollster A (Republican)"}, True, "rep", ""),
        ({"pollster": "Pollster A (D)/Pollster B (R)"}, False, "", ""),
        ({"pollster": "Pollster A [R]"}, True, "rep", ""),
        ({"pollster": "Pollster A (D)[12][R]"}, True, "dem", ""),
        ({"pollster": "Pollster A (GOP internal)"}, True, "rep", ""),
        ({"pollster": "Pollster A (Delaware)"}, False, "", ""),
    ],
)
def test_a_sponsor_and_its_side_are_kept(changes, sponsored, partisan, sponsor):
    row = read(poll(**changes)).rows.iloc[0]
    assert row[["sponsored", "partisan", "sponsor"]].tolist() == [sponsored, partisan, sponsor]


@pytest.mark.parametrize(
    ("link", "kept"),
    [
        ("https://example.org/a?b=[1]", "https://example.org/a?b=[1]"),
        ("HTTP://example.org/a, https://example.org/b", "http://example.org/a"),
        ("javascript:alert(1)", ""),
        ("ftp://example.org/a", ""),
        ("https://", ""),
        ("http://[", ""),
    ],
)
def test_only_web_links_are_kept_and_the_poll_stands_either_way(link, kept):
    reading = read(poll(link=link, poll_id="a1"))
    assert reading.rows[["url", "source_id"]].to_numpy().tolist() == [[kept, "a1"]]
    assert bool(reading.notes) == (not kept)


@pytest.mark.parametrize(
    ("columns", "others"),
    [
        ({"jorgensen": 3, "other": 1}, {"Jo Jorgensen": 3}),
        (
            {"Jo Jorgensen Libertarian": 3, "Howie Hawkins (G)": "<1%"},
            {"Jo Jorgensen": 3, "Howie Hawkins": 0.5},
        ),
        ({"Candidate C (I)": 4}, {"Candidate C": 4}),
        ({"dem": 22, "rep": 24, "Alder (I)": 48}, {"Alder": 48}),
        ({"dem": 40, "rep": 38, "undecided": 20, "Not sure": 20, "response rate": 16, "moe": 3}, {}),
    ],
)
def test_each_named_candidate_keeps_a_share(columns, others):
    row = read(poll(**columns)).rows.iloc[0]
    assert read_shares(row["others"]) == others
    assert row["ballot_size"] == 2 + len(others)


def test_a_typed_poll_takes_other_candidates_by_name():
    fields = {name: str(value) for name, value in PLAIN.items()} | {"others": '{"Candidate C": 4}'}
    assert typed_polls([fields], built_in_cycle(2020)).rows["others"].tolist() == ['{"Candidate C":4.0}']
