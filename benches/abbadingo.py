"""How many problems of the Abbadingo competition's sizes are solved to 99%.

python benches/abbadingo.py [STATES:WORDS …]

The default method runs beside `--method edsm`, one problem at a time.
"""

import math
import random
import sys
import tempfile
from pathlib import Path

from common import Record, build, nerode, print_header, print_row, seeds
from random_dfas import abbadingo_dfa, distinct_words

# The competition's training sets, densest first.
WORDS = {
    64: [4456, 3478, 2499, 1521],
    128: [13894, 10723, 7553, 4382],
    256: [36992, 28413, 19834, 11255],
    512: [115000, 87500, 60000, 32500],
}
PROBLEMS, TEST_WORDS = seeds(10), 1800
FAILED: Record = {"test_accuracy": 0.0, "seconds": math.nan}


def solve(size: int, count: int, seed: int, folder: Path) -> tuple[Record, Record]:
    """What the default gets, and what EDSM does. Only EDSM is told when to give up."""
    rng = random.Random(f"{size} {count} {seed}")
    dfa = abbadingo_dfa(size, rng)
    words = distinct_words(count + TEST_WORDS, 2 * int(math.log2(size)) + 3, rng)
    train = dfa.write_words(words[:count], folder / "train")
    test = dfa.write_words(words[count:], folder / "test")
    command = ["learn", train, "--test", test, "--out", folder / "m.dot"]
    [default] = nerode(*command)
    keys = ["method", "states", "test_accuracy", "seconds"]
    print(size, count, seed, *(default[key] for key in keys), file=sys.stderr)
    try:
        return default, nerode(*command, "--method", "edsm", "--max-states", 2 * size)[
            0
        ]
    except RuntimeError as error:
        if "no machine of up to" not in str(error):
            raise
        return default, FAILED


def is_solved(result: Record) -> bool:
    return bool(result["test_accuracy"] >= 0.99)


def main() -> None:
    build()
    sizes = [(size, count) for size, counts in WORDS.items() for count in counts]
    chosen = [pair for pair in sizes if f"{pair[0]}:{pair[1]}" in sys.argv[1:]]
    ratio = "time beside EDSM's, where that solves it"
    print_header(["states", "words", "default", "EDSM", "slowest", ratio])
    with tempfile.TemporaryDirectory() as folder:
        for size, count in chosen or sizes:
            runs = [solve(size, count, seed, Path(folder)) for seed in range(PROBLEMS)]
            solved = [
                f"{sum(map(is_solved, c))} of {PROBLEMS}"
                for c in zip(*runs, strict=True)
            ]
            slowest = max(default["seconds"] for default, _ in runs)
            ratios = [a["seconds"] / b["seconds"] for a, b in runs if is_solved(b)]
            span = f"{min(ratios):.1f}–{max(ratios):.1f}×" if ratios else "-"
            print_row([size, f"{count:,}", *solved, f"{slowest:.1f} s", span])


if __name__ == "__main__":
    main()
