"""The command `sweep`, from a file or a dict, with a user's own tasks and models."""

from __future__ import annotations

import contextlib
import itertools
import re
import tempfile
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _generator, _grid, _inputs
from ._black_box import BlackBox
from ._commands import _call, _parse
from ._errors import Error, InputError
from ._external import Arch, MakeModule, name_for
from ._inputs import Source
from ._jobs import Request
from ._keywords import command
from ._progress import warn
from ._schema import SETTINGS
from ._table import Result, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s

_OUR_ARCHS = next(each.choices for each in SETTINGS["train"] if each.key == "arch")


@command
def sweep(
    file: str | PathLike[str] | Mapping[str, Any],
    *,
    tasks: Mapping[str, Source] | None = None,
    archs: Mapping[str, MakeModule | BlackBox] | None = None,
    **settings: Unpack[s.Sweep],
) -> Table[Result]:
    """Run the grid in a sweep file. With the same `out`, it goes on where it stopped.

    The key `task` may name any of `tasks`, each of which is as `train` takes it. The
    key `arch` may name any of `archs`: a function that makes a PyTorch module, as
    `train` takes it, or a BlackBox, which is only tested. The grid may also be a dict
    with the file's keys, and then such objects may stand in it themselves.

    There is a row for each cell. One that fails has the status "failed" and an `error`,
    and gives a warning.
    """
    own: dict[str, dict[str, Any]] = {
        "task": {**(tasks or {})},
        "arch": {**(archs or {})},
    }
    with _as_file(file, own) as path, _generator.tasks({"style": "plain"}) as as_task:
        inputs = [
            _inputs.native(as_task(task)).named(name)
            for name, task in own["task"].items()
        ]
        if taken := own["arch"].keys() & _OUR_ARCHS:
            raise InputError(f"{min(taken)} is the name of one of nerode's own archs")
        models = [Arch(source, name) for name, source in own["arch"].items()]
        outcomes = _call("sweep", Request(inputs, path=path, archs=models), settings)
    cells: Table[Result] = Table()
    for outcome in outcomes:
        cells.append(_parse(outcome.json))
        cells[-1]["error"] = None
        try:
            outcome.check()
        except Error as error:
            cells[-1]["error"] = str(error)
            warn(f"{cells[-1].cell}: {error}")
    cells._columns = ("cell", "status", "settings", "machine", "error")
    return cells


@contextlib.contextmanager
def _as_file(grid: Any, own: dict[str, dict[str, Any]]) -> Iterator[Any]:
    """The path of the sweep file. The objects in a dict are named, and put in `own`."""
    if not isinstance(grid, Mapping):
        yield grid
        return

    def register(key: str, value: Any) -> str:
        if key not in own:
            raise InputError(f"`{key}` takes text, a number or a list, not {value!r}")
        stem = name_for(value, "module" if key == "arch" else "task")
        if key == "arch" and stem in _OUR_ARCHS:
            stem = f"my {stem}"
        names = (
            f"{stem} {count}" if count > 1 else stem for count in itertools.count(1)
        )
        return next(name for name in names if own[key].setdefault(name, value) is value)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grid.toml")
        path.write_text(_grid.as_toml(grid, register), encoding="utf-8")
        try:
            yield path
        except Error as error:
            # The user has seen neither this file nor its lines.
            place = re.escape(str(path)) + r"(, line \d+)?"
            message = re.sub(place, "the grid", error.message)
            raise type(error)(message, error.kind, error.help) from None
