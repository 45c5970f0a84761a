"""Carrying out a plan: compare, send what differs, and after a lost link go on from what has arrived."""

import asyncio
import itertools
import threading
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from farhand import limits
from farhand.errors import ConnectError, CopyError, FarhandError, LinkLostError, PartlyCopiedError
from farhand.host import retries
from farhand.host.protocol import Host, OnCut, carry_on
from farhand.transfer.comparing import Comparison, Difference, tree_of
from farhand.transfer.copied import Copied
from farhand.transfer.ends import End, Plan
from farhand.transfer.excludes import Excludes
from farhand.transfer.outcome import CutShortError, MisbuiltError, left_out
from farhand.transfer.progress import Progress, report
from farhand.transfer.pump import Arrival, Pump
from farhand.transfer.remote_tree import RemoteTree

__all__ = ["Arrival", "Copied", "Copying", "Progress", "preview"]

BeforePublishing = Callable[[End, list[Arrival]], Coroutine[Any, Any, list[str]]]
"""Is awaited once all has arrived, and gives warnings. An error stops the copy."""

_FRUITLESS_ATTEMPTS = 5
_TIDYING_SECONDS = 5.0


async def preview(plan: Plan, excludes: Excludes) -> Copied:
    """It writes nothing at either end."""
    difference = await Comparison(plan, excludes, is_dry_run=True).difference()
    assert difference
    copied = _without_sending(plan, difference)
    return replace(
        copied,
        files=copied.files + difference.staged_files,
        size=difference.size,
        sent_files=copied.sent_files + difference.staged_files,
        sent_bytes=difference.bytes_to_send,
        dry_run=True,
        differences=difference.changes,
    )


def _without_sending(plan: Plan, difference: Difference | None) -> Copied:
    """The counts before the first byte travels."""
    if difference is None:
        return Copied(plan)
    kinds = Counter(each.kind for each in difference.listing)
    return Copied(
        plan,
        files=kinds.total() - kinds["folder"] - kinds["special"] - difference.staged_files,
        size=difference.size - difference.bytes_to_send,
        warnings=[left_out(each.name) for each in difference.listing if each.kind == "special"],
        sent_files=sum(bool(each.pieces) for each in difference.patches),
        excluded=difference.excluded,
    )


@dataclass
class Copying:
    plan: Plan
    excludes: Excludes
    reconnect: Callable[[str], Awaitable[Host]]
    """Gives the connection to the server of that name, which may be a new one."""
    progress: Progress | None = None
    on_cut: OnCut = carry_on
    before_publishing: BeforePublishing | None = None

    def __post_init__(self) -> None:
        self.publishing = threading.Event()
        """Set once cancelling may no longer stop it."""
        self._copied = Copied(self.plan)
        self._stage = ""
        self._may_patch = True
        self._may_leave_a_partial = self.plan.target.has_partial

    async def carry_out(self) -> Copied:
        try:
            await self._with_resuming()
        except (CutShortError, LinkLostError, PartlyCopiedError):  # its stage may hold a file's old content
            raise
        except BaseException as error:
            if isinstance(error, CopyError) or not self.publishing.is_set():
                await self._abandon()
            raise
        if self.progress:
            await self.progress(self._copied.size, self._copied.size)
        return self._copied

    async def _with_resuming(self) -> None:
        furthest = fruitless = sent_before = 0
        while True:
            try:
                await self._attempt()
                self._copied.sent_bytes += sent_before
                return
            except MisbuiltError:
                self._may_patch = False
            except (CutShortError, LinkLostError) as loss:
                fruitless = 0 if self._copied.size > furthest else fruitless + 1
                furthest = max(furthest, self._copied.size)
                if not self._may_leave_a_partial:
                    raise
                if isinstance(loss, LinkLostError):
                    if fruitless >= _FRUITLESS_ATTEMPTS or not await self._is_seen_unpublished():
                        raise
                elif fruitless >= _FRUITLESS_ATTEMPTS:
                    raise self._given_up(loss.why) from None
                else:
                    await self._reconnect(loss.why)
            self.publishing.clear()
            sent_before += self._copied.sent_bytes

    async def _is_seen_unpublished(self) -> bool:
        """After a loss when all was on its way, which on a slow link is long before it arrives."""
        with suppress(FarhandError):
            if self.plan.target.host:
                await self._reconnect(f"The copy to {self.plan.target} was cut off.")
                return await RemoteTree(self.plan.target.host, self.plan.target).veto(self._stage)
        return False

    async def _attempt(self) -> None:
        self._copied = Copied(self.plan)
        comparison = Comparison(
            self.plan,
            self.excludes,
            may_patch=self._may_patch,
            wants_content_ids=bool(self.before_publishing),
            earlier_stage=self._stage,
        )
        try:
            difference = await comparison.difference()
            self._copied = _without_sending(self.plan, difference)
            if difference and difference.is_empty:
                self._copied.sha256 = await comparison.total()
                await self._abandon()
            else:
                await self._send(comparison, difference)
        except LinkLostError as error:
            if self.publishing.is_set():
                raise
            raise CutShortError(error) from None
        finally:
            await comparison.close()

    async def _send(self, comparison: Comparison, difference: Difference | None) -> None:
        copied = self._copied

        async def at_the_end(arrivals: list[Arrival]) -> None:
            if difference and not difference.sends_every_file:
                copied.sha256 = await comparison.total()
            if self.before_publishing and arrivals:
                copied.warnings += await self.before_publishing(self.plan.target, arrivals)

        pump = Pump(
            copied, difference, self.publishing, at_the_end, notes_arrivals=bool(self.before_publishing)
        )
        total = difference.size if difference else None
        reporting = []
        if self.progress:
            reporting.append(
                asyncio.create_task(report(self.progress, lambda: copied.size, self.plan.source, total))
            )
        try:
            await pump.run()
        finally:
            self._stage = pump.stage_name
            self._may_leave_a_partial |= pump.has_met_a_large_file
            for task in reporting:
                task.cancel()
            await asyncio.gather(*reporting, return_exceptions=True)
        copied.warnings = [*dict.fromkeys(copied.warnings)]

    async def _reconnect(self, why: str) -> None:
        async def again(end: End) -> End:
            return replace(end, host=await self.reconnect(end.host.name)) if end.host else end

        self.on_cut(why)
        try:
            async with asyncio.timeout(limits.RESUME_SECONDS):
                for failures in itertools.count():
                    try:
                        source, target = await again(self.plan.source), await again(self.plan.target)
                        self.plan = Plan(source, replace(target, has_partial=True))
                        return
                    except ConnectError as error:
                        if (pause := retries.pause_while_resuming(error, failures)) is None:
                            raise
                    await asyncio.sleep(pause)
        except TimeoutError:
            raise self._given_up(
                f"{why} It did not come back within {limits.RESUME_SECONDS / 60:g} minutes."
            ) from None
        except FarhandError as error:
            raise self._given_up(f"{why} {error}") from None

    def _given_up(self, why: str) -> CutShortError:
        target = self.plan.target
        where = f"{replace(target, path=target.partial)}{' for an hour' * bool(target.host)}"
        return CutShortError(why, f" The same copy goes on from what has arrived, which is kept in {where}.")

    async def _abandon(self) -> None:
        """A server cannot tell why its input has ended, and keeps a large file unless it is told."""
        if self._may_leave_a_partial:
            with suppress(FarhandError, TimeoutError):
                await asyncio.wait_for(tree_of(self.plan.target).abandon(self._stage), _TIDYING_SECONDS)
