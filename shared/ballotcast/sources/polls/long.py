"""Layouts with a row for each answer: FiveThirtyEight's from 2020, and the New York Times's."""

from collections import defaultdict

import pandas as pd

from ballotcast.election.cycles import Cycle
from ballotcast.election.parties import PARTIES
from ballotcast.inputs.kinds import TEXT
from ballotcast.inputs.names import candidate_key, surname
from ballotcast.inputs.shares import write_shares
from ballotcast.sources.header import Layout, squash
from ballotcast.sources.joined import JOINED
from ballotcast.sources.parties import bracketed_marks, name_and_party, party_named, party_of_primary
from ballotcast.sources.polls import survey
from ballotcast.sources.polls.names import third_candidate
from ballotcast.sources.polls.nobody import nobody_role
from ballotcast.sources.values import Values

_REQUIRED = {
    **survey.REQUIRED,
    "candidate_name": ("candidate", "answer", "choice"),
    "pct": ("percent", "percentage", "share", "support"),
}
_OPTIONAL = {**survey.OPTIONAL, **survey.CONTEST, "party": ("candidate_party",), "answer": ()}
PUBLISHED = Layout(
    "FiveThirtyEight or New York Times",
    _REQUIRED | {"question_id": ()},
    _OPTIONAL,
    month_first=True,
    side_by_side=True,
)
LONG_LAYOUTS = (
    PUBLISHED,
    Layout("row for each candidate", _REQUIRED, _OPTIONAL, joined=JOINED, side_by_side=True),
)

_QUESTION = ["row", "source_id", "question", "poll_id", "sample_size", "population"]
_TITLES = {"dem": "Democrat", "rep": "Republican"}
RIVAL_PERCENT = 10
"""A party's second candidate with this much is no minor one, and the race is not the one being forecast."""


def read_answers(values: Values, surveys: pd.DataFrame, cycle: Cycle) -> pd.DataFrame:
    """Add each line's `name`, `role` and `pct` to its survey.

    The role is dem, rep, minor, someone else or undecided. With no party given, only nominees are recognised.
    """
    nominees: dict[str, str] = {}
    for ticket in cycle.tickets:
        key = candidate_key(ticket.nominee)
        nominees |= {key: ticket.party, surname(key): ticket.party}

    def name_and_role(text: str, party: str) -> tuple[str, str]:
        name, mark = name_and_party(text) if bracketed_marks(text) else (text, "")
        if role := nobody_role(name):
            return name, role
        if party or mark:
            side: str | None = party_of_primary(party or mark)
        else:
            side = nominees.get(candidate_key(name)) or party_named(squash(name).removeprefix("generic"))
        return (name, side) if side else (third_candidate(cycle, name) or name, "minor")

    columns = values.table.candidates("candidate_name", "party", "pct")
    shares = values.percents(*(pct for *_, pct in columns), required=len(columns) == 1)
    answers: list[pd.DataFrame] = []
    for name, party, pct in columns:
        names = values.text(name)
        names = names.mask(names == "", values.text("answer"))
        offered = (names != "") | shares[pct].notna() | (not answers)
        values.reject(offered & (names == ""), "the candidate's name is missing")
        values.reject(offered & shares[pct].isna(), "is no share", pct)
        pairs = list(zip(names.tolist(), values.parse(party, squash, TEXT, "").tolist(), strict=True))
        found = {pair: name_and_role(*pair) for pair in set(pairs)}
        named = pd.DataFrame([found[pair] for pair in pairs], values.lines, ["name", "role"], TEXT)
        # A row with several candidates is a whole question.
        answers.append(
            surveys.join(named).assign(pct=shares[pct], row=values.lines * (len(columns) > 1))[offered]
        )
    return pd.concat(answers)


