"""What most rules begin with."""

import re

from farhand.gate.programs.arguments import Arguments, read_flags
from farhand.gate.programs.catalogue import flags_of
from farhand.gate.proof.scope import Scope
from farhand.gate.wildcards import shown

_STARTS_A_COMMAND = re.compile(
    r"\b(?:system|popen|exec|execSync|shell_exec|execute|run|call|check_call|check_output|Popen|getoutput)"
    r"""[ (]{1,3}(?:"([^"]*+)"|'([^']*+)'|\[([^\[\]]*+)\])"""
)


def arguments(scope: Scope, program: str, words: list[str], *, in_order: bool = False) -> Arguments:
    """`words`, read against the program's flags in the data files. What does not fit is a doubt."""
    found = read_flags(words, flags_of(program), in_order=in_order)
    if found.problem:
        scope.doubt(f"{shown(program)} {found.problem}")
    return found


def follow_commands_in(scope: Scope, code: str) -> None:
    """Look for risks in what code of another language plainly hands to a shell: `system("reboot")`."""
    for double, single, listed in _STARTS_A_COMMAND.findall(code):
        scope.run_script(scope.new_shell(), double or single or listed.replace(",", " "))
