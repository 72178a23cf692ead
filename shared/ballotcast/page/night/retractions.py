"""What readers are told of the calls that the desk took back."""

from collections.abc import Sequence
from dataclasses import dataclass

from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast.page.candidates import Contender
from ballotcast.page.documents import Note
from ballotcast.page.words import Words
from ballotcast.v1.forecast_service_pb2 import RetractedCall


def stood_at(retracted: RetractedCall, time: Timestamp) -> bool:
    """Tell whether a call that was later retracted stood at some time."""
    start, end = retracted.call.call_time, retracted.retract_time
    return start.ToNanoseconds() <= time.ToNanoseconds() < end.ToNanoseconds()


@dataclass(frozen=True)
class Retraction:
    record: RetractedCall
    candidate: Contender
    """For whom the unit was called."""
    winner: Contender | None
    """For whom it is called now."""
    words: Words

    @property
    def code(self) -> str:
        return self.record.call.unit

    @property
    def call_text(self) -> str:
        """Name the call, such as "Arizona for Biden"."""
        place = self.words.place(self.code)
        return self.words.gettext("{place} for {name}", place=place, name=self.candidate.short)

    @property
    def note(self) -> Note:
        _, time = self.words.gettext, self.words.moment(self.record.retract_time)
        told = _("On {time}, we retracted our call of {call}.", time=time, call=self.call_text)
        since = _("We have since called it for {name}.", name=self.winner.short) if self.winner else ""
        return Note(_("Call retracted"), " ".join(filter(None, (told, self.record.note, since))))


def brief_notes(retractions: Sequence[Retraction], words: Words) -> list[Note]:
    """Give one note for all the retractions, since a frame has no room for more."""
    if len(retractions) < 2:
        return [each.note for each in retractions]
    _, calls = words.gettext, words.listing(dict.fromkeys(each.call_text for each in retractions))
    return [Note(_("Calls retracted"), _("We retracted these calls: {calls}.", calls=calls))]


def retraction_label(retractions: Sequence[Retraction], words: Words) -> str:
    """Name the units for a picture or a card, such as "Call retracted: Arizona"."""
    places = list(dict.fromkeys(words.place(each.code) for each in retractions))
    if not places:
        return ""
    label = words.gettext("Calls retracted") if len(places) > 1 else words.gettext("Call retracted")
    return f"{label}: {words.listing(places)}"
