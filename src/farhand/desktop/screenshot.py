"""From the desktop's pixels to a JPEG that a model accepts."""

import io
import math
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from mss import MSS, ScreenShotError
from PIL import Image

from farhand.desktop.geometry import Box, Frame
from farhand.desktop.protocol import DesktopError

MAX_BYTES = 3_500_000
_QUALITIES = (85, 70, 55)
_MAX_ZOOM = 4
_TOKEN_EDGE, _MAX_TOKENS = 42, 1024
_STILL_SECONDS, _LOOK_SECONDS = 0.3, 0.05
SETTLE_SECONDS = 3

Pixels = bytes | bytearray


class Picture(NamedTuple):
    jpeg: bytes
    frame: Frame


def fit(box: Box, limit: int) -> Frame:
    """`box` with no edge over `limit`. Dividing by a whole number is far quicker, so it may cost a tenth."""
    longest = max(box.width, box.height)
    divisor = math.ceil(longest / limit)
    if divisor == 1 or (
        longest / divisor >= 0.9 * limit and box.width % divisor == box.height % divisor == 0
    ):
        return Frame(box, box.width // divisor, box.height // divisor)
    return Frame(box, max(1, box.width * limit // longest), max(1, box.height * limit // longest))


def harness_limit(box: Box, limit: int) -> int:
    """`limit`, lowered until the harness passes the image on as it is. If not, clicks would land off target.

    For DeepSeek it shrinks whatever costs too many tokens: one a square, one a row of squares, and two more.
    """

    def tokens(frame: Frame) -> int:
        return math.ceil(frame.height / _TOKEN_EDGE) * (math.ceil(frame.width / _TOKEN_EDGE) + 1) + 2

    longest = min(limit, max(box.width, box.height), 4096)
    return next(edge for edge in range(longest, 0, -1) if tokens(fit(box, edge)) <= _MAX_TOKENS)


def magnify(box: Box, limit: int) -> Frame:
    """As `fit`, but a small box is enlarged, to no more than half the limit."""
    factor = min(_MAX_ZOOM, limit // 2 // max(box.width, box.height))
    return Frame(box, box.width * factor, box.height * factor) if factor else fit(box, limit)


def _scaled(pixels: Pixels, frame: Frame) -> Image.Image:
    # Pillow shares a buffer only if it takes it for RGBX, so blue and red are swapped once it is small.
    size = frame.bounds.width, frame.bounds.height
    image = Image.frombuffer("RGBX", size, pixels, "raw", "RGBX", 0, 1)
    if (divisor := image.width // frame.width) > 1:
        image = image.reduce(divisor)
    if image.size != (frame.width, frame.height):
        image = image.resize((frame.width, frame.height), Image.Resampling.LANCZOS)
    return Image.frombytes("RGB", image.size, image.tobytes(), "raw", "BGRX")


def encode(pixels: Pixels, frame: Frame) -> Picture:
    """Lower the quality, and then the size, until the BGRX `pixels` fit in `MAX_BYTES`."""
    while True:
        image = _scaled(pixels, frame)
        for quality in _QUALITIES:
            jpeg = io.BytesIO()
            image.save(jpeg, "JPEG", quality=quality, subsampling="4:4:4")  # less would smear coloured text
            if jpeg.tell() < MAX_BYTES:
                return Picture(jpeg.getvalue(), frame)
        frame = fit(frame.bounds, max(image.size) * 3 // 4)


def once_still(grab: Callable[[], Pixels], cancelled: threading.Event) -> tuple[Pixels, bool]:
    """The screen once it has not changed for a moment, which is shorter than a caret's blink. If it never
    rests, as under a video: the last sight of it, and False."""
    pixels = grab()
    began = changed = time.monotonic()
    while not cancelled.wait(_LOOK_SECONDS) and time.monotonic() - began < SETTLE_SECONDS:
        before, pixels = pixels, grab()
        if pixels != before:
            changed = time.monotonic()
        elif time.monotonic() - changed >= _STILL_SECONDS:
            return pixels, True
    return pixels, False


class Camera:
    """Keeps mss open between pictures, because setting up its buffer costs more than a grab."""

    def __init__(self) -> None:
        self._mss: MSS | None = None
        self._bounds: Box | None = None

    def grab(self, bounds: Box, box: Box) -> Pixels:
        """The BGRX pixels of `box`, on a desktop that now spans `bounds`."""
        if bounds != self._bounds:
            self.close()
        left, top, width, height = box
        try:
            self._mss, self._bounds = self._mss or MSS(), bounds
            return self._mss.grab({"left": left, "top": top, "width": width, "height": height}).raw
        except ScreenShotError as error:
            self.close()
            raise DesktopError(f"The screen could not be captured: {error}") from None

    def close(self) -> None:
        mss, self._mss = self._mss, None
        if mss:
            mss.close()
