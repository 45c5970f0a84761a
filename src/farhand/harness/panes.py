"""What the page's terminal and `@file` need in a remote workspace."""

from farhand.harness.conversation import Json, client_for
from farhand.harness.filesystem import remote
from farhand.harness.wire import Call, Method


async def terminal(call: Call, cwd: str, conversation: Json | None = None) -> Json:
    """The ssh to run in a local terminal. With a conversation, it is a model's tool that wants one."""
    argv, env = await client_for(call, conversation, "terminal").folders.terminal(remote(cwd))
    return {"argv": argv, "env": env}


async def complete(call: Call, cwd: str, query: str) -> list[Json]:
    return [candidate._asdict() for candidate in await call.client.view.complete(remote(cwd), query)]


METHODS: dict[str, Method] = {"terminal": terminal, "complete": complete}
