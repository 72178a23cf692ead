"""The desk's acts. Each is a pure function from a state and a request to what changes, with an Outcome.

The confirmation, the banner, the command's output and the log's entry are all read from that Outcome, so none of
them can promise what the act does not do. Election night's acts are in `runs.night`.
"""
