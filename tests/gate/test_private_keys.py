"""A private key is hidden however it is printed, and what only resembles one is not."""

import json
import re
import textwrap
from base64 import b64encode, encodebytes

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farhand.gate.redaction import CONTEXT_BYTES, HIDDEN, redact, redact_command, redact_part
from tests.gate.made_up import armoured, certificate, noise, private_key, shown_of

KINDS = ["rsa", "openssh", "ed25519"]


def each_line(template):
    return lambda text: "".join(
        template.format(n=n, line=line) for n, line in enumerate(text.splitlines(), 1)
    )


PRINTED = {
    "bare": each_line("{line}\n"),
    "grep -rn": each_line("tls/site:{n}:{line}\n"),
    "grep -A": each_line("/srv/www/shop/releases/current/tls/site-{n}-{line}\n"),
    "cat -n": each_line("{n:6}\t{line}\n"),
    "cat -A": each_line("{line}^M$\n"),
    "diff": each_line("> {line}\n"),
    "diff -u, added": each_line("+{line}\n"),
    "diff -u, removed": each_line("-{line}\n"),
    "yaml": each_line(" " * 30 + "{line}\n"),
    "comment": each_line("# {line}\n"),
    "crlf": each_line("{line}\r\n"),
    "cr": each_line("{line}\r"),
    "spaced": each_line("{line}\n\n"),
    "echo": each_line("{line} "),
    "journal": each_line("Jan 31 10:15:{n:02} web app[812]: {line}\n"),
    "logfmt": each_line("time=2026-01-31T10:15:{n:02}Z level=info msg={line} unit=app\n"),
    "docker": each_line('{{"log":"{line}\\n","stream":"stdout","time":"2026-01-31T10:15:{n:02}.5Z"}}\n'),
    "source": each_line('    "{line}\\n" +\n'),
    "colours": each_line("\x1b[35m\x1b[Ktls/a\x1b[m\x1b[K:\x1b[01;31m\x1b[K{line}\x1b[m\x1b[K\n"),
    "json": lambda text: json.dumps({"pem": text}),
    "json in json": lambda text: json.dumps(json.dumps({"pem": text})),
    "list": lambda text: repr(text.splitlines()),
}
CUTS = {
    "whole": slice(None),
    "head": slice(3),
    "no end": slice(-1),
    "no beginning": slice(1, None),
    "tail": slice(-3, None),
    "no markers": slice(1, -1),
}


@pytest.mark.parametrize("way", PRINTED)
def test_a_key_is_hidden_however_it_is_printed_and_cut(way):
    for kind in KINDS:
        for seed in range(12):
            key = private_key(kind, seed)
            for name, cut in CUTS.items():
                printed = PRINTED[way]("\n".join(key.splitlines()[cut]))
                assert shown_of(key, redact(printed)) == [], (kind, seed, name)


@pytest.mark.parametrize("way", PRINTED)
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_but_the_key_is_hidden(way, kind):
    key, public = private_key(kind), certificate()
    hidden = "\n".join(line if "-----" in line else HIDDEN for line in key.splitlines()) + "\n"

    assert redact(PRINTED[way](public + key + public)) == PRINTED[way](public + hidden + public)


@pytest.mark.parametrize(
    "change",
    [
        lambda key: json.dumps(key).replace("/", "\\/").replace("+", "\\u002B"),
        lambda key: key.replace("\n", ""),
        lambda key: re.sub("(?m)^(.{30}).*", r"\1", key),
        lambda key: re.sub("(.)", "\x1b[31m\\1\x1b[m", key),
        lambda key: key.replace("\n", "\n" + "GET /health 200\n" * 12, 5),
        lambda key: key.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n", 1),
        lambda key: key.replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK"),
        lambda key: key.replace("-----BEGIN RSA", "---- BEGIN SSH2 ENCRYPTED").replace(
            "KEY-----", "KEY ----"
        ),
        lambda key: "\n".join(["Private-Lines: 25", *key.splitlines()[2:-1], "Private-MAC: 00"]),
        lambda key: "\n".join(key.splitlines()[9:20]),
        lambda key: "\n".join(key.splitlines()[-3::-1]),
        lambda key: "tls/site.key:7:" + key.splitlines()[6],
    ],
)
def test_other_forms_of_a_key(change):
    key = private_key("rsa")

    assert shown_of(key, re.sub(r"\x1b\[\d*m", "", redact(change(key)))) == []


