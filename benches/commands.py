"""The time and memory of the README's first command. Needs GNU time."""

import statistics
import subprocess
import tempfile

from common import BINARY, build, print_header, print_row

RUNS = 10


def measure() -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["time", "-f", "%e %M", str(BINARY), "run", "tomita", "--out", folder]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, kilobytes = done.stderr.split()[-2:]
    return float(seconds), int(kilobytes) // 1024


def main() -> None:
    build()
    times, sizes = zip(*(measure() for _ in range(RUNS)), strict=True)
    print_header(["command", "median", "memory"])
    median = statistics.median(times)
    print_row(["`nerode run tomita`", f"{median:.2f} s", f"{max(sizes)} MB"])


if __name__ == "__main__":
    main()
