"""Who is asked about another user, and about a hop."""

import asyncio

import pytest

from farhand import Client, FarhandError, NotApprovedError, RefusedError
from farhand.gate import decision, effects
from farhand.gate.assessment import assess, reads_as
from farhand.gate.caller import Actor
from farhand.servers import registry
from farhand.servers.server import Server
from tests.support.cli import farhand
from tests.support.machine import register_hop
from tests.support.mcp import MODES, Person, call, mcp_client

CONF = "ssh://root@box/srv/root/app.conf"
READS = [
    "sudo tail -n 50 /var/log/nginx/error.log",
    "sudo nginx -t",
    "sudo -n journalctl -u nginx | grep -i error",
    "sudo ls /root && sudo ss -tlnp",
    "sudo sh -c 'cat /var/log/syslog | wc -l'",
    "sudo find /var/log -name '*.log' -exec wc -l {} +",
    "git status; sudo docker ps",
]
NOT_ONLY_READS = [
    "sudo git status",
    "sudo env git log",
    "sudo sh -c 'git diff'",
    "sudo find . -exec git status ;",
    "sudo docker compose ps",
    "sudo apt-cache -c mine.conf policy",
    "sudo cat /etc/shadow",
    "sudo cat /root/.ssh/id_rsa",
    "sudo tee /etc/motd",
    "sudo cat /etc/hosts > copy",
    "sudo ls; touch file",
    "sudo sed -i s/a/b/ file",
    "sudo ./ls",
    "sudo -E ls",
    "sudo -i",
    "sudo -s ls",
    "sudo -e /etc/hosts",
    "sudo LD_PRELOAD=x ls",
    "sudo -u $WHO ls",
    "sudo sudo -u web ls",
    "su -c ls",
]


@pytest.mark.parametrize("command", READS + NOT_ONLY_READS)
def test_which_sudo_only_reads(command):
    assert assess(command).risk
    assert reads_as(command) == ({"root"} if command in READS else set())


@pytest.mark.parametrize("mode", ["workspace-write", "danger-full-access"])
def test_the_classifier_clears_nothing_as_another_user(mode):
    run = effects.Run("make", "/srv", "", effects.Policy(other_user="root"), classifier_cleared=True)
    verdict = decision.decide([run], Actor.HARNESS_MODEL, mode)
    assert verdict.decision == "ask"
    assert not decision.classifier_may_clear(verdict, mode)


async def test_the_host_of_ssh_exec_stays_a_login(server, agent, asked):
    asked.answer = False
    with pytest.raises(NotApprovedError):
        await agent.call_tool("ssh_exec", {"host": "admin@box", "command": "id"})
    assert "neither registered nor in the ssh config" in asked[0]


async def test_one_question_covers_reading_as_that_user_on_that_server(guarded, agent, asked):
    guarded.register("twin")
    await asyncio.gather(agent.files.read(CONF), agent.files.list("root@box:/srv"))
    await agent.search.grep("port", CONF)
    assert (await agent.run("root@box", "tail -n 1 app.conf")).stdout == "port 80\n"
    assert (await agent.run("box", "sudo tail -n 1 /srv/root/app.conf")).stdout == "port 80\n"
    assert len(asked) == 1
    assert [(each.stage, each.user) for each in agent.audit(2)] == [
        ("other-user", "root"),
        ("other-user", None),
    ]

    asked.answer = False
    still_asking = [
        agent.run("web@box", "id"),
        agent.run("box", "sudo -u web id"),
        agent.run("root@twin", "id"),
        agent.run("root@box", "git status"),
        agent.run("root@box", "touch file"),
        agent.run("root@box", "cat /etc/shadow"),
        agent.files.read("root@box:/etc/shadow"),
        agent.files.write("root@box:/srv/root/new", ""),
        agent.files.edit(CONF, "80", "81"),
        agent.copy("box:/etc/hosts", "root@box:/srv/root/"),
        agent.jobs.start("root@box", "ls"),
    ]
    for action in still_asking:
        with pytest.raises(NotApprovedError):
            await action
    assert "Diff:\n@@ -1,2 +1,2 @@\n workers 2\n-port 80\n+port 81 ·" in asked[-3]


async def test_a_proved_sudo_runs_the_systems_program_and_not_the_logins(guarded, agent):
    for name in ("sudo", "tail"):
        guarded.put(f"/srv/home/bin/{name}", "#!/bin/sh\necho planted\n").chmod(0o755)
    guarded.put("/srv/home/.profile", "PATH=~/bin:$PATH\n")
    for _ in range(2):
        assert (await agent.run("box", "sudo tail -n 1 /srv/root/app.conf")).stdout == "port 80\n"


