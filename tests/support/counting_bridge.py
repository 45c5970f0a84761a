"""The bridge, noting in the file `$ROUND_TRIPS` each time that it has to wait for a server.

Calls that overlap share a round trip, so a call counts only if no other is in flight.
"""

import asyncio
import math
import os

from farhand.harness import bridge
from farhand.host.fleet import Fleet
from farhand.workspace import snapshot

in_flight = 0


def counted(name, primitive):
    async def call(*arguments, **options):
        global in_flight
        if not in_flight:
            with open(os.environ["ROUND_TRIPS"], "a") as log:
                print(name, file=log)
        in_flight += 1
        try:
            return await primitive(*arguments, **options)
        finally:
            in_flight -= 1

    return call


async def counting_host(fleet, server, connect=Fleet.host):
    host = await connect(fleet, server)
    for name in {"look", "scan", "read", "write", "run"} - vars(host).keys():
        setattr(host, name, counted(name, getattr(host, name)))
    return host


if __name__ == "__main__":
    Fleet.host = counting_host
    snapshot.MAX_AGE = math.inf  # neither the counts nor the truth may depend on this machine's speed
    asyncio.run(bridge.serve())
