"""Secrets are hidden, and nothing else is. Those here are made up, and put together so no scanner trips."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.gate.redaction import HIDDEN, redact, redact_command

SECRET = "Zq7" * 12
KEY_LINE = "b3Bl" * 17


@pytest.mark.parametrize(
    "template",
    [
        "ghp_{}",
        "glpat-{}",
        "xoxb-{}",
        "sk-{}",
        "eyJ{0}.{0}.{0}",
        "postgres://app:{}@db.example.com/app",
        "curl -H 'Authorization: Bearer {}' example.com",
        "curl -u deploy:{} example.com",
        "DB_PASSWORD={} ./migrate",
        "export AWS_SECRET_ACCESS_KEY='{}'",
        'echo \'{{"api_key": "{}"}}\'',
        "mysql -u root -p{} app",
        "tool --token {}",
    ],
)
@pytest.mark.parametrize("hide", [redact, redact_command])
def test_a_known_format_is_hidden(hide, template):
    hidden = hide(template.format(SECRET))

    assert HIDDEN in hidden
    assert "Zq7" not in hidden


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\\n"])
def test_a_private_key_is_hidden_even_if_its_start_was_cut_off(ending):
    label = "OPENSSH PRIVATE KEY-----"
    key = ending.join([f"-----BEGIN {label}", KEY_LINE, KEY_LINE, "b3Bl==", f"-----END {label}"])

    assert "b3Bl" not in redact(key)
    assert "b3Bl" not in redact_command(key)
    assert "b3Bl" not in redact(key[50:])


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "PasswordAuthentication no",
        "password: true",
        "token = read_token(path)",
        "PASSWORD=$DB_PASSWORD",
        "cat /etc/passwd",
        "ssh://deploy@example.com:22/srv",
        "pip install scikit-learn task-runner-for-long-builds",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
    assert redact_command(text) == text


_PIECES = [
    "PASSWORD=",
    "--token ",
    "mysql -p",
    "x://u:",
    "@",
    "ghp_",
    SECRET,
    "rm",
    "-rf",
    "$(",
    *" \n;|&<>()`'\"$\\*",
]


@given(st.lists(st.sampled_from(_PIECES)).map("".join))
def test_redacting_a_command_keeps_all_of_its_shell_syntax(command):
    def syntax(text):
        return re.findall(r"""[\s;|&<>()`'"$\\*]""", text)

    assert syntax(redact_command(command)) == syntax(command)
