"""The fields that the console's forms share. They read text as people type it, and leave the rules to the API."""

import re
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp
from wtforms import DateField, DateTimeLocalField, Field, SelectChoice, SelectField, StringField
from wtforms.validators import DataRequired, Optional, StopValidation
from wtforms.widgets import HiddenInput, TextArea, TextInput

from ballotcast.election.calendar import embargo_instant
from ballotcast.election.states import NATION, STATES
from ballotcast.election.units import NAME_OF, UNITS
from ballotcast.inputs.kinds import KINDS, POLL_KINDS
from ballotcast.sources.numbers import number_readings
from ballotcast.wire.times import timestamp
from ballotcast_services.api.console.phrases import kind_words

PARTIES = [("dem", "Democratic"), ("rep", "Republican")]
POPULATIONS = [("", "Not given"), ("lv", "Likely voters"), ("rv", "Registered voters"), ("a", "Adults")]
SIDES = [("", "Neither side"), ("dem", "Democrats"), ("rep", "Republicans")]
DATE_ORDERS = [("", "Tell from the file"), ("month", "January 2"), ("day", "1 February")]
KINDS_OF_INPUT = [
    (name, kind_words(name).capitalize())
    for name in dict.fromkeys([*(each.name for each in POLL_KINDS), *KINDS])
]
DAY_FIRST = {"day": True, "month": False}
_LARGEST = 2**31 - 1
_NAMED_SHARE = re.compile(r"(.*[^\s\d=:%])[\s=:]+(\d{1,3}(?:\.\d+)?)%?")


class _Given:
    """Requires a value. Unlike WTForms' own validators, it takes 0 and keeps the reason why a text was unreadable."""

    def __init__(self) -> None:
        self.field_flags = {"required": True}

    def __call__(self, _: object, field: Field) -> None:
        if not (field.raw_data and field.raw_data[0].strip()):
            field.errors = []
            raise StopValidation("Fill this in.")


def _need(required: bool) -> list[Any]:
    return [_Given() if required else Optional()]


class TextField(StringField):
    """Text that is trimmed, and is empty if it was not given."""

    data: str

    def process_data(self, value: str | None) -> None:
        self.data = value or ""

    def process_formdata(self, valuelist: list[Any]) -> None:
        if valuelist:
            self.data = valuelist[0].replace("\r\n", "\n").strip()


class ParagraphField(TextField):
    widget = TextArea()


class HiddenField(TextField):
    widget = HiddenInput()


class NumberField(Field):
    """A number as a file's cell may have it, such as "47.5%" or "1,200"."""

    widget = TextInput()
    data: Any

    def __init__(
        self, label: str, *, required: bool = True, whole: bool = False, signed: bool = False, **more: Any
    ) -> None:
        keys = (
            {} if signed else {"inputmode": "numeric" if whole else "decimal"}
        )  # a phone's pad has no minus
        super().__init__(label, _need(required), render_kw=keys | {"autocomplete": "off"}, **more)
        self._whole = whole

    def _value(self) -> str:
        return str(self.raw_data[0]) if self.raw_data else "" if self.data is None else f"{self.data:.12g}"

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = None
        if valuelist and (text := valuelist[0].strip()):
            readings = number_readings(text[:40]).values()
            sound = [
                each for each in readings if not self._whole or (each.is_integer() and 0 <= each <= _LARGEST)
            ]
            if not sound:
                raise ValueError(
                    "Write a whole number, such as 800." if self._whole else "Write a number, such as 47.5."
                )
            self.data = int(sound[0]) if self._whole else sound[0]


class SharesField(TextField):
    """Candidates' shares by name, such as "Candidate C 7; Candidate D 2"."""

    def __init__(self, label: str, *, required: bool = False, **more: Any) -> None:
        super().__init__(
            label, [_Given()] * required, description="Such as: Candidate C 7; Candidate D 2", **more
        )

    @property
    def shares(self) -> dict[str, float]:
        parts = [
            _NAMED_SHARE.fullmatch(part.strip())
            for part in re.split(r";|(?<=[\d%]), ", self.data or "")
            if part.strip()
        ]
        if not all(parts):
            raise StopValidation("Give each name with its share, and put a semicolon between candidates.")
        return {part[1].strip(): float(part[2]) for part in parts if part}

    def pre_validate(self, form: object) -> None:
        if len(self.data or "") > 2000:
            raise StopValidation("This is too long for a list of candidates.")
        _ = self.shares


class EasternTimeField(DateTimeLocalField):
    def __init__(self, label: str, **more: Any) -> None:
        super().__init__(
            f"{label} (Eastern time)", [Optional()], format=["%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"], **more
        )

    @property
    def instant(self) -> Timestamp | None:
        return timestamp(embargo_instant(self.data)) if self.data else None

    def post_validate(self, form: object, validation_stopped: bool) -> None:
        if self.data and not 2000 <= self.data.year < 2200:
            raise ValueError("Check the year.")


def text(label: str, hint: str = "", *, required: bool = False, suggest: str = "") -> TextField:
    """Make a line of text. `suggest` names one of the form's lists of suggestions."""
    keys = {"autocomplete": "off"} | ({"list": suggest} if suggest else {})
    return TextField(label, _need(required), description=hint, render_kw=keys)


def paragraph(label: str, hint: str = "", *, required: bool = False) -> ParagraphField:
    return ParagraphField(label, _need(required), description=hint, render_kw={"rows": 3})


def reason(*, required: bool = True) -> TextField:
    return text("Reason", "It goes in the log with your name. Readers do not see it.", required=required)


def day(label: str, hint: str = "", *, required: bool = True) -> DateField:
    return DateField(label, _need(required), description=hint)


def iso(field: DateField) -> str:
    return field.data.isoformat() if field.data else ""


def choice(label: str, choices: list[tuple[str, str]], hint: str = "") -> SelectField:
    return SelectField(
        label, choices=[SelectChoice(*each) for each in choices], default=choices[0][0], description=hint
    )


def _places(codes: tuple[str, ...]) -> list[tuple[str, str]]:
    return sorted(((code, NAME_OF[code]) for code in codes), key=lambda place: place[1])


PLACES = [(NATION, "National"), *_places(UNITS)]


def place(label: str, *, nation: bool = True) -> SelectField:
    choices = [("", "Choose"), *(each for each in PLACES if nation or each[0] != NATION)]
    return SelectField(
        label, [DataRequired("Choose one.")], choices=[SelectChoice(*each) for each in choices], default=""
    )


def party(label: str) -> SelectField:
    choices = [SelectChoice(*each) for each in [("", "Choose"), *PARTIES]]
    return SelectField(label, [DataRequired("Choose one.")], choices=choices, default="")


def home_state(label: str) -> SelectField:
    return choice(label, [("", "Not given"), *_places(STATES)])
