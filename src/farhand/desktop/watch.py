"""Keeping the person's focus where they put it, during an action and for a while after.

A program may answer a click with a dialog at once, or seconds later, and the window manager gives that dialog
the keyboard. Waiting for this after every action would be slow, so a thread keeps watch instead. What it
does after an action's result has gone out is told with the next result.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from farhand.desktop.platforms import open_desktop
from farhand.desktop.polling import comes_true
from farhand.desktop.protocol import Desktop, Sentry, Window, is_same
from farhand.errors import FarhandError

WATCH_SECONDS = 5
_GIVE_BACK_TRIES, _GIVE_BACK_SECONDS = 8, 0.25


@dataclass
class _Action:
    pids: set[int] = field(default_factory=set)
    """The processes that it involves."""
    watched_until: float = math.inf


class _Keeper:
    """The rules of one unbroken stretch of watching."""

    def __init__(self, desktop: Desktop, sentry: Sentry) -> None:
        self.sentry = sentry
        self.actions: list[_Action] = []
        self._desktop = desktop
        self._known: set[int] = set()
        self.note_windows()
        self._persons = sentry.look()
        sentry.admit_keys(self._persons)

    @property
    def suspects(self) -> set[int]:
        return {pid for action in self.actions for pid in action.pids.copy()}

    def note_windows(self) -> None:
        """The person may choose one that is there already. A new one of a suspect's is never their choice."""
        self._known.update(window.id for window in self._desktop.windows())

    def keep_focus(self) -> list[str]:
        now, before = self.sentry.look(), self._persons
        note = None if is_same(now, before) else self._answer(now, before)
        self.sentry.admit_keys(self._persons)
        return [note] if note and now else []

    def _answer(self, now: Window | None, before: Window | None) -> str:
        """To a move of the focus. A window manager may pass through no window on its way to one."""
        if not before or not self.sentry.is_shown(before) or self._is_persons_doing(now, before):
            self._persons = now
            note = f"The person's keyboard focus moved from {before or 'no window'} to {now}."
        elif self._give_back(before):
            note = f"{now} took the person's keyboard focus, which was given back."
        else:
            self._persons = now
            note = f"{now} took the person's keyboard focus from {before}, and it could not be given back."
        if now:
            self._known.add(now.id)
        return note

    def _is_persons_doing(self, now: Window | None, before: Window) -> bool:
        # The nearest ancestor counts, since the person's terminal may have started the suspect too.
        lineage = self._desktop.lineage(now) if now else []
        nearest = next((pid for pid in lineage if pid in self.suspects or pid == before.pid), None)
        if now and nearest in self.suspects:
            return now.id in self._known and self.sentry.person_chose(now)
        return nearest is not None or self.sentry.person_chose(now)

    def _give_back(self, window: Window) -> bool:
        """A program may take it again before it is seen to be back."""
        for _ in range(_GIVE_BACK_TRIES):
            self.sentry.give_back(window)
            if comes_true(lambda: is_same(self.sentry.look(), window), _GIVE_BACK_SECONDS):
                return True
        return False


class Watch:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._keeper: _Keeper | None = None
        self._thread: threading.Thread | None = None
        self._notes: list[str] = []

    @contextmanager
    def over_an_action(self) -> Iterator[set[int]]:
        """Add to the set the id of each process that the action involves, before it does."""
        action = _Action()
        with self._turn:
            keeper = self._keeper = self._keeper or self._begin()
            keeper.actions.append(action)
        try:
            yield action.pids
        finally:
            with self._turn:
                action.watched_until = time.monotonic() + WATCH_SECONDS
                if keeper is self._keeper:
                    self._look(keeper)
                    keeper.note_windows()

    def notes(self) -> list[str]:
        """What has happened since this was last asked."""
        with self._turn:
            notes, self._notes = self._notes, []
        return list(dict.fromkeys(notes))

    def end(self) -> None:
        with self._turn:
            if self._keeper:
                self._keeper.actions.clear()
        if self._thread:
            self._thread.join()

    def _begin(self) -> _Keeper:
        with ExitStack() as opened:
            desktop = opened.enter_context(open_desktop())
            keeper = _Keeper(desktop, opened.enter_context(desktop.sentry()))
            self._thread = threading.Thread(target=self._run, args=(keeper, opened.pop_all()), daemon=True)
        self._thread.start()
        return keeper

    def _run(self, keeper: _Keeper, opened: ExitStack) -> None:
        with suppress(FarhandError), opened:  # if the display has gone, the next action will say so
            while self._goes_on(keeper):
                keeper.sentry.wait()

    def _goes_on(self, keeper: _Keeper) -> bool:
        with self._turn:
            self._keeper = None  # first, so that a look that fails ends the watch too
            keeper.actions = [each for each in keeper.actions if time.monotonic() < each.watched_until]
            if keeper.actions:
                self._look(keeper)
                self._keeper = keeper
            return self._keeper is not None

    def _look(self, keeper: _Keeper) -> None:
        self._notes += keeper.keep_focus()
        is_acting = any(each.watched_until == math.inf for each in keeper.actions)
        if not is_acting:  # an action has grabs of its own
            self._notes += keeper.sentry.undo_grabs(keeper.suspects)
