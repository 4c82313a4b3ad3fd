"""Pushdown automata."""

from __future__ import annotations

import re
from typing import Any

from . import _aalpy, _dot
from ._drawable import Stored
from ._errors import InputError
from ._native import Pushdown as _Native
from ._symbols import Word, spelled

_NODE = re.compile(r'(?m)^\s*(s\d+)\[label="s\d+" shape=(\w+)\]')
_EDGE = re.compile(r'(?m)^\s*(s\d+) -> (s\d+) \[label="(.*?)(?: / (\w+)\((.)\))?"\]')


class Pushdown(Stored):
    """A deterministic pushdown automaton, which reads one symbol at every step.

    It draws itself in a notebook. Symbols are their names. It is read from and written
    as "json", "jflap" and "dot", ours or AALpy's, and also written as "grammar"
    and "svg".
    """

    kind = "pushdown"
    _native: _Native
    _native_class = _Native

    @classmethod
    def from_aalpy(cls, vpa: Any) -> Pushdown:
        """Converts from AALpy's `Vpa`, a visibly pushdown automaton."""
        if not _aalpy.is_vpa(vpa):
            raise InputError(f"expected AALpy's Vpa, not {type(vpa).__name__}")
        nodes = {id(state): f"s{number}" for number, state in enumerate(vpa.states)}
        guards: dict[Any, int] = {}
        lines = []
        for state in vpa.states:
            shape = "doublecircle" if state.is_accepting else "circle"
            lines.append(f"{nodes[id(state)]} [shape={shape}]")
            for each in (it for own in state.transitions.values() for it in own):
                label = _dot.escaped(each.letter).replace("/", "&#47;")
                if each.action is not None:
                    guard = guards.setdefault(each.stack_guard, len(guards))
                    label += f" / {each.action}({guard})"
                edge = f"{nodes[id(state)]} -> {nodes[id(each.target_state)]}"
                lines.append(f'{edge} [label="{label}"]')
        start = nodes[id(vpa.initial_state)]
        return cls.parse(_dot.graph("visibly-pushdown", lines, start))

    def to_aalpy(self) -> Any:
        """Converts to AALpy's `Vpa`. It must be a visibly pushdown automaton."""
        from aalpy.automata import Vpa

        dot = self.to_text("dot")
        if ' visibly-pushdown"' not in dot.splitlines()[1]:
            raise InputError(
                "AALpy has only visibly pushdown automata, in which a symbol always "
                "pushes, always pops or does neither, and the stack must end empty"
            )
        setup: dict[str, tuple[bool, dict[str, list[Any]]]] = {
            node: (shape == "doublecircle", {}) for node, shape in _NODE.findall(dot)
        }
        for source, target, symbol, action, guard in _EDGE.findall(dot):
            moves = setup[source][1].setdefault(_dot.unescaped(symbol), [])
            moves.append((target, action or None, guard or None))
        return Vpa.from_state_setup(setup, init_state_id="s0")

    def accepts(self, word: Word) -> bool:
        """Whether it accepts `word`."""
        return self._native.accepts(spelled(word))

    def depth(self, word: Word) -> int:
        """The most symbols that the stack holds while it reads `word`."""
        return self._native.depth(spelled(word))

    def __repr__(self) -> str:
        states = self._states()
        return f"<pushdown automaton of {states} over {len(self.alphabet)} symbols>"
