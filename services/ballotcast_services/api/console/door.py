"""What stands before every screen: the session, signing in, and keeping what was typed when something fails."""

import base64
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from ipaddress import ip_address
from typing import Any

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from wtforms import Form, PasswordField, StringField
from wtforms.validators import InputRequired, Length, Regexp

from ballotcast.errors import (
    BallotcastError,
    ForbiddenError,
    InputError,
    LimitError,
    NotFoundError,
    UnavailableError,
)
from ballotcast.wire.channels import MAX_MESSAGE_BYTES
from ballotcast.wire.cycles import YEARS
from ballotcast_services.api.access import Caller
from ballotcast_services.api.console.backfills import Backfills
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.forms import blame
from ballotcast_services.api.console.night_queue import Queues
from ballotcast_services.api.console.phrases import sentence
from ballotcast_services.api.console.sessions import OneTimeLink, Sessions
from ballotcast_services.api.console.visits import ROOT, Look, Screen, Visit, redirect
from ballotcast_services.runtime.rpc import as_error

_SIGN_IN = "signin-"
_MOST_BYTES_UNSIGNED = 4 * 2**20
_MOST_BYTES = MAX_MESSAGE_BYTES * 4 // 3
"""A file that has been checked comes back in base64, which is a third longer."""
_STATUS = {InputError: 400, ForbiddenError: 403, NotFoundError: 404, LimitError: 429, UnavailableError: 503}


class SignIn(Form):
    key = PasswordField(
        "Your key", [InputRequired("Give your key.")], render_kw={"autocomplete": "current-password"}
    )
    author = StringField(
        "Your name",
        [Length(max=100), Regexp(r"[^\x00-\x1f]*\Z", message="Write your name on one line.")],
        description="The log gives it beside your key's name.",
        render_kw={"autocomplete": "name"},
    )


async def _posted(request: Request, signed_in: bool) -> FormData:
    """Read a form. A file becomes two fields of text, so that it is kept from step to step like anything typed."""
    length, most = (
        request.headers.get("content-length", ""),
        _MOST_BYTES if signed_in else _MOST_BYTES_UNSIGNED,
    )
    if not length.isdigit() or int(length) > most:
        advice = (
            "send a smaller file" if signed_in else "sign in again in another tab, and then send it again"
        )
        raise LimitError(f"the form is over {most // 2**20} MiB: {advice}")
    try:
        async with request.form(max_files=1, max_fields=3000, max_part_size=most) as form:
            pairs = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
            if isinstance(file := form.get("upload"), UploadFile) and file.filename:
                pairs = [pair for pair in pairs if pair[0] not in ("file_name", "file_content")]
                pairs += [
                    ("file_name", file.filename),
                    ("file_content", base64.b64encode(await file.read()).decode()),
                ]
    except HTTPException as error:
        raise InputError(f"the form cannot be read: {error.detail}") from error
    return FormData([*pairs])


def _kept(posted: FormData | None) -> list[tuple[str, Any]]:
    """List what was typed, for a page that carries it on. A key is never written into a page."""
    return [pair for pair in (posted or FormData()).multi_items() if not pair[0].startswith(_SIGN_IN)]


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _cycle(request: Request) -> int:
    year: int = request.path_params.get("year", 0)
    if "year" in request.path_params and year not in YEARS:
        raise NotFoundError(f"{year} is not the year of a presidential election")
    return year


@dataclass(frozen=True)
class Door:
    sessions: Sessions
    look: Look
    backfills: Backfills
    api_for: Callable[[Caller], Api]
    secret: bytes

    def before(self, screen: Screen) -> Callable[[Request], Awaitable[Response]]:
        """Make a route of a screen, which only a signed-in editor then reaches."""

        async def answer(request: Request) -> Response:
            posted, visit = None, None
            try:
                if request.method == "POST" and request.headers.get("sec-fetch-site") in (
                    "cross-site",
                    "same-site",
                ):
                    raise ForbiddenError("the console takes no form from another site")
                token, step = request.session.get("token", ""), ""
                if request.method == "POST":
                    posted = await _posted(request, signed_in=bool(token))
                    step = str(posted.get("step", "check"))
                caller = await self.sessions.caller(token)
                if posted is not None and f"{_SIGN_IN}key" in posted:
                    if not (caller := await self._sign_in(request, form := self._form(request, posted))):
                        return await self._ask_for_key(form, posted, 401)
                    if not _kept(posted):
                        return redirect(
                            request, request.url.path + (request.url.query and f"?{request.url.query}")
                        )
                    # Nothing vouches for a form that came with no session, so it is shown again and not acted on.
                    posted, step = FormData(_kept(posted)), "edit"
                if not caller:
                    return await self._ask_for_key(
                        self._form(request), posted, 200 if posted is None else 401
                    )
                api = self.api_for(replace(caller, address=_address(request)))
                visit = Visit(
                    request,
                    api,
                    self.look,
                    self.backfills,
                    self._csrf(request),
                    _cycle(request),
                    posted,
                    step,
                )
                return await screen(visit)
            except Exception as failure:
                return await self._problem(as_error(failure), visit, posted)

        return answer

    async def enter(self, request: Request, link: OneTimeLink, key: str) -> Response:
        """Sign in whoever follows the one-time link on this machine. Anyone else is asked for a key."""
        nearby = "x-forwarded-for" not in request.headers and ip_address(_address(request)).is_loopback
        if nearby and request.method == "GET" and link.use(request.query_params.get("code", "")):
            self._keep(request, await self.sessions.begin(key, link.author, ""))
        return redirect(request, f"{ROOT}/")

    def _csrf(self, request: Request) -> dict[str, Any]:
        return {
            "csrf": True,
            "csrf_secret": self.secret,
            "csrf_context": request.session,
            "csrf_time_limit": None,
        }

    def _form(self, request: Request, posted: FormData | None = None) -> SignIn:
        return SignIn(posted, prefix=_SIGN_IN, meta=self._csrf(request))

    def _keep(self, request: Request, token: str) -> None:
        request.session.clear()
        request.session["token"] = token

    async def _sign_in(self, request: Request, form: SignIn) -> Caller | None:
        if not form.validate():
            if "csrf_token" in form.errors:
                blame(form.key, "this form was too old, or your browser refuses cookies: give your key again")
            return None
        try:
            token = await self.sessions.begin(
                form.key.data or "", (form.author.data or "").strip(), _address(request)
            )
        except BallotcastError as error:
            blame(form.key, error)
            return None
        await self.sessions.end(request.session.get("token", ""))
        self._keep(request, token)
        return await self.sessions.caller(token)

    async def _ask_for_key(self, form: SignIn, posted: FormData | None, status: int) -> Response:
        return await self.look.page(
            "sign-in", status, visit=None, title="Sign in", form=form, kept=_kept(posted)
        )

    async def _problem(
        self, error: BallotcastError, visit: Visit | None, posted: FormData | None
    ) -> Response:
        status = _STATUS.get(type(error), 500 if type(error) is BallotcastError else 409)
        values = {"title": "That did not work", "message": sentence(error), "kept": _kept(posted)}
        shown = visit if visit and visit.cycle else None
        return await self.look.page(
            "problem",
            status,
            visit=shown,
            url=shown and shown.url,
            done="",
            queues=Queues(unknown=True),
            **values,
        )
