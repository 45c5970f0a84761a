"""Farhand lets an AI agent work on remote servers over your own ssh, and on the desktop.

What `__all__` names keeps working from release to release. docs/api.md describes it.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from farhand.errors import (
    ConfigError,
    ConnectError,
    CopyError,
    FailureKind,
    FarhandError,
    FileError,
    ForwardError,
    InputError,
    JobError,
    LinkLostError,
    MovedError,
    NotApprovedError,
    RefusedError,
    StartError,
    UnknownServerError,
)

if TYPE_CHECKING:
    from farhand.client.client import Client
    from farhand.client.completed import Completed
    from farhand.host.process import Process
    from farhand.jobs.job import Job
    from farhand.servers.server import Server
    from farhand.tools.tool import Result, Tool

__version__ = "0.1.0"

__all__ = [
    "Client",
    "Completed",
    "ConfigError",
    "ConnectError",
    "CopyError",
    "FailureKind",
    "FarhandError",
    "FileError",
    "ForwardError",
    "InputError",
    "Job",
    "JobError",
    "LinkLostError",
    "MovedError",
    "NotApprovedError",
    "Process",
    "RefusedError",
    "Result",
    "Server",
    "StartError",
    "Tool",
    "UnknownServerError",
    "__version__",
]

_MODULE_OF = {
    "Client": "client.client",
    "Completed": "client.completed",
    "Process": "host.process",
    "Job": "jobs.job",
    "Server": "servers.server",
    "Result": "tools.tool",
    "Tool": "tools.tool",
}
"""These are imported on first use, so that `import farhand` and `farhand --help` stay quick."""


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'farhand' has no attribute {name!r}")
    return getattr(import_module(f"farhand.{_MODULE_OF[name]}"), name)
