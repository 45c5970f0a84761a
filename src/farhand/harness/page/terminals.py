"""A job's terminal, for the person to watch and type in. As in any terminal, nothing is masked."""

from typing import Annotated

from pydantic import Field

from farhand.harness.wire import Call, Method

_Count = Annotated[int, Field(ge=1, le=500)]


async def attach(call: Call, job_id: str) -> dict[str, str]:
    visit = await call.client.jobs.visits.begin(job_id)
    return {"visit": visit.id, "output": visit.opening}


async def read(call: Call, visit: str) -> str | None:
    return await call.client.jobs.visits.find(visit).read()


async def write(call: Call, visit: str, keys: str) -> None:
    await call.client.jobs.visits.find(visit).type(keys)


async def resize(call: Call, visit: str, rows: _Count, columns: _Count) -> None:
    await call.client.jobs.visits.find(visit).resize(rows, columns)


async def leave(call: Call, visit: str) -> None:
    call.client.jobs.visits.find(visit).is_over.set()


METHODS: dict[str, Method] = {
    "terminals.attach": attach,
    "terminals.read": read,
    "terminals.type": write,
    "terminals.resize": resize,
    "terminals.leave": leave,
}
