"""Running a command's asynchronous part with connections that end when it does."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from farhand.host.fleet import Fleet

T = TypeVar("T")


def with_fleet(work: Callable[["Fleet"], Awaitable[T]]) -> T:
    import asyncio

    from farhand.host.fleet import Fleet

    async def run() -> T:
        async with Fleet() as fleet:
            return await work(fleet)

    return asyncio.run(run())
