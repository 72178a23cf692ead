"""Chances and electoral votes over time."""

from ballotcast.election.states import NATION
from ballotcast.page.candidates import WORTH_NAMING, Ballot
from ballotcast.page.charts.chart import Chart, Spec, number
from ballotcast.page.charts.lines import band_key, bands, end_label, levels, line, ranged
from ballotcast.page.charts.timeline import Timeline
from ballotcast.page.palette import INK, OTHER, Swatch
from ballotcast.page.story import Story
from ballotcast.page.words import capital


def chance_chart(timeline: Timeline, story: Story, code: str = NATION) -> Chart:
    words, ballot, points = story.words, story.ballot.at(code), timeline.points_of(code)
    _ = words.gettext
    others = ballot.third().label
    rows: list[Spec] = []
    # A contest's own candidates are not in the history, so today's name every day.
    ballots = timeline.ballots if ballot is story.ballot else [ballot] * len(points)
    for day, point in zip(ballots, points, strict=True):
        dem, rep, other = point.dem_win_probability, point.rep_win_probability, point.other_win_probability
        facts = [(day.dem.label, dem), (day.rep.label, rep), *[(others, other)] * (other >= WORTH_NAMING)]
        tip = "\n".join(f"{label} {words.percent(chance)}" for label, chance in facts)
        rows.append({"dem": round(dem, 4), "rep": round(rep, 4), "other": round(other, 4), "tip": tip})

    def scale(party: str) -> Spec:
        axis = {"title": None, "format": ".0%", "values": [0, 0.25, 0.5, 0.75, 1]}
        return number(party, scale={"domain": [0, 1]}, axis=axis)

    three_way = any(row["other"] >= WORTH_NAMING for row in rows)
    layers = line(timeline, scale("other"), OTHER) if three_way else []
    last = {"dem": points[-1].dem_win_probability, "rep": points[-1].rep_win_probability}
    leader, middle = max(last, key=last.__getitem__), min(max(sum(last.values()) / 2, 0.15), 0.85)
    for who in (ballot.rep, ballot.dem):
        own, y = last[who.party], scale(who.party)
        # The two labels keep apart, and inside the chart.
        low, high = (middle + 0.09, 0.96) if who.party == leader else (0.06, middle - 0.09)
        layers += line(timeline, y, who.colour)
        layers += end_label(timeline, y, min(max(own, low), high), who.label, words.percent(own), who.colour)
    return Chart(
        "chance-over-time" if code == NATION else f"states/{code}-chance",
        _("The chance of winning the electoral college")
        if code == NATION
        else _("The chance of carrying {place}", place=words.place(code)),
        _("The share of each day\u2019s simulations that each side won."),
        timeline.chart(timeline.rows(rows), layers, 290),
        key=(Swatch(OTHER, others, "line"),) * three_way + timeline.key,
        summary=timeline.summary(rows),
    )


def votes_chart(timeline: Timeline, story: Story) -> Chart:
    words, dem, needed = story.words, story.ballot.dem, story.needed["dem"]
    _ = words.gettext
    totals = [story.votes("dem", day) for day in timeline.points]
    days = [ranged(mean, levels(ends), words.number, words) for mean, ends in totals]
    rows = timeline.rows(days)
    rounded = (
        votes for votes in range(0, story.total, 10 * story.step) if abs(votes - needed) > 9 * story.step
    )
    ticks = sorted([needed, *rounded])
    y = number(
        "mean", scale={"zero": False, "nice": False, "padding": 8}, axis={"title": None, "values": ticks}
    )
    last = totals[-1][0]
    layers = [
        *bands(rows, y, needed),
        *line(timeline, y, INK),
        *end_label(timeline, y, last, dem.label, words.number(last), INK),
    ]
    whose = dem if {day.dem_nominee for day in timeline.points} <= {"", dem.name} else Ballot(words).dem
    return Chart(
        "electoral-votes-over-time",
        capital(_("{name}\u2019s electoral votes", name=whose.short)),
        _("The average of each day\u2019s simulations. It takes {votes} to win.", votes=needed),
        timeline.chart(rows, layers, 290),
        key=band_key(words) + timeline.key,
        summary=timeline.summary(days),
    )
