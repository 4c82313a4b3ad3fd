"""What `score` finds, beside n-grams and counts alone.

`anomalies.py MDP_FOLDER [DPKG_LOG]` takes AALpy's DotModels/MDPs, and a log of dpkg's.
"""

import math
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from common import build, nerode, print_header, print_row
from log_sources import (
    BLOCK_FAULTS,
    DAMAGES,
    Session,
    block,
    damaged,
    packages,
    process,
)

Scorer = Callable[[Session], float]
# For each method, the share of each kind of session that it calls anomalous.
Found = dict[str, dict[str, float]]
METHODS = ("nerode", "2-grams", "3-grams", "4-grams", "counts")


def ngrams(train: list[Session], order: int) -> Scorer:
    """A session's most surprising step, with Witten and Bell's smoothing."""

    def grams(session: Session) -> list[tuple[str, ...]]:
        padded = ["^"] * (order - 1) + session + ["$"]
        return list(zip(*(padded[shift:] for shift in range(order)), strict=False))

    after: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for gram, count in Counter(g for session in train for g in grams(session)).items():
        for start in range(order):
            after[gram[start:-1]][gram[-1]] += count
    totals = {context: counts.total() for context, counts in after.items()}
    known: dict[tuple[str, ...], float] = {}

    def surprise(gram: tuple[str, ...]) -> float:
        if gram not in known:
            share = 1 / (len(after[()]) + 1)
            for start in reversed(range(order)):
                if counts := after.get(context := gram[start:-1]):
                    kinds = len(counts)
                    share = (counts[gram[-1]] + kinds * share) / (
                        totals[context] + kinds
                    )
            known[gram] = -math.log(share)
        return known[gram]

    return lambda session: max(map(surprise, grams(session)))


def counts(train: list[Session]) -> Scorer:
    """How few sessions share the rarest of a session's counts, or its length."""

    def facts(session: Session) -> list[tuple[str, int]]:
        return [*Counter(session).items(), ("", len(session))]

    seen = Counter(fact for session in train for fact in facts(session))
    holders = Counter(event for session in train for event in set(session))
    usual = [event for event, own in holders.items() if 2 * own > len(train)]
    seen.update({(event, 0): len(train) - holders[event] for event in usual})

    def score(session: Session) -> float:
        lacking = [(event, 0) for event in usual if event not in session]
        return -min(seen[fact] for fact in facts(session) + lacking)

    return score


def detect(
    train: list[Session], tests: dict[str, list[Session]], rates: tuple[float, ...]
) -> dict[float, Found]:
    """nerode sees only `train`. Each other method has its threshold set on the test's
    own normal sessions, so that it takes all the false alarms that it may."""
    found: dict[float, Found] = {rate: {} for rate in rates}
    with tempfile.TemporaryDirectory() as name:
        log, machine = Path(name, "log"), Path(name, "m.json")
        log.write_text("".join(" ".join(session) + "\n" for session in train))
        nerode("learn", log, "--unlabelled", "--out", machine)
        log.write_text(
            "".join(" ".join(s) + "\n" for own in tests.values() for s in own)
        )
        kinds = [kind for kind, own in tests.items() for _ in own]
        for rate in rates:
            rows = nerode(
                "score", machine, log, "--only-anomalous", "--false-alarms", rate
            )
            alarms = Counter(kinds[row["line"] - 1] for row in rows)
            found[rate]["nerode"] = {
                k: alarms[k] / len(own) for k, own in tests.items()
            }
    scorers = [*(ngrams(train, order) for order in (2, 3, 4)), counts(train)]
    for method, scorer in zip(METHODS[1:], scorers, strict=True):
        scores = {kind: list(map(scorer, own)) for kind, own in tests.items()}
        ranked = sorted(scores["normal"], reverse=True)
        for rate in rates:
            threshold = ranked[int(rate * len(ranked))]
            found[rate][method] = {
                kind: sum(score > threshold for score in own) / len(own)
                for kind, own in scores.items()
            }
    return found


def with_damage(
    normal: list[Session], each: int, rng: random.Random
) -> dict[str, list[Session]]:
    tests = {"normal": normal}
    for damage in DAMAGES:
        tests[damage] = []
        while len(tests[damage]) < each:
            session = rng.choice(normal)
            if len(session) > 1 and (own := damaged(session, damage, rng)) != session:
                tests[damage].append(own)
    return tests


def report(name: str, rate: float, found: Found) -> None:
    overall = (
        mean(share for kind, share in found[method].items() if kind != "normal")
        for method in METHODS
    )
    alarms = f"{found['nerode']['normal']:.2%}"
    print_row([name, f"{rate:.1%}", alarms, *(f"{share:.1%}" for share in overall)])


def by_kind(all_found: list[Found], rate: float) -> None:
    print_header([f"at {rate:.1%}", *METHODS])
    for kind in all_found[0]["nerode"]:
        shares = (
            mean(found[method][kind] for found in all_found) for method in METHODS
        )
        print_row([kind, *(f"{share:.2%}" for share in shares)])


def main() -> None:
    build()
    print_header(["log", "rate", "nerode's false alarms", *METHODS])
    rates = (0.001, 0.01)
    processes = []
    for path in sorted(Path(sys.argv[1]).glob("*.dot")):
        rng, draw = random.Random(path.stem), process(path)
        train, normal = ([draw(rng) for _ in range(size)] for size in (20_000, 10_000))
        processes.append(detect(train, with_damage(normal, 1000, rng), rates))
        for rate in rates:
            report(path.stem, rate, processes[-1][rate])
    if len(sys.argv) > 2:
        rng, sessions = random.Random(0), packages(Path(sys.argv[2]))
        rng.shuffle(sessions)
        cut = 2 * len(sessions) // 3
        tests = with_damage(sessions[cut:], 250, rng)
        for rate, found in detect(sessions[:cut], tests, (0.01, 0.05)).items():
            report(f"dpkg, {len(sessions)} packages", rate, found)
    blocks = []
    for seed in range(3):
        rng = random.Random(seed)
        train, normal = ([block(rng) for _ in range(size)] for size in (4855, 20_000))
        faulty = {
            fault: [block(rng, fault) for _ in range(250)] for fault in BLOCK_FAULTS
        }
        blocks.append(detect(train, {"normal": normal} | faulty, (0.002,))[0.002])
        report(f"made-up blocks, seed {seed}", 0.002, blocks[-1])
    for rate in rates if processes else ():
        by_kind([found[rate] for found in processes], rate)
    by_kind(blocks, 0.002)


if __name__ == "__main__":
    main()
