"""How a command's text reaches its shell, on either driver.

`bash -c TEXT` would do, but for two things. The text would show in the list of processes, where
`pkill -f app; start-app` finds its own shell. And the login's functions, such as `module`, would be missing.
So the text travels in a variable, and the shell defines those functions first if the text names one.
"""

import re
import secrets
from typing import NamedTuple

from farhand.host.protocol import Command, Login

_WORD = re.compile(r"[\w.:+-]+")
_ONE_PROGRAM = re.compile(r"(?!\s*(?:time|eval|source|command|\.)\s)[^;&|<>()`!\n]*")
"""The shell makes way for such a command, so nothing of it is left to be found."""

_RUN_FROM_VARIABLES = r'ev\al "$fh_a"; ev\al "$fh_b"'
"""Spelled so that no likely pattern matches it."""
_FORGET_VARIABLES = "fh_b=$fh_c; unset fh_a fh_c"

_DEFINE_FUNCTIONS = 'command eval "$(cat <&7)" 2>/dev/null; exec 7<&-'
_DEFINE_EXPORTED_FUNCTIONS = 'command eval "$fh_exported" 2>/dev/null; unset fh_exported'


class Launch(NamedTuple):
    text: str
    """For the shell's `-c`."""
    env: dict[str, str]
    with_functions: bool
    """Whether the shell gets the definitions of the login's functions, on descriptor 7."""
    mark: str
    """The value of FH_COMMAND, by which a stop finds what the command started; else empty."""


class Setup(NamedTuple):
    """What a shell does before it runs a script."""

    steps: tuple[str, ...] = ()
    with_functions: bool = False
    """Whether a step reads the definitions of the login's functions, from descriptor 7."""


def setup_for(script: str, login: Login) -> Setup:
    with_functions = not login.functions.isdisjoint(_WORD.findall(script))
    steps = (_DEFINE_EXPORTED_FUNCTIONS,) * login.exports_functions + (_DEFINE_FUNCTIONS,) * with_functions
    return Setup(steps, with_functions)


def launch_of(command: Command, login: Login) -> Launch:
    if command.posix:  # unmarked, since what it detaches, such as a job, is meant to outlive it
        return _from_variables(command, Setup((), command.with_functions), "")
    setup, mark = setup_for(command.script, login), secrets.token_hex(8)
    if command.prelude:
        setup = setup._replace(steps=(command.prelude, *setup.steps))
    if not setup.steps and _ONE_PROGRAM.fullmatch(command.script):
        return Launch(command.script, dict(command.env), False, mark)
    return _from_variables(command, setup, mark)


def _from_variables(command: Command, setup: Setup, mark: str) -> Launch:
    variables = {"fh_a": "; ".join([*setup.steps, _FORGET_VARIABLES]), "fh_c": command.script}
    return Launch(_RUN_FROM_VARIABLES, {**command.env, **variables}, setup.with_functions, mark)
