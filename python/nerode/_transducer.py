"""Transducers."""

from __future__ import annotations

from os import PathLike

from . import _native
from ._drawable import Drawable
from ._native import Transducer as _Native
from ._symbols import Word, name_of, plain


class Transducer(Drawable):
    """A finite machine that turns a string into another. Call it on an input.

    >>> import nerode
    >>> f = nerode.learn({str(n): str(3 * n) for n in range(7, 900, 31)}).transducer
    >>> f("123456789123456789")
    '370370367370370367'

    `str` lists its rules, and it draws itself in a notebook.
    """

    kind = "transducer"
    _native: _Native

    def __init__(self, native: _Native) -> None:
        self._native = native

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Transducer:
        """Reads the JSON that `save` and `nerode learn` write."""
        return cls(_Native.load(path))

    @classmethod
    def parse(cls, text: str) -> Transducer:
        """Reads that JSON from text."""
        return cls(_Native.parse(text))

    def __call__(self, word: Word) -> str:
        """Raises InputError for an unknown symbol, or where no rule applies."""
        line = word if isinstance(word, str) else " ".join(map(name_of, plain(word)))
        return self._native.answer(line)

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The symbols that an input may have."""
        return tuple(self._native.alphabet())

    @property
    def state_count(self) -> int:
        """The number of states."""
        return self._native.state_count()

    @property
    def formula(self) -> str | None:
        """The arithmetic from which its rules were made, if they were."""
        return self._native.formula()

    def to_text(self, format: str = "json") -> str:
        """As "json", which alone can be read again; or "att" or "svg"."""
        return self._text(format)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the transducer or its picture, in the format of the extension."""
        self._native.save(path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transducer) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self.to_text())

    def __getstate__(self) -> str:
        return self.to_text()

    def __setstate__(self, text: str) -> None:
        self._native = _native.Transducer.parse(text)

    def __str__(self) -> str:
        return "\n".join([self._native.shape(), *self._native.listing()])

    def __repr__(self) -> str:
        states = f"{self.state_count} state{'s' * (self.state_count != 1)}"
        return f"<transducer of {states}, {self._native.shape()}>"
