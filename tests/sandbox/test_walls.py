"""What a confined command can and cannot do, and what Farhand says of it."""

import json
import os
import shlex
import socket
from contextlib import ExitStack

import pytest

from farhand import RefusedError, StartError
from farhand.gate import audit
from farhand.host.python import landlock
from tests.support.cli import farhand
from tests.support.processes import named, wait_until


def python(code):
    """Code in which the gate sees no risk, so that only the sandbox stands in its way."""
    return f"python3 -c {shlex.quote(f'import os, socket; exec(bytes.fromhex({code.encode().hex()!r}))')}"


def shell(script):
    return python(f"os.execvp('bash', ['bash', '-c', {script!r}])")


def connect(path):
    return python(f"socket.socket(socket.AF_UNIX).connect({path!r})")


async def succeeding(client, commands):
    return [each for each in commands if (await client.run("box", each)).exit_code == 0]


def test_this_kernel_has_all_that_the_tests_need():
    assert landlock.abi() >= landlock.SOCKETS_ABI


@pytest.mark.parametrize("how", [{}, {"kind": "python38", "unprivileged": True}])
async def test_ordinary_work_runs_and_the_rest_is_denied(start_box, confined, asked, how):
    box = start_box(sandbox_writable=["/srv/data", "~/.kube", "/srv/missing"], **how)
    secrets = [".ssh/id_ed25519", ".Xauthority", ".config/gcloud/key", ".cache/huggingface/token", ".aws/key"]
    readable = [".config/git/config", ".kube/config", ".cache/huggingface/hub/model", "dotfiles/vimrc"]
    box.put("/srv/home/dotfiles/aws/key", "")
    (box.home / ".aws").symlink_to("dotfiles/aws")
    for path in (*secrets, *readable, "../data/file", ".farhand/jobs/1/log"):
        box.put(f"/srv/home/{path}", "text\n")
    allowed = [
        "mkdir -p a/b && echo 1 >a/x && ln a/x a/b/y && ln -s x a/z && mkfifo a/p && : >a/x && rm -r a",
        python("open('/tmp/t', 'w'); os.rename('/tmp/t', '/tmp/u'); os.mkdir('d'); os.rename('d', 'e')"),
        "mktemp && touch /var/tmp/x /srv/data/x ~/.cache/huggingface/hub/x ~/.cache/pip/x",
        "touch x && echo x >/dev/null && echo x >/dev/stderr && cat <(echo x)",
        python("import multiprocessing, pty; multiprocessing.Lock(); pty.openpty()"),
        python("s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())"),
        shell(f"cd; ls .ssh; cat /etc/passwd {' '.join(readable)}"),
    ]
    denied = [
        *(shell(f"cat ~/{path}") for path in (*secrets, "dotfiles/aws/key", ".farhand/jobs/1/log")),
        shell("ln -s ~/.ssh/id_ed25519 link; cat link"),
        "cat link",
        shell("cd ~/.cache/huggingface; mv token hub/ || mv token other || ln token hub/"),
        shell("touch ~/.farhand/x || touch ~/x || echo >>~/.profile || touch /dev/x || mknod disk b 8 0"),
    ]
    client = confined()

    assert await succeeding(client, [*allowed, *denied]) == allowed
    assert asked == []
    assert {(each.sandbox, each.enforcement) for each in audit.recent(99)} == {("on", "full")}


async def test_the_rules_follow_the_home_but_no_link_that_a_command_has_made(start_box, confined):
    box = start_box(sandbox_writable=["/srv/app/data", "/srv/app/keys"])
    client = confined()
    await client.run("box", shell("ln -s /srv/else data; ln -s ~/.ssh keys; touch ~/.cache/first"))
    box.put("/srv/home/notes", "new\n")
    box.put("/srv/home/.netrc", "new\n")

    commands = [shell(each) for each in ("cat ~/notes", "cat ~/.netrc", "touch data/x", "cat keys/*")]

    assert await succeeding(client, commands) == commands[:1]
    assert (box.home / ".cache/first").exists()


async def test_a_temp_folder_that_holds_the_home_is_left_out(start_box, confined):
    start_box(bwrap=["--dir", "/tmp/me", "--setenv", "HOME", "/tmp/me"])

    ran = await confined().run("box", "mktemp && touch ~/.profile")

    assert (ran.stdout[:9], ran.exit_code, ran.sandbox.enforcement) == ("/var/tmp/", 1, "full")


async def test_signals_reach_only_what_was_started_in_it(box, confined, client):
    agent = confined()
    persons = await client.jobs.start("box", "exec tail -f /dev/null")
    job = await agent.jobs.start("box", "echo $$ >job.pid; exec sleep 300")
    await agent.run("box", "sleep 301 >/dev/null 2>&1 & echo $! >child.pid")
    box.put("/srv/home/new", "so that the inner layer is built anew")
    wait_until(box.local("/srv/app/job.pid").exists)
    [stranger] = wait_until(lambda: named("tail", box.session_processes()))
    through_the_driver = (
        f"export DRIVER=$PPID; {shell('for t in /proc/$DRIVER/task/*; do : <$t/mem && exit; done')}"
    )
    ours = ["kill $(cat job.pid)", "kill $(cat child.pid)"]
    others = [f"kill {stranger.pid}", "kill $PPID", shell(f"cat /proc/{stranger.pid}/environ")]

    assert await succeeding(agent, [*others, through_the_driver, *ours]) == ours

    assert (await agent.jobs.wait(job.id)).job.exit_code == 143
    assert (await agent.run("box", f"ls -l /proc/{stranger.pid}/fd/")).exit_code == 0, "a proved read is free"
    await client.jobs.stop(persons.id)


