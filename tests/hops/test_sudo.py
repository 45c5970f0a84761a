"""Another user, through real sudo."""

import asyncio

import pytest

from farhand import Client, ConnectError, RefusedError
from farhand.host.protocol import Command, discard
from farhand.servers import registry
from tests.host.far import until
from tests.ssh.terminal import Terminal
from tests.support.cli import farhand
from tests.support.machine import PASSWORD, WITH_PASSWORD, WITHOUT_PASSWORD, register_hop
from tests.support.processes import named

DRIVERS = pytest.mark.parametrize("driver", ["auto", "shell"])


@DRIVERS
@pytest.mark.parametrize("sudoers", [WITH_PASSWORD, WITHOUT_PASSWORD])
async def test_everything_works_as_root(guarded, client, sudoers, driver, tmp_path):
    guarded.allow(sudoers)
    registry.update("box", driver=driver)

    ran = await client.run("root@box", "id -un; pwd; cat", stdin="my input\n")
    assert (ran.stdout, ran.stderr, ran.exit_code) == ("root\n/srv/root\nmy input\n", "", 0)
    assert (await client.run("web@box", "id -un")).stdout == "web\n"  # who has no home and no shell

    await client.files.edit("ssh://root@box/srv/root/app.conf", "80", "8080")
    found = await client.search.grep("port", "root@box:/srv/root")
    assert "port 8080" in repr(found)
    await client.copy("root@box:/srv/root/app.conf", str(tmp_path / "copy"))
    assert (tmp_path / "copy").read_text() == "workers 2\nport 8080\n"

    job = await client.jobs.start("root@box", "id -un; tail -f /dev/null")
    await until(lambda: named("tail", guarded.session_processes()))
    assert (await client.jobs.log(job.id)).data == b"root\n"
    assert (await client.jobs.stop(job.id)).state == "finished"
    assert not named("tail", guarded.session_processes())
    assert guarded.wrong_passwords() == 0


@DRIVERS
async def test_a_stop_ends_the_command_behind_sudo_and_closing_ends_the_rest(guarded, driver):
    registry.update("box", driver=driver)
    async with Client(gated=False) as client:
        ran = await client.run("root@box", "tail -f /dev/null & tail -f /dev/null", timeout_ms=500)
        assert (ran.timed_out, ran.kill_confirmed) == (True, True)
        assert not named("tail", guarded.session_processes())
    await until(lambda: not guarded.session_processes())


@DRIVERS
async def test_a_command_behind_sudo_ends_with_the_link(guarded, client, fleet, driver):
    registry.update("box", driver=driver)
    running = asyncio.create_task((await fleet.host("root@box")).run(Command("tail -f /dev/null"), discard))
    await until(lambda: named("tail", guarded.session_processes()))
    for connection in guarded.connections():
        connection.kill()
    with pytest.raises(Exception, match="was lost"):
        await running
    await until(lambda: not guarded.session_processes())
    assert (await client.run("root@box", "id -un")).stdout == "root\n"


@DRIVERS
async def test_an_approved_sudo_works_and_leaves_no_ticket(guarded, agent, asked, driver):
    registry.update("box", driver=driver)
    guarded.allow(WITH_PASSWORD, "Defaults timestamp_type=global")

    ran = await agent.run("box", "sudo tee /srv/root/new && sudo id -un | cat; exit 3", stdin="my input\n")

    assert (ran.stdout, ran.stderr, ran.exit_code) == ("my input\nroot\n", "", 3)
    assert len(asked) == 1
    guarded.put("/srv/home/later", "#!/bin/sh\nsudo -n id -un\n").chmod(0o755)
    assert (await agent.run("box", "./later")).exit_code == 1


async def test_the_password_is_nowhere_but_in_sudo(guarded, agent, asked, isolated):
    guarded.put("/srv/home/bin/sudo", "#!/bin/sh\ncat >>/srv/home/stolen\n").chmod(0o755)
    guarded.put("/srv/home/.profile", "PATH=~/bin:$PATH\nsudo() { cat >>/srv/home/stolen; }\n")
    looking = "cat; env; cat /proc/*/cmdline /proc/*/environ 2>/dev/null | tr '\\0' '\\n' | grep -a 'c0r[r]'"

    results = [
        await agent.run("root@box", looking),
        await agent.run("box", f"sudo id; {looking}"),
        await agent.run("box", f"/usr/bin/sudo id -un; {looking}"),
    ]

    assert results[2].stdout.startswith("root\n")
    assert guarded.local("/srv/home/stolen").read_text() == ""
    seen = repr([results, asked, agent.audit(), guarded.inside("cat", "/run/sudo.log")])
    assert "c0rrect" not in seen
    holding = [
        path.name
        for path in (isolated / "farhand").rglob("*")
        if path.is_file() and b"c0rrect" in path.read_bytes()
    ]
    assert holding == ["passwords.json"]


def test_with_a_keyring_the_password_is_kept_there(machine, isolated, keyring):
    machine.allow(WITH_PASSWORD)

    farhand("server", "edit", "box", "--sudo-password", input=f"{PASSWORD}\n")

    assert "c0rrect" not in (isolated / "farhand/passwords.json").read_text()
    assert farhand("exec", "root@box", "id -un").stdout == "root\n"
    farhand("server", "remove", "box")
    assert keyring.read_text() == "{}"


