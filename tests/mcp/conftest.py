from contextlib import asynccontextmanager

import pytest
from mcp import Client

from farhand.gate import audit
from farhand.mcp.server import Service


@pytest.fixture
def connect():
    """Like `mcp_client`, but with the MCP server in this process, which saves a second of imports."""

    @asynccontextmanager
    async def connect(workspace="box:/srv/app", *, person=None, mode="auto"):
        service = connect.service = Service(workspace)
        try:
            async with Client(service.server, mode=mode, elicitation_callback=person) as client:
                yield client
        finally:
            await service.close()

    return connect


@pytest.fixture
def server(server):
    server.put("/srv/app/main.py", "one\ntwo\n")
    return server


@pytest.fixture
def outcomes():
    return lambda: [record.outcome for record in audit.recent(100)]
