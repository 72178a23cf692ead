"""Averages on a map that is not the presidency's. The polls are made up."""

import numpy as np
import pandas as pd

from ballotcast.averages.common import area_means, area_of, area_totals, onto_districts
from tests.made_up_senate import senate_electorate


def test_the_polls_of_a_states_two_races_are_averaged_apart():
    senate, weights = senate_electorate(), np.array([1.0, 3.0, 2.0, 1.0])
    areas = area_of(pd.DataFrame({"unit": ["GA-S2", "GA-S2", "GA-S3", "US"]}), senate)
    means = area_means(areas, np.array([6.0, 2.0, -5.0, 1.0]), weights, senate)
    margins, _ = onto_districts(means, area_totals(areas, weights, senate), np.zeros(len(means)), senate)
    assert pd.Series(margins, senate.drawn).dropna().to_dict() == {"GA-S2": 3, "GA-S3": -5}
    assert means[senate.index["US"]] == 1
