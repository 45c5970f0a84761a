"""How publishing a stage can end, and how each failure is told."""

from enum import IntEnum

from farhand.errors import CopyError, PartlyCopiedError

PAYLOAD = "payload"
"""The folder in a stage that holds what was sent."""
PIECES = "pieces"
"""The one that holds the pieces of patches, on a server."""
OLD = "old"
"""The one that holds the old content of the files that are rewritten in place."""


class Outcome(IntEnum):
    """Also the exit code of `receive.sh`."""

    PUBLISHED = 0
    UNCHANGED = 1
    PARTLY_PUBLISHED = 3
    TORN = 4
    MISBUILT = 5


class CutShortError(CopyError):
    """A link was lost before publishing could begin."""

    def __init__(self, why: object, advice: str = "") -> None:
        super().__init__(f"{why} Nothing was changed.{advice}")
        self.why = str(why)


class MisbuiltError(CopyError):
    """A patched file is not its source, since one of them changed meanwhile. Nothing was published."""


def unpublished(target: str, why: str, outcome: Outcome = Outcome.UNCHANGED, stage: str = "") -> CopyError:
    if outcome == Outcome.MISBUILT:
        return MisbuiltError(why)
    if why.endswith("File too large"):
        why += " for the limit that `ulimit -f` shows there, or for the file system"
    state = {
        Outcome.UNCHANGED: "Nothing was changed",
        Outcome.PARTLY_PUBLISHED: "Some files may have been replaced, each one whole",
        Outcome.TORN: f"A file is half written, and could not be put back. {_old_content(stage)}",
    }[outcome]
    kind = CopyError if outcome == Outcome.UNCHANGED else PartlyCopiedError
    return kind(f"Cannot write {target}: {why.rstrip('.')}. {state}.")


def unknown(target: str, stage: str) -> str:
    return (
        f"Whether {target} was written is unknown: look at it. "
        f"Only a file that was being rewritten in place can be half written. {_old_content(stage)}."
    )


def _old_content(stage: str) -> str:
    return f"Its old content is under {stage}/{OLD}"


def time_not_set(path: str) -> str:
    return f"{path} could not be given its source's time."


def changed_meanwhile(path: object) -> str:
    return f"{path} changed while it was read."


def left_out(name: str) -> str:
    return f"Left out {name}: it is a device, a pipe or a socket."
