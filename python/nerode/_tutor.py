"""Tapes that a task declares, and a tutor on them."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from typing import Any, Literal, TypeAlias

from . import _native
from ._errors import InputError
from ._machine import Machine

Head: TypeAlias = Literal["left", "right"]
Step: TypeAlias = Callable[[Any, dict[str, str]], tuple[Any, str] | None]


@dataclass(frozen=True)
class Tape:
    """One tape, with the keys of a task file's `[[tape]]`.

    >>> Tape("a", "input", "01", head="right").head
    'right'
    """

    name: str
    holds: Literal["input", "work", "output", "input and output"]
    symbols: str | Sequence[str | int]
    _: KW_ONLY
    head: Head = "left"
    more_heads: Mapping[str, Head] = field(default_factory=dict)
    marks: str | Sequence[str] = ""
    pattern: str | None = None
    trim: str | int | None = None

    def _declaration(self) -> dict[str, Any]:
        def names(symbols: str | Sequence[str | int]) -> str | list[str]:
            return symbols if isinstance(symbols, str) else list(map(str, symbols))

        return vars(self) | {
            "symbols": names(self.symbols),
            "marks": names(self.marks),
            "more_heads": dict(self.more_heads),
            "trim": None if self.trim is None else str(self.trim),
        }


class Tutor:
    """A task on tapes, with the controller that a network learns to copy.

    `step` is a Mealy Machine, or a function of a state and an observation. A state is
    anything hashable, and the first is `start`. An observation is a dict of the symbol
    under each head that is read; it is empty at the first step. The function returns
    the next state and an action, such as "a< sum=1<", or None for what cannot happen.
    It is called here, once for each state and observation, and never again.

    `problem` is how a problem is written, such as "a + b". `length` holds the shortest
    and the longest operand in training. Pass the tutor wherever a task is taken.
    """

    def __init__(
        self,
        step: Step | Machine,
        tapes: Iterable[Tape],
        *,
        start: Hashable = 0,
        problem: str = "",
        name: str = "tutor",
        length: tuple[int, int] = (1, 5),
    ) -> None:
        declared = json.dumps([tape._declaration() for tape in tapes])
        task = (name, declared, problem, length)
        if isinstance(step, Machine):
            self._native = _native.Tutor.from_machine(task, step._native)
        else:
            states = _States(step)
            first = states.numbered(start)
            self._native = _native.Tutor.from_function(task, first, states.step)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Tutor:
        """Read a task file."""
        tutor = cls.__new__(cls)
        tutor._native = _native.Tutor.load(path)
        return tutor

    def save(self, path: str | PathLike[str]) -> None:
        """Write a task file, and the machine beside it as .dot."""
        self._native.save(path)

    @property
    def name(self) -> str:
        """The task's name, after which its result files are called."""
        return self._native.name()

    @property
    def machine(self) -> Machine:
        """The minimal Mealy machine, with a sink in which it halts."""
        return Machine._of(self._native.machine())

    def __repr__(self) -> str:
        return f"<Tutor {self.name!r} of {self._native.machine().state_count()} states>"


class _States:
    """Numbers a function's states, which the library cannot compare."""

    def __init__(self, function: Step) -> None:
        self.function = function
        self.states: list[Hashable] = []
        self.known: dict[Hashable, tuple[int, str]] = {}

    def numbered(self, state: Any) -> tuple[int, str]:
        try:
            hash(state)
        except TypeError:
            message = f"the state {state!r} cannot be hashed"
            raise InputError(message, help="use a tuple in place of a list") from None
        if state not in self.known:
            self.known[state] = (len(self.states), repr(state))
            self.states.append(state)
        return self.known[state]

    def step(
        self, number: int, seen: dict[str, str]
    ) -> tuple[tuple[int, str], str] | None:
        state = self.states[number]
        match self.function(state, seen):
            case None:
                return None
            case (following, str(action)):
                return self.numbered(following), action
            case other:
                raise InputError(
                    f"in state {state!r}, on {seen}, the tutor returned {other!r}",
                    help="return the next state and the action as text, or None",
                )
