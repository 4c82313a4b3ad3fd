"""RPNI, EDSM and the default beside AALpy, on words from a random 32-state DFA."""

import random
import subprocess
import tempfile
import time
from pathlib import Path

from aalpy.learning_algs import run_EDSM, run_RPNI
from common import BINARY, build, nerode, print_header, print_row
from random_dfas import Dfa, distinct_words, uniform_dfa

STATES, TEST_WORDS = 32, 5000
LEARNERS = {"rpni": run_RPNI, "edsm": run_EDSM}


def problem(count: int) -> tuple[Dfa, list[str], list[str]]:
    """A machine, and disjoint words that are a sixteenth or less of all so short."""
    rng = random.Random(count)
    while len((dfa := uniform_dfa(5 * STATES // 4, rng)).depths()) != STATES:
        pass
    words = distinct_words(count + TEST_WORDS, count.bit_length() + 3, rng)
    return dfa, words[:count], words[count:]


def aalpy(
    method: str, dfa: Dfa, words: list[str], test: list[str]
) -> tuple[float, float]:
    data = [(tuple(word), dfa.accepts(word)) for word in words]
    started = time.perf_counter()
    model = LEARNERS[method](
        data, "dfa", input_completeness="sink_state", print_info=False
    )
    seconds = time.perf_counter() - started
    right = 0
    for word in test:
        state = model.initial_state
        for symbol in word:
            state = state.transitions[symbol]
        right += bool(state.is_accepting) == dfa.accepts(word)
    return seconds, right / len(test)


def whole_command(*arguments: object) -> str:
    """Its time and peak memory, with reading, the held-out trial and writing."""
    command = ["time", "-f", "%e %M", str(BINARY), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, kilobytes = done.stderr.split()[-2:]
    return f"{seconds} s, {int(kilobytes) // 1024} MB"


def main() -> None:
    build()
    print_header(["words", "method", "AALpy", "nerode", "ratio", "whole command"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in [2000, 10_000, 100_000, 1_000_000]:
            dfa, words, test = problem(count)
            data = dfa.write_words(words, folder / "train")
            held = dfa.write_words(test, folder / "test")
            for method in [*LEARNERS, "auto"]:
                command = ["learn", data, "--method", method, "--out", folder / "m.dot"]
                runs = [nerode(*command, "--test", held)[0] for _ in range(3)]
                ours = sorted(run["seconds"] for run in runs)[1]
                cells = ["-", f"{ours:.4f} s; {runs[0]['test_accuracy']:.2%}", "-"]
                if count <= 100_000 and method in LEARNERS:
                    repeats = range(3 if method == "rpni" else 1)
                    peers = sorted(aalpy(method, dfa, words, test) for _ in repeats)
                    theirs, accuracy = peers[len(peers) // 2]
                    cells[0] = f"{theirs:.2f} s; {accuracy:.2%}"
                    cells[2] = f"{theirs / ours:.0f}×"
                print_row([f"{count:,}", method, *cells, whole_command(*command)])


if __name__ == "__main__":
    main()
