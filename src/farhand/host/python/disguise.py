"""Not looking like a Python program, which `pkill python3; start-app` would end. Only Linux allows it."""

from contextlib import suppress

_NAME = b"farhand"


def rename_this_process() -> None:
    with suppress(OSError), open("/proc/self/comm", "wb") as name:
        name.write(_NAME)
    # `pkill -f` reads the arguments from our memory. Fields 48 and 49 of stat say where they lie.
    with suppress(OSError, ValueError), open("/proc/self/stat", "rb") as stat:
        start, end = map(int, stat.read().rpartition(b")")[2].split()[45:47])
        with open("/proc/self/mem", "r+b", buffering=0) as memory:
            memory.seek(start)
            memory.write(_NAME.ljust(end - start, b"\0"))
