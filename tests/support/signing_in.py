"""Logins that need a person, and the page in which they answer."""

import asyncio
import io
import shutil
import subprocess

from farhand.harness import bridge
from farhand.harness.attending import attending
from farhand.harness.wire import Call, Wire

PASSPHRASE = "open sesame"
CODES = ("755224", "287082", "359152", "969429")
"""The first one-time passwords of the key in `require_a_code`."""


def locked_copy(key, path):
    shutil.copy(key, path)
    subprocess.run(["ssh-keygen", "-pa1", "-N", PASSPHRASE, "-f", path], capture_output=True, check=True)
    return str(path)


def require_a_code(machine):
    """After the key, PAM asks `op` for the password and then for a one-time password."""
    (machine.etc / "oath").write_text(f"HOTP op - {b'12345678901234567890'.hex()}\n")
    (machine.etc / "pam.d/sshd").write_text(
        "auth requisite pam_unix.so nodelay\n"
        "auth required pam_oath.so usersfile=/etc/oath window=3\n"
        "account required pam_permit.so\n"
        "session required pam_permit.so\n"
    )
    settings = machine.folder / "sshd_config"
    settings.write_text(
        "UsePAM yes\nKbdInteractiveAuthentication yes\n"
        f"AuthenticationMethods publickey,keyboard-interactive\n{settings.read_text()}"
    )
    machine.stop()
    machine.start()


def files_with(secret, folder):
    return [
        file.name for file in folder.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()
    ]


class Page:
    """The bridge's methods as the bundle calls them, with no harness and no browser. Each card is allowed."""

    def __init__(self, client):
        self.wire = Wire({}, client, io.BytesIO())

    def call(self, name, /, **params):
        async def allow(*_):
            return "allowed-once"

        call = Call(self.wire, 1)
        call.request = allow
        return asyncio.create_task(attending(name, bridge.METHODS[name])(call, **params))

    def ask(self, method, **params):
        return self.call("page", method=method, params=params)

    def tool(self, name, conversation="one", **arguments):
        about = {"id": conversation, "mode": "workspace-write"}
        return self.call("tools.call", conversation=about, tool=name, arguments=arguments)

    async def shown(self):
        return (await self.ask("signin.look"))["current"]

    async def question(self):
        async with asyncio.timeout(60):
            while not ((shown := await self.shown()) and shown["question"]):
                await asyncio.sleep(0.02)
        return shown["question"]

    async def answer(self, about, text, **more):
        question = await self.question()
        assert question["about"] == about, question
        await self.ask("signin.answer", question=question["id"], text=text, **more)
        return question
