"""What users pass where a command takes a log."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from . import _inputs, _native
from ._symbols import is_missing, name_of, plain

_COLUMNS = ("session", "event", "input_column", "output_column", "time", "gap")


def is_meant(keywords: Mapping[str, Any]) -> bool:
    """Whether these keywords say that the data is a log."""
    has_method = keywords.get("method") in ("alergia", "likelihood")
    return has_method or any(map(keywords.get, ("unlabelled", "unlabeled", *_COLUMNS)))


def native(log: Any) -> _native.Input:
    """A path, a DataFrame, or rows: each a dict, a list of events, or a line."""
    is_rows = isinstance(log, Iterable) and not isinstance(log, str | bytes | PathLike)
    if not is_rows or hasattr(log, "to_csv") and hasattr(log, "columns"):
        source = _inputs.native(log)
        return source if isinstance(log, str | PathLike) else source.named("log")
    if isinstance(log, Mapping):
        rows = [{"session": name, "events": _events(own)} for name, own in log.items()]
    else:
        rows = list(log)
    if all(isinstance(row, str) for row in rows):
        lines = [str(row).strip() or "ε" for row in rows]
    else:
        objects = (
            row if isinstance(row, Mapping) else {"events": _events(row)}
            for row in rows
        )
        lines = [json.dumps(dict(each), default=_as_json) for each in objects]
    return _native.Input.of_text("\n".join(lines), is_table=False).named("log")


def _as_json(value: Any) -> str | None:
    return None if is_missing(value) else str(value)


def _events(session: Any) -> str | list[str]:
    if isinstance(session, str):
        return session
    return [name_of(event) for event in plain(session)]
