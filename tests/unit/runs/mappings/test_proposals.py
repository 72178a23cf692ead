"""Where a proposal for a file starts from. The figures are made up."""

from ballotcast.election.cycles import built_in_cycle
from ballotcast.runs.mappings.proposals import propose_for_file
from ballotcast.sources.mapping import read_mapping
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import SavedMapping

SAVED = SavedMapping(
    name="Paper A",
    headings=["a", "b", "c", "d", "Ann Alder", "Bob Birch"],
    mapping="""
    [columns]
    a = "pollster"
    b = "end_date"
    c = "sample_size"
    "Ann Alder" = "share"
    "Bob Birch" = "share"
    [constants]
    state = "NH"
    party = "dem"
    [labels]
    d = ["Q1"]
    [names]
    "Bob Birch" = "Robert Birch"
    """,
)


def propose(headings, cells):
    file = File(content=f"{headings}\n{cells}\n".encode())
    proposal = propose_for_file("primaries", file, built_in_cycle(2028), [SAVED])
    assert not file.mapping
    return proposal, read_mapping(proposal.mapping)


def test_a_file_with_one_candidate_for_another_starts_from_the_saved_mapping_but_asks_for_its_facts():
    proposal, mapping = propose("a,b,c,d,Ann Alder,Cy Cedar", "Pollster A,2026-10-03,600,Q1,31,24")
    assert mapping.columns == {
        "a": "pollster",
        "b": "end_date",
        "c": "sample_size",
        "d": "ignore",
        "Ann Alder": "share",
        "Cy Cedar": "share",
    }
    assert (mapping.labels, mapping.names, mapping.constants) == ({"d": ["Q1"]}, {}, {})
    assert (set(proposal.missing), list(proposal.saved_names)) == ({"state", "party"}, [])
    assert "'Paper A' (new: 'Cy Cedar'; gone: 'Bob Birch')" in proposal.why


def test_a_file_with_many_other_headings_takes_nothing_from_a_saved_mapping():
    proposal, mapping = propose("a,b,c,d,Cy Cedar,Di Damson", "Pollster A,2026-10-03,600,Q1,31,24")
    assert (mapping.labels, "Paper A" in proposal.why) == ({}, False)
