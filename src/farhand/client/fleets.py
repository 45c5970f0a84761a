"""One action on several servers: all at once, or as a rolling change."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from farhand.client.actions import Part
from farhand.client.road import Clearance, Road
from farhand.errors import FarhandError, InputError
from farhand.host.tasks import for_each

T = TypeVar("T")


class SkippedError(FarhandError):
    """The result of a server whose turn did not come."""

    code = "FARHAND_SKIPPED"


@dataclass(frozen=True)
class Rollout:
    parallel: int | None = None
    """How many servers at once. Unset, that is all of them, or one with `stop_on_failure`."""
    stop_on_failure: bool = False
    """After a failure no more are begun. Those that have begun finish."""

    def __post_init__(self) -> None:
        if self.parallel is not None and self.parallel < 1:
            raise InputError("parallel is how many servers run at once, so it must be 1 or more.")

    async def over(
        self,
        road: Road,
        clearance: Clearance,
        work: Callable[[Part], Awaitable[T]],
        succeeded: Callable[[T], bool],
    ) -> dict[str, T | FarhandError]:
        """In the order in which the servers were named. A server's error is its own result."""
        parts, failed = clearance.action.parts, list[str]()
        results: dict[str, T | FarhandError] = {}

        async def take_turn(part: Part) -> None:
            try:
                if failed and self.stop_on_failure:
                    with road.acting(clearance, part) as attempt:
                        attempt.outcome = "skipped"
                    raise SkippedError(f"Not run, since it failed on {failed[0]}.")
                results[part.name] = result = await work(part)
                failed.extend([] if succeeded(result) else [part.name])
            except FarhandError as error:
                results[part.name] = error
                failed.append(part.name)

        at_once = self.parallel or (1 if self.stop_on_failure else len(parts))
        await for_each(parts, take_turn, min(at_once, len(parts)))
        return {part.name: results[part.name] for part in parts}
