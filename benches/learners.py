"""The queries that active learners ask of random DFAs, given exact equivalence tests.

For all of them, a query is a distinct word whose label is asked. AALpy is also run with
its own cache, in which a query gives the label of every prefix too. We do not ask a
counterexample's label, which the test implies; those words are counted apart.
"""

import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from aalpy.learning_algs import run_KV, run_Lstar
from aalpy.oracles import PerfectKnowledgeEqOracle
from aalpy.SULs import AutomatonSUL
from aalpy.utils import generate_random_dfa
from common import ROOT, print_header, print_row, save_quietly


class WholeWords(AutomatonSUL):
    def __init__(self, dfa: object) -> None:
        super().__init__(dfa)
        self.answers: dict[tuple[str, ...], object] = {}

    def query(self, word: tuple[str, ...]) -> object:
        if (word := tuple(word)) not in self.answers:
            self.answers[word] = super().query(word)
        return self.answers[word]


def aalpy(learn: Any, dfa: Any, prefixes: bool) -> tuple[int, float]:  # noqa: ANN401
    alphabet, system = dfa.get_input_alphabet(), WholeWords(dfa)
    teacher = PerfectKnowledgeEqOracle(alphabet, system, dfa)
    started = time.perf_counter()
    options = {"cache_and_non_det_check": prefixes, "print_level": 0}
    learn(alphabet, system, teacher, "dfa", **options)
    return len(system.answers), time.perf_counter() - started


def ours(dfa: object) -> tuple[int, int, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dfa.dot")
        save_quietly(dfa, path)
        command = ["cargo", "bench", "-q", "--bench", "learner", "--", str(path)]
        queries, told, seconds = subprocess.check_output(command, cwd=ROOT).split()
    return int(queries), int(told), float(seconds)


def main() -> None:
    names = ["AALpy L*", "AALpy KV", "KV with prefixes", "nerode", "L* over ours"]
    print_header(["queries; time", *names])
    for seed, (states, symbols) in enumerate([(50, 4), *[(1000, 2)] * 3, (1000, 4)]):
        random.seed(seed)
        alphabet = list("abcd"[:symbols])
        dfa = generate_random_dfa(states, alphabet, num_accepting_states=states // 2)
        peers = [(run_Lstar, False), (run_KV, False), (run_KV, True)]
        runs = [aalpy(learn, dfa, prefixes) for learn, prefixes in peers]
        asked, told, our_seconds = ours(dfa)
        cells = [f"{queries:,}; {seconds:.3f} s" for queries, seconds in runs]
        cells.append(f"{asked:,} (+ {told:,}); {our_seconds:.3f} s")
        ratio = f"{runs[0][1] / our_seconds:.0f}×"
        print_row([f"{states:,} states, {symbols} symbols", *cells, ratio])


if __name__ == "__main__":
    main()
