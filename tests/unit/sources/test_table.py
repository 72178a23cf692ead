"""A poll file gives the same polls however it was saved, or a refusal that names the cause."""

import io
import zipfile
from contextlib import suppress
from datetime import date, datetime, timedelta

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ballotcast.errors import BallotcastError, InputError, LimitError
from ballotcast.sources import limits
from tests.poll_files import PLAIN, as_csv, as_xlsx, grid, lines_of, on, poll, read, read_bytes

CLEAN = [on(1, 3, sample_size=1200, dem=47.5, pollster="Pollster Ñ"), on(20, 25, state="ME-2")]
HEADER = list(PLAIN)


def same_polls(first, second):
    assert first.rejected == second.rejected == ()
    pd.testing.assert_frame_equal(first.rows.drop(columns="line"), second.rows.drop(columns="line"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheets_export_matches_the_clean_file(encoding):
    cells = [
        ["Polls, October"],
        [],
        ["Pollster", "State", "Start Date", "END", "N", "Pop", "Dem %", "GOP (%)"],
        ["Pollster Ñ", "Pennsylvania", "01.10.2020", "03.10.2020", "1.200", "Likely voters", "47,5%", "44%"],
        [""] * 8,
        [" Pollster A ", "Maine CD-2", "20.10.2020", "25.10.2020", "900", "LV", "48", "44,0"],
    ]
    reading = read_bytes(as_csv(cells, ";", "\r", encoding))
    same_polls(reading, read(*CLEAN))
    assert reading.rows["line"].tolist() == [4, 6]


def test_a_workbook_with_typed_cells_and_fractions_matches_the_clean_file():
    cells = [
        HEADER,
        [
            "Pollster Ñ",
            "PA",
            date(2020, 10, 1),
            datetime.fromisoformat("2020-10-03"),
            1200,
            "lv",
            0.475,
            0.44,
        ],
        ["Pollster A", "M2", "Oct 20, 2020", 44129, 900, "lv", 0.48, 0.44],
    ]
    reading = read_bytes(as_xlsx([["Notes"]], cells))
    same_polls(reading, read(*CLEAN))
    assert "fractions" in reading.notes[0]


def printed(dates, sample="1,200 LV", pollster="Pollster A"):
    return {"Poll": pollster, "State": "PA", "Dates": dates, "Sample": sample, "Biden": 48, "Trump": 44}


@pytest.mark.parametrize(
    "dates",
    [
        "Oct 1-3, 2020",
        "October 1st \u2013 Oct. 3rd 2020",
        "1-3 Oct 2020",
        "1 Oct to 3 Oct 2020",
        "10/1 - 10/3/20",
        "10/1/2020-10/3/2020",
        "2020-10-01 to 2020-10-03",
    ],
)
def test_joined_dates_and_samples_match_the_clean_file(dates):
    same_polls(
        read(printed(dates)),
        read(on(1, 3, sample_size=1200, dem_candidate="Joe Biden", rep_candidate="Donald Trump")),
    )


@pytest.mark.parametrize("dates", ["Oct 1-3", "Oct 13-20", "10/13-20", "10/11 - 10/20", ""])
def test_the_year_of_joined_dates_is_never_guessed(dates):
    reading = read(printed(dates), printed("Oct 5, 2020", "800 (RV)"))
    assert reading.rows[["line", "sample_size", "population"]].to_numpy().tolist() == [[3, 800, "rv"]]
    assert "with a year" in reading.rejected[0].reason


@pytest.mark.parametrize("name", ["Pollster \u2212", "\u6c11\u8abf", "Pollster é"])
def test_valid_utf8_is_never_taken_for_another_encoding(name):
    assert read(poll(pollster=name)).rows["pollster"][0] == name


def test_a_merged_state_holds_for_every_row_beside_it():
    cells = grid(poll(), poll(pollster="Pollster B"), poll(state=""))
    book = openpyxl.load_workbook(io.BytesIO(as_xlsx([[], *([None, *row] for row in cells)])))
    book.active.merge_cells("C3:C4")
    book.save(content := io.BytesIO())
    rows = read_bytes(content.getvalue()).rows
    assert rows[["line", "unit"]].to_numpy().tolist() == [[3, "PA"], [4, "PA"], [5, "US"]]


def test_a_workbooks_error_cell_is_not_a_blank():
    reading = read_bytes(as_xlsx(grid(poll(state="#N/A"), poll(embargo="#REF!"))))
    assert reading.rows.empty
    assert "'#N/A'" in reading.rejected[0].reason
    assert "'#REF!'" in reading.rejected[1].reason


@pytest.mark.parametrize(
    ("dates", "options", "first_end"),
    [
        ([("10/1/2020", "10/3/2020"), ("10/20/2020", "10/21/2020")], {}, "2020-10-03"),
        ([("1/10/20", "3/10/20"), ("20/10/20", "21/10/20")], {}, "2020-10-03"),
        ([("10/11/2020", "10/12/2020")], {}, "2020-10-12"),  # day first, it would end after the election
        ([("9/8/2020", "10/2/2020")], {}, "2020-10-02"),  # day first, it would end before it starts
        ([("10/1/2020", "10/3/2020")], {}, "2020-10-03"),  # day first, it would last two months
        ([("3/4/2020", "3/5/2020")], {"day_first": True}, "2020-05-03"),
        ([("3/4/2020", "3/5/2020")], {"day_first": False}, "2020-03-05"),
    ],
)
def test_the_order_of_day_and_month_is_settled_by_the_file_or_an_option(dates, options, first_end):
    reading = read(*(poll(start_date=start, end_date=end) for start, end in dates), **options)
    assert reading.rows["end_date"][0] == pd.Timestamp(first_end)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_csv(grid(poll(start_date="3/4/2020", end_date="3/4/2020"))), "line 2.*'3/4/2020'.*comes first"),
        (as_csv(grid(poll(start_date="1/9/20", end_date="3/9/20"))), "line 2.*'3/9/20'.*comes first"),
        (as_csv(grid(poll(sample_size="26.000")), ";"), "line 2.*'26.000' could be 26 or 26000"),
        (as_csv(grid(poll())).replace(b"rep", b"red"), "no column for rep"),
        (as_csv(grid(poll())).replace(b"population", b"who"), "no column for population"),
        (as_csv(grid(poll(date="2020-10-09"))).replace(b"end_date", b"wrapped"), "no column for end_date"),
        (as_csv([[*HEADER, "dem"], [*PLAIN.values(), 50]]), "two columns are headed 'dem'"),
        (as_csv(grid(poll(embargo_pacific="2020-10-05 06:00"))), "'embargo_pacific' may be an embargo's"),
        (as_csv([*grid(poll()), HEADER[::-1]]), "line 3 starts a second table"),
        (as_csv(grid(*CLEAN)).replace(b"\nP", b'\n"P', 1), "line 2 opens a quotation mark"),
        (as_xlsx(grid(poll()), grid(poll())), "several sheets"),
        (as_xlsx(grid(poll()))[:-40], "not a readable xlsx"),
        (b"\n<!DOCTYPE html><html>pollster,state</html>", "web page"),
        (b"\x00\x01\x02\xff", "neither text nor a workbook"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_safely_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_bytes(content)


@pytest.mark.parametrize("last_column", ["", ",other"])
def test_an_unquoted_decimal_comma_never_shifts_the_shares(last_column):
    blank = "," if last_column else ""
    start = "Pollster A,PA,2020-10-01,2020-10-03,900,lv"
    reading = read_bytes(
        f"{','.join(HEADER)}{last_column}\n{start},47,5,44{blank}\n{start},48,44{blank}".encode()
    )
    assert reading.rows["dem"].tolist() == [48]
    assert "more cells than the header" in reading.rejected[0].reason


def test_lines_are_numbered_as_an_editor_does_when_a_cell_spans_two():
    assert read(poll(notes="one\ntwo"), poll(state="OH")).rows["line"].tolist() == [2, 4]


def test_files_past_the_limits_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(read(*CLEAN).rows) == 2
    with pytest.raises(LimitError, match="rows"):
        read(*CLEAN, poll())
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100)
    with pytest.raises(LimitError, match="larger"):
        read(*CLEAN)


def test_a_small_workbook_that_expands_hugely_is_refused(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ20000"] = "pollster", 1
    book.save(far := io.BytesIO())
    with pytest.raises(LimitError, match="cells"):
        read_bytes(far.getvalue())

    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    with zipfile.ZipFile(padded := io.BytesIO(as_xlsx(grid(poll()))), "a", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/padding.xml", b" " * 100_000)
    with pytest.raises(LimitError, match="100,000 bytes when unpacked"):
        read_bytes(padded.getvalue())


@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    polls=st.lists(
        st.tuples(
            st.dates(date(2019, 1, 1), date(2020, 11, 2)),
            st.integers(100, 99_999),
            st.integers(200, 500),
            st.integers(200, 500),
        ),
        min_size=1,
        max_size=5,
    ),
    separator=st.sampled_from(",;\t"),
    day_format=st.sampled_from(["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"]),
    marks=st.sampled_from([",.", ".,", " ,"]),
    order=st.permutations(HEADER),
)
def test_any_usual_spelling_reads_back_exactly(polls, separator, day_format, marks, order):
    polls = [(date(2020, 10, 25), 900, 485, 440), *polls]  # the 25th settles the order of day and month
    rows = [
        poll(
            pollster=f"Pollster {number}",
            start_date=(end - timedelta(days=2)).strftime(day_format),
            end_date=end.strftime(day_format),
            sample_size=f"{size:,}".replace(",", marks[0]),
            dem=str(dem / 10).replace(".", marks[1]),
            rep=str(rep / 10).replace(".", marks[1]),
        )
        for number, (end, size, dem, rep) in enumerate(polls)
    ]
    got = read_bytes(as_csv(grid(*({name: row[name] for name in order} for row in rows)), separator)).rows
    assert got["end_date"].dt.date.tolist() == [end for end, *_ in polls]
    assert got[["sample_size", "dem", "rep"]].to_numpy().tolist() == [
        [size, dem / 10, rep / 10] for _, size, dem, rep in polls
    ]


ODD_CELLS = st.one_of(
    st.sampled_from(
        ["", "NA", "0", "-1", "1e99", "0.47", "1,200", "13/13/13", "9999-12-31", "Oct 3", "x (R)"]
    ),
    st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0"), max_size=12),
)
EXTRA = {"embargo": "", "released": "", "other": "", "candidates": "", "sample_number": "", "tracking": ""}
WIDE_ROWS = grid(poll(**EXTRA), poll(**EXTRA), poll(state="OH", **EXTRA))
LONG_ROWS = grid(
    *(
        {name: PLAIN[name] for name in HEADER[:6]}
        | {"question_id": 1, "party": party, "answer": name, "pct": pct}
        for party, name, pct in [("DEM", "Biden", 48), ("REP", "Trump", 44), ("LIB", "Candidate C", 2)]
    )
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    clean=st.sampled_from([WIDE_ROWS, LONG_ROWS]),
    damage=st.lists(st.tuples(st.integers(1, 3), st.integers(0, 13), ODD_CELLS), max_size=4),
)
def test_whatever_is_in_its_cells_every_line_is_used_or_rejected_once(clean, damage):
    cells = [list(row) for row in clean]
    for row, column, text in damage:
        cells[row][column % len(cells[0])] = text
    with suppress(InputError):
        reading = read_bytes(as_csv(cells))
        assert lines_of(reading) == [2, 3, 4]
        assert (reading.rows["dem"] + reading.rows["rep"]).between(20, 101).all()


@settings(derandomize=True, deadline=None, max_examples=40)
@given(start=st.sampled_from([b"", b"PK\x03\x04", b"{", as_csv([HEADER])]), rest=st.binary(max_size=60))
def test_arbitrary_bytes_give_no_polls_and_no_crash(start, rest):
    with suppress(BallotcastError):
        assert read_bytes(start + rest).rows.empty
