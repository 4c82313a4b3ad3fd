"""Learns string functions from pairs, and tests them on inputs of 20 to 200 symbols.

    functions.py main|kept-back|arithmetic|impossible|scale|ostia
    functions.py real FOLDER

`ostia` needs pyfoma. FOLDER holds SIGMORPHON 2021's geo_train.tsv and geo_test.tsv,
and the same for hun. Times are the CPU seconds of a whole command, on one thread.
"""

import argparse
import json
import logging
import multiprocessing
import os
import resource
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from common import BINARY, Record, build, nerode, print_header, print_row, seeds
from string_functions import (
    ARITHMETIC,
    IMPOSSIBLE,
    KEPT_BACK,
    MAIN,
    Function,
    pairs,
    with_typos,
)

Rows = list[tuple[str, str]]

SHORT = range(1, 11)
LONG = range(20, 201)
TESTS = 300
# The number of pairs, and the share of them that are wrong.
SAMPLES = [(30, 0.0), (200, 0.0), (2000, 0.0), (2000, 0.01)]
LADDER = [20, 50, 200, 500, 2000, 5000]
OSTIA_SECONDS = float(os.environ.get("OSTIA_SECONDS", 10))


@dataclass
class Trial:
    seconds: float
    # None if none was found.
    learned: Record | None
    wrong: int

    @property
    def is_exact(self) -> bool:
        return self.wrong == 0

    @property
    def verdict(self) -> str:
        if self.learned is None:
            return "none found"
        return "holes" if self.learned["holes"] else "accepted"

    @property
    def misleads(self) -> bool:
        """Whether it said yes to a machine that is not exact."""
        return not self.is_exact and self.verdict == "accepted"


def write(path: Path, rows: Rows) -> Path:
    path.write_text("".join(f"{problem}\t{answer}\n" for problem, answer in rows))
    return path


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def learn(train: Path, test: Path, folder: Path, *flags: str) -> Trial:
    machine = folder / "f.json"
    machine.unlink(missing_ok=True)
    command = [
        str(BINARY),
        "learn",
        str(train),
        "--out",
        str(machine),
        "--json",
        *flags,
    ]
    started = children_seconds()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = children_seconds() - started
    if "none found" in done.stderr and not machine.exists():
        return Trial(seconds, None, len(test.read_text().splitlines()))
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    (graded,) = nerode("grade", machine, test)
    return Trial(seconds, json.loads(done.stdout), graded["count"] - graded["right"])


def trial(function: Function, rows: Rows, folder: Path, *flags: str) -> Trial:
    test = write(folder / "test.tsv", pairs(function, TESTS, LONG, "test"))
    return learn(write(folder / "train.tsv", rows), test, folder, *flags)


def sample(name: str, function: Function, count: int, seed: int) -> Rows:
    return pairs(function, count, SHORT, f"{name} {seed}")


def table(functions: dict[str, Function], folder: Path) -> None:
    """For each sample, the seeds on which the result is exact."""
    names = [
        f"{count}, {share:.0%} wrong" if share else str(count)
        for count, share in SAMPLES
    ]
    print_header(["function", *names, "seconds on 2000"])
    columns: list[list[Trial]] = [[] for _ in SAMPLES]
    for name, function in functions.items():
        row = []
        for (count, share), column in zip(SAMPLES, columns, strict=True):
            drawn = (sample(name, function, count, seed) for seed in range(seeds(3)))
            own = [trial(function, with_typos(it, share, name), folder) for it in drawn]
            column += own
            row.append(sum(it.is_exact for it in own))
        seconds = statistics.median(it.seconds for it in columns[2][-seeds(3) :])
        print_row([name, *row, f"{seconds:.2f}"])
    print_row(
        ["exact", *(f"{sum(it.is_exact for it in c)} of {len(c)}" for c in columns), ""]
    )
    print_row(
        [
            "not exact, with exit status 0",
            *(sum(it.misleads for it in c) for c in columns),
            "",
        ]
    )
    for label, measure in (("median", statistics.median), ("most", max)):
        times = (measure([it.seconds for it in column]) for column in columns)
        print_row([f"{label} seconds", *(f"{it:.2f}" for it in times), ""])


def arithmetic(folder: Path) -> None:
    """Also finds the fewest pairs of the ladder that do without arithmetic."""
    print_header(
        ["function", f"exact from 20 pairs, of {seeds(3)}", "pairs without arithmetic"]
    )
    for name, function in ARITHMETIC.items():
        samples = (sample(name, function, 20, seed) for seed in range(seeds(3)))
        exact = sum(trial(function, rows, folder).is_exact for rows in samples)
        enough = (
            count
            for count in LADDER
            if trial(
                function, sample(name, function, count, 0), folder, "--no-arithmetic"
            ).is_exact
        )
        print_row([name, exact, next(enough, f"over {LADDER[-1]}")])


