"""An image file, as a model accepts it."""

import io
import posixpath
from typing import NamedTuple

from farhand.workspace.refusals import refusal

_MOST_BYTES = 3_500_000
_MOST_PIXELS = 80_000_000
_ACCEPTED = ("PNG", "JPEG", "GIF", "WEBP")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
_BEGINNINGS = (b"\x89PNG\r\n", b"\xff\xd8\xff")


class Picture(NamedTuple):
    data: bytes
    media_type: str
    size: tuple[int, int] = (0, 0)
    original_size: tuple[int, int] = (0, 0)


def is_named_as_one(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in _SUFFIXES


def begins_as_one(data: bytes) -> bool:
    return data.startswith(_BEGINNINGS)


def fitted(data: bytes, longest_edge: int, shown: str) -> Picture | None:
    """The file's own bytes if they will do, else a smaller copy. None if it is no image."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(data), formats=[*_ACCEPTED, "BMP", "TIFF"]) as opened:
            size, kind = opened.size, str(opened.format)
            if size[0] * size[1] > _MOST_PIXELS:
                raise Image.DecompressionBombError
            opened.load()
            if kind in _ACCEPTED and max(size) <= longest_edge and len(data) <= _MOST_BYTES:
                return Picture(data, f"image/{kind.lower()}", size, size)
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise refusal("read", shown, f"the image has over {_MOST_PIXELS:,} pixels", "FS_TOO_LARGE") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise refusal("read", shown, f"the image is damaged ({error})", "FS_IO_ERROR") from None
    size = upright.size
    while True:
        upright.thumbnail((longest_edge, longest_edge))
        on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
        on_white.save(copy := io.BytesIO(), "JPEG", quality=85)
        if copy.tell() <= _MOST_BYTES:
            return Picture(copy.getvalue(), "image/jpeg", upright.size, size)
        longest_edge = max(upright.size) * 3 // 4
