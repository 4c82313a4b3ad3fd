"""Properties of a machine's runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _inputs
from ._commands import _one
from ._inputs import Source
from ._jobs import Request
from ._keywords import command
from ._table import Result, Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s


class CheckResult(Result):
    """Whether every property `holds`.

    `counterexample` is a shortest word that breaks one. If one cannot be decided,
    `undecided` is a shortest word whose last step the machine lacks or leaves open.
    """

    holds: bool
    counterexample: str | None
    undecided: str | None
    properties: Table[Result]


@command
def check(machine: Source, **settings: Unpack[s.Check]) -> CheckResult:
    """Decide exactly whether every run of a machine keeps to each property.

    `never` and `always` are regexes over steps, which are written `input/output`.
    `properties` has a row for each, and one for `within`.
    """
    result = _one(CheckResult, "check", Request([_inputs.native(machine)]), settings)
    result["properties"] = Table(result.properties)
    return result
