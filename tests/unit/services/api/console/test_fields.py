"""The console's fields read what people type, and the API's messages find their fields."""

from datetime import UTC, datetime

import pytest
from starlette.datastructures import FormData

from ballotcast_services.api.console.entry_forms import POLL_CLUES, PollFields
from ballotcast_services.api.console.fields import EasternTimeField
from ballotcast_services.api.console.forms import field_named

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


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("the shares sum to more than 100", "dem"),
        ("fieldwork starts after it ends: check the dates", "end_date"),
        ("the sample size is not between 10 and 5,000,000", "sample_size"),
        ("no state is called 'Pollster A'", "pollster"),
    ],
)
def test_a_message_finds_its_field(message, name):
    assert field_named(message, typed(), POLL_CLUES).name == name


def test_an_embargo_in_the_repeated_hour_lifts_at_its_later_reading():
    field = EasternTimeField("Until").bind(PollFields(), "until")
    field.process(FormData({"until": "2028-11-05T01:30"}))
    assert field.instant.ToDatetime(UTC) == datetime(2028, 11, 5, 6, 30, tzinfo=UTC)
