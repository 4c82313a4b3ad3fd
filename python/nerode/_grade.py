"""A model against labelled words, or against problems and their answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _inputs
from ._commands import _one
from ._inputs import Source
from ._jobs import Request
from ._keywords import command
from ._results import GradeResult

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s


@command
def grade(
    controller: Source, pairs: Source, **settings: Unpack[s.Grade]
) -> GradeResult:
    """Score a machine, a network or a tutor on labelled words, or on problems.

    `pairs` is a file, a DataFrame, a dict, or pairs of an input and its answer.
    """
    request = Request([_inputs.native(controller, "model"), _inputs.native(pairs)])
    return _one(GradeResult, "grade", request, settings)
