"""The templates, in a newsroom's language and with its theme's replacements. Every value is escaped."""

from functools import cache

import msgspec
from jinja2 import Environment, StrictUndefined, TemplateSyntaxError, pass_context
from jinja2.loaders import ChoiceLoader, FileSystemLoader, PrefixLoader
from jinja2.runtime import Context
from markupsafe import Markup, escape

from ballotcast.errors import InputError
from ballotcast.page import palette
from ballotcast.page.catalogues import PLACEHOLDER
from ballotcast.page.newsroom import PARTS, Newsroom
from ballotcast.page.theme import HOME
from ballotcast.page.words import capital
from ballotcast.wording import gap, rounded

_FILTERS = (
    "number",
    "signed",
    "share",
    "percent",
    "percent_counted",
    "lead",
    "day",
    "clock",
    "moment",
    "listing",
)
"""The methods of `Words` that templates use as filters."""


def _loader(newsroom: Newsroom) -> ChoiceLoader:
    """Look in the theme first. A replacement can still extend the original, as `default/NAME`."""
    parts = {part.name: FileSystemLoader(part / "templates") for part in (*PARTS, *newsroom.guests)}
    ours = ChoiceLoader([FileSystemLoader(HOME / "templates"), PrefixLoader(parts)])
    theirs = [newsroom.theme_folder / "templates"] if newsroom.theme_folder else []
    return ChoiceLoader(
        [FileSystemLoader(theirs, encoding="utf-8-sig"), ours, PrefixLoader({"default": ours})]
    )


def _as_html(wording: str, values: dict[str, object]) -> Markup:
    """Fill in a message. Its words and values are escaped, except for a value that is HTML already."""
    return Markup(PLACEHOLDER.sub(lambda found: escape(values[found[1]]), escape(wording)))


def _plain(value: object) -> object:
    """Turn what msgspec cannot write as JSON, such as a message or one of NumPy's floats, into its base type."""
    return float(value) if isinstance(value, float) else str(value)


def _capital(text: str) -> str:
    return Markup(capital(str(text))) if isinstance(text, Markup) else capital(text)


@pass_context
def _gettext(context: Context, message: str, /, **values: object) -> Markup:
    return _as_html(context["words"].wording(message), values)


@pass_context
def _ngettext(context: Context, one: str, many: str, count: int, /, **values: object) -> Markup:
    words = context["words"]
    return _as_html(words.wording(one, many, count), {"count": words.number(count), **values})


@cache
def environment(newsroom: Newsroom) -> Environment:
    """Set Jinja up for a newsroom. Raises `InputError` if one of its theme's templates cannot be read.

    Messages and places come from the template's `words`, which are the newsroom's unless it is given others.
    """
    words = newsroom.words
    templates = Environment(
        loader=_loader(newsroom),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.install_gettext_callables(_gettext, _ngettext)  # type: ignore[attr-defined]
    templates.filters |= {name: getattr(words, name) for name in _FILTERS} | {"capital": _capital}
    templates.filters |= {"rounded": rounded, "gap": gap}
    templates.filters["place"] = pass_context(lambda context, code: context["words"].place(code))
    templates.globals |= {"newsroom": newsroom, "words": words, "palette": palette}
    templates.policies["json.dumps_kwargs"] = {}
    templates.policies["json.dumps_function"] = lambda value: msgspec.json.encode(
        value, enc_hook=_plain
    ).decode()
    if newsroom.theme_folder:
        for path in newsroom.theme_folder.glob("templates/**/*.html"):
            try:
                templates.get_template(path.relative_to(newsroom.theme_folder / "templates").as_posix())
            except TemplateSyntaxError as error:
                raise InputError(f"{path}, line {error.lineno}: {error.message}") from error
    return templates


def render(newsroom: Newsroom, template: str, /, **values: object) -> str:
    return environment(newsroom).get_template(template).render(values)
