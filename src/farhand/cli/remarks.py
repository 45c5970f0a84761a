"""What a command says beside its result. It goes to stderr, so that a script can still read stdout."""

import sys

from farhand.text import visible


def note(text: str) -> None:
    print(visible(text), file=sys.stderr)


def warn(*warnings: str) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")
