"""Reading ssh's stderr, where ssh, its proxy, the server's banner and the login scripts all write."""

import re

from farhand.ssh.pasted_keys import holds_key
from farhand.text import visible

TRACE_AUTHENTICATION = "*:ssh_userauth2():*"
"""As `LogVerbose`, it makes ssh say when it is let in. `LogLevel=VERBOSE` would also add lines at its end."""

_AUTHENTICATED = re.compile(r"ssh_userauth2\(\).*Authenticat(?:ed to|ion succeeded)")
_NO_NEWS = re.compile(
    r"\S*(?: \S*)?ssh_userauth2\(\).*|Warning: Permanently added .*"
    # OpenSSH 10, about a server without post-quantum key exchange:
    r"|\*\* (?:WARNING: connection is not using|This session may be vulnerable|The server may need to be) .*"
)
_SIGN_IN = re.compile(r"(?i)\b(?:(?:log|sign)[ -]?in|authenticat\w+|authori[sz]e|browser|open)\b")
_ADDRESS = re.compile(r"""https?://[^\s"'<>]+(?=[\s"'>])""")
# sshd past its MaxStartups. "UNKNOWN" is a proxy that ended, perhaps because its own login was rejected.
TURNED_AWAY = re.compile(
    r"kex_exchange_identification: .*\s+Connection (?:closed|reset) by (?!UNKNOWN)|Exceeded MaxStartups"
)


def _news(stderr: str) -> list[str]:
    lines = map(str.strip, stderr.splitlines())
    return [line for line in lines if line and not _NO_NEWS.fullmatch(line) and not holds_key(line)]


def last_words(stderr: str) -> str:
    """Its last lines, less those that a good login prints too."""
    return visible(" ".join(_news(stderr)[-3:])[-500:])


def shows_authentication(stderr: str) -> bool:
    """Whether the server has let us in, so that what is left is the work of the login's shell."""
    return _AUTHENTICATED.search(stderr) is not None


def shows_turning_away(stderr: str) -> bool:
    """Whether the server, or its jump host, hung up before any key or password was offered."""
    return TURNED_AWAY.search(stderr) is not None


def sign_in_address(stderr: str) -> str | None:
    """The web address that a proxy such as cloudflared wants a person to open."""
    text = "\n".join(_news(stderr[: stderr.rfind("\n") + 1])) + "\n"  # the last line may not be whole yet
    asked = _SIGN_IN.search(text)
    # From the line that asks: an earlier address is that of a manual or an upgrade.
    found = asked and (_ADDRESS.search(text, text.rfind("\n", 0, asked.start()) + 1) or _ADDRESS.search(text))
    return visible(found[0].rstrip(".,")) if found else None
