"""Jobs on a real pseudo-terminal: what they show, who may type, and what is recorded."""

import json
import re

import pytest

from farhand import Client, InputError, JobError, NotApprovedError, RefusedError
from farhand.jobs.records import Secrets
from farhand.servers import registry
from tests.host.far import until
from tests.jobs.watching import folder_of, processes_of
from tests.ssh.terminal import Terminal
from tests.support.cli import farhand
from tests.support.processes import named


async def shell(agent, server="box"):
    job = await agent.jobs.start(server, "PS1='ready> ' bash --norc", terminal=True)
    assert (await agent.jobs.wait(job.id, "ready> $")).matched
    return job.id


async def typed(agent, job_id, text, until):
    """All that it shows up to that pattern, however slow the machine is."""
    news = await agent.jobs.send(job_id, text)
    return news.output + (
        "" if re.search(until, news.output) else (await agent.jobs.wait(job_id, until)).output
    )


@pytest.mark.parametrize("kind", ["python", "python38"])
async def test_a_shell_outlives_farhand_and_takes_control_keys(start_server, kind):
    server = start_server(kind).register()
    server.put("/srv/home/.profile", "greet() { echo hello; }\n")
    async with Client(gated=False) as first:
        job = await first.jobs.start("box", "", "/srv", terminal=True)
        greeting = await first.jobs.start("box", "greet; stty size; echo $TERM; test -t 0", terminal=True)
        news = await first.jobs.wait(greeting.id)
        assert (news.output, news.job.exit_code) == ("hello\n40 120\nxterm-256color\n", 0)

    async with Client(gated=False) as client:
        assert "\n/srv é漢\n" in await typed(client, job.id, "echo $PWD é漢\n", "/srv é")
        await client.jobs.send(job.id, "tail -f /dev/null\n")
        await until(lambda: named("tail", processes_of(server, job)))
        assert "[130]" in await typed(client, job.id, "\x03", r"\^C") + await typed(
            client, job.id, "echo [$?]\n", r"\[\d"
        )
        await client.jobs.send(job.id, "exit 5\n")
        assert (await client.jobs.wait(job.id)).job.exit_code == 5
        with pytest.raises(JobError, match=r"exit code 5. Its terminal is closed"):
            await client.jobs.send(job.id, "ls\n")
        await client.jobs.forget()
    assert not processes_of(server, job)
    assert Secrets.load().of_job == {}


async def test_a_full_screen_program_is_given_as_its_screen(server, agent):
    server.put("/srv/home/long", "".join(f"line {number}\n" for number in range(1, 200)))
    job_id = await shell(agent)

    await typed(agent, job_id, "less long\n", "line 39")
    page = await agent.jobs.send(job_id, " ")
    assert page.is_screen
    assert page.output.split("\n") == [*(f"line {number}" for number in range(40, 79)), ":"]
    after = await agent.jobs.send(job_id, "q")
    assert (after.is_screen, after.output.strip()) == (False, "ready>")

    long_line = "echo " + "word " * 60 + "end"
    assert (await typed(agent, job_id, f"{long_line}\n", "ready> $")).split("\n")[:2] == [
        long_line,
        long_line[5:],
    ]
    await agent.jobs.stop(job_id)
    assert not named("bash", server.session_processes())


async def test_without_python_a_terminal_is_refused_by_name(start_server, client):
    start_server("busybox").register()
    with pytest.raises(JobError, match=r"A terminal needs Python 3.8 or newer on box"):
        await client.jobs.start("box", "", terminal=True)
    job = await client.jobs.start("box", "true")
    with pytest.raises(JobError, match="has no terminal"):
        await client.jobs.send(job.id, "y\n")
    assert [each.id for each in await client.jobs.list()] == [job.id]


async def test_no_proof_and_no_allowlist_opens_a_terminal(server, configure):
    configure(read_only_allowlist=["top"])
    async with Client() as agent:
        for command in ("less /etc/hosts", "top", ""):
            with pytest.raises(NotApprovedError, match="it opens a terminal"):
                await agent.jobs.start("box", command, terminal=True)
        registry.update("box", trusted=True)
        assert (await agent.jobs.start("box", "less /etc/hosts", terminal=True)).note is None
        with pytest.raises(NotApprovedError, match="privilege-escalation"):
            await agent.jobs.start("box", "sudo less /etc/hosts", terminal=True)


