"""Running the trials, so that none can keep another, or the cleaning up, from its turn."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from farhand.changes import location
from farhand.client.diagnosis import Check
from farhand.client.trials import changes, commands, files, hops, live
from farhand.client.trials.bench import Bench, PartlyError, UntriedError
from farhand.client.trials.scratch import NotRemovedError, Scratch
from farhand.errors import FarhandError
from farhand.host.fleet import Fleet
from farhand.servers import config

_TRIALS: dict[str, Callable[[Bench], Awaitable[str]]] = {
    "commands": commands.run,
    "input": commands.feed,
    "stopping": commands.stop,
    "files": files.write_and_read,
    "edits": files.edit,
    "large reads": files.read_large,
    "gzip reads": files.read_compressed,
    "search": files.search,
    "upload": files.upload,
    "download": files.download,
    "jobs": live.job,
    "waiting": live.wait,
    "terminals": live.terminal,
    "forwards": live.forward,
    "confining": changes.confine,
    "undo": changes.undo_an_edit,
    "checkpoints": changes.undo_a_command,
    "resuming": commands.resume,
    "sudo": hops.sudo,
    "containers": hops.containers,
}
_PROBES_FOR_A_TRIAL = 4
"""A trial's time, as a multiple of `probe_timeout_ms`."""
_GRACE_SECONDS = 5
"""After Ctrl-C a trial may finish, since one that is cut short can leave more to clean up."""
_WINDING_UP_SECONDS = 15


async def try_abilities(alias: str, report: Callable[[Check], None]) -> None:
    """Reports each as it is tried. However this ends, it first removes what it has made."""
    stored = config.load()
    server, timeout_ms = stored.server_or_host(alias), stored.settings.probe_timeout_ms
    fleet = Fleet(resumes=True)
    scratch = Scratch(fleet, server, timeout_ms)

    async def make() -> str:
        await scratch.make()
        return scratch.path

    async def attempt(name: str) -> str:
        return await _TRIALS[name](await scratch.bench(name.replace(" ", "-")))

    seconds = _PROBES_FOR_A_TRIAL * timeout_ms / 1000
    with location.apart():
        try:
            report(await _checked("temp folder", make(), seconds))
            for name in _TRIALS if scratch.path else ():
                report(await _checked(name, attempt(name), seconds))
        finally:
            await _despite_cancelling(_clean_up(scratch, fleet, report))


async def _checked(name: str, work: Coroutine[Any, Any, str], seconds: float) -> Check:
    task = asyncio.create_task(work)
    try:
        in_time, _ = await asyncio.wait([task], timeout=seconds)
    except asyncio.CancelledError:
        await asyncio.wait([task], timeout=_GRACE_SECONDS)
        raise
    finally:
        task.cancel()
        task.add_done_callback(lambda _: task.cancelled() or task.exception())  # which asyncio would print
        await asyncio.wait([task], timeout=_WINDING_UP_SECONDS)
    if not in_time:
        advice = "If the server is only slow, raise probe_timeout_ms."
        return Check(name, "failed", f"It did not finish within {seconds:g} s, and was stopped. {advice}")
    try:
        return Check(name, "ok", task.result())
    except UntriedError as error:
        return Check(name, "untried", str(error))
    except PartlyError as error:
        return Check(name, "warning", str(error))
    except (FarhandError, OSError) as error:
        return Check(name, "failed", str(error))
    except Exception as error:  # a platform that we never ran is where our own faults will show
        return Check(name, "failed", f"Farhand did not expect what it met: {error!r}")


async def _clean_up(scratch: Scratch, fleet: Fleet, report: Callable[[Check], None]) -> None:
    async with fleet:
        try:
            await scratch.remove()
        except NotRemovedError as error:
            report(Check("cleaning up", "failed", str(error), error.fix))
        else:
            report(Check("cleaning up", "ok", "nothing of the trials is left"))


async def _despite_cancelling(work: Coroutine[Any, Any, None]) -> None:
    """For work that has deadlines of its own."""
    task = asyncio.create_task(work)
    while not task.done():
        with suppress(asyncio.CancelledError):
            await asyncio.wait([task])
    task.result()
