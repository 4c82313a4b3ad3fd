"""Probabilistic automata learned by nerode and by AALpy's ALERGIA, and large logs.

`logs.py [TARGETS [MILLIONS]]` takes so many targets, and logs of up to so many events.
"""

import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from aalpy.learning_algs import run_Alergia
from common import BINARY, build, nerode, print_header, print_row

WORDS, TEST_WORDS = 20_000, 1000
END = "<end>"

Word = tuple[str, ...]
# For each state, each event's probability and next state.
Target = list[dict[str, tuple[float, int]]]


def target_of(seed: int) -> tuple[str, Target]:
    """After PAutomaC. A Markov chain has a start, and a state for each symbol."""
    rng = random.Random(seed)
    is_chain = seed % 2 == 1
    symbols = rng.randint(4, 24)
    states = symbols + 1 if is_chain else rng.randint(10, 50)
    sparsity = rng.uniform(0.2, 0.8)
    while True:
        target: Target = []
        for _ in range(states):
            own = rng.sample(range(symbols), max(2, round(sparsity * symbols)))
            row = {f"e{s}": s + 1 if is_chain else rng.randrange(states) for s in own}
            if rng.random() < sparsity:
                row[END] = 0
            weights = [rng.expovariate(1) for _ in row]
            pairs = zip(row.items(), weights, strict=True)
            target.append({e: (w / sum(weights), to) for (e, to), w in pairs})
        if 5 <= statistics.mean(len(draw(target, rng, 300)) for _ in range(100)) <= 30:
            kind = "chain" if is_chain else "automaton"
            return f"{kind}, {states} × {symbols}", target
        sparsity = rng.uniform(0.2, 0.8)


def draw(target: Target, rng: random.Random, longest: int = 10_000) -> Word:
    word: list[str] = []
    state = 0
    while len(word) < longest:
        rest = rng.random()
        for event, (share, _) in target[state].items():  # noqa: B007
            rest -= share
            if rest < 0:
                break
        if event == END:
            break
        word.append(event)
        state = target[state][event][1]
    return tuple(word)


def log_probability(target: Target, word: Word) -> float:
    state, total = 0, 0.0
    for event in (*word, END):
        share, state = target[state].get(event, (0.0, 0))
        total += math.log(share) if share else -math.inf
    return total


def perplexity(true: list[float], found: list[float]) -> float:
    """PAutomaC's score: both sets of log-probabilities are normalised on the test."""
    total, own = (sum(map(math.exp, each)) for each in (true, found))
    pairs = zip(true, found, strict=True)
    return math.exp(-sum(math.exp(t) / total * (f - math.log(own)) for t, f in pairs))


def aalpy(
    words: list[Word], test: list[Word], true: list[float]
) -> tuple[float, float]:
    """Its time and perplexity. It gives some words nothing, so single events are mixed
    in, at the weight that does best on the test itself."""
    data = [["<start>", *word, END] for word in words]
    counts = Counter(event for word in data for event in word[1:])
    started = time.perf_counter()
    chain = run_Alergia(data, "mc", print_info=False)
    seconds = time.perf_counter() - started
    states = [chain.initial_state, *chain.states]
    number = {id(state): index for index, state in enumerate(states)}
    machine = [
        {to.output: (share, number[id(to)]) for to, share in state.transitions}
        for state in states
    ]
    own = [math.exp(log_probability(machine, word)) for word in test]
    total = counts.total()
    single = [math.prod((counts[e] + 1) / total for e in (*w, END)) for w in test]
    mixtures = (
        [
            math.log(max((1 - weight) * a + weight * b, 1e-300))
            for a, b in zip(own, single, strict=True)
        ]
        for weight in (1e-6, 1e-4, 1e-2, 0.1)
    )
    return seconds, min(perplexity(true, mixture) for mixture in mixtures)


def write(words: list[Word], path: Path) -> Path:
    path.write_text("".join((" ".join(word) or "ε") + "\n" for word in words))
    return path


def timed(*arguments: object) -> float:
    """The median of three runs' own times, which leave out reading and writing."""
    return float(statistics.median(nerode(*arguments)[0]["seconds"] for _ in range(3)))


