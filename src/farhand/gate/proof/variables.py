"""Variables: which may be set, and what they expand to."""

import re

from farhand.gate.proof.scope import Scope
from farhand.gate.redaction import names_a_secret
from farhand.gate.shell.expansion import ANYTHING, Values
from farhand.gate.wildcards import HOME, MANY, NAME, NUMBER, STAR, UNKNOWN, is_known, shown

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SAFE_TO_EXPORT = re.compile(
    r"(LANG|LANGUAGE|LC_[A-Z]+|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|TIME_STYLE|BLOCK_?SIZE"
    r"|GREP_COLORS?|LS_COLORS|QUOTING_STYLE|S_TIME_FORMAT|S_COLORS|SYSTEMD_COLORS|MANWIDTH|DEBIAN_FRONTEND"
    r"|GIT_OPTIONAL_LOCKS|GIT_TERMINAL_PROMPT|AWS_(PROFILE|REGION|DEFAULT_REGION)|TZ)=.*"
    r"|(GIT_|SYSTEMD_|MAN|AWS_|GH_)?PAGER=(cat)?"
)
_STEERS_PROGRAMS = re.compile(
    r"(LD|DYLD|GIT|BASH|SSH|XDG|SYSTEMD|DOCKER|COMPOSE|CONTAINERS?|HELM|AWS|AZURE|CLOUDSDK|NPM|npm|NODE|PIP|JAVA"
    r"|CARGO|RUSTUP|OPENSSL|GCONV|MALLOC|GLIBC|RIPGREP|APT|DPKG|TF|GH|CURL)_.*|(PYTHON|PERL|RUBY|LESS|KUBE|HIST).*"
    r"|(|CD|MAN|LOC|NLS|AWK|AWKLIB|F|MAIL|CLASS)PATH|.*(PAGER|EDITOR|ASKPASS|_OPTIONS|_OPTS?|_PROXY|_proxy)"
    r"|GO(ROOT|FLAGS|ENV|TOOLCHAIN|PROXY)|HOME|PWD|OLDPWD|IFS|ENV|SHELL|SHELLOPTS|BASHOPTS|GLOBIGNORE|EXECIGNORE"
    r"|PS[0-4]|PROMPT_COMMAND|POSIXLY_CORRECT|TMPDIR|VISUAL|BROWSER|GZIP|BZIP2?|ZIPINFO|UNZIP|TAPE|GNUPGHOME"
    r"|MANOPT|OPTIND|S?RANDOM|SECONDS|LINENO|BASHPID|MAILCHECK|_|path|cdpath|fpath"
)
"""The shell acts on these, or they are often exported already, so that assigning one is enough."""
_USUAL = {
    "HOME": HOME,
    **dict.fromkeys(["USER", "LOGNAME", "HOSTNAME"], NAME),
    **dict.fromkeys(["?", "$", "#", "!", "UID", "EUID", "PPID", "RANDOM", "SECONDS", "LINENO"], NUMBER),
    "SHELL": f"/bin/{NAME}",
    "@": UNKNOWN + MANY,
}
_MOST_VALUES = 64

SHOWS_ENVIRONMENT = "it prints the environment, which may hold secrets"


def export(scope: Scope, assignment: str) -> None:
    """`NAME=value` goes into a program's environment."""
    if not _SAFE_TO_EXPORT.fullmatch(assignment) or UNKNOWN + MANY in assignment:
        scope.doubt(f"setting {shown(assignment.partition('=')[0])} can change what a program does")


def assign(scope: Scope, name: str, values: Values) -> None:
    harmless = all(_SAFE_TO_EXPORT.fullmatch(f"{name}={value}") for value in values)
    if not _IDENTIFIER.fullmatch(name) or (_STEERS_PROGRAMS.fullmatch(name) and not harmless):
        scope.doubt(f"setting {shown(name)} can change what a program does")
    if len(values) > _MOST_VALUES:
        values = frozenset(sorted(values)[:_MOST_VALUES]) | ANYTHING
    scope.state = scope.state.assigning(name, values)


def assign_all(scope: Scope, readings: list[str]) -> None:
    """One assignment, given as each `NAME=value` that it may expand to."""
    name = readings[0].partition("=")[0]
    values = frozenset(each.partition("=")[2] for each in readings)
    assign(scope, name.rstrip("+"), ANYTHING if name.endswith("+") else values)


def _lookup(scope: Scope, name: str) -> Values:
    assigned = scope.state.variables.get(name)
    if names_a_secret(name) and (not assigned or "" in assigned):
        scope.doubt(f"it uses {shown('$' + name)}, which may hold a secret")
    return assigned or (scope.state.folders if name == "PWD" else frozenset({_USUAL.get(name, UNKNOWN)}))


def expand(scope: Scope, name: str, operator: str, arguments: Values) -> Values:
    """What `${name OPERATOR argument}` may be."""
    values = _lookup(scope, name)
    if operator in ("", "?", ":?"):
        return values
    if operator == "length":
        return frozenset({NUMBER})
    if operator in ("-", ":-"):
        return values | arguments
    if operator in ("+", ":+"):
        return arguments | {""}
    if operator == "##" and arguments == {"*/"} and not any(UNKNOWN in each for each in values):
        return frozenset(each.rpartition("/")[2] for each in values)
    if operator == "%" and len(arguments) == 1 and re.fullmatch(r"[\w./-]+", suffix := min(arguments)):
        cut = (each.removesuffix(suffix) for each in values)
        return frozenset(each if is_known(each) or each[-1] in (STAR, UNKNOWN) else UNKNOWN for each in cut)
    return ANYTHING


def check_arithmetic(scope: Scope, expression: str) -> None:
    """bash evaluates a variable's text as more arithmetic, and `a[$(command)]` there runs the command."""
    numbers = re.compile(f"-?[0-9{NUMBER}]*")
    names = _IDENTIFIER.findall(expression)
    operators = re.sub(f"[=!<>]=|[0-9{NUMBER}\\s]", " ", _IDENTIFIER.sub(" ", expression))
    only_numbers = all(numbers.fullmatch(value) for name in names for value in _lookup(scope, name))
    if (
        not only_numbers
        or not re.fullmatch(r"[-+*/%<>&|^!~?:, ]*", operators)
        or re.search("<<=|>>=", expression)
    ):
        scope.doubt("its arithmetic assigns, or uses text that is not known to be a number")
