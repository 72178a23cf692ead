import asyncio

import pytest

from ballotcast.errors import UnavailableError
from ballotcast_services.api.contact import Contact


async def test_a_long_wait_ends_when_contact_is_lost_and_lookups_are_brief_until_it_is_back():
    contact = Contact()
    usual = contact.lookup_seconds
    asyncio.get_running_loop().call_soon(contact.lose)
    with pytest.raises(UnavailableError, match="does not answer"):
        async with contact.while_it_lasts():
            await asyncio.Event().wait()
    assert contact.lookup_seconds < usual
    contact.regain()
    assert contact.lookup_seconds == usual
