"""Copies: to a server or to several, from one, and between two."""

import asyncio
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial

from farhand import limits
from farhand.changes.journal import Heading
from farhand.client import keeping
from farhand.client.copy_requests import TOOL, Leg, Request, is_on_several, side_of
from farhand.client.road import Attempt, Clearance, Road
from farhand.errors import CopyError, FarhandError, InputError, LinkLostError, PartlyCopiedError
from farhand.host.protocol import OnCut, carry_on
from farhand.host.tasks import side_by_side
from farhand.transfer import ends
from farhand.transfer.copied import facts_of_each, summed_up
from farhand.transfer.copying import Arrival, Copied, Copying, Progress, preview
from farhand.transfer.ends import End, Plan
from farhand.transfer.progress import Sum

__all__ = ["TOOL", "Copied", "Copies", "Progress", "facts_of_each", "summed_up"]

_SERVERS_AT_ONCE = 8


class Copies:
    def __init__(self, road: Road) -> None:
        self._road = road

    def is_on_several(self, path: str) -> bool:
        return is_on_several(self._road, side_of(self._road, path))

    async def copy(
        self,
        source: str,
        destination: str,
        progress: Progress | None = None,
        *,
        exclude: Sequence[str] = (),
        dry_run: bool = False,
        on_cut: OnCut = carry_on,
    ) -> Copied:
        road = self._road
        await road.begin()
        if self.is_on_several(destination):
            raise InputError(f"{destination} may be several servers. Use `copy_each`, or give one alias.")
        request = Request(road, source, destination, exclude, dry_run)
        with road.resolving(TOOL, ", ".join(request.targets), request.summary):
            [leg] = await request.legs()
            if isinstance(leg, FarhandError):
                raise leg
        work = _Work(road, request, on_cut)
        with road.acting_on_all(await work.clear([leg])) as attempts:
            return await work.carry_out(leg, dict(zip(leg.plan.servers, attempts, strict=True)), progress)

    async def copy_each(
        self,
        source: str,
        destination: str,
        progress: Progress | None = None,
        *,
        exclude: Sequence[str] = (),
        dry_run: bool = False,
        on_cut: OnCut = carry_on,
    ) -> dict[str, Copied | FarhandError]:
        """To `tag:NAME:PATH` or `A,B:PATH`, after one question. A failure is that server's result."""
        road = self._road
        await road.begin()
        if not side_of(road, destination).alias:
            raise InputError(f"{destination} is on this machine. Write tag:NAME:PATH, or use `copy`.")
        request = Request(road, source, destination, exclude, dry_run)
        aliases = [str(side.alias) for side in request.destinations]
        with road.resolving(TOOL, request.source.alias or "", request.summary):
            found = dict(zip(aliases, await request.legs(), strict=True))
        legs = {alias: each for alias, each in found.items() if isinstance(each, Leg)}
        failures = {alias: each for alias, each in found.items() if isinstance(each, FarhandError)}
        for alias in failures:
            if not (legs and alias == request.source.alias):  # which is recorded as the source
                request.record_failed(alias)
        results = await _Work(road, request, on_cut).carry_out_each(legs, progress) if legs else {}
        return {alias: failures.get(alias) or results[alias] for alias in aliases}

    async def check_takes_several(self, sources: Sequence[str], destination: str) -> None:
        """Refuse several sources if one of them would replace another."""
        ends.check_names_differ([side_of(self._road, source) for source in sources])
        await Request(self._road, sources[0], destination).check_goes_into_a_folder()


@dataclass
class _Work:
    road: Road
    request: Request
    on_cut: OnCut
    heading: Heading | None = None
    """Of the one change set that covers all destinations."""

    async def clear(self, legs: Sequence[Leg]) -> Clearance:
        remarks = (
            _about_undoing(leg.plan, in_workspace=leg.in_workspace) for leg in legs if self._keeps(leg)
        )
        remark = ". ".join(dict.fromkeys(filter(None, remarks)))
        return await self.road.clear(replace(self.request.proposed(legs), remark=remark))

    async def carry_out_each(
        self, legs: dict[str, Leg], progress: Progress | None
    ) -> dict[str, Copied | FarhandError]:
        clearance = await self.clear([*legs.values()])
        acting = {part.name: partial(self.road.acting, clearance, part) for part in clearance.action.parts}
        turns, in_sum = asyncio.Semaphore(_SERVERS_AT_ONCE), progress and Sum(progress, len(legs))

        async def to(alias: str) -> Copied | FarhandError:
            try:
                with nullcontext(sender[alias]) if alias in sender else acting[alias]() as attempt:
                    async with turns:
                        own = partial(in_sum.add, alias) if in_sum else None
                        return await self.carry_out(legs[alias], sender | {alias: attempt}, own)
            except FarhandError as error:
                return error

        with ExitStack() as stack:
            origin = self.request.source.alias
            sender = {origin: stack.enter_context(acting[origin]())} if origin else {}
            results = dict(zip(legs, await side_by_side(map(to, legs)), strict=True))
            if origin:  # its one record tells of its own copy if it got one, or else of the best
                sender[origin].outcome = _outcome(
                    [results[origin]] if origin in legs else [*results.values()]
                )
        return results

    async def carry_out(self, leg: Leg, attempts: dict[str, Attempt], progress: Progress | None) -> Copied:
        road, request = self.road, self.request
        if request.is_dry_run:
            return await preview(leg.plan, request.excludes)
        copying = Copying(
            leg.plan, request.excludes, lambda alias: attempts[alias].host(), progress, self.on_cut
        )
        step = None
        if (host := leg.plan.target.host) and self._keeps(leg):
            step = keeping.Keeping(road, request.targets[host.name], request.summary)
            step.heading = self.heading = self.heading or step.heading
            copying.before_publishing = partial(_keep, step, leg.in_workspace)
        try:
            return await copying.carry_out()
        except CopyError as error:
            if step and not isinstance(error, PartlyCopiedError):
                await step.withdraw()
            raise
        except asyncio.CancelledError:
            if copying.publishing.is_set():
                for attempt in attempts.values():
                    attempt.outcome = "unknown"
            raise
        finally:
            road.state.forget_looks()

    def _keeps(self, leg: Leg) -> bool:
        return bool(leg.plan.target.host) and not (self.road.is_a_person or self.request.is_dry_run)


async def _keep(step: keeping.Keeping, in_workspace: bool, target: End, arrivals: list[Arrival]) -> list[str]:
    assert target.host
    return await step.copy(target.host, target, arrivals, in_workspace=in_workspace)


def _outcome(results: Sequence[Copied | FarhandError]) -> str:
    if any(isinstance(each, Copied) for each in results):
        return "done"
    return "unknown" if any(isinstance(each, LinkLostError) for each in results) else "failed"


def _about_undoing(plan: Plan, *, in_workspace: bool) -> str:
    source, target = plan.source, plan.target
    if not source.is_folder:
        return keeping.remark_on(
            keeping.why_unkept(target.path, max(source.size, target.size), in_workspace=in_workspace)
        )
    most = limits.KEPT_FILE_BYTES // limits.MIB
    return (
        f"Credentials and files over {most} MiB that it replaces are not kept for undo" if target.kind else ""
    )
