"""Made-up polls in the layouts of the shipped feeds, dated from today."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta

from ballotcast.election.calendar import campaign_day

TODAY = campaign_day(datetime.now(UTC))


def day(ago):
    return TODAY - timedelta(ago)


def _csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader(), writer.writerows(rows)
    return text.getvalue().encode()


def _times_survey(pollster, ago):
    def written(when):
        return f"{when.month}/{when.day}/{when:%y}"

    return {
        "poll_id": f"times-{pollster}-{ago}",
        "pollster": pollster,
        "state": "US",
        "start_date": written(day(ago + 2)),
        "end_date": written(day(ago)),
        "question_id": f"{pollster}-{ago}",
        "sample_size": 1000 + ago,
        "population": "rv",
        "created_at": f"{written(day(ago - 1))} 09:15",
    }


def times_approval(*polls):
    """Each poll is a pollster, the days since it ended, and its two shares."""
    return _csv(
        [
            _times_survey(pollster, ago) | {"politician": "Donald Trump", "yes": yes, "no": no}
            for pollster, ago, yes, no in polls
        ]
    )


def times_polls(*polls):
    """Each poll is a pollster, the days since it ended, a stage, and each candidate's party, name and share."""
    return _csv(
        [
            _times_survey(pollster, ago)
            | {"question_id": f"{pollster}-{ago}-{stage}", "cycle": 2028, "office_type": "U.S. President"}
            | {"stage": stage, "party": party, "pct": share, "answer": name, "candidate_name": name}
            for pollster, ago, stage, answers in polls
            for party, name, share in answers
        ]
    )


def votehub(poll_type, subject, *polls):
    """Each poll is a pollster, the days since it ended, and its shares by answer."""
    return json.dumps(
        [
            {
                "id": f"votehub-{pollster}-{ago}",
                "poll_type": poll_type,
                "sample_size": 1000 + ago,
                "population": "rv",
                "created_at": str(day(ago - 1)),
                "start_date": str(day(ago + 2)),
                "end_date": str(day(ago)),
                "pollster": pollster,
                "answers": [{"choice": name, "pct": share} for name, share in shares.items()],
                "seat_name": None,
                "sponsors": [],
                "internal": False,
                "partisan": None,
                "subject": subject,
            }
            for pollster, ago, shares in polls
        ]
    ).encode()


def votehub_approval(*polls):
    shares = ((pollster, ago, {"Approve": yes, "Disapprove": no}) for pollster, ago, yes, no in polls)
    return votehub("approval", "Donald Trump", *shares)


APPROVAL = [
    (f"Pollster {letter}", 3 + place, 40 + place % 3, 56 - place % 2)
    for place, letter in enumerate("ABCDEFGH")
]
MATCHUP = [("DEM", "Generic Democrat", 47), ("REP", "Generic Republican", 43)]
