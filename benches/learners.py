"""The queries that active learners ask of random DFAs, given exact equivalence tests.

A query is a word that the learner's cache cannot answer. AALpy's gives the label of
every prefix; ours only that of the whole word.
"""

import random
import subprocess
import tempfile
import time
from pathlib import Path

from aalpy.learning_algs import run_KV, run_Lsharp, run_Lstar
from aalpy.oracles import PerfectKnowledgeEqOracle
from aalpy.SULs import AutomatonSUL
from aalpy.utils import generate_random_dfa
from common import ROOT, print_header, print_row, save_quietly

LEARNERS = {"AALpy L*": run_Lstar, "AALpy KV": run_KV, "AALpy L#": run_Lsharp}


def main() -> None:
    random.seed(0)
    rows = []
    for states, symbols in [(10, 2), (50, 4), (200, 2)]:
        alphabet = list("abcd"[:symbols])
        dfa = generate_random_dfa(states, alphabet, num_accepting_states=states // 2)
        row = [f"{states} states, {symbols} symbols"]
        for learn in LEARNERS.values():
            system = AutomatonSUL(dfa)
            teacher = PerfectKnowledgeEqOracle(alphabet, system, dfa)
            started = time.perf_counter()
            _, data = learn(
                alphabet, system, teacher, "dfa", return_data=True, print_level=0
            )
            seconds = time.perf_counter() - started
            row.append(f"{data['queries_learning']:,}; {1000 * seconds:.1f} ms")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "dfa.dot")
            save_quietly(dfa, path)
            command = ["cargo", "bench", "-q", "--bench", "learner", "--", str(path)]
            queries, seconds = map(
                float, subprocess.check_output(command, cwd=ROOT).split()
            )
        rows.append([*row, f"{queries:,.0f}; {1000 * seconds:.1f} ms"])
    print_header(["queries; time", *LEARNERS, "nerode"])
    for row in rows:
        print_row(row)


if __name__ == "__main__":
    main()
