"""The two main parties."""

from typing import Literal

Party = Literal["dem", "rep"]
PARTIES: tuple[Party, Party] = ("dem", "rep")
PARTY_ADJECTIVES: dict[Party, str] = {"dem": "Democratic", "rep": "Republican"}
