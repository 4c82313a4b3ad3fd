"""Keyword arguments as the library's settings, and as signatures and docstrings."""

import difflib
import inspect
import itertools
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from . import _inputs
from ._errors import InputError
from ._jobs import Given
from ._schema import SETTINGS, Setting, as_keyword, in_python
from ._symbols import listed, name_of, plain

_Function = TypeVar("_Function", bound=Callable[..., Any])

# What every function takes, with its default and its help.
_GENERAL = {
    "progress": (
        True,
        "False to show no progress and no notes, or a function that takes a dict of "
        "how far each piece of work has got",
    ),
    "threads": (None, "Use at most this many threads [default: one per core]"),
}
# A list may be an iterator, which may have no end.
_MOST_ITEMS = 1_000_000


def settings_of(command: str, keywords: Mapping[str, Any]) -> Given:
    known = {setting.keyword: setting for setting in SETTINGS[command]}
    known |= {each.alias: each for each in SETTINGS[command] if each.alias}
    given: Given = []
    for keyword, value in keywords.items():
        if keyword in _GENERAL:
            continue
        setting = known.get(as_keyword(keyword))
        if setting is None:
            near = difflib.get_close_matches(keyword, known, n=1)
            hint = f"; did you mean {near[0]}?" if near else ""
            raise TypeError(f"{as_keyword(command)}() has no keyword {keyword}{hint}")
        # None, and False for a switch, mean that the setting is not given.
        if value is not None and (value is not False or setting.form != "switch"):
            given += [(setting.key, each) for each in _arguments(setting, value)]
    return given


def _arguments(setting: Setting, value: Any) -> list[Any]:
    if setting.form == "input":
        return [_inputs.native(value, "model" if setting.key == "model" else "machine")]
    if setting.form == "symbols":
        return [_alphabet(value)]
    value = plain(value)
    if isinstance(value, Mapping) and setting.key == "probe":
        return [f"{as_line(word)}={_answer(answer)}" for word, answer in value.items()]
    if isinstance(value, str | os.PathLike) or not isinstance(value, Iterable):
        return [_text(value)]
    if setting.is_list:
        items = list(itertools.islice(value, _MOST_ITEMS + 1))
        if len(items) > _MOST_ITEMS:
            raise InputError(f"`{setting.keyword}` takes at most {_MOST_ITEMS} values")
        return [_text(item) for item in items]
    if setting.form == "range" and isinstance(value, range) and value.step == 1:
        return [f"{value.start}..{value.stop - 1}"]
    if setting.form == "range" and isinstance(value, tuple | list) and len(value) == 2:
        return [f"{value[0]}..{value[1]}"]
    if setting.key == "shard" and isinstance(value, tuple):
        return ["/".join(map(str, value))]
    takes = "(shortest, longest)" if setting.form == "range" else "one value"
    raise InputError(f"`{setting.keyword}` takes {takes}, not {value!r}")


def _answer(value: Any) -> Any:
    value = plain(value)
    return int(value) if isinstance(value, bool | float) else value


def _alphabet(value: Any) -> str | list[str]:
    if is_alphabet_file(value):
        return value if isinstance(value, str) else f"@{os.fspath(value)}"
    return ["" if symbol is None else name_of(symbol) for symbol in listed(value)]


def is_alphabet_file(value: object) -> bool:
    if isinstance(value, str):
        return value.startswith("@") and value[1:2] not in ("", ",")
    return isinstance(value, os.PathLike)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        # People write 1e5 for a count.
        return str(int(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def as_line(word: Any) -> str:
    return word if isinstance(word, str) else " ".join(map(name_of, plain(word)))


def command(function: _Function) -> _Function:
    """Lists the settings of the command of that name in `help` and in completion."""
    settings = SETTINGS[function.__name__.rstrip("_")]
    described = {each.keyword: (_default(each), _help(each)) for each in settings}
    described |= _GENERAL
    own = inspect.signature(function).parameters.values()
    parameters = [each for each in own if each.kind != each.VAR_KEYWORD]
    lines = [inspect.cleandoc(function.__doc__ or ""), "", "Keywords:"]
    for keyword, (default, help) in described.items():
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(keyword, kind, default=default))
        text = f"{keyword}: {help}."
        lines += textwrap.wrap(
            text, 84, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
    bare = [each.replace(annotation=each.empty) for each in parameters]
    vars(function)["__signature__"] = inspect.Signature(bare)
    function.__doc__ = "\n".join(lines)
    return function


def _default(setting: Setting) -> Any:
    if setting.form == "switch":
        return False
    if setting.default is None:
        return None
    return {"count": int, "number": float}.get(setting.form, str)(setting.default)


def _help(setting: Setting) -> str:
    choices = f". One of {', '.join(setting.choices)}" if setting.choices else ""
    help = setting.help.replace("a comma-separated list", 'a list, "ab", "up,down"')
    return in_python(help.replace(". May be repeated", "; or a list of them")) + choices
