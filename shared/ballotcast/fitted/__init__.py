"""What is fitted on earlier elections: a JSON file for each cycle, with a section for each `Fit`.

`ballotcast fit` rewrites the files. A forecast only reads them, so it needs no archive.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec

from ballotcast.election.offices import Office
from ballotcast.errors import TooLittleDataError
from ballotcast.fitted.past import Past

FOLDER = Path(__file__).parent
YEARS = tuple(Office.PRESIDENT.years(2000, 2028))

P = TypeVar("P", bound=Past)
F = TypeVar("F")
_folder = ContextVar("folder", default=FOLDER)


class Section(msgspec.Struct, frozen=True):
    training_cycles: tuple[int, ...]
    """The elections whose results the fit was shown."""
    inputs: dict[str, str]
    """A hash of each table that it was shown."""
    values: Any


@dataclass(frozen=True)
class Fit(Generic[P, F]):
    name: str
    result: type[F]
    """A frozen dataclass of finite plain values and tuples."""
    compute: Callable[[P], F]
    """With too few earlier elections, as for 2000, it returns its stated prior."""

    def load(self, year: int) -> F:
        """The values fitted for a cycle. A year with no file takes the last one before it."""
        fitted_year = max((each for each in YEARS if each <= year), default=None)
        if fitted_year is None:
            raise TooLittleDataError(f"nothing is fitted for cycles before {YEARS[0]}")
        return cast(F, _load(self, _folder.get(), fitted_year))


@cache
def _load(fit: Fit[Any, Any], folder: Path, year: int) -> Any:
    sections = read_sections(folder, year)
    if fit.name not in sections:
        raise TooLittleDataError(f"{fit.name} is not fitted for {year}", hint="run `ballotcast fit`")
    return msgspec.convert(sections[fit.name].values, fit.result)


def fingerprint() -> str:
    """Hash the fitted values of every cycle, so that a Run can record which it used."""
    return _fingerprint(_folder.get())


@cache
def _fingerprint(folder: Path) -> str:
    return sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.json")))).hexdigest()[:12]


def read_sections(folder: Path, year: int) -> dict[str, Section]:
    path = folder / f"{year}.json"
    return msgspec.json.decode(path.read_bytes(), type=dict[str, Section]) if path.exists() else {}


def write_sections(folder: Path, year: int, sections: dict[str, Section]) -> None:
    """Replace a year's file in one step, so that a forecast never reads half of it."""
    draft = folder / f"{year}.draft"
    draft.write_bytes(msgspec.json.format(msgspec.json.encode(dict(sorted(sections.items())))) + b"\n")
    draft.replace(folder / f"{year}.json")
    _load.cache_clear()
    _fingerprint.cache_clear()


@contextmanager
def reading_from(folder: Path) -> Iterator[None]:
    """Within the block, `Fit.load` reads this folder in place of the package's."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)
