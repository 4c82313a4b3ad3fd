"""Conformance suites on planted faults, counters, memory, and real or flaky servers.

Usage: programs.py MACHINE...

The last table needs `redis-server` on the path.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from copy import deepcopy
from pathlib import Path

from common import BINARY, ROOT, Record, build, nerode, print_header, print_row
from faults import FAULTS, differ, load, planted, table

COUNTERS = 5
REDIS_INPUTS = "AUTH secret,MULTI,EXEC,DISCARD,WATCH k,SET k v,GET k"


def shell(*words: object) -> str:
    return shlex.join(map(str, words))


def simulate(path: Path) -> str:
    """A program that answers as the machine in `path` does."""
    return shell(BINARY, "apply", path, "--threads", 1)


def serve(path: str, delay: float, glitches: float) -> None:
    """Plays a Mealy machine a step at a time, with slow resets and wrong outputs."""
    machine = json.loads(Path(path).read_text())
    steps, state = table(machine), machine["start"]
    rng = random.Random(os.environ["NERODE_COPY"])
    for line in sys.stdin:
        if line.strip() == "reset":
            time.sleep(delay)
            state, output = machine["start"], "ready"
        else:
            state, output = steps[state, line.strip()]
        print("no answer" if rng.random() < glitches else output, flush=True)


def fails(machine: Record, suite: list[Record]) -> bool:
    """Runs a suite file with no help from nerode."""
    steps = table(machine)
    for test in suite:
        state, outputs = machine["start"], []
        for symbol in test["input"] if "input" in test else test["word"]:
            state, output = steps[state, symbol]
            outputs.append(output)
        if "output" in test:
            if outputs != test["output"]:
                return True
        elif outputs and outputs[-1] != str(test.get("label", test.get("class"))):
            return True
    return False


def planted_faults(paths: list[Path], folder: Path) -> None:
    print_header(
        [
            "machine",
            "states × inputs",
            "tests for 0; 1 extra states",
            "faults within 0; 1",
            "caught within the bound",
            "the same, by the file",
            "added states caught by 0",
            "the machine itself",
        ]
    )
    for path in paths:
        original = load(path)
        flags = [("--extra-states", extra, "--count-to", 0) for extra in (0, 1)]
        suites = []
        for own in flags:
            [made] = nerode("test", path, *own, "--out", folder / "suite.jsonl")
            lines = (folder / "suite.jsonl").read_text().splitlines()
            suites.append([json.loads(line) for line in lines])
        within, caught, by_file, early = [0, 0], 0, 0, 0
        for fault in planted(original):
            extra = len(fault.machine["states"]) - made["states"]
            program = simulate(fault.save(folder / "faulty.json"))
            [result] = nerode("test", path, *flags[extra], "--exec", program)
            within[extra] += 1
            caught += not result["passed"]
            by_file += fails(fault.machine, suites[extra])
            early += extra == 1 and fails(fault.machine, suites[0])
        [control] = nerode("test", path, "--exec", simulate(path))
        passes = control["passed"] and not fails(original, suites[1])
        print_row(
            [
                path.stem,
                f"{made['states']} × {len(original['alphabet'])}",
                "; ".join(f"{len(suite):,}" for suite in suites),
                "; ".join(map(str, within)),
                f"{caught} of {FAULTS}",
                by_file,
                early,
                "passes" if passes else "FAILS",
            ]
        )


def with_counter(original: Record, limit: int, rng: random.Random) -> Record:
    """After `limit` turns in a row of one self-loop, one other input gets an error."""
    machine = deepcopy(original)
    steps = machine["transitions"]
    loop = rng.choice([step for step in steps if step["from"] == step["to"]])
    others = [s for s in steps if s["from"] == loop["from"] and s is not loop]
    barred = rng.randrange(len(others))
    for turn in range(limit):
        loop["to"] = name = f"turn{turn}"
        loop = {**loop, "from": name}
        exits = [{**step, "from": name} for step in others]
        machine["states"].append({"name": name})
        steps += [loop, *exits]
    exits[barred]["output"] = "locked"
    return machine


def counters(path: Path, folder: Path) -> None:
    names = ["`test` fails", "`learn` is exact"]
    names = [name + flag for name in names for flag in ("", ", `--count-to 0`")]
    print_header([f"{COUNTERS} counters in {path.stem}", *names])
    original, rng = load(path), random.Random(0)
    (folder / "inputs").write_text("\n".join(original["alphabet"]))
    learn = ["learn", "--alphabet", f"@{folder}/inputs", "--out", folder / "m.json"]
    for limit in (10, 100):
        found = [0, 0, 0, 0]
        for _ in range(COUNTERS):
            machine = with_counter(original, limit, rng)
            (folder / "counting.json").write_text(json.dumps(machine))
            for index, count_to in enumerate((100, 0)):
                flags = ["--exec", simulate(folder / "counting.json")]
                flags += ["--count-to", str(count_to)]
                found[index] += not nerode("test", path, *flags)[0]["passed"]
                nerode(*learn, *flags)
                found[2 + index] += not differ(machine, load(folder / "m.json"))
        print_row([f"up to {limit}", *found])


def measured(*arguments: object) -> tuple[Record, str]:
    """A command's result and its peak memory, on Linux.

    `getrusage` would count this script's own memory, which a child has at first.
    """
    command = [str(BINARY), *map(str, arguments), "--json"]
    peak = 0
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if found := re.search(r"VmHWM:\s*(\d+)", status):
                peak = int(found[1])
            time.sleep(0.02)
        result = json.loads(process.communicate()[0])
    return result, f"{peak / 1024:.0f}"


def memory(path: Path, folder: Path) -> None:
    print_header([f"command, on {path.stem}", "tests", "MB", "seconds"])
    (folder / "inputs").write_text("\n".join(load(path)["alphabet"]))
    learn = ["learn", "--alphabet", f"@{folder}/inputs", "--out", folder / "m.dot"]
    runs = [(learn, "--tests", tests) for tests in (20_000, 200_000, 2_000_000)]
    runs += [(["test", path], "--extra-states", extra) for extra in (12, 15, 18)]
    for command, flag, value in runs:
        limit = ("--max-queries", 10**8)
        result, most = measured(*command, flag, value, *limit, "--exec", simulate(path))
        name = f"`{command[0]} {flag} {value}`"
        print_row([name, f"{result['tests']:,}", most, f"{result['seconds']:.1f}"])


def troubles(path: Path, folder: Path) -> None:
    print_header([f"server: {path.stem}", "flags", "exact", "queries", "seconds"])
    original = load(path)
    (folder / "served.json").write_text(json.dumps(original))
    (folder / "inputs").write_text("\n".join(original["alphabet"]))
    earlier = next(planted(original, kinds=["target"])).save(folder / "earlier.json")
    for name, delay, glitches, flags in [
        ("2 ms a reset", 0.002, 0, []),
        ("2 ms a reset", 0.002, 0, ["--copies", 8]),
        ("2 ms a reset", 0.002, 0, ["--copies", 8, "--start", earlier]),
        ("1% of outputs wrong", 0, 0.01, ["--repeats", 3]),
    ]:
        script = (sys.executable, __file__, "--serve", folder / "served.json")
        learn = ["learn", "--exec", shell(*script, delay, glitches), *flags]
        learn += ["--reset", "reset", "--alphabet", f"@{folder}/inputs"]
        learn += ["--tests", 1000, "--extra-states", 1, "--out", folder / "m.json"]
        [result] = nerode(*learn)
        is_exact = not differ(original, load(folder / "m.json"))
        shown = shell(*flags).replace(f"{folder}/", "")
        cells = [f"{result['queries']:,}", f"{result['seconds']:.1f}"]
        print_row([name, shown, "yes" if is_exact else "no", *cells])


def redis(folder: Path) -> None:
    print_header(["server", "states", "queries", "seconds", "a suite for 2 more"])
    adapter = shell(sys.executable, ROOT / "examples" / "redis_adapter.py")
    server = ["--exec", adapter, "--reset", "reset", "--copies", 2]
    out = folder / "redis.dot"
    flags = ["--alphabet", REDIS_INPUTS, "--tests", 2000, "--extra-states", 1]
    [found] = nerode("learn", *server, *flags, "--out", out)
    [held] = nerode("test", out, *server, "--extra-states", 2, "--count-to", 0)
    verdict = f"{held['failed']} of {held['ran']:,} tests fail"
    cells = [f"{found['queries']:,}", f"{found['seconds']:.1f}", verdict]
    print_row(["Redis", found["states"], *cells])


def main() -> None:
    """The first machine must be a Mealy machine, and all must be minimal."""
    build()
    paths = [Path(path).resolve() for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        planted_faults(paths, folder)
        counters(paths[0], folder)
        memory(ROOT / "tests" / "fixtures" / "mealy-v1.dot", folder)
        troubles(paths[0], folder)
        if shutil.which("redis-server"):
            redis(folder)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(sys.argv[2], float(sys.argv[3]), float(sys.argv[4]))
    elif sys.argv[1:]:
        main()
    else:
        sys.exit(__doc__)
