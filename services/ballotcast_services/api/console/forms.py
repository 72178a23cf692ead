"""How every act is done: fill in a form, read what will happen, and confirm it."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar, cast

from google.protobuf.message import Message
from starlette.responses import Response
from wtforms import Field, Form

from ballotcast.errors import BallotcastError, InputError, StateError, UnavailableError
from ballotcast.v1.act_pb2 import Outcome
from ballotcast.wire.hashes import content_hash
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.fields import HiddenField
from ballotcast_services.api.console.phrases import sentence
from ballotcast_services.api.console.visits import Visit

Request = TypeVar("Request", bound=Message)
ONLY_LOG = "Only put this in the log"
"""The button of an act that would change nothing."""


@dataclass(frozen=True)
class Confirmation:
    """What an act will do, for the editor to read before it is done."""

    button: str
    words: Iterable[str]
    quote: str = ""
    """Text that readers will see, word for word."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Values for the act's template."""


class RefusedError(InputError):
    """The form's fields already hold the reasons."""


def field_at(path: str, form: Form, sent_as: Mapping[str, str]) -> Field | None:
    """Find the visible field that an error's `field` means, by the longest end of that path which the form knows."""
    parts = path.split(".")
    for start in range(len(parts)):
        end = ".".join(parts[start:])
        if (name := sent_as.get(end, end.replace(".", "_"))) in form and not form[name].flags.hidden:
            return form[name]
    return None


def blame(culprit: Field, message: object) -> None:
    culprit.errors = [*culprit.errors, sentence(message)]


def _status_of(error: BallotcastError) -> int:
    return 503 if isinstance(error, UnavailableError) else 409 if isinstance(error, StateError) else 400


class Act(Form):
    """A form that does one thing through the API. Each subclass is a screen.

    A subclass gives the request and the method. What the editor reads, before and after, is the API's Outcome.
    """

    title: str
    button: str
    template: ClassVar[str] = "act"
    leads_back_to: ClassVar[str] = ""
    one_step: ClassVar[bool] = False
    """True if the form can say what will happen before anything is typed."""
    sent_as: ClassVar[Mapping[str, str]] = {}
    """For each field of the request that the form names otherwise, the form's name."""

    nonce = HiddenField(default=lambda: secrets.token_hex(12))
    outcome_etag = HiddenField()
    """Of the dry run that the editor has read."""
    typed_hash = HiddenField()
    """Names what had been typed for that dry run."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit.posted, meta=visit.csrf)
        self.visit, self.api, self.cycle = visit, visit.api, visit.cycle
        self.intro, self.failure = "", ""
        self.suggestions: dict[str, list[str]] = {}

    @property
    def back(self) -> str:
        """The screen that the editor returns to."""
        return self.visit.url(self.leads_back_to)

    async def load(self) -> None:
        """Fetch what the form shows and works on. It is called for every request."""

    def fill(self) -> None:
        """Put the present values in a new form."""

    def catch_up(self) -> None:
        """Take in what another editor has changed, once the API has refused an act on stale figures."""

    async def rearrange(self, step: str) -> None:
        """Take in what was posted, before it is checked."""

    def request(self) -> Message:
        """Make the request from what was typed. The dry run and the act both send it."""
        raise NotImplementedError

    def method(self, api: Api) -> Any:
        """Pick the API's method, whose answer has an `outcome`."""
        raise NotImplementedError

    async def shown_with(self, answer: Any) -> Mapping[str, Any]:
        """Give the template whatever else it shows of a dry run's answer."""
        return {}

    def button_for(self, answer: Any) -> str:
        """Name the button that does what a dry run's answer says."""
        return self.button

    def leads_to(self, answer: Any) -> str:
        """Give the screen that follows the act."""
        return self.back

    async def confirmation(self) -> Confirmation:
        request = cast(Any, self.request())
        request.validate_only = True
        answer = await self.method(self.api)(request)
        outcome: Outcome = answer.outcome
        self.outcome_etag.data, self.typed_hash.data = outcome.etag, self.typed()
        button = self.button_for(answer) if outcome.changed else ONLY_LOG
        return Confirmation(button, outcome.effects, outcome.note, await self.shown_with(answer))

    async def perform(self) -> Response:
        if self.typed_hash.data not in ("", self.typed()):
            self.failure = (
                "Nothing is done yet. Read what will happen with what you typed, and confirm again."
            )
            return await self.show(await self.confirmation())
        request = cast(Any, self.request())
        request.outcome_etag = self.outcome_etag.data
        answer = await self.method(self.api)(self.once(request))
        if answer.outcome.changed:
            return self.done("\n".join(answer.outcome.effects), self.leads_to(answer))
        return await self.visit.page("unchanged", self.title, form=self, outcome=answer.outcome)

    def typed(self) -> str:
        """Name what was typed. A reason never changes what an act does, and a file is kept in hidden fields."""
        shown = (each for each in self if not each.flags.hidden)
        typed = [(each.name, each.data) for each in shown if each.name not in ("reason", "upload")]
        return content_hash(repr(typed).encode())

    def request_id(self, request: Message) -> str:
        """Name a request by this form and by what it asks, so that a double click or a retry acts once."""
        return content_hash(f"{self.nonce.data}".encode() + request.SerializeToString(deterministic=True))

    def once(self, request: Request) -> Request:
        cast(Any, request).request_id = self.request_id(request)
        return request

    def done(self, message: str, address: str = "") -> Response:
        return self.visit.done(message, address or self.back)

    async def show(self, confirmation: Confirmation | None = None, status: int = 200) -> Response:
        if self.one_step and not confirmation:
            try:
                confirmation = await self.confirmation()
            except BallotcastError as error:
                self.failure, status = self.failure or sentence(error), _status_of(error)
        details = confirmation.details if confirmation else {}
        return await self.visit.page(
            self.template, self.title, status, form=self, confirmation=confirmation, **details
        )

    @classmethod
    async def screen(cls, visit: Visit) -> Response:
        return await cls(visit).respond()

    async def respond(self) -> Response:
        await self.load()
        if self.visit.posted is None:
            self.fill()
            return await self.show()
        await self.rearrange(self.visit.step)
        try:
            return await self.answer()
        except BallotcastError as error:
            self.explain(error)
            return await self.show(status=_status_of(error))

    async def answer(self) -> Response:
        """Do what the button that was pressed asks."""
        step = self.visit.step
        if step not in ("check", "effect", "confirm"):
            return await self.show()
        if not self.validate():
            raise RefusedError
        return await (self.perform() if step == "confirm" else self.show(await self.confirmation()))

    def explain(self, error: BallotcastError) -> None:
        if "csrf_token" in self.errors:
            self.failure = (
                "This form is from an earlier session, so nothing was done. Check it, and send it again."
            )
        elif isinstance(error, StateError):
            self.failure = f"Nothing was changed. {sentence(error)}"
            self.catch_up()
        elif isinstance(error, UnavailableError):
            self.failure = f"{sentence(error)} What you typed is kept, and it is safe to send it again."
        elif culprit := field_at(error.field, self, self.sent_as):
            blame(culprit, error)
        elif str(error):
            self.failure = sentence(error)
