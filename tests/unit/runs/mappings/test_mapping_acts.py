"""Choosing, proposing, saving and removing mappings."""

from datetime import UTC, datetime

import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import InputError, StateError
from ballotcast.inputs.kinds import PRIMARIES
from ballotcast.runs.acts.mappings import MappedFeed, delete_mapping, save_mapping, try_mapping
from ballotcast.runs.acts.outcome import Precedent
from ballotcast.runs.mappings.feeds import FeedLayout
from ballotcast.runs.mappings.proposals import propose_for_feed, propose_for_file
from ballotcast.runs.mappings.saved import choose_mapping
from ballotcast.sources.mapping import MappingNeededError
from ballotcast.v1.input_service_pb2 import File
from ballotcast.v1.mapping_service_pb2 import SaveMappingRequest
from ballotcast.wire.files import read_file
from tests.made_up_sources import APPROVAL_MAPPING, JSON_MAPPING, PRIMARY, PRIMARY_MAPPING, approval_json
from tests.poll_files import as_xlsx

CYCLE = built_in_cycle(2028)
EDITOR = Precedent("Editor A", datetime(2027, 1, 2, tzinfo=UTC))
IOWA = PRIMARY_MAPPING.replace("NH", "IA")
WIDER = PRIMARY.replace(b"B\n", b"B,Page\n").replace(b"24\n", b"24,7\n")


def save(saved=(), feeds=(), *, content=PRIMARY, mapping=PRIMARY_MAPPING, **terms):
    terms = {"name": "" if "feed" in terms else "Paper A"} | terms
    request = SaveMappingRequest(kind="primaries", file=File(content=content, mapping=mapping), **terms)
    return save_mapping(request, try_mapping(request, CYCLE, saved, feeds), saved, feeds, EDITOR)


def said(change):
    return " ".join(each.after for each in change.outcome.effects)


def waiting(name, response=PRIMARY, **layout):
    return MappedFeed(name, False, FeedLayout(waiting="it needs a mapping", **layout), response)


@pytest.fixture(scope="module")
def paper():
    return save().mapping


def test_the_next_file_is_read_through_the_saved_mapping_which_is_named_with_its_constants(paper):
    reading = read_file(
        PRIMARIES, choose_mapping(File(content=PRIMARY.replace(b"31", b"35")), [paper]), CYCLE
    )
    assert reading.rows["unit"].tolist() == ["NH"]
    assert "'Paper A'" in reading.notes[0]
    assert "state = 'NH', party = 'dem'" in reading.notes[0]
    assert not choose_mapping(File(content=WIDER), [paper]).mapping


@pytest.mark.parametrize(
    "content",
    [
        b"A title\n\n" + PRIMARY.replace(b",", b";"),
        as_xlsx([["Notes"]], [line.split(",") for line in PRIMARY.decode().splitlines()]),
    ],
    ids=["under a title", "in a workbook"],
)
def test_a_saved_mapping_fits_its_headings_wherever_they_are(paper, content):
    assert choose_mapping(File(content=content), [paper]).mapping_name == "Paper A"


def test_a_saved_mapping_fits_json_that_lacks_an_optional_key():
    request = SaveMappingRequest(
        kind="approval",
        name="Paper A",
        file=File(content=approval_json({"People": 900}), mapping=JSON_MAPPING),
    )
    saved = [save_mapping(request, try_mapping(request, CYCLE, [], []), [], [], EDITOR).mapping]
    assert choose_mapping(File(content=approval_json({}, {"Link": "x"})), saved).mapping == ""
    assert choose_mapping(File(content=approval_json({}, {})), saved).mapping_name == "Paper A"


def test_two_that_fit_are_not_chosen_between_and_a_given_mapping_wins(paper):
    second = save([paper], name="Paper B", mapping=IOWA)
    assert "will be asked which" in said(second)
    both = [paper, second.mapping]
    with pytest.raises(MappingNeededError, match="'Paper A' and 'Paper B'"):
        choose_mapping(File(content=PRIMARY), both)
    assert choose_mapping(File(content=PRIMARY, mapping_name="paper b"), both).mapping == IOWA
    own = choose_mapping(File(content=PRIMARY, mapping=IOWA, mapping_name="Paper A"), both)
    assert (own.mapping, own.mapping_name) == (IOWA, "")


def test_the_second_of_two_editors_is_told_of_the_first(paper):
    again = save([paper], mapping="# the same\n" + PRIMARY_MAPPING).outcome
    assert (again.changed, again.first) == (False, EDITOR)
    with pytest.raises(StateError, match="Editor A"):
        save([paper], mapping=IOWA)
    replaced = save([paper], mapping=IOWA, etag=paper.etag, content=b"")
    assert replaced.mapping.headings == paper.headings
    with pytest.raises(StateError):
        save([replaced.mapping], mapping=PRIMARY_MAPPING.replace("NH", "SC"), etag=paper.etag)


