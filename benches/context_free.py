"""`nerode learn FILE` on context-free languages, beside AALpy's PAPNI and an LSTM.

python benches/context_free.py

Each learner gets 2,000 words of up to 30 symbols, and is tested on 1,000 of 100 to 500.
Only PAPNI is told the brackets, and it is left out where there are none to tell. The
LSTM is slow, so it runs on every Nth language, where N is the variable PEER_STRIDE.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import torch
from aalpy.automata import VpaAlphabet
from aalpy.learning_algs import run_PAPNI
from common import build, nerode, print_header, print_row
from context_free_words import KEPT_BACK, LONGEST, TUNED, Grammar
from examples_alone import Problem, Score, ours, recurrent, share_right


def papni(problem: Problem, grammar: Grammar) -> Score | None:
    if not grammar.opening:
        return None
    others = [s for s in grammar.symbols if s not in grammar.opening + grammar.closing]
    alphabet = VpaAlphabet(others, list(grammar.opening), list(grammar.closing))
    data = list({tuple(word): label for word, label in problem.train}.items())
    started = time.perf_counter()
    model = run_PAPNI(data, alphabet, print_info=False)
    seconds = time.perf_counter() - started

    def accepts(words: list[str]) -> list[bool]:
        return [model.execute_sequence(model.initial_state, w, [])[-1] for w in words]

    return Score([share_right(accepts, problem.tests[0])], seconds)


def cell(score: Score | None) -> str:
    return f"{score.accuracies[0]:.1%}; {score.seconds:.2f} s" if score else "-"


def table(title: str, languages: dict[str, Grammar], folder: Path) -> None:
    stride, scores = int(os.environ.get("PEER_STRIDE", 5)), []
    print_header([title, "kind", "states", "nerode", "PAPNI", "LSTM"])
    for number, (name, grammar) in enumerate(languages.items()):
        test = grammar.sample(1000, 100, LONGEST, 1)
        problem = Problem(grammar.sample(2000, 1, 30, 0), [test])
        scores.append(ours(problem, folder))
        [facts] = nerode("info", folder / "m.dot")
        has_lstm = stride and number % stride == 0
        lstm = recurrent(problem, torch.nn.LSTM) if has_lstm else None
        cells = map(cell, [scores[-1], papni(problem, grammar), lstm])
        print_row([name.replace("|", "\\|"), facts["kind"], facts["states"], *cells])
    right = sum(score.accuracies == [1] for score in scores)
    median = statistics.median(score.seconds for score in scores)
    print(f"\n{right} of {len(scores)} are all right, in a median of {median:.2f} s.")


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as folder:
        table("tuned on", TUNED, Path(folder))
        table("kept back", KEPT_BACK, Path(folder))


if __name__ == "__main__":
    main()
