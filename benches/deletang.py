"""Delétang's tasks with a tutor, and which tape tasks are solved from answers alone."""

import argparse
import functools
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import BINARY, ROOT, Record, build, nerode, print_header, print_row

SWEEP = ROOT / "sweeps" / "deletang.toml"
DECIMAL = ["add", "copy", "reverse", "subtract", "multitask", "multiply"]
REGULAR = 4
LONG = 500


def yes(is_so: bool) -> str:
    return "yes" if is_so else "no"


def sweep(folder: Path) -> None:
    started = time.monotonic()
    cells = nerode("sweep", SWEEP, "--out", folder)
    seconds = time.monotonic() - started
    teaching = ["teaching", "trained on", "validated to", "restarts"]
    results = ["states", "equals truth", "proved", f"exact at {LONG}", "training"]
    print_header(["task", *teaching, *results])
    for cell in sorted(cells, key=lambda cell: tasks().index(cell["settings"]["task"])):
        training, machine = cell["training"], cell["machine"]
        (info,) = nerode("info", folder / f"{cell['cell']}.safetensors")
        (score,) = (score for score in cell["scores"] if score["length"] == LONG)
        print_row(
            [
                cell["settings"]["task"].removeprefix("deletang-"),
                info["labels"],
                "{}-{}".format(*cell["lengths"]),
                training["validation_length"],
                training["restarts"],
                machine["states"],
                yes(machine["equivalent"]),
                yes(machine["proof"] == "proved"),
                f"{score['right']} of {score['count']}",
                f"{training['seconds']:.1f} s",
            ]
        )
    print(f"\nThe whole sweep, tests included: {seconds:.0f} s")


@functools.cache
def tasks() -> list[str]:
    cells = nerode("sweep", SWEEP, "--dry-run")
    return [cell["settings"]["task"] for cell in cells]


def from_answers(task: str, folder: Path) -> list[object]:
    """One row. A search that finds nothing is a result."""
    flags = ["--supervision", "outcome", "--out", str(folder), "--json"]
    started = time.monotonic()
    command = [str(BINARY), "run", task, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = f"{time.monotonic() - started:.1f} s"
    if "none found" in done.stderr:
        return [task, "no", "-", "-", "-", seconds]
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    run: Record = json.loads(done.stdout)
    # A controller may have tapes of its own, so it is graded on a file.
    pairs = folder / f"{task}.jsonl"
    drawn = nerode("generate", task, "--length", f"{LONG}..{LONG}", "--count", 128)
    pairs.write_text("".join(json.dumps(pair) + "\n" for pair in drawn))
    (score,) = nerode("grade", run["model"], pairs)
    exact = f"{score['right']} of {score['count']}"
    return [task, "yes", run["states"], yes(run["proof"] == "proved"), exact, seconds]


def outcomes(folder: Path) -> None:
    print_header(["task", "found", "states", "proved", f"exact at {LONG}", "`run`"])
    with ThreadPoolExecutor(2) as pool:
        names = DECIMAL + tasks()[REGULAR:]
        for row in pool.map(lambda task: from_answers(task, folder), names):
            print_row(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["sweep", "outcomes"])
    part = parser.parse_args().part
    build()
    with tempfile.TemporaryDirectory() as folder:
        (sweep if part == "sweep" else outcomes)(Path(folder))


if __name__ == "__main__":
    main()
