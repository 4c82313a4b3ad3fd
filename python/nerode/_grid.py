"""A sweep's grid as a dict, in which a user's own objects may stand for names."""

import json
from collections.abc import Callable, Mapping
from os import PathLike, fspath
from typing import Any

from ._symbols import plain

# Takes a key and an object that is no text or number, and returns a name for it.
Register = Callable[[str, Any], str]


def as_toml(grid: Mapping[str, Any], register: Register) -> str:
    """The sweep file for `grid`, with each of its keys on one line."""
    return "".join(f"{entry}\n" for entry in _entries(grid, register))


def _entries(table: Mapping[str, Any], register: Register) -> list[str]:
    given = ((key, value) for key, value in table.items() if value is not None)
    return [f"{_text(key)} = {_value(key, value, register)}" for key, value in given]


def _value(key: str, value: Any, register: Register) -> str:
    value = plain(value)
    if isinstance(value, PathLike):
        value = fspath(value)
    # A list multiplies the cells, but these stand for one range, as they do in `train`.
    if key == "length" and isinstance(value, range) and value.step == 1:
        value = (value.start, value.stop - 1)
    if key == "length" and isinstance(value, tuple) and len(value) == 2:
        value = f"{value[0]}..{value[1]}"
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_entries(value, register))} }}"
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(_value(key, each, register) for each in value)}]"
    return _text(register(key, value))


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
