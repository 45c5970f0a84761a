"""`farhand mcp`, driven by the official client."""

import os
from contextlib import asynccontextmanager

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

    async def __call__(self, _context, params):
        self.questions.append(params.message)
        self.meanwhile()
        return ElicitResult(action=self.action, content=self.content)


@asynccontextmanager
async def mcp_client(workspace=None, *, person=None, mode="auto"):
    """A client of a new `farhand mcp` process. Without a `person`, it cannot show prompts."""
    arguments = [*FARHAND[1:], "mcp", *(["--workspace", workspace] if workspace else [])]
    process = StdioServerParameters(command=FARHAND[0], args=arguments, env=dict(os.environ))
    async with Client(process, mode=mode, elicitation_callback=person) as client:
        yield client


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
