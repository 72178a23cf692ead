"""Each office is published apart. The desks and their figures are made up."""

import pytest

from ballotcast.election.offices import Office
from ballotcast.errors import InputError, NotFoundError, Reason
from ballotcast.inputs.kinds import KINDS, PRIMARIES
from ballotcast.runs.changes import next_step
from ballotcast.runs.policy.catalogue import Catalogue
from ballotcast.runs.policy.series import is_public
from ballotcast.runs.policy.webhook import act_text, run_text
from ballotcast.runs.products import FORECAST, PRODUCTS, product_named, product_of
from ballotcast.runs.subject import Subject
from ballotcast.v1 import internal_pb2
from ballotcast.v1 import run_service_pb2 as pb
from tests.made_up_desk import CYCLE, SENATE, MadeUpDesk


@pytest.fixture
def president():
    desk = MadeUpDesk()
    desk.run()
    return desk


@pytest.fixture
def senate():
    desk = MadeUpDesk(product=SENATE)
    assert is_public(desk.run())
    return desk


def together(*desks):
    runs = [run for desk in desks for run in desk.runs.values()]
    return Catalogue(internal_pb2.Catalogue(runs=runs, acts=[act for desk in desks for act in desk.acts]))


@pytest.mark.parametrize("product", PRODUCTS, ids=lambda product: product.title)
def test_a_request_names_its_product(product):
    assert product_of(Subject(CYCLE, product).request()) is product


def test_the_presidential_forecast_reads_every_kind_of_input_but_the_primaries():
    assert set(FORECAST.reads) == KINDS.keys() - {PRIMARIES.name}


def test_no_name_is_the_presidential_forecast():
    assert product_of(pb.Run()) is product_named(office="President") is FORECAST
    assert FORECAST.fields == {"office": "", "tracker": ""}


@pytest.mark.parametrize(
    ("tracker", "office", "reason"),
    [("approval", "senate", Reason.UNKNOWN_TRACKER), ("", "mayor", Reason.UNKNOWN_OFFICE)],
)
def test_what_is_no_product_is_refused(tracker, office, reason):
    with pytest.raises(InputError) as refused:
        product_named(tracker, office)
    assert refused.value.reason is reason


def test_a_senate_run_that_jumps_is_held_until_it_is_approved_and_can_be_withdrawn(president, senate):
    def standing():
        catalogue = together(president, senate)
        assert catalogue.bulletin(CYCLE) == president.catalogue.bulletin(CYCLE)
        return catalogue.standing(CYCLE, product=SENATE).id

    first = standing()
    senate.add(9, 30)
    jumped = senate.run()
    assert (jumped.hold_causes, standing()) == ([pb.HOLD_CAUSE_JUMP], first)
    assert "the Democrats' chance of control is 80%" in run_text(senate.approve(jumped))
    assert standing() == jumped.id
    senate.withdraw(jumped)
    assert standing() == first


@pytest.mark.parametrize("senate_pauses", [True, False])
def test_a_pause_and_its_note_are_one_offices(president, senate, senate_pauses):
    paused, other = (senate, president) if senate_pauses else (president, senate)
    paused.act(pb.ACTION_PAUSE, note="Wait")
    bulletins = [together(president, senate).bulletin(CYCLE, desk.product) for desk in (paused, other)]
    assert [(each.HasField("pause_time"), each.editors_note.text) for each in bulletins] == [
        (True, "Wait"),
        (False, ""),
    ]
    assert paused.run().hold_causes == [pb.HOLD_CAUSE_PAUSE]


def test_the_webhook_is_told_the_office(senate):
    assert act_text(senate.act(pb.ACTION_PAUSE)) == f"Editor A paused publishing for {CYCLE} (senate)"
    assert f"for {CYCLE}'s Senate forecast" in run_text(senate.series.standing)


def test_the_senate_never_stands_in_for_the_presidency(senate):
    run = senate.series.standing
    with pytest.raises(NotFoundError, match="no forecast is published"):
        senate.catalogue.standing(0)
    with pytest.raises(NotFoundError) as refused:
        senate.catalogue.published(run.id)
    assert (refused.value.reason, refused.value.field) == (Reason.WRONG_SUBJECT, "office")
    assert senate.catalogue.published(run.id, Office.SENATE) == run


def test_a_watcher_hears_nothing_of_another_office_and_cannot_use_its_cursor(president, senate):
    cursor = next_step(president.catalogue, 0, None).cursor
    senate.add(9, 1)
    senate.withdraw(senate.run())
    catalogue = together(president, senate)
    assert next_step(catalogue, 0, cursor) is None
    with pytest.raises(InputError, match="another office"):
        next_step(catalogue, 0, next_step(catalogue, 0, None, SENATE).cursor)
