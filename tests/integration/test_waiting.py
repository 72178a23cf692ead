"""A swapped poll's way through the commands. Every poll here is made up."""

import pytest

from tests.system import up

HEADER = "pollster,state,start_date,end_date,sample_size,population,dem,rep\n"
USUAL = "Pollster A,PA,2024-10-01,2024-10-03,900,lv,48,46\n"
SWAPPED = "Pollster B,CA,2024-10-01,2024-10-03,800,lv,34,60\n"


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_swapped_poll_is_named_and_counts_once_it_is_accepted(tmp_path):
    file, cycle = tmp_path / "polls.csv", ("--cycle", 2024)
    file.write_text(HEADER + USUAL + SWAPPED)
    with up(tmp_path / "home", 0, automatic=False) as system:
        check = system.json("import", "polls", file, *cycle, "--check")
        assert [bool(row["waiting"]) for row in check["accepted"]] == [False, True]
        first = system.command("import", "polls", file, *cycle).stdout
        assert "It waits" in " ".join(first.split())
        assert "Pollster B" in system.command("status", *cycle).stdout
        again = system.json("import", "polls", file, *cycle)["outcome"]
        assert (again["changed"], bool(again["first_author"])) == (False, True)

        accepted = system.json("import", "polls", file, *cycle, "--accept-suspect")
        assert (accepted["counted"], accepted["waiting"]) == (2, [])
        system.command("imports", "undo", accepted["id"], "--reason", "It was not checked")
        [row] = system.json("rows", "list", *cycle, "--waiting")["rows"]
        system.command("rows", "accept", "polls", row["row_id"], *cycle, "--reason", "It is as released")
        assert [each["left_out"] for each in system.json("rows", "list", *cycle)["rows"]] == ["", ""]
