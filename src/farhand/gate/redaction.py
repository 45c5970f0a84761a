"""Hiding secrets of known formats.

Each pattern begins with fixed text and never backtracks far, so the time taken is linear in the text.
"""

import re
from functools import cache

HIDDEN = "[redacted]"

_TOKENS = r"""(?<![\w-])(?P<secret>
    (?:gh[pousr]_|github_pat_|glpat-|glrt-|xox[abeprs]-|xapp-|npm_(?!config|package)|pypi-Ag|hf_|dckr_pat_
      |tskey-|do[opr]_v1_|hv[sb]\.|shp(?:at|ss)_|[sr]k_(?:live|test)_|whsec_|AIza|ya29\.|GOCSPX-
      |AGE-SECRET-KEY-|sk-(?!ssh-|ecdsa-))(?=[\w-]{0,40}[A-Z0-9])[\w-]{20,}+
  | (?:AKIA|ASIA)[A-Z0-9]{16}\b
  | (?:eyJ|SG\.)[\w-]{10,}+\.[\w-]{10,}+(?:\.[\w-]++)?
)"""
_NAME = (
    r"(?i:pass(?:word|phrase)|passwd(?==)|[_.]pass|_pwd|secret|token|_auth"
    r"|(?:api|access|secret|private|preshared|account|signing|encryption|master|app)[_-]?key(?:_base|-data)?)"
)
_ANYWHERE = (
    _TOKENS,
    r"://[\w.%+-]*+:(?P<secret>[\w.%+=~!^,:-]++)@",
    r"(?i:authorization[\"']?:[ ]?[\"']?(?:bearer|basic|token)|\bbearer(?=[ ][\w.-]{20}))"
    r"[ ](?P<secret>[\w.+/=-]++)",
    r"hooks\.slack\.com/services/(?P<secret>[\w/]++)",
)
_IN_A_COMMAND_LINE = (
    r"--[a-z-]{0,20}?(?:password|token|secret|api-key)[ ][\"']?(?P<secret>VALUE)",
    r"\b(?:mysql|mariadb)[^\n;|&]{0,200}?[ ]-p[\"']?(?P<secret>VALUE)",
    r"\b(?:sshpass[ ]-p|redis-cli[^\n;|&]{0,200}?[ ]-a|docker[ ]login[^\n;|&]{0,200}?[ ]-p)"
    r"[ ]?[\"']?(?P<secret>VALUE)",
    r"\bcurl[^\n;|&]{0,200}?[ ](?:-u|--user)[ ]?[\"']?[\w.@-]{1,80}+:(?P<secret>VALUE)",
)
_IN_COMMANDS = (
    rf"{_NAME}(?:=|\\?\":[ ]?(?=\\?\"))\\?[\"']?(?P<secret>VALUE)",
    r"(?i:-(?:api-key|token)):[ ](?P<secret>VALUE)",
    r"(?i:password|identified[ ]by)[ ]'(?P<secret>VALUE)'",
)
_IN_OUTPUT = (
    rf"{_NAME}[\"']?[ \t]{{0,20}}(?:=>?|:)[ \t]{{0,20}}([\"'])(?![$<{{])"
    rf"(?P<secret>(?:(?!\1)[^\n]){{1,500}}+)\1",
    rf"(?:{_NAME}|\"auth)[\"']?[ \t]{{0,20}}[=:][ \t]{{0,20}}[\"']?"
    r"(?!(?i:true|false|null|none|yes|no|str|string|\d)\b|[\w.]{1,80}[(\[])(?P<secret>VALUE)",
    r"://[\w.%+-]*+:(?P<secret>[^\s/@\[]{1,200}+)@",
    r"(?P<secret>\$(?:[156y]|2[aby]|apr1|argon2i?d?)\$[\w./$=,+]{20,}+)",
)
# In a command only characters that mean nothing to a shell are hidden, and never a path or a flag.
_INERT_VALUE = r"[\w@%+][\w.,:@%+/=^!#-]*+"
_ANY_VALUE = r"""[^\s"'$<{\[(=:/*-][^\s"']*+"""

_BREAK = r"(?:\r?\n[ \t]{0,20}|\\n)"
_KEY_BEGINS = r"-----BEGIN[ ][A-Z ]{0,20}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----"
_KEY_ENDS = r"-----END[ ][A-Z ]{0,20}PRIVATE[ ]KEY"
_KEY_LINE = rf"(?:[\w+/=]{{60,}}+|[\w+/=]++(?={_BREAK}{_KEY_ENDS}))"
_KEY = rf"{_KEY_BEGINS}(?:{_BREAK}(?:[\w-]++:[ ][\w,-]++)?(?={_BREAK}))*+(?:{_BREAK}{_KEY_LINE})++"
# Output keeps its tail, so it may begin in the middle of a key.
_END_OF_A_KEY = rf"\A(?:[\w+/=]*+{_BREAK})++(?={_KEY_ENDS})"

_SECRET_VARIABLE = re.compile(
    r"PASS|SECRET|TOKEN|CREDENTIAL|_PWD|(?:\b|_|API)KEY|(?:DATABASE|DB|REDIS)_UR[LI]|DSN"
)


@cache
def _compiled(patterns: tuple[str, ...], value: str = "") -> list[re.Pattern[str]]:
    verbatim = (each.replace("VALUE", value.replace("#", r"\#")) for each in patterns)
    return [re.compile(each, re.VERBOSE | re.ASCII) for each in verbatim]


def _hide_secret(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + HIDDEN + match.string[end : match.end()]


def _hide_key(match: re.Match[str]) -> str:
    """Line by line, so that the line breaks stay."""
    return re.sub(r"(?:\A|(?<=\s)|(?<=\\n))[\w+/=]++(?=[\r\n\\]|\Z)", HIDDEN, match[0])


def _hide(text: str, keys: tuple[str, ...], patterns: tuple[str, ...], value: str) -> str:
    if "PRIVATE KEY" in text:
        for pattern in _compiled(keys):
            text = pattern.sub(_hide_key, text)
    for pattern in _compiled(_ANYWHERE + _IN_A_COMMAND_LINE + patterns, value):
        text = pattern.sub(_hide_secret, text)
    return text


def redact(text: str) -> str:
    """Output or other prose with its secrets replaced."""
    return _hide(text, (_KEY, _END_OF_A_KEY), _IN_OUTPUT, _ANY_VALUE)


def redact_command(command: str) -> str:
    """A command with its secrets replaced, and all of its shell syntax still there to be read."""
    return _hide(command, (_KEY,), _IN_COMMANDS, _INERT_VALUE)


def names_a_secret(variable: str) -> bool:
    """Whether an environment variable of this name is likely to hold one."""
    return bool(_SECRET_VARIABLE.search(variable.upper()))
