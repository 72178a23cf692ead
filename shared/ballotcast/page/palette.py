"""The charts' colours. Each is a CSS variable, so that a chart follows the theme and the reader's scheme."""

from dataclasses import dataclass

from ballotcast.wording import whole

DEM, REP, OTHER = "var(--dem)", "var(--rep)", "var(--other)"
INK, MUTED, NEUTRAL = "var(--ink)", "var(--muted)", "var(--neutral)"
RULE, WASH, PAPER, AVERAGE = "var(--rule)", "var(--wash)", "var(--paper)", "var(--average)"

VERY_LIKELY, LIKELY, LEANING = 90, 75, 60
"""Whole percents from which the headline's words and the map's colours change."""
STEPS = {VERY_LIKELY: "", LIKELY: "-likely", LEANING: "-leaning"}


@dataclass(frozen=True)
class Rating:
    name: str
    """Such as "dem", "rep-leaning" or "tossup"."""

    @property
    def fill(self) -> str:
        return f"var(--{self.name})"

    @property
    def ink(self) -> str:
        """Give the colour of text on the fill."""
        return f"var(--on-{self.name})"


TOSSUP = Rating("tossup")
RATINGS = (*(Rating(side + step) for side in ("dem", "rep", "other") for step in STEPS.values()), TOSSUP)


@dataclass(frozen=True)
class Swatch:
    """One entry in a chart's key."""

    colour: str
    label: str
    shape: str = "box"
    """box, line, dot, or one step of a scale."""
    opacity: float = 1


def rating(party: str, chance: float) -> Rating:
    """Choose the colour for a favourite, who is "dem", "rep" or "other", with this chance."""
    return next(
        (Rating(party + step) for least, step in STEPS.items() if whole(100 * chance) >= least), TOSSUP
    )
