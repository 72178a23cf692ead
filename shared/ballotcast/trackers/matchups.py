"""The general election's polls by matchup, and the matchup that leads the tracker on each day."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ballotcast.election.arrays import Bools, Ints
from ballotcast.election.parties import PARTIES
from ballotcast.election.states import NATION
from ballotcast.election.units import INDEX
from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.matchups import GENERIC_NAMES
from ballotcast.snapshot import Snapshot
from ballotcast.trackers.candidates import days_unstruck, named_shares, names_by_spelling
from ballotcast.trackers.days import number_of
from ballotcast.trackers.field import days_in_field
from ballotcast.trackers.selection import (
    VOTERS_FIRST,
    Answer,
    PublicPolls,
    Question,
    first_versions,
    public_polls,
    question_polls,
)

GENERIC_ID = "generic"
_ATTENTION_HALF_LIFE_DAYS = 90
_STATE_POLL_ATTENTION = 0.25


def matchup_questions(snapshot: Snapshot) -> list[Question]:
    """Returns every matchup that has been polled, in order of name. Third candidates follow the two, largest first."""
    rows = public_polls(snapshot, POLLS)
    standing = first_versions(rows, VOTERS_FIRST, rows["dem_candidate"], rows["rep_candidate"])
    rows = PublicPolls(rows[standing].reset_index(drop=True))
    others, other_shares = named_shares(rows["others"].tolist(), snapshot)
    questions: dict[str, Question] = {}
    for (first, second), group in rows.groupby(["dem_candidate", "rep_candidate"]):
        names, own = (str(first), str(second)), PublicPolls(group)
        polled = other_shares[group.index]
        offered, most_first = (
            (~np.isnan(polled)).sum(axis=0),
            np.argsort(-np.nansum(polled, axis=0), kind="stable"),
        )
        thirds = [place for place in most_first if offered[place] and others[place] not in names]
        answers = (*map(Answer, names, PARTIES), *(Answer(others[place], "other") for place in thirds))
        shares = np.column_stack([own[list(PARTIES)].to_numpy(), polled[:, thirds]])
        name = _matchup_id(*names)
        name += f"-{len(questions)}" * (name in questions)
        questions[name] = Question(name, answers, own, question_polls(own, shares, VOTERS_FIRST))
    return list(questions.values())


def _matchup_id(dem: str, rep: str) -> str:
    if (dem, rep) == tuple(GENERIC_NAMES.values()):
        return GENERIC_ID
    plain = unicodedata.normalize("NFKD", f"{dem} vs {rep}").encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", re.sub(r"[.']", "", plain.lower())))[:120]


def possible_matchups(questions: Sequence[Question], snapshot: Snapshot, days: range) -> Bools:
    """Returns (days, questions) whether each matchup could still be the real one, given that day's field."""
    possible = np.ones((len(PARTIES), len(days), len(questions)), dtype=bool)
    for ticket in sorted(snapshot.cycle.tickets, key=lambda ticket: ticket.since):
        side = PARTIES.index(ticket.party)
        names = [question.answers[side].name for question in questions]
        name_of = names_by_spelling([*names, ticket.nominee], snapshot)
        since = max(number_of(ticket.since) - days.start, 0)
        possible[side, since:] = [name_of[name] == name_of[ticket.nominee] for name in names]
    for side in range(len(PARTIES)):
        possible[side] &= days_unstruck(
            [question.answers[side].name for question in questions], snapshot, days
        )
    both: Bools = possible[0] & possible[1]
    return both


def leading_matchups(questions: Sequence[Question], possible: Bools, days: range) -> Ints:
    """Returns (days,) the place of each day's leading matchup, or -1 if no possible one had been polled.

    It is the most polled of late, among those that have a line if any has. Once both parties have nominees, only
    theirs is possible.
    """
    attention = np.zeros((len(days), len(questions)))
    lined = np.zeros_like(possible)
    for place, question in enumerate(questions):
        polls = question.polls
        worth = np.where(polls.area == INDEX[NATION], 1, _STATE_POLL_ATTENTION)
        # Raising newer polls ranks the matchups as fading older ones would.
        worth = worth * 2 ** ((polls.end - days.start) / _ATTENTION_HALF_LIFE_DAYS)
        attention[:, place] = np.bincount(polls.public - days.start, worth, len(days)).cumsum()
        lined[:, place] = days_in_field(worth > 0, polls.public, polls.end, polls.pollster, days)
    candidates = possible & (attention > 0)
    candidates &= lined | ~(candidates & lined).any(axis=1, keepdims=True)
    return np.where(candidates.any(axis=1), (attention * candidates).argmax(axis=1), -1)
