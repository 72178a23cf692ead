"""The publication policy: what is held, what is published, and what a reader may see.

It keeps one promise: no reader sees a figure from inputs that the desk has not let out. The desk lets inputs
out when a Run of the latest day passes every check against what readers have, or when an editor approves a
Run. Every product follows the same rules, and each office is published apart from the others. Everything here is
a pure function of stored Runs and acts.

    series.py         the Runs of one Subject, and what stands among them
    acts.py           pauses and switches
    notes.py          the editors' notes that stand, each for its own time
    election_runs.py  the Series of one office in one cycle together
    holds.py          why a finished Run must wait for an editor
    shared_holds.py   how rows that stop one product's Run hold another's
    decisions.py      how Runs change when one finishes, or an editor decides
    catalogue.py      what readers get, whichever way they ask
    webhook.py        what the webhook is told
"""