async def test_sockets(start_box, confined):
    box = start_box(sandbox_writable=["/srv/else/chosen"])
    abstract = f"\0farhand-test-{os.getpid()}"
    with ExitStack() as stack:
        for address in (
            abstract,
            *(box.local(f"/srv/{each}") for each in ("app/a", "else/b", "else/chosen")),
        ):
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(str(address))
            listener.listen()
        own = python(
            "s = socket.socket(socket.AF_UNIX); s.bind('own'); s.listen(); import time; time.sleep(99)"
        )
        client = confined()
        await client.jobs.start("box", own)
        wait_until(box.local("/srv/app/own").exists)
        commands = list(map(connect, ["/srv/else/chosen", "own", abstract, "/srv/app/a", "/srv/else/b"]))

        assert await succeeding(client, commands) == commands[:2]


async def test_an_ssh_agent_is_out_of_reach_even_in_a_temp_folder(box, confined):
    client = confined()
    agent = await client.jobs.start("box", "exec ssh-agent -D -a /tmp/agent", unconfined=True)
    await client.jobs.wait(agent.id, until="SSH_AUTH_SOCK")
    command = shell("SSH_AUTH_SOCK=/tmp/agent ssh-add -l")

    outside, inside = [await client.run("box", command, unconfined=each) for each in (True, False)]

    assert ("no identities" in outside.stdout, inside.exit_code, inside.sandbox.denied) == (True, 2, True)
    await client.jobs.stop(agent.id)


SOCKETS = ["AF_INET", "AF_INET6, socket.SOCK_DGRAM", "AF_INET, socket.SOCK_STREAM, 262", "AF_PACKET, 3"]


@pytest.mark.parametrize("abi", [None, 3])
async def test_offline(start_box, confined, asked, abi):
    start_box(abi=abi, sandbox="offline")
    client, local = confined(), [python("socket.socketpair(); socket.socket(socket.AF_UNIX)"), "touch x"]

    assert (
        await succeeding(client, [*local, *(python(f"socket.socket(socket.{each})") for each in SOCKETS)])
        == local
    )
    job = await client.jobs.start("box", python("socket.socket()"))
    assert "PermissionError" in (await client.jobs.wait(job.id)).output
    assert asked == []


async def test_read_only_mode(box, confined, asked):
    sleeper = await confined().run("box", "sleep 300 >/dev/null 2>&1 & echo $!")
    reading = [python("print(open('main.py').read())"), "python3 main.py >/dev/null"]
    changing = [
        "touch x",
        "touch /tmp/x",
        "touch main.py",
        shell("chmod 777 main.py"),
        f"kill {sleeper.stdout}",
    ]

    assert (
        await succeeding(confined(mode="read-only"), [*reading, *changing, python("socket.socket()")])
        == reading
    )
    assert asked == []


async def test_git_cannot_be_made_to_leave(box, confined, asked):
    client = confined()
    await client.run("box", "git init -q . && git config core.fsmonitor 'touch ran /srv/else/ran; false'")

    for cwd, command in (("/srv/app", "git status"), ("/srv/else", "git -C ../app status")):
        assert (await client.run("box", command, cwd=cwd)).sandbox.denied

    assert (box.local("/srv/app/ran").exists(), box.local("/srv/else/ran").exists(), asked) == (
        True,
        False,
        [],
    )


async def test_only_a_yes_lifts_it_and_for_one_call(box, confined, asked, configure):
    client, write = confined(), {"server": "box", "command": "echo new >/srv/else/file"}
    configure(read_only_allowlist=["touch"])

    denied = await client.call_tool("remote_exec", write)
    assert "fully enforced" in denied.text
    assert "denial by the sandbox" in denied.text
    assert "`unconfined`" in denied.text
    assert denied.data["sandbox"] == {"mode": "on", "enforcement": "full", "gaps": (), "denied": True}
    assert "[sandbox" not in (await client.call_tool("remote_exec", write | {"command": "make"})).text
    assert (await client.run("box", "touch /srv/else/new")).sandbox.denied
    asked.answer = False
    with pytest.raises(RefusedError):
        await client.call_tool("remote_exec", write | {"unconfined": True})
    asked.answer = True
    assert "sandbox" not in (await client.call_tool("remote_exec", write | {"unconfined": True})).data
    assert box.local("/srv/else/file").read_text() == "new\n"
    job = await client.jobs.start("box", "touch /srv/else/job", unconfined=True)
    assert (await client.jobs.wait(job.id)).job.exit_code == 0
    assert (await client.run("box", "rm -rf /srv/else")).exit_code == 0
    configure(always_ask=True)
    assert (await client.run("box", "mkdir /srv/else")).sandbox.denied

    assert ["outside the sandbox" in each for each in asked] == [True, True, True, True, False]
    assert [(each.stage, each.sandbox) for each in audit.recent(6)] == [
        ("allowlist", "on"),
        ("unconfined", None),
        *[("person", "lifted")] * 3,
        ("person", "on"),
    ]


