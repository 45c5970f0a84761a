"""Running the finder and the harness's own ripgrep on the same files."""

import io
import json
import os
import subprocess
from contextlib import chdir
from pathlib import Path

from deepseek_harness_runtime import __file__ as runtime_file

from farhand.workspace.finder import main
from tests.support.processes import TOOLS

_VERSION_CONTROL = [f"--glob=!**/{name}{below}" for name in (".git", ".hg") for below in ("", "/**")]


def glob(pattern, path=None):
    """The arguments of the harness's `glob` tool."""
    flags = ["--files", f"--glob={pattern}", "--sort=modified", "--no-ignore", "--hidden", *_VERSION_CONTROL]
    return ["--no-config", *flags, *(["--", str(path)] if path else [])]


def grep(pattern, path=None, include=None):
    """The arguments of the harness's `grep` tool."""
    flags = ["--json", f"--regexp={pattern}", *([f"--glob={include}"] if include else [])]
    return ["--no-config", *flags, *(["--", str(path)] if path else [])]


def make_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def understood(arguments, stdout):
    """What the tools take from the output. ripgrep's threads report files in no fixed order."""
    if "--json" not in arguments:
        return os.fsdecode(bytes(stdout)).split("\n")[:-1]
    records = map(json.loads, bytes(stdout).split(b"\n")[:-1])
    matches = [record["data"] for record in records if record["type"] == "match"]
    return sorted((*each["path"].values(), each["line_number"], *each["lines"].items()) for each in matches)


def by_ripgrep(folder, arguments):
    [program] = Path(runtime_file).parent.glob("runtime/*-rg")
    done = subprocess.run(
        [program, *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    return done.returncode, understood(arguments, done.stdout)


def by_finder(folder, arguments):
    stdout, stderr = io.BytesIO(), io.StringIO()
    with chdir(folder):
        code = main.run(arguments, stdout, stderr)
    return code, understood(arguments, stdout.getvalue()), stderr.getvalue()


_BATCH = """
import io, json, sys
from finder import main
for arguments in json.load(sys.stdin):
    stdout = io.BytesIO()
    print(json.dumps([main.run(arguments, stdout, io.StringIO()), stdout.getvalue().hex()]))
"""


def by_python38(folder, searches):
    """The finder's answers on the oldest Python that it supports."""
    done = subprocess.run(
        [TOOLS / "python38/bin/python3", "-SB", "-X", "utf8", "-W", "error", "-c", _BATCH],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(Path(main.__file__).parents[1])},
        input=json.dumps(searches),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    answers = zip(searches, map(json.loads, done.stdout.splitlines()), strict=True)
    return [(code, understood(arguments, bytes.fromhex(stdout))) for arguments, (code, stdout) in answers]


def agreed(folder, arguments):
    """The exit code and the results, which must be the same from both."""
    code, results, stderr = by_finder(folder, arguments)
    assert (code, results) == by_ripgrep(folder, arguments), (arguments, stderr)
    return code, results


def searched(folder, path=None, include=None):
    """The files with any line that both would search."""
    return sorted({match[0] for match in agreed(folder, grep("^", path, include))[1]})
