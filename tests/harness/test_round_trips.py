"""A step's cost in round trips, counted; and that saving them never costs the truth."""

import json
import sys

import pytest

from farhand.workspace import skills
from tests.support import counting_bridge
from tests.support.cli import farhand
from tests.support.model import bash, use


@pytest.fixture
def trips(harness, isolated, monkeypatch):
    """Gives the round trips made since it was last called."""
    python, log = isolated / "python", isolated / "trips"
    python.write_text(f"#!/bin/sh\nexec {sys.executable} -P {counting_bridge.__file__}\n")
    python.chmod(0o755)
    log.touch()
    monkeypatch.setenv("ROUND_TRIPS", str(log))
    for launch in isolated.glob("dsh/profiles/*/node_modules/dsh-farhand/launch.json"):
        launch.write_text(json.dumps({**json.loads(launch.read_text()), "python": str(python)}))
    with log.open() as lines:
        yield lambda: lines.read().split()


@pytest.mark.parametrize(("kind", "most"), [("python", 1), ("shell", 2)])
def test_a_step_takes_few_round_trips(harness, start_server, trips, kind, most):
    start_server(kind).register().put("/srv/app/src/deep/main.py", "one\n")
    steps = [
        use("read", file_path="src/deep/main.py"),
        use("edit", file_path="src/deep/main.py", old_string="one", new_string="two"),
        use("write", file_path="src/deep/main.py", content="three\n"),
        use("write", file_path="src/new.py", content="four\n"),
        use("grep", pattern="three"),
        use("grep", pattern="three", path="src/deep"),
        use("glob", pattern="*.py"),
        bash("ls"),
        "Done.",
    ]
    counts = []

    results = harness.run(
        farhand("open", "box:/srv/app").stdout.strip(),
        *(lambda _, step=step: counts.append(trips()) or step for step in steps),
    )

    assert not any(result.is_error for result in results)
    opening, *others, command = counts
    assert len(opening) <= 7, counts  # it also looks for skills
    assert {*map(len, others)} == {1}, counts
    assert len(command) == most, counts


def test_skills_are_fetched_together_and_watched_for_nothing(harness, server, mirror, trips):
    for number in range(skills.WATCHED):
        content = f"---\nname: skill-{number}\ndescription: Helps\n---\n"
        server.put(f"/srv/app/.agents/skills/{number}/SKILL.md", content)
    steps, counts = [use("read", file_path="main.py"), bash("ls"), "Done."], []

    harness.run(mirror, *(lambda _, step=step: counts.append(trips()) or step for step in steps))

    assert f"skill-{skills.WATCHED - 1}" in json.dumps(harness.model.requests[0])
    opening, *others = counts
    assert len(opening) <= 9, counts
    assert {*map(len, others)} == {1}, counts


def test_a_step_sees_every_change_made_before_it(harness, server, mirror, trips):
    read = use("read", file_path="main.py")

    def after_writing(path, content):
        return lambda _: server.put(path, content) and read

    *_, same_size, by_command, _, _, deleted = harness.run(
        mirror,
        read,
        after_writing("/srv/app/main.py", "print('HELLO')\n"),
        bash("echo 'Rules from a command.' > AGENTS.md"),
        after_writing("/srv/app/AGENTS.md", "Rules from a colleague."),
        bash("rm main.py"),
        read,
    )

    assert "HELLO" in same_size.text
    assert not by_command.is_error
    assert "not found" in deleted.text
    assert "Rules from a colleague." in json.dumps(harness.model.requests[4])


def test_a_local_step_reaches_no_server(harness, server, project, trips):
    results = harness.run(project, use("write", file_path="a", content="a"), bash("cat a"))

    assert results[1].text == "a"
    assert trips() == []
