"""Probabilistic automata."""

from __future__ import annotations

import re
from typing import Any

from . import _aalpy, _dot
from ._drawable import Stored
from ._errors import InputError
from ._machine import Machine
from ._native import Automaton as _Native
from ._symbols import Word, name_of, plain


class ProbabilisticAutomaton(Stored):
    """Each state gives a probability to each next event, and to the session's end.

    >>> import nerode
    >>> automaton = nerode.learn([["open", "close"]] * 100, unlabelled=True).automaton
    >>> automaton.transitions
    [(0, 'open', 1, 1.0), (1, 'close', 2, 1.0)]

    It starts in state 0, and draws itself in a notebook. Events are their names.
    It is read from and written as "json", "dot" (AALpy's Markov chain) and "prism"
    (a flat dtmc), and also written as "svg". Only JSON has the thresholds.
    """

    kind = "probabilistic"
    _native: _Native
    _native_class = _Native

    @classmethod
    def from_aalpy(cls, chain: Any) -> ProbabilisticAutomaton:
        """The smallest automaton that draws what AALpy's `MarkovChain` does."""
        if not _aalpy.is_markov_chain(chain):
            raise InputError(
                f"expected AALpy's MarkovChain, not {type(chain).__name__}"
            )
        nodes = {id(state): f"s{number}" for number, state in enumerate(chain.states)}
        lines = []
        for state in chain.states:
            label = _dot.escaped(state.output)
            lines.append(f'{nodes[id(state)]} [label="{label}"]')
            for target, probability in state.transitions:
                edge = f"{nodes[id(state)]} -> {nodes[id(target)]}"
                lines.append(f'{edge} [label="{float(probability)}"]')
        start = nodes[id(chain.initial_state)]
        return cls.parse(_dot.graph("markov", lines, start))

    def to_aalpy(self) -> Any:
        """AALpy's `MarkovChain`. Two of its states' outputs are <start> and <end>."""
        from aalpy.automata import MarkovChain, McState

        dot = self.to_text("dot")
        labels = re.findall(r'^\s*(s\d+) ?\[label="(.*)"\]', dot, re.MULTILINE)
        states = {node: McState(node, _dot.unescaped(label)) for node, label in labels}
        edges = re.findall(r'^\s*(s\d+) -> (s\d+) ?\[label="(.*)"\]', dot, re.MULTILINE)
        for source, target, probability in edges:
            states[source].transitions.append((states[target], float(probability)))
        return MarkovChain(states["s0"], list(states.values()))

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

    def __repr__(self) -> str:
        states = self._states()
        return f"<probabilistic automaton of {states} over {len(self.alphabet)} events>"
