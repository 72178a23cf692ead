"""A colour scheme: the colours that a theme names, and those that follow from them."""

from typing import Annotated

from msgspec import Meta, Struct, structs

Colour = Annotated[str, Meta(pattern="^#([0-9a-fA-F]{3}){1,2}$")]
_TINTS = {"likely": 0.62, "leaning": 0.32}
"""How much of a side's colour is in each lighter step of the map. The rest is the paper's."""


class Scheme(Struct, frozen=True, forbid_unknown_fields=True):
    paper: Colour
    ink: Colour
    muted: Colour
    """For lesser text."""
    neutral: Colour
    """For marks that belong to no side."""
    rule: Colour
    wash: Colour
    notice: Colour
    """Behind what a reader must not miss."""
    tossup: Colour
    dem: Colour
    rep: Colour
    other: Colour
    """For third candidates."""
    average: Colour
    approve: Colour
    disapprove: Colour
    first: Colour
    """With the five below, for a primary's leading candidates and for earlier presidents."""
    second: Colour
    third: Colour
    fourth: Colour
    fifth: Colour
    sixth: Colour

    def variables(self) -> dict[str, str]:
        """Give every CSS variable by name. Text on the fill `X` has the colour `on-X`."""
        fills = {"tossup": self.tossup}
        for side, colour in {"dem": self.dem, "rep": self.rep, "other": self.other}.items():
            fills[side] = colour
            fills |= {f"{side}-{step}": mix(colour, self.paper, share) for step, share in _TINTS.items()}
        return (
            structs.asdict(self) | fills | {f"on-{name}": _readable_on(fill) for name, fill in fills.items()}
        )


def _channels(colour: str) -> bytes:
    digits = colour[1:]
    return bytes.fromhex(digits if len(digits) == 6 else "".join(2 * digit for digit in digits))


def mix(colour: str, ground: str, share: float) -> str:
    """Lay so much of a colour over a ground."""
    pairs = zip(_channels(colour), _channels(ground), strict=True)
    return "#" + bytes(round(share * own + (1 - share) * other) for own, other in pairs).hex()


def contrast(one: str, other: str) -> float:
    """Give WCAG's ratio, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _readable_on(fill: str) -> str:
    """Choose black or white. The better of the two always passes 4.5 to 1."""
    return "#000000" if _luminance(fill) > 0.179 else "#ffffff"


def _luminance(colour: str) -> float:
    levels = (channel / 255 for channel in _channels(colour))
    red, green, blue = (
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in levels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
