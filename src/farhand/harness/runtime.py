"""Finding and starting the harness: the user's own `dsh`, else the one that the `harness` extra embeds."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from farhand.errors import ConfigError


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def command() -> list[str]:
    if own := shutil.which("dsh"):
        return [os.path.abspath(own)]
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args

        return list(resolve_bundled_launch_args())
    except ImportError:
        raise ConfigError(
            "There is no `dsh` on PATH. Install the DeepSeek Harness, or install Farhand again as "
            "`farhand[harness]`, which embeds it. The CLI and the MCP server need neither."
        ) from None
    except FileNotFoundError as error:
        raise ConfigError(f"The embedded harness cannot run: {error}") from None


def become(arguments: Sequence[str]) -> NoReturn:
    """Replace this process with the harness, which then gets its signals and gives its exit code."""
    argv, environment = [*command(), *arguments], {**os.environ, "DSH_HOME": str(dsh_home())}
    sys.stdout.flush()
    try:
        if sys.platform == "win32":  # where exec returns to the shell at once
            signal.signal(signal.SIGINT, lambda *_: None)
            sys.exit(subprocess.call(argv, env=environment))
        os.execve(argv[0], argv, environment)
    except OSError as error:
        raise ConfigError(f"Cannot start the harness {argv[0]}: {error.strerror}.") from None
