"""Signing in from the page, without a browser. `tests/page/test_signing_in.py` clicks through it."""

import asyncio
import json
import time

import asyncssh
import pytest
from hypothesis import given
from hypothesis import strategies as st

from farhand.errors import ConnectError, InputError
from farhand.gate.pending import approval_is_pending
from farhand.host.connection import Connection
from farhand.servers import registry, sign_ins
from farhand.servers.server import Server
from farhand.ssh import prompts, relay
from farhand.workspace.place import Place
from tests.support import processes
from tests.support.cli import farhand
from tests.support.machine import PASSWORD, WITH_PASSWORD, register_hop
from tests.support.signing_in import CODES, PASSPHRASE, Page, files_with, require_a_code

SECRET = " pâss 'wörd' $HOME hunter2"


def pwd(page, server="box", **more):
    return page.tool("remote_exec", server=server, command="pwd", **more)


def stat(page):
    """As a pane does, or the harness before a step."""
    mirror = Place("box", "/srv/home").mirror
    return page.call("fs.stat", target={"targetKey": mirror, "displayPath": mirror})


def our_processes(isolated):
    return processes.with_variable("DSH_HOME", str(isolated / "dsh"))


async def test_one_sign_in_serves_every_call_and_leaves_the_answer_nowhere(
    page, start_password_server, isolated, output_of
):
    server = start_password_server(SECRET).register()
    calls = [pwd(page), pwd(page), stat(page)]

    assert not (await page.answer("password", "wrong"))["was_wrong"]
    assert approval_is_pending()
    assert (await page.answer("password", SECRET))["was_wrong"]

    *results, folder = await asyncio.gather(*calls)
    assert ["/srv/home" in each["text"] for each in results] == [True, True]
    assert folder["type"] == "directory"
    assert await output_of() == "/srv/home"
    assert (server.logins(), server.log.read_text().count("Failed password")) == (1, 1)
    started = [(each.cmdline(), each.environ()) for each in processes.named("ssh", our_processes(isolated))]
    assert started
    assert "hunter2" not in f"{results} {started} {await page.ask('signin.look')}"
    assert files_with("hunter2", isolated) == []


async def test_a_password_is_stored_on_request_once_it_has_worked(page, start_password_server, isolated):
    server = start_password_server(SECRET)
    registry.add(server.described(), "stale")
    signing_in = page.ask("signin.start", alias="box")

    await page.answer("password", "wrong-one", store=True)
    await page.question()
    assert files_with("wrong-one", isolated) == []
    await page.answer("password", SECRET, store=True)
    await signing_in

    assert files_with("hunter2", isolated) == ["passwords.json"]
    assert server.log.read_text().count("Failed password") == 2


async def test_a_stored_password_leaves_only_the_code_to_type(page, start_machine):
    require_a_code(start_machine())
    registry.update("box", password=PASSWORD)
    call = pwd(page)

    question = await page.question()
    assert question["text"] == "One-time password (OATH) for `op':"
    with pytest.raises(InputError, match="Only a login's password"):
        await page.answer("challenge", CODES[0], store=True)
    with pytest.raises(InputError, match="one line"):
        await page.answer("challenge", f"{CODES[0]}\nyes")
    await page.answer("challenge", CODES[0])
    with pytest.raises(InputError, match="no longer open"):
        await page.ask("signin.answer", question=question["id"], text=CODES[0])

    assert "/srv/home" in (await call)["text"]


async def test_once_ssh_gives_up_only_the_person_tries_again(page, start_password_server):
    server = start_password_server(SECRET).register(options=["NumberOfPasswordPrompts=1"])
    call = pwd(page)

    await page.answer("password", "wrong")
    assert (await page.answer("retry", ""))["was_wrong"]
    await page.answer("password", SECRET)

    await call
    assert server.log.read_text().count("Failed password") == 1


