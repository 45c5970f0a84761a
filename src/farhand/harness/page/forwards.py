"""The open forwards, and opening one for a job's port."""

from farhand.client.forwards import facts_of
from farhand.harness.wire import Call, Method


async def list_forwards(call: Call) -> list[dict[str, str | int]]:
    return [facts_of(each) for each in call.client.forwards.list()]


async def open_forward(call: Call, alias: str, port: int) -> dict[str, str | int]:
    return facts_of(await call.client.forwards.open(alias, port))


async def close(call: Call, local_port: int) -> None:
    await call.client.forwards.close(local_port=local_port)


METHODS: dict[str, Method] = {
    "forwards.list": list_forwards,
    "forwards.open": open_forward,
    "forwards.close": close,
}
