"""One language of the page: its messages, and how it writes numbers, dates, lists and places."""

import re
import unicodedata
from collections.abc import Iterable
from copy import copy
from datetime import date, datetime
from functools import cache, lru_cache
from typing import Self
from zoneinfo import ZoneInfo

from babel import Locale, dates, lists, numbers
from google.protobuf.timestamp_pb2 import Timestamp

from ballotcast import wording
from ballotcast.election.contests import Contest
from ballotcast.election.electorate import Electorate
from ballotcast.election.states import NATION, NATION_NAME, STATE_NAMES
from ballotcast.errors import InputError
from ballotcast.page.catalogues import PLACEHOLDER, MessageCatalogue, forms
from ballotcast.page.chamber_words import CHAMBER_MESSAGES, CHAMBER_NAMES

LOCALES = {"en": "en_US", "es": "es_US"}
"""The languages that the page has, with the locale whose conventions each follows."""
_EASTERN = ZoneInfo("America/New_York")


def capital(text: str) -> str:
    """Raise the first letter only. Unlike `str.capitalize`, this leaves "GDP" and "McCain" alone."""
    return text[:1].upper() + text[1:]


def dotted(*facts: str) -> str:
    """Join those of the facts that are not empty, with a dot between each two."""
    return " \u00b7 ".join(filter(None, facts))


def alphabetical(text: str) -> str:
    """Give a key that sorts an accented letter beside its plain one."""
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).casefold()


def _eastern(when: datetime | Timestamp) -> datetime:
    return when.ToDatetime(_EASTERN) if isinstance(when, Timestamp) else when.astimezone(_EASTERN)


@lru_cache(1024)
def _pattern(wording: str) -> str:
    """Turn a wording into a format string, by doubling each brace that is not part of a placeholder."""
    pieces = PLACEHOLDER.split(wording)
    return "".join(
        f"{{{piece}}}" if index % 2 else re.sub("[{}]", r"\g<0>\g<0>", piece)
        for index, piece in enumerate(pieces)
    )


def _filled(wording: str, values: dict[str, object]) -> str:
    return _pattern(wording).format_map(values) if values else wording


