"""A callable or an AALpy SUL as the library's oracle, and the jobs that ask it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import _aalpy, _native
from ._errors import Error
from ._jobs import Given
from ._progress import Display, Progress
from ._symbols import name_of, plain

# The learner's own batches are no larger.
USUAL_BATCH = 1024


@dataclass
class Function:
    ask: Callable[[Any], Any]
    symbols: list[Any]
    # 0 if `ask` takes one word, and otherwise the most that it takes.
    batch: int
    # The kind of machine, if the user or the SUL has said.
    kind: str | None
    # Whether a list or a tuple is an output for each symbol, and not one output.
    gives_traces: bool
    # The outputs met so far, by their names.
    outputs: dict[str, Any] = field(default_factory=dict)

    def normalise(self, answer: Any) -> bool | str | list[str]:
        answer = plain(answer)
        if self.gives_traces and isinstance(answer, list | tuple):
            return [self._name(plain(output)) for output in answer]
        if isinstance(answer, bool):
            return answer
        if self.kind in (None, "dfa") and (
            answer is None or isinstance(answer, re.Match)
        ):
            return answer is not None
        if self.kind is None and isinstance(answer, float):
            if not answer.is_integer():
                raise Error(
                    f"the oracle answered {answer}, which is a score and no label",
                    "oracle",
                    'compare it with a threshold, or pass kind="moore" for classes',
                )
            answer = int(answer)
        return self._name(answer)

    def _name(self, output: object) -> str:
        # Python's `repr` keeps a blank output visible, and a symbol cannot be blank.
        name = name_of(output) or repr(output)
        self.outputs.setdefault(name, output)
        return name


def function(
    oracle: Any, symbols: list[Any], batch: bool | int, kind: str | None
) -> Function:
    kind = kind and kind.lower()
    if not _aalpy.is_sul(oracle):
        size = USUAL_BATCH if batch is True else int(batch)
        return Function(oracle, symbols, size, kind, gives_traces=kind != "moore")
    # AALpy asks a DFA or a Moore machine for its first output with `step(None)`. No
    # reply shows that a system can take that, so only its automaton or the user can.
    kind = kind or _aalpy.kind_of(getattr(oracle, "automaton", None)) or "mealy"
    return Function(oracle.query, symbols, 0, kind, gives_traces=True)


@dataclass
class Stepper:
    """A model's hidden state, as flat vectors."""

    start: list[float]
    # From vectors and the indices of symbols to the next vectors.
    step: Callable[[list[list[float]], list[int]], list[list[float]]]
    # The names of all the answers that the model can give.
    outputs: list[str]


@dataclass
class Question:
    command: str
    alphabet: list[str]
    machine: _native.Input | None = None
    longest: int | None = None
    stepper: Stepper | None = None


def ask(
    question: Question, oracle: Function, settings: Given, progress: Progress
) -> _native.Outcome:
    """Runs a job on this thread."""
    display = Display(progress)
    try:
        outcome = _native.ask_function(
            question, oracle, settings, display.watcher, display.update
        )
    finally:
        display.close()
    display.warn()
    return outcome
