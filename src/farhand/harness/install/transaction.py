"""Changes to files that are all kept or all undone.

Each change takes effect by a rename, so even a killed process leaves every file whole, and at most
some scraps beside them. There is no journal to replay, which could undo what a person has edited
since: the next run sweeps the scraps and installs again.
"""

import os
import shutil
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from farhand.errors import FarhandError

_NEW, _OLD = ".farhand-new", ".farhand-old"
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class InstallError(FarhandError):
    """The plugin could not be installed or removed."""

    code = "FARHAND_INSTALL_FAILED"


def _scrap(path: Path, kind: str) -> Path:
    return path.with_name(f".{path.name}{kind}")


def _delete(path: Path) -> None:
    """Delete whatever is there. A link goes, never what it leads to."""
    try:
        path.unlink(missing_ok=True)
    except (IsADirectoryError, PermissionError):  # macOS and Windows raise the second for a folder
        shutil.rmtree(path)


def link_folder(link: Path, target: Path) -> None:
    if sys.platform == "win32":  # where a symbolic link needs a privilege
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)


def sweep(path: Path) -> bool:
    """Clear what a killed transaction left beside `path`, and say whether there was anything."""
    new, old = _scrap(path, _NEW), _scrap(path, _OLD)
    found = os.path.lexists(new) or os.path.lexists(old)
    if os.path.lexists(new) and os.path.lexists(old) and not os.path.lexists(path):
        os.replace(old, path)  # killed between the two renames of a swap
    _delete(new)
    _delete(old)
    return found


class Transaction:
    """An undo is noted before its change and copes without it, so an interrupt may come anywhere."""

    def __init__(self) -> None:
        self._undos: list[Callable[[], None]] = []
        self._cleanups: list[Callable[[], object]] = []

    def lock(self, path: Path) -> None:
        """Wait for any other holder, then hold the lock to the very end. Its file goes with it."""
        lock = FileLock(path)

        def release() -> None:
            if lock.is_locked:
                with suppress(OSError):  # Windows refuses, and filelock deletes it there
                    path.unlink()
                lock.release()

        self.make_folder(path.parent)
        self._undos.append(release)
        self._cleanups.append(release)
        lock.acquire()

    def make_folder(self, folder: Path) -> None:
        def undo() -> None:
            with suppress(OSError):  # never made, or in use by now
                folder.rmdir()

        if not folder.is_dir():
            self.make_folder(folder.parent)
            self._undos.append(undo)
            folder.mkdir(exist_ok=True)

    def write(self, path: Path, content: bytes) -> None:
        """Replace a file, or the file that it links to. It keeps its mode, and is never absent."""
        path = path.resolve()
        new, old = self._begin(path)
        if path.exists():
            shutil.copy2(path, new)
            os.replace(new, old)
        with new.open("wb") as file:
            if path.exists():
                shutil.copymode(path, new)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(new, path)

    def put_folder(self, folder: Path, files: Mapping[str, bytes]) -> None:
        new, _ = self._begin(folder)
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        self._swap(folder)

    def put_link(self, link: Path, target: Path) -> None:
        new, _ = self._begin(link)
        link_folder(new, target)
        self._swap(link)

    def remove(self, path: Path) -> None:
        _, old = self._begin(path)
        os.replace(path, old)

    def _swap(self, path: Path) -> None:
        if os.path.lexists(path):
            os.replace(path, _scrap(path, _OLD))
        os.replace(_scrap(path, _NEW), path)

    def _begin(self, path: Path) -> tuple[Path, Path]:
        new, old = _scrap(path, _NEW), _scrap(path, _OLD)

        def undo() -> None:
            if os.path.lexists(old):
                if path.is_dir():
                    _delete(new)
                    os.replace(path, new)
                os.replace(old, path)
            elif not existed:
                _delete(path)
            _delete(new)

        self.make_folder(path.parent)
        sweep(path)
        existed = os.path.lexists(path)
        self._cleanups.append(lambda: sweep(path))
        self._undos.append(undo)
        return new, old

    def settle(self) -> None:
        """The point of no return: from here on, no signal stops the transaction."""
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)

    def commit(self) -> None:
        for cleanup in reversed(self._cleanups):
            with suppress(OSError):  # a scrap does no harm, and the next run sweeps it
                cleanup()

    def roll_back(self) -> list[OSError]:
        """Undo all that can be undone, and return what stood in the way of the rest."""
        failures = []
        for undo in reversed(self._undos):
            try:
                undo()
            except OSError as error:
                failures.append(error)
        return failures


@contextmanager
def transaction() -> Iterator[Transaction]:
    """Keep the block's changes if it ends well. SIGTERM and a closed terminal count as Ctrl-C."""
    changes = Transaction()

    def interrupt(*_: object) -> None:
        changes.settle()  # a second Ctrl-C must not cut the undoing short
        raise KeyboardInterrupt

    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    try:
        for number, handler in handlers.items():
            if handler != signal.SIG_IGN:  # as under nohup
                signal.signal(number, interrupt)
        yield changes
        changes.settle()
    except BaseException as error:
        changes.settle()
        if failures := changes.roll_back():
            raise InstallError(
                f"{str(error) or 'Interrupted.'}\nNot everything could be put back: {failures[0]}. "
                "Run `farhand install` again to repair it."
            ) from None
        if isinstance(error, OSError | FarhandError):
            raise InstallError(f"{error}\nEverything is as it was before.") from None
        raise
    else:
        changes.commit()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that comes inside this block takes effect as it ends."""
    held: list[int] = []
    handled = [number for number in _STOP_SIGNALS if callable(signal.getsignal(number))]
    handlers = {number: signal.signal(number, lambda each, _: held.append(each)) for number in handled}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
