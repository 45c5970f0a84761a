"""`farhand mcp`, driven by the official client."""

import json
import os
import subprocess
from contextlib import asynccontextmanager, contextmanager

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from tests.support.cli import FARHAND

MODES = ("legacy", "auto")
"""The `initialize` handshake, where the server sends its question; and the current revision, with retries."""


class Person:
    """Answers every prompt with `action`, and keeps the `questions`. `meanwhile` runs before each answer."""

    def __init__(self, action="accept", content=None, meanwhile=lambda: None):
        self.action = action
        self.content = content
        self.meanwhile = meanwhile
        self.questions = []
        self.forms = []

    async def __call__(self, _context, params):
        self.questions.append(params.message)
        self.forms.append(params.requested_schema["properties"])
        self.meanwhile()
        return ElicitResult(action=self.action, content=self.content)


@asynccontextmanager
async def mcp_client(workspace=None, *, person=None, mode="auto", flags=()):
    """A client of a new `farhand mcp` process. Without a `person`, it cannot show prompts."""
    arguments = [*FARHAND[1:], "mcp", *(["--workspace", workspace] if workspace else []), *flags]
    process = StdioServerParameters(command=FARHAND[0], args=arguments, env=dict(os.environ))
    async with Client(process, mode=mode, elicitation_callback=person) as client:
        yield client


class Wire:
    """A client by hand, for what the official one will not do: old revisions, bad lines, leaving rudely."""

    def __init__(self, process):
        self.process = process

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def call(self, tool, arguments):
        self.send(id=os.urandom(4).hex(), method="tools/call", params={"name": tool, "arguments": arguments})

    def receive(self, method=None):
        """The next line of output, which must be a request for `method` or, without one, a response."""
        message = json.loads(self.process.stdout.readline())
        assert (message["jsonrpc"], message.get("method")) == ("2.0", method), message
        return message


@contextmanager
def wire(revision, **capabilities):
    """A new `farhand mcp` process, after the handshake."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*FARHAND, "mcp"], text=True, **pipes) as process:
        try:
            client, name = Wire(process), {"name": "test", "version": "1"}
            hello = {"protocolVersion": revision, "capabilities": capabilities, "clientInfo": name}
            client.send(id=1, method="initialize", params=hello)
            assert client.receive()["result"]["protocolVersion"] == revision
            client.send(method="notifications/initialized")
            yield client
        finally:
            process.kill()


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


async def call(client, tool, **arguments):
    """The result of a call that must succeed."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, text_of(result)
    return result


async def refusal(client, tool, **arguments):
    """The message of a call that must fail."""
    result = await client.call_tool(tool, arguments)
    assert result.is_error, text_of(result)
    return text_of(result)
