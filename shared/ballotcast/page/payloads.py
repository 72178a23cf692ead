"""What the page's scripts are given. Field names are the API's, so a scenario's answer has the same shape."""

import base64
from collections.abc import Sequence

import msgspec
import numpy as np

from ballotcast.page.candidates import WORTH_NAMING
from ballotcast.page.palette import STEPS
from ballotcast.page.story import FEWEST_SIMULATIONS, Story
from ballotcast.simulation.elections import Elections
from ballotcast.v1.forecast_pb2 import UnitForecast

_CHANCES = ("dem_win_probability", "rep_win_probability", "other_win_probability")
_FORECAST_FIELDS = ("run_id", "model", "no_majority_probability", *_CHANCES)
_UNIT_FIELDS = ("code", "electoral_votes", "decided", *_CHANCES)


def settings(story: Story) -> dict[str, object]:
    forecast, ballot = story.forecast, story.ballot

    def described(unit: UnitForecast) -> dict[str, object]:
        own = ballot.at(unit.code)
        names = {"dem": own.dem, "rep": own.rep} if own is not ballot else {}
        names |= {"other": own.likeliest_third(unit)} if unit.other_win_probability else {}
        labels = {"name": story.words.place(unit.code), "margin": story.words.lead(unit.margin)}
        return {name: getattr(unit, name) for name in _UNIT_FIELDS} | labels | names

    units = msgspec.to_builtins(list(map(described, forecast.units)))
    chamber = {"held": story.held, "needed": story.needed} if story.is_chamber else {}
    return {
        "candidates": msgspec.to_builtins({"dem": ballot.dem, "rep": ballot.rep, "other": ballot.third()}),
        "total": story.total,
        "majority": story.majority,
        "steps": list(STEPS.items()),
        "fewest": FEWEST_SIMULATIONS,
        "worthNaming": WORTH_NAMING,
        "forecast": {name: getattr(forecast, name) for name in _FORECAST_FIELDS} | {"units": units},
        **chamber,
    }


def script(value: object) -> bytes:
    """Wrap data as a script, because a page opened from disk may not fetch."""
    return b"document.currentScript.payload = " + msgspec.json.encode(value) + b";\n"


def winners(areas: Sequence[str], elections: Elections) -> bytes:
    """Say who carries each area in each simulation, with a row of bits for each simulation.

    In `leads`, a bit is set where the Democrat leads the Republican. In `others`, where a third candidate beats both.
    """

    def packed(bits: np.ndarray) -> str:
        return base64.b64encode(np.packbits(bits, axis=1, bitorder="little").tobytes()).decode()

    others = np.zeros(elections.margins.shape, bool)
    others[:, :-1] = elections.carried("other")
    leads = packed(elections.margins >= 0)
    return script({"codes": areas, "leads": leads, "others": packed(others) if others.any() else ""})
