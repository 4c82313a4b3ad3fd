"""How far coupled positions carry addition, with no tutor. Needs only Python."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import build, nerode, print_header, print_row, seeds

DIGITS = [10, 20, 30, 40]


def measure(seed: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "add.safetensors")
        flags = ["--positions", "coupled", "--length", "1..10", "--seed", seed]
        started = time.perf_counter()
        nerode("train", "add", *flags, "--threads", 1, "--out", model)
        seconds = time.perf_counter() - started
        at = ",".join(map(str, DIGITS))
        scores = nerode("lengths", model, "--at", at, "--count", 1000, "--threads", 1)
    return [seed, f"{seconds:.0f} s", *(f"{s['accuracy']:.1%}" for s in scores)]


def main() -> None:
    build()
    print_header(["seed", "training", *(f"{count} digits" for count in DIGITS)])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for row in pool.map(measure, range(seeds(4))):
            print_row(row)


if __name__ == "__main__":
    main()
