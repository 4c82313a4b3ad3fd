"""`nerode learn FILE`, with no other flag, beside AALpy and a GRU.

python benches/examples_alone.py mlregtest FOLDER WORDS NOISE
python benches/examples_alone.py formats

nerode runs on every language. The peers are slow, so they run on every Nth, where N is
the variable PEER_STRIDE; on those, all three take turns and have every core. STRIDE=N
takes every Nth language. Each result is also a line of JSON on stderr.
"""

import json
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from aalpy.learning_algs import run_RPNI
from common import Record, build, nerode, print_header, print_row
from labelled_words import FORMATS, KEPT_BACK, TEST_WORDS, Language, Words, write

# The learner was tuned on the fourth language in order of name, and each seventh after.
TUNED = slice(3, None, 7)
AALPY_SECONDS = 20


@dataclass
class Problem:
    train: Words
    tests: list[Words]


@dataclass
class Score:
    accuracies: list[float]
    seconds: float


def share_right(accepts: Callable[[list[str]], list[bool]], test: Words) -> float:
    answers = accepts([word for word, _ in test])
    return statistics.mean(
        a == label for a, (_, label) in zip(answers, test, strict=True)
    )


def ours(problem: Problem, folder: Path, unlabelled: bool = False) -> Score:
    """Its time is that of the whole command, with the held-out trial."""
    data, flags = folder / "words.tsv", []
    if unlabelled:
        data, flags = folder / "words.txt", ["--unlabelled", "--kind", "dfa"]
        data.write_text("".join(f"{word}\n" for word, label in problem.train if label))
    else:
        write(problem.train, data)
    started = time.perf_counter()
    nerode("learn", data, "--out", folder / "m.dot", *flags)
    seconds = time.perf_counter() - started
    graded = [
        nerode("grade", folder / "m.dot", write(test, folder / "test.tsv"))[0]
        for test in problem.tests
    ]
    return Score([result["accuracy"] for result in graded], seconds)


