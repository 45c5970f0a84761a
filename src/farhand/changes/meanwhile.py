"""What Farhand itself changes while a command runs, so that the command is not held to have done it."""

from dataclasses import replace

from farhand.changes.entries import Change
from farhand.changes.journal import Step


class Meanwhile:
    def __init__(self, machine: str) -> None:
        self._machine = machine
        self._steps: dict[str, Step] = {}

    def tell(self, machine: str, step: Step) -> None:
        if machine == self._machine:
            self._steps[step.key] = step

    def taken_from(self, changes: list[Change]) -> list[Change]:
        """Each then starts where the last of the other steps left its path."""
        left = {each.path: each.after for step in self._steps.values() for each in step.changes}
        own = (
            replace(each, before=known.filled_from(each.before), after=each.after.filled_from(known))
            if (known := left.get(each.path))
            else each
            for each in changes
        )
        return [each for each in own if each.path not in left or not each.before.agrees_with(each.after)]
