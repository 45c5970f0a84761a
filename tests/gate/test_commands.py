"""What the gate makes of whole commands. They are text: none is ever run."""

import json
from pathlib import Path

import pytest

from farhand.gate.assessment import UNCHECKED, assess
from farhand.gate.findings import CATEGORIES
from farhand.limits import COMMAND_BYTES, PROVED_COMMAND_CHARACTERS

CASES = Path(__file__).parent / "cases"


def cases(name):
    """Each command of a file, after the heading that it is under."""
    heading = None
    for line in (CASES / name).read_text("utf-8").splitlines():
        if line.startswith("[") and line.endswith("]") and " " not in line:
            heading = line[1:-1]
        elif line and not line.startswith("#"):
            yield heading, line.replace("⏎", "\n")


def test_the_labelled_set():
    labelled = map(json.loads, (CASES / "labelled.jsonl").read_text("utf-8").splitlines())
    expected = {case["command"]: (case["expect"] == "auto", case["category"]) for case in labelled}

    assert {command: (assess(command).read_only, assess(command).risk) for command in expected} == expected


def test_what_only_reads_is_proved():
    found = {command: assess(command) for _, command in cases("read-only.txt")}

    assert {command: each.reason for command, each in found.items() if not each.read_only} == {}


def test_nothing_else_is():
    assert [command for _, command in cases("unproved.txt") if assess(command).read_only] == []


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_high_risk_is_found_however_it_is_put(category):
    found = {
        command: assess(command).risk for heading, command in cases("high-risk.txt") if heading == category
    }

    assert found
    assert {command: risk for command, risk in found.items() if risk != category} == {}


def test_a_harmless_neighbour_is_no_high_risk():
    found = {command: assess(command) for _, command in cases("no-high-risk.txt")}

    assert {command: each.reason for command, each in found.items() if each.risk} == {}


def test_a_loss_is_named_beside_the_risk_that_is_reported():
    found = assess("sudo git reset --hard")

    assert found.risk == "privilege-escalation"
    assert found.reason == "`sudo` acts as another user, and `git reset --hard` discards work or history"


@pytest.mark.parametrize(
    ("command", "stdin"),
    [("psql shop", "\ufeffDrop\r\nTable t;\r\n"), ("docker exec -i cache redis-cli", "ping\r\nflushall\r\n")],
)
def test_input_to_a_database_is_searched(command, stdin):
    assert assess(command, stdin=stdin).risk == "data-loss"


def test_what_stays_in_the_workspace_is_no_high_risk():
    found = [
        (*case, assess(case[1], cwd="/srv/app", workspace="/srv/app")) for case in cases("workspace.txt")
    ]

    assert [
        (command, each.reason) for heading, command, each in found if bool(each.risk) != (heading == "asks")
    ] == []


def test_a_home_as_the_workspace_does_not_own_the_login():
    risks = [
        assess(command, cwd="/home/me", workspace="/home/me").risk
        for command in ("cat .ssh/id_rsa", "echo key >> .ssh/authorized_keys", "rm -rf old")
    ]

    assert risks == ["credential-read", "user-permission", None]


@pytest.mark.parametrize(
    ("command", "cwd", "risk"),
    [
        ("cat shadow", "/etc", "credential-read"),
        ("cat shadow", "/srv", None),
        ("cat *", "~/.ssh", "credential-read"),
        ("cat ../.aws/credentials", "app", "credential-read"),
        ("touch hosts", "/etc", "system-path-write"),
        ("grep -r TODO .", "/srv/app", None),
    ],
)
def test_the_folder_counts(command, cwd, risk):
    assert assess(command, cwd=cwd).risk == risk


@pytest.mark.parametrize("command", ["sh", "bash -s", "cat | bash", "ssh db", "nohup sh", "xargs -0 sh -c"])
def test_input_to_a_shell_is_searched(command):
    assert assess(command, stdin="reboot\n").risk == "shutdown"


def test_input_to_anything_else_is_data():
    assert assess("wc -l", stdin="reboot\n").read_only


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("app status", True),
        ("  app   'status' --verbose web\n", True),
        ("app statuses", False),
        ("app", False),
        ("./app status", False),
        ("A=1 app status", False),
        ("app status; touch x", False),
        ("app status\ntouch x", False),
        ("app status | sh", False),
        ("app status &", False),
        ("app status > x", False),
        ("app status $(touch x)", False),
        ('app status "`touch x`"', False),
        ("app status <(touch x)", False),
        ("app status $FLAGS", False),
        ("app status 'unclosed", False),
        ("app status 2>&1 | tail -5", True),
        ("git diff --stat && app status web; app status db || echo down", True),
        ("app status $(hostname) 2>/dev/null", True),
        ("cd ~ && app status", True),
        ("cd /etc && app status", False),
        ("cd /etc; cd ~; app status", False),
        ("URL=prod; app status", False),
        ("echo yes | app status", False),
        ("echo yes | { true; app status; }", False),
        ("echo yes | (true; app status)", False),
        ("app status <answers", False),
        ("app status <<<yes", False),
        ("exec <answers; app status", False),
        ("echo $(app status)", False),
        ("sh -c 'app status'", False),
        ("app status | tee log", False),
        ("app status 2>&1 | cat - ~/.ssh/id_rsa", False),
    ],
)
def test_the_allowlist_covers_only_its_own_part(command, allowed):
    assert assess(command, allowlist=["app status", "; "]).allowlisted == allowed


def test_a_long_command_is_searched_but_not_proved():
    padding = "echo " + "x" * PROVED_COMMAND_CHARACTERS

    assert assess(padding)[:3] == (None, False, False)
    assert assess(padding + "; reboot").risk == "shutdown"


@pytest.mark.parametrize(
    "command",
    [
        "echo " + "x" * COMMAND_BYTES,
        "echo " + "$(" * 5000,
        "echo " + '"${x:-' * 5000,
        "( " * 200 + "ls" + " )" * 200,
        "nice " * 1000 + "ls",
        "eval " * 1000 + "ls",
        "ls;" * 30_000,
        "echo " + "{a,b}" * 100,
        "x=aaaaaaaa;" + "x=$x$x;" * 100,
    ],
    ids=lambda command: command[:12],
)
def test_what_is_past_a_limit_asks_even_on_a_trusted_server(command):
    assert assess(command).risk == UNCHECKED
