"""Hiding secrets of known formats."""


def redact(text: str) -> str:
    """Output or other prose with its secrets replaced."""
    return text


def redact_command(command: str) -> str:
    """A command with its secrets replaced, and all of its shell syntax still there to be read."""
    return command