def compare(targets: int, folder: Path) -> None:
    names = ["target", "its perplexity", "nerode", "AALpy", "states", "AALpy's time"]
    print_header([*names, "default, faster by", "ALERGIA alone, faster by"])
    close = 0
    leads = []
    ratios = []
    for seed in range(targets):
        name, target = target_of(seed)
        rng = random.Random(f"words {seed}")
        words = [draw(target, rng) for _ in range(WORDS)]
        distinct: dict[Word, None] = {}
        while len(distinct) < TEST_WORDS:
            distinct[draw(target, rng)] = None
        test = list(distinct)
        true = [log_probability(target, word) for word in test]
        best = perplexity(true, true)

        out = folder / "m.json"
        learn = ["learn", write(words, folder / "train"), "--unlabelled", "--out", out]
        alone = timed(
            *learn, "--method", "alergia", "--significance", 0.05, "--no-score"
        )
        default = timed(*learn)
        scores = nerode("score", out, write(test, folder / "test"))
        ours = perplexity(true, [score["log_probability"] for score in scores])
        seconds, theirs = aalpy(words, test, true)
        close += ours <= 1.01 * best
        leads.append(theirs / ours - 1)
        ratios.append((seconds / default, seconds / alone))
        print_row(
            [
                *(
                    name,
                    f"{best:.2f}",
                    f"{ours / best - 1:+.3%}",
                    f"{theirs / best - 1:+.3%}",
                ),
                *(nerode("info", out)[0]["states"], f"{seconds:.2f} s"),
                *(f"{ratio:.0f}×" for ratio in ratios[-1]),
            ]
        )
    print(f"\nwithin 1%: {close} of {targets}")
    behind = [lead for lead in leads if lead < 0]
    print(f"worse than AALpy: {len(behind)}, by at most {-min(behind, default=0):.4%}")
    for label, own in zip(("default", "alone"), zip(*ratios, strict=True), strict=True):
        middle = statistics.median(own)
        print(f"{label}: {min(own):.0f}× to {max(own):.0f}×, median {middle:.0f}×")


def measured(*arguments: object) -> str:
    command = ["time", "-f", "%e %M", str(BINARY), *map(str, arguments)]
    done = subprocess.run(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    seconds, kilobytes = done.stderr.split()[-2:]
    return f"{seconds} s, {int(kilobytes) // 1024} MB"


def as_nerode_json(target: Target) -> str:
    states = [
        {
            "end": row.get(END, (0.0, 0))[0],
            "transitions": [
                {"event": event, "to": to, "probability": share}
                for event, (share, to) in row.items()
                if event != END
            ],
        }
        for row in target
    ]
    events = sorted({event for row in target for event in row} - {END})
    stamp = {"format": "nerode-probabilistic-automaton", "version": 1}
    return json.dumps(stamp | {"alphabet": events, "states": states})


def interleave(lines: Path, table: Path) -> None:
    """An event on each row, with a thousand sessions under way at once."""
    with lines.open() as source, table.open("w") as rows:
        rows.write("session,time,event\n")
        first = 0
        while batch := [
            line.split() for _, line in zip(range(1000), source, strict=False)
        ]:
            live = [pair for pair in enumerate(batch, first) if pair[1] != ["ε"]]
            step = 0
            while live := [pair for pair in live if len(pair[1]) > step]:
                rows.write(
                    "".join(f"s{n},{first + step},{own[step]}\n" for n, own in live)
                )
                step += 1
            first += len(batch)


def scale(millions: float, folder: Path) -> None:
    print_header(["events", "learn from lines", "learn from rows", "score lines"])
    source, lines, table, out = (folder / n for n in ("t.json", "l", "r.csv", "m.json"))
    source.write_text(as_nerode_json(target_of(0)[1]))
    drawn = nerode("generate", source, "--count", 5000)
    length = statistics.mean(len(session["events"]) for session in drawn)
    for share in (0.01, 0.1, 1.02):
        count = str(round(share * millions * 1e6 / length))
        with lines.open("w") as file:
            subprocess.run(
                [BINARY, "generate", source, "--count", count], stdout=file, check=True
            )
        interleave(lines, table)
        events = nerode("info", lines, "--unlabelled")[0]["events"]
        cells = [
            measured("learn", log, "--unlabelled", "--out", out)
            for log in (lines, table)
        ]
        print_row([f"{events:,}", *cells, measured("score", out, lines)])


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as name:
        if targets := int(sys.argv[1]) if len(sys.argv) > 1 else 20:
            compare(targets, Path(name))
        if millions := float(sys.argv[2]) if len(sys.argv) > 2 else 10:
            scale(millions, Path(name))


if __name__ == "__main__":
    main()
