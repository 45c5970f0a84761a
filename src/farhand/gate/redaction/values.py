"""Values that are given to the name of a secret.

`password: hunter` may be a setting or a line of a program. A quoted value, and one that no language would
take for an expression, is a secret wherever it stands. A bare word is one only where it stands as in a file
of settings.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from farhand.gate.redaction.names import Secrecy, mentions_a_secret, secrecy, words_of
from farhand.gate.redaction.shapes import Span, is_placeholder, is_public_key, is_random

_LOOKED_AT = 200
"""How many characters of a value, and on either side of it, decide."""

_NAME = r"(?<![\w.-])(?P<name>[\w.-]{2,100}+)"
_QUOTE = r"""(?:\\{0,7}+["'])"""
_BLANKS = r"[ \t]{0,40}+"
# Each of these ends where a value begins.
_NAMINGS = (
    rf"""(?ax) {_NAME} (?P<quoted>{_QUOTE}\]?)? (?::[ ]?(?:str|string|String|&str)(?=[ ]?=))?
        (?P<sign>{_BLANKS} (?:=>|:=|\?=|=(?![=~])|:(?!:)) {_BLANKS})""",
    rf"""(?ax) (?:name|Name|key|Key){_QUOTE}?[:=][ ]?{_QUOTE}? {_NAME} {_QUOTE}?,?\s{{1,60}}+
        {_QUOTE}?[vV]alue{_QUOTE}? (?P<sign>[:=][ ]?)""",
    rf"""(?ax) (?:define|[sS]etenv|setdefault|setProperty)\([ ]?["'] {_NAME} ["'] (?P<sign>,[ ]?)(?=["'])""",
    rf"""(?amx) {_NAME} (?P<sign>[ \t]++) (?=(?:"[^"\n]{{1,200}}+";?|[^\s=:]\S{{0,200}}+){_BLANKS}\r?$)""",
)
_IN_AN_ELEMENT = rf"(?a)<{_NAME}>(?P<value>[^<\s][^<\r\n]{{0,500}}+)</"
_IN_A_BLOCK = r"[|>][+-]?\r?\n[ ]++(\S[^\r\n]*+)"
_STRING = r"""(?x) [br]?
    (?: (?P<escaped>\\{1,7}+["']) (?P<inner>(?>(?!(?P=escaped))[^\r\n]){0,500}+) | "{3}(?P<triple>[^"\r\n]++)
      | "(?P<double>(?>[^"\\\r\n]|\\.)*+) | '(?P<single>(?>[^'\r\n]|''(?=\w))*+) )
"""
# A bare value stops before the next pair of a connection string, the next command, or an enclosing bracket.
_NEXT = r"""[,;&](?:[A-Za-z][a-z]|[A-Z]{2})[\w ]{0,30}= | \\[nr"'] | </"""
_BARE = rf"""(?x) (?> (?!{_NEXT}|(?:&&|\|\|)(?:\s|[a-z]{{2}}))[^\s\0"'`] | ["'](?=\w)(?<=\w.) )++"""
_BARE_IN_BRACKETS = rf"""(?x) (?> (?!{_NEXT})[^\s\0"'`,)\]}}] )++"""
_BARE_IN_A_QUERY = rf"""(?x) (?> (?!{_NEXT})[^\s\0"'`&] )++"""

_IDENTIFIER = r"[$@]?[A-Za-z_]\w*+"
_REFERENCE = rf"{_IDENTIFIER}(?>(?:\??\.|->|::){_IDENTIFIER})*+"
_EXPRESSION = rf"""(?x)
    [-!*&:+~\\]*+ {_REFERENCE} (?: [(\[{{] | <[A-Za-z] | \+\+ | [=!]=[=\w] | =!?\d\b
                                 | (?:[,;)\]}}?]++|\|\||&&)[A-Za-z_(]++\b )
  | [-!*&:+~\\]++ [A-Za-z_.:]++ (?:\Z|\W) | [(\[] | 1\*
"""
_TYPE = r"[A-Z]\w*(?:Str|String|Bytes|Key|Token|Types?|Credentials?)"
_NO_SECRET = r"""(?ix)
    (?: true|false|null|none|nil|undefined|yes|no|on|off|n/a|empty|unset|required|optional|hidden|redacted
      | any|unknown|never|void|object|str|string\??|bytes|bool|boolean|u?int\d*|number|text|value|self|this
      | new|await|not|files|compat|include|ask|prompt|read|write
      | -?\d{1,3} | 0x[\da-f]{1,8} | \d+(?:\.\d+)+ | \#[\da-f]{6} )\Z
  | ![01](?:[,;)}]|\Z) | (?:qr)?/\^?\[
"""


class _Setting(NamedTuple):
    """A name and its sign, with the text before them on their line."""

    before: str
    name: str
    is_quoted: bool
    sign: str

    @property
    def is_variable(self) -> bool:
        return self.sign == "=" and self.name.isupper()


def find(text: str) -> Iterator[Span]:
    for pattern in _NAMINGS:
        done = 0
        for named in re.finditer(pattern, text):
            if secrecy(named["name"]) and named.end() >= done and (span := _value(named)):
                done = span[1]
                yield span
    for element in re.finditer(_IN_AN_ELEMENT, text):
        if secrecy(element["name"]) and _is_secret_string(element["name"], element["value"]):
            yield element.span("value")


def _value(named: re.Match[str]) -> Span | None:
    text, start = named.string, named.end()
    name = re.sub(r"\A(?:.*-)?\d+-(?=.)", "", named["name"])  # `grep -A` puts `file-12-` before a line
    name_start = named.end("name") - len(name)
    before = text[max(0, name_start - _LOOKED_AT) : name_start].rpartition("\n")[2]
    setting = _Setting(before, name, bool(named.groupdict().get("quoted")), named["sign"])
    if not secrecy(name) or _is_prose(setting):
        return None
    if block := re.compile(_IN_A_BLOCK).match(text, start):
        return block.span(1) if _is_secret_string(name, block[1][:_LOOKED_AT]) else None
    if string := re.compile(_STRING).match(text, start):
        first, last = string.span(string.lastindex or 0)
        value = text[first:last][:_LOOKED_AT]
        is_secret = _is_secret_string(name, value, is_variable=setting.is_variable)
        return (first, last) if is_secret and not _is_between_strings(text, first, value) else None
    bare = _extent(before)
    line = text[start : start + 2 * _LOOKED_AT].partition("\n")[0].rstrip()
    value = _unpunctuated(re.match(bare, line[:_LOOKED_AT]))
    if _is_secret_bare(setting, value, line[len(value) :]):
        return start, start + len(_unpunctuated(re.compile(bare).match(text, start)))
    return None


def _is_between_strings(text: str, start: int, value: str) -> bool:
    """In `"password=" + typed + "&"`, the quote after the sign ends a string."""
    line = text[max(0, start - _LOOKED_AT) : start].rpartition("\n")[2]
    quote = line[-2:] if line[-2:-1] == "\\" else line[-1:]
    return not value[0].isalnum() and line.count(quote) % 2 == 0


def _extent(before: str) -> str:
    if before.endswith(("?", "&")):
        return _BARE_IN_A_QUERY
    return _BARE_IN_BRACKETS if sum(map(before.count, "([{")) > sum(map(before.count, ")]}")) else _BARE


def _unpunctuated(value: re.Match[str] | None) -> str:
    return value[0].rstrip(",;:.)]}>\\") if value else ""


def _is_prose(setting: _Setting) -> bool:
    """A name and the last word of its line are a setting only where a directive may stand."""
    before, name = setting.before[-50:], setting.name
    if not setting.sign.isspace():
        return ":" in setting.sign and (name == "PASS" or (name == "passwd" and before.endswith("/")))
    if name.isupper():
        return not re.search(r"(?:\bENV|[Ss]et[Ee]nv|_param|\bset -\w+)[ \t]+\Z", before)
    begins_the_line = re.search(r"(?:\A[+<>]?|\d\t)\s*+\Z|\d-\s*+\Z|:(?:\s{2,}+)?\Z", before)
    return not (begins_the_line and secrecy(name) == Secrecy.CERTAIN and name.islower())


def _is_never_secret(value: str) -> bool:
    return is_placeholder(value) or is_public_key(value) or bool(re.match(_NO_SECRET, value))


def _is_mixed(value: str) -> bool:
    return len(value) >= 6 and (bool(re.search(r"\d", value)) or is_random(value, 16))


def _looks_generated(value: str) -> bool:
    return " " not in value and is_random(value, 12) and _is_mixed(value) and not mentions_a_secret(value)


def _repeats(name: str, value: str) -> bool:
    """As in `ACCESS_TOKEN = "access_token"`, or `API_KEY = "x-api-key"`."""
    named, said = words_of(name), words_of(value)
    return said[-1:] == named[-1:] and {*said} <= {*named, "x"} and not re.search(r"[^A-Za-z_.-]", value)


def _is_a_variable_for(setting: _Setting, value: str) -> bool:
    """As in `password=new_password`. After a colon, underscores suggest YAML rather than JavaScript."""
    if _repeats(setting.name, value) or re.fullmatch(_TYPE, value) or value.startswith(("self.", "this.")):
        return True
    is_indented = setting.before.endswith(("  ", "\t")) and not (":" in setting.sign and "_" in value)
    is_named_alike = words_of(setting.name)[-1] in words_of(value) and not re.search(r"\d", value)
    return is_named_alike and (is_indented or value.isupper() or setting.sign == " = ")


def _is_secret_string(name: str, value: str, *, is_variable: bool = False) -> bool:
    if _is_never_secret(value):
        return False
    if secrecy(name) == Secrecy.POSSIBLE:
        return _looks_generated(value)
    if is_variable:
        return True
    if _repeats(name, value) or re.fullmatch(_TYPE, value):
        return False
    if secrecy(name) == Secrecy.CERTAIN:
        return not (" " in value and mentions_a_secret(value))  # that is a label or a message
    return " " not in value and (
        _is_mixed(value) or (value.isalpha() and len(value) >= (6 if name.isupper() else 8))
    )


def _is_secret_bare(setting: _Setting, value: str, after: str) -> bool:
    if _is_never_secret(value):
        return False
    if secrecy(setting.name) == Secrecy.POSSIBLE:
        return _looks_generated(value) and not _is_an_expression(value)
    if setting.is_variable and not after.startswith((",", ")")):
        return value != setting.name and not (value.endswith(("(", "[")) and _is_an_expression(value))
    if _is_an_expression(value):
        return False
    if not re.fullmatch(_REFERENCE, value) or _looks_generated(value):
        return _is_mixed(value) or (len(value) > 3 and _stands_as_a_setting(setting, value, after))
    if _is_a_variable_for(setting, value):
        return False
    is_numbered = mentions_a_secret(value) and re.fullmatch(r"[A-Za-z]+\d?", value)  # as `password2` is
    if _is_mixed(value) and value.isalnum() and not is_numbered:
        return True
    is_an_attribute = "." in value and (mentions_a_secret(value) or not _is_mixed(value))
    return len(value) > 3 and not is_an_attribute and _stands_as_a_setting(setting, value, after)


def _is_an_expression(value: str) -> bool:
    """A generated password may have brackets and operators too, but mixes its cases and holds no words."""
    if not re.match(_EXPRESSION, value):
        return False
    is_noise = not (value.islower() or value.isupper()) and is_random(value, 10)
    return not is_noise or bool(re.match(r"(?=[\w.]*?[a-z]{4})[\w.]++[(\[]", value))


def _stands_as_a_setting(setting: _Setting, value: str, after: str) -> bool:
    before, name, is_quoted, sign = setting
    if is_quoted or name.startswith(("self.", "this.")):
        return False
    ends_the_line = not after or after.lstrip().startswith("# ")
    if sign == "=":
        in_a_list = re.search(r"\S[;,]\Z|[?&]\Z", before[-2:]) or name.startswith("-")
        return bool(in_a_list) or not re.match(r"[,;)\]}]| (?:if|or|and) ", after)
    if sign.strip() == ":":
        return ends_the_line and not re.fullmatch(r"[a-z,(] ", before[-2:])
    if sign.isspace():
        return after in ("", ";")
    # Statements are indented more often than settings, so there it takes a plainer name and value.
    # `cat -n` puts a tab after its number.
    is_indented = re.search(r"(?:[ $]|(?<!\d)\t)\Z", before[-2:])
    if is_indented and not before.endswith("$") and secrecy(name) == Secrecy.CERTAIN:
        return ends_the_line and not mentions_a_secret(value) and value.isalpha() and len(value) > 5
    return ends_the_line and not is_indented
