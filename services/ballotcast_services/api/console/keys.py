"""An admin's keys, and signing out."""

from collections.abc import Mapping
from typing import Any, ClassVar

from starlette.responses import Response

from ballotcast.v1 import key_service_pb2 as pb
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.declared import Declared
from ballotcast_services.api.console.forms import Act, Confirmation
from ballotcast_services.api.console.sessions import Sessions
from ballotcast_services.api.console.visits import ROOT, Screen, redirect
from ballotcast_services.declared.keys import REVOKE_KEY

_ROLES = [
    ("editor", "Editor: runs the desk"),
    ("reader", "Reader: reads what is published"),
    ("admin", "Admin: also manages keys and feeds"),
]


class CreateKey(Act):
    title, button, template, leads_back_to = "Keys", "Make the key", "keys", "setup"
    sent_as: ClassVar[Mapping[str, str]] = {"name": "holder"}
    holder = fields.text(
        "Name", "Give each person a key. The log names it for all that it does.", required=True
    )
    role = fields.choice("Role", _ROLES)

    async def load(self) -> None:
        self.listed = (await self.api.keys.ListKeys(pb.ListKeysRequest())).keys

    def request(self) -> pb.CreateKeyRequest:
        return pb.CreateKeyRequest(name=self.holder.data, role=self.role.data)

    def method(self, api: Api) -> Any:
        return api.keys.CreateKey

    async def perform(self) -> Response:
        """The secret gets a page of its own, since a banner is kept in a cookie."""
        request = self.request()
        request.outcome_etag = self.outcome_etag.data
        return await self.visit.page(
            "new-key", "The key is made", key=await self.api.keys.CreateKey(self.once(request))
        )


class RevokeKey(Declared):
    act, leads_back_to = REVOKE_KEY, "setup/keys"


def sign_out(sessions: Sessions) -> Screen:
    class SignOut(Act):
        title, one_step = "Sign out?", True

        async def confirmation(self) -> Confirmation:
            return Confirmation("Sign out", ["You will need your key to come back."])

        async def perform(self) -> Response:
            request = self.visit.request
            await sessions.end(request.session["token"])
            request.session.clear()
            return redirect(request, f"{ROOT}/")

    return SignOut.screen


SCREENS: dict[str, Screen] = {"setup/keys": CreateKey.screen, "setup/revoke": RevokeKey.screen}
