"""Where the sessions in `anomalies.py` come from, and how they are damaged."""

import random
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

Session = list[str]
DAMAGES = ("cut short", "dropped", "repeated", "swapped")


def damaged(session: Session, damage: str, rng: random.Random) -> Session:
    """One fault, at a random place. The result may still be a normal session."""
    at = rng.randrange(len(session) - 1)
    before, (one, other), after = session[:at], session[at : at + 2], session[at + 2 :]
    return {
        "cut short": [*before, one],
        "dropped": [*before, other, *after],
        "repeated": [*before, one, one, other, *after],
        "swapped": [*before, other, one, *after],
    }[damage]


def process(path: Path) -> Callable[[random.Random], Session]:
    """Draws 10 to 20 steps of one of AALpy's Markov decision processes. Inputs are
    uniform, and an event is an input with its output."""
    text = path.read_text()
    outputs = dict(re.findall(r'^(\w+) \[label="(.*?)"', text, re.MULTILINE))
    (start,) = re.findall(r"__start0 -> (\w+)", text)
    moves: dict[str, list[tuple[str, str, float]]] = defaultdict(list)
    for source, to, name, share in re.findall(
        r'(\w+) -> (\w+) +\[label="(.+):(.+?)"', text
    ):
        event = re.sub(r"[^\w/]", "_", f"{name}/{outputs[to]}")
        moves[source].append((event, to, float(share)))
    weights = {state: [move[2] for move in own] for state, own in moves.items()}

    def draw(rng: random.Random) -> Session:
        session, state = [], start
        for _ in range(rng.randint(10, 20)):
            ((event, state, _),) = rng.choices(moves[state], weights[state])
            session.append(event)
        return session

    return draw


def packages(path: Path) -> list[Session]:
    """dpkg's actions on each package, and the states that it went through."""
    sessions: dict[str, Session] = defaultdict(list)
    for _, _, action, *rest in map(str.split, path.read_text().splitlines()):
        if action == "status":
            sessions[rest[1]].append(rest[0])
        elif action not in ("startup", "conffile"):
            sessions[rest[0]].append(action)
    return list(sessions.values())


def _shuffled(threads: list[Session], rng: random.Random) -> Session:
    """The threads interleaved. One that has just spoken tends to speak again."""
    threads = [list(thread) for thread in threads]
    session, turn = [], rng.randrange(len(threads))
    while threads:
        if turn >= len(threads) or rng.random() < 0.25:
            turn = rng.randrange(len(threads))
        session.append(threads[turn].pop(0))
        threads = [thread for thread in threads if thread]
    return session


BLOCK_FAULTS = (
    *("write abandoned", "replica lost", "stored twice", "deleted twice"),
    *("copy unfinished", "copy unrecorded", "replica not deleted", "exception"),
)


def block(rng: random.Random, fault: str | None = None) -> Session:
    """A made-up life of a block in a file system like HDFS: three replicas are written
    at once, read, now and then copied, and most often deleted. Only the fault
    "exception" has an event that normal blocks lack."""
    session = _shuffled([["allocate"], *[["receiving"]] * 3], rng)
    if fault == "write abandoned":
        return session[: rng.randint(2, 3)]
    replicas = 3 - (fault == "replica lost")
    stored = ["stored"] * (replicas + (fault == "stored twice"))
    session += _shuffled([*[["responder", "received"]] * replicas, stored], rng)
    threads = [
        ["verified"] for _ in range(rng.choices([0, 1, 2, 3], [85, 10, 4, 1])[0])
    ]
    if rng.random() < 0.25:
        reads = rng.choice([3, 6, 9, 12]) if rng.random() < 0.95 else rng.randint(1, 40)
        threads += [
            [rng.choice(["served", "served", "unserved"])] for _ in range(reads)
        ]
    copy = [
        "replicate",
        "transfer",
        "receiving",
        "sent",
        "copied",
        "stored",
        "deleting",
    ]
    threads += [copy] * (rng.randint(1, 3) if rng.random() < 0.01 else 0)
    if fault == "copy unfinished":
        threads.append(copy[: rng.randint(1, 4)])
    if fault == "copy unrecorded":
        threads.append([event for event in copy if event != "stored"])
    if fault == "exception":
        threads.append(["exception"])
    session += _shuffled(threads, rng) if threads else []
    extra = {"deleted twice": 1, "replica not deleted": -1}.get(fault or "", 0)
    if extra or rng.random() < 0.8:
        session += ["invalid"] * replicas + ["deleting"] * (replicas + extra)
    return session
