"""Finding the harness: the user's own `dsh`, else the one that the `harness` extra embeds."""

import os
import shutil
from pathlib import Path

from farhand.errors import ConfigError


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME") or "~/.dsh").expanduser().absolute()


def command() -> list[str]:
    if own := shutil.which("dsh"):
        return [own]
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args
    except ImportError:
        raise ConfigError("There is no `dsh` on PATH. Install Farhand with its `harness` extra.") from None
    return list(resolve_bundled_launch_args())
