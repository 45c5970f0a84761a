"""What the `computer_*` tools take."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from farhand import limits
from farhand.desktop.arranging import WindowAction
from farhand.desktop.protocol import Button
from farhand.tools.tool import Arguments


def _as_we_spell_it(action: Any) -> Any:
    return "minimise" if action == "minimize" else action


Distance = Annotated[int, Field(ge=-limits.SCROLL_PIXELS, le=limits.SCROLL_PIXELS)]
Modifiers = Annotated[
    tuple[str, ...],
    Field(max_length=8, description="Keys to hold meanwhile: any of ctrl, shift, alt and super."),
]
Look = Annotated[bool, Field(description="Also return a full screenshot, once the screen has settled.")]


class Spot(Arguments):
    x: int = Field(description="Pixels from the left of the latest full screenshot.")
    y: int = Field(description="Pixels from its top.")


class Region(Spot):
    width: int = Field(ge=1, description="In the same pixels.")
    height: int = Field(ge=1, description="In the same pixels.")


class Screenshot(Arguments):
    region: Region | None = Field(None, description="Zoom in on this part. It does not change coordinates.")


class Move(Spot):
    screenshot: Look = False


class Click(Spot):
    button: Button = Field("left", description="The mouse button.")
    clicks: int = Field(1, ge=1, le=3, description="2 for a double click, 3 for a triple click.")
    modifiers: Modifiers = ()
    screenshot: Look = False


class Drag(Arguments):
    path: list[Spot] = Field(
        min_length=2,
        max_length=limits.DRAG_POINTS,
        description="The button goes down at the first point and up at the last.",
    )
    modifiers: Modifiers = ()
    screenshot: Look = False


class Type(Arguments):
    text: str = Field(
        min_length=1,
        max_length=limits.TYPED_CHARACTERS,
        description="Any Unicode text. A newline presses Enter, and a tab presses Tab.",
    )
    screenshot: Look = False


class Key(Arguments):
    keys: str = Field(
        max_length=100, description="One key or combination, such as enter, f5, KP_0, ctrl+a or alt+left."
    )
    screenshot: Look = False


class Scroll(Arguments):
    x: int | None = Field(None, description="Where to scroll, with y. By default, where your pointer is.")
    y: int | None = Field(None, description="Where to scroll, with x.")
    scroll_x: Distance = Field(0, description="Pixels to the right; negative is to the left.")
    scroll_y: Distance = Field(0, description="Pixels down; negative is up.")
    modifiers: Modifiers = ()
    screenshot: Look = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y, or neither")
        if not self.scroll_x and not self.scroll_y:
            raise ValueError("give a distance in scroll_x or scroll_y")
        return self

    @property
    def point(self) -> tuple[int, int] | None:
        return None if self.x is None or self.y is None else (self.x, self.y)


class Arrange(Arguments):
    action: Annotated[WindowAction, BeforeValidator(_as_we_spell_it)] = Field(description="What to do.")
    id: int = Field(description="The window's, from computer_windows.")
    x: int | None = Field(None, description="For move: its new left edge, in screenshot pixels.")
    y: int | None = Field(None, description="For move: its new top edge.")
    width: int | None = Field(None, description="For resize.")
    height: int | None = Field(None, description="For resize.")
    screenshot: Look = False


class Launch(Arguments):
    command: str = Field(
        max_length=limits.LAUNCH_CHARACTERS,
        description="A command line for the local machine's shell, such as `gnumeric ~/sales.csv`.",
    )
    screenshot: Look = False
