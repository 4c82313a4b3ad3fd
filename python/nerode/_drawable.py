"""What the kinds of machine share: their files, text and picture in a notebook."""

from __future__ import annotations

from os import PathLike
from typing import Any, ClassVar, TypeVar

from ._errors import Error, InputError

_Self = TypeVar("_Self", bound="Stored")


class Drawable:
    """Wraps a native machine that has `to_bytes`."""

    _native: Any

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the machine or its picture, in the format of the extension."""
        self._native.save(path)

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


class Stored(Drawable):
    """A machine that its JSON holds whole, since its symbols are only their names."""

    _native_class: ClassVar[Any]

    def __init__(self, native: Any) -> None:
        self._native = native

    @classmethod
    def load(cls: type[_Self], path: str | PathLike[str]) -> _Self:
        """Reads a file, in any format that this class is read from."""
        return cls(cls._native_class.load(path))

    @classmethod
    def parse(cls: type[_Self], text: str) -> _Self:
        """Reads text in any format that `load` takes."""
        return cls(cls._native_class.parse(text))

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The symbols or events that it reads."""
        return tuple(self._native.alphabet())

    @property
    def state_count(self) -> int:
        """The number of states."""
        count: int = self._native.state_count()
        return count

    def to_text(self, format: str = "json") -> str:
        """What a file of that format would hold. JSON keeps everything."""
        return self._text(format)

    def _states(self) -> str:
        return f"{self.state_count} state{'s' * (self.state_count != 1)}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stored) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self.to_text())

    def __getstate__(self) -> str:
        return self.to_text()

    def __setstate__(self, text: str) -> None:
        self._native = self._native_class.parse(text)
