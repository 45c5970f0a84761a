"""What the name of a variable or a setting says of its value."""

import re
from enum import IntEnum
from functools import lru_cache


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """As of `stripe_key` or `token_github`: it is a secret if it looks random."""
    LIKELY = 2
    """As of `token`, which a parser has too: it is a secret unless it looks like source code."""
    CERTAIN = 3


_ENDS_AS_A_SECRET = r"""(?x)
    (?: pass(?:word|wd|phrase|code) | secret | \Apsk | authtok | masterauth | secretkeybase | clientkeydata
      | (?:require|ssh|db|sql|pg|root|admin|smtp|mail|ftp|store|key)pass | (?:root|bind|admin|db)pw
      | (?:api|access|secret|private|priv|preshared|account|signing|encryption|master|app|auth|license)key
      | (?:api|access|auth|refresh|bearer|bot|session|private|secret|vault)token )\Z
"""
# Each of these is matched against one whole word of a name.
_SECRET = "password|passwd|passphrase|secret|token|credentials?"
_ABBREVIATED = "pass|pw|pwd|psk"
_AMBIGUOUS = "key|pat|auth"
_POSSIBLY_SECRET = "apikey|salt|pepper|jwt|creds|secrets|tokens|passwords|cookie|sig|authorization"
_MAKES_HARMLESS = """(?x)
    public|pub|publishable|primary|foreign|sort|partition|cache|routing|host|gpg|pgp|idempotency|object|site
  | fastcgi|uwsgi|scgi|grpc|memcached|first|second|last|next|prev|start|end|max|min|page|continuation
  | render|by|no|use|ask|has|is|with|cancel|cancellation|bos|eos|pad|unk|sep|cls|mask
"""
_DESCRIBES = """(?x)
    file|path|dir|name|ids?|ur[li]|type|length|len|size|min|max|count|limit|ttl|timeout|expiry|expires|age
  | days|field|label|header|prefix|suffix|env|var|pattern|regex|format|algorithm|method|mode|policy|provider
  | enabled|required|command|cmd|prompt|hint|error|message|endpoint|arn|ref|user|username|host|port|sock
  | stdin|fingerprint|version|backend|authentication|encryption|location|store|class
"""
_IN_A_VARIABLE = r"""(?x)
    PASS | SECRET | TOKEN | CREDENTIAL | _PWD | (?:\b|_|API)KEY | DSN | WEBHOOK | BEARER | CONN\w*STR
  | (?:DATABASE|DB|REDIS|MONGO|POSTGRES|POSTGRESQL|PG|MYSQL|AMQP|MQ|BROKER|SMTP|JDBC|CLOUDINARY)_UR[LI]
"""


def words_of(name: str) -> list[str]:
    """`DB_PW2` and `dbPw` are both `db` and `pw`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])", name)]


def _is(word: str, *kinds: str) -> bool:
    return any(re.fullmatch(kind, word) for kind in kinds)


@lru_cache(4096)
def secrecy(name: str) -> Secrecy:
    if name in ("PWD", "OLDPWD", "NOPASSWD", "proxy_pass", "Cookie", "Set-Cookie") or not _may_matter(name):
        return Secrecy.NONE
    *others, last = words = words_of(name)
    is_variable = name.isupper()
    if re.search(_ENDS_AS_A_SECRET, "".join(words)) or name == "_auth":
        return Secrecy.CERTAIN
    if _is(last, _DESCRIBES) or (others and _is(others[-1], _MAKES_HARMLESS)):
        return Secrecy.NONE
    if _is(last, _ABBREVIATED):
        return Secrecy.CERTAIN if others else Secrecy.LIKELY
    if _is(last, _AMBIGUOUS):
        if is_variable and others:
            return Secrecy.LIKELY
        return Secrecy.POSSIBLE if is_variable or others or last == "auth" else Secrecy.NONE
    if _is(last, _SECRET, ".*token") or (
        is_variable and any(_is(each, "password|secret") for each in others)
    ):
        return Secrecy.LIKELY
    if (
        _is(last, _POSSIBLY_SECRET)
        or any(_is(each, _SECRET) for each in others)
        or "apikey" in "".join(words)
    ):
        return Secrecy.POSSIBLE
    return (
        Secrecy.POSSIBLE if is_variable and any(_is(each, ".*key|pat|pw") for each in words) else Secrecy.NONE
    )


def _may_matter(name: str) -> bool:
    """A quick test that most names fail."""
    return bool(re.search(f"{_SECRET}|{_ABBREVIATED}|{_AMBIGUOUS}|{_POSSIBLY_SECRET}", name.lower()))


def mentions_a_secret(text: str) -> bool:
    return any(_is(word, _SECRET, _ABBREVIATED, _AMBIGUOUS, _POSSIBLY_SECRET) for word in words_of(text))


def names_a_secret(variable: str) -> bool:
    """Whether an environment variable of this name may hold one. A mistake only costs a question."""
    is_abbreviated = "_" in variable and secrecy(variable.upper())
    return bool(re.search(_IN_A_VARIABLE, variable.upper()) or secrecy(variable) or is_abbreviated)
