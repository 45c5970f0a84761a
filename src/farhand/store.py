"""Files under `$FARHAND_HOME`: versioned, written atomically under a lock, never lost to a parse error."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import BaseModel, ValidationError

from farhand.errors import ConfigError


def home() -> Path:
    """The state folder. It may not exist yet."""
    return Path(os.environ.get("FARHAND_HOME") or "~/.farhand").expanduser().absolute()


def make_home() -> Path:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return home()


@contextmanager
def locked(name: str) -> Iterator[Path]:
    """Hold the lock that every writer of the stored file `name` takes, and yield the file's path."""
    from filelock import FileLock

    with FileLock(make_home() / f".{name}.lock"):
        yield home() / name


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` (or what it links to) with a file that only its owner can read."""
    path = path.resolve()
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)


class Stored(BaseModel):
    """A JSON file of state. Subclasses name the file and give every field a default."""

    file_name: ClassVar[str]
    version: Literal[1] = 1

    @classmethod
    def load(cls) -> Self:
        path = home() / cls.file_name
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
        except FileNotFoundError:
            return cls()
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
