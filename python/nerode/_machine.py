"""DFAs, Moore machines and Mealy machines."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

from . import _aalpy, _jobs, _native
from ._drawable import Drawable
from ._errors import InputError
from ._native import Machine as _Native
from ._symbols import Word, by_name, listed, name_of, spelled


class Machine(Drawable):
    """A complete deterministic machine, which draws itself in a notebook.

    >>> even = Machine([("e", "a", "o"), ("o", "a", "e")], start="e", accepting=["e"])
    >>> even.accepts("aaaa")
    True

    Each transition is (source, symbol, target), with an output at the end in a Mealy
    machine. A DFA has `accepting`; a Moore machine has `outputs`, by state. Missing
    transitions go to an added sink, and a nondeterministic acceptor is determinised.

    A word is any sequence of symbols, or text. `==` compares tables and names;
    `counterexample` compares behaviour.
    """

    _native: _Native
    # The user's own objects, by their names, where they are known.
    _symbols: dict[str, Any]
    _outputs: dict[str, Any]

    def __init__(
        self,
        transitions: Iterable[Sequence[Any]],
        start: object,
        *,
        accepting: Iterable[Any] | None = None,
        outputs: Mapping[Any, Any] | None = None,
        alphabet: Word = (),
    ) -> None:
        rows = [tuple(row) for row in transitions]
        if accepting is not None and outputs is not None:
            raise InputError("give `accepting` or `outputs`, not both")
        is_mealy = accepting is None and outputs is None
        if any(len(row) != (4 if is_mealy else 3) for row in rows):
            raise InputError(
                "a transition is (source, symbol, target) beside `accepting` or "
                "`outputs`, and otherwise (source, symbol, target, output)"
            )
        labels: dict[str, str | None] = {}
        if accepting is not None:
            labels = dict.fromkeys(map(str, accepting), "1")
        elif outputs is not None:
            labels = {str(state): name_of(value) for state, value in outputs.items()}
        ends = (str(state) for row in rows for state in (row[0], row[2]))
        states = dict.fromkeys([str(start), *ends, *labels])
        unlabelled = None if accepting is None else "0"
        symbols = listed(alphabet)
        self._native = _native.Machine(
            "mealy" if is_mealy else "moore" if accepting is None else "dfa",
            [name_of(symbol) for symbol in symbols],
            [(state, labels.get(state, unlabelled)) for state in states],
            [
                (str(source), name_of(symbol), str(target), _first_name(output))
                for source, symbol, target, *output in rows
            ],
            str(start),
        )
        self._symbols = by_name([*symbols, *(row[1] for row in rows)])
        edge_outputs = (output for row in rows for output in row[3:])
        self._outputs = by_name(outputs.values() if outputs else edge_outputs)

    @classmethod
    def _of(
        cls,
        native: _Native,
        symbols: dict[str, Any] | None = None,
        outputs: dict[str, Any] | None = None,
    ) -> Machine:
        machine = cls.__new__(cls)
        machine._native = native
        machine._symbols = symbols or {}
        machine._outputs = outputs or {}
        return machine

    @classmethod
    def load(cls, name_or_file: str | PathLike[str]) -> Machine:
        """A built-in language or tutor, a grammar file or a machine file."""
        request = _jobs.Request([_native.Input(name_or_file)])
        (outcome,) = _jobs.call("convert", request, [("to", "json")])
        if isinstance(outcome.machine, _native.Automaton):
            return cls._of(outcome.machine.support())
        if not isinstance(outcome.machine, _Native):
            loader = f"nerode.{type(outcome.machine).__name__}.load"
            raise InputError(
                f"{name_or_file} is no finite machine", help=f"use {loader}"
            )
        return cls._of(outcome.machine)

    @classmethod
    def parse(cls, text: str) -> Machine:
        """Reads DOT, JSON, JFLAP, AT&T text or KISS2."""
        return cls._of(_native.Machine.parse(text))

    @classmethod
    def from_regex(cls, regex: str, alphabet: Word | None = None) -> Machine:
        """The minimal DFA, over `alphabet` or else the symbols that `regex` has."""
        symbols = None if alphabet is None else listed(alphabet)
        names = None if symbols is None else [name_of(symbol) for symbol in symbols]
        return cls._of(_native.Machine.from_regex(regex, names), by_name(symbols or ()))

    @classmethod
    def from_aalpy(cls, automaton: Any) -> Machine:
        """Converts from AALpy's `Dfa`, `MooreMachine` or `MealyMachine`."""
        return cls(**_aalpy.arguments_of(automaton))

    def to_aalpy(self) -> Any:
        """Converts to AALpy's `Dfa`, `MooreMachine` or `MealyMachine`."""
        outputs = dict.fromkeys(self.states) | self.outputs
        return _aalpy.automaton(self.kind, outputs, self.transitions, self.start)

    @property
    def kind(self) -> str:
        """Where its outputs are: "dfa", "moore" or "mealy"."""
        return self._native.kind()

    @property
    def alphabet(self) -> tuple[Any, ...]:
        """The input symbols."""
        return self._word(self._native.alphabet())

    @property
    def state_count(self) -> int:
        """The number of states, sink included."""
        return self._native.state_count()

    @property
    def states(self) -> list[str]:
        """The states' names."""
        return [name for name, _ in self._native.states()]

    @property
    def start(self) -> str:
        """The state before any symbol is read."""
        return self.states[self._native.start()]

    @property
    def outputs(self) -> dict[str, Any]:
        """Each state's output, which in a DFA is a bool. Empty for a Mealy machine."""
        values = self._values(self._native.outputs())
        states = self._native.states()
        return {name: values[output] for name, output in states if output is not None}

    @property
    def accepting(self) -> list[str]:
        """A DFA's accepting states."""
        if self.kind != "dfa":
            raise InputError("only a DFA has accepting states", help="see `outputs`")
        return [state for state, accepts in self.outputs.items() if accepts]

    @property
    def transitions(self) -> list[tuple[Any, ...]]:
        """Every (source, symbol, target), with its output if the machine is Mealy."""
        states, symbols = self.states, self.alphabet
        values = self._values(self._native.outputs())
        width = 4 if self.kind == "mealy" else 3
        return [
            (states[source], symbols[symbol], states[target], values[output])[:width]
            for source, symbol, target, output in self._native.table()
        ]

    def accepts(self, word: Word) -> bool:
        """Whether a DFA accepts `word`."""
        return self._native.accepts(spelled(word))

    def run(self, word: Word) -> list[Any]:
        """The output after each symbol of `word`."""
        return self._values(self._native.run(spelled(word)))

    def counterexample(self, other: Machine) -> tuple[Any, ...] | None:
        """A shortest word on which the two differ, or None. It may be the empty word.

        Both have the same symbols. `nerode.compare` takes any two machines.
        """
        if not isinstance(other, Machine):
            raise TypeError(f"expected a nerode.Machine, not {type(other).__name__}")
        names = self._native.counterexample(other._native)
        return None if names is None else self._word(names)

    def minimised(self) -> Machine:
        """The smallest machine that behaves as this one does."""
        return self._of(self._native.minimised(), self._symbols, self._outputs)

    def to_text(self, format: str = "dot") -> str:
        """Gives "dot", "json", "jflap", "att", "mermaid", "tikz", "regex" or "svg"."""
        return self._text(format)

    def _word(self, names: list[str]) -> tuple[Any, ...]:
        return tuple(self._symbols.get(name, name) for name in names)

    def _values(self, names: list[str]) -> list[Any]:
        if self.kind == "dfa":
            return [name == "1" for name in names]
        return [self._outputs.get(name, name) for name in names]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Machine) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self._native.to_bytes("json"))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.to_text("json"), self._symbols, self._outputs

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        text, self._symbols, self._outputs = state
        self._native = _native.Machine.parse(text)

    def __repr__(self) -> str:
        kind = {"dfa": "DFA", "moore": "Moore machine", "mealy": "Mealy machine"}
        states = f"{self.state_count} state{'s' * (self.state_count != 1)}"
        names = self._native.alphabet()
        symbols = ", ".join(names[:12] + ["…"] * (len(names) > 12))
        return f"<{kind[self.kind]} of {states} over {{{symbols}}}>"


def _first_name(values: list[Any]) -> str | None:
    return name_of(values[0]) if values else None