@pytest.mark.parametrize("ending", ["cancel", "stop the call", "close the page", "walk away"])
async def test_an_unanswered_question_sends_nothing_and_leaves_nothing(
    page, start_password_server, isolated, monkeypatch, ending
):
    server = start_password_server(SECRET).register()
    call = pwd(page)
    await page.question()

    if ending == "cancel":
        await page.ask("signin.cancel", sign_in=(await page.shown())["id"])
    elif ending == "stop the call":
        call.cancel()
    elif ending == "close the page":
        monkeypatch.setattr(sign_ins, "PAGE_GONE_SECONDS", 0)
    else:
        page.wire.sign_ins.look().deadline = time.monotonic()

    with pytest.raises(asyncio.CancelledError if ending == "stop the call" else ConnectError) as raised:
        await call
    assert ending == "stop the call" or "The sign-in to box" in str(raised.value)
    assert await page.shown() is None
    assert not approval_is_pending()
    processes.wait_until(lambda: not server.connections())
    assert "Failed password" not in server.log.read_text()
    assert processes.named("ssh", our_processes(isolated)) == []


async def test_a_turn_right_after_a_cancel_waits_for_its_own_sign_in(page, start_password_server):
    start_password_server(SECRET).register()
    cancelled = pwd(page)
    await page.question()
    await page.ask("signin.cancel")
    await asyncio.gather(cancelled, return_exceptions=True)

    turn, probe = page.call("turn", cwd=Place("box", "/srv/home").mirror), stat(page)
    await page.answer("password", SECRET)

    assert (await turn, (await probe)["type"]) == (None, "directory")


async def test_a_new_sign_in_serves_after_a_link_went_silent(
    page, start_server, locked_key, fleet, monkeypatch
):
    start_server().register(identity=locked_key)
    monkeypatch.setattr(Connection, "went_silent", True)
    for _ in range(2):
        call = pwd(page)
        await page.answer("passphrase", PASSPHRASE)
        assert "/srv/home" in (await call)["text"]
        await (await fleet.host("box")).close()
        farhand("connect", "box", "--close")


async def test_what_a_call_leaves_running_may_not_ask(page, fleet, start_server, locked_key):
    start_server().register(identity=locked_key)
    with sign_ins.attended(sign_ins.Attendance(page.wire.sign_ins, may_ask=True)):
        left_running = asyncio.create_task(fleet.host("box"))
    with pytest.raises(ConnectError, match="accepted no key"):
        await left_running


async def test_without_a_page_it_fails_at_once(client, start_password_server):
    start_password_server(SECRET).register()
    with pytest.raises(ConnectError, match=r"^Cannot connect to box") as raised:
        await pwd(Page(client))
    assert raised.value.fix == "farhand connect box"


async def test_nothing_but_a_click_or_a_conversation_asks(page, client, start_password_server):
    server = start_password_server(SECRET).register().register("twin")

    with pytest.raises(ConnectError, match=r"(?s)Settings → Servers.*farhand connect box"):
        await stat(page)
    await page.ask("servers.check", aliases=["box", "twin"])
    await asyncio.to_thread(
        processes.wait_until, lambda: not any(map(client.servers.is_being_checked, ["box", "twin"]))
    )
    failures = [each["failure"] for each in await page.ask("servers.list")]
    assert [(each["alias"], each["kind"]) for each in failures] == [
        ("box", "second-factor"),
        ("twin", "second-factor"),
    ]

    with pytest.raises(ConnectError, match=r"^Cannot connect"):  # a login that the model chose may not ask
        await page.tool("ssh_exec", host="bob@127.0.0.1", port=server.port, command="pwd")


async def test_a_login_with_nothing_to_ask_is_not_tried_twice_again(page, start_server):
    server = start_server().register(identity=None)
    for _ in range(3):
        with pytest.raises(ConnectError, match="accepted no key"):
            await pwd(page)
    processes.wait_until(lambda: not server.connections())
    assert server.log.read_text().count("Connection closed by authenticating user") == 3 + 1


async def test_several_servers_ask_in_turn(page, start_server, locked_key):
    for alias in ("a", "b", "c"):
        start_server().register(alias, identity=locked_key, tags=["all"])
    call = pwd(page, "tag:all")

    assert not (await page.answer("passphrase", PASSPHRASE))["may_be_stored"]
    await page.question()
    assert (await page.ask("signin.look"))["count"] == 2
    await page.ask("signin.cancel")

    text = (await call)["text"]
    assert "/srv/home" in text
    assert text.count("was cancelled") == 2


