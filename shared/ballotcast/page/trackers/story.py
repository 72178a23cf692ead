"""The sentences that lead a tracker's page, its card and its small embed."""

from ballotcast.page.catalogues import N_
from ballotcast.page.documents import Note
from ballotcast.page.notes import desk_notes, withdrawals
from ballotcast.page.trackers.subject import Subject
from ballotcast.page.words import Words, capital
from ballotcast.v1.tracker_pb2 import TrackedPoll, TrackerHeading
from ballotcast.wording import gap, rounded

TRACKER_NAMES = {"approval": N_("Approval"), "general": N_("General election"), "primary": N_("Primaries")}
POPULATIONS = {"a": N_("adults"), "rv": N_("registered voters"), "v": N_("voters"), "lv": N_("likely voters")}


def headline(subject: Subject) -> str:
    """Says where the question stands. It names no place, which the line above it does."""
    words, sides = subject.words, subject.standing
    _ = words.gettext
    if subject.question.superseded:
        return _("This matchup is no longer possible")
    if not subject.today:
        return (
            _("There are too few recent polls for an average")
            if subject.area.lines
            else _("There are too few polls for an average")
        )
    if subject.heading.tracker == "approval":
        approve, disapprove = (words.share(subject.share(side)) for side in sides)
        return _(
            "{approve} approve of {president}, and {disapprove} disapprove",
            approve=approve,
            disapprove=disapprove,
            president=subject.heading.president,
        )
    if len(sides) == 1:
        return capital(
            _("{name} averages {share}", name=sides[0].short, share=words.share(subject.share(sides[0])))
        )
    leader, second = sorted(sides[:2], key=subject.share, reverse=True)
    lead = gap(subject.share(leader), subject.share(second))
    if not lead:
        return capital(_("{name} and {other} are even", name=leader.short, other=second.short))
    # A lead that is inside the band is not called one.
    if subject.today.low[leader.answer] <= subject.share(second):
        return capital(_("{name} and {other} are close in the polls", name=leader.short, other=second.short))
    return capital(
        _(
            "{name} leads {other} by {points} points",
            name=leader.short,
            other=second.short,
            points=words.number(lead, 1),
        )
    )


def figures(subject: Subject) -> str:
    """Lists today's leading averages in a sentence."""
    words = subject.words
    shares = (f"{side.name} {words.share(subject.share(side), 1)}" for side in subject.standing[:3])
    return words.listing(shares) if subject.today else headline(subject)


def staleness(subject: Subject) -> str:
    """Says that the newest poll is old, if it is."""
    if not subject.old_since:
        return ""
    _, day = subject.words.gettext, subject.words.day(subject.old_since)
    if subject.national:
        return _("The newest poll ended on {day}, so opinion may have moved since.", day=day)
    return _(
        "The newest poll here ended on {day}. Since then, the average has only followed the national polls.",
        day=day,
    )


def short_staleness(subject: Subject) -> str:
    """Says the same in a few words."""
    words = subject.words
    return subject.old_since and words.gettext("No new poll since {day}", day=words.day(subject.old_since))


def travelling_stamp(subject: Subject) -> str:
    """Says what an average must say of itself away from the page."""
    return " \u00b7 ".join(filter(None, (stamp(subject.heading, subject.words), short_staleness(subject))))


def stamp(heading: TrackerHeading, words: Words) -> str:
    """Dates a tracker, and says how it stands with the desk."""
    _ = words.gettext
    facts = (
        _("Not published") * heading.draft,
        _("Paused") * heading.HasField("pause_time"),
        _("Polling average as of {day}", day=words.day(heading.as_of)),
    )
    return " \u00b7 ".join(filter(None, facts))


def reader_notes(heading: TrackerHeading, words: Words, *, framed: bool = False) -> list[Note]:
    """Lists what a reader must be told above the figures.

    A frame mentions a withdrawal only while it shows the Run that stepped in for the withdrawn one.
    """
    _, published = words.gettext, heading.publish_time.ToNanoseconds()
    notices = [
        each for each in heading.notices[:1] if not framed or each.withdraw_time.ToNanoseconds() > published
    ]
    draft = [Note(_("Not published"), _("No desk has published these averages."))] * heading.draft
    return [*draft, *desk_notes(heading, words), *withdrawals(notices, words)]


def adjustment(subject: Subject, points: float) -> str:
    """Writes an adjustment: "+1.2" or, in a matchup, "D+1.2"."""
    if subject.heading.tracker == "general" and rounded(points, 1):
        return subject.words.lead(points)
    return subject.words.signed(points)


def adjustment_tip(subject: Subject, poll: TrackedPoll) -> str:
    """Lists what a poll's adjustment is made of, and the shares that result."""
    words, parts = subject.words, poll.adjustment_parts
    _ = words.gettext
    reasons = {
        _("For the pollster\u2019s lean"): parts.house,
        _("For whom it asked"): parts.population,
        _("For its sponsor"): parts.sponsor,
        _("For the nation\u2019s movement since"): parts.trend,
    }
    lines = [
        f"{reason}: {adjustment(subject, points)}" for reason, points in reasons.items() if rounded(points, 1)
    ]
    if rounded(parts.ballot, 1):
        lines.append(_("For third candidates: {points} to each party", points=words.signed(parts.ballot)))
    sides = (side for side in subject.standing[:2] if side.answer in poll.adjusted)
    result = ", ".join(f"{side.label} {words.share(poll.adjusted[side.answer], 1)}" for side in sides)
    return "\n".join([_("Adjusted: {shares}", shares=result), *lines])
