"""A desk's inputs in memory, changed by the library's acts as ingest changes them. Every figure is made up."""

from datetime import UTC, datetime, timedelta

import numpy as np

from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.ledger import Imported, repeats_of
from ballotcast.runs.acts.inputs.corrections import make_correction, undo_correction
from ballotcast.runs.acts.inputs.cycles import edit_cycle
from ballotcast.runs.acts.inputs.imports import StoredImport, undo_import
from ballotcast.runs.acts.inputs.state import Inputs
from ballotcast.runs.acts.outcome import answer_with
from ballotcast.snapshot import take_snapshot
from ballotcast.sources.import_plan import plan_import
from ballotcast.sources.reading import Reading
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast.wire.cycles import decode_edit
from tests.made_up_surveys import EMPTY, surveys

NOW = datetime(2027, 6, 1, 15, tzinfo=UTC)
PLAIN = {"dem_candidate": "", "rep_candidate": ""}


def correction(etag="", **action):
    return pb.CreateCorrectionRequest(correction=pb.Correction(reason="made up", **action), etag=etag)


def nominee(name, since, party="dem", **more):
    return pb.SetNomineeRequest(cycle=2028, party=party, nominee=name, since=since, **more)


def take_back(kind, name, since=""):
    return pb.RemoveCycleEntryRequest(cycle=2028, kind=kind, name=name, since=since)


class InputDesk:
    def __init__(self):
        self.inputs, self.now = Inputs(EMPTY), NOW
        self.reports, self.repeats, self.feeds = {}, {}, {}

    def add(self, kind=POLLS, embargo=None, feed=None, from_feed=False, accept=False, **columns):
        """Import polls, and return the id of the first."""
        self.now += timedelta(seconds=2)
        rows, ledger = surveys(kind, **columns), self.inputs.holdings.ledger
        reading = Reading(rows.assign(line=np.arange(len(rows)) + 2), (), "plain")
        plan = plan_import(
            kind, reading, self.inputs.holdings, self.now, embargo, from_feed=from_feed, accept_suspect=accept
        )
        self.plan = plan
        if plan.stores_rows:
            number, part = ledger.last_import + 1, plan.parts[0]
            imported = Imported(number, {kind.name: part.intake.rows}, self.now, plan.open_until)
            self.inputs = self.inputs.with_ledger(ledger.with_imports([imported]))
            self.reports[number] = pb.Import(
                id=number, kind=kind.name, source="made-up", new=part.count("new")
            )
            self.repeats[number], self.feeds[number] = repeats_of({kind.name: part.changes.repeated}), feed
        return rows["poll_id"].iloc[0]

    def decide(self, request, author):
        """Return the change, and for an import its new report."""
        match request:
            case pb.CreateCorrectionRequest():
                return make_correction(self.inputs, request, author, self.now), None
            case pb.UndoCorrectionRequest():
                return undo_correction(self.inputs, request, author, self.now), None
            case pb.UndoImportRequest(id=number):
                gone = {number, *self.inputs.holdings.ledger.undone}
                repeats = {each: held for each, held in self.repeats.items() if each not in gone}
                made = StoredImport(self.reports[number], True, repeats, self.feeds[number])
                return undo_import(self.inputs, made, request, author, self.now)
        return edit_cycle(self.inputs, decode_edit(request), author, self.now), None

    def check(self, request, author="Editor A"):
        return answer_with(self.decide(request, author)[0].outcome, validate_only=True)

    def do(self, request, author="Editor A", seen=""):
        self.now += timedelta(seconds=2)
        change, report = self.decide(request, author)
        told = answer_with(change.outcome, seen_etag=seen)
        if told.changed and change.correction:
            change.correction.id = change.correction.id or len(change.inputs.corrections)
        if report:
            self.reports[report.id] = report
        self.inputs = change.inputs
        return told

    def snapshot(self, inputs=None, now=None):
        """What a Run would be given."""
        holdings, now = (inputs or self.inputs).holdings, now or self.now
        tables, corrections = holdings.for_readers(now.date(), now)
        return take_snapshot(holdings.cycle, tables, now.date(), corrections, now)

    def counted(self, *columns, now=None):
        polls = self.snapshot(now=now).polls[list(columns or ["pollster"])]
        return sorted(row if len(row) > 1 else row[0] for row in polls.itertuples(index=False, name=None))


def said(outcome):
    return " ".join(outcome.effects)
