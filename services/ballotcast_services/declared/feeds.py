"""Turning feeds on and off."""

from ballotcast.v1.input_service_pb2 import SwitchFeedsRequest
from ballotcast_services.declared.act import Field, SimpleAct, reason


def _switch(turn: str, purpose: str) -> SimpleAct:
    return SimpleAct(
        f"Turn feeds {turn}?",
        purpose,
        f"Turn {turn}",
        lambda api: api.inputs.SwitchFeeds,
        lambda feed, **terms: SwitchFeedsRequest(name=feed, enabled=turn == "on", **terms),
        (
            Field(
                "feed",
                "Feed",
                "By default all of the cycle's.",
                metavar="[NAME]",
                argument=True,
                parameter="name",
            ),
            reason(required=False),
        ),
    )


ENABLE_FEEDS = _switch("on", "Turn feeds on, and fetch them at once.")
DISABLE_FEEDS = _switch("off", "Turn feeds off. What they brought stays.")