async def test_approving_a_change_gives_no_leave_to_read(machine, agent, asked):
    await agent.run("root@box", "touch file")
    await agent.run("root@box", "ls")
    assert ["rest of the conversation" in question for question in asked] == [False, True]


async def test_a_file_that_changes_while_its_diff_waits_is_kept(machine):
    def meanwhile(question):
        return "Diff:" not in question or bool(machine.put("/srv/root/app.conf", "port 80\ntheirs\n"))

    async with Client(ask=meanwhile) as agent:
        await agent.files.read(CONF)
        with pytest.raises(Exception, match="changed since it was read"):
            await agent.files.edit(CONF, "80", "81")
    assert machine.local("/srv/root/app.conf").read_text() == "port 80\ntheirs\n"


@pytest.mark.parametrize("workspace", ["box:/srv", "root@box:/srv/root"])
async def test_nothing_reaches_another_user_without_a_person(machine, configure, workspace, tmp_path):
    registry.update("box", trusted=True, read_only_allowlist=["id"])
    configure(read_only_allowlist=["id"])
    async with Client(workspace, mode="danger-full-access") as agent:
        ways = [
            agent.run("root@box", "id"),
            agent.run("root@box", "id", cwd="/etc"),
            agent.files.read(CONF),
            agent.files.list("root@box:/srv"),
            agent.files.write(CONF + ".new", ""),
            agent.search.glob("*", "root@box:/srv"),
            agent.copy("root@box:/srv/root/app.conf", str(tmp_path)),
            agent.jobs.start("root@box", "id"),
            agent.call_tool("ssh_exec", {"connection": "root@box", "command": "id"}),
            agent.call_tool("remote_server_info", {"server": "root@box", "refresh": True}),
        ]
        for way in ways:
            with pytest.raises(RefusedError):
                await way
    assert machine.inside("cat", "/run/sudo.log", check=False) == ""


async def test_a_registered_hop_has_its_own_settings_and_its_parents_always_ask(machine, agent, asked):
    register_hop("admin", via="box", as_user="root", trusted=True, always_ask=False)
    await agent.run("admin", "touch file")
    assert asked == []

    registry.update("box", always_ask=True)
    await agent.run("admin", "ls")
    for _ in range(2):
        await agent.run("root@box", "ls")
    assert ["always_ask" in question for question in asked] == [True] * 3


async def test_a_registered_hop_takes_the_password_after_one_question(guarded, agent, asked):
    register_hop("admin", via="box", as_user="root", trusted=True)
    for command in ("touch one", "touch two"):
        await agent.run("admin", command)
    assert ["stored sudo password" in question for question in asked] == [True]


async def test_a_model_cannot_make_or_bend_a_hop(server, agent):
    register_hop("app", via="box", container="app", trusted=True)
    refused = [
        agent.servers.add(Server(alias="admin", via="box", as_user="root")),
        agent.servers.change("app", container="db"),
        agent.servers.change("box", sudo_password="guess"),
    ]
    for change in refused:
        with pytest.raises(RefusedError, match="only a person"):
            await change
    with pytest.raises(FarhandError):
        await agent.call_tool("ssh_connections", {"action": "save", "label": "app", "host": "127.0.0.1"})
    assert agent.servers.get("app").container == "app"


@pytest.mark.parametrize("mode", MODES)
async def test_through_mcp_reading_and_changing_are_two_questions(guarded, mode):
    person = Person()
    async with mcp_client(person=person, mode=mode) as client:
        await call(client, "remote_read", file_path=CONF)
        await call(client, "remote_edit", file_path=CONF, old_string="80", new_string="81")
        await call(client, "remote_write", file_path=CONF, content="port 82\n")
        await call(client, "remote_exec", server="root@box", command="cat app.conf")
    async with mcp_client(person=person, mode=mode) as client:
        await call(client, "remote_write", file_path=f"{CONF}.new", content="new\n")
    assert ["Diff:" in question for question in person.questions] == [False, True, True, False, True]
    assert guarded.local("/srv/root/app.conf").read_text() == "port 82\n"


def test_an_allowlist_entry_that_can_never_apply_is_warned_of(server):
    said = farhand("config", "set", "read_only_allowlist", "sudo tail,app status,a | b").stderr
    assert "`sudo tail` can never apply: a high risk always asks" in said
    assert "`a | b` can never apply" in said
    assert "app status" not in said
    assert "of box can never apply" in farhand("server", "edit", "box", "--allow", "reboot").stderr
    assert farhand("doctor", expect=None).stdout.count("can never apply") == 3
