"""Making a form of a simple act's declaration."""

from typing import Any, ClassVar

from google.protobuf.message import Message
from wtforms import BooleanField, DateField

from ballotcast_services.api.console import fields
from ballotcast_services.api.console.client import Api
from ballotcast_services.api.console.forms import Act
from ballotcast_services.declared.act import Field, SimpleAct


def _form_field(field: Field) -> Any:
    label, hint, required = field.label, field.hint, field.required
    if field.choices:
        return fields.choice(label, list(field.choices), hint)
    match field.kind:
        case "flag":
            return BooleanField(label, description=hint)
        case "whole" | "number":
            whole = field.kind == "whole"
            return fields.NumberField(
                label, required=required, whole=whole, signed=not whole, description=hint
            )
        case "day":
            return fields.day(label, hint, required=required)
        case "paragraph":
            return fields.paragraph(label, hint, required=required)
    return fields.text(label, hint, required=required)


class Declared(Act):
    """A subclass names its `act`. It may also add an introduction, or fill the form."""

    act: ClassVar[SimpleAct]

    def __init_subclass__(cls) -> None:
        if act := cls.__dict__.get("act"):
            cls.title, cls.button = act.title, act.button
            asked = [each for each in act.fields if not each.parameter]
            cls.one_step = cls.__dict__.get("one_step", all(each.name == "reason" for each in asked))
            for each in asked:
                setattr(cls, each.name, _form_field(each))

    def _value(self, field: Field) -> object:
        if field.parameter and field.kind == "whole":
            return self.visit.number(field.parameter)
        if field.parameter:
            text = self.visit.query(field.parameter)
            return bool(text) if field.kind == "flag" else text
        given = self[field.name]
        return fields.iso(given) if isinstance(given, DateField) else given.data

    def request(self) -> Message:
        return self.act.request(
            cycle=self.cycle, **{each.name: self._value(each) for each in self.act.fields}
        )

    def method(self, api: Api) -> Any:
        return self.act.method(api)
