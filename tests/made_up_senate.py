"""A made-up Senate election for tests. Every race, candidate and figure is invented.

There are 35 races, two of them in Georgia. The Democrats hold 33 seats that are not up and the Republicans 32, and
the Republicans break ties. So the Democrats need 18 of the races, and the Republicans need 18 too, for 50 seats.
In Maine an independent who sits with the Democrats takes their side of the margin. With `three_way`, another who
sits with neither party may win Nebraska.

outlook, forecast = senate_run()
"""

from functools import cache

import numpy as np

from ballotcast.election.contests import Candidate, Contest, Control, in_array_order
from ballotcast.election.electorate import Electorate
from ballotcast.election.offices import Office
from ballotcast.election.states import STATE_NAMES
from ballotcast.simulation.outlook import Factors, Outlook, Part, Third
from ballotcast.simulation.simulate import forecast

CONTROL = Control(needed=51, dem_not_up=33, rep_not_up=32, tie_break="rep")
ELECTION_DAY = "2030-11-05"
SHARED_SD, OWN_SD = 3.0, 4.0
ALLY, UNALIGNED = Candidate("Ash Linden", "other", caucus="dem"), Candidate("Quinn Vale", "other")
UNALIGNED_ODDS, UNALIGNED_SD = 0.5, 0.25

_RACES_BY_MARGIN = {
    24: "DE-S2 IL-S2 MA-S2 NJ-S2 OR-S2 RI-S2 WA-S1", 12: "CO-S2 MN-S2 NM-S2 VA-S2 CT-S1", 5: "NH-S2 MI-S2 NV-S1",
    1: "GA-S2 ME-S2 PA-S1", -1: "GA-S3 NC-S2", -5: "IA-S2 TX-S2 AK-S2", -12: "KS-S2 MT-S2 SC-S2 MS-S2 NE-S2",
    -24: "AL-S2 AR-S2 ID-S2 KY-S2 OK-S2 TN-S2 WY-S2",
}  # fmt: skip
MARGINS = {code: margin for margin, codes in _RACES_BY_MARGIN.items() for code in codes.split()}
"""The centre of each race, from the most Democratic down."""


def _race(code):
    state = code[:2]
    first = ALLY if state == "ME" else Candidate(f"Dana {code}", "dem")
    return Contest(
        code,
        state,
        STATE_NAMES[state] + " (special)" * (code == "GA-S3"),
        candidates=(first, Candidate(f"Robin {code}", "rep"), *[UNALIGNED] * (state == "NE")),
        rule={"GA": "runoff", "AK": "ranked", "ME": "ranked"}.get(state, "plurality"),
    )


def senate_electorate(control=CONTROL, office=Office.SENATE):
    contests = in_array_order([_race(code) for code in MARGINS])
    return Electorate(office, contests, 1e6 + 1e5 * np.arange(len(contests)), control)


def senate_outlook(control=CONTROL, office=Office.SENATE, national=0.0, three_way=False):
    electorate = senate_electorate(control, office)
    ones = np.ones(len(electorate.units))
    lean = np.array([MARGINS[code] for code in electorate.units], float)
    odds = UNALIGNED_ODDS * (np.array(electorate.units) == "NE-S2")
    return Outlook(
        electorate,
        (Part("lean", lean, ones), Part("nation", national * ones, ones)),
        (Factors("national", SHARED_SD * ones[:, None]), Factors("race", OWN_SD * np.diag(ones))),
        thirds=(Third(UNALIGNED.name, odds, 0 * ones, UNALIGNED_SD * ones),) * three_way,
    )


@cache
def senate_run(control=CONTROL, office=Office.SENATE, national=0.0, simulations=10_000, three_way=False):
    """An Outlook and its Forecast. Shared between tests: never change one."""
    outlook = senate_outlook(control, office, national, three_way)
    result = forecast(outlook, "made-up", simulations=simulations)
    result.cycle, result.election_day, result.as_of, result.seed = 2030, ELECTION_DAY, ELECTION_DAY, 270
    return outlook, result
