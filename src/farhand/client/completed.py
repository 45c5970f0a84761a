"""A command that has ended, with as much of its output as was kept."""

from dataclasses import dataclass, field, replace

from farhand.output.excerpt import Excerpt
from farhand.servers.confinement import Confinement


@dataclass(frozen=True)
class Completed:
    """Of long output, the start and the end are kept."""

    server: str
    exit_code: int | None
    """None if a signal ended it, or if it timed out and its end was never seen."""
    signal: str | None
    stdout: str = ""
    stderr: str = ""
    stdout_truncated: bool = False
    stderr_truncated: bool = False
    timed_out: bool = False
    kill_confirmed: bool | None = None
    """After a timeout: whether the server saw all of it end."""
    sandbox: Confinement | None = None
    change_set: str | None = None
    """With checkpoints, the id under which what changed while it ran is recorded."""
    checkpoint_note: str = ""
    """Those changes in a line, or else why they could not be recorded."""
    excerpts: tuple[Excerpt, Excerpt] = field(default=(Excerpt(), Excerpt()), repr=False, compare=False)
    """What the two streams are cut from."""

    @property
    def succeeded(self) -> bool:
        return self.exit_code == 0 and not self.timed_out

    def within(self, limit: int) -> "Completed":
        """With at most that many bytes of each stream."""
        (stdout, stdout_is_cut), (stderr, stderr_is_cut) = (each.within(limit) for each in self.excerpts)
        return replace(
            self, stdout=stdout, stderr=stderr, stdout_truncated=stdout_is_cut, stderr_truncated=stderr_is_cut
        )
