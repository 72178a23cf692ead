"""Pausing, resuming, the editors' notes, turning the forecast or a tracker on or off, and keeping an outdated Run."""

from google.protobuf.message import Message
from starlette.responses import Response

from ballotcast.runs.products import product_named
from ballotcast.runs.states import word
from ballotcast.v1 import run_service_pb2 as pb
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.declared import Declared
from ballotcast_services.api.console.visits import Screen, Visit
from ballotcast_services.declared import publication_acts as acts

_NOTE_TITLES = {"pause": "The pause's note", "approval": "The approval's note"}


class Pause(Declared):
    act = acts.PAUSE


class Resume(Declared):
    act, one_step = acts.RESUME, True


class Note(Declared):
    """It edits the note that the address names or, with none, the newest that readers see."""

    act = acts.NOTE
    edited = fields.HiddenField()
    """The note's life and tracker when the form was opened, so that a resumption meanwhile cannot change which."""

    async def load(self) -> None:
        publishing = (
            await self.api.runs.GetStatus(pb.GetStatusRequest(cycle=self.cycle, without_outdated=True))
        ).publishing
        texts = {
            f"{word(pb.NoteLife, each.life)} {each.tracker}".strip(): each.text for each in publishing.notes
        }
        named = f"{self.visit.query('life')} {self.visit.query('tracker')}".strip()
        self.edited.data = self.edited.data or named or next(iter(texts), "standing")
        self._text = texts.get(self.edited.data, "")
        self.title = _NOTE_TITLES.get(self.edited.data.partition(" ")[0], self.act.title)

    def fill(self) -> None:
        self["note"].data = self._text

    def request(self) -> Message:
        life, _, tracker = self.edited.data.partition(" ")
        return acts.note_request(self.cycle, self["note"].data, life, tracker, self["reason"].data)


class _Switch(Declared):
    leads_back_to = "setup"

    async def load(self) -> None:
        self.title = self.act.title.replace(
            " it ", f" the {product_named(self.visit.query('tracker')).title} "
        )


class TurnOn(_Switch):
    act = acts.TURN_ON


class TurnOff(_Switch):
    act = acts.TURN_OFF


async def switch(visit: Visit) -> Response:
    return await (TurnOn if visit.query("on") else TurnOff).screen(visit)


class Keep(Declared):
    act = acts.KEEP


SCREENS: dict[str, Screen] = {
    "runs/publishing/pause": Pause.screen,
    "runs/publishing/resume": Resume.screen,
    "runs/publishing/note": Note.screen,
    "runs/publishing/keep": Keep.screen,
    "setup/switch": switch,
}
