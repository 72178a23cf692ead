"""Following a poll by its source's own id, so that corrected dates or a corrected state make a revision."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

import pandas as pd

from ballotcast.inputs.ids import ID_LENGTH
from ballotcast.inputs.kinds import PollRows
from ballotcast.inputs.ledger import Revisions
from ballotcast.inputs.names import pollster_key
from ballotcast.inputs.pollster_names import rated_names
from ballotcast.inputs.surveys import day_numbers, numbered

_FIGURES = ("dem", "rep", "approve", "disapprove", "shares")
_ROW_NUMBER_DIGITS = 3
"""An id this short may be only a row's number, which the next file gives to another poll."""


@dataclass(frozen=True, eq=False)
class _Survey:
    poll_id: str
    source: tuple[str, str]
    """The pollster's key and the source's id."""
    place: tuple[str, int, int]
    """The unit, and the first and last days."""
    figures: set[tuple[object, ...]] = field(default_factory=set)


def related_polls(stored: Revisions, sent: PollRows) -> Revisions:
    """Keep the stored polls that share a source's id with those sent, or their own id apart from a sample's number."""
    sources, hashes = (
        set(sent["source_id"].tolist()) - {""},
        {each[:ID_LENGTH] for each in sent["poll_id"].tolist()},
    )
    pairs = zip(stored["poll_id"].tolist(), stored["source_id"].tolist(), strict=True)
    ids = {poll_id for poll_id, source in pairs if source in sources or poll_id[:ID_LENGTH] in hashes}
    return stored[stored["poll_id"].isin(ids)]


def stored_ids(stored: PollRows, sent: PollRows) -> dict[str, str]:
    """Map the id of each poll that is sent to the id under which it is stored, where the two differ."""
    if not (stored["source_id"] != "").any():
        return {}
    known, surveys = _surveys(stored), _surveys(sent)
    by_source: defaultdict[tuple[str, str], list[_Survey]] = defaultdict(list)
    for old in known.values():
        if old.source[1]:
            by_source[old.source].append(old)

    ids: dict[str, str] = {}
    taken: set[str] = set()
    for alike in (_is_itself, _is_in_place, _is_corrected):
        pairs = [
            (new.poll_id, old.poll_id)
            for new in surveys.values()
            if new.poll_id not in ids
            for old in by_source.get(new.source, ())
            if old.poll_id not in taken and alike(new, old)
        ]
        # A source may give several polls one id. Where it is unclear which is meant, none is replaced.
        found = pd.DataFrame(pairs, columns=["new", "old"])
        found = found[~found["new"].duplicated(keep=False) & ~found["old"].duplicated(keep=False)]
        ids |= dict(zip(found["new"].tolist(), found["old"].tolist(), strict=True))
        taken = set(ids.values())

    def is_free(poll_id: str, new: _Survey) -> bool:
        return poll_id not in taken and known.get(poll_id, new).place == new.place

    for new in surveys.values():
        if new.poll_id not in ids and not is_free(new.poll_id, new):  # a corrected poll still has that id
            others = (numbered(new.poll_id[:ID_LENGTH], number) for number in count(1))
            ids[new.poll_id] = next(each for each in others if is_free(each, new) and each not in surveys)
            taken.add(ids[new.poll_id])
    return {new: old for new, old in ids.items() if new != old}


def _is_itself(new: _Survey, old: _Survey) -> bool:
    return new.poll_id == old.poll_id and new.place == old.place


def _is_in_place(new: _Survey, old: _Survey) -> bool:
    return new.place == old.place


def _is_corrected(new: _Survey, old: _Survey) -> bool:
    """Other figures in another state are taken as a further part of one survey, such as a district's."""
    (unit, start, end), (old_unit, old_start, old_end) = new.place, old.place
    if new.figures & old.figures:
        return True
    is_row_number = new.source[1].isdigit() and len(new.source[1]) <= _ROW_NUMBER_DIGITS
    return unit == old_unit and ((start <= old_end and old_start <= end) or not is_row_number)


def _surveys(rows: PollRows) -> dict[str, _Survey]:
    sources = zip(map(pollster_key, rated_names(rows).tolist()), rows["source_id"].tolist(), strict=True)
    days = (day_numbers(rows[name]).tolist() for name in ("start_date", "end_date"))
    places = zip(rows["unit"].tolist(), *days, strict=True)
    figures = zip(*(rows[name].tolist() for name in _FIGURES if name in rows), strict=True)
    surveys: dict[str, _Survey] = {}
    for poll_id, source, place, shares in zip(
        rows["poll_id"].tolist(), sources, places, figures, strict=True
    ):
        if poll_id not in surveys or (source[1] and not surveys[poll_id].source[1]):
            surveys[poll_id] = _Survey(poll_id, source, place)
        surveys[poll_id].figures.add(shares)
    return surveys
