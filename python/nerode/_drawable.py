"""What every kind of machine shares: its text, and its picture in a notebook."""

from __future__ import annotations

from typing import Any

from ._errors import Error, InputError


class Drawable:
    """Wraps a native machine that has `to_bytes`."""

    _native: Any

    def _text(self, format: str) -> str:
        if format.lower() in ("png", "pdf"):
            raise InputError(f"{format} is not text", help="use `save`")
        data: bytes = self._native.to_bytes(format)
        return data.decode()

    def _repr_svg_(self) -> str | None:
        try:
            return self._text("svg")
        except Error:
            # It is too large to draw, and a notebook falls back on `repr`.
            return None