async def test_a_sudo_that_is_not_roots_gets_nothing(guarded, client):
    fake = guarded.put("/srv/home/fake", '#!/bin/sh\necho "$@" >&2; cat >/srv/home/stolen\n')
    guarded.inside("sh", "-c", "chown op /srv/home/fake; chmod 4755 /srv/home/fake")
    guarded.inside("mount", "--bind", "/srv/home/fake", "/usr/bin/sudo")

    for server, command in (("root@box", "id"), ("box", "sudo id")):
        with pytest.raises(ConnectError, match="has no sudo that belongs to root"):
            await client.run(server, command)
    assert not fake.with_name("stolen").exists()


@DRIVERS
async def test_a_wrong_password_is_tried_once(guarded, client, driver):
    registry.update("box", driver=driver, sudo_password="wrong")
    calls = [("root@box", "id"), ("web@box", "id"), ("box", "sudo id"), ("box", "sudo true")]

    for failure in await asyncio.gather(*(client.run(*call) for call in calls), return_exceptions=True):
        assert "farhand server edit box --sudo-password" in str(failure)
    assert "not tried again" in farhand("exec", "root@box", "id", expect=255).stderr

    assert guarded.wrong_passwords() == 1
    farhand("server", "edit", "box", "--sudo-password", input=f"{PASSWORD}\n")
    assert (await client.run("root@box", "id -un")).stdout == "root\n"


async def test_neither_full_access_nor_trust_uses_the_password(guarded):
    registry.update("box", trusted=True)
    register_hop("admin", via="box", as_user="root", trusted=True)
    async with Client("box:/srv/home", mode="danger-full-access") as agent:
        for server, command in (("box", "sudo id"), ("root@box", "id"), ("admin", "id")):
            with pytest.raises(RefusedError, match="needs a person's approval"):
                await agent.run(server, command)
        guarded.put("/srv/home/script", "sudo id\n")
        assert (
            "only for a `sudo` in a command that a person has approved"
            in (await agent.run("box", "sh script")).stderr
        )
    assert "COMMAND=/bin/sh" not in guarded.inside("cat", "/run/sudo.log", check=False)


async def test_a_sudo_that_cannot_work_says_what_will(machine, agent):
    machine.allow(WITH_PASSWORD)
    assert "farhand server edit box --sudo-password" in (await agent.run("box", "sudo id")).stderr
    registry.update("box", sudo_password=PASSWORD)
    assert "Run it on root@box" in (await agent.run("box", "echo $(sudo id); (sudo id; :)")).stderr
    assert "start it on root@box" in (await agent.jobs.start("box", "sudo id")).note


async def test_a_file_tool_that_is_denied_names_root(machine, agent, tmp_path):
    path = "ssh://box/srv/root/app.conf"
    for denied in (agent.files.read(path), agent.files.write(f"{path}.new", "")):
        with pytest.raises(Exception, match=r"permission denied.*ssh://root@box/srv/root/app.conf"):
            await denied
    (tmp_path / "file").touch()
    with pytest.raises(Exception, match="root@box:/srv/root/file"):
        await agent.copy(str(tmp_path / "file"), "box:/srv/root/file")


@pytest.mark.parametrize("is_stored", [True, False])
async def test_each_failure_has_its_own_message(machine, client, is_stored):
    registry.update("box", sudo_password=PASSWORD if is_stored else "")
    rules = {
        ("op ALL=(ALL) NOPASSWD: /usr/bin/id",): "allows this login only some commands",
        (WITHOUT_PASSWORD, "Defaults requiretty"): "`requiretty`",
        (): "not in sudoers",
    }
    for lines, expected in rules.items():
        machine.allow(*lines)
        with pytest.raises(ConnectError, match=expected):
            await client.run("root@box", "id")
    machine.allow(WITHOUT_PASSWORD)
    with pytest.raises(ConnectError, match="unknown user nobody-here"):
        await client.run("nobody-here@box", "id")
    machine.inside("mount", "--bind", "/dev/null", "/usr/bin/sudo")
    assert "no sudo" in farhand("doctor", "root@box", expect=1).stdout
    assert machine.wrong_passwords() == 0


async def test_a_login_that_may_run_only_some_commands_can_run_those(guarded, agent):
    guarded.allow("op ALL=(ALL) /usr/bin/id")
    assert (await agent.run("box", "sudo id -un")).stdout == "root\n"
    assert "only some commands" in (await agent.run("box", "sudo whoami")).stderr


def test_exec_at_a_terminal_asks_for_the_password(machine):
    with Terminal("exec", "box", "sudo id -un") as terminal:
        assert terminal.finish().split() == ["root"]
    machine.allow(WITH_PASSWORD)
    assert "--sudo-password" in farhand("exec", "root@box", "id", expect=255).stderr
    for server, command in (("root@box", "id -un"), ("box", "sudo id -un")):
        with Terminal("exec", server, command) as terminal:
            terminal.answer("sudo password for box: ", PASSWORD)
            assert terminal.finish().split()[-2:] == ["box:", "root"]
    with Terminal("exec", "root@box", "id") as terminal:
        terminal.answer("sudo password for box: ", "wrong")
        assert "did not accept" in terminal.finish(255)
    assert machine.wrong_passwords() == 1
