"""`nerode run` on the field's benchmark languages, each on one core.

python benches/languages.py mlregtest FOLDER [FLAG …]
python benches/languages.py suites [SUITE,SUITE] [FLAG …]
python benches/languages.py random [STATES,STATES] [FLAG …]

The flags go to `nerode run`, as in `--labels prefix`. SEEDS sets the number of seeds or
of random machines, and STRIDE=N takes every Nth language of MLRegTest.
Each result is also a line of JSON on stderr.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import BINARY, Record, build, print_header, print_row

SUITES = {
    "flare": "even-pairs repeat-01 parity first dyck-2-3 cycle-navigation"
    " modular-arithmetic",
    "deletang": "even-pairs parity cycle-navigation modular-arithmetic",
    "groups": "s3 s4 a5 s5",
    "groups-all": "s3-all s4-all a5-all s5-all",
}
SYMBOLS = "abcd"

# A row's name, and the task and seed of each run in it.
Rows = dict[str, list[tuple[str, int]]]


def run(task: str, seed: int, flags: Sequence[str]) -> Record:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(BINARY), "run", task, "--seed", str(seed), "--threads", "1"]
        started = time.perf_counter()
        child = subprocess.Popen(
            [*command, "--out", folder, "--json", *flags],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert child.stdout
        record: Record = json.loads(child.stdout.read())
        usage = os.wait4(child.pid, 0)[2]
    record |= {"seconds": time.perf_counter() - started, "mb": usage.ru_maxrss / 1024}
    sys.stderr.write(json.dumps(record) + "\n")
    return record


def mlregtest(folder: str) -> Rows:
    rows: Rows = {}
    paths = sorted(Path(folder).rglob("*.att"), key=lambda path: path.name)
    for path in paths[:: int(os.environ.get("STRIDE", 1))]:
        symbols = int(path.name.split(".")[0])
        rows.setdefault(f"{symbols} symbols", []).append((str(path), 0))
    return rows


def suites(names: Sequence[str], seeds: int) -> Rows:
    tasks = [
        task if suite.startswith("groups") else f"{suite}-{task}"
        for suite in names
        for task in SUITES[suite].split()
    ]
    return {task: [(task, seed) for seed in range(seeds)] for task in tasks}


def random_dfa(states: int, seed: int, folder: str) -> str:
    """Targets and labels are uniform, but for a tree that reaches every state."""
    rng = random.Random(f"{states} {seed}")
    cells = [(state, symbol) for state in range(states) for symbol in SYMBOLS]
    targets = {cell: rng.randrange(states) for cell in cells}
    free = cells[: len(SYMBOLS)]
    for state in range(1, states):
        targets[free.pop(rng.randrange(len(free)))] = state
        free += [(state, symbol) for symbol in SYMBOLS]
    lines = [f"{source} {targets[source, symbol]} {symbol}" for source, symbol in cells]
    lines += [str(state) for state in range(states) if rng.random() < 0.5]
    path = Path(folder) / f"random-{states}-{seed}.att"
    path.write_text("\n".join(lines))
    return str(path)


def summary(name: str, records: Sequence[Record]) -> list[object]:
    right = [
        record
        for record in records
        if record["equivalent"] and record["proof"] == "proved"
    ]
    labels = Counter(record["labels"] for record in right)
    networks = Counter(f"{record['arch']} {record['hidden']}" for record in right)
    seconds = [record["seconds"] for record in records]
    return [
        name,
        f"{len(right)} of {len(records)}",
        labels["prefix"],
        labels["lookahead"],
        ", ".join(f"{network} ×{count}" for network, count in networks.most_common()),
        sum(record["restarts"] for record in records),
        f"{statistics.median(seconds):.1f} s",
        f"{max(seconds):.1f} s",
        f"{max(record['mb'] for record in records):.0f} MB",
    ]


def main() -> None:
    build()
    kind, *flags = sys.argv[1:]
    given = flags.pop(0) if flags and not flags[0].startswith("--") else ""
    seeds = int(os.environ.get("SEEDS", 10 if kind == "random" else 5))
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count() or 1))) as pool,
    ):
        if kind == "mlregtest":
            rows = mlregtest(given)
        elif kind == "suites":
            rows = suites((given or "flare,deletang,groups").split(","), seeds)
        else:
            rows = {
                f"{states} states": [
                    (random_dfa(int(states), seed, folder), 0) for seed in range(seeds)
                ]
                for states in (given or "64").split(",")
            }
        runs = {
            name: [pool.submit(run, *job, flags) for job in jobs]
            for name, jobs in rows.items()
        }
        columns = ["equal and proved", "prefix", "lookahead", "networks", "restarts"]
        print_header(["tasks", *columns, "median", "longest", "memory"])
        everything = []
        for name, futures in runs.items():
            records = [future.result() for future in futures]
            print_row(summary(name, records))
            everything += records
        print_row(summary("all", everything))


if __name__ == "__main__":
    main()
