"""Logging in while the rest of Farhand is still being imported, which takes as long as half a login."""

import asyncio
import sys
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from farhand.errors import FarhandError
from farhand.host.fleet import Fleet
from farhand.servers import config

if TYPE_CHECKING:
    from farhand.client.client import Client

_SWITCH_SECONDS = 0.0002
"""Starting ssh takes a dozen turns of the event loop, and each waits this long for the importing thread."""


async def client_for_a_person(alias: str) -> "Client":
    """One whose login to that server has begun. Only a person may reach a server before the gate is there."""
    fleet, usual = Fleet(resumes=True), sys.getswitchinterval()
    with suppress(FarhandError):  # the command itself says what is wrong
        if server := config.load().find(alias):
            fleet.log_in_ahead(server)
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        module = await asyncio.to_thread(import_module, "farhand.client.client")
    except BaseException:
        await fleet.close()
        raise
    finally:
        sys.setswitchinterval(usual)
    client: Client = module.Client.over(fleet)
    return client