@pytest.mark.parametrize(
    "terms",
    [
        {"mapping": IOWA.replace("Firm", "House")},
        {"content": PRIMARY.replace(b"2026-10-03", b"soon")},
        {"content": b""},
        {"name": " "},
    ],
)
def test_a_mapping_that_cannot_be_used_is_not_saved(terms):
    with pytest.raises(InputError):
        save(**terms)


def test_a_file_releases_the_feeds_that_fit_and_a_feed_releases_only_itself():
    feeds = [waiting("one"), waiting("two"), waiting("own", mapping=IOWA), waiting("other", WIDER)]
    assert [name for name, _ in save(feeds=feeds[1:]).layouts] == ["two"]
    settled = save(feeds=feeds, feed="two", content=b"")
    assert settled.layouts == {("two", False): FeedLayout("", "two", tuple(settled.mapping.headings))}


def test_a_files_constants_are_given_to_no_feed_that_may_be_another_source():
    assert not save(feeds=[waiting("one"), waiting("two")]).layouts
    assert not save(feeds=[waiting("iowa", mapping_name="Paper B")]).layouts
    feeds = [waiting("own", mapping_name="Paper A"), waiting("new")]
    assert [name for name, _ in save(feeds=feeds).layouts] == ["own"]


def test_a_feed_with_a_new_column_of_questions_cannot_be_read_as_before():
    content = (
        b"Firm,Closed,Thumbs up,Thumbs down,Topic\n"
        b"Pollster A,2026-10-03,42,54,Overall\nPollster B,2026-10-03,30,65,Prices\n"
    )
    feed = waiting(
        "one", content, mapping=APPROVAL_MAPPING, headings=("Firm", "Closed", "Thumbs up", "Thumbs down")
    )
    assert not propose_for_feed("approval", File(content=content), CYCLE, [], feed.layout).readable_as_before
    with pytest.raises(InputError, match="'Topic'"):
        try_mapping(SaveMappingRequest(kind="approval", feed="one", as_before=True), CYCLE, [], [feed])


def test_a_feed_that_someone_else_has_settled_is_not_settled_again():
    feeds = [MappedFeed("one", False, FeedLayout(IOWA), settled=EDITOR)]
    with pytest.raises(StateError, match="settled by Editor A"):
        save(feeds=feeds, feed="one")
    assert not save(feeds=feeds, feed="one", mapping="", as_before=True).outcome.changed


def test_a_feed_with_a_new_column_can_be_read_as_before(paper):
    feed = waiting("one", WIDER, mapping_name="Paper A", headings=tuple(paper.headings))
    proposal = propose_for_feed("primaries", File(content=WIDER), CYCLE, [paper], feed.layout)
    assert (proposal.readable_as_before, proposal.added_headings) == (True, ["Page"])
    change = save([paper], [feed], feed="one", mapping="", as_before=True)
    assert "gives 1 row and passes over 'Page'" in said(change)
    [layout] = change.layouts.values()
    assert layout == FeedLayout("", "Paper A", (*paper.headings, "Page"))


def test_a_feed_follows_its_corrected_mapping_but_not_one_for_other_headings(paper):
    feed = MappedFeed("one", False, FeedLayout("", "Paper A", tuple(paper.headings)))
    assert save([paper], [feed], mapping=IOWA, etag=paper.etag).layouts == {feed.key: feed.layout}
    moved = save([paper], [feed], mapping=IOWA, etag=paper.etag, content=WIDER)
    assert moved.layouts[feed.key] == FeedLayout(PRIMARY_MAPPING, "", feed.layout.headings)
    assert "feed one used it" in said(delete_mapping("primaries", "paper a", [paper], [feed], None))


def test_a_proposal_is_completed_by_filling_in_its_comments():
    content = b"pollster,end_date,Ann Alder,Bob Birch\nPollster A,2026-10-03,31,24\n"
    proposal = propose_for_file("primaries", File(content=content), CYCLE, [])
    assert proposal.why
    assert proposal.error
    filled = proposal.mapping.replace('# state = ""', 'state = "NH"').replace('# party = ""', 'party = "dem"')
    done = propose_for_file("primaries", File(content=content, mapping=filled), CYCLE, [])
    assert (done.why, done.error, done.missing) == ("", "", [])
    assert [(row.line, row.cells["state"]) for row in done.stored_rows] == [(2, "NH")]