def recurrent(
    problem: Problem, kind: type[torch.nn.GRU | torch.nn.LSTM] = torch.nn.GRU
) -> Score:
    """As MLRegTest's: an embedding of 100, and 30 epochs in batches of 64."""
    torch.manual_seed(0)
    symbols = sorted({symbol for word, _ in problem.train for symbol in word})
    numbers = {symbol: number for number, symbol in enumerate(symbols, 1)}
    embed = torch.nn.Embedding(len(symbols) + 1, 100)
    cell, head = kind(100, 100, batch_first=True), torch.nn.Linear(100, 1)

    def encode(words: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        rows = [torch.tensor([numbers.get(s, 0) for s in word]) for word in words]
        padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
        return padded, torch.tensor([len(word) for word in words])

    def logits(words: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        states = cell(embed(words[:, : int(lengths.max())]))[0]
        last: torch.Tensor = head(states[torch.arange(len(words)), lengths - 1])
        return last.squeeze(1)

    words, lengths = encode([word for word, _ in problem.train])
    labels = torch.tensor([float(label) for _, label in problem.train])
    adam = torch.optim.Adam(torch.nn.ModuleList([embed, cell, head]).parameters())
    loss = torch.nn.BCEWithLogitsLoss()
    started = time.perf_counter()
    for _ in range(30):
        for batch in torch.randperm(len(words)).split(64):
            adam.zero_grad()
            loss(logits(words[batch], lengths[batch]), labels[batch]).backward()
            adam.step()
    seconds = time.perf_counter() - started

    def accepts(words: list[str]) -> list[bool]:
        with torch.no_grad():
            return list((logits(*encode(words)) > 0).tolist())

    return Score([share_right(accepts, test) for test in problem.tests], seconds)


def rpni(problem: Problem) -> Score:
    data = list({tuple(word): label for word, label in problem.train}.items())
    started = time.perf_counter()
    model = run_RPNI(data, "dfa", print_info=False)
    seconds = time.perf_counter() - started

    def accepts(word: str) -> bool:
        state = model.initial_state
        for symbol in word:
            if (state := state.transitions.get(symbol)) is None:
                return False
        return bool(state.is_accepting)

    scores = [share_right(lambda ws: list(map(accepts, ws)), t) for t in problem.tests]
    return Score(scores, seconds)


def aalpy(problem: Problem) -> Score | None:
    """Its RPNI, unless that takes too long. Its EDSM is hundreds of times slower."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(rpni, [problem]).get(AALPY_SECONDS)
        except multiprocessing.TimeoutError:
            return None


def means(scores: Sequence[Score]) -> list[str]:
    columns = zip(*(score.accuracies for score in scores), strict=True)
    seconds = statistics.mean(score.seconds for score in scores)
    return [*(f"{statistics.mean(c):.2%}" for c in columns), f"{seconds:.2f} s"]


def mlregtest(paths: list[Path], count: int, noise: float, folder: Path) -> None:
    groups: dict[str, list[tuple[Score, bool]]] = {}
    peers: dict[str, list[Score | None]] = {"nerode": [], "GRU": [], "AALpy": []}
    tuned, pushdowns = paths[TUNED], 0
    for number, path in enumerate(paths[:: int(os.environ.get("STRIDE", 1))]):
        language, rng = Language(path), random.Random(0)
        train = [(w, y != (rng.random() < noise)) for w, y in language.sample(count, 0)]
        tests = [language.sample(TEST_WORDS, 1), language.near_misses(2)]
        problem = Problem(train, tests)
        score = ours(problem, folder)
        kind = nerode("info", folder / "m.dot")[0]["kind"]
        pushdowns += kind == "pushdown"
        compare = ["compare", folder / "m.dot", path]
        is_exact = kind == "dfa" and nerode(*compare)[0]["equivalent"]
        record: Record = {"language": path.stem, "exact": is_exact, **vars(score)}
        sys.stderr.write(json.dumps(record) + "\n")
        part = "tuned on" if path in tuned else "kept back"
        for group in ["all", part, f"class {path.name.split('.')[2]}"]:
            groups.setdefault(group, []).append((score, is_exact))
        stride = int(os.environ.get("PEER_STRIDE", 10))
        if stride and number % stride == 0:
            for name, peer in zip(
                peers, [score, recurrent(problem), aalpy(problem)], strict=True
            ):
                peers[name].append(peer)

    tests_and_time = ["same lengths", "long, one edit apart", "time"]
    print_header(["languages", "count", "exact", *tests_and_time])
    for group in sorted(groups, key=lambda name: (name.startswith("class"), name)):
        scores, exact = zip(*groups[group], strict=True)
        print_row([group, len(scores), sum(exact), *means(scores)])
    print(f"\n{pushdowns} came out as pushdown automata.")
    print_header(["learner", "finished", *tests_and_time])
    for name, runs in peers.items():
        done = [score for score in runs if score]
        print_row(
            [name, f"{len(done)} of {len(runs)}", *means(done)] if done else [name, 0]
        )


def formats(folder: Path) -> None:
    def cell(score: Score | None) -> str:
        return f"{score.accuracies[0]:.1%}; {score.seconds:.1f} s" if score else "-"

    print_header(["format", "nerode", "accepted alone", "GRU", "AALpy", "regex"])
    for name, form in (FORMATS | KEPT_BACK).items():
        problem = Problem(form.sample(2000, 0), [form.sample(TEST_WORDS, 1, True)])
        alone, labelled = ours(problem, folder, True), ours(problem, folder)
        nerode("convert", folder / "m.dot", folder / "m.regex")
        regex = (folder / "m.regex").read_text().strip().replace("|", "\\|")
        cells = map(cell, [labelled, alone, recurrent(problem), aalpy(problem)])
        print_row([name + ", kept back" * (name in KEPT_BACK), *cells, f"`{regex}`"])


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as folder:
        match sys.argv[1:]:
            case ["mlregtest", source, words, noise]:
                paths = sorted(Path(source).rglob("*.att"), key=lambda path: path.name)
                mlregtest(paths, int(words), float(noise), Path(folder))
            case ["formats"]:
                formats(Path(folder))
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
