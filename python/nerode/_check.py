"""Properties of a machine's runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _inputs
from ._commands import _one
from ._inputs import Source
from ._jobs import Request
from ._keywords import command
from ._results import CheckResult
from ._table import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s


@command
def check(machine: Source, **settings: Unpack[s.Check]) -> CheckResult:
    """Decide exactly whether every run of a machine keeps to each property.

    `never` and `always` are regexes over steps, which are written `input/output`.
    `properties` has a row for each, and one for `within`.
    """
    result = _one(CheckResult, "check", Request([_inputs.native(machine)]), settings)
    result["properties"] = Table(result.properties)
    return result
