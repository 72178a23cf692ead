"""What other forecasters published, in the backtest's own columns. For comparison only: no model reads it."""

import json
from typing import NewType

import pandas as pd

from ballotcast.election.cycles import built_in_cycles
from ballotcast.election.units import UNITS, find_unit
from ballotcast.inputs.kinds import NUMBER, TEXT, WHOLE
from ballotcast.inputs.schema import Schema
from ballotcast.sources.archive.files import Archive

FIGURES = ("dem_win_probability", "margin", "margin_p025", "margin_p10", "margin_p90", "margin_p975")
FIVETHIRTYEIGHT = "FiveThirtyEight"
FINAL_2020, FINAL_2024 = "2020-11-03", "2024-11-05"


Published = NewType("Published", pd.DataFrame)
PUBLISHED = Schema(
    Published,
    {"cycle": WHOLE, "days_out": WHOLE, "model": TEXT, "code": TEXT} | dict.fromkeys(FIGURES, NUMBER),
)


def published_forecasts(archive: Archive) -> Published:
    """Return every unit's forecast on every day that the archive has. An unpublished figure is NaN."""
    forecasts = {
        FIVETHIRTYEIGHT: pd.concat([_fivethirtyeight(archive), _fivethirtyeight_2024(archive)]),
        "The Economist": _economist(archive),
        "JHK Forecasts": pd.concat([_collected(archive, "jhk"), _collected_2024(archive, "Standard")]),
        "Plural Vote": _plural_vote(archive),
        "Cory McCartan": _mccartan(archive),
        "Race to the WH": pd.concat([_collected(archive, "racewhitehouse"), _collected_2024(archive, "RWH")]),
        "Mark Rieke": _rieke(archive),
        "Decision Desk HQ": _collected_2024(archive, "DDHQ"),
    }
    rows = pd.concat(forecasts, names=["model", None]).reset_index("model")
    days = pd.to_datetime(rows["day"], format="mixed")
    election_days = {year: pd.Timestamp(cycle.election_day) for year, cycle in built_in_cycles().items()}
    rows = rows.assign(
        cycle=days.dt.year.astype("int64"),
        days_out=(days.dt.year.map(election_days) - days).dt.days,
        code=rows["place"].map({place: find_unit(place) for place in rows["place"].dropna().unique()}),
    )
    key = ["cycle", "days_out", "model", "code"]
    rows = rows[rows["code"].isin(UNITS)].drop_duplicates(key, ignore_index=True)
    return PUBLISHED.conform(rows)


def _rows(
    day: "pd.Series[str] | str", place: "pd.Series[str]", chance: "pd.Series[float]", **margins: object
) -> pd.DataFrame:
    return pd.DataFrame({"day": day, "place": place, "dem_win_probability": chance, **margins})


def _margin(dem_two_party_share: "pd.Series[float]") -> "pd.Series[float]":
    return 200 * dem_two_party_share - 100


def _fivethirtyeight(archive: Archive) -> pd.DataFrame:
    """Read FiveThirtyEight's forecasts from three files, the fullest first. 2016's is its polls-plus model."""
    daily = archive.read_csv(
        "jacksonjude/USA-Election-Map/csv-sources/538/2020_presidential_state_toplines.csv"
    )
    two_party = daily["voteshare_chal"] + daily["voteshare_inc"]
    in_2020 = _rows(
        daily["modeldate"],
        daily["state"],
        daily["winstate_chal"],
        margin=-100 * daily["margin"] / two_party,
        margin_p10=-100 * daily["margin_hi"] / two_party,
        margin_p90=-100 * daily["margin_lo"] / two_party,
    )

    finals = archive.read_csv("triplelog/blind-predictions/data/538pred.csv")
    finals = finals[~finals["forecast_type"].isin(["polls-only", "now-cast"])]
    # Districts carry their state's name. The statewide row comes first in 2016, and last before.
    finals = pd.concat([finals[finals["year"] == 2016], finals[finals["year"] < 2016][::-1]])
    statewide = finals.drop_duplicates(["year", "state", "party"]).set_index(["forecast_date", "state"])
    dem, rep = (statewide[statewide["party"] == party] for party in "DR")
    share = dem["projected_voteshare"] / (dem["projected_voteshare"] + rep["projected_voteshare"])
    dem = dem.assign(margin=_margin(share)).reset_index()
    earlier = _rows(dem["forecast_date"], dem["state"], dem["probwin"], margin=dem["margin"])

    chances = archive.read_csv("milesdwilliams15/Teaching/DPR 101/Data/538_prez_forecast.csv")
    return pd.concat(
        [in_2020, earlier, _rows(chances["forecast_date"], chances["state"], chances["probwin"])]
    )


def _economist(archive: Archive) -> pd.DataFrame:
    folder = "psthomas/elections-meta/analysis-2020/data/president"
    rows = archive.read_csv(f"{folder}/economist_state_averages_and_predictions_topline.csv")
    return _rows(
        rows["date"],
        rows["state"],
        rows["projected_win_prob"],
        margin=_margin(rows["projected_vote_mean"]),
        margin_p025=_margin(rows["projected_vote_low"]),
        margin_p975=_margin(rows["projected_vote_high"]),
    )


def _collected(archive: Archive, name: str) -> pd.DataFrame:
    rows = archive.read_csv(f"wjakethompson/2020-election-forecasts/forecasts/{name}.csv")
    return _rows(FINAL_2020, rows["state_abbr"], rows["biden"])


def _collected_2024(archive: Archive, column: str) -> pd.DataFrame:
    rows = archive.read_csv(
        "robertmreedy/election-2024-forecast-scrapers/data/pres24_scrape_stateodds_output.csv"
    )
    return _rows(FINAL_2024, rows["Abbreviation"], rows[column])


def _fivethirtyeight_2024(archive: Archive) -> pd.DataFrame:
    """Its daily file has shares and no chances, so only the final forecast can be scored."""
    units = json.loads(
        archive.read("jacksonjude/USA-Election-Map/csv-sources/538/2024_pres_states_timeseries.json")
    )
    finals = {find_unit(unit["latest"]["state"]): unit["timeseries"][0] for unit in units}
    margins = {code: final["dem"]["median"] - final["rep"]["median"] for code, final in finals.items()}
    rows = _collected_2024(archive, "FTE")
    return rows.assign(margin=rows["place"].map(margins))


def _rieke(archive: Archive) -> pd.DataFrame:
    chances, shares = (
        archive.read_csv(f"markjrieke/2024-potus/out/polls/{name}.csv") for name in ("win_state", "theta")
    )
    rows = chances.merge(shares[shares[".width"] == 0.95], on=["state", "run_date"])
    return _rows(
        rows["run_date"],
        rows["state"],
        rows["p_win"],
        margin=_margin(rows["theta"]),
        margin_p025=_margin(rows[".lower"]),
        margin_p975=_margin(rows[".upper"]),
    )


def _plural_vote(archive: Archive) -> pd.DataFrame:
    rows = archive.read_csv("seanelevan/Plural-Vote/statebystateprob.csv")
    return _rows(FINAL_2020, rows["stateNames"], 1 - rows["statebystateprob"] / 100)


def _mccartan(archive: Archive) -> pd.DataFrame:
    rows = archive.read_csv("CoryMcCartan/president/docs/state_history.csv")
    return _rows(rows["date"], rows["state"], rows["prob"], margin=_margin(rows["dem_exp"]))