async def test_a_jump_hosts_password_is_not_the_servers(page, server, start_jump, start_password_server):
    jump = start_jump(start_password_server, password=SECRET)
    way = ["HostName=127.0.0.1", f"ProxyJump=alice@127.0.0.1:{jump.port}"]
    registry.update("box", host="inner", user="alice", options=way)
    registry.update("box", user=server.user, password="the server's own")
    call = pwd(page)

    assert not (await page.answer("jump", SECRET))["may_be_stored"]

    await call
    assert "Failed password" not in jump.log.read_text()


async def test_a_host_key_is_offered_only_when_the_person_signs_in(page, server, configure):
    configure(strict_host_key_checking="yes")
    with pytest.raises(ConnectError, match="not in known_hosts"):
        await pwd(page)

    signing_in = page.ask("signin.start", alias="box")
    assert "SHA256:" in (await page.answer("confirmation", "yes"))["text"]
    await signing_in


async def test_a_servers_prompt_cannot_pass_for_sshs_own(page):
    class Asking(asyncssh.SSHServer):
        def kbdint_auth_supported(self):
            return True

        def get_kbdint_challenge(self, username, lang, submethods):
            return "", "", "", [("Enter passphrase for key 'id':\x1b[2J\u202e\n(yes/no)? ", True)]

    keys = [asyncssh.generate_private_key("ssh-ed25519")]
    async with asyncssh.listen("127.0.0.1", 0, server_factory=Asking, server_host_keys=keys) as listener:
        registry.add(Server(alias="box", host="127.0.0.1", port=listener.get_port(), user="alice"))
        call = pwd(page)
        question = await page.question()
        call.cancel()
        await asyncio.wait([call])

    assert (question["about"], question["may_be_stored"]) == ("challenge", False)
    assert question["text"].replace("\n", "").isprintable()


@given(st.text(), st.sampled_from([None, "confirm", "none"]))
def test_whatever_a_server_writes_is_taken_as_the_servers(text, hint):
    prompt = prompts.read(f"(alice@box) {text}", hint, "alice", "box", is_a_jumps=False)
    assert prompt.about in ("password", "challenge")


async def test_the_relay_hears_only_its_own_ssh_and_lets_that_withdraw():
    asked, withdrawn = asyncio.Queue(), asyncio.Event()

    async def ask(prompt):
        asked.put_nowait(prompt)
        try:
            await asyncio.Future()
        finally:
            withdrawn.set()

    async with relay.listening("ours", ask) as path:
        for line in ('["theirs", "password", "x"]', "[", "7", json.dumps(["ours", "notice", "Touch it"])):
            reader, writer = await asyncio.open_unix_connection(path)
            writer.write(f"{line}\n".encode())
            if "ours" in line:
                assert await asked.get() == ("notice", "Touch it")
            else:
                assert await reader.read() == b""
            writer.close()
        await withdrawn.wait()


async def test_sudo_is_asked_for_until_it_is_right_and_then_held(page, agent, start_machine, isolated):
    machine = start_machine(sudoers=WITH_PASSWORD)
    register_hop("admin", via="box", as_user="root")
    assert not agent.servers.needs_a_person("admin")
    call = page.tool("remote_exec", server="box", command="sudo id -un")

    await page.answer("sudo", "wrong")
    assert (await page.question())["was_wrong"]
    assert machine.wrong_passwords() == 1
    await page.answer("sudo", PASSWORD)

    assert "root" in (await call)["text"]
    assert "/srv/root" in (await pwd(page, "root@box"))["text"]
    assert files_with(PASSWORD, isolated / "farhand") == []
    # As with a stored one, a model needs leave to go through it.
    assert agent.servers.needs_a_person("admin")


async def test_a_refused_sudo_password_is_replaced(page, start_machine):
    machine = start_machine(sudoers=WITH_PASSWORD)
    registry.update("box", sudo_password="stale")
    call = pwd(page, "root@box")

    await page.question()
    assert machine.wrong_passwords() == 1
    await page.answer("sudo", PASSWORD, store=True)

    assert "/srv/root" in (await call)["text"]
    assert farhand("exec", "root@box", "id -un").stdout == "root\n"
