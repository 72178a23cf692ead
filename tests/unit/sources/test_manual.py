"""The files shown in the manual are read as it says."""

import re
from pathlib import Path

from ballotcast.sources.mapping import read_mapping
from tests.input_files import read_lines


def examples(page, language="csv"):
    return re.findall(
        rf"```{language}\n(.*?)```", (Path(__file__).parents[3] / "docs" / page).read_text("utf-8"), re.S
    )


def test_the_example_of_further_columns():
    reading = read_lines("polls", *examples("data/files.md"))
    assert reading.rows["unit"].tolist() == ["NE-2"]
    assert [each.reason for each in reading.rejected] == ["race 'Senate' is not the presidency"]


def test_the_examples_of_polls():
    general, primary = examples("data/polls.md")
    assert read_lines("polls", general, year=2020).rows["dem"].tolist() == [48]
    assert read_lines("primaries", primary).rows["shares"].tolist() == [
        '{"Candidate A":31.0,"Candidate B":24.0}'
    ]


def test_the_example_of_a_mapping():
    mapping = read_mapping(*examples("data/mappings.md", "toml"))
    reading = read_lines("primaries", *examples("data/mappings.md"), mapping=mapping)
    assert reading.rows[["unit", "party", "shares"]].to_numpy().tolist() == [
        ["US", "dem", '{"Candidate A":31.0,"Candidate B":24.0}']
    ]
    assert str(reading.rows["end_date"][0].date()) == "2026-10-03"
