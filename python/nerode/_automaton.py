"""Probabilistic automata."""

from __future__ import annotations

import html
import re
from os import PathLike
from typing import Any

from . import _native
from ._drawable import Drawable
from ._errors import InputError
from ._machine import Machine
from ._native import Automaton as _Native
from ._symbols import Word, name_of, plain


class ProbabilisticAutomaton(Drawable):
    """Each state gives a probability to each next event, and to the session's end.

    >>> import nerode
    >>> automaton = nerode.learn([["open", "close"]] * 100, unlabelled=True).automaton
    >>> automaton.transitions
    [(0, 'open', 1, 1.0), (1, 'close', 2, 1.0)]

    It starts in state 0, and draws itself in a notebook. Events are their names.
    """

    kind = "probabilistic"
    _native: _Native

    def __init__(self, native: _Native) -> None:
        self._native = native

    @classmethod
    def load(cls, path: str | PathLike[str]) -> ProbabilisticAutomaton:
        """Reads nerode's JSON, AALpy's Markov chain in DOT, or a flat PRISM dtmc."""
        return cls(_Native.load(path))

    @classmethod
    def parse(cls, text: str) -> ProbabilisticAutomaton:
        """Reads text in any format that `load` takes."""
        return cls(_Native.parse(text))

    @classmethod
    def from_aalpy(cls, chain: Any) -> ProbabilisticAutomaton:
        """The smallest automaton that draws what AALpy's `MarkovChain` does."""
        if not is_markov_chain(chain):
            raise InputError(
                f"expected AALpy's MarkovChain, not {type(chain).__name__}"
            )
        nodes = {id(state): f"s{number}" for number, state in enumerate(chain.states)}
        lines = ['comment="nerode 1 markov"']
        for state in chain.states:
            label = html.escape(name_of(state.output)).replace("\\", "\\\\")
            lines.append(f'{nodes[id(state)]} [label="{label}"]')
            for target, probability in state.transitions:
                edge = f"{nodes[id(state)]} -> {nodes[id(target)]}"
                lines.append(f'{edge} [label="{float(probability)}"]')
        lines.append(f"__start0 -> {nodes[id(chain.initial_state)]}")
        return cls.parse("digraph {\n" + ";\n".join(lines) + ";\n}")

    def to_aalpy(self) -> Any:
        """AALpy's `MarkovChain`. Two of its states' outputs are <start> and <end>."""
        from aalpy.automata import MarkovChain, McState

        dot = self.to_text("dot")
        labels = re.findall(r'^\s*(s\d+) ?\[label="(.*)"\]', dot, re.MULTILINE)
        states = {node: McState(node, unescaped(label)) for node, label in labels}
        edges = re.findall(r'^\s*(s\d+) -> (s\d+) ?\[label="(.*)"\]', dot, re.MULTILINE)
        for source, target, probability in edges:
            states[source].transitions.append((states[target], float(probability)))
        return MarkovChain(states["s0"], list(states.values()))

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The kinds of event."""
        return tuple(self._native.alphabet())

    @property
    def state_count(self) -> int:
        """The number of states."""
        return len(self._native.ends())

    @property
    def transitions(self) -> list[tuple[int, str, int, float]]:
        """Every (source, event, target, probability)."""
        events = self.alphabet
        return [
            (source, events[event], target, probability)
            for source, event, target, probability in self._native.table()
        ]

    @property
    def end_probabilities(self) -> list[float]:
        """For each state, the probability that a session which is there ends."""
        return self._native.ends()

    def log_probability(self, session: Word) -> float:
        """The log-probability of a list of events. `score` is quicker for many."""
        events = session.split() if isinstance(session, str) else plain(session)
        return self._native.log_probability([name_of(event) for event in events])

    def support(self) -> Machine:
        """The DFA of the sessions that it can draw."""
        return Machine._of(self._native.support())

    def to_text(self, format: str = "json") -> str:
        """Writes "dot", "prism", "svg", or "json", which alone has the thresholds."""
        return self._text(format)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the automaton or its picture, in the format of the extension."""
        self._native.save(path)

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, ProbabilisticAutomaton)
        return is_alike and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.to_text())

    def __getstate__(self) -> str:
        return self.to_text()

    def __setstate__(self, text: str) -> None:
        self._native = _native.Automaton.parse(text)

    def __repr__(self) -> str:
        states = f"{self.state_count} state{'s' * (self.state_count != 1)}"
        return f"<probabilistic automaton of {states} over {len(self.alphabet)} events>"


def unescaped(label: str) -> str:
    """The text of a label in our DOT, whose only entities are numbers."""
    label = label.replace("\\\\", "\\")
    return re.sub(r"&#(\d+);", lambda entity: chr(int(entity[1])), label)


def is_markov_chain(value: object) -> bool:
    classes = type(value).__mro__
    return any(
        each.__name__ == "MarkovChain" and each.__module__.startswith("aalpy.")
        for each in classes
    )
