"""The command `test`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _inputs, _oracle
from ._black_box import BlackBox
from ._commands import _one, _result, _truth
from ._errors import InputError
from ._inputs import Source
from ._jobs import Request
from ._keywords import command, settings_of
from ._results import ConformanceResult
from ._symbols import name_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s


@command
def test(
    machine: Source,
    oracle: Callable[[Any], Any] | Any = None,
    *,
    batch: bool | int = False,
    **settings: Unpack[s.Test],
) -> ConformanceResult:
    """Make a machine's conformance suite: count it, write it to `out`, or run it.

    It is run on the program `exec`, or on `oracle`, which with `batch` is as in
    `learn`.
    """
    if oracle is None:
        if batch:
            raise InputError("`batch` is for an oracle")
        request = Request([_inputs.native(machine)])
        return _one(ConformanceResult, "test", request, settings)
    truth = _truth(machine, settings)
    symbols = list(truth.alphabet)
    keywords = dict(settings)
    if isinstance(oracle, BlackBox):
        own = {name_of(symbol): symbol for symbol in oracle.alphabet}
        if own.keys() != set(map(name_of, symbols)):
            raise InputError("the black box and the machine have different alphabets")
        function = oracle._as_oracle(truth)
        function.symbols = [own[name_of(symbol)] for symbol in symbols]
        keywords = {"longest": oracle.longest} | keywords
    elif callable(oracle) or hasattr(oracle, "query"):
        function = _oracle.function(oracle, symbols, batch, truth.kind)
    else:
        help = 'a shell command is given as exec="…"'
        raise InputError("an oracle is a callable or an AALpy SUL", help=help)
    question = _oracle.Question("test", [name_of(symbol) for symbol in symbols])
    question.machine = _inputs.native(truth)
    given = settings_of("test", keywords)
    outcome = _oracle.ask(question, function, given, settings.get("progress", True))
    return _result(ConformanceResult, outcome, None)


# Otherwise pytest would collect it from any module that imports it by name.
vars(test)["__test__"] = False
