"""Election night as the desk keeps it. All that is known of a night is one NightState.

acts/          how the desk's acts, and the AP's proposals, change it
intake.py      what it takes from a form, a file or a reply of the AP
counts.py      which of the stored counts stand
reckoner.py    the forecasts that follow from those counts and the calls
views.py       what readers see of it, and what the desk does
queue.py       what waits for an editor
events.py      what the webhook is told of a change
rehearsals.py  the counts that a rehearsal plays
"""
