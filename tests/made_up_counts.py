"""Made-up counts for the sample's election night, and made-up replies in the layout of the AP's."""

import json
from datetime import UTC, datetime, timedelta

from ballotcast.election.states import STATES
from ballotcast.v1.forecast_service_pb2 import Count

_NATIONS_VOTES = 127_000_000


def at(minutes):
    """So many minutes after the last polls of 2016 closed."""
    return datetime(2016, 11, 9, 6, tzinfo=UTC) + timedelta(minutes=minutes)


def count_of(forecast, code, minutes, percent, swing=0):
    """A count whose margin is the forecast's, plus a swing."""
    unit = next(each for each in forecast.units if each.code == code)
    votes, margin = _NATIONS_VOTES * unit.voter_share * percent / 100, unit.margin + swing
    dem, rep = (round(votes * (100 + lead) / 200) for lead in (margin, -margin))
    return Count(unit=code, count_time=at(minutes), dem=dem, rep=rep, percent_in=percent)


def every_state(forecast, minutes, percent, swing=0):
    return [count_of(forecast, code, minutes, percent, swing) for code in STATES]


def plain_file(counts):
    rows = (
        f"{each.count_time.ToJsonString()},{each.unit},{each.dem},{each.rep},{each.percent_in}"
        for each in counts
    )
    return "\n".join(["time,state,dem,rep,percent_in", *rows]).encode()


def ap_reply(counts, winners=(), *, test=False, **fields):
    def race(count):
        candidates = [
            {"party": party, "last": f"Candidate {party[0]}", "voteCount": votes}
            | ({"winner": "X"} if (count.unit, party) in winners else {})
            for party, votes in (("GOP", count.rep), ("Dem", count.dem))
        ]
        unit = {"statePostal": count.unit, "level": "state", "lastUpdated": count.count_time.ToJsonString()}
        unit |= {"eevp": count.percent_in, "candidates": candidates}
        return {"test": test, "officeID": "P", "raceTypeID": "G", "reportingUnits": [unit]}

    return json.dumps({"electionDate": "2016-11-08", "races": list(map(race, counts))} | fields).encode()