class Words:
    """Translates messages and formats values, as plain text. A message is in English, with `{name}` for a value."""

    def __init__(self, language: str, catalogue: MessageCatalogue) -> None:
        self.language, self.catalogue = language, catalogue
        self.locale = Locale.parse(LOCALES[language])
        self.decimal = numbers.get_decimal_symbol(self.locale)
        self.group = numbers.get_group_symbol(self.locale)
        self.percent_sign = numbers.format_percent(0, locale=self.locale).removeprefix("0")
        # A page has tens of thousands of numbers and days, too many for Babel to format one by one.
        self._symbols = str.maketrans({".": self.decimal, ",": self.group, "-": "\u2212"})
        self.fieldwork = cache(self._fieldwork)
        self.day = cache(self._day)
        self._rounded_lead = cache(self._lead)
        self._places = {code: self.gettext(name) for code, name in STATE_NAMES.items()}
        self._places[NATION] = self.gettext(NATION_NAME)

    def naming(self, places: dict[str, str]) -> Self:
        """Give these words with the names of more places, by their codes."""
        words = copy(self)
        words._places = self._places | places
        return words

    def of(self, electorate: Electorate) -> Self:
        """Give the words for one election, which name its contests and speak of its office."""
        if electorate.control is None:
            raise InputError(
                f"the page cannot show {electorate.office.prize}, since no side wins control of them"
            )
        words = self.naming({each.code: self._named(each) for each in electorate.contests})
        if chamber := CHAMBER_NAMES.get(electorate.office):
            words.catalogue = {**self.catalogue, **self.chamber_catalogue(self.gettext(chamber))}
        return words

    def chamber_catalogue(self, chamber: str) -> MessageCatalogue:
        """Give the wording that a chamber with this name has for each of the presidency's messages."""
        english = {message: forms(own) for message, own in CHAMBER_MESSAGES.items()}
        return {
            message: tuple(each.replace("{chamber}", chamber) for each in self.catalogue.get(own[0], own))
            for message, own in english.items()
        }

    def _named(self, contest: Contest) -> str:
        """Translate a contest's name or, if the catalogue lacks it, the name of the state within it."""
        if contest.name in self.catalogue:
            return self.gettext(contest.name)
        return contest.name.replace(STATE_NAMES[contest.state], self._places[contest.state])

    def wording(self, one: str, many: str = "", count: int = 1) -> str:
        """Look a message up, in the form that suits `count`, and leave its placeholders unfilled."""
        return self.catalogue.get(one, (one, many))[0 if count == 1 else -1]

    def gettext(self, message: str, /, **values: object) -> str:
        return _filled(self.wording(message), values)

    def ngettext(self, one: str, many: str, count: int, /, **values: object) -> str:
        """Choose the form that suits `count`, which fills in `{count}`."""
        return _filled(self.wording(one, many, count), {"count": self.number(count), **values})

    def number(self, value: float, digits: int = 0) -> str:
        return wording.number(value, digits).translate(self._symbols)

    def signed(self, value: float, digits: int = 1) -> str:
        """Write a change with a plus or a true minus sign, and with neither on zero."""
        return wording.signed(value, digits).translate(self._symbols)

    def share(self, points: float, digits: int = 0) -> str:
        """Write a share that runs from 0 to 100, such as "48.1%"."""
        return self.number(points, digits) + self.percent_sign

    def percent(self, probability: float, decided: bool = False) -> str:
        """Write a chance as a whole percent. Nothing is certain until it is `decided`."""
        return wording.percent(probability, decided).removesuffix("%") + self.percent_sign

    def percent_counted(self, percent_in: float) -> str:
        """Write how much of the expected vote is in, which runs from 0 to 100."""
        return wording.percent_counted(percent_in).removesuffix("%") + self.percent_sign

    def lead(self, margin: float, digits: int = 1) -> str:
        """Write a margin, such as "D+3.4"."""
        return self._rounded_lead(wording.rounded(margin, digits), digits)

    def _lead(self, margin: float, digits: int) -> str:
        _, points = self.gettext, self.number(abs(margin), digits)
        if margin == 0:
            return _("Even")
        return _("D+{points}", points=points) if margin > 0 else _("R+{points}", points=points)

    def _day(self, day: str, year: bool = True) -> str:
        """Write an ISO date in full, such as "November 3, 2020"."""
        when = date.fromisoformat(day)
        if year:
            return dates.format_date(when, "long", self.locale)
        return dates.format_skeleton("MMMMd", when, locale=self.locale)

    def _fieldwork(self, start: str, end: str) -> str:
        """Write the span of two ISO dates briefly, such as "Oct 2 - 5, 2020"."""
        first, last = date.fromisoformat(start), date.fromisoformat(end)
        return dates.format_interval(first, last, "yMMMd", locale=self.locale)

    def clock(self, when: datetime | Timestamp) -> str:
        """Write a time of day in US Eastern time, in which the campaign's days are counted."""
        return self.gettext(
            "{time} ET", time=dates.format_time(_eastern(when), "short", _EASTERN, self.locale)
        )

    def moment(self, when: datetime | Timestamp) -> str:
        day = self.day(_eastern(when).date().isoformat())
        return self.gettext("{day}, {time}", day=day, time=self.clock(when))

    def listing(self, items: Iterable[object]) -> str:
        return lists.format_list([str(item) for item in items], locale=self.locale)

    def place(self, code: str) -> str:
        """Name a state, the nation, or a place that `of` or `naming` has added."""
        return self._places[code]

    @property
    def chart_locale(self) -> dict[str, object]:
        """Give Vega's `config.locale`, in which the time format `%x` is a day and its month."""
        months, days = self.locale.months["format"], self.locale.days["format"]
        month_first = str(self.locale.datetime_skeletons["MMMd"]).startswith("M")
        return {
            "number": {
                "decimal": self.decimal,
                "thousands": self.group,
                "grouping": [3],
                "currency": ["", ""],
                "percent": self.percent_sign,
            },
            "time": {
                "date": "%b %-d" if month_first else "%-d %b",
                "time": "%H:%M",
                "dateTime": "%x %X",
                "periods": [self.locale.periods["am"], self.locale.periods["pm"]],
                "days": [days["wide"][day % 7] for day in range(-1, 6)],
                "shortDays": [days["abbreviated"][day % 7] for day in range(-1, 6)],
                "months": [months["wide"][month] for month in range(1, 13)],
                "shortMonths": [months["abbreviated"][month] for month in range(1, 13)],
            },
        }
