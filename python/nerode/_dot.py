"""The DOT through which AALpy's Markov chains and pushdown automata are exchanged."""

import html
import re

from ._symbols import name_of


def escaped(symbol: object) -> str:
    """The symbol's name, as the text of a label."""
    return html.escape(name_of(symbol)).replace("\\", "\\\\")


def unescaped(label: str) -> str:
    """The text of a label in our DOT, whose only entities are numbers."""
    label = label.replace("\\\\", "\\")
    return re.sub(r"&#(\d+);", lambda entity: chr(int(entity[1])), label)


def graph(kind: str, statements: list[str], start: str) -> str:
    """A graph of ours with these nodes and edges, which starts in the node `start`."""
    lines = [f'comment="nerode 1 {kind}"', *statements, f"__start0 -> {start}"]
    return "digraph {\n" + ";\n".join(lines) + ";\n}"
