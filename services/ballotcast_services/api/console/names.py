"""Confirming the candidates' names that wait, many in one step."""

from typing import Any

from wtforms import FieldList, Form, FormField

from ballotcast.errors import InputError
from ballotcast.v1 import input_service_pb2 as pb
from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.forms import Act
from ballotcast_services.api.console.visits import Screen

_AT_ONCE = 100
_LATER, _NEW, _SAME, _RIGHT = "later", "new", "same", "right"
_ANSWERS = [
    (_LATER, "Not settled yet"),
    (_NEW, "A new person"),
    (_SAME, "Another spelling of"),
    (_RIGHT, "The right spelling of"),
]


class _Answer(Form):
    spelling = fields.HiddenField()
    answer = fields.choice("It is", _ANSWERS)
    same_as = fields.text("The other name, if any")


class ConfirmNames(Act):
    title, button, template = "Names that wait", "Confirm", "names"

    names = FieldList(FormField(_Answer), max_entries=_AT_ONCE)
    reason = fields.text("Reason", "It goes in the log with your name. Readers do not see it.")

    async def load(self) -> None:
        listed = await self.api.inputs.ListNewNames(pb.ListNewNamesRequest(cycle=self.cycle))
        self.waiting = {each.name: each for each in listed.names}

    def fill(self) -> None:
        """A near miss is never answered for the editor."""
        for each in list(self.waiting.values())[:_AT_ONCE]:
            answer = _LATER if each.likely else _NEW
            self.names.append_entry({"spelling": each.name, "answer": answer, "same_as": each.likely})

    def request(self) -> pb.CreateCorrectionRequest:
        correction = pb.Correction(reason=self.reason.data)
        for each in self.names.data:
            name, same_as = each["spelling"], each["same_as"]
            offered = self.waiting[name].likely if name in self.waiting else same_as
            if each["answer"] in (_SAME, _RIGHT) and not same_as:
                raise InputError(f"say who “{name}” is")
            if each["answer"] == _NEW and same_as not in ("", offered):
                raise InputError(f"“{name}” cannot be both a new person and “{same_as}”: choose one")
            if each["answer"] == _RIGHT:
                correction.confirm.names.add(name=same_as, same_as=name)
            elif each["answer"] != _LATER:
                correction.confirm.names.add(name=name, same_as=same_as if each["answer"] == _SAME else "")
        if not correction.confirm.names:
            raise InputError("answer for at least one of them")
        return pb.CreateCorrectionRequest(cycle=self.cycle, correction=correction)

    def method(self, api: Api) -> Any:
        return api.inputs.CreateCorrection


SCREENS: dict[str, Screen] = {"rows/names": ConfirmNames.screen}
