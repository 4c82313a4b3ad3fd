"""What the benchmark scripts share: the binary, and Markdown tables."""

import contextlib
import json
import os
import statistics
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("NERODE", ROOT / "target" / "release" / "nerode")
TOMITA = [f"tomita{number}" for number in range(1, 8)]

Record = dict[str, Any]


def build() -> None:
    """Builds the binary, unless the variable NERODE names one."""
    if "NERODE" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "-q"], cwd=ROOT, check=True)


def nerode(*arguments: object) -> list[Record]:
    """Runs a command with --json. An answer of "no" is a result, not a failure."""
    command = [str(BINARY), *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def seeds(default: int) -> int:
    """How many seeds to run: the variable SEEDS, if it is set."""
    return int(os.environ.get("SEEDS", default))


def criterion_milliseconds(name: str, threads: int = 1, device: str = "cpu") -> float:
    """The median time of one benchmark in kernel.rs, or in the program NERODE_BENCH."""
    results = ROOT / "target" / "criterion"
    settings = {
        **os.environ,
        "RAYON_NUM_THREADS": str(threads),
        "CANDLE_NUM_THREADS": "1",
        "CRITERION_HOME": str(results),
    }
    settings.pop("NERODE_GPU", None)
    features, warm_up, measurement = "", "1", "3"
    if device != "cpu":
        settings["NERODE_GPU"] = "1"
        features, warm_up, measurement = device, "0.2", "0.6"
    command = [
        "cargo",
        "bench",
        "-q",
        "--bench",
        "kernel",
        "--features",
        f"bench,{features}",
        "--",
    ]
    if "NERODE_BENCH" in os.environ:
        command = [os.environ["NERODE_BENCH"], "--bench"]
    command += [
        f"^{name}$",
        "--warm-up-time",
        warm_up,
        "--measurement-time",
        measurement,
    ]
    subprocess.run(command, cwd=ROOT, env=settings, check=True, capture_output=True)
    estimates = results / name / "new" / "estimates.json"
    return float(json.loads(estimates.read_text())["median"]["point_estimate"]) / 1e6


def time_ratio(ours: Sequence[float], theirs: Sequence[float]) -> str:
    ratios = sorted(our / their for our, their in zip(ours, theirs, strict=True))
    return f"{statistics.median(ratios):.2f}× ({ratios[0]:.2f}–{ratios[-1]:.2f})"


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(names: Sequence[str]) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def save_quietly(automaton: object, path: Path) -> None:
    """Has AALpy write DOT, without its message on stdout."""
    from aalpy.utils import save_automaton_to_file

    with contextlib.redirect_stdout(None):
        save_automaton_to_file(automaton, path)
