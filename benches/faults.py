"""Single faults planted in machines, and what `compare` lists of each.

Usage: faults.py MACHINE...
"""

import json
import random
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from common import Record, build, nerode, print_header, print_row

FAULTS = 50


@dataclass
class Fault:
    """A machine with one fault, which some word shows."""

    kind: str
    """`output`, `target`, or `state`: an added copy of a state, with one new output."""
    state: str
    """The source of the changed transition, or the state whose own output changed."""
    input: str | None
    """The input of the changed transition, if one was changed."""
    machine: Record
    """The faulty machine, in nerode's JSON format."""

    def save(self, path: Path) -> Path:
        path.write_text(json.dumps(self.machine))
        return path


def load(path: Path | str) -> Record:
    """A machine from a file of any format, in nerode's JSON format."""
    [converted] = nerode("convert", path, "-", "--to", "json")
    machine: Record = json.loads(converted["text"])
    return machine


def table(machine: Record) -> dict[tuple[str, str], tuple[str, str]]:
    """The target and the output for each state and input, whatever the kind."""
    own = {state["name"]: own_output(state) for state in machine["states"]}
    return {
        (step["from"], step["input"]): (step["to"], step.get("output", own[step["to"]]))
        for step in machine["transitions"]
    }


def own_output(state: Record) -> str:
    return str(state.get("output", int(state.get("accepting", False))))


def differ(first: Record, second: Record) -> bool:
    """Whether the outputs differ after some symbol of some word."""
    ours, theirs = table(first), table(second)
    pairs = [(first["start"], second["start"])]
    seen = set(pairs)
    for one, other in pairs:
        for symbol in first["alphabet"]:
            targets, outputs = zip(
                ours[one, symbol], theirs[other, symbol], strict=True
            )
            if outputs[0] != outputs[1]:
                return True
            if targets not in seen:
                seen.add(targets)
                pairs.append(targets)
    return False


def change_output(owner: Record, machine: Record, rng: random.Random) -> None:
    """Gives a state or a transition another of the machine's outputs."""
    if machine["kind"] == "dfa":
        owner["accepting"] = not owner["accepting"]
    else:
        outputs = {output for _, output in table(machine).values()}
        owner["output"] = rng.choice(sorted(outputs - {owner["output"]}))


def mutate(original: Record, kind: str, rng: random.Random) -> Fault:
    machine = deepcopy(original)
    states, steps = machine["states"], machine["transitions"]
    is_mealy = machine["kind"] == "mealy"
    step = rng.choice(steps)
    if kind == "target":
        step["to"] = rng.choice(states)["name"]
    elif kind == "state":
        [model] = [state for state in states if state["name"] == step["to"]]
        added = {**model, "name": f"added{len(states)}"}
        exits = [{**s, "from": added["name"]} for s in steps if s["from"] == step["to"]]
        change_output(rng.choice(exits) if is_mealy else added, original, rng)
        states.append(added)
        steps.extend(exits)
        step["to"] = added["name"]
    elif is_mealy:
        change_output(step, original, rng)
    else:
        state = rng.choice(states)
        change_output(state, original, rng)
        return Fault(kind, state["name"], None, machine)
    return Fault(kind, step["from"], step["input"], machine)


def planted(
    machine: Record,
    count: int = FAULTS,
    seed: int = 0,
    kinds: Sequence[str] = ("output", "target", "state"),
) -> Iterator[Fault]:
    """`count` faulty copies of `machine`, the kinds in turn. A small one repeats."""
    rng = random.Random(seed)
    for index in range(count):
        fault = mutate(machine, kinds[index % len(kinds)], rng)
        while not differ(machine, fault.machine):
            fault = mutate(machine, fault.kind, rng)
        yield fault


def run(machine: Record, word: str) -> tuple[set[tuple[str, str | None]], str]:
    """The transitions and states that `word` visits, and the last output."""
    steps = table(machine)
    state = machine["start"]
    [output] = [own_output(s) for s in machine["states"] if s["name"] == state]
    visited: set[tuple[str, str | None]] = {(state, None)}
    for symbol in word.split():
        visited.add((state, symbol))
        state, output = steps[state, symbol]
        visited.add((state, None))
    return visited, output


def shows(difference: Record, original: Record, fault: Fault) -> bool:
    """Whether its word meets the fault, and its outputs are the machines' own."""
    visited, theirs = run(fault.machine, difference["word"])
    _, ours = run(original, difference["word"])
    is_true = ours != theirs and difference["outputs"] == [ours, theirs]
    return is_true and (fault.state, fault.input) in visited


def measure(path: Path, folder: Path) -> None:
    original = load(path)
    listed, named, alone, sizes = 0, 0, 0, []
    for fault in planted(original):
        [result] = nerode("compare", path, fault.save(folder / "faulty.json"))
        differences, changes = result["differences"], result["changes"]
        listed += any(shows(row, original, fault) for row in differences[:20])
        places = [(change["states"][1], change["input"]) for change in changes]
        named += (fault.state, fault.input) in places
        alone += places == [(fault.state, fault.input)]
        sizes.append(len(differences))
    size = f"{len(original['states'])} × {len(original['alphabet'])}"
    spread = f"{statistics.median(sizes):g}; {max(sizes)}"
    print_row([path.stem, size, FAULTS, listed, named, alone, spread])


def main() -> None:
    build()
    print_header(
        [
            "machine",
            "states × inputs",
            "faults",
            "listed",
            "named as a change",
            "as the only one",
            "differences: median; most",
        ]
    )
    with tempfile.TemporaryDirectory() as folder:
        for path in sys.argv[1:]:
            measure(Path(path), Path(folder))


if __name__ == "__main__":
    main()
