"""Points and boxes, and how a screenshot's pixels map to the desktop's."""

from typing import NamedTuple

from farhand.errors import InputError


class Point(NamedTuple):
    x: int
    y: int


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def middle(self) -> Point:
        return Point(self.x + self.width // 2, self.y + self.height // 2)

    def holds(self, point: Point) -> bool:
        return 0 <= point.x - self.x < self.width and 0 <= point.y - self.y < self.height


class Frame(NamedTuple):
    """An image of `width` by `height` pixels that shows `bounds`, whose corner may be negative."""

    bounds: Box
    width: int
    height: int

    @classmethod
    def unscaled(cls, bounds: Box) -> "Frame":
        return cls(bounds, bounds.width, bounds.height)

    def _require(self, point: Point) -> None:
        if not Box(0, 0, self.width, self.height).holds(point):
            raise InputError(
                f"({point.x}, {point.y}) is outside the screenshot: "
                f"x runs from 0 to {self.width - 1}, and y from 0 to {self.height - 1}."
            )

    def to_desktop(self, point: Point) -> Point:
        """The desktop pixel at the centre of what an image pixel shows."""
        self._require(point)
        left, top, width, height = self.bounds
        return Point(
            left + (2 * point.x + 1) * width // (2 * self.width),
            top + (2 * point.y + 1) * height // (2 * self.height),
        )

    def to_image(self, point: Point) -> Point:
        left, top, width, height = self.bounds
        return Point(
            (2 * (point.x - left) + 1) * self.width // (2 * width),
            (2 * (point.y - top) + 1) * self.height // (2 * height),
        )

    def box_to_desktop(self, box: Box) -> Box:
        """All the desktop pixels that a part of the image shows."""
        self._require(Point(box.x, box.y))
        self._require(Point(box.x + box.width - 1, box.y + box.height - 1))
        return self.enlarged(box)

    def enlarged(self, box: Box) -> Box:
        """The same for a box that may reach beyond the image."""
        left, top, width, height = self.bounds
        x, y = box.x * width // self.width, box.y * height // self.height
        right = -(-(box.x + box.width) * width // self.width)
        bottom = -(-(box.y + box.height) * height // self.height)
        return Box(left + x, top + y, right - x, bottom - y)

    def box_to_image(self, box: Box) -> Box:
        first = self.to_image(Point(box.x, box.y))
        last = self.to_image(Point(box.x + box.width - 1, box.y + box.height - 1))
        return Box(first.x, first.y, last.x - first.x + 1, last.y - first.y + 1)
