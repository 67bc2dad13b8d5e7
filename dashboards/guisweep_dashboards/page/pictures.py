"""Shrinks screenshots and embeds them, within a budget of bytes."""

import base64
import io
from collections.abc import Callable

from PIL import Image

Fetch = Callable[[str], bytes | None]

_BYTES_PER_PIXEL = 0.09  # about, in base64, counting the square of the longest side


class ScreenshotEmbedder:
    """Embeds screenshots in the page, within a budget of bytes.

    Pictures get half the size once the rest would not fit otherwise, so give the best first.
    """

    def __init__(self, fetch: Fetch, budget: int, pictures: int, side: int) -> None:
        self._fetch = fetch
        self._left = budget
        self._to_come = pictures
        self._side = side  # the longest, in pixels

    def embed(self, name: str) -> str:
        """A data address, or nothing if the picture is gone or the budget is spent."""
        self._to_come -= 1
        if not name or self._left <= 0 or not (data := self._fetch(name)):
            return ""
        reserved = self._to_come * _BYTES_PER_PIXEL * (self._side // 2) ** 2
        side = self._side if self._left > reserved else self._side // 2
        small = io.BytesIO()
        try:
            with Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]) as picture:
                # Given its own shape, a JPEG is decoded straight at half its size, which is fast.
                width, height = (max(1, n * side // max(picture.size)) for n in picture.size)
                picture.thumbnail((width, height), reducing_gap=1.0)
                picture.convert("RGB").save(small, "JPEG", quality=55)
        except (OSError, Image.DecompressionBombError):
            return ""
        address = f"data:image/jpeg;base64,{base64.b64encode(small.getvalue()).decode()}"
        self._left -= len(address)
        return address