def numbered_questions(values: Values, answers: pd.DataFrame, *apart: str) -> pd.DataFrame:
    """Give each answer its `question_number`, and reject repeated answers and questions that contradict themselves.

    Answers that differ in one of the columns `apart` belong to different questions.
    """
    question = answers.groupby([*_QUESTION, *apart], dropna=False, sort=False).ngroup()
    answers = answers.assign(question_number=question)
    repeats = values.sound_rows(answers).duplicated(["question_number", "name", "pct"])
    values.reject_lines(repeats.index[repeats], "repeats an earlier line", routine=True)
    sound = values.sound_rows(answers)
    clashes = sound.loc[sound.duplicated(["question_number", "name"]), "question_number"]
    values.reject_lines(
        answers.index[question.isin(clashes)],
        "the question gives one candidate two shares: tell its versions apart by the column or role question_id",
    )
    return answers


def one_row_each(answers: pd.DataFrame) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Return a row for each question, indexed by its first line, and that line for each of the answers."""
    first_lines = answers.index.to_series().groupby(answers["question_number"].to_numpy()).transform("min")
    rows = answers.drop_duplicates("question_number").drop(columns=["name", "role", "pct"])
    latest = answers.groupby("question_number")[["released", "embargo_until", "sponsored", "tracking"]].max()
    rows = rows.drop(columns=latest.columns).join(latest, on="question_number")
    return rows, first_lines[~first_lines.index.duplicated()]


def shares_by_question(answers: pd.DataFrame) -> "pd.Series[str]":
    """Write each question's answers as one cell of names and shares."""
    shares: dict[int, dict[str, float]] = defaultdict(dict)
    for number, name, pct in zip(
        *(answers[c].tolist() for c in ("question_number", "name", "pct")), strict=True
    ):
        shares[number][name] = pct
    return pd.Series({number: write_shares(each) for number, each in shares.items()}, dtype=TEXT)


def general_questions(values: Values, answers: pd.DataFrame) -> tuple[pd.DataFrame, "pd.Series[int]"]:
    """Return the questions that set a Democrat against a Republican, as `one_row_each` does."""
    answers = _two_sided(values, numbered_questions(values, answers))
    rows, first_lines = one_row_each(answers)
    number = rows["question_number"]
    # Where a question offers two of one party, the stronger stands for it and the other is a minor candidate.
    ranked = answers.sort_values(["pct", "name"], ascending=False)
    major = ranked["role"].isin(PARTIES) & ~ranked.duplicated(["question_number", "role"])
    for party in PARTIES:
        best = ranked[major & (ranked["role"] == party)].set_index("question_number")
        rows = rows.assign(**{party: number.map(best["pct"]), f"{party}_candidate": number.map(best["name"])})
    others = ranked[~major & (ranked["role"] != "undecided")]
    named = others[others["role"] != "someone else"]
    rows = rows.assign(
        other=number.map(others.groupby("question_number")["pct"].sum()),
        others=shares_by_question(named).reindex(number, fill_value="").array,
        ballot_size=2 + number.map(named["question_number"].value_counts()).fillna(0),
    )
    return rows, first_lines


def _two_sided(values: Values, answers: pd.DataFrame) -> pd.DataFrame:
    """Keep the sound lines of the questions that have one share for each of a Democrat and a Republican."""
    question = answers["question_number"]
    advice = (
        "" if "party" in values.table.cells else ": give each candidate's party, in a column or like Name (D)"
    )
    for party, title in _TITLES.items():
        sound = values.sound_rows(answers)
        theirs = sound[sound["role"] == party]
        values.reject_lines(
            answers.index[~question.isin(theirs["question_number"])],
            f"the question's share for a {title} is missing{advice}",
        )
        strong = theirs.loc[theirs["pct"] >= RIVAL_PERCENT, "question_number"]
        values.reject_lines(
            answers.index[question.isin(strong[strong.duplicated()])],
            f"another matchup: two {title}s split the vote",
            routine=True,
        )
    return values.sound_rows(answers)
