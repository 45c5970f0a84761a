"""Where the `farhand` command starts."""

import atexit
import gc
import io
import sys

from farhand.errors import FarhandError

_INTERRUPTED = 130


def _run(words: list[str]) -> None:
    """A plain `exec` needs no parser, and logs in a tenth of a second sooner without waiting for one."""
    if words[:1] == ["exec"] and len(words) > 2 and not any(word.startswith("-") for word in words[1:3]):
        from farhand.cli.running import run_command

        try:
            sys.exit(run_command(words[1], " ".join(words[2:])))
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)
        except BrokenPipeError:  # as behind `| head`
            sys.exit(1)
    from farhand.cli.app import app

    app(prog_name="farhand")


def main() -> None:
    gc.set_threshold(50_000)  # importing makes many objects and little garbage
    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes a fifth of a short command
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # any name prints, in any locale
    try:
        _run(sys.argv[1:])
    except (FarhandError, OSError) as error:
        from farhand.cli.output import complain

        complain(error)
        sys.exit(1)