async def test_each_line_is_recorded_and_only_a_high_risk_asks(server, agent, asked):
    kept = server.put("/srv/data/file", "")
    job_id = await shell(agent)
    asked.answer = False

    await typed(agent, job_id, "touch made\n", "ready> $")
    await agent.jobs.send(job_id, "r")
    await agent.jobs.send(job_id, "m -rf /srv/data")
    with pytest.raises(NotApprovedError):
        await agent.jobs.send(job_id, "\n")
    await typed(agent, job_id, "\x03", "ready> $")

    assert kept.exists()
    assert (server.home / "made").exists()
    assert len(asked) == 2
    assert "recursive-delete" in asked[1]
    assert "): rm -rf /srv/data\\n" in asked[1]
    assert [(each.command.partition("): ")[2], each.stage, each.outcome) for each in agent.audit()[1:5]] == [
        ("touch made\n", "terminal", "done"),
        ("r", "terminal", "done"),
        ("rm -rf /srv/data", "terminal", "done"),
        ("rm -rf /srv/data\n", "high-risk", "declined"),
    ]
    registry.update("box", always_ask=True)
    with pytest.raises(NotApprovedError):
        await agent.jobs.send(job_id, "l")
    with pytest.raises(InputError, match="Over 10000 characters"):
        await agent.jobs.send(job_id, "x" * 10_001)


async def test_what_is_not_echoed_is_not_recorded(server, agent, isolated):
    server.put("/srv/home/raw.py", "import sys, tty; tty.setraw(0); print('key:'); sys.stdin.read(8)")
    job_id = await shell(agent)

    await typed(agent, job_id, "read -sp Pass''word: secret; echo got ${#secret}\n", "Password:")
    await agent.jobs.send(job_id, "hun")
    assert "got 7" in await typed(agent, job_id, "ter2\n", "got")
    await typed(agent, job_id, "python3 raw.py; stty sane\n", "key:")
    await typed(agent, job_id, "hunter3\n", "ready> $")

    await typed(agent, job_id, "python3 raw.py; stty sane; cat\n", "key:")
    await agent.jobs.send(job_id, "hunter44")  # with no Enter, so it still counts as the line's start
    await agent.jobs.send(job_id, "\n")

    stored = (isolated / "farhand/audit.jsonl").read_text()
    assert "hun" not in stored
    assert "ter2" not in stored
    assert stored.count("[not shown]") == 5
    assert "python3 raw.py" in stored


async def test_another_conversation_asks_first_and_is_judged_under_its_own_mode(server, agent, asked):
    job_id = await shell(agent)
    async with Client(mode="read-only", ask=asked) as reader:
        with pytest.raises(RefusedError, match="read-only mode"):
            await reader.jobs.send(job_id, "ls\n")
    async with Client(mode="danger-full-access", ask=asked) as other:
        for _ in range(2):
            await other.jobs.send(job_id, "ls\n")
    assert ["another conversation" in each for each in asked] == [False, True]


async def test_a_person_attaches_and_their_typing_is_never_recorded(server, agent, asked, isolated):
    job_id = await shell(agent)

    with Terminal("job", "attach", job_id) as terminal:
        terminal.answer("ready> ", "echo my-own-$((6 * 7)); stty size")
        terminal.answer("40 200", "\x1d")
        assert "my-own-42" in terminal.finish()
        assert "running" in terminal.screen()

    assert "my-own" not in (isolated / "farhand/audit.jsonl").read_text()
    assert agent.audit(1)[0].command.startswith(f"attach to job {job_id}")
    assert "40 120" in await typed(agent, job_id, "stty size\n", "40 120")
    assert "typed last" in asked[-1]
    with Terminal("job", "attach", job_id) as terminal:
        terminal.answer("ready> ", "exit 3")
        assert "exit code 3" in terminal.finish()
    assert "needs a terminal" in farhand("job", "attach", job_id, expect=1).stderr


async def test_keys_that_were_judged_before_someone_else_typed_are_not_typed(server, client):
    job_id = await shell(client)

    async def type_first(question):
        await client.jobs.send(job_id, "rm -rf ")
        return True

    async with Client(ask=type_first) as agent:
        with pytest.raises(JobError, match="Nothing was typed"):
            await agent.jobs.send(job_id, "/srv\n")
    assert "rm -rf" not in repr(client.audit()[1].command)


async def test_the_secret_is_not_on_the_server_and_nothing_is_typed_without_it(server, client):
    job_id = await shell(client)
    [job], secret = await client.jobs.list(), Secrets.load().of_job[job_id]
    files = [each.read_bytes() for each in folder_of(server, job).iterdir() if each.is_file()]
    seen = [(each.cmdline(), each.environ()) for each in server.session_processes()]
    assert secret not in repr([files, seen, job, json.loads(farhand("job", "list", "--json").stdout)])

    with Secrets.editing() as stored:
        stored.of_job[job_id] = "a guess"
    with pytest.raises(JobError, match="cannot be reached"):
        await client.jobs.send(job_id, "touch made\n")


async def test_as_another_user_every_line_asks(start_machine, agent, asked):
    start_machine()
    as_root, own = await shell(agent, "root@box"), await shell(agent)
    asked.clear()

    for _ in range(2):
        await agent.jobs.send(as_root, "true\n")
    await agent.jobs.send(own, "true\n")
    await typed(agent, own, "sudo -i\n", "root@")
    await agent.jobs.send(own, "true\n")

    assert ["types into a terminal as root" in each for each in asked] == [True, True, False, True]
