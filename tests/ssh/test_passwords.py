import asyncio

import asyncssh
import pytest

from farhand import store
from farhand.servers import config, registry
from farhand.servers.server import Server
from farhand.ssh import command
from farhand.ssh.prompts import asks_for_password
from tests.ssh.terminal import Terminal
from tests.support.cli import farhand
from tests.support.processes import free_port

PASSWORD = " pâss 'wörd' $HOME hunter2"


def files_with_the_password(folder):
    return [file.name for file in folder.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]


def test_a_typed_password_logs_in_and_is_written_nowhere_else(start_password_server, isolated):
    server = start_password_server(PASSWORD)
    with Terminal("server", "add", "box", "alice@127.0.0.1", "--port", server.port, "--password") as terminal:
        terminal.answer("Password for box:", PASSWORD)
        shown = terminal.finish()

    remote = farhand("exec", "box", "pwd; env")
    ssh = asyncio.run(command.unattended(config.load().server("box").destination, config.load().settings, ""))

    assert remote.stdout.startswith("/srv/home\n")
    assert "hunter2" not in f"{shown} {remote} {ssh.argv} {ssh.env}"
    assert files_with_the_password(isolated) == ["passwords.json"]
    assert (store.folder() / "passwords.json").stat().st_mode & 0o777 == 0o600
    registry.remove("box")
    assert files_with_the_password(isolated) == []


def test_a_keyring_is_preferred_to_the_file(start_password_server, isolated, keyring):
    server = start_password_server(PASSWORD).register()

    farhand("server", "edit", "box", "--password", input=f"{PASSWORD}\r\n")

    assert files_with_the_password(isolated) == ["keyring.json"]
    assert farhand("exec", "box", "pwd").stdout == "/srv/home\n"
    locked = keyring.rename(isolated / "locked")
    assert "Unlock the keyring" in farhand("exec", "box", "pwd", expect=255).stderr
    assert "Failed password" not in server.log.read_text()
    locked.rename(keyring)
    farhand("server", "remove", "box")
    assert keyring.read_text() == "{}"


async def test_a_wrong_password_is_tried_once(start_password_server, failure_of):
    server = start_password_server(PASSWORD)
    registry.add(server.described(), "wrong")

    error = await failure_of()

    assert (error.kind, error.fix) == ("password", "farhand server edit box --password")
    assert server.log.read_text().count("Failed password") == 1


async def test_a_password_does_not_follow_its_alias_elsewhere(start_password_server, failure_of, ssh_config):
    other = start_password_server(PASSWORD)
    registry.add(Server(alias="box", host="127.0.0.1", user="alice"), PASSWORD)

    ssh_config(f"Port {other.port}")
    assert "the password was not sent" in str(await failure_of())

    registry.update("box", port=other.port)
    assert not registry.has_password("box")
    assert "password for alice" not in other.log.read_text()


async def test_a_password_passes_through_a_jump_host(
    start_password_server, start_jump, output_of, ssh_config
):
    jump = start_jump()
    ssh_config("Host gate", "HostName 127.0.0.1", f"Port {jump.port}", f"IdentityFile {jump.key}")
    registry.add(start_password_server(PASSWORD).described(options=["ProxyJump=gate"]), PASSWORD)
    assert await output_of() == "/srv/home"


@pytest.mark.parametrize("user", ["alice", "bob"], ids=["the very same prompt", "another prompt"])
async def test_a_jump_host_is_never_given_the_password(start_password_server, start_jump, failure_of, user):
    jump = start_jump(start_password_server, password=PASSWORD)
    behind = {"host": "inner", "options": ("HostName=127.0.0.1", f"ProxyJump={user}@127.0.0.1:{jump.port}")}
    registry.add(Server(alias="box", user="alice", port=free_port(), **behind), PASSWORD)

    error = await failure_of()

    assert (error.kind, error.fix) == ("jump", "farhand connect box")
    assert "the stored password is not for that host" in str(error)
    assert "password for" not in jump.log.read_text()


@pytest.mark.parametrize(
    ("prompt", "answers", "kind"),
    [
        ("Password: ", [PASSWORD], "password"),
        ("Mot de passe\u00a0: ", [PASSWORD], "password"),
        ("密码：", [PASSWORD], "password"),
        ("Verification code: ", [], "second-factor"),
    ],
)
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
async def test_only_a_question_for_the_password_is_answered_and_only_once(
    failure_of, monkeypatch, locale, prompt, answers, kind
):
    """As PAM asks. OpenSSH's sshd can ask so only as root, with the machine's own accounts."""
    monkeypatch.setenv("LC_ALL", locale)
    heard = []

    class Asking(asyncssh.SSHServer):
        def kbdint_auth_supported(self):
            return True

        def get_kbdint_challenge(self, username, lang, submethods):
            return "", "", "", [(prompt, False)]

        def validate_kbdint_response(self, username, responses):
            heard.extend(responses)
            return self.get_kbdint_challenge(username, "", "")

    keys = [asyncssh.generate_private_key("ssh-ed25519")]
    async with asyncssh.listen("127.0.0.1", 0, server_factory=Asking, server_host_keys=keys) as listener:
        registry.add(Server(alias="box", host="127.0.0.1", port=listener.get_port(), user="alice"), PASSWORD)
        error = await failure_of()

    assert (heard, error.kind) == (answers, kind)
    assert answers or 'it asks "Verification code:"' in str(error)


@pytest.mark.parametrize(
    "prompt",
    [
        "alice's Password:",
        "Password for alice@box:",
        "LDAP Password: ",
        "Passwort für alice: ",
        "Пароль: ",
        "Contraseña de alice@box:",
        "alice 的密码：",
        "パスワード:",
        "Mật khẩu : ",
        "পাসওয়ার্ড: ",
        "ពាក្យសម្ងាត់\xa0៖ ",
    ],
)
def test_a_question_for_the_password(prompt):
    assert asks_for_password(prompt, "alice")


@pytest.mark.parametrize(
    "prompt",
    [
        "One-time password (OATH) for `alice': ",
        "New password: ",
        "Password & verification code: ",
        "Passcode:",
        "Mot de passe à usage unique :",
        "Nouveau mot de passe : ",
        "Einmalpasswort:",
        "Senha do token:",
        "动态密码：",
        "一次性的密码：",
        "ワンタイムパスワード:",
        "Одноразовый пароль: ",
        "Enter passphrase:",
        "",
    ],
)
def test_any_other_question(prompt):
    assert not asks_for_password(prompt, "alice")


async def test_a_server_that_takes_no_password_says_so(start_server, failure_of):
    registry.add(start_server().described(identity=None), PASSWORD)
    error = await failure_of()
    assert error.kind == "password"
    assert "does not take a password (it offers only publickey)" in str(error)
