"""How often training and extraction recover a grammar exactly. Needs only Python."""

import argparse
import json
import random
import tempfile
from pathlib import Path

from common import build, nerode, print_header, print_row, seeds

SEEDS = str(seeds(10))
CASES = {
    "sr-gru": ["tomita", "--seeds", SEEDS],
    "sr-gru, word labels": ["tomita", "--seeds", SEEDS, "--labels", "word"],
    "sr-lstm": ["tomita", "--seeds", SEEDS, "--arch", "sr-lstm"],
    **{
        arch + suffix: ["tomita", "--seeds", SEEDS, "--arch", arch, *labels]
        for arch in ("gru", "lstm", "rnn")
        for suffix, labels in (("", []), (", word labels", ["--labels", "word"]))
    },
}


def write_random_dfa(path: Path, rng: random.Random) -> None:
    """Draws a size, then uniform tables until one is minimal at that size."""
    size, symbols = rng.randint(2, 8), "abcd"[: rng.randint(2, 4)]
    names = [f"s{number}" for number in range(size)]
    while True:
        machine = {
            "format": "nerode-machine",
            "version": 1,
            "kind": "dfa",
            "alphabet": list(symbols),
            "start": "s0",
            "states": [{"name": n, "accepting": rng.random() < 0.5} for n in names],
            "transitions": [
                {"from": n, "input": a, "to": rng.choice(names)}
                for n in names
                for a in symbols
            ],
        }
        path.write_text(json.dumps(machine))
        if nerode("convert", path, path, "--minimise")[0]["states"] == size:
            return


def report(name: str, arguments: list[str], folder: Path) -> None:
    # With these given, every attempt has the same network and labels.
    fixed = {"--arch": "sr-gru", "--hidden": "32", "--labels": "prefix"}
    flags = [
        f"{flag}={value}" for flag, value in fixed.items() if flag not in arguments
    ]
    runs = nerode("run", *arguments, *flags, "--max-length", 0, "--out", folder)
    equal = [run for run in runs if run["equivalent"]]
    scores = nerode("lengths", *(run["model"] for run in runs), "--at", 1000)
    print_row(
        [
            name,
            f"{len(equal)} of {len(runs)}",
            sum(run["restarts"] == 0 for run in equal),
            sum(run["restarts"] for run in runs),
            sum(score["accuracy"] == 1 for score in scores),
            sum(run["proof"] == "proved" for run in equal),
            round(sum(run["steps"] for run in runs) / len(runs)),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="run just these rows")
    parser.add_argument("--dfa-seed", type=int, default=0)
    options = parser.parse_args()
    build()
    header = ["equal", "at first try", "restarts", "right at 1,000", "proved"]
    print_header(["model", *header, "mean steps"])
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), random.Random(options.dfa_seed)
        machines = [folder / f"random{number}.json" for number in range(20)]
        for path in machines:
            write_random_dfa(path, rng)
        cases = dict(CASES)
        for arch in ("sr-gru", "gru", "lstm", "rnn"):
            cases[f"{arch}, random DFAs"] = [*map(str, machines), "--arch", arch]
        for case, arguments in cases.items():
            if not options.only or case in options.only:
                report(case, arguments, folder)


if __name__ == "__main__":
    main()
