"""The acts of election night. Each gives a new NightState with an Outcome, and leaves the one that it was given alone.

No effect quotes the estimate, which drifts with every count, so that only a change to what the editor decided on
makes a dry run stale.
"""
