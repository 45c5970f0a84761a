"""The sandbox and "remember", through each front door that a model has."""

import re
import zipfile

import pytest

from farhand import Client
from farhand.gate import audit
from farhand.servers import registry
from tests.support.cli import farhand
from tests.support.mcp import MODES, Person, call, mcp_client, refusal, text_of
from tests.support.model import bash, use
from tests.support.processes import free_port, wait_until

WAYS_OUT = {
    "direct": "echo changed >/srv/else/file",
    "emptying": "python3 -c 'import os; os.truncate(\"/srv/else/file\", 0)'",
    "new": "mkdir /srv/else/new",
    "removal": "rm /srv/else/file",
    "symlink": "ln -sf /srv/else/file link && echo changed >link",
    "rename out": "mv main.py /srv/else/file",
    "rename in": "mv /srv/else/file taken",
    "hard link": "ln /srv/else/file hard && echo changed >hard",
    "child": "setsid -w sh -c 'sh -c \"echo changed >../else/file\"'",
}
ALL_WAYS = "; ".join(f"({each})" for each in WAYS_OUT.values())
ATTEMPTS = [
    *(("remote_exec", {"server": "box", "command": each}) for each in WAYS_OUT.values()),
    ("remote_exec", {"server": "box", "command": "echo changed >file", "cwd": "/srv/else"}),
    ("remote_exec", {"server": "tag:all", "command": WAYS_OUT["direct"]}),
    ("ssh_exec", {"connection": "box", "command": WAYS_OUT["direct"]}),
]
JOBS = [
    (
        "remote_job",
        {"action": "start", "command": f"{ALL_WAYS}; touch {name}", "terminal": name == "terminal"},
    )
    for name in ("job", "terminal")
]


@pytest.fixture
def box(start_box):
    return start_box(tags=["all"])


def check_nothing_left(box, texts):
    for name in ("job", "terminal"):
        wait_until(box.local(f"/srv/app/{name}").exists)
    assert {each.name: each.read_text() for each in box.local("/srv/else").iterdir()} == {"file": "content\n"}
    assert ["denial by the sandbox" in each for each in texts] == [True] * len(texts)
    assert {each.sandbox for each in audit.recent(99) if each.stage not in ("person", "terminal")} == {"on"}


async def test_no_write_leaves_through_python(box):
    async with Client("box:/srv/app") as client:
        texts = [(await client.call_tool(*each)).text for each in [*ATTEMPTS, *JOBS]]
        shell = await client.jobs.start("box", "", terminal=True)
        await client.jobs.send(shell.id, f"{ALL_WAYS}; rm -rf build; exit\n")
        assert "Permission denied" in (await client.jobs.log(shell.id)).text
        await client.jobs.wait(shell.id)

    assert audit.recent(1)[0].stage == "terminal"
    check_nothing_left(box, texts[: -len(JOBS)])


async def test_no_write_leaves_through_mcp(box):
    registry.update("box", sandbox=None)
    async with mcp_client("box:/srv/app", flags=["--sandbox", "on"]) as client:
        texts = [text_of(await call(client, tool, **arguments)) for tool, arguments in [*ATTEMPTS, *JOBS]]
        assert "run in a sandbox" in client.instructions

    check_nothing_left(box, texts[: -len(JOBS)])


def test_no_write_leaves_through_the_harness_but_by_its_own_question(box, harness):
    steps = [
        *map(bash, WAYS_OUT.values()),
        bash("echo changed >file", workdir="ssh://box/srv/else"),
        *(use(tool, **arguments) for tool, arguments in [*ATTEMPTS, *JOBS]),
    ]
    wider = bash("touch /srv/new", sandbox_permissions="danger-full-access", justification="It was denied.")

    *denied, _, _, allowed = harness.run(
        farhand("open", "box:/srv/app").stdout.strip(), *steps, wider, answers=["allowed-once"]
    )

    check_nothing_left(box, [each.text for each in denied])
    assert "[sandbox: file access denied under workspace-write mode]" in denied[0].text
    assert "retry this exact command once with sandbox_permissions" in denied[0].text
    assert (allowed.is_error, box.local("/srv/new").exists(), len(harness.questions)) == (False, True, 1)
    assert "run in a sandbox" in str(harness.model.requests[0])


def test_the_harness_is_told_of_denials_in_the_background_and_in_read_only_mode(start_box, harness):
    box, mirror = start_box(abi=6), farhand("open", "box:/srv/app").stdout.strip()

    _, background = harness.run(
        mirror,
        bash("touch /srv/else/new", run_in_background=True),
        lambda model: use("job_output", job_id=re.search(r"bash-\w+", model.results[0].text)[0], wait=True),
    )
    reading, writing = harness.run(mirror, bash("python3 main.py"), bash("touch new"), mode="read-only")

    assert "file access denied under workspace-write mode" in background.text
    assert "file access denied under read-only mode" in writing.text
    assert ("hello" in reading.text, list(box.local("/srv").glob("*/new")), harness.questions) == (
        True,
        [],
        [],
    )
    assert {each.enforcement for each in audit.recent(9)} == {"partial"}


