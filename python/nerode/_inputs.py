"""What users pass where a command takes a file."""

import json
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, TypeAlias

from . import _aalpy, _native
from ._automaton import ProbabilisticAutomaton
from ._drawable import Stored
from ._errors import InputError
from ._machine import Machine
from ._model import Certificate, Model
from ._pushdown import Pushdown
from ._symbols import by_name, is_missing, name_of, plain
from ._table import Result
from ._tutor import Tutor

# Also an AALpy automaton, or a DataFrame, whose types are not ours to name.
Source: TypeAlias = str | PathLike[str] | Machine | Model | Certificate | Any


def native(source: Source, field: str = "machine") -> _native.Input:
    """A result stands for the object in its `field`, or else its model or machine."""
    return with_symbols(source, field)[0]


def with_symbols(source: Source, field: str) -> tuple[_native.Input, dict[str, Any]]:
    """The input, and the user's object for each of its symbols, where it has any."""
    if isinstance(source, Result):
        found = source.get(field) or source.get("model") or source.get("machine")
        if found is None:
            raise InputError(f"this result holds no {field}")
        source = found
    if isinstance(source, _native.Input):
        return source, {}
    if _aalpy.is_markov_chain(source):
        source = ProbabilisticAutomaton.from_aalpy(source)
    if _aalpy.is_vpa(source):
        source = Pushdown.from_aalpy(source)
    if _aalpy.is_automaton(source):
        source = Machine.from_aalpy(source)
    if isinstance(source, str | PathLike):
        return _native.Input(source), {}
    if isinstance(source, Machine):
        return _native.Input(source._native), source._symbols
    if isinstance(
        source,
        Model | Certificate | Stored | Tutor,
    ):
        return _native.Input(source._native), {}
    if hasattr(source, "columns") and hasattr(source, "to_csv"):
        return _of_frame(source), {}
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        return _of_rows(list(source.items() if isinstance(source, Mapping) else source))
    found = type(source).__name__
    raise TypeError(
        f"expected a name, a path, a machine, a model or words, not {found}"
    )


def _of_frame(frame: Any) -> _native.Input:
    """A DataFrame is read as the CSV file that it would save."""
    frame = frame.copy()
    if list(frame.columns) == [0, 1]:
        # These are pandas' names for columns that have none, and would pass for a row.
        frame.columns = ["input", "output"]
    for column in frame.columns[frame.dtypes == "object"]:
        # NumPy would wrap and abridge a long array.
        frame[column] = frame[column].map(plain)
    return _native.Input.of_text(frame.to_csv(index=False), is_table=True)


def _of_rows(rows: list[Any]) -> tuple[_native.Input, dict[str, Any]]:
    if not rows:
        raise InputError("the sample has no word")
    if quick := _native.Input.of_pairs(rows):
        return quick[0], by_name(quick[1])
    symbols: dict[str, Any] = {}
    lines = []
    for number, row in enumerate(rows, 1):
        if isinstance(row, Mapping):
            lines.append({str(key): _cell(value, {}) for key, value in row.items()})
            continue
        pair = plain(row)
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise InputError(f"sample, line {number}: expected a word and its label")
        word, answer = _cell(pair[0], symbols), _cell(pair[1], {})
        key = "output" if isinstance(answer, list) else "label"
        lines.append({"input": word, key: answer})
    text = "\n".join(map(json.dumps, lines))
    return _native.Input.of_text(text, is_table=False), symbols


def _cell(value: Any, symbols: dict[str, Any]) -> str | list[str] | None:
    """Text, or a list of names. The objects so named are added to `symbols`."""
    value = plain(value)
    if isinstance(value, list | tuple):
        items = [plain(item) for item in value]
        names = [name_of(item) for item in items]
        symbols.update(zip(names, items, strict=True))
        return names
    return None if is_missing(value) else str(value)


def tensors(weights: Any) -> list[tuple[str, list[int], list[float]]]:
    """The name, dimensions and values of each tensor of a module or a state dict."""
    if hasattr(weights, "state_dict"):
        weights = weights.state_dict()
    if not isinstance(weights, Mapping):
        found = type(weights).__name__
        raise TypeError(f"expected a path, a module or a state dict, not {found}")
    flattened = []
    for name, tensor in weights.items():
        shape, values = [], [plain(tensor)]
        while values and all(isinstance(row, list | tuple) for row in values):
            if len({len(row) for row in values}) > 1:
                raise InputError(f"the rows of the tensor {name} differ in length")
            shape.append(len(values[0]))
            values = [value for row in values for value in row]
        if not all(isinstance(value, int | float) for value in values):
            raise InputError(f"{name} is no tensor", help="pass the state dict alone")
        flattened.append((str(name), shape, values))
    return flattened
