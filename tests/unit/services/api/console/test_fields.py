"""The console's fields read what people type, and the API's messages find their fields."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from starlette.datastructures import FormData

from ballotcast.election.cycles import built_in_cycle
from ballotcast.wire.files import read_typed_polls
from ballotcast_services.api.console.feeds import SetFeed
from ballotcast_services.api.console.fields import EasternTimeField
from ballotcast_services.api.console.forms import field_at
from ballotcast_services.api.console.poll_forms import PollFields

TYPED = {"pollster": " Pollster A ", "state": "PA", "start_date": "2028-10-01", "end_date": "2028-10-03"}
TYPED |= {"dem": "48", "rep": "45"}


def typed(**cells):
    form = PollFields(FormData(TYPED | cells))
    form.validate()
    return form


def test_numbers_and_shares_are_read_as_people_type_them():
    form = typed(dem="47,5", rep=" 45% ", sample_size="1,200", others="Candidate C, Jr. 7%; Candidate D: 2.5")
    poll = form.poll()
    assert (form.errors, poll.pollster, poll.dem, poll.rep, poll.sample_size) == (
        {},
        "Pollster A",
        47.5,
        45,
        1200,
    )
    assert dict(poll.others) == {"Candidate C, Jr.": 7, "Candidate D": 2.5}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dem", "nan"),
        ("dem", ""),
        ("sample_size", "12.5"),
        ("sample_size", "9" * 12),
        ("others", "Candidate C"),
    ],
)
def test_an_unreadable_value_is_an_error_of_its_field_and_is_kept(name, text):
    form = typed(**{name: text})
    assert list(form.errors) == [name]
    assert f'value="{text}"' in form[name]()


def rejected(**cells):
    form = typed(**cells)
    [rejection] = read_typed_polls([form.poll()], built_in_cycle(2028)).rejected
    form.reject(rejection.column, rejection.reason)
    return form


@pytest.mark.parametrize(
    ("name", "text", "opening"),
    [
        ("rep", "146%", "Republican, %: “146%” is impossible"),
        ("dem_candidate", "Pat O'Hare (R)", "Democrat's name: “Pat O'Hare (R)” is marked as another party's"),
        ("sample_size", "3", "Sample size: “3” is impossible"),
        ("others", "Candidate C 170", "Other candidates: “Candidate C 170” is impossible"),
        ("pollster", "RCP Average", "Pollster: “RCP Average” is an average"),
    ],
)
def test_a_rejection_is_beside_its_field_with_its_label_and_what_was_typed(name, text, opening):
    form = rejected(**{name: text})
    assert list(form.errors) == [name]
    assert form[name].errors[0].startswith(opening)


@pytest.mark.parametrize(
    "cells", [{"others": "Candidate C 20"}, {"rep": "0.5"}, {"start_date": "2028-10-09"}]
)
def test_a_rejection_about_several_fields_blames_none(cells):
    form = rejected(**cells)
    assert len(form.form_errors) == 1
    assert not any(each.errors for each in form)


def test_a_programs_whole_share_is_quoted_with_no_decimals():
    [rejection] = read_typed_polls([typed(dem="146").poll()], built_in_cycle(2028)).rejected
    assert rejection.reason.startswith("dem '146' is impossible")


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("url", "url"),
        ("feeds[0].url", "url"),
        ("credit.url", "credit_url"),
        ("name", "feed"),
        ("credit.name", "credit"),
        ("outcome_etag", None),
        ("cycle", None),
        ("", None),
    ],
)
def test_an_errors_field_finds_the_forms_visible_one(path, name):
    found = field_at(
        path, SetFeed(SimpleNamespace(posted=None, csrf={}, api=None, cycle=2028)), SetFeed.sent_as
    )
    assert (found and found.name) == name


def test_an_embargo_in_the_repeated_hour_lifts_at_its_later_reading():
    field = EasternTimeField("Until").bind(PollFields(), "until")
    field.process(FormData({"until": "2028-11-05T01:30"}))
    assert field.instant.ToDatetime(UTC) == datetime(2028, 11, 5, 6, 30, tzinfo=UTC)
