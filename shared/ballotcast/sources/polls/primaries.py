"""Questions about one party's nomination, with a row for each answer or a column for each candidate."""

import pandas as pd

from ballotcast.election.parties import PARTIES
from ballotcast.inputs.kinds import TEXT
from ballotcast.inputs.limits import MIN_TWO_PARTY_PERCENT
from ballotcast.inputs.shares import field_of
from ballotcast.sources.blanks import is_blank
from ballotcast.sources.header import Layout
from ballotcast.sources.joined import JOINED
from ballotcast.sources.mapping import SHARE
from ballotcast.sources.meaning.further_columns import is_publishers
from ballotcast.sources.parties import party_of_primary
from ballotcast.sources.polls import survey
from ballotcast.sources.polls.long import numbered_questions, one_row_each, shares_by_question
from ballotcast.sources.polls.names import heading_name, not_known, reads_as_a_name, share_columns
from ballotcast.sources.polls.nobody import is_generic, nobody_role
from ballotcast.sources.table import Table
from ballotcast.sources.values import Values

_BOTH_PARTIES = "the question has candidates of both parties, and does not show which party's primary it is"


def _marked(heading: str) -> str | None:
    return SHARE if heading_name(heading)[1] and reads_as_a_name(heading) else None


_OPTIONAL = {**survey.OPTIONAL, **survey.CONTEST}
WIDE_LAYOUTS = (
    Layout(
        "plain primaries",
        {**survey.REQUIRED, "party": ("primary", "primary party")},
        _OPTIONAL,
        joined=JOINED,
        share=lambda _: SHARE,
    ),
    Layout(
        "marked primaries",
        {**survey.REQUIRED, SHARE: ()},
        _OPTIONAL,
        joined=JOINED,
        recognise=_marked,
        share=_marked,
    ),
)


def with_candidate_columns(table: Table) -> Table:
    """In the plain file, each further column of figures is a candidate's. One that looks otherwise needs a mapping."""
    headings = share_columns(table)
    capitals = any(heading[:1].isupper() for heading in headings)
    for heading in headings:
        signed = table.unread[heading].str.match(r"[-+\u2212]\d").any()
        unlike = SHARE in table.cells or (capitals and heading.islower())
        if signed or unlike or not reads_as_a_name(heading):
            raise not_known(heading)
    return table.reading_also({heading: f"{SHARE} {heading}" for heading in headings})


def answers_in_columns(values: Values, surveys: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each share on each line, with the columns that `long.read_answers` gives."""
    party = values.parse(
        "party", party_of_primary, TEXT, "is neither dem nor rep", "party" in values.table.cells
    )
    headings = values.table.headings
    columns = [each for each in values.table.family(SHARE) if not nobody_role(headings[each])]
    shares = values.percents(*columns).reindex(values.lines)
    values.reject(
        shares.isna().all(axis=1),
        "no candidate has a share: give each one a column, under the name",
        about="shares",
    )
    answers = shares.melt(var_name="column", value_name="pct", ignore_index=False).dropna()
    names, marks = ({each: heading_name(headings[each])[part] for each in columns} for part in (0, 1))
    column, asked = answers.pop("column"), party.loc[answers.index].to_numpy()
    marked = column.map(marks)
    answers = answers.assign(name=column.map(names), role=marked.where(marked.isin(PARTIES), asked))
    values.reject_lines(answers.index[(answers["role"] != asked) & (asked != "")], _BOTH_PARTIES)
    answers = answers.assign(role=answers["role"].replace("", "minor"))
    return answers.join(surveys.assign(question_number=values.lines)).sort_index(kind="stable")


def questions_in_rows(values: Values, answers: pd.DataFrame) -> pd.DataFrame:
    """Number the questions of a file with a row for each answer.

    Without question ids, one poll's questions for the two parties are told apart by the candidates' parties.
    """
    side = answers["role"].where(answers["role"].isin(PARTIES) & (answers["question"] == ""), "")
    parties = side[side != ""].groupby(answers["poll_id"]).agg("min")
    side = side.where((side != "") | (answers["question"] != ""), answers["poll_id"].map(parties))
    answers = numbered_questions(values, answers.assign(side=side), "side")
    # Without the candidate whose share cannot be read, the others would seem to be the whole field.
    written = values.table.cells["pct"].loc[answers.index]
    unread = ~answers["pct"].between(0, 100) & (
        ~written.map(is_blank).astype(bool) | written.str.startswith("#")
    )
    questions = answers.loc[unread & answers["role"].isin([*PARTIES, "minor"]), "question_number"]
    broken = answers.index[answers["question_number"].isin(questions)]
    values.reject_lines(broken, "another candidate's share in this question cannot be read", about="shares")
    return answers


def primary_questions(values: Values, answers: pd.DataFrame) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Return a row for each question, indexed by its first line, and that line for each line that was used."""
    answers = values.sound_rows(answers)
    question = answers["question_number"]
    named = answers[answers["role"].isin([*PARTIES, "minor"]) & ~answers["name"].map(is_generic).astype(bool)]
    # An independent can run in a party's primary, so the party is the one whose candidates have the support.
    support = pd.DataFrame({p: named["pct"].where(named["role"] == p, 0) for p in PARTIES})
    support = (
        support.groupby(named["question_number"].to_numpy()).sum().reindex(question.unique(), fill_value=0)
    )
    size = named["question_number"].value_counts().reindex(support.index, fill_value=0)
    total = named["pct"].groupby(named["question_number"].to_numpy()).sum().reindex(support.index)
    for faulty, reason in (
        (size < 2, "the question has shares for fewer than two candidates"),
        (support.max(axis=1) == 0, "the question does not show which party's primary it is"),
        # A publisher's `party` is the candidate's own, which may have changed.
        (
            support.min(axis=1) > (support.max(axis=1) / 2 if is_publishers(values.table) else 0),
            _BOTH_PARTIES,
        ),
        (total < MIN_TWO_PARTY_PERCENT, "the shares are too small: write them all in percent"),
    ):
        values.reject_lines(answers.index[question.isin(support.index[faulty])], reason, about="shares")
    rows, first_lines = one_row_each(values.sound_rows(answers))
    number = rows["question_number"]
    shares = shares_by_question(named).reindex(number).set_axis(rows.index)
    rows = rows.assign(
        party=number.map((support["dem"] > support["rep"]).map({True: "dem", False: "rep"})),
        shares=shares,
        field=shares.map(field_of),
        ballot_size=number.map(size),
    )
    return rows, first_lines
