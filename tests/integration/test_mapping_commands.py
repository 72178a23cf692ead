"""--mapping and the proposals, with no servers. The files are made up."""

import json
import tomllib
from functools import partial

import pytest

from tests.made_up_sources import APPROVAL, APPROVAL_MAPPING, COUNTS_MAPPING, PRIMARY, PRIMARY_MAPPING
from tests.system import environment, run_command

pytestmark = pytest.mark.slow

COUNTS = b"Where,Left,Right,Done\nGA,880000,1100000,40\n"
POLLS = b"Firm,Closed,Left,Right\nPollster A,2016-11-01,48,44\n"
POLLS_MAPPING = (
    '[columns]\nFirm="pollster"\nClosed="end_date"\nLeft="dem"\nRight="rep"\n[constants]\nstate="PA"'
)


@pytest.fixture
def run(tmp_path):
    yield partial(run_command, environment(tmp_path / "home"))
    assert not (tmp_path / "home" / "private").exists()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_a_check_proposes_a_mapping_and_the_file_loads_through_one(run, write, tmp_path):
    check = ("import", "primaries", write("file.csv", PRIMARY), "--cycle", 2028, "--check")
    refused = run(*check, succeeds=False)
    assert "--mapping" in refused.stderr
    assert '# state = ""' in refused.stdout
    answer = json.loads(run(*check, "--json", succeeds=False).stdout)
    assert answer["accepted"] == []
    assert tomllib.loads(answer["proposal"]["mapping"])["columns"]["Firm"] == "pollster"

    run("mappings", "propose", "primaries", check[2], "--out", tmp_path / "proposed.toml")
    assert (tmp_path / "proposed.toml").read_text() == answer["proposal"]["mapping"]
    [row] = json.loads(run(*check, "--json", "--mapping", write("m.toml", PRIMARY_MAPPING)).stdout)[
        "accepted"
    ]
    assert (row["state"], row["shares"]) == ("NH", {"Candidate A": 31, "Candidate B": 24})
    assert "no mapping" in run(*check, "--mapping", "Paper A", succeeds=False).stderr


def test_a_file_whose_every_row_is_rejected_gets_the_proposal_too(run, write):
    file = write(
        "file.csv",
        "pollster,start_date,end_date,approve,disapprove,released\nPollster A,2026-10-01,2026-10-03,42,54,March 2026\n",
    )
    refused = run("import", "approval", file, "--cycle", 2028, "--check", "--json", succeeds=False)
    answer = json.loads(refused.stdout)
    assert (answer["accepted"], len(answer["rejected"])) == ([], 1)
    assert "--mapping" in refused.stderr
    mapping = write("m.toml", answer["proposal"]["mapping"])
    assert "1 new" in run("import", "approval", file, "--cycle", 2028, "--check", "--mapping", mapping).stdout


def test_a_check_of_rows_that_no_mapping_mends_still_passes(run, write):
    file = write(
        "file.csv", "pollster,start_date,end_date,approve,disapprove\nA,2026-10-01,2026-10-03,92,54\n"
    )
    checked = run("import", "approval", file, "--cycle", 2028, "--check", "--json")
    assert json.loads(checked.stdout)["proposal"]["rejected_count"] == 1
    assert "--mapping" in checked.stderr


def test_counts_with_no_time_are_checked_with_no_night_and_give_a_scenario(run, write):
    file, mapping = write("counts.csv", COUNTS), write("m.toml", COUNTS_MAPPING)
    assert "[columns]" in run("night", "counts", file, "--check", succeeds=False).stdout
    checked = json.loads(run("night", "counts", file, "--check", "--json", "--mapping", mapping).stdout)
    assert checked["accepted"] == [
        {"time": None, "state": "GA", "dem": 880000, "rep": 1100000, "other": None, "percent_in": 40}
    ]
    refusal = run("scenario", "--counts", file, succeeds=False).stderr
    assert "--mapping" in refusal
    assert "--check" not in refusal
    both = (
        "--mapping",
        mapping,
        "--polls",
        write("p.csv", POLLS),
        "--polls-mapping",
        write("p.toml", POLLS_MAPPING),
    )
    assert "Counts from 1 unit" in run("scenario", "--counts", file, *both, "--simulations", 1000).stderr


def test_trials_and_the_check_of_polls_take_a_mapping(run, write):
    polls, mapping = write("polls.csv", POLLS), write("polls.toml", POLLS_MAPPING)
    [poll] = json.loads(run("polls", "check", polls, "--cycle", 2016, "--mapping", mapping, "--json").stdout)[
        "accepted"
    ]
    assert (poll["state"], poll["dem"]) == ("PA", 48)
    run("forecast", "--in-process", "--polls", polls, "--mapping", mapping, "--simulations", 1000)
    tracker = ("tracker", "approval", "--cycle", 2028, "--in-process", "--polls", write("a.csv", APPROVAL))
    assert "--mapping" in run(*tracker, succeeds=False).stderr
    assert (
        len(
            json.loads(run(*tracker, "--mapping", write("a.toml", APPROVAL_MAPPING), "--json").stdout)[
                "polls"
            ]
        )
        == 1
    )
