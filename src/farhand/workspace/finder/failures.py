"""The two ways in which a search cannot be done."""

NEEDS_RIPGREP = 3
"""The exit code for an `UnsupportedError`, whose message is then the last line of stderr."""


class RejectedError(Exception):
    """ripgrep would refuse it too."""


class UnsupportedError(Exception):
    """Only ripgrep itself can be trusted to answer. The message names what it is needed for."""
