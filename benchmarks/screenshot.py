"""A screenshot of a 4K desktop full of text, against the bare grab and against scrot with convert."""

import asyncio
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from mss import MSS

from benchmarks.bench import median_of, row
from farhand.desktop.geometry import Box
from farhand.desktop.screenshot import encode, fit
from tests.desktop.acting import computer, desktop_client
from tests.desktop.display import SYSTEM_PYTHON, Display
from tests.support.isolation import isolate

_PAGES_OF_CODE = """
import inspect, tkinter
root = tkinter.Tk()
root.attributes("-fullscreen", True)
source = inspect.getsource(tkinter)
for column, colour in enumerate(("black", "navy", "darkgreen", "maroon")):
    page = tkinter.Text(root, foreground=colour, font=("monospace", -20))
    page.insert("end", source[20_000 * column :][:20_000])
    page.place(relx=column / 4, relwidth=1 / 4, relheight=1)
root.after(1000, lambda: print('{"kind": "ready"}', flush=True))
root.mainloop()
"""
_SCROT = "scrot --overwrite shot.png && convert shot.png -resize 1920x1080 -quality 85 shot.jpg"


def screenshot():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        isolate(patch := stack.enter_context(pytest.MonkeyPatch.context()), folder)
        display = stack.enter_context(closing(Display(folder, "3840x2160")))
        display.start("pages", SYSTEM_PYTHON, "-c", _PAGES_OF_CODE)
        patch.setenv("DISPLAY", display.name)
        patch.setenv("FARHAND_DESKTOP_ENABLED", "true")
        runner, mss = stack.enter_context(asyncio.Runner()), stack.enter_context(MSS())
        stack.callback(lambda: runner.run(desktop_client().close()))

        grab = median_of(lambda: mss.grab(mss.monitors[0]), 31)
        ours = median_of(lambda: runner.run(computer("screenshot")), 31)
        pixels, frame = mss.grab(mss.monitors[0]).raw, fit(Box(0, 0, 3840, 2160), 2000)
        encoding = median_of(lambda: encode(pixels, frame), 31)
        scrot = median_of(lambda: subprocess.run(["sh", "-c", _SCROT], cwd=folder, check=True), 3)

    for peer, seconds, limit in (("the bare grab", grab, 4), ("scrot, convert", scrot, 0.1)):
        detail = f"{ours * 1000:.0f} ms against {seconds * 1000:.0f} ms"
        row("4K screenshot", peer, ours / seconds, limit, "x", detail)
    row("4K screenshot", "scale, JPEG", encoding * 1000, unit="ms")
