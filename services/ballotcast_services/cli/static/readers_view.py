"""What readers get now, as the API gives it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime

from ballotcast.client import Client
from ballotcast.election.calendar import campaign_day
from ballotcast.election.units import UNITS
from ballotcast.errors import NotFoundError
from ballotcast.trackers.names import TRACKERS
from ballotcast.v1.forecast_service_pb2 import (
    Bulletin,
    GetBulletinRequest,
    GetNightRequest,
    ListHistoryRequest,
    Night,
)

PATIENCE_SECONDS = 10
_MOST_DAYS = 500


@dataclass(frozen=True)
class Standing:
    cycle: int
    forecast: Bulletin
    trackers: Mapping[str, Bulletin]
    """Those that were ever published."""
    night: Night | None

    @property
    def has_forecast(self) -> bool:
        """Tell whether one was ever published, even if it is withdrawn."""
        return _was_published(self.forecast)

    @property
    def run_id(self) -> str:
        return self.night.forecast.run_id if self.night else self.forecast.run_id


def _was_published(bulletin: Bulletin) -> bool:
    return bool(bulletin.run_id or bulletin.notices)


def leading_cycle(forecast_cycle: int, trackers_cycle: int, today: date) -> int:
    """Choose between the latest cycles that have a forecast and a tracker. A cycle that has neither is 0.

    The next election's first polls must not displace this one's forecast, nor its night while votes are counted.
    """
    is_over = today >= date(forecast_cycle + 1, 1, 20)
    return max(forecast_cycle, trackers_cycle) if is_over else forecast_cycle


def ask_night(client: Client, cycle: int, *, rehearsal: bool = False) -> Night:
    request = GetNightRequest(cycle=cycle, rehearsal=rehearsal)
    return client.forecasts.GetNight(request, timeout=PATIENCE_SECONDS)


def ask_standing(client: Client, cycle: int, model: str = "", *, night_first: bool = False) -> Standing:
    """Ask about a cycle. With 0, that is the one that `leading_cycle` chooses.

    With `night_first`, it is the latest that has a night, or else a forecast. A night is the headline model's alone.
    """

    def ask(tracker: str) -> Bulletin:
        request = GetBulletinRequest(cycle=cycle, tracker=tracker)
        return client.forecasts.GetBulletin(request, timeout=PATIENCE_SECONDS)

    night = None
    if night_first and not cycle:
        with suppress(NotFoundError):
            night = ask_night(client, 0)
        cycle = night.forecast.cycle if night else ask("").cycle
    if not cycle:
        trackers_cycle = max(ask(name).cycle for name in TRACKERS)
        cycle = leading_cycle(ask("").cycle, trackers_cycle, campaign_day(datetime.now(UTC)))
    forecast, trackers = ask(""), {name: each for name in TRACKERS if _was_published(each := ask(name))}
    if forecast.frozen and not night:
        with suppress(NotFoundError):
            night = ask_night(client, cycle)
    if night and model not in ("", night.forecast.model):
        night, forecast.frozen = None, False
    return Standing(cycle, forecast, trackers, night)


def ask_days(client: Client, cycle: int, model: str) -> tuple[str, ...]:
    """Give the id of each day's published Run. A backfill changes these, and nothing in a Bulletin."""
    request = ListHistoryRequest(cycle=cycle, model=model, unit=UNITS[0], page_size=_MOST_DAYS)
    run_ids: list[str] = []
    while True:
        page = client.forecasts.ListHistory(request, timeout=PATIENCE_SECONDS)
        run_ids += (point.run_id for point in page.points)
        if not page.next_page_token:
            return tuple(run_ids)
        request.page_token = page.next_page_token
