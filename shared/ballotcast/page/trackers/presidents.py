"""The president's net approval beside that of earlier presidents, by the day of the term."""

from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil, floor

from ballotcast.page.candidates import surname
from ballotcast.page.charts.chart import Chart, Spec, layer, number, stroke
from ballotcast.page.palette import INK, MUTED
from ballotcast.page.trackers import paths
from ballotcast.page.trackers.lines import Label, end_dot, end_labels, padded, strips, thinned
from ballotcast.page.trackers.question_view import FIELD_INKS, QuestionView
from ballotcast.v1.tracker_pb2 import TrackerReport
from ballotcast.wording import gap

_X, _Y = number("x"), number("y")
_DRAWN = 4


@dataclass(frozen=True)
class _Term:
    label: str
    colour: str
    nets: dict[int, float]
    """By the day of the term."""


def presidents_chart(report: TrackerReport, view: QuestionView) -> Chart:
    """Draws the terms as far as today's day of this one. `view` is national approval, and has an average."""
    words, today = view.words, report.heading.day_of_term
    _ = words.gettext
    own, *earlier = terms = _terms(report, view)
    days = thinned(range(today + 1))
    nets = [net for term in terms for day, net in term.nets.items() if day <= today]
    domain = (10 * floor(min(*nets, 0) / 10), 10 * ceil(max(*nets, 1) / 10))
    shown = [day for day in days if any(day in term.nets for term in terms)]

    def tip(day: int) -> str:
        facts = (f"{term.label} {words.signed(term.nets[day])}" for term in terms if day in term.nets)
        return "\n".join([_("Day {number}", number=words.number(day)), *facts])

    tips = list(map(tip, shown))
    layers = [_axes(today, domain, _("Days into the term")), strips(shown, tips, _X)]
    for term in (*earlier, own):
        rows = [{"x": day, "y": term.nets[day]} for day in days if day in term.nets]
        layers.append(layer(rows, stroke(term.colour, 3 if term is own else 1.5), x=_X, y=_Y))
    standing = [term for term in terms if today in term.nets]
    layers += [end_dot(today, term.nets[today], term.colour, _X, _Y) for term in standing]
    labels = [
        Label(term.label, words.signed(term.nets[today]), term.nets[today], term.colour) for term in standing
    ]
    return Chart(
        paths.PRESIDENTS,
        _("Net approval beside that of earlier presidents"),
        _("Approve minus disapprove, in points. Each is labeled with the year in which the term began."),
        padded([*layers, *end_labels(labels, domain, _Y)], foot=18),
        summary=tips[-1].replace("\n", ": ", 1).replace("\n", ", ") + ".",
    )


def _terms(report: TrackerReport, view: QuestionView) -> list[_Term]:
    """Returns this term, and then the terms in which the latest presidents took office."""
    heading = report.heading
    start = date.fromisoformat(heading.as_of) - timedelta(heading.day_of_term)
    nets = {(date.fromisoformat(day.date) - start).days: day.printed_net for day in view.days}
    terms = [_Term(f"{surname(heading.president)} {start.year}", INK, nets)]
    firsts = [term for term in report.earlier_terms if not term.continuing][:_DRAWN]
    for term, ink in zip(firsts, FIELD_INKS, strict=False):
        pairs = enumerate(zip(term.approve, term.disapprove, strict=True), term.first_day)
        nets = {day: gap(approve, disapprove) for day, (approve, disapprove) in pairs}
        terms.append(_Term(f"{surname(term.president)} {term.term_start[:4]}", f"var(--{ink})", nets))
    return terms


def _axes(today: int, domain: tuple[float, float], title: str) -> Spec:
    """Returns the line at zero, which also states both scales."""
    across = {
        "title": title,
        "grid": False,
        "tickCount": {"expr": "clamp(width / 80, 2, 8)"},
        "labelFlush": False,
        "tickMinStep": 1,
    }
    down = {"title": None, "tickCount": 6, "labelExpr": "datum.value > 0 ? '+' + datum.label : datum.label"}
    return layer(
        [{"x": 0, "to": today, "y": 0}],
        {"type": "rule", "color": MUTED},
        x=_X | {"scale": {"domain": [0, today], "nice": False}, "axis": across},
        x2={"field": "to"},
        y=_Y | {"scale": {"domain": list(domain), "nice": False}, "axis": down},
    )
