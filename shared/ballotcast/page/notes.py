"""What a reader must be told above the figures: the desk's own notes, and how a forecast is not an ordinary one."""

from datetime import UTC

from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast.election.calendar import campaign_day
from ballotcast.election.states import NATION
from ballotcast.page.documents import Note
from ballotcast.page.story import Story
from ballotcast.page.words import Words
from ballotcast.v1.forecast_pb2 import RUN_KIND_RECOMPUTED, RUN_KIND_TRIAL, Forecast, Notice
from ballotcast.v1.forecast_service_pb2 import Bulletin
from ballotcast.v1.tracker_pb2 import TrackerHeading


def _day(time: Timestamp, words: Words) -> str:
    return words.day(campaign_day(time.ToDatetime(UTC)).isoformat())


def desk_notes(source: Forecast | Bulletin | TrackerHeading, words: Words) -> list[Note]:
    """List the editors' notes and the pause, if there are any."""
    _, notes = words.gettext, []
    if source.HasField("editors_note"):
        for each in (source.editors_note, *source.editors_note.others):
            notes.append(Note(_("Editor\u2019s note, {day}", day=_day(each.post_time, words)), each.text))
    if source.HasField("pause_time"):
        since = words.moment(source.pause_time)
        notes.append(Note(_("Paused"), _("We stopped updating these figures on {time}.", time=since)))
    return notes


def withdrawal(notice: Notice, words: Words) -> Note:
    _, day, as_of = words.gettext, _day(notice.withdraw_time, words), words.day(notice.as_of)
    text = _("On {day} we withdrew our figures of {as_of}. {note}", day=day, as_of=as_of, note=notice.note)
    return Note(_("Withdrawn"), text)


def run_notes(run: Forecast | TrackerHeading, words: Words, *, framed: bool = False) -> list[Note]:
    """List the desk's notes and the latest withdrawal.

    A frame mentions a withdrawal only until a newer Run is published.
    """
    published = run.publish_time.ToNanoseconds()
    shown = (each for each in run.notices[:1] if not framed or each.withdraw_time.ToNanoseconds() > published)
    return [*desk_notes(run, words), *(withdrawal(each, words) for each in shown)]


def caveats(forecast: Forecast, words: Words) -> list[Note]:
    """List every way in which this is not a live, published forecast. Each chart carries the labels too."""
    _, found = words.gettext, []
    if forecast.kind == RUN_KIND_TRIAL:
        found.append(Note(_("Trial"), _("This is not a published forecast.")))
    elif not forecast.HasField("publish_time"):
        found.append(Note(_("Not published"), _("No editor has let this forecast out.")))
    if forecast.sample:
        text = _("A demonstration on the real polls of a past election.")
        found.append(Note(_("{year} sample", year=forecast.cycle), text))
    if forecast.kind == RUN_KIND_RECOMPUTED:
        found.append(Note(_("Recomputed"), _("Made after the day shown, from what was public on that day.")))
    return found


def condition_text(condition: str, story: Story) -> str:
    """Put one of a scenario's conditions, in its canonical spelling, into words."""
    words, ballot = story.words, story.ballot
    _ = words.gettext
    subject, value = condition.split("=", 1)
    if ".." in value:
        place = _("the nation") if subject == NATION else words.place(subject)
        low, high = (end and words.lead(float(end)) for end in value.split(".."))
        if low and high:
            return _("the margin in {place} is between {low} and {high}", place=place, low=low, high=high)
        side = ballot.at(subject).side("dem" if low else "rep")
        return _(
            "{name} does better than {margin} in {place}", name=side.short, margin=low or high, place=place
        )
    if value in ("tie", "none"):
        return _("the electoral college is tied") if value == "tie" else _("nobody wins a majority")
    name = ballot.at(subject).side(value, "" if value == "other" else value).short
    if subject == "winner":
        return _("{name} wins the election", name=name)
    if subject == NATION:
        return _("{name} wins the popular vote", name=name)
    return _("{name} carries {place}", name=name, place=words.place(subject))
