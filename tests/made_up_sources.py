"""Made-up files that need a mapping, and their mappings."""

import json

PRIMARY = b"Firm,Closed,Candidate A,Candidate B\nPollster A,2026-10-03,31,24\n"
PRIMARY_MAPPING = """
[columns]
Firm = "pollster"
Closed = "end_date"
"Candidate A" = "share"
"Candidate B" = "share"
[constants]
state = "NH"
party = "dem"
"""
APPROVAL = b"Firm,Closed,Thumbs up,Thumbs down\nPollster A,2026-10-03,42,54\n"
APPROVAL_MAPPING = """
[columns]
Firm = "pollster"
Closed = "end_date"
"Thumbs up" = "approve"
"Thumbs down" = "disapprove"
"""
JSON_MAPPING = APPROVAL_MAPPING + 'People = "sample_size"\n[file]\nrows = "polls"\n'
COUNTS_MAPPING = """
[columns]
Where = "state"
Left = "dem"
Right = "rep"
Done = "percent_in"
"""


def approval_json(*extras, key="polls"):
    """A poll for each of the extras, with those keys beside the usual ones."""
    polls = [
        {"Firm": f"Pollster {letter}", "Closed": "2026-10-03", "Thumbs up": 42, "Thumbs down": 54} | more
        for letter, more in zip("ABC", extras, strict=False)
    ]
    return json.dumps({"made": "today", "total": len(polls), key: polls}).encode()


def timeless_counts(*counts, headings="Where,Left,Right,Done"):
    rows = (f"{each.unit},{each.dem},{each.rep},{each.percent_in}" for each in counts)
    return "\n".join([headings, *rows]).encode()
