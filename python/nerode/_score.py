"""The command `score`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _inputs, _log_input
from ._commands import _rows
from ._inputs import Source
from ._jobs import Request
from ._keywords import command
from ._table import Result, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s

_COLUMNS = ("session", "line", "events", "log_probability", "anomalous", "reason")


@command
def score(machine: Source, log: Source, **settings: Unpack[s.Score]) -> Table[Result]:
    """Say how likely each session of a log is, whether it is anomalous, and why.

    The machine is what `learn(log, unlabelled=True)` gives. A log is a file, a
    DataFrame, a list of sessions, a dict of them by name, or a dict for each event.
    """
    request = Request([_inputs.native(machine), _log_input.native(log)])
    return _rows("score", request, settings, _COLUMNS)
