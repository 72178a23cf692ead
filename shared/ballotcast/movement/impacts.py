"""What single polls and corrections did to a forecast. Each is measured by undoing it in the later Run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ballotcast.election.states import NATION
from ballotcast.errors import TooLittleDataError
from ballotcast.inputs.corrections import Attribute, Correction
from ballotcast.inputs.kinds import POLLS
from ballotcast.inputs.selection import CountedPolls, as_stated
from ballotcast.models.assembly import build_outlooks
from ballotcast.movement.search import find_largest
from ballotcast.movement.snapshot_difference import Difference, poll_of
from ballotcast.pipeline import RunSettings
from ballotcast.simulation import simulate
from ballotcast.simulation.outlook import Outlook
from ballotcast.snapshot import Snapshot
from ballotcast.v1.forecast_pb2 import Forecast
from ballotcast.v1.report_pb2 import CorrectionImpact, Movement, Poll, PollImpact
from ballotcast.wire.polls import encode_polls

MOST_POLLS = 4
"""The length of the list of polls."""
MOST_CORRECTIONS = 12
"""Each costs a whole recomputation, so past this many only those that name a pollster, and the latest, are listed."""
_LEAST_REACH = 0.02
"""Added to a tipping-point chance, since any state's polls say something about the others."""


def recompute(snapshot: Snapshot, settings: RunSettings, model: str) -> tuple[Outlook, Forecast]:
    outlook = build_outlooks(snapshot, settings.configuration, [model])[model]
    return outlook, simulate.forecast(outlook, model, settings.seed, settings.simulations)


@dataclass(frozen=True, eq=False)
class Impacts:
    """One model's view of a Difference. The Outlook and the Forecast are those of its later Snapshot."""

    difference: Difference
    settings: RunSettings
    outlook: Outlook
    forecast: Forecast

    def listed(self) -> Movement:
        """A Movement with just its lists of polls and corrections."""

        @cache
        def without(poll_ids: tuple[str, ...]) -> Forecast:
            return self._forecast_of(self.difference.undo_polls(poll_ids))

        found = find_largest(self._guesses(), lambda poll_ids: self._on_the_chance(without(poll_ids)))
        polls = [self._poll_impact(poll_id, without((poll_id,))) for poll_id in found.effects]
        polls = [each for each in polls if each.dem_win_probability or each.margin]
        polls.sort(key=lambda each: (-abs(each.dem_win_probability), -abs(each.margin)))
        corrections = [
            each for each in self._corrections() if each.dem_win_probability or each.popular_margin
        ]
        corrections.sort(key=lambda each: (-abs(each.dem_win_probability), -abs(each.popular_margin)))
        return Movement(polls=polls[:MOST_POLLS], corrections=corrections, unlisted_effect_limit=found.limit)

    def _forecast_of(self, snapshot: Snapshot) -> Forecast:
        """A model that cannot run without something gives no measure of it, so that counts as no effect."""
        try:
            return recompute(snapshot, self.settings, self.forecast.model)[1]
        except TooLittleDataError:
            return self.forecast

    def _on_the_chance(self, undone: Forecast) -> float:
        return self.forecast.dem_win_probability - undone.dem_win_probability

    def _guesses(self) -> dict[str, float]:
        """For each poll: its weight, times its distance from what it is compared with, times its unit's reach."""
        polls, polling = self.difference.polls, self.outlook.details.polling
        if polling is None:
            return {}
        weights, units = polling.poll_weights[polls.index], self.forecast.units
        averages = {unit.code: unit.polling_average for unit in units}
        averages[NATION] = self.forecast.national_polling_average
        reach = {unit.code: unit.tipping_point_probability + _LEAST_REACH for unit in units} | {NATION: 1}
        # A poll is compared with its unit's other polls or, as far as there are none, with the forecast.
        expected = (1 - weights) * polls["unit"].map(averages) + weights * polls["unit"].map(
            _margins(self.forecast)
        )
        old = self.difference.earlier.polls.groupby("poll_id")["margin"].mean()
        distance = (polls["margin"] - polls["poll_id"].map(old)).fillna(
            pd.Series(polling.adjusted_margins[polls.index] - expected, polls.index)
        )
        guesses = np.sqrt(weights) * distance * polls["unit"].map(reach)
        return {str(poll_id): guess for poll_id, guess in guesses.groupby(polls["poll_id"]).sum().items()}

    def _poll_impact(self, poll_id: str, undone: Forecast) -> PollImpact:
        (poll,) = _shown(self.difference.polls, poll_id)
        earlier = self.difference.earlier.polls
        same_matchup = (earlier["dem_candidate"] == poll.dem_candidate) & (
            earlier["rep_candidate"] == poll.rep_candidate
        )
        return PollImpact(
            poll=poll,
            corrected_from=next(iter(_shown(earlier[same_matchup], poll_id)), None),
            dem_win_probability=self._on_the_chance(undone),
            margin=_margins(self.forecast)[poll.state] - _margins(undone)[poll.state],
        )

    def _corrections(self) -> Iterable[CorrectionImpact]:
        difference = self.difference
        among_polls = set(difference.polls["poll_id"])
        # Saying whom plain polls were about is part of naming the nominee, and has no effect apart from that.
        others = [
            each
            for each in difference.corrections
            if poll_of(each) not in among_polls and not isinstance(each, Attribute)
        ]
        for correction in sorted(others, key=lambda each: not poll_of(each))[-MOST_CORRECTIONS:]:
            yield self._measured(self._described(correction), difference.undo_correction(correction))
        if difference.removed:
            yield self._measured(CorrectionImpact(action="remove"), difference.undo_polls(difference.removed))

    def _described(self, correction: Correction) -> CorrectionImpact:
        sides = self.difference.earlier, self.difference.later
        poll = next((poll for side in sides for poll in _shown(side.polls, poll_of(correction))), None)
        names = (getattr(correction, field, "") for field in ("pollster", "candidate", "spelling"))
        return CorrectionImpact(
            action=str(correction.__struct_config__.tag),
            subject=poll.pollster if poll else next(filter(None, names), ""),
            undone=correction not in self.difference.later.corrections,
            poll=poll,
        )

    def _measured(self, impact: CorrectionImpact, snapshot: Snapshot) -> CorrectionImpact:
        undone = self._forecast_of(snapshot)
        impact.dem_win_probability = self._on_the_chance(undone)
        impact.popular_margin = self.forecast.popular_margin - undone.popular_margin
        return impact


def _shown(counted: pd.DataFrame, poll_id: str) -> list[Poll]:
    """The poll's first counted row, or nothing if it has none."""
    return encode_polls(as_stated(CountedPolls(POLLS.type(counted[counted["poll_id"] == poll_id].head(1)))))


def _margins(forecast: Forecast) -> dict[str, float]:
    return {unit.code: unit.margin for unit in forecast.units} | {NATION: forecast.popular_margin}
