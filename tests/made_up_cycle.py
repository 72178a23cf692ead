"""A made-up cycle that is under way whenever the tests run, for a desk on the real system."""

from datetime import UTC, date, datetime, timedelta

import msgspec

from ballotcast.election.calendar import campaign_day
from ballotcast.election.cycles import Ticket, built_in_cycle
from ballotcast.election.units import DRAWN
from ballotcast.v1 import input_service_pb2 as inputs
from tests.made_up import LEAN

TODAY = campaign_day(datetime.now(UTC))
YEAR = (TODAY + timedelta(days=2)).year + -(TODAY + timedelta(days=2)).year % 4


def ago(days):
    return (TODAY - timedelta(days=days)).isoformat()


def define_cycle(editor, year=YEAR, election_day=None):
    tickets = (
        Ticket("dem", TODAY - timedelta(60), "Candidate A"),
        Ticket("rep", TODAY - timedelta(60), "Candidate R"),
    )
    cycle = msgspec.structs.replace(
        built_in_cycle(2028), year=year, election_day=election_day or date(year, 12, 31), tickets=tickets
    )
    editor.inputs.DefineCycle(inputs.CycleDefinition(toml=msgspec.toml.encode(cycle).decode()))


def import_rows(editor, kind, header, rows, accept_suspect=True):
    """The editor vouches for the rows, since many tests need a wild poll to make a Run jump."""
    file = inputs.File(name=f"{kind}.csv", content="\n".join([header, *rows]).encode())
    return editor.inputs.ImportFile(
        inputs.ImportFileRequest(cycle=YEAR, kind=kind, file=file, accept_suspect=accept_suspect)
    )


def import_results(editor):
    leans = [*zip(DRAWN, LEAN, strict=True), ("ME", 4), ("NE", -23)]
    rows = (
        f"{YEAR - 4},{code},{500_000 + 5000 * lean:.0f},{500_000 - 5000 * lean:.0f}" for code, lean in leans
    )
    return import_rows(editor, "results", "year,state,dem,rep", rows)


def import_polls(editor, letters, dem, rep, days_ago=10):
    """Import one national poll from each lettered pollster."""
    rows = (
        f"Pollster {letter},US,{ago(days_ago + 2)},{ago(days_ago)},{900 + ord(letter)},lv,{dem},{rep},"
        "Candidate A,Candidate R"
        for letter in letters
    )
    header = "pollster,state,start_date,end_date,sample_size,population,dem,rep,dem_candidate,rep_candidate"
    return import_rows(editor, "polls", header, rows)
