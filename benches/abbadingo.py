"""How many problems of the Abbadingo competition's sizes are solved to 99%."""

import math
import os
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from common import build, nerode, print_header, print_row, seeds
from random_dfas import abbadingo_dfa, distinct_words

# The competition's training sets, densest first.
WORDS = {
    64: [4456, 3478, 2499, 1521],
    128: [13894, 10723, 7553, 4382],
    256: [36992, 28413, 19834, 11255],
    512: [115000, 87500, 60000, 32500],
}
PROBLEMS, TEST_WORDS = seeds(10), 1800


def solve(size: int, count: int, seed: int, folder: Path) -> tuple[bool, float]:
    rng = random.Random(f"{size} {count} {seed}")
    dfa = abbadingo_dfa(size, rng)
    words = distinct_words(count + TEST_WORDS, 2 * int(math.log2(size)) + 3, rng)
    train = dfa.write_words(words[:count], folder / f"{seed}.train")
    test = dfa.write_words(words[count:], folder / f"{seed}.test")
    options = ["--test", test, "--max-states", 2 * size, "--threads", 1]
    options += ["--out", folder / f"{seed}.dot"]
    try:
        [result] = nerode("learn", train, *options)
    except RuntimeError as error:
        if "no machine of up to" not in str(error):
            raise
        return False, 0.0
    return result["test_accuracy"] >= 0.99, result["seconds"]


def main() -> None:
    build()
    print_header(["states", "densest", "dense", "sparse", "sparsest", "slowest solved"])
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        for size, counts in WORDS.items():
            cells, slowest = [], 0.0
            for count in counts:
                problem = partial(solve, size, count, folder=Path(folder))
                runs = pool.map(problem, range(PROBLEMS))
                times = [seconds for is_solved, seconds in runs if is_solved]
                cells.append(f"{len(times)} of {PROBLEMS} ({count:,} words)")
                slowest = max([slowest, *times])
            print_row([size, *cells, f"{slowest:.2f} s"])


if __name__ == "__main__":
    main()