def test_the_middle_of_an_openssh_key():
    key = private_key("openssh")

    assert redact("\n".join(key.splitlines()[2:5])) == "\n".join([HIDDEN] * 3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_key_that_was_cut_at_any_byte(kind):
    key = private_key(kind)

    for cut in range(key.index("\n") + 17, len(key), 5):  # its first 16 digits only name the format
        assert shown_of(key, redact(key[:cut]) + "\n" + redact(key[cut:])) == [], cut


def test_a_diff_of_two_keys():
    old, new = private_key("rsa", 1), private_key("rsa", 2)
    begin, *_, end = old.splitlines()
    changed = [mark + line for mark, key in (("-", old), ("+", new)) for line in key.splitlines()[1:-1]]

    assert shown_of(old + new, redact("\n".join([f" {begin}", *changed, f" {end}"]))) == []


def test_a_key_in_base64_once_more():
    key, public = (b64encode(each.encode()).decode() for each in (private_key("rsa"), certificate()))

    assert redact(f"tls.crt: {public}\ndata: {key}\n") == f"tls.crt: {public}\ndata: {HIDDEN}\n"
    assert set(redact(encodebytes(private_key("rsa").encode()).decode()).split()) == {HIDDEN}


def test_a_key_as_numbers():
    number = noise(30).hex(":")

    assert redact(f"priv:\n    {number}\npub:\n    {number}") == f"priv:\n    {HIDDEN}\npub:\n    {number}"
    assert json.loads(redact(json.dumps({"kty": "EC", "x": "Zq7" * 9, "d": "Zq7" * 9})))["d"] == HIDDEN


PUBLIC_KEY = "ssh-ed25519 " + b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0 " + noise(32)).decode() + " ann@web"


@pytest.mark.parametrize(
    "text",
    [
        certificate(),
        "\n".join(certificate().splitlines()[3:9]),
        armoured("PUBLIC KEY", noise(290)),
        armoured("SSH SIGNATURE", noise(290), 70),
        PUBLIC_KEY,
        f"{noise(32).hex()}  app.tar\n" * 5,
        encodebytes(noise(3000)).decode(),
        textwrap.fill(b64encode(noise(3000)).decode(), 64),
        f'"integrity": "sha512-{b64encode(noise(64)).decode()}"',
        'if line == "-----BEGIN {0}-----":\n    read()\nelif line == "-----END {0}-----":'.format(
            "PRIVATE KEY"
        ),
    ],
    ids=range(10),
)
def test_what_is_no_private_key_stays_even_beside_one(text):
    key = private_key("rsa")

    assert redact(text) == text
    assert redact(f"{text}\n{key}{text}") == f"{text}\n{redact(key)}{text}"


def test_what_follows_a_key_without_an_end_stays():
    rest = f"done\n{PUBLIC_KEY}\n{noise(32).hex()}  app.tar\n"

    assert redact("".join(private_key("rsa").splitlines(True)[:3]) + rest).endswith(f"{HIDDEN}\n{rest}")


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(KINDS), st.sampled_from(sorted(PRINTED)), st.integers(0, 2500), st.integers(1, 400))
def test_no_part_of_a_log_shows_a_key(kind, way, start, length):
    key = private_key(kind)
    log = PRINTED[way](key).encode()
    end = start + length

    assert shown_of(key, redact_part(log[:start], log[start:end], log[end : end + CONTEXT_BYTES])) == []


def test_a_part_hides_a_value_whose_name_was_cut_off():
    assert redact_part(b"DB_PASSWORD=hun", "ter2\nthé\nAPI_KEY=ab".encode(), b"cd\n") == (
        f"{HIDDEN}\nthé\nAPI_KEY={HIDDEN}"
    )


@pytest.mark.parametrize("command", ["reboot", "/" * 60 + "sbin/reboot", "\\reboot"])
def test_markers_do_not_hide_a_command_from_the_person_who_approves_it(command):
    *key, end = private_key("rsa").splitlines()

    assert f"\n{command}\n" in redact_command("\n".join([*key, command, end]))
