"""Reading as another user."""

from dataclasses import replace

from farhand.gate.programs.arguments import mentions, read_flags
from farhand.gate.programs.catalogue import Name, catalogue, flags_of
from farhand.gate.proof.scope import Scope
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.wildcards import is_known, shown


def sudo(scope: Scope, words: list[str]) -> Values:
    found = read_flags(words, flags_of("sudo"), in_order=True)
    users = set(found.values("-u", "--user")) or {"root"}
    is_plain = len(users) == 1 and all(map(is_known, users)) and not found.problem
    if not (is_plain and found.operands) or "=" in found.operands[0] or scope.is_another_user:
        scope.doubt("`sudo` does more than run one program as one user")
        return ANYTHING
    scope.findings.users |= users
    return scope.run(replace(scope.child(), is_another_user=True), found.operands)


def check_program(scope: Scope, name: Name, words: list[str]) -> None:
    """A program that obeys a file which the login can write would lend that user's rights to the login."""
    left_out = catalogue().as_another_user.get(name[0])
    if left_out is None or name[1:2] in [(each,) for each in left_out] or mentions(words, _flags(left_out)):
        scope.doubt(f"{shown(' '.join(name))} may load settings or code that the login can write")


def _flags(left_out: list[str]) -> list[str]:
    return [each for each in left_out if each.startswith("-")]
