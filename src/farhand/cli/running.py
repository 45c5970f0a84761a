"""Running a command's asynchronous part, with a client that acts for the person at the terminal."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from farhand.client.client import Client

T = TypeVar("T")


def persons_client(tool: str | None = None, client: "Client | None" = None) -> "Client":
    from farhand.client.client import Client
    from farhand.gate.caller import Actor, Caller

    return (client or Client()).acting_for(Caller(actor=Actor.PERSON), tool)


def with_client(work: Callable[["Client"], Awaitable[T]], tool: str | None = None, alias: str = "") -> T:
    """TERM and HUP wind the work up as Ctrl-C does, and then end the process as they would have.

    Given the `alias` that the work will need, the login there begins first.
    """
    from farhand.client.early import client_for_a_person
    from farhand.signals import run_until_signalled

    async def run() -> T:
        async with persons_client(tool, await client_for_a_person(alias) if alias else None) as client:
            return await work(client)

    return run_until_signalled(run())


def run_command(target: str, script: str, parallel: int | None = None, stop_on_failure: bool = False) -> int:
    """`farhand exec`, and its exit code."""

    async def run(client: "Client") -> int:
        from farhand.cli.streaming import run_in_terminal
        from farhand.client.fleets import Rollout

        return await run_in_terminal(client, target, script, Rollout(parallel, stop_on_failure))

    return with_client(run, "exec", target)
