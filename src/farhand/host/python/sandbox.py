"""Starting a command inside the sandbox's walls.

The walls bind a thread and whatever it starts, so commands are started by threads that live inside them.
There are two layers. The outer one limits signals, sockets and privileges. It lasts, since a command may
signal only what was started inside the very same layer. The inner one limits files, and is built anew when
its rules change, as after a new file in the home. A job's supervisor lives between the two, where it can
write the job's folder, and the job's command adds the inner layer itself.
"""

from __future__ import annotations

import errno
import queue
import threading
from functools import partial
from typing import Any, Callable, Hashable, TypeVar

from . import kernel, landlock, seccomp
from .layout import Layout, Rule, Walls, make_caches

T = TypeVar("T")


def gaps_in(walls: Walls, layout: Layout) -> list[str]:
    """What cannot be enforced here. `servers/confinement.py` has the words for each."""
    abi = landlock.abi()
    gaps = {
        "truncation": abi < landlock.TRUNCATION_ABI,
        "home": layout.exposes_the_home,
        "network": walls.offline and not seccomp.is_available(),
        "signals": abi < landlock.SIGNALS_ABI,
        "sockets": abi < landlock.SOCKETS_ABI,
    }
    return [name for name, is_open in gaps.items() if is_open] if abi else ["landlock"]


def checked_layout(walls: Walls) -> Layout:
    """The command was let through for the walls that were found earlier, so none may have fallen since."""
    layout = Layout(walls)
    if not set(gaps_in(walls, layout)) <= set(walls.gaps):
        raise OSError(errno.EAGAIN, "the sandbox holds less than when this call was judged. Call again")
    return layout


def enter_outer_layer(walls: Walls, sockets: list[Rule]) -> None:
    kernel.drop_privileges()
    if walls.offline and seccomp.is_available():
        seccomp.deny_network(and_metadata=walls.read_only)
    if landlock.abi() >= landlock.SIGNALS_ABI:
        # Any layer forbids moving a file to another folder, unless it allows that.
        allowed = [("/", landlock.REFER), *(rule[:2] for rule in sockets)]
        landlock.restrict(landlock.REFER | landlock.CONNECT, allowed, scoped=True)


def enter_inner_layer(files: list[Rule]) -> None:
    landlock.restrict(landlock.FILES, (rule[:2] for rule in files))


class _Inside:
    """A thread that has entered a layer, and does there what it is handed."""

    def __init__(self, rules: list[Rule], enter: Callable[[list[Rule]], None]) -> None:
        self.rules = rules
        self.inner: _Inside | None = None
        self._work: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()
        try:
            self.do(partial(enter, rules))
        except BaseException:
            self.retire()
            raise

    def do(self, work: Callable[[], T]) -> T:
        outcomes: queue.SimpleQueue[T | Exception] = queue.SimpleQueue()
        self._work.put((work, outcomes))
        if isinstance(outcome := outcomes.get(), Exception):
            raise outcome
        return outcome

    def retire(self) -> None:
        self._work.put(None)
        if self.inner:
            self.inner.retire()

    def _serve(self) -> None:
        for work, outcomes in iter(self._work.get, None):
            try:
                outcomes.put(work())
            except Exception as error:
                outcomes.put(error)


_outer_layers: dict[Hashable, _Inside] = {}
_one_at_a_time = threading.Lock()


def _outer_layer(walls: Walls, key: Hashable, sockets: list[Rule]) -> _Inside:
    known = _outer_layers.get(key)
    if known is None or known.rules != sockets:
        kernel.guard_memory()
        _outer_layers[key] = _Inside(sockets, partial(enter_outer_layer, walls))
        if known:
            known.retire()
    return _outer_layers[key]


def start_inside(walls: Walls, start: Callable[[dict[str, str]], T], *, outer_only: bool) -> T:
    """Call `start` inside the walls, with the variables that it must add to the command's."""
    key = (walls.workspace, walls.offline, walls.read_only)
    with _one_at_a_time:
        if key not in _outer_layers and not walls.read_only:
            make_caches()
        layout = checked_layout(walls)
        outer = _outer_layer(walls, key, layout.sockets())
        if outer_only:
            return outer.do(partial(start, {}))
        files, stale = layout.files(), outer.inner
        if stale is None or stale.rules != files:
            outer.inner = outer.do(partial(_Inside, files, enter_inner_layer))
            if stale:
                stale.retire()
        assert outer.inner
        return outer.inner.do(partial(start, layout.variables))
