"""The code that Farhand sends to servers. It travels with the call, and is never written to their disks."""

import base64
import json
import zlib
from functools import cache
from importlib import resources

PYTHON_LOADER = """
import binascii, json, os, sys, zlib
os.set_blocking(0, True)
os.set_blocking(1, True)
sys.modules["sent"] = type(sys)("sent")
for name, source in json.loads(zlib.decompress(binascii.a2b_base64(sys.stdin.buffer.readline()[1:]))):
    module = sys.modules["sent." + name] = type(sys)("sent." + name)
    module.__package__ = "sent"
    exec(compile(source, name, "exec"), vars(module))
module.main()
"""
"""For `python -c`. It reads one `python_program` from its input, and calls the last module's `main`."""


def _source(package: str, name: str) -> str:
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")


@cache
def python_program(package: str, *modules: str) -> bytes:
    """The modules, each after those it imports, as one line. To a shell that line is a comment."""
    sources = [(name, _source(package, f"{name}.py")) for name in modules]
    return b"#" + base64.b64encode(zlib.compress(json.dumps(sources).encode())) + b"\n"


def python_script(package: str, *modules: str) -> str:
    """The loader with its program inside, for a process whose input is not ours to use."""
    return PYTHON_LOADER.replace("sys.stdin.buffer.readline()", repr(python_program(package, *modules)))


@cache
def shell_script(package: str, *files: str) -> str:
    """The `.sh` files without comment lines or indentation: `read` costs a system call for each byte."""
    lines = (line.strip() for name in files for line in _source(package, f"{name}.sh").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))
