"""How the electoral votes, or a chamber's seats, fell across all the simulations."""

from ballotcast.page.candidates import WORTH_NAMING, Contender
from ballotcast.page.charts.chart import TIP, Chart, Spec, layer, layered, literal, number
from ballotcast.page.palette import DEM, INK, NEUTRAL, PAPER, REP
from ballotcast.page.story import Story
from ballotcast.page.words import capital

_HEADING = {"fontSize": 14, "fontWeight": 700, "limit": {"expr": "width / 2 - 8"}}


def _is_two_way(story: Story) -> bool:
    """Tell whether the axis can count each side's votes outwards from the middle, as if they mirrored."""
    return not story.is_chamber and story.forecast.other_carries_probability < WORTH_NAMING


def histogram_bars(story: Story) -> list[Spec]:
    """Give every bar, from the Democrat's best result to the worst. `start` and `end` are the Democrat's votes.

    Bins count outwards from the number that each side needs, so that none mixes winners.
    """
    words, total, ballot, two_way = story.words, story.total, story.ballot, _is_two_way(story)
    _, chances = words.gettext, [0.0] * story.held["dem"] + list(story.forecast.electoral_vote_histogram)

    def wins(who: Contender, low: int, high: int) -> str:
        if story.is_chamber and low == high:
            return _("{name} has control, with {count} seats", name=who.short, count=low)
        return _("{name} wins with {low}\u2013{high} votes", name=who.short, low=low, high=high)

    def loses(low: int, high: int) -> str:
        if two_way and 2 * low == total:
            return _("A tie at {votes}", votes=low)
        if two_way:
            return wins(ballot.rep, total - high, total - low)
        if story.is_chamber and low == high:
            return _("{name} falls short, with {count} seats", name=ballot.dem.short, count=low)
        return _(
            "{name} falls short, with {low}\u2013{high} votes", name=ballot.dem.short, low=low, high=high
        )

    def bar(low: int, high: int, fill: str) -> Spec:
        chance = sum(chances[low : high + 1])
        heading = capital(wins(ballot.dem, low, high) if fill == DEM else loses(low, high))
        share = _("{share} of simulations", share=words.percent(chance))
        place = {"start": low - 0.5, "end": high + 0.5, "chance": round(chance, 6)}
        return place | {"fill": fill, "heading": heading, "tip": f"{heading}\n{share}" if chance else None}

    (fewest, most), step = _reach(story), story.step
    enough, beaten = story.needed["dem"], _beaten(story)
    bars = [bar(low, min(low + step - 1, most), DEM) for low in range(enough, most + 1, step)]
    bars += [bar(votes, votes, NEUTRAL) for votes in range(beaten + 1, enough)]
    bars += [bar(max(high - step + 1, fewest), high, REP) for high in range(beaten, fewest - 1, -step)]
    return sorted(bars, key=lambda each: -each["start"])


def _beaten(story: Story) -> int:
    """Give the most votes that the Democrat can have if the Republican wins."""
    return story.total - story.held["other"] - story.needed["rep"]


def _reach(story: Story) -> tuple[int, int]:
    """Give the fewest and the most votes that the Democrat can have, widened if need be to show the finish line."""
    fewest = story.held["dem"]
    return min(fewest, story.needed["dem"] - 1), max(fewest + story.electorate.total, story.needed["dem"])


def _axis(story: Story) -> Spec:
    _, total, needed = story.words.gettext, story.total, story.needed["dem"]
    if _is_two_way(story):
        ticks = [
            side for votes in range(50 * round(0.013 * total), total, 75) for side in (votes, total - votes)
        ]
        label = f"max(datum.value, {total} - datum.value, {needed})"
        return {
            "title": _("The winner\u2019s electoral votes"),
            "values": [total / 2, *ticks],
            "labelExpr": label,
        }
    apart = 5 * story.step if story.is_chamber else 100
    ticks = [needed, *(each for each in range(0, total, apart) if abs(each - needed) > apart / 2)]
    title = capital(_("{name}\u2019s electoral votes", name=story.ballot.dem.short))
    return {"title": title, "values": ticks, "labelExpr": "datum.value"}


def histogram_chart(story: Story) -> Chart:
    ballot, (fewest, most), _ = story.ballot, _reach(story), story.words.gettext
    line = {"start": (story.needed["dem"] + _beaten(story)) / 2}
    x = number(
        "start",
        scale={"domain": [most + 0.5, fewest - 0.5], "nice": False},
        axis=_axis(story) | {"grid": False, "domain": True, "domainColor": INK, "zindex": 1},
    )
    y = number(
        "chance",
        scale={"nice": False},
        axis={"title": None, "format": ".0%", "tickCount": 3, "tickMinStep": 0.01},
    )
    columns = {"type": "rect", "stroke": PAPER, "strokeWidth": 0.6}
    extent = {"x": x, "x2": {"field": "end"}, "y": y, "y2": {"datum": 0}}
    bars = layer(histogram_bars(story), columns, **extent, color=literal("fill"), **TIP)
    layers = [
        bars | {"transform": [{"filter": "datum.chance"}]},
        layer([line], {"type": "rule", "color": INK, "y": -30, "y2": "height"}, x=x),
    ]
    for who, align, shift in ((ballot.dem, "right", -10), (ballot.rep, "left", 10)):
        row = line | {"party": who.party, "text": f"{who.label} {story.chance(who.party)}"}
        mark = {"type": "text", "align": align, "dx": shift, "y": -20, "color": who.colour}
        layers.append(layer([row], mark | _HEADING, x=x, text={"field": "text"}))
    note = _("The electoral college in our simulated elections. Taller bars are likelier.")
    if story.forecast.other_carries_probability >= WORTH_NAMING:
        note += " " + _(
            "A third candidate may carry a state, so in some elections to the right of the line nobody has a majority."
        )
    return Chart(
        "electoral-votes",
        _("Every way it could go"),
        note,
        layered(layers, 340, left=44, top=34, right=4, bottom=46),
        summary=story.odds_text(story.forecast),
    )
