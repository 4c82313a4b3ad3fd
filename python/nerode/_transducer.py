"""Transducers."""

from __future__ import annotations

from ._drawable import Stored
from ._native import Transducer as _Native
from ._symbols import Word, name_of, plain


class Transducer(Stored):
    """A finite machine that turns a string into another. Call it on an input.

    >>> import nerode
    >>> f = nerode.learn({str(n): str(3 * n) for n in range(7, 900, 31)}).transducer
    >>> f("123456789123456789")
    '370370367370370367'

    `str` lists its rules, and it draws itself in a notebook. It is written as "json",
    which alone can be read again, and as "att" and "svg".
    """

    kind = "transducer"
    _native: _Native
    _native_class = _Native

    def __call__(self, word: Word) -> str:
        """Raises InputError for an unknown symbol, or where no rule applies."""
        line = word if isinstance(word, str) else " ".join(map(name_of, plain(word)))
        return self._native.answer(line)

    @property
    def formula(self) -> str | None:
        """The arithmetic from which its rules were made, if they were."""
        return self._native.formula()

    def __str__(self) -> str:
        return "\n".join([self._native.shape(), *self._native.listing()])

    def __repr__(self) -> str:
        states = self._states()
        return f"<transducer of {states}, {self._native.shape()}>"
