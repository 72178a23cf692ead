"""What conditions ask of the votes at stake, as a range of the Democrat's totals."""

from collections.abc import Sequence
from dataclasses import replace

from ballotcast.election.electorate import Electorate
from ballotcast.simulation.conditions import SIDES, Condition
from ballotcast.simulation.elections import OTHER


class ConflictError(Exception):
    """Its message says why some conditions cannot all hold."""


def left_to_the_parties(conditions: Sequence[Condition], electorate: Electorate) -> Electorate:
    """Return the map without the votes of the units that the conditions give to third candidates."""
    taken = {each.subject for each in conditions if each.is_for_third}
    for code in sorted(taken):
        winners = {each.winner for each in conditions if each.subject == code} - {"", OTHER}
        if len(winners) > 1 or winners & SIDES.keys():
            raise ConflictError(f"one candidate carries {electorate.names[code]}")
    if not taken:
        return electorate
    contests = (replace(each, votes=0) if each.code in taken else each for each in electorate.contests)
    return replace(electorate, contests=tuple(contests))


def dem_totals(outcomes: set[str], left: int, whole: Electorate, upsets: bool) -> range:
    """Return the Democratic totals, of the votes left to the two parties, that allow these outcomes."""
    noun = whole.office.votes_noun
    if outcomes and whole.control is None:
        raise ConflictError(f"nobody wins {whole.office.prize} as a whole")
    for party in SIDES:
        if outcomes - {party} and not whole.to_win(party):
            raise ConflictError(f"the seats that are not up give control to {whole.office.side(party)}")
    if len(outcomes) > 1 and outcomes != {"tie", "none"}:
        raise ConflictError("an election has one outcome")
    if OTHER in outcomes and (whole.total if upsets else whole.total - left) < whole.to_win(OTHER):
        raise ConflictError(f"no third candidate is in contention for enough {noun}")
    if any(left < whole.to_win(party) for party in outcomes & SIDES.keys()):
        raise ConflictError(f"too few {noun} are left to the two parties")
    dem_wins, rep_wins = range(whole.to_win("dem"), left + 1), range(left - whole.to_win("rep") + 1)
    if "dem" in outcomes:
        return dem_wins
    if "rep" in outcomes:
        return rep_wins
    if "tie" in outcomes and left < whole.total:
        raise ConflictError(f"in a tie the two parties have all the {noun}")
    if "tie" in outcomes and whole.tie is not None:
        return range(whole.tie, whole.tie + 1)
    neither = range(max(rep_wins.stop, 0), min(dem_wins.start, left + 1))
    if "tie" in outcomes or ("none" in outcomes and not upsets and not neither):
        raise ConflictError(_why_no_tie(whole))
    return neither if "none" in outcomes and not upsets else range(left + 1)


def _why_no_tie(whole: Electorate) -> str:
    if whole.control and whole.control.tie_break:
        return f"the tie-break gives an even split to {whole.office.side(whole.control.tie_break)}"
    return f"the {whole.office.votes_noun} cannot be split evenly between the two parties"


def why_not(totals: int, dem_votes: range, left: int, whole: Electorate) -> str:
    """Say why none of the possible totals, a set of bits, is among the wanted ones."""
    fewest, most = (totals & -totals).bit_length() - 1, totals.bit_length() - 1
    office, noun = whole.office, whole.office.votes_noun
    if fewest >= dem_votes.stop:
        return f"{office.side('dem')} would have at least {whole.not_up('dem') + fewest} {noun}"
    if most < dem_votes.start:
        return f"{office.side('rep')} would have at least {whole.not_up('rep') + left - most} {noun}"
    return f"the remaining {noun} cannot be split to make {whole.size // 2} each"
