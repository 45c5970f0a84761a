import asyncio
import gc

from farhand.host.tasks import shielded


async def test_shielded_work_outlives_its_caller_and_fails_quietly(caplog):
    work = asyncio.get_running_loop().create_future()
    caller = asyncio.create_task(shielded(work))
    await asyncio.sleep(0)
    caller.cancel()
    await asyncio.wait([caller])
    assert not work.done()

    work.set_exception(OSError("too late"))
    await asyncio.sleep(0)
    del work, caller
    gc.collect()  # which reports an error that nobody took
    assert not caplog.records
