"""`ballotcast scenario --counts` on the bundled sample, with made-up counts."""

import json

import pytest

from ballotcast.errors import InputError
from ballotcast_services.cli.forecast import scenario
from tests.unit.page.reading import words

COUNTS = """time,state,dem,rep,percent_in
2016-11-08T21:00-05:00,FL,4000000,4400000,90
2016-11-08T21:10-05:00,Florida,40500000,4450000,91
2016-11-08T21:20-05:00,OH,many,1000,5
2016-11-09T04:00:00Z,FL,4900000,4500000,99
"""


@pytest.fixture
def ask(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BALLOTCAST_HOME", str(tmp_path))

    def ask(text=COUNTS, **options):
        (tmp_path / "counts.csv").write_text(text)
        scenario(**{"counts": tmp_path / "counts.csv", "simulations": 1000, "as_json": True} | options)
        printed = capsys.readouterr()
        return {unit["code"]: unit for unit in json.loads(printed.out)["units"]}, printed.err

    return ask


def test_later_rows_are_unseen_and_a_bad_count_leaves_the_last_good_one_standing(ask):
    units, told = ask(at="2016-11-08T22:00-05:00", given=["PA=dem"])
    assert -5.5 < units["FL"]["margin"] < -2
    assert [code for code, unit in units.items() if unit["decided"]] == ["PA"]
    assert "Set aside: Florida at 2016-11-08 21:10 Eastern" in told
    assert "Line 4 is left out" in told
    expecting, _ = ask(at="2016-11-08 10pm", expect=["fl=R+20"])
    assert expecting["FL"]["margin"] < units["FL"]["margin"] - 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"at": "2016-11-08"}, "give a day and a time"),
        ({"expect": ["PA=blue"]}, "write it as PA=D"),
        ({"text": COUNTS.replace("2016", "2020")}, "counts are from 2020, but the forecast is of 2016"),
        ({"counts": None}, "give a condition"),
        ({"counts": None, "given": ["PA=dem"], "at": "2016-11-08T22:00"}, "only with --counts"),
        ({"run": "abc"}, "--run asks a Run that exists"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(ask, options, cause):
    with pytest.raises(InputError, match=cause):
        ask(**options)


def the_nights_pages(makers):
    """The Run's own files and all pictures are slow to make."""
    wanted = makers if "exports/course.json" in makers else ()
    return {path: makers[path]() for path in wanted if path.endswith((".html", ".json"))}


def test_out_gives_the_nights_page_marked_as_a_trial_with_its_course_and_calls(ask, tmp_path, monkeypatch):
    monkeypatch.setattr("ballotcast.page.builder.make_files", the_nights_pages)
    ask(out=tmp_path / "site", given=["PA=dem"])
    text = words((tmp_path / "site/index.html").read_bytes())
    assert "Trial. This is not a published forecast." in text
    assert "Clinton has 20 electoral votes" in text
    assert "Florida 29 electoral votes Clinton +4.3 99% counted" in text
    course = json.loads((tmp_path / "site/exports/course.json").read_text())
    assert course[0]["point_time"] == "2016-11-09T02:00:00Z"
    assert course[0]["dem_win_probability"] < course[-1]["dem_win_probability"]


def late(*rows):
    return "\n".join(["time,state,dem,rep,percent_in", *(f"2016-11-09T01:00-05:00,{row}" for row in rows)])


@pytest.mark.parametrize("thousands", ["", "0000"])
def test_made_up_totals_move_the_forecast_and_the_user_is_told(ask, thousands):
    rows = (f"{state},45{thousands},55{thousands},100" for state in ("PA", "MI", "NH"))
    units, told = ask(late(*rows, "WI,0,0,0", "OH,10,12,0"))
    assert units["PA"]["margin"] == pytest.approx(-10, abs=1)
    assert units["WI"]["margin"] < 0
    assert "totals of MI, NH, PA look made up" in told
    assert "Counts from 4 units" in told


def test_one_toy_total_among_true_ones_is_set_aside_with_its_cause(ask):
    units, told = ask(late("FL,4000000,4400000,90", "PA,30,70,100"))
    assert units["PA"]["margin"] > -5
    assert "Pennsylvania at 2016-11-09 01:00 Eastern: 100 votes are far too few for 100% of the vote" in told


def test_a_file_that_moves_nothing_says_why(ask):
    assert "No count moves the forecast: the file has none" in ask(at="2016-11-08T20:00-05:00")[1]