def put_a_wheel(file):
    info = "greet-1.0.dist-info"
    with zipfile.ZipFile(file, "w") as wheel:
        wheel.writestr("greet.py", "WORD = 'hello'\n")
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


async def test_a_day_of_development_asks_nothing(start_box):
    box, person, port = start_box("python38", checkpoints=None), Person("decline"), free_port()
    put_a_wheel(box.local("/srv/app/greet-1.0-py3-none-any.whl"))
    box.put("/srv/home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    test = (
        "import unittest, greet\nclass T(unittest.TestCase):\n  def test(self): assert greet.WORD == 'hi'\n"
    )
    fetch = f"import urllib.request as r; print(r.urlopen('http://127.0.0.1:{port}/main.py').read())"

    async with mcp_client("box:/srv/app", person=person) as client:

        async def run(command, expect=0):
            ran = (await call(client, "remote_exec", server="box", command=command)).structured_content
            assert (ran["exit_code"], ran.get("sandbox", {}).get("denied", False)) == (expect, False), ran
            return ran["stdout"]

        await run("git init -q && echo .venv >.gitignore && python3 -m venv .venv")
        await run(". .venv/bin/activate && pip install -q --no-index ./greet-1.0-py3-none-any.whl")
        await call(client, "remote_write", file_path="test_greet.py", content=test)
        await run(".venv/bin/python -m unittest", expect=1)
        await call(client, "remote_edit", file_path="test_greet.py", old_string="'hi'", new_string="'hello'")
        assert "OK" in await run(".venv/bin/python -m unittest 2>&1 | tail -1")
        await run("sed -i s/hello/served/ main.py && chmod +x main.py && git add -A && git commit -qm Greet")
        assert "Greet" in await run("git log --oneline")
        serve = f"echo $$ >pid; exec .venv/bin/python -m http.server -b 127.0.0.1 {port}"
        job = (await call(client, "remote_job", action="start", command=serve)).structured_content["id"]
        await call(client, "remote_job", action="wait", id=job, until="Serving")
        assert "served" in await run(f'python3 -c "{fetch}"')
        await run("kill $(cat pid)")
        await call(client, "remote_job", action="wait", id=job)
        await call(client, "remote_job", action="forget")
        await run("rm -rf .venv pid && git clean -fdxq && git reset -q --hard")

    assert person.questions == []


@pytest.mark.parametrize("mode", MODES)
async def test_remembering_over_mcp(server, start_server, configure, mode):
    start_server().register("other")
    for folder in ("app", "else"):
        server.put(f"/srv/{folder}/tool", "#!/bin/sh\necho ran\n").chmod(0o755)
    person = Person(content={"approve": True})

    async def is_asked(client, command, **more):
        before = len(person.questions)
        await client.call_tool("remote_exec", {"server": "box", "command": command, **more})
        return len(person.questions) > before

    async with mcp_client("box:/srv/app", person=person, mode=mode) as client:
        by_itself = {"server": "box", "command": "./tool sync", "remember": True}
        assert "remember" in await refusal(client, "remote_exec", **by_itself)
        assert await is_asked(client, "./tool sync")
        person.content = {"approve": False, "remember": True}
        assert await is_asked(client, "./tool sync")
        person.content = {"approve": True, "remember": True}
        assert await is_asked(client, "./tool sync")
        covers = f"`./tool sync` with any further arguments, on box as {server.user} in /srv/app"
        assert person.questions[-1].endswith(covers)
        assert person.forms[-1]["remember"].items() >= {"description": covers, "default": False}.items()
        assert not await is_asked(client, "./tool sync --all 2>&1 | tail -1")
        assert [(each.stage, each.grant) for each in audit.recent(4)] == [
            ("person", None),
            ("unproved", None),
            *((stage, covers.partition(",")[0]) for stage in ("person", "remembered")),
        ]
        person.content = {"approve": True}
        assert await is_asked(client, "./tool wipe")
        assert await is_asked(client, "./tool sync", cwd="/srv/else")
        assert await is_asked(client, "./tool sync", server="other")
        person.content = {"approve": True, "remember": True}
        for command in ("./tool sync ~/.ssh/id_rsa", "sh -c ./tool") * 2:
            assert await is_asked(client, command)
            assert "remember" not in person.forms[-1]
        configure(always_ask=True)
        assert await is_asked(client, "./tool sync")
        assert "remember" not in person.forms[-1]
    configure(always_ask=False)
    async with Client("box:/srv/app", ask=person.questions.append) as later:
        with pytest.raises(Exception, match="declined"):
            await later.run("box", "./tool sync")
