"""When a feed is read, and when it waits."""

import pytest

from ballotcast.election.cycles import built_in_cycle
from ballotcast.errors import InputError
from ballotcast.runs.feeds.pages import read_pages
from ballotcast.runs.mappings.feeds import FeedLayout
from ballotcast.sources.reading import NO_OPTIONS
from ballotcast.v1.mapping_service_pb2 import SavedMapping
from tests import made_up_feeds
from tests.made_up_sources import APPROVAL, APPROVAL_MAPPING, JSON_MAPPING, approval_json

PLAIN = b"pollster,start_date,end_date,approve,disapprove\nPollster A,2026-10-01,2026-10-03,42,54\n"
HEADINGS = ("Firm", "Closed", "Thumbs up", "Thumbs down")
SAVED = SavedMapping(kind="approval", name="Paper A", mapping=APPROVAL_MAPPING, headings=HEADINGS)
NEW = FeedLayout()


def fetch(content, layout=NEW, saved=()):
    return read_pages("approval", "file", [content], layout, saved, NO_OPTIONS, built_in_cycle(2028))


def test_a_feed_with_no_remembered_headings_learns_them_from_a_file_that_it_can_read():
    response = fetch(PLAIN)
    assert response.read.rows["approve"].tolist() == [42]
    assert response.layout == FeedLayout(
        headings=("pollster", "start_date", "end_date", "approve", "disapprove")
    )


def test_a_first_response_takes_the_one_saved_mapping_that_fits_and_otherwise_waits():
    assert fetch(APPROVAL, saved=[SAVED]).layout == FeedLayout("", "Paper A", HEADINGS)
    rival = SavedMapping(name="Paper B", mapping=APPROVAL_MAPPING, headings=HEADINGS)
    assert "'Paper A' and 'Paper B'" in fetch(APPROVAL, saved=[SAVED, rival]).layout.waiting
    unmapped = fetch(APPROVAL)
    assert (unmapped.read, unmapped.layout.waiting) == (None, "its layout is not a known one")
    assert fetch(APPROVAL, unmapped.layout, [SAVED]).read is None


def test_a_feed_that_two_mappings_fit_goes_on_waiting_though_it_could_be_read_without_either():
    mapping = '[columns]\npollster = "pollster"\nend_date = "end_date"\napprove = "disapprove"\ndisapprove = "approve"'
    saved = [SavedMapping(name=name, mapping=mapping, headings=fetch(PLAIN).layout.headings) for name in "AB"]
    waiting = fetch(PLAIN, saved=saved).layout
    assert fetch(PLAIN, waiting, saved).read is None
    assert fetch(PLAIN, waiting, saved[:1]).read is None


def test_a_second_feed_does_not_take_the_constants_of_the_first():
    second = FeedLayout(others_mappings=("Paper A",))
    assert fetch(APPROVAL, second, [SAVED]).read
    mapping = APPROVAL_MAPPING + '[constants]\npopulation = "lv"'
    particular = SavedMapping(name="Paper A", mapping=mapping, headings=HEADINGS)
    assert "population = 'lv'" in fetch(APPROVAL, second, [particular]).layout.waiting
    assert fetch(APPROVAL, NEW, [particular]).read


def test_a_publishers_json_waits_when_a_key_that_few_rows_fill_is_renamed():
    content = made_up_feeds.votehub_approval(*made_up_feeds.APPROVAL)
    renamed = content.replace(b'"seat_name": null', b'"place": "Texas"', 1).replace(b"seat_name", b"place")
    assert "gone: 'seat_name'" in fetch(renamed, fetch(content).layout).layout.waiting


def test_changed_headings_wait_even_if_they_could_be_read_and_the_old_ones_resume():
    known = fetch(APPROVAL, saved=[SAVED]).layout
    changed = fetch(PLAIN, known, [SAVED])
    assert changed.read is None
    assert "new: 'pollster'" in changed.layout.waiting
    assert "gone: 'Firm'" in changed.layout.waiting
    assert fetch(APPROVAL, changed.layout, [SAVED]).layout == known
    assert fetch(APPROVAL, fetch(PLAIN).layout, [SAVED]).read is None


def test_the_order_case_and_spacing_of_headings_do_not_matter():
    known = fetch(APPROVAL, FeedLayout(APPROVAL_MAPPING)).layout
    shuffled = b"THUMBS DOWN,firm,Closed,Thumbs  up\n54,Pollster A,2026-10-03,42\n"
    assert fetch(shuffled, known).read.rows["approve"].tolist() == [42]


def test_a_feed_whose_saved_mapping_is_removed_waits():
    assert "was removed" in fetch(APPROVAL, FeedLayout("", "Paper A", HEADINGS)).layout.waiting


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"Try again later",
        b"<!doctype html><html></html>",
        b"We are busy, so try again later\n",
        b'{"error": "Too many requests", "code": 429}',
        b'{"errors": [{"message": "No", "code": 1}]}',
        b'{"polls": [], "error": "Bad key"}',
    ],
)
@pytest.mark.parametrize("layout", [NEW, FeedLayout(APPROVAL_MAPPING, "", HEADINGS)])
def test_what_is_no_table_is_a_failed_fetch_and_no_change_of_headings(content, layout):
    with pytest.raises(InputError):
        fetch(content, layout)


def test_bad_rows_wait_only_if_the_feed_has_never_been_read():
    bad = PLAIN.replace(b"42", b"high")
    assert "no usable rows" in fetch(bad).layout.waiting
    with pytest.raises(InputError, match="no usable rows"):
        fetch(bad, fetch(PLAIN).layout)


@pytest.fixture(scope="module")
def known_json():
    return fetch(approval_json({"People": 900}, {}), FeedLayout(JSON_MAPPING)).layout


@pytest.mark.parametrize(
    "extras", [({}, {}), ({},), ({"People": 800, "Link": "x"}, {}), ({"Link": None}, {})]
)
def test_the_optional_keys_of_json_come_and_go(known_json, extras):
    response = fetch(approval_json(*extras), known_json)
    assert len(response.read.rows) == len(extras)
    assert "People" in response.layout.headings


@pytest.mark.parametrize(
    "content",
    [
        approval_json({"People": 900, "Group": "Men"}, {"Group": "All"}),
        approval_json({"Sample": 900}, {}),
        approval_json({"People": 900}, {}, key="surveys"),
    ],
    ids=["a key that every row has", "a renamed key", "moved rows"],
)
def test_json_waits_when_its_layout_changes(known_json, content):
    assert fetch(content, known_json).layout.waiting


@pytest.mark.parametrize("content", [approval_json(), b"[]", b"{}", b'{"polls": []}'])
def test_json_with_no_rows_brings_nothing_and_changes_nothing(known_json, content):
    response = fetch(content, known_json)
    assert (response.layout, response.empty) == (known_json, True)
    assert not fetch(content).layout.waiting
