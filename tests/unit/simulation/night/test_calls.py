"""Reading calls, and which need a second yes. The forecasts are made up."""

import pytest

from ballotcast.election.units import UNITS
from ballotcast.errors import InputError
from ballotcast.simulation.night import night
from ballotcast.simulation.night.calls import doubts, read_call
from ballotcast.v1.forecast_service_pb2 import Call, Night
from tests.unit.simulation.night.made_up_nights import DAY, at, frozen_run
from tests.unit.simulation.outlooks import ELECTORATE, three_way_run

OUTLOOK, FORECAST = frozen_run(three_way_run, simulations=1100)


def calls(party, codes):
    return [Call(unit=code, party=party) for code in codes.split()]


def test_every_unit_closes_in_the_evening_and_districts_with_their_state():
    assert all(
        at(18)
        <= ELECTORATE.contest(code).first_closing(DAY)
        <= ELECTORATE.contest(code).last_closing(DAY)
        <= at(25)
        for code in UNITS
    )
    assert ELECTORATE.contest("NE-2").last_closing(DAY).isoformat() == "2020-11-03T21:00:00-05:00"


@pytest.mark.parametrize(
    ("unit", "winner", "call"),
    [
        ("Penn.", " Democrat", Call(unit="PA", party="dem")),
        ("ut", "other", Call(unit="UT", party="other")),
        ("Utah", "candidate c", Call(unit="UT", party="other", candidate="Candidate C")),
    ],
)
def test_a_call_is_read_as_an_editor_types_it(unit, winner, call):
    assert read_call(unit, winner, FORECAST, OUTLOOK.electorate) == call


@pytest.mark.parametrize(
    ("unit", "winner", "cause"),
    [
        ("Narnia", "dem", "unknown state"),
        ("US", "dem", "name a state"),
        ("PA", "1..2", "Candidate D or other"),
    ],
)
def test_what_is_no_call_is_refused(unit, winner, cause):
    with pytest.raises(InputError, match=cause):
        read_call(unit, winner, FORECAST, OUTLOOK.electorate)


@pytest.mark.parametrize(
    ("made", "new", "hour", "reasons"),
    [
        ([], calls("dem", "CA NY"), 23, []),
        ([], calls("rep", "CA"), 23, ["the estimate gives the Republican only <1% in California"]),
        ([], calls("rep", "TX"), 20.5, ["the last polls in Texas are open until 21:00 Eastern"]),
        ([], calls("rep", "TX"), -30, [f"open until 21:00 Eastern on {FORECAST.election_day}"]),
        (
            calls("dem", "CA TX FL PA OH GA MI NC"),
            calls("dem", "NY IL NJ"),
            26,
            ["the Democrat would have 270"],
        ),
        (calls("dem", "CA TX FL PA OH GA MI NC NY IL NJ"), calls("dem", "MA"), 26, []),
        ([], [Call(unit="UT", party="other", candidate="Candidate E")], 26, ["gives Candidate E only <1%"]),
    ],
)
def test_which_calls_need_a_second_yes(made, new, hour, reasons):
    found = [
        each.text for each in doubts(Night(forecast=FORECAST, calls=made), new, OUTLOOK.electorate, at(hour))
    ]
    assert len(found) == len(reasons)
    assert all(reason in text for reason, text in zip(reasons, found, strict=True))


def test_a_call_that_leaves_nobody_a_majority_needs_a_second_yes():
    dem = "CA TX FL PA OH GA MI NC NY IL WA"
    made = calls("dem", dem) + [
        Call(unit=code, party="rep") for code in UNITS if code not in f"{dem} UT".split()
    ]
    assert (
        "nobody could reach"
        in doubts(Night(forecast=FORECAST, calls=made), calls("other", "UT"), OUTLOOK.electorate, at(26))[
            -1
        ].text
    )


def test_a_unit_called_for_a_third_candidate_is_on_nobodys_path():
    found = night(OUTLOOK, FORECAST, [Call(unit="MN", party="other", candidate="Candidate C")])
    assert next(unit for unit in found.forecast.units if unit.code == "MN").other_win_probability == 1
    for side in found.paths:
        assert side.paths and "MN" not in {
            *side.assumed,
            *(code for path in side.paths for code in path.units),
        }