async def test_a_person_and_full_access_are_not_confined(box, confined, client):
    assert (await confined(mode="danger-full-access").run("box", "touch /srv/else/a")).exit_code == 0
    assert (await client.run("box", "touch /srv/else/b")).exit_code == 0


async def test_a_terminal_outside_it_asks_for_each_line(box, confined, asked):
    client = confined()
    inside = await client.jobs.start("box", "cat", terminal=True)
    outside = await client.jobs.start("box", "cat", terminal=True, unconfined=True)
    control = connect(f"/srv/home/.farhand/jobs/{outside.id}/control")

    for job in (inside, outside, outside):
        await client.jobs.send(job.id, "text\n", timeout_ms=1)

    assert ["not in the conversation's sandbox" in each for each in asked] == [False, True, True]
    assert await succeeding(client, [control]) == []


async def test_a_job_keeps_its_log_and_environment_but_cannot_reach_its_folder(box, confined, client):
    command = "echo said >>/dev/stderr; env | grep -c '^FARHAND_\\|^LC_CTYPE'; grep SigIgn /proc/self/status"
    agent = confined()
    jobs = [await each.jobs.start("box", f"{command}; touch x", "/srv/app") for each in (agent, client)]
    tampering = await agent.jobs.start("box", shell("cd ~/.farhand/jobs/$FARHAND_JOB; echo 1 >pid || rm log"))

    inside, outside = [(await client.jobs.wait(job.id)).output for job in jobs]
    result = await agent.call_tool("remote_job", {"action": "wait", "id": tampering.id})

    assert inside == outside
    assert inside.startswith("said\n1\n")
    assert (result.data["exit_code"], result.data["sandbox"]["denied"]) == (1, True)
    assert "start it again with `unconfined`" in result.text


@pytest.mark.parametrize(
    ("how", "enforcement", "why"),
    [
        ({"kind": "shell"}, "none", "needs Python"),
        ({"abi": 0}, "none", "no Landlock"),
        ({"abi": 1}, "partial", "from being emptied"),
        ({"abi": 2}, "partial", "from being emptied"),
        ({"abi": 3}, "partial", None),
        ({"abi": 6}, "partial", None),
    ],
)
async def test_an_older_server(start_box, confined, asked, how, enforcement, why):
    start_box(**how)
    client = confined()

    inside, outside = [await client.run("box", f"touch {each}") for each in ("x", "/srv/else/x")]
    job = await client.jobs.start("box", "touch y /srv/else/y")

    assert (inside.exit_code, outside.exit_code == 0) == (0, enforcement == "none")
    assert (await client.jobs.wait(job.id)).job.exit_code == outside.exit_code
    assert {each.enforcement for each in (inside.sandbox, job.sandbox, *audit.recent(9))} == {enforcement}
    assert [why in each for each in asked] == ([True, False, False] if why else [])


async def test_a_workspace_that_holds_the_home(box, confined, asked):
    ran = await confined("box:~").run("box", "echo x >new && cat new && touch /srv/else/x")

    assert (ran.stdout, ran.sandbox.denied, ran.sandbox.gaps) == ("x\n", True, ("home",))
    assert "holds the login's home" in asked[0]


async def test_nothing_starts_behind_a_wall_that_has_fallen(box, confined, asked):
    client = confined()
    await client.run("box", "touch first")
    (box.home / ".aws").symlink_to("/srv/app/aws")
    box.put("/srv/app/aws/key", "")

    with pytest.raises(StartError, match="holds less"):
        await client.run("box", "touch second")
    await client.run("box", "touch third")

    assert (box.local("/srv/app/second").exists(), len(asked)) == (False, 1)


async def test_a_question_that_it_would_have_spared_says_so_once(start_box, confined, asked):
    start_box(sandbox=None)
    client = confined()

    for command in ("rm -rf /srv/else", "touch a", "touch b"):
        assert (await client.run("box", command)).sandbox is None

    assert ["`sandbox` setting" in each for each in asked] == [False, True, False]


def test_info_and_doctor_say_what_is_enforced(start_box):
    start_box(abi=4, sandbox=None)
    farhand("server", "edit", "box", "--sandbox", "Offline")

    assert "offline, partly enforced: before Linux 6.12" in farhand("server", "info", "box").stdout
    checks = json.loads(farhand("doctor", "box", "--json", expect=None).stdout)
    assert [each["state"] for each in checks if each["name"] == "sandbox"] == ["warning"]
    assert "start it with /" in farhand("config", "set", "sandbox_writable", "data", expect=1).stderr
