"""The scripted model that leads the tour.

It keeps nothing between requests. Each one holds the whole conversation, from which it works out how far the
tour has come. So a retry, a stopped turn and a second conversation need no care.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from demo.model import Block, Json, Model, ToolResult, Use, blocks_of, results_in
from demo.tour import NotDoneError, Part, Tour

NAME = "Scripted tour (not an AI)"

_GO_ON = re.compile(r"\W*(next|n|continue|go|go on|ok|yes|y)\W*", re.IGNORECASE)
_FROM_THE_HARNESS = ("Current runtime context", "Time sampled", "<")
_MODE = re.compile(r"Current DSH file policy: ([\w-]+)")
_USUAL_MODE = "workspace-write"
_INTRODUCTION = (
    "**This is a scripted tour, and I am not an AI.** I do not understand what you write. But my tool calls "
    "are real, and so is all that Farhand does with them."
)
_NEEDS_THE_USUAL_MODE = (
    "I am only a script, and my tour is true only with the usual permissions. Choose **Workspace Write** "
    "under the message box, and send **next**."
)
_A_REAL_MODEL = (
    "For a real agent, add a key under **More → Settings → Models**, and choose its model under the message "
    "box in a new session."
)


@dataclass
class _Turn:
    said: str
    """By the person."""
    mode: str
    results: list[ToolResult] = field(default_factory=list)
    is_finished: bool = False


def _turns(messages: Sequence[Json]) -> list[_Turn]:
    """The harness adds messages of its own, though never ahead of the person's."""
    turns = [_Turn("", _USUAL_MODE, is_finished=True)]
    for message in messages:
        blocks = blocks_of(message)
        if message["role"] == "assistant":
            turns[-1].is_finished = all(each["type"] != "tool_use" for each in blocks)
            continue
        turns[-1].results += results_in(message).values()
        for text in (each["text"] for each in blocks if each["type"] == "text"):
            if turns[-1].is_finished or not text.startswith(_FROM_THE_HARNESS):
                turns.append(_Turn(text, turns[-1].mode))
            elif mode := _MODE.search(text):
                turns[-1].mode = mode[1]
    return turns[1:]


def _replayed(part: Callable[[], Part], results: Sequence[ToolResult]) -> Use | str:
    """What the part does next, after those results."""
    steps = part()
    try:
        call = next(steps)
        for result in results:
            call = steps.send(result)
    except StopIteration as ended:
        return str(ended.value)
    except NotDoneError as why:
        return str(why)
    return call


class Guide(Model):
    def __init__(self, tour: Tour) -> None:
        self._parts = tour.parts
        super().__init__()

    def answer(self, request: Json) -> Sequence[Block]:
        if not request.get("tools"):  # the harness wants a title
            return ["Scripted tour"]
        *earlier, turn = _turns(request["messages"])
        done = 0
        for each in earlier:
            done += each.is_finished and self._goes_on(each, done)
        if turn.mode != _USUAL_MODE:
            return [_NEEDS_THE_USUAL_MODE]
        if not self._goes_on(turn, done):
            return [f"I am only a script, and cannot answer that. {self._what_next(done, with_help=True)}"]
        title, part = self._parts[done]
        step = _replayed(part, turn.results)
        if isinstance(step, Use):
            return [step]
        heading = f"**Scripted tour, {done + 1} of {len(self._parts)}: {title}.**"
        return ["\n\n".join([*[_INTRODUCTION] * (not done), f"{heading} {step}", self._what_next(done + 1)])]

    def _goes_on(self, turn: _Turn, done: int) -> bool:
        """Any message begins the tour."""
        is_asked_for = not done or _GO_ON.fullmatch(turn.said) is not None
        return is_asked_for and done < len(self._parts) and turn.mode == _USUAL_MODE

    def _what_next(self, done: int, *, with_help: bool = False) -> str:
        if done == len(self._parts):
            return f"The tour is over. **Settings → Audit log** lists what ran, and why. {_A_REAL_MODEL}"
        return f"Send **next** for {self._parts[done][0]}." + f" {_A_REAL_MODEL}" * with_help
