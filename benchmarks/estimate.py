"""Replay 2020's count hour by hour, on the ensemble's election-day forecast.

    python -m benchmarks.estimate [CHART.svg]

Prints the table of docs/statisticians/night-estimate.md and the processor time of an update.
It draws the chart if asked.
The archive is downloaded, or read from BALLOTCAST_MIRROR.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from ballotcast.backtest.replay import Replay
from ballotcast.election.calendar import CAMPAIGN_ZONE
from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.states import STATES
from ballotcast.election.units import INDEX
from ballotcast.models.registry import HEADLINE
from ballotcast.simulation.night import night
from ballotcast.simulation.night.count_screen import screen
from ballotcast.simulation.simulate import forecast
from ballotcast.sources.archive.counts import night_counts
from ballotcast.sources.archive.files import Archive
from ballotcast.v1.forecast_service_pb2 import Call
from ballotcast.wording import percent

CYCLE = built_in_cycle(2020)
MIDNIGHT = datetime.combine(CYCLE.election_day, datetime.min.time(), CAMPAIGN_ZONE)
HOURS = (*range(18, 31), 33, 36)
"""Hours after the start of election day, from 6 p.m. Eastern to noon the next day."""


@dataclass(frozen=True)
class Hour:
    hour: float
    reporting: int
    chance: float
    votes: float
    fewest_votes: float
    most_votes: float
    mean_error: float
    held: float
    """The share of the states and DC whose result lay inside the 80% range."""
    worst_chance: float
    """The highest chance that the estimate gave to a state's loser."""
    worst_state: str
    set_aside: int


def replay_count(replay: Replay, hours: Sequence[float] = HOURS) -> Iterator[Hour]:
    outlook, results = replay.outlooks(CYCLE.year, 0, [HEADLINE])[HEADLINE], replay.margins(CYCLE.year)
    frozen, counts = forecast(outlook, HEADLINE), night_counts(replay.archive, CYCLE.year)
    for hour in hours:
        seen = screen(
            (c for c in counts if c.time <= MIDNIGHT + timedelta(hours=hour)), outlook, CYCLE.election_day
        )
        found = night(outlook, frozen, [], seen).forecast
        states = [(unit, results[INDEX[unit.code]]) for unit in found.units if unit.code in STATES]
        worst = max(
            (u.rep_win_probability if result > 0 else u.dem_win_probability, u.code) for u, result in states
        )
        yield Hour(
            *(hour, len(seen.good), found.dem_win_probability, found.dem_electoral_votes),
            *(found.electoral_vote_quantiles.p10, found.electoral_vote_quantiles.p90),
            float(np.mean([abs(unit.margin - result) for unit, result in states])),
            float(np.mean([unit.margin_p10 <= result <= unit.margin_p90 for unit, result in states])),
            *(*worst, len(seen.set_aside)),
        )


def update_seconds(replay: Replay) -> float:
    """The processor time of one update at 2 a.m., with the 40 most lopsided states called."""
    outlook, results = replay.outlooks(CYCLE.year, 0, [HEADLINE])[HEADLINE], replay.margins(CYCLE.year)
    counts = (
        each
        for each in night_counts(replay.archive, CYCLE.year)
        if each.time <= MIDNIGHT + timedelta(hours=26)
    )
    frozen, seen = forecast(outlook, HEADLINE), screen(counts, outlook, CYCLE.election_day)
    called = sorted(STATES, key=lambda code: -abs(results[INDEX[code]]))[:40]
    calls = [Call(unit=code, party="dem" if results[INDEX[code]] > 0 else "rep") for code in called]
    start = time.process_time()
    night(outlook, frozen, calls, seen)
    return time.process_time() - start


def chart(hours: Sequence[Hour]) -> str:
    import vl_convert

    clock = "(datum.value % 12 || 12) + (datum.value % 24 < 12 ? ' a.m.' : ' p.m.')"
    x = {
        "field": "hour", "type": "quantitative", "title": None, "scale": {"domain": [18, 36], "nice": False},
        "axis": {"values": list(range(18, 37, 6)), "labelExpr": clock},
    }  # fmt: skip

    def panel(title: str, field: str, domain: list[float], form: str, *behind: dict) -> dict:
        y = {"field": field, "type": "quantitative", "title": None, "scale": {"domain": domain}}
        line = {
            "mark": {"type": "line", "color": "#0072b2"},
            "encoding": {"x": x, "y": y | {"axis": {"format": form, "tickCount": 5}}},
        }
        return {
            "title": {"text": title, "anchor": "start", "fontSize": 12},
            "width": 300,
            "height": 150,
            "layer": [*behind, line],
        }

    def band(low: dict, high: dict) -> dict:
        return {
            "mark": {"type": "area", "color": "#0072b2", "opacity": 0.15},
            "encoding": {"x": x, "y": low, "y2": high},
        }

    votes = band({"field": "fewest_votes", "type": "quantitative"}, {"field": "most_votes"})
    aim = band({"datum": 0.7}, {"datum": 0.9})
    title = {
        "text": "The estimate through 2020's count",
        "subtitle": "Eastern time, with no calls",
        "anchor": "start",
    }
    panels = [
        panel("Biden's chance", "chance", [0, 1], "%"),
        panel("His electoral votes, with the 80% range (he won 306)", "votes", [200, 450], "d", votes),
        panel("Mean error of the states' margins, in points", "mean_error", [0, 5], "d"),
        panel("Results inside the 80% range (the aim is shaded)", "held", [0, 1], "%", aim),
    ]
    style = {"view": {"stroke": None}, "axis": {"gridColor": "#e6e6e6"}}
    data = {"values": [asdict(each) for each in hours]}
    return vl_convert.vegalite_to_svg(
        {"title": title, "data": data, "columns": 2, "concat": panels, "config": style}
    )


def main(picture: Path | None = None) -> None:
    replay = Replay(Archive.from_environment())
    print(
        "| Eastern | reporting | Biden's chance | his electoral votes | mean error | in the 80% range | worst miss |"
    )
    print("| --- " * 7 + "|")
    with threadpool_limits(1):
        for each in replay_count(replay):
            print(
                f"| {each.hour % 12 or 12} {'a.m.' if each.hour % 24 < 12 else 'p.m.'} | {each.reporting} "
                f"| {percent(each.chance)} | {each.votes:.0f} ({each.fewest_votes:.0f}-{each.most_votes:.0f}) "
                f"| {each.mean_error:.2f} | {each.held:.0%} | {each.worst_state} {percent(each.worst_chance)} |"
            )
        print(
            f"\n{each.set_aside} counts were set aside. One update with 40 calls: {update_seconds(replay):.2f} s"
        )
        if picture:
            picture.write_text(chart(list(replay_count(replay, np.arange(18, 36.1, 0.25).tolist()))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
