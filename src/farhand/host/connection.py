"""The `Host` that callers hold. It outlasts a login that was replaced, or closed to make room."""

from collections.abc import Awaitable, Callable
from typing import Any

from farhand.host.protocol import Login, link_lost
from farhand.host.sessions import Session, Sessions


def _passed_on(primitive: str) -> Any:
    async def call(self: "Connection", *arguments: Any, **options: Any) -> Any:
        while self.session.is_retired:
            if self.why_ended:
                raise link_lost(self.name, self.why_ended)
            await self._log_in_again()
        with self._sessions.using(self.session) as driver:
            return await getattr(driver, primitive)(*arguments, **options)

    return call


class Connection:
    """A lost link still ends it for good: only the caller knows what may be done again."""

    def __init__(
        self, sessions: Sessions, session: Session, log_in_again: Callable[[], Awaitable[object]]
    ) -> None:
        self.name = session.driver.name
        self.login: Login = session.driver.login
        self.session = session
        self.why_ended: str | None = None
        self._sessions = sessions
        self._log_in_again = log_in_again

    look = _passed_on("look")
    scan = _passed_on("scan")
    read = _passed_on("read")
    write = _passed_on("write")
    run = _passed_on("run")

    @property
    def alive(self) -> bool:
        return not self.why_ended and (self.session.is_retired or self.session.driver.alive)

    @property
    def went_silent(self) -> bool:
        return self.session.driver.went_silent

    def move_to(self, session: Session) -> bool:
        """Make the next calls on a new login, while those that are running finish on the old one.

        False if it has ended instead, as when the ssh config led the new login to another machine.
        """
        self._sessions.retire(self.session)
        if self.alive and session.driver.login.address == self.login.address:
            self.session, self.login = session, session.driver.login
            return True
        self.why_ended = self.why_ended or f"it now leads to {session.driver.login.address}"
        return False

    async def close(self) -> None:
        self.why_ended = "Farhand closed it"
        await self._sessions.close(self.session)
