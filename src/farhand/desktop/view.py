"""What the model has seen of the desktop, which sets the pixels that it gives and is given."""

from dataclasses import replace

from farhand.desktop import screenshot
from farhand.desktop.geometry import Box, Frame, Point
from farhand.desktop.protocol import Window
from farhand.errors import InputError
from farhand.settings import Settings


class View:
    def __init__(self) -> None:
        self.in_harness = False
        self.pointer: Point | None = None
        """Where the agent's was last put, in the desktop's pixels."""
        self._seen: Frame | None = None
        self._seen_own = False

    def frame(self, bounds: Box, settings: Settings) -> Frame:
        """That of the latest full screenshot, or of the one to come."""
        if self._seen and self._seen_own != (settings.input_mode == "own"):
            raise InputError("This is not the desktop of the last screenshot. Take a full one first.")
        if self._seen and self._seen.bounds != bounds:
            raise InputError("The desktop has changed size since the last screenshot. Take a full one first.")
        return self._seen or self._fit(bounds, settings)

    def show(self, pixels: screenshot.Pixels, bounds: Box, settings: Settings) -> screenshot.Picture:
        """A full screenshot, in whose pixels the model gives coordinates from now on."""
        picture = screenshot.encode(pixels, self._fit(bounds, settings))
        self._seen, self._seen_own = picture.frame, settings.input_mode == "own"
        return picture

    def pointer_on(self, bounds: Box) -> Point:
        return self.pointer if self.pointer and bounds.holds(self.pointer) else bounds.middle

    def _fit(self, bounds: Box, settings: Settings) -> Frame:
        limit = settings.max_image_dimension
        return screenshot.fit(bounds, screenshot.harness_limit(bounds, limit) if self.in_harness else limit)


def in_image(window: Window, frame: Frame) -> Window:
    return replace(window, box=frame.box_to_image(window.box))
