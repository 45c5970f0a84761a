"""What the page's terminal and `@file` need in a remote workspace. Both are the person's own doing."""

from farhand.harness.filesystem import Json, remote
from farhand.harness.wire import Call, Method
from farhand.servers import config
from farhand.ssh.command import unattended
from farhand.workspace import completion, mirrors


def login_shell_in(folder: str) -> str:
    """The login shell reads this first, and may be fish or tcsh; octal means the same to all of them."""
    octal = "".join(f"\\{byte:03o}" for byte in f"{folder}/".encode(errors="surrogateescape"))
    return f"""exec sh -c 'cd "$(printf "{octal}")" && exec "${{SHELL:-sh}}" -l'"""


async def terminal(_: Call, cwd: str) -> Json:
    """The ssh to run in a local terminal."""
    folder = remote(cwd)
    destination = mirrors.server_of(folder).destination
    ssh = await unattended(destination, config.load().settings, login_shell_in(folder.path), terminal=True)
    mirrors.check_reached(folder, ssh.address)
    return {"argv": ssh.argv, "env": ssh.env}


async def complete(call: Call, cwd: str, query: str) -> list[Json]:
    return [candidate._asdict() for candidate in await completion.complete(call.files, remote(cwd), query)]


METHODS: dict[str, Method] = {"terminal": terminal, "complete": complete}
