"""Tasks that serve one call."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


async def assisted(main: Coroutine[Any, Any, T], *helpers: Coroutine[Any, Any, None]) -> T:
    """Await `main` while the helpers run. Its end cancels them, and an error in one of them cancels it."""
    if not helpers:
        return await main
    result = asyncio.create_task(main)
    tasks: list[asyncio.Task[Any]] = [result, *map(asyncio.create_task, helpers)]
    try:
        pending = set(tasks)
        while not result.done():
            finished, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                for task in finished:
                    task.result()
        return result.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def shielded(future: asyncio.Future[T]) -> T:
    """Await a future that outlives its caller's cancellation, and whose error is then nobody's concern.

    `asyncio.shield` prints that error's traceback on Python 3.14.
    """
    future.add_done_callback(lambda _: future.cancelled() or future.exception())
    await asyncio.wait([future])
    return future.result()


async def side_by_side(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Like `gather`, but an error or a cancellation ends all of them, and waits until each has wound up."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
        return [task.result() for task in sorted(tasks, key=lambda task: not task.done())]
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], at_once: int = 8) -> None:
    """A few at a time, begun in their order."""
    shared = iter(items)

    async def take_turns() -> None:
        for item in shared:
            await work(item)

    await side_by_side(take_turns() for _ in range(at_once))


async def first_of(*events: asyncio.Event) -> None:
    if any(event.is_set() for event in events):
        return
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
