"""What ssh is asking for. A server's plain question for the login's password is known in any language."""

import re
import unicodedata
from typing import Literal, NamedTuple

About = Literal["password", "challenge", "jump", "passphrase", "confirmation", "notice", "other"]
"""A `challenge` is any question of the server's but its password, and a `jump` any of a jump host's."""
SENT_TO_A_SERVER = ("password", "challenge", "jump")

# ssh words the first itself. In the second it vouches for the brackets, and the server wrote the rest.
_PASSWORD_PROMPT = re.compile(r"(\S+)@(\S+)'s password: ")
_SERVER_PROMPT = re.compile(r"\((\S+)@(\S+)\) (.*)", re.DOTALL)
_HOST_KEY = re.compile(r"\(yes/no(?:/\[fingerprint\])?\)\? \Z")

# Linux-PAM's translations of "Password", and a few more.
_PASSWORD = unicodedata.normalize(
    "NFKC",
    "adgangskode|contrasenya|contraseña|contrasinal|contrasigno|focal faire|geslo|hasło|heslo|iphasiwedi"
    "|jelszó|kata sandi|kennwort|lozinka|lösenord|mot de passe|mật khẩu|palavra-passe|parola|parolă|parool"
    "|pasahitza|passord|password|passwort|pasvorto|salasana|sandi|senha|wachtwoord|şifre|şifrə"
    "|лозинка|парола|пароль|κωδικός πρόσβασης|συνθηματικό|ססמה|סיסמה|كلمة السر"
    "|كلمة المرور|पासवर्ड|गुप्तशब्द|शब्दकूट"
    "|গুপ্তশব্দ|পাসওয়ার্ড|ਪਾਸਵਰਡ|પાસવર્ડ|ପ୍ରବେଶ ସଙ୍କେତ|கடவுச்சொல்|సంకేతపదము|ಗುಪ್ತಪದ|അടയാളവാക്ക്|රහස්පදය|პაროლი"
    "|ពាក្យសម្ងាត់|รหัสผ่าน|パスワード|密码|密碼|암호|비밀번호",
)
_WHOSE = "de|di|do|pour|für|för|von|para|per|voor|dla|pro|для"
_KIND = "enter|your|unix|ldap|login|account"
# Any other word may make it a one-time password, a new password or somebody else's.
_QUESTION = re.compile(
    rf"(?:(?:{_KIND}) )*(?:\S+'s |(?P<before>\S+?) ?[的の의] ?)?(?:{_PASSWORD})"
    rf"(?: for \S+| (?:{_WHOSE}) (?P<after>\S+))? ?[:៖]"
)


def _unescaped(prompt: str) -> str:
    """Outside a UTF-8 locale, ssh writes the other bytes of a prompt in octal."""
    raw = re.sub(
        rb"\\([0-3][0-7]{2})", lambda found: bytes([int(found[1], 8)]), prompt.encode(errors="replace")
    )
    return raw.decode(errors="replace")


def _plain(text: str) -> str:
    """In lower case, with ordinary spaces and colons."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def asks_for_password(prompt: str, user: str) -> bool:
    found = _QUESTION.fullmatch(_plain(_unescaped(prompt)))
    if found is None:
        return False
    # "de" and "的" can also join "token" to "password", so the word that they join must be the user.
    owner = found["before"] or found["after"] or user
    return _plain(owner).partition("@")[0] == _plain(user).partition("@")[0]


class Prompt(NamedTuple):
    about: About
    text: str
    """It may be a server's."""


def read(prompt: str, hint: str | None, user: str, host: str, *, is_a_jumps: bool) -> Prompt:
    """`hint` is ssh's SSH_ASKPASS_PROMPT. `user` and `host` are the destination's, as ssh names them."""
    text = _unescaped(prompt)
    if found := _PASSWORD_PROMPT.fullmatch(prompt) or _SERVER_PROMPT.fullmatch(prompt):
        if is_a_jumps or (found[1], found[2].lower().rstrip(".")) != (user, host.lower().rstrip(".")):
            return Prompt("jump", text)
        if found.re is _PASSWORD_PROMPT:
            return Prompt("password", text)
        return Prompt("password" if asks_for_password(found[3], user) else "challenge", _unescaped(found[3]))
    if hint == "none":  # such as "Confirm user presence for key"
        return Prompt("notice", text)
    if hint == "confirm" or _HOST_KEY.search(prompt):
        return Prompt("confirmation", text)
    return Prompt("passphrase" if prompt.startswith("Enter passphrase for ") else "other", text)
