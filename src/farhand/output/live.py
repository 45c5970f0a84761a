"""Output for someone who reads it while it is being printed, and from whom nothing can be taken back."""

import asyncio
import codecs
from collections.abc import Callable

from farhand.output.redraws import Redraws

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0


class Live:
    """A finished line is shown at once. A prompt or a bar is shown after a pause, which doubles each time."""

    def __init__(self, encoding: str, show: Callable[[str], None]) -> None:
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")
        self._redraws = Redraws()
        self._show = show
        self._pause = _FIRST_PAUSE
        self._timer: asyncio.TimerHandle | None = None

    def add(self, chunk: bytes) -> None:
        redraws = self._redraws
        redraws.add(self._decoder.decode(chunk))
        if lines := redraws.take_above(redraws.highest_climb):
            self._show(lines)
        if not redraws.holds_text:
            self._stop_waiting()
            self._pause = _FIRST_PAUSE
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(self._pause, self._show_all)

    def finish(self) -> None:
        self._redraws.add(self._decoder.decode(b"", final=True))
        self._show_all()

    def _show_all(self) -> None:
        self._stop_waiting()
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        if held := self._redraws.take_all():
            self._show(held)

    def _stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
