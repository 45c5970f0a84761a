"""What a command says beside its result. It goes to stderr, so that a script can still read stdout."""

import sys

from farhand.text import visible


def note(text: str) -> None:
    print(visible(text), file=sys.stderr)


def tell_of_cut(what: str) -> None:
    """Only at a terminal: a pipe or a file gets a command's own bytes and no others."""
    if sys.stderr.isatty():
        note(f"farhand: {what.removesuffix(' The next call reconnects.')} Resuming.")


def warn(*warnings: str) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")
