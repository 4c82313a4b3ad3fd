"""The command `lengths`, for any mix of our models, trained modules and black boxes."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from . import _generator, _inputs, _native
from ._commands import (
    _SCORE_COLUMNS,
    _as_black_box,
    _ask,
    _black_box_in,
    _call,
    _truth_for,
)
from ._errors import InputError
from ._external import TrainedModule
from ._inputs import Source
from ._jobs import Request
from ._keywords import command, settings_of
from ._table import Result, Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s

# The keywords that only black boxes have a use for.
_OF_BLACK_BOXES = ("longest", "repeats")


@command
def lengths(
    *models: Source, batch: bool | int = False, **settings: Unpack[s.Lengths]
) -> Table[Result]:
    """Test models at each length. The table has a row for each, and a plot.

    The models may also be one list, or one dict whose keys name them. Any of them may
    be a module that `train` has trained, a BlackBox, or a callable with `batch` as in
    `learn`. The last two need `task`, and so does a model trained on a generator.
    """
    named = [(name, _black_box_in(model)) for name, model in _named(models)]
    if not any(callable(model) for _, model in named):
        return table_of(_test_ours(named, settings), _SCORE_COLUMNS)

    out: list[Any] = [
        path for key, path in settings_of("lengths", settings) if key == "out"
    ]
    _native.check_lengths_files(out)
    keywords = {**settings, "out": None}
    for _, model in named:
        if callable(model) and _task_of(model, keywords) is None:
            raise InputError("a black box does not know its task", help="pass task=")
    parts = []
    for name, model in named:
        if callable(model):
            outcome = _test_black_box(model, batch, keywords)
        else:
            ours = keywords | dict.fromkeys(_OF_BLACK_BOXES)
            outcome = _test_ours([(name, model)], ours)
        training = model._training if isinstance(model, TrainedModule) else None
        parts.append((outcome, name, training))
    return table_of(_native.join_lengths(parts, out), _SCORE_COLUMNS)


def _named(models: tuple[Any, ...]) -> list[tuple[str, Any]]:
    """Each model with its name: its key in a dict, its path, or else its number."""
    if len(models) == 1 and not isinstance(models[0], Result):
        if isinstance(models[0], Mapping):
            return [(str(key), model) for key, model in models[0].items()]
        if isinstance(models[0], list | tuple):
            models = tuple(models[0])

    def name(number: int, model: Any) -> str:
        if isinstance(model, str | PathLike):
            return str(model)
        return f"model {number}" if len(models) > 1 else "model"

    return [(name(number, model), model) for number, model in enumerate(models, 1)]


def _test_ours(
    named: list[tuple[str, Any]], keywords: Mapping[str, Any]
) -> _native.Outcome:
    inputs = [_inputs.native(model, "model").named(name) for name, model in named]
    with _generator.tasks({"style": "plain"}) as as_task:
        keywords = {**keywords, "task": as_task(keywords.get("task"))}
        (outcome,) = _call("lengths", Request(inputs), keywords)
    return outcome


def _task_of(model: Any, keywords: Mapping[str, Any]) -> Source | None:
    if keywords.get("task") is None and isinstance(model, TrainedModule):
        return model._truth
    return keywords.get("task")


def _test_black_box(
    model: Any, batch: bool | int, keywords: Mapping[str, Any]
) -> _native.Outcome:
    task = _task_of(model, keywords)
    truth, _ = _truth_for(model, task, {})
    box = _as_black_box(model, truth, batch)
    return _ask("lengths", box, box._as_oracle(truth), {**keywords, "task": task})
