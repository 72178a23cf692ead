"""A Count: the votes that one contest had counted at one time on election night."""

from dataclasses import dataclass
from datetime import datetime

COUNTS = "counts"
"""What a file of counts has in place of a kind of input."""


@dataclass(frozen=True)
class Count:
    """The votes that one unit had counted at one time."""

    time: datetime
    """It carries its time zone."""
    unit: str
    dem: int
    rep: int
    percent_in: float
    """The percent of the expected vote that is counted, from 0 to 100."""
    other: int | None = None
    """The votes of the strongest third candidate, if the source gives them."""
    confirmed: bool = False
    """True if an editor vouches for it. It then stands however unlikely it looks, unless it is impossible."""

    @property
    def votes(self) -> int:
        """The two parties' votes together."""
        return self.dem + self.rep

    @property
    def margin(self) -> float:
        """The Democrat's lead among the two parties' votes so far, or 0 if they have none."""
        return 100 * (self.dem - self.rep) / max(self.votes, 1)
