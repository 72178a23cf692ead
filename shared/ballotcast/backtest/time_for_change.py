"""The predictors of Alan Abramowitz's time-for-change model, for every election from 1948."""

import pandas as pd

from ballotcast.election.cycles import built_in_cycle
from ballotcast.election.states import NATION
from ballotcast.fitted.past import POSTWAR_ELECTIONS, PostwarElections
from ballotcast.fundamentals.economy import latest_series
from ballotcast.inputs.kinds import Economy
from ballotcast.sources.archive.economy import gdp_vintages
from ballotcast.sources.archive.files import Archive
from ballotcast.sources.archive.results import results

TO_2016 = "TheEconomist/us-potus-model/data/abramowitz_data.csv"
JUNE_APPROVAL = "nsdominguez/election-blog/content/post/2024-10-16-prediction-7/popvote_1948_2020.csv"
LATER_YEARS = (2020, 2024)


def time_for_change_table(archive: Archive) -> PostwarElections:
    """A row for each election. A fit must keep only the years before its own."""
    source = archive.read_csv(TO_2016)
    published = pd.DataFrame(
        {
            "year": source["year"],
            "incumbent_share": source["incvote"],
            "june_net_approval": source["juneapp"].astype(float),
            "q2_growth": source["q2gdp"],
            "first_term": source["inc1"] == 1,
        }
    )
    later = pd.DataFrame([_later_election(archive, year) for year in LATER_YEARS], columns=published.columns)
    return POSTWAR_ELECTIONS.conform(pd.concat([published, later]))


def _later_election(archive: Archive, year: int) -> tuple[int, float, float, float, bool]:
    """Only approval comes from the later file, whose vote shares are wrong. Growth is as first published."""
    cycle = built_in_cycle(year)
    counts = results(archive)
    nation = counts[(counts["year"] == year) & (counts["unit"] == NATION)].iloc[0]
    june = archive.read_csv(JUNE_APPROVAL).groupby("year")["juneapp"].first()
    vintages = gdp_vintages(archive)
    gdp = latest_series(Economy(vintages[vintages["released"] == pd.Timestamp(year, 8, 15)]), "gdp")
    growth = 100 * ((gdp[f"{year}-04-01"] / gdp[f"{year}-01-01"]) ** 4 - 1)
    share = 100 * nation[cycle.incumbent_party] / nation["votes"]
    return year, share, float(june[year]), growth, cycle.incumbent_terms == 1
