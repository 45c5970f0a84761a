"""What the `computer_*` tools report, in words and as facts."""

from typing import TYPE_CHECKING, Any

from farhand.desktop.protocol import Window
from farhand.tools.tool import Result

if TYPE_CHECKING:
    from farhand.desktop.operator import Report


def _name(window: Window | None) -> dict[str, Any] | None:
    return {"process": window.process, "title": window.title} if window else None


def facts(window: Window) -> dict[str, Any]:
    return {
        "id": window.id,
        **(_name(window) or {}),
        **window.box._asdict(),
        "minimised": window.is_minimised,
    }


def line(window: Window) -> str:
    x, y, width, height = window.box
    return f"{window}: {width}x{height} at ({x}, {y}), id {window.id}{', minimised' * window.is_minimised}"


def whole_desktop(width: int, height: int) -> str:
    return f"The whole desktop, {width}x{height}. Give coordinates in these pixels."


def of(report: "Report", *headlines: str, jpeg: bytes | None = None, **data: Any) -> Result:
    lines = [
        *headlines,
        *(f"Opened: {line(window)}" for window in report.opened),
        f"Cursor: ({report.cursor.x}, {report.cursor.y})",
        f"Target window: {report.target or 'none'}",
        f"Foreground window: {report.foreground or 'none'}",
        *(f"Warning: {warning}" for warning in report.warnings),
    ]
    data |= {
        "cursor": report.cursor._asdict(),
        "target": _name(report.target),
        "foreground": _name(report.foreground),
        "warnings": report.warnings,
    }
    if report.picture:
        jpeg, frame = report.picture
        lines.append(whole_desktop(frame.width, frame.height))
        data |= {"width": frame.width, "height": frame.height}
    return Result("\n".join(lines), data, jpeg=jpeg)
