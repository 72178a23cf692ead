"""The publication policy: what is held, what is published, and what a reader may see.

It keeps one promise: no reader sees a figure from inputs that the desk has not let out. The desk lets inputs
out when a Run of the latest day passes every check against what readers have, or when an editor approves a
Run. Forecasts and trackers follow the same rules. Everything here is a pure function of stored Runs and acts.

    series.py      the Runs of one forecast or tracker, and what stands among them
    acts.py        pauses and switches
    notes.py       the editors' notes that stand, each for its own time
    cycle_runs.py  all of one cycle's Series together
    holds.py       why a finished Run must wait for an editor
    decisions.py   how Runs change when one finishes, or an editor decides
    catalogue.py   what readers get, whichever way they ask
    webhook.py     what the webhook is told
"""
