"""Random binary DFAs and words, as the Abbadingo competition made them."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Dfa:
    """It starts in state 0."""

    moves: list[tuple[int, int]]
    labels: list[bool]

    def accepts(self, word: str) -> bool:
        state = 0
        for symbol in word:
            state = self.moves[state][symbol == "1"]
        return self.labels[state]

    def depths(self) -> dict[int, int]:
        """The distance of each state that can be reached."""
        depths, queue = {0: 0}, [0]
        for state in queue:
            for target in self.moves[state]:
                if target not in depths:
                    depths[target] = depths[state] + 1
                    queue.append(target)
        return depths

    def write_words(self, words: Iterable[str], path: Path) -> Path:
        rows = [f"{self.accepts(w):d} {len(w)} {' '.join(w)}\n" for w in words]
        path.write_text(f"{len(rows)} 2\n" + "".join(rows))
        return path


def uniform_dfa(nodes: int, rng: random.Random) -> Dfa:
    moves = [(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(nodes)]
    return Dfa(moves, [rng.random() < 0.5 for _ in range(nodes)])


def abbadingo_dfa(size: int, rng: random.Random) -> Dfa:
    """What the start reaches of 5/4 as many nodes, if its depth is 2 log2(size) - 2."""
    while True:
        dfa = uniform_dfa(5 * size // 4, rng)
        if max(dfa.depths().values()) == 2 * math.log2(size) - 2:
            return dfa


def distinct_words(count: int, longest: int, rng: random.Random) -> list[str]:
    """Uniform among all words of up to that length."""
    return [bin(number)[3:] for number in rng.sample(range(1, 2 << longest), count)]
