"""Proofs and extraction methods on networks from `nerode train`. Needs only Python."""

import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import TOMITA, Record, build, nerode, print_header, print_row, seeds

METHODS = ["cluster", "merge", "lstar", "lstar --black-box"]
HARDENINGS = {
    "noise, shrink": [],
    "noise": ["--shrink", "0"],
    "none": ["--shrink", "0", "--hidden-noise", "0"],
}
CASES = [("sr-gru", "noise"), ("sr-lstm", "noise, shrink")] + [
    (arch, hardening) for arch in ("gru", "lstm", "rnn") for hardening in HARDENINGS
]


def measure(arch: str, hardening: str, grammar: str, seed: int) -> Record | None:
    """None if the network fails validation. Nothing trains on for the proof's sake."""
    with tempfile.TemporaryDirectory() as folder:
        model, machine, certificate = (Path(folder, n) for n in ("m", "m.dot", "c"))
        flags = ["--arch", arch, "--hidden", "32", "--labels", "prefix"]
        flags += ["--seed", str(seed), *HARDENINGS[hardening]]
        if (
            nerode("train", grammar, "--out", model, *flags)[0]["validation_accuracy"]
            < 1
        ):
            return None
        result = nerode("prove", model, grammar, "--out", certificate)[0]
        if result["proof"] == "proved":
            # One region gives no proof, so this looks afresh for a counterexample.
            again = nerode("prove", model, grammar, "--max-regions", 1, "--seed", 1)
            assert again[0]["proof"] != "refuted"
            started = time.perf_counter()
            assert nerode("verify", certificate)[0]["proof"] == "proved"
            result["verify"] = time.perf_counter() - started
        for method in METHODS if hardening != "noise" or arch == "sr-gru" else []:
            found = nerode(
                "extract", model, "--out", machine, "--method", *method.split()
            )
            result[method] = found[0] | nerode("compare", machine, grammar)[0]
        return result


def main() -> None:
    build()
    print_header(
        ["model", "hardening", "validated", "proved", "refuted", "unknown"]
        + ["slowest proof", "slowest verify", "slowest answer"]
    )
    extractions = []
    for arch, hardening in CASES:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            jobs = [
                pool.submit(measure, arch, hardening, grammar, seed)
                for grammar in TOMITA
                for seed in range(seeds(10))
            ]
        results = [result for job in jobs if (result := job.result())]
        verdicts = [result["proof"] for result in results]
        proved = [result for result in results if result["proof"] == "proved"]
        slowest = [
            f"{max(result[key] for result in proved):.3f} s" if proved else "-"
            for key in ("seconds", "verify")
        ]
        slowest.append(f"{max(result['seconds'] for result in results):.1f} s")
        counts = map(verdicts.count, ("proved", "refuted", "unknown"))
        print_row([arch, hardening, len(results), *counts, *slowest])
        if METHODS[0] in results[0]:
            extractions.append([arch, hardening, *(cell(results, m) for m in METHODS)])
    print("\nExact recoveries; median queries; median time")
    print_header(["model", "hardening", *METHODS])
    for row in extractions:
        print_row(row)


def cell(results: list[Record], method: str) -> str:
    runs = [result[method] for result in results]
    queries = statistics.median(run["queries"] for run in runs)
    seconds = statistics.median(run["seconds"] for run in runs)
    exact = sum(run["equivalent"] for run in runs)
    return f"{exact}; {queries:,.0f}; {1000 * seconds:.0f} ms"


if __name__ == "__main__":
    main()
