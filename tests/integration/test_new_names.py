"""New names' way from a feed through the commands. Every poll here is made up."""

import json

import pytest

from ballotcast.v1 import input_service_pb2 as pb
from tests.system import eventually, up
from tests.web_server import web_server

HEADER = "pollster,state,start_date,end_date,sample_size,population,party,candidate,pct\n"
CYCLE = ("--cycle", 2028)


def polls(*thirds, first=0):
    """Give a poll for each spelling of the third candidate."""
    return HEADER + "".join(
        f"Pollster {number},US,2026-10-01,2026-10-03,{600 + number},rv,dem,Candidate {name},{share}\n"
        for number, third in enumerate(thirds, first)
        for name, share in (("Alder", 30), ("Birch", 20), (third, 10))
    )


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_feeds_names_wait_for_one_confirmation(tmp_path):
    hooks, file = [], tmp_path / "primaries.csv"
    file.write_text(polls("Cedar", "Cedar", "Cedr"))

    def answer(path, headers, body):
        hooks.extend([json.loads(body)] if body else [])
        return 200, {}, file.read_bytes()

    with web_server(answer) as address, up(tmp_path / "home", 0, webhook_url=address) as system:
        trial = system.command("tracker", "primary", *CYCLE, "--polls", file, "--in-process", "--json")
        assert ("Cedr" in trial.stdout, "Cedr" in trial.stderr) == (False, True)

        with system.admin() as desk:
            desk.inputs.SetFeed(
                pb.Feed(name="made-up", cycle=2028, kind="primaries", url=address, enabled=True)
            )
        eventually(lambda: any(each["event"] == "rows.waiting" for each in hooks))
        [hook] = [each for each in hooks if each["event"] == "rows.waiting"]
        assert (hook["rows"], len(hook["names"])) == (3, 4)
        assert "Pollster 2" in " ".join(system.command("status", *CYCLE).stdout.split())
        assert len(system.json("rows", "list", "--waiting")["rows"]) == 3
        first = system.json("names", "list", *CYCLE)["names"][0]
        assert (first["name"], first["likely"]) == ("Candidate Cedr", "Candidate Cedar")

        assert system.json("names", "confirm", "--all", "--likely", *CYCLE, "--check")["outcome"]["changed"]
        made = system.json("names", "confirm", "--all", "--likely", *CYCLE)
        assert system.json("rows", "list", "--waiting")["rows"] == []
        shown = system.command("tracker", "primary", *CYCLE, "--trial", "--json").stdout
        assert ("Candidate Cedar" in shown, "Cedr" in shown) == (True, False)
        assert "Cedr" in system.command("log", *CYCLE).stdout

        file.write_text(polls("Cedarr", first=3))
        [row] = system.json("import", "primaries", file, *CYCLE, "--check")["accepted"]
        assert "Candidate Cedar”" in row["waiting"]
        system.command("corrections", "undo", made["id"], "--reason", "It was not checked")
        assert len(system.json("names", "list", *CYCLE)["names"]) == 4
