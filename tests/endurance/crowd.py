"""Many calls at once on one connection, beside a command that floods its output."""

import asyncio
import random

from farhand.host.protocol import ABSENT, Command, Exit


async def _look(far, name, content):
    assert (await far.look(f"{name}/given")).stat.size == len(content)


async def _scan(far, name, content):
    assert [(entry.name, entry.stat.size) for entry in await far.host.scan(far / name)] == [
        ("given", len(content))
    ]


async def _read(far, name, content):
    assert (await far.read(f"{name}/given") == content) is True


async def _write(far, name, content):
    await far.host.write(far / f"{name}/written", content, ABSENT)
    assert ((far.disk / name / "written").read_bytes() == content) is True


async def _run(far, name, content):
    ran = await far.run(f"cat; echo {name} >&2; exit {name}", stdin=content)
    assert (ran == (content, f"{name}\n".encode(), Exit(int(name)))) is True


async def crowd(far, *, seed, calls, flood_bytes):
    """Check every answer, and return how many bytes the flood delivered: at least `flood_bytes`."""
    chance, stop, flowing, flooded = random.Random(seed), asyncio.Event(), asyncio.Event(), 0

    async def count(stream, chunk):
        nonlocal flooded
        flooded += len(chunk)
        flowing.set()

    contents = {str(number): chance.randbytes(int(2 ** chance.uniform(0, 18))) for number in range(calls)}
    for name, content in contents.items():
        far.put(f"{name}/given", content)
    flood = asyncio.create_task(far.host.run(Command("yes"), count, stop=stop))
    await flowing.wait()
    try:
        kinds = (_look, _scan, _read, _write, _run)
        await asyncio.gather(*(chance.choice(kinds)(far, *each) for each in contents.items()))
        while flooded < flood_bytes and not flood.done():
            await asyncio.sleep(0.1)
        assert not flood.done()
    finally:
        stop.set()
        outcome = await flood
    assert outcome.group_ended
    return flooded
