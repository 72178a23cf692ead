"""Reports of a made-up campaign, for tests of the page. Every figure here is invented."""

from dataclasses import dataclass, replace
from functools import cache

from ballotcast import pipeline
from ballotcast.election.offices import Office
from ballotcast.election.states import STATE_NAMES
from ballotcast.models.configuration import Configuration
from ballotcast.movement.explain import Side, explain
from ballotcast.page.site import Site
from ballotcast.runs.history import history_point
from ballotcast.runs.report import build_report, leading_forecast
from ballotcast.simulation import simulate
from ballotcast.simulation.outlook import Outlook
from ballotcast.v1.forecast_pb2 import Forecast, UnitForecast
from ballotcast.v1.report_pb2 import Report
from ballotcast.wire.outlooks import decode_outlook
from tests.made_up import made_up_campaign, poll_rows
from tests.made_up_senate import CONTROL, senate_run
from tests.unit.simulation.outlooks import made_up_third

MODEL = "three-leg"
SIMULATIONS = 5000
SCRIPT = "<script>window.ran = true</script>"
AWKWARD_NAMES = [SCRIPT, '"><img src=x onerror="window.ran = true">', "=1+1", "+Plus", "-Minus", "@At"]
"""Each has a poll of Ohio."""


@dataclass(frozen=True)
class MadeUpRun:
    report: Report
    outlook: Outlook

    @property
    def forecast(self):
        return leading_forecast(self.report)

    def draws(self, count=SIMULATIONS):
        return simulate.draws(self.outlook, self.report.model, self.forecast.seed, count)

    def elections(self, count=SIMULATIONS):
        return simulate.elections(self.outlook, self.report.model, self.forecast.seed, count)

    def site(self, **options):
        return Site(self.report, self.elections, **options)

    def copy(self):
        """One whose Report a test may change."""
        return MadeUpRun(Report.FromString(self.report.SerializeToString()), self.outlook)


def forecast_of(units=None, **fields):
    """A presidential Forecast on a map of only these states, or of Ohio alone."""
    units = units or [UnitForecast(code="OH", electoral_votes=5)]
    forecast = Forecast(units=units, **fields)
    for unit in units:
        forecast.contests.add(
            code=unit.code, state=unit.code, name=STATE_NAMES[unit.code], votes=unit.electoral_votes
        )
    forecast.control.needed = sum(unit.electoral_votes for unit in units) // 2 + 1
    return forecast


def _settings():
    return pipeline.RunSettings(Configuration.of(), simulations=SIMULATIONS)


def _finish(results, model, **more):
    report = build_report(model, results.forecasts, results.skipped, results.workings, **more)
    for forecast in report.forecasts:
        forecast.publish_time.FromJsonString(f"{forecast.as_of}T15:00:00Z")
    return MadeUpRun(report, decode_outlook(results.outlooks[model]))


@cache
def campaign_run():
    """The eve of a close 2020, with a history that starts before the nomination and is partly recomputed."""
    campaign = made_up_campaign(national_margin=2.5).plus(
        polls=poll_rows(pollster=AWKWARD_NAMES, unit="OH", dem=[41, 42, 43, 44, 45, 46], rep=50)
    )
    earlier = []
    for days_left in (240, 150, 90, 30):
        (forecast,) = pipeline.run(campaign.snapshot(days_left), _settings(), [MODEL]).forecasts
        earlier.append(history_point(forecast))
        earlier[-1].recomputed = days_left > 100
    before, after = (Side(campaign.snapshot(days_left), _settings()) for days_left in (5, 1))
    results = pipeline.run(after.snapshot, _settings(), [MODEL, "bayesian"])
    return _finish(results, MODEL, earlier=earlier, movement=explain(before, after, MODEL))


@cache
def early_run():
    """The first forecast of 2028: no nominees, no polls, no history, and a model skipped."""
    snapshot = made_up_campaign(2028).without("polls", "trends", "nominations").snapshot(days_left=600)
    return _finish(pipeline.run(snapshot, _settings(), [MODEL, "search-trends"]), MODEL)


@cache
def three_way_run():
    """The same eve of 2020, if Candidate C led in Utah and might carry New Mexico."""
    run = campaign_run().copy()
    outlook = replace(run.outlook, thirds=(made_up_third("Candidate C", UT=0.8, NM=0.35),))
    numbers = simulate.forecast(outlook, MODEL, run.forecast.seed, SIMULATIONS)
    for unit in numbers.units:
        unit.ClearField("parts")
    numbers.ClearField("popular_parts")
    for name in ("units", "shares", "electoral_vote_histogram"):
        run.forecast.ClearField(name)
    run.forecast.MergeFrom(numbers)
    run.report.history[-1].CopyFrom(history_point(run.forecast))
    return MadeUpRun(run.report, outlook)


@cache
def senate_report(control=CONTROL, office=Office.SENATE, three_way=False):
    """The made-up Senate on election day, with two earlier days on which the nation leaned otherwise."""
    outlook, forecast = senate_run(control, office, three_way=three_way)
    history = [history_point(senate_run(control, office, lean, 1000)[1]) for lean in (-3.0, 2.0)]
    history[0].as_of, history[1].as_of = "2030-09-01", "2030-10-01"
    report = Report(model=forecast.model, forecasts=[forecast], history=[*history, history_point(forecast)])
    return MadeUpRun(report, outlook)
