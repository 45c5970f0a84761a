"""Files under `$FARHAND_HOME`: versioned, written atomically under a lock, never lost to a parse error."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Literal, Self, cast

from pydantic import BaseModel, ValidationError

from farhand.errors import ConfigError


def expand(path: str | Path) -> Path:
    """A path that a person wrote, made absolute."""
    return Path(os.path.expanduser(path)).absolute()


def folder() -> Path:
    """The state folder. It may not exist yet."""
    return expand(os.environ.get("FARHAND_HOME") or "~/.farhand")


def _cannot(verb: str, path: Path, error: OSError) -> ConfigError:
    return ConfigError(f"Cannot {verb} {path}: {error.strerror or error}.")


def make_folder(*names: str) -> Path:
    """The state folder, or with `names` one below it. Each is private."""
    path = make_folder(*names[:-1]) / names[-1] if names else folder()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot("create Farhand's folder", path, error) from None
    return path


def open_private(path: str | Path, flags: int) -> int:
    """An opener for a file that, if it is created, only its owner can read."""
    return os.open(path, flags, 0o600)


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _cannot("read", path, error) from None


def decode(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


@contextmanager
def locked(name: str) -> Iterator[Path]:
    """Hold the lock that every writer of the stored file `name` takes, and yield the file's path."""
    from filelock import FileLock

    lock = FileLock(make_folder() / f".{name}.lock")
    try:
        lock.acquire()
    except OSError as error:
        raise _cannot("lock", folder() / name, error) from None
    try:
        yield folder() / name
    finally:
        lock.release()


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` (or what it links to) with a file that only its owner can read."""
    import tempfile

    path = path.resolve()
    try:
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with open(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            os.replace(temporary, path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise _cannot("write", path, error) from None


class Stored(BaseModel, defer_build=True):
    """A JSON file of state. Subclasses name the file and give every field a default."""

    file_name: ClassVar[str]
    version: Literal[1] = 1

    @classmethod
    def load(cls) -> Self:
        path = folder() / cls.file_name
        if (content := read(path)) is None:
            return cast(Self, cls.model_construct())  # no validator needs building
        try:
            return cls.model_validate_json(decode(path, content))
        except ValidationError as error:
            problem = error.errors(include_input=False)[0]
            if problem["loc"] == ("version",):
                raise ConfigError(f"{path} was written by a newer Farhand. Upgrade Farhand.") from None
            raise ConfigError(f"{path} is damaged: {problem['msg']}. Repair it or move it away.") from None

    @classmethod
    @contextmanager
    def editing(cls) -> Iterator[Self]:
        """Yield the current state, and store it if the block ends without an error."""
        with locked(cls.file_name) as path:
            state = cls.load()
            yield state
            write_atomically(path, state.model_dump_json(indent=2).encode() + b"\n")
