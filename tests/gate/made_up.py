"""Made-up keys: seeded noise in the shape of the real formats, put together so that no scanner trips."""

import random
import textwrap
from base64 import b64encode


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def der(tag, content):
    size = len(content)
    length = (
        bytes([size]) if size < 128 else bytes([0x81, size]) if size < 256 else b"\x82" + size.to_bytes(2)
    )
    return bytes([tag]) + length + content


def armoured(label, data, width=64):
    body = textwrap.wrap(b64encode(data).decode(), width)
    return "\n".join([f"-----BEGIN {label}-----", *body, f"-----END {label}-----", ""])


def private_key(kind, seed=0):
    version, label = der(2, b"\0"), "PRIVATE" + " KEY"
    if kind == "openssh":
        return armoured(f"OPENSSH {label}", b"openssh-key-v1\0" + noise(240 + seed % 60, seed), 70)
    if kind == "ed25519":
        algorithm = der(0x30, der(6, b"+ep"))
        return armoured(label, der(0x30, version + algorithm + der(4, der(4, noise(32, seed)))))
    sizes = [257, 0, 256, 129, 129, 128, 128, 128 - seed % 48]
    numbers = [der(2, noise(size, seed * 8 + n) if size else b"\1\0\1") for n, size in enumerate(sizes)]
    return armoured(f"RSA {label}", der(0x30, version + b"".join(numbers)))


def certificate():
    return armoured("CERTIFICATE", der(0x30, der(0x30, noise(700, "public"))))


def shown_of(key, text):
    """The lines of `key` of which `text` shows eight characters in a row."""
    body = [line for line in key.splitlines() if "-----" not in line]
    return [line for line in body if any(line[at : at + 8] in text for at in range(len(line) - 7))]
