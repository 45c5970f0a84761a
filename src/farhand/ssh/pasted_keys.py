"""Recognising a private key that was pasted where its path belongs, even with its line breaks lost."""

import re

ADVICE = "Save the key in a file that only you can read, and give that file's path."

_KEY = re.compile(
    r"(?i:--\s*(?:BEGIN|END)[\w ]{0,40}PRIVATE ?KEY|PuTTY-User-Key-File-\d)"
    # Without its first line: how OpenSSH's format, RSA, PKCS #8, ECDSA and Ed25519 begin in base64.
    r"|b3BlbnNzaC1rZXktdjE|MII...(?:IBA[ADQ]|B.Bgkqhki)|M(?:H[cQ]CAQEE|I[GH].AgE[AB]|C4CAQAw)"
    r"|LS0tLS1CRUdJTi"  # the whole file in base64, as secret stores keep it
)


def holds_key(value: object) -> bool:
    """Whether this text, or any in this list, does."""
    if isinstance(value, list | tuple):
        return any(map(holds_key, value))
    return isinstance(value, str) and _KEY.search(value) is not None


def masked(text: str) -> str:
    """`text` without its long runs of base64, if it holds a key. What else it says stays legible."""
    return re.sub(r"[A-Za-z0-9+/=]{16,}", "[redacted]", text) if holds_key(text) else text


def refusal(field: str) -> str:
    return f"A private key itself was given as the {field}, and was not kept. {ADVICE}"
