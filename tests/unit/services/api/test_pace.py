import asyncio

import pytest

from ballotcast.errors import LimitError, Reason
from ballotcast_services.api.access import Caller, Role
from ballotcast_services.api.pace import Pace

READER = Caller(Role.READER)


async def test_a_long_answer_holds_back_only_readers_who_want_the_same_kind():
    pace = Pace(1)
    pace.count("draws", 10**10)
    waiting = asyncio.create_task(pace.wait(READER, "draws"))
    await pace.wait(READER, "scenario")
    await pace.wait(Caller(Role.EDITOR), "draws")
    [refusal] = await asyncio.gather(pace.wait(READER, "draws"), return_exceptions=True)
    assert (type(refusal), refusal.reason) == (LimitError, Reason.BUSY)
    assert not waiting.done()
    waiting.cancel()


def test_each_key_has_an_allowance_of_its_own():
    pace, editor = Pace(1), Caller(Role.EDITOR, "made-up")
    pace.charge(READER)
    pace.charge(editor)
    with pytest.raises(LimitError) as caught:
        pace.charge(editor)
    assert caught.value.reason == Reason.RATE_LIMITED
