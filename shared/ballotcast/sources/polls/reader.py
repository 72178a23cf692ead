"""A file of election polls in any known layout as a Reading."""

from dataclasses import replace

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.inputs.ids import ID_LENGTH
from ballotcast.inputs.impossible import impossibilities_of
from ballotcast.inputs.kinds import POLLS, PRIMARIES, Kind, PollRows
from ballotcast.inputs.limits import fieldwork_window
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.joined import split_joined
from ballotcast.sources.keys import continued_lines
from ballotcast.sources.meaning.further_columns import is_publishers, judged_values, reject_qualified
from ballotcast.sources.meaning.vocabulary import (
    GENERAL_ELECTION,
    NOT_A_POLL,
    OFFICE,
    PRIMARY,
    PRIMARY_SUBSAMPLE,
    SUBSAMPLE,
    VOTING_INTENTION,
)
from ballotcast.sources.polls import primaries
from ballotcast.sources.polls.assembly import UNSETTLED, assemble
from ballotcast.sources.polls.long import LONG_LAYOUTS, general_questions, read_answers
from ballotcast.sources.polls.names import holds_shares, not_known, reads_as_a_name, share_columns
from ballotcast.sources.polls.origins import with_affiliation
from ballotcast.sources.polls.subsamples import reject_possible_subsamples
from ballotcast.sources.polls.survey import read_contest_surveys, read_stages
from ballotcast.sources.polls.wide import read_wide, wide_layout, with_publisher
from ballotcast.sources.populations import read_populations
from ballotcast.sources.reading import NO_OPTIONS, Reading, ReadOptions
from ballotcast.sources.table import Table, read_table
from ballotcast.sources.values import Values


def poll_layouts(kind: Kind, cycle: Cycle) -> tuple[Layout, ...]:
    return (wide_layout(cycle), *LONG_LAYOUTS) if kind is POLLS else (*LONG_LAYOUTS, *primaries.WIDE_LAYOUTS)


def read_polls(content: bytes, cycle: Cycle, options: ReadOptions = NO_OPTIONS) -> Reading:
    """Read a file's general-election polls. Any primary questions in it are in the Reading's `primaries`."""
    table = split_joined(read_table(content, options.mapping, *poll_layouts(POLLS, cycle)))
    if table.layout not in LONG_LAYOUTS and table.roles is None:
        if "candidates" in table.cells and not holds_shares(table.cells["candidates"]):
            table = table.leaving_unread("candidates")
        table = with_publisher(with_affiliation(table))
        for heading in share_columns(table):
            phrase = len(heading.split()) > 1 and heading.split()[-1].islower()  # such as "Response rate"
            if reads_as_a_name(heading) or not (phrase or is_publishers(table)):
                raise not_known(heading)
    return polls_in(table, cycle, options)


def read_primaries(content: bytes, cycle: Cycle, options: ReadOptions = NO_OPTIONS) -> Reading:
    """Read a file's primary questions. Its rows need no `stage`, and those of another stage are rejected."""
    table = split_joined(read_table(content, options.mapping, *poll_layouts(PRIMARIES, cycle)))
    if table.layout not in LONG_LAYOUTS:
        table = primaries.with_candidate_columns(table)
    return polls_in(table, cycle, options, PRIMARIES)


def polls_in(table: Table, cycle: Cycle, options: ReadOptions, kind: Kind[PollRows] = POLLS) -> Reading:
    """Read a table's questions of one kind, which is POLLS or PRIMARIES."""
    long = table.layout in LONG_LAYOUTS
    qualifiers, later = (OFFICE, VOTING_INTENTION, NOT_A_POLL), (GENERAL_ELECTION, SUBSAMPLE)
    values = judged_values(table, options, qualifiers, cycle.year, fieldwork_window(cycle), later)
    if table.roles is None and squash(table.headings.get("end_date", "")) == "date":
        values.notes.append("`date` is read as the fieldwork: if it is not, add start_date and end_date")
    stages = read_stages(values)
    primary = stages != "general" if kind is PRIMARIES else stages == "primary"
    if kind is PRIMARIES:
        values.reject(~primary, "is not a primary", "stage", routine=True)
    elif not long:
        values.reject(primary, "is not the general election", "stage")
    reject_qualified(values, later, ~primary)
    reject_qualified(values, (PRIMARY, PRIMARY_SUBSAMPLE), primary)
    surveys = read_contest_surveys(values, cycle, read_populations(values, primary))
    if not long and kind is POLLS:
        return poll_reading(values, POLLS, cycle, read_wide(values, surveys, cycle))
    if not long:
        asked = primaries.answers_in_columns(values, surveys)
        return poll_reading(values, PRIMARIES, cycle, *primaries.primary_questions(values, asked))

    answers, of_primaries = read_answers(values, surveys, cycle), None
    primary = primary.loc[answers.index]
    if kind is PRIMARIES or primary.any():
        asked = primaries.questions_in_rows(values, answers[primary])
        of_primaries = poll_reading(values, PRIMARIES, cycle, *primaries.primary_questions(values, asked))
        if kind is PRIMARIES:
            return of_primaries
        of_primaries = replace(of_primaries, rejected=(), notes=())
    reading = poll_reading(values, POLLS, cycle, *general_questions(values, answers[~primary]))
    return replace(reading, primaries=of_primaries)


def poll_reading(
    values: Values,
    kind: Kind[PollRows],
    cycle: Cycle,
    rows: pd.DataFrame,
    first_lines: "pd.Series[int] | None" = None,
) -> Reading:
    """Keep one possible row for each key. `first_lines` gives, by line, the row that the line is part of."""
    for impossible, reason, column in impossibilities_of(kind, kind.check(rows), cycle):
        values.reject_lines(rows.index[impossible], reason, about=column)
    reject_possible_subsamples(values, kind, rows)
    polls, left_out = assemble(kind, values.sound_rows(rows))
    left_out = left_out[~left_out.index.isin(polls["line"])]
    values.reject_lines(left_out.index[left_out == UNSETTLED], UNSETTLED)
    values.reject_lines(left_out.index, left_out, routine=True)
    if separate := int((polls["poll_id"].str.len() > ID_LENGTH).sum()):
        which = "poll is a further sample" if separate == 1 else "polls are further samples"
        values.notes.append(f"{separate:,} {which} by one pollster on the same dates")
    continued = {} if first_lines is None else continued_lines(values, first_lines)
    return Reading(
        kind.type(polls), values.rejections(), values.table.layout.name, tuple(values.notes), continued
    )
