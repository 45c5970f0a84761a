"""Finding and starting the harness: the user's own `dsh`, else the one that the `harness` extra embeds."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from farhand import store
from farhand.errors import ConfigError

HOW_TO_EMBED = "install Farhand again as `farhand[harness]`, which embeds it"


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def embedded_home() -> Path:
    """The home of `--embedded`, where the person's own `dsh` is never used."""
    return store.folder() / "harness"


def has_embedded() -> bool:
    """Whether the `harness` extra is installed."""
    return find_spec("deepseek_harness_runtime") is not None


def has_own() -> bool:
    """Whether there is a `dsh` on PATH, other than the embedded one's command."""
    found = shutil.which("dsh")
    return found is not None and Path(found).parent != Path(sysconfig.get_path("scripts"))


def command(home: Path | None = None) -> list[str]:
    """What runs in that home."""
    if home != embedded_home() and (own := shutil.which("dsh")):
        return [os.path.abspath(own)]
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args

        return list(resolve_bundled_launch_args())
    except ImportError:
        if home == embedded_home():
            raise ConfigError(f"This Farhand has no embedded harness: {HOW_TO_EMBED}.") from None
        raise ConfigError(
            f"There is no `dsh` on PATH. Install the DeepSeek Harness, or {HOW_TO_EMBED}. "
            "The CLI and the MCP server need neither."
        ) from None
    except FileNotFoundError as error:
        raise ConfigError(f"The embedded harness cannot run: {error}") from None


def become(home: Path, arguments: Sequence[str]) -> NoReturn:
    """Replace this process with the harness, which then gets its signals and gives its exit code."""
    argv, environment = [*command(home), *arguments], {**os.environ, "DSH_HOME": str(home)}
    sys.stdout.flush()
    try:
        if sys.platform == "win32":  # where exec returns to the shell at once
            signal.signal(signal.SIGINT, lambda *_: None)
            sys.exit(subprocess.call(argv, env=environment))
        os.execve(argv[0], argv, environment)
    except OSError as error:
        raise ConfigError(f"Cannot start the harness {argv[0]}: {error.strerror}.") from None
