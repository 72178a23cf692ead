"""`ballotcast backtest`, on made-up campaigns in place of the archive."""

import pandas as pd
import pytest

from ballotcast.backtest import replay, runs
from ballotcast.backtest.others import FIGURES
from ballotcast.election.units import UNITS
from ballotcast.errors import InputError
from ballotcast.models.assembly import build_outlooks
from ballotcast.models.registry import MODELS
from ballotcast.simulation.simulate import forecast
from ballotcast_services.cli.backtest import backtest
from tests.made_up import made_up_campaign


def test_the_csv_holds_each_models_live_forecast(monkeypatch, tmp_path, capsys):
    campaign = made_up_campaign().without("trends")
    theirs = {"cycle": 2020, "days_out": 30, "model": "Forecaster A", "code": UNITS} | dict.fromkeys(
        FIGURES, 0.5
    )
    monkeypatch.setattr(replay, "cycle_tables", lambda *_: campaign.tables)
    monkeypatch.setattr(replay, "whole_table", lambda *_: campaign.tables["results"])
    monkeypatch.setattr(runs, "published_forecasts", lambda _: pd.DataFrame(theirs))
    backtest(cycles="2020", days_out="30, 30", weeks=1, csv=tmp_path / "rows.csv")

    rows = pd.read_csv(tmp_path / "rows.csv")
    assert " ".join(rows.columns) == (
        "cycle days_out model code electoral_votes dem_win_probability margin "
        "margin_p025 margin_p10 margin_p90 margin_p975 tipping_point_probability"
    )
    votes = rows.groupby("model")["electoral_votes"].sum()
    assert votes.to_dict() == dict.fromkeys(MODELS.keys() - {"search-trends"}, 538)
    live = forecast(build_outlooks(campaign.snapshot(30))["ensemble"], "ensemble")
    assert rows.query("model == 'ensemble'")["margin"].tolist() == pytest.approx(
        [unit.margin for unit in live.units]
    )
    shown = capsys.readouterr().out
    for text in (
        "30 days out",
        "CRPS",
        "Mean of 1 week",
        "standard errors",
        "poll average",
        "Forecaster A",
        "search-trends did not run",
    ):
        assert text in shown


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cycles": "2024,2028"}, "2028 cannot be replayed"),
        ({"cycles": "2018"}, "choose among 2000"),
        ({"cycles": "2008-2020"}, "--cycles takes whole numbers"),
        ({"days_out": ""}, "--days-out takes whole numbers"),
        ({"days_out": "-1"}, "choose from 0 to"),
        ({"days_out": "99999999999"}, "choose from 0 to"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        backtest(**options)


def test_files_that_cannot_be_written_are_refused_before_the_work(tmp_path):
    with pytest.raises(InputError, match="a folder that exists"):
        backtest(csv=tmp_path / "absent" / "rows.csv")
    with pytest.raises(InputError, match=r"\.svg or \.png"):
        backtest(plot=tmp_path / "plot.pdf")
