"""`farhand check`."""

import json
from pathlib import Path

import pytest

from tests.support.cli import farhand

CASES = Path(__file__).parent / "cases"


def answers(lines, *flags, expect=0):
    printed = farhand("check", "--batch", *flags, input=lines, expect=expect, encoding="utf-8").stdout
    return [json.loads(line) for line in printed.splitlines()]


@pytest.mark.parametrize(("name", "share"), [("labelled.jsonl", 0.98), ("held-out.jsonl", 0.92)])
def test_no_case_is_wrongly_cleared_and_few_are_needlessly_asked(name, share):
    lines = (CASES / name).read_text("utf-8")
    cleared = {"auto": [], "ask": []}
    for case, answer in zip(map(json.loads, lines.splitlines()), answers(lines), strict=True):
        cleared[case["expect"]].append(answer["decision"] == "auto")

    assert not any(cleared["ask"])
    assert sum(cleared["auto"]) >= share * len(cleared["auto"])


def test_one_command_is_explained_and_not_run(tmp_path):
    assert farhand("check", "ls", "-l").stdout == "auto (read-only): it only reads\n"
    assert farhand("check", "sudo reboot").stdout.startswith("ask (high-risk: shutdown): ")
    assert farhand("check", f"touch {tmp_path}/made").stdout.startswith("ask (unproved): ")
    assert not (tmp_path / "made").exists()


def test_a_server_s_own_settings_count():
    farhand("server", "add", "lab", "lab.example.com", "--trusted")
    lines = '{"command": "make"}\n{"command": "cat shadow", "cwd": "/etc"}\n'

    assert [answer["stage"] for answer in answers(lines)] == ["unproved", "high-risk"]
    assert [answer["stage"] for answer in answers(lines, "--server", "lab")] == ["trusted", "high-risk"]


def test_a_batch_as_an_editor_saves_it_gives_the_same_answers():
    clean = '{"command": "ls"}\n{"command": "rm x"}\n'

    assert answers("\ufeff" + clean.replace("\n", "\r\n\r\n").rstrip()) == answers(clean)


def test_a_bad_line_asks_and_keeps_the_others_in_step():
    found = answers('ls\n{"command": 1}\n{"command": " "}\n{"command": "ls"}\n', expect=1)

    assert [(answer["decision"], answer["stage"]) for answer in found] == [
        *[("ask", "bad-input")] * 3,
        ("auto", "read-only"),
    ]
    assert found[1]["reason"].startswith("Line 2")