def impossible(folder: Path) -> None:
    counts = [30, 200, 2000]
    print_header(["function", *map(str, counts)])
    for name, function in IMPOSSIBLE.items():
        trials = (
            trial(function, sample(name, function, it, 0), folder) for it in counts
        )
        print_row([name, *(f"{it.verdict}, {it.seconds:.1f} s" for it in trials)])


def scale(folder: Path) -> None:
    counts = [2000, 20_000, 200_000]
    print_header(["function, 1% wrong", *map(str, counts)])
    for name in ("plural", "sum, base 10", "fields swapped"):
        samples = (
            with_typos(sample(name, MAIN[name], it, 0), 0.01, name) for it in counts
        )
        trials = (trial(MAIN[name], rows, folder) for rows in samples)
        print_row(
            [
                name,
                *(
                    f"{it.seconds:.1f} s{'' if it.is_exact else ', not exact'}"
                    for it in trials
                ),
            ]
        )


def by_ostia(train: Rows, test: Rows, results: Connection) -> None:
    """Sends the CPU seconds that OSTIA takes, and whether its machine is exact."""
    os.environ["TQDM_DISABLE"] = "1"
    logging.disable()
    from pyfoma.algorithms import ostia  # type: ignore[import-not-found, unused-ignore]

    def tokens(text: str) -> list[str]:
        # pyfoma keeps # for the end of an input.
        text = text.replace("#", "%")
        return text.split() if " " in text else list(text)

    samples = [(tokens(problem), tokens(it)) for problem, it in dict(train).items()]
    started = time.process_time()
    # This timer ends the process.
    signal.setitimer(signal.ITIMER_PROF, OSTIA_SECONDS)
    machine = ostia(samples, "lex")
    seconds = time.process_time() - started
    signal.setitimer(signal.ITIMER_PROF, 0)
    answers = (next(machine.generate(tokens(it)), None) == own for it, own in test)
    results.send((seconds, all(answers)))


def against_ostia(folder: Path) -> None:
    """OSTIA's time leaves out Python's start and reading the pairs; ours has both."""
    print_header(
        ["function, 2000 pairs", "exact", "seconds", "OSTIA exact", "OSTIA seconds"]
    )
    rows = []
    for name, function in MAIN.items():
        train = sample(name, function, 2000, 0)
        ours = trial(function, train, folder)
        reader, writer = multiprocessing.Pipe(duplex=False)
        arguments = (train, pairs(function, TESTS, LONG, "test"), writer)
        peer = multiprocessing.Process(target=by_ostia, args=arguments)
        peer.start()
        peer.join()
        if peer.exitcode not in (0, -signal.SIGPROF):
            raise RuntimeError(f"OSTIA failed on {name}")
        spent, is_exact = reader.recv() if reader.poll() else (OSTIA_SECONDS, False)
        rows.append((ours.is_exact, ours.seconds, is_exact, spent))
        theirs = f"over {spent:.0f}" if peer.exitcode else f"{spent:.2f}"
        print_row([name, ours.is_exact, f"{ours.seconds:.2f}", is_exact, theirs])
    exact, times, their_exact, their_times = zip(*rows, strict=True)
    for label, total in (("all", sum), ("median", statistics.median)):
        print_row(
            [
                label,
                sum(exact),
                f"{total(times):.2f}",
                sum(their_exact),
                f"{total(their_times):.2f}",
            ]
        )


def real(data: Path, folder: Path) -> None:
    print_header(
        ["language", "rules", "training words wrong", "test words wrong", "seconds"]
    )
    for name, code in (("Georgian", "geo"), ("Hungarian", "hun")):
        done = learn(data / f"{code}_train.tsv", data / f"{code}_test.tsv", folder)
        assert done.learned is not None, f"none found for {name}"
        wrong = len(done.learned["suspect_lines"])
        print_row(
            [name, done.learned["rules"], wrong, done.wrong, f"{done.seconds:.1f}"]
        )


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        "main": lambda folder: table(MAIN, folder),
        "kept-back": lambda folder: table(KEPT_BACK, folder),
        "arithmetic": arithmetic,
        "impossible": impossible,
        "scale": scale,
        "ostia": against_ostia,
        "real": lambda folder: real(arguments.data, folder),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", nargs="?", type=Path)
    arguments: argparse.Namespace = parser.parse_args()
    if arguments.part == "real" and arguments.data is None:
        parser.error("real needs the folder of the data")
    build()
    os.environ["RAYON_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        parts[arguments.part](Path(folder))


if __name__ == "__main__":
    main()
