"""Searching the whole audit log."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from farhand import Client, store
from farhand.gate import audit

LABELS = {
    "outcome.refused": "不允许",
    "enforcement.partial": "Bac à sable partiel",
    "approved": "Approuvée",
    "exit_code": "Code de sortie",
}


def line(command, **fields):
    usual = {"door": "mcp", "tool": "bash", "server": "box", "stage": "proof", "reason": "it reads"}
    return audit.Record(command=command, **usual | fields).line


def write(*lines):
    (store.make_folder() / audit.FILE_NAME).write_bytes(b"".join(lines))


def found(search, count=100):
    return [record.command for record in Client().audit(count, search=search, labels=LABELS)]


@pytest.mark.parametrize(
    ("search", "commands"),
    [
        ("REFUSED", ["rm"]),
        ("不允许", ["rm"]),
        (" /srv/été  tree ", ["rm"]),
        ("approuvée", ["make"]),
        ("sortie 2", ["make"]),
        ("sable", ["make"]),
        ("refused make", []),
        ("version", []),
    ],
)
def test_an_old_record_is_found_by_any_field_and_few_are_parsed(search, commands, monkeypatch):
    write(
        line("rm", outcome="refused", cwd="/srv/Été", reason="it deletes a tree"),
        b'{"command":"torn \xff\n',
        line("make", stage="person", outcome="exited", exit_code=2, enforcement="partial"),
        line("push", stage="person", outcome="declined"),
        *[line("ls")] * 5000,
    )
    parsed, parse = [], audit.Record.model_validate_json
    monkeypatch.setattr(audit.Record, "model_validate_json", lambda line: parsed.append(line) or parse(line))

    assert found(search) == commands
    assert len(parsed) <= 2


TEXT = st.text('nN\\":,{É ß\n\t\x1b\u2028生', max_size=8)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(commands=st.lists(TEXT, max_size=6), start=st.integers(0, 7), block=st.integers(1, 600))
def test_it_finds_what_a_plain_search_would(monkeypatch, commands, start, block):
    monkeypatch.setattr(audit, "_BLOCK_BYTES", block)
    write(*(line(command, outcome="killed") for command in commands))
    search = "".join(commands[:1])[start : start + 3]

    def has_it(command):
        return all(
            word in f"{command} mcp bash box proof it reads".casefold() for word in search.casefold().split()
        )

    assert [each.command for each in Client().audit(3, search=search)] == [*filter(has_it, commands)][-3:]
