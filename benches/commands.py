"""Each command's time and memory, from the shell and from Python, at two sizes.

    python benches/commands.py [COMMAND...]

The second size is ten times the first. Each figure is the median of RUNS processes, by
default 3. The shell's time is the whole process's, and Python's that of the call alone.
Memory is the process's peak. Python must be able to import nerode.
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from common import BINARY, ROOT, build, nerode, print_header, print_row

RUNS = int(os.environ.get("RUNS", 3))
ORACLE = f"{sys.executable} {ROOT / 'examples' / 'oracle.py'}"
TIMED = """
import time, warnings, nerode
warnings.simplefilter("ignore")
words = open({words!r}).read().splitlines() if {words!r} else []
started = time.perf_counter()
result = {call}
print(time.perf_counter() - started)
"""


@dataclass
class Call:
    """A command's arguments and settings, and the file of words on its stdin."""

    arguments: list[str]
    settings: dict[str, object] = field(default_factory=dict)
    words: str = ""
    # In place of the function that has the command's name.
    python: str = ""


def written(name: str, lines: Iterable[str]) -> str:
    with open(name, "w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return name


def words(count: int, length: int = 20) -> str:
    rng = random.Random(0)
    lines = (f"{rng.getrandbits(length):0{length}b}" for _ in range(count))
    return written("words.txt", lines)


def drawn(task: object, count: int, name: str, *flags: str) -> str:
    with open(name, "w") as file:
        command = [str(BINARY), "generate", str(task), "--count", str(count), *flags]
        subprocess.run(command, stdout=file, check=True)
    return name


def dfa(states: int, name: str = "machine.att") -> str:
    """The binary multiples of an odd number, whose minimal DFA has as many states."""
    states |= 1
    arcs = (
        f"{at} {(2 * at + bit) % states} {'ab'[bit]}"
        for at in range(states)
        for bit in (0, 1)
    )
    return written(name, itertools.chain(arcs, ["0"]))


def model(hidden: int = 32) -> str:
    name = f"gru-{hidden}.safetensors"
    if not Path(name).exists():
        nerode("train", "tomita4", "--arch", "gru", "--hidden", hidden, "--out", name)
    return name


def certificate(hidden: int) -> str:
    nerode("prove", model(hidden), "tomita4", "--out", "proof.cert")
    return "proof.cert"


def weights(hidden: int) -> str:
    """A GRU whose weights are all zero, as PyTorch would save it."""
    shapes = {
        "gru.weight_ih_l0": [3 * hidden, 2],
        "gru.weight_hh_l0": [3 * hidden, hidden],
        "head.weight": [2, hidden],
    }
    header, size = {}, 0
    for name, shape in shapes.items():
        place = [size, size := size + 4 * shape[0] * shape[1]]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": place}
    text = json.dumps(header).encode()
    contents = len(text).to_bytes(8, "little") + text + bytes(size)
    Path("weights.safetensors").write_bytes(contents)
    return "weights.safetensors"


def grid(cells: int) -> str:
    lines = ["task = 'parity'", f"seed = {list(range(cells))}", "at = [10]"]
    return written("grid.toml", lines)


def swept(cells: int) -> str:
    nerode("sweep", grid(cells), "--out", f"swept-{cells}")
    return f"swept-{cells}"


def sessions(count: int) -> str:
    return drawn(ROOT / "examples" / "shop.json", count, "sessions.txt")


def learned() -> str:
    nerode("learn", sessions(2000), "--unlabelled", "--out", "learned.json")
    return "learned.json"


def accepts(count: int) -> Call:
    each = f"list(map(nerode.Model.load({model(320)!r}).accepts, words))"
    return Call([model(320)], words=words(count), python=each)


TINY_MODEL = str(ROOT / "tests" / "reference" / "llama")
# Each command, what its size counts, the usual size, and its call at a size.
CASES: list[tuple[str, str, int, Callable[[int], Call]]] = [
    (
        "run",
        "seeds of `tomita`",
        1,
        lambda n: Call(["tomita"], {"seeds": n, "out": "out"}),
    ),
    (
        "learn",
        "labelled words",
        10_000,
        lambda n: Call([drawn("tomita7", n, "sample.tsv")], {"out": "out.json"}),
    ),
    (
        "learn",
        "sessions",
        10_000,
        lambda n: Call([sessions(n)], {"unlabelled": True, "out": "out.json"}),
    ),
    (
        "learn",
        "tests of a program",
        2_000,
        lambda n: Call(
            [], {"exec": ORACLE, "alphabet": "0,1", "tests": n, "out": "out.json"}
        ),
    ),
    ("test", "states", 30, lambda n: Call([dfa(n)], {"out": "out.csv"})),
    ("score", "sessions", 10_000, lambda n: Call([learned(), sessions(n)])),
    ("generate", "words", 100_000, lambda n: Call(["tomita4"], {"count": n})),
    (
        "train",
        "units",
        32,
        lambda n: Call(["tomita4"], {"arch": "gru", "hidden": n, "out": "out"}),
    ),
    ("extract", "units", 32, lambda n: Call([model(n)], {"out": "out.json"})),
    ("prove", "units", 32, lambda n: Call([model(n), "tomita4"])),
    ("verify", "units", 32, lambda n: Call([certificate(n)])),
    (
        "harden",
        "units",
        32,
        lambda n: Call([model(n), "tomita5"], {"steps": 200, "out": "out"}),
    ),
    ("compare", "states", 10_000, lambda n: Call([dfa(n), dfa(n, "other.att")])),
    ("check", "states", 10_000, lambda n: Call([dfa(n)], {"never": "aaab"})),
    (
        "apply",
        "words, by a machine",
        100_000,
        lambda n: Call(["tomita4"], words=words(n)),
    ),
    (
        "apply",
        "words, by 320 units",
        1_000,
        lambda n: Call([model(320)], words=words(n)),
    ),
    ("apply", "words, one at a time in `Model.accepts`", 1_000, accepts),
    ("grade", "sums", 10_000, lambda n: Call(["add", drawn("add", n, "sums.tsv")])),
    ("lengths", "symbols", 100, lambda n: Call([model()], {"at": n})),
    (
        "prompt",
        "problems",
        10,
        lambda n: Call(["copy"], {"lm": TINY_MODEL, "at": 2, "count": n}),
    ),
    ("sweep", "cells", 4, lambda n: Call([grid(n)], {"out": "out"})),
    ("report", "cells", 4, lambda n: Call([swept(n)], {"out": "out.html"})),
    (
        "import",
        "units",
        100,
        lambda n: Call([weights(n)], {"alphabet": "a,b", "out": "out"}),
    ),
    ("convert", "states", 10_000, lambda n: Call([dfa(n)], {"out": "out.json"})),
    ("info", "states", 10_000, lambda n: Call([dfa(n)])),
]


def in_shell(command: str, call: Call) -> list[str]:
    line = [str(BINARY), command, *call.arguments]
    for key, value in call.settings.items():
        flag = [] if (command, key) == ("convert", "out") else [f"--{key}"]
        line += flag if value is True else [*flag, str(value)]
    return line


def in_python(command: str, call: Call) -> list[str]:
    arguments = [*map(repr, call.arguments), *["words"] * bool(call.words)]
    arguments += [f"{key}={value!r}" for key, value in call.settings.items()]
    function = "import_" if command == "import" else command
    text = call.python or f"nerode.{function}({', '.join(arguments)}, progress=False)"
    return [sys.executable, "-c", TIMED.format(words=call.words, call=text)]


def measure(line: list[str], stdin: str) -> tuple[float, float]:
    """The seconds and megabytes of one process. Python's prints its own time."""
    # What an earlier run wrote would let a sweep or a learner go on from there.
    subprocess.run("rm -rf out out.*", shell=True, check=True)
    with (
        open(stdin or os.devnull) as source,
        open("stdout", "w") as out,
        open("stderr", "w") as err,
    ):
        started = time.perf_counter()
        child = subprocess.Popen(line, stdin=source, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
    is_python = line[0] == sys.executable
    if child.returncode not in ([0] if is_python else [0, 1]):
        raise RuntimeError(Path("stderr").read_text())
    if is_python:
        seconds = float(Path("stdout").read_text())
    return seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def cell(line: list[str], stdin: str) -> str:
    times, sizes = zip(*(measure(line, stdin) for _ in range(RUNS)), strict=True)
    return f"{statistics.median(times):.3f} s; {statistics.median(sizes):.0f} MB"


def main() -> None:
    build()
    print_header(
        [
            "command",
            "usual size",
            "shell",
            "Python",
            "shell, ten times",
            "Python, ten times",
        ]
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for command, unit, usual, call_at in CASES:
            if sys.argv[1:] and command not in sys.argv[1:]:
                continue
            cells = [f"`{command}`", f"{usual:,} {unit}"]
            for size in (usual, 10 * usual):
                call = call_at(size)
                lines = in_shell(command, call), in_python(command, call)
                cells += [cell(line, call.words) for line in lines]
            print_row(cells)
        os.chdir(ROOT)


if __name__ == "__main__":
    main()
