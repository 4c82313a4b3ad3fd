"""Machines passed to AALpy and back, and the equivalence of two very large ones."""

import random
import tempfile
import time
from pathlib import Path

from aalpy.utils import (
    bisimilar,
    generate_random_deterministic_automata,
    load_automaton_from_file,
)
from common import build, nerode, print_header, print_row, save_quietly
from random_dfas import Dfa

MACHINES, LARGE = 50, 1_000_000


def survives(kind: str, folder: Path) -> bool:
    """AALpy writes; we read and write, minimised; AALpy reads and compares."""
    sizes = random.randint(2, 30), random.randint(2, 5), random.randint(2, 4)
    theirs = generate_random_deterministic_automata(
        kind, *sizes, ensure_minimality=False
    )
    save_quietly(theirs, folder / "theirs.dot")
    [read] = nerode("convert", folder / "theirs.dot", folder / "ours.dot", "--minimise")
    back = load_automaton_from_file(folder / "ours.dot", kind)
    return read["kind"] == kind and bool(bisimilar(theirs, back))


def write_att(dfa: Dfa, names: list[int], path: Path) -> Path:
    arcs = (
        f"{names[state]} {names[target]} {symbol}\n"
        for state, targets in enumerate(dfa.moves)
        for symbol, target in enumerate(targets)
    )
    finals = (f"{names[state]}\n" for state, on in enumerate(dfa.labels) if on)
    path.write_text("".join([*arcs, *finals]))
    return path


def main() -> None:
    build()
    random.seed(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_header(["kind", "equal after AALpy, nerode and AALpy again"])
        for kind in ["dfa", "moore", "mealy"]:
            equal = sum(survives(kind, folder) for _ in range(MACHINES))
            print_row([kind, f"{equal} of {MACHINES}"])

        # One symbol goes round all the states, so that all are reached.
        moves = [((n + 1) % LARGE, random.randrange(LARGE)) for n in range(LARGE)]
        dfa = Dfa(moves, [random.random() < 0.5 for _ in moves])
        one = write_att(dfa, list(range(LARGE)), folder / "one.att")
        same = write_att(dfa, random.sample(range(LARGE), LARGE), folder / "same.att")
        dfa.labels[LARGE // 2] ^= True
        other = write_att(dfa, list(range(LARGE)), folder / "other.att")
        for path in (one, same):
            nerode("convert", path, path.with_suffix(".dot"))
        dots = one.with_suffix(".dot"), same.with_suffix(".dot")
        print_header([f"{LARGE:,} states each", "equivalent", "whole command"])
        for pair in [(one, same), (one, other), dots]:
            started = time.perf_counter()
            [result] = nerode("compare", *pair)
            seconds = f"{time.perf_counter() - started:.1f} s"
            print_row([", ".join(p.name for p in pair), result["equivalent"], seconds])


if __name__ == "__main__":
    main()
