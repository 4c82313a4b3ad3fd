"""Symbols are any objects in Python, and their `str` in the library."""

from collections.abc import Iterable
from typing import Any, TypeAlias

Word: TypeAlias = str | Iterable[Any]


def plain(value: Any) -> Any:
    """Python's own numbers and lists, for those of NumPy, PyTorch and pandas."""
    return value.tolist() if hasattr(value, "tolist") else value


def is_missing(value: Any) -> bool:
    """Whether this is None, or what pandas puts in an empty cell: NaN, NaT or NA."""
    # Only these are not equal to themselves. NA's comparison gives NA again.
    differs = value != value
    return value is None or differs is True or (differs is value and value is not False)


def name_of(symbol: object) -> str:
    return " ".join(str(symbol).split())


def by_name(symbols: Iterable[Any]) -> dict[str, Any]:
    return {name_of(symbol): symbol for symbol in symbols}


def spelled(word: Word) -> str | list[str]:
    return word if isinstance(word, str) else [name_of(each) for each in plain(word)]


def listed(alphabet: Word) -> list[Any]:
    """The symbols of "ab", of "open,close", or of any collection."""
    if isinstance(alphabet, str):
        separator = "," if "," in alphabet else None
        is_separated = separator or len(alphabet.split()) > 1
        return alphabet.split(separator) if is_separated else list(alphabet)
    if isinstance(alphabet, set | frozenset):
        # A set's order changes from one run to the next.
        return sorted(alphabet, key=name_of)
    return list(plain(alphabet))
