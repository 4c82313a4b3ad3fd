"""Controllers trained on 1-5 digits, their speed, and how few demonstrations do."""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from common import (
    BINARY,
    Record,
    build,
    nerode,
    print_header,
    print_row,
    seeds,
)

TASKS = "add copy reverse"
TURNS = 21
# The flags of each row, its seeds, and the length at which it is tested.
RECURRENT = [
    (f"{TASKS} --level digits", 5, 10_000),
    (f"{TASKS} --level actions", 5, 10_000),
    (f"{TASKS} --validation-length 5", 5, 10_000),
    ("subtract", 5, 10_000),
    ("multitask", 5, 10_000),
    (f"{TASKS} --supervision outcome", 5, 10_000),
    *((f"{TASKS} --arch {a}", 2, 10_000) for a in ("sr-lstm", "gru", "lstm", "rnn")),
]
SHORT = "--steps 1000 --restarts 0 --max-states 20 --max-length 50"
TRANSFORMERS = [
    (f"{TASKS} --arch transformer --window 2", 5, 1000),
    (f"{TASKS} --arch transformer --window 2 --level actions", 5, 1000),
    (f"{TASKS} --arch transformer {SHORT}", 2, 1000),
    (f"{TASKS} --arch sr-transformer {SHORT}", 2, 1000),
]
DEMONSTRATIONS = {
    "add": (60, 80, 100, 150, 200, 400, 800, 1600),
    "reverse": (3, 5, 10, 20),
    "copy": (2, 3, 5, 10),
}


def count(runs: list[Record], key: str, value: object = True) -> str:
    return f"{sum(run[key] == value for run in runs)} of {len(runs)}"


def controllers(rows: list[tuple[str, int, int]], folder: str) -> None:
    results = ["equals tutor", "proved", "restarts", "digits", "always exact"]
    print_header(["`nerode run …`", *results, "lowest accuracy", "slowest run"])
    for flags, usual, length in rows:
        runs = nerode("run", *flags.split(), "--seeds", seeds(usual), "--out", folder)
        test = ["lengths", *(run["model"] for run in runs), "--at", length]
        scores = [nerode(*test, "--count", 16, "--alpha", a) for a in (0.1, 0.9)]
        for run, *both in zip(runs, *scores, strict=True):
            run["accuracy"] = min(score["accuracy"] for score in both)
            run["right"] = run["equivalent"] and run["proof"] == "proved"
        print_row(
            [
                f"`{flags}`",
                count(runs, "equivalent"),
                count(runs, "right"),
                sum(run["restarts"] for run in runs),
                f"{length:,}",
                count(runs, "accuracy", 1),
                f"{min(run['accuracy'] for run in runs):.0%}",
                f"{max(run['seconds'] for run in runs):.1f} s",
            ]
        )


def demonstrations(folder: str) -> None:
    """A wrong network is not worth a long search, so those budgets are cut."""
    cut = "--restarts 0 --steps 1500 --max-states 12 --max-regions 10 --max-length 0"
    learners = ["network", "merging", "network, asking", "merging, asking"]
    print_header(["task", "demonstrations", *learners])
    for task, sizes in DEMONSTRATIONS.items():
        for size in sizes:
            row = [task, str(size)]
            for ask in ("", "--ask") if size <= 400 else ("",):
                flags = f"{task} --demos {size} {ask} --seeds 5 {cut}".split()
                runs = nerode("run", *flags, "--out", folder)
                row += [count(runs, "equivalent"), count(runs, "merging_equivalent")]
            print_row(row + ["-"] * (6 - len(row)))


def digits(length: int, rng: random.Random) -> str:
    return "".join(rng.choices("0123456789", k=length))


def products(length: int) -> str:
    """A file of pairs, whose answers are Python's."""
    rng = random.Random(0)
    nines, zeros = "9" * length, "0" * length
    pairs = [(nines, nines), (nines, zeros), (zeros, nines), ("0", nines), (nines, "0")]
    pairs += [(digits(length, rng), digits(length, rng)) for _ in range(11)]
    rows = [f"{a} * {b},{int(a) * int(b)}\n" for a, b in pairs]
    return "problem,answer\n" + "".join(rows)


def multiplication(folder: str) -> None:
    """Each seed has the machine to itself."""
    pairs = Path(folder, "products.csv")
    pairs.write_text(products(300))
    keys = ["seed", "labels", "steps", "restarts", "states", "equivalent", "proof"]
    print_header([*keys, "whole run", "right on 300 x 300 digits"])
    for seed in range(seeds(5)):
        started = time.perf_counter()
        (run,) = nerode("run", "multiply", "--seed", seed, "--out", folder)
        seconds = time.perf_counter() - started
        (graded,) = nerode("grade", run["model"], pairs)
        right = f"{graded['right']} of {graded['count']}"
        print_row([*(run[key] for key in keys), f"{seconds:.1f} s", right])


def apply_seconds(binary: object, controller: object, problems: str) -> float:
    """From the start of the program to its end."""
    command = [str(binary), "apply", str(controller)]
    started = time.perf_counter()
    subprocess.run(command, input=problems.encode(), capture_output=True, check=True)
    return time.perf_counter() - started


def multiplication_speed(folder: str) -> None:
    """On n x n digits the tutor makes n rows of four passes, each of n + 1 steps."""
    rng = random.Random(0)
    print_header(["controller", "digits", "steps", "time", "for each step"])
    network = Path(folder, "multiply.safetensors")
    for name, controller, lengths in [
        ("tutor", "multiply", (500, 1000, 2000)),
        ("network", network, (75, 150, 300)),
    ]:
        for length in lengths:
            problem = f"{digits(length, rng)} * {digits(length, rng)}"
            steps = 4 * length * (length + 1) + 2
            seconds = min(apply_seconds(BINARY, controller, problem) for _ in range(3))
            each = f"{seconds / steps * 1e9:,.0f} ns"
            print_row([name, length, f"{steps:,}", f"{seconds:.2f} s", each])


def addition_speed(folder: str) -> None:
    rng = random.Random(0)
    network = Path(folder, "add.safetensors")
    nerode("train", "add", "--out", network)
    print_header(["controller", "sums", "digits", "time"])
    for name, controller, sums, length in [
        ("tutor", "add", 1, 5_000_000),
        ("tutor", "add", 200_000, 10),
        ("network", network, 1, 100_000),
        ("network", network, 50_000, 10),
    ]:
        lines = [f"{digits(length, rng)} + {digits(length, rng)}" for _ in range(sums)]
        problems = "\n".join(lines)
        times = [apply_seconds(BINARY, controller, problems) for _ in range(TURNS)]
        print_row([name, f"{sums:,}", f"{length:,}", f"{median(times):.2f} s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["recurrent", "transformers", "demos", "multiply", "add"]
    parser.add_argument("part", choices=parts)
    arguments = parser.parse_args()
    part = arguments.part
    build()
    with tempfile.TemporaryDirectory() as folder:
        if part == "demos":
            demonstrations(folder)
        elif part == "multiply":
            multiplication(folder)
            multiplication_speed(folder)
        elif part == "add":
            addition_speed(folder)
        else:
            controllers(RECURRENT if part == "recurrent" else TRANSFORMERS, folder)


if __name__ == "__main__":
    main()
