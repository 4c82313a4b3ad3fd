"""Tasks that are given as pairs, or by a generator."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import nerode

SMALL: dict[str, Any] = {"arch": "gru", "hidden": 24, "steps": 500, "progress": False}


def ends(length: int, rng: random.Random) -> tuple[list[str], list[str]]:
    word = [rng.choice(["up", "down", "stay"]) for _ in range(length)]
    return word, [word[0], word[-1]]


def test_a_generator_trains_and_tests_a_model() -> None:
    trained = nerode.train(ends, length=(1, 8), **SMALL)
    assert (trained.task, trained.passed) == ("ends", True)
    assert nerode.apply(trained, [["up", "stay", "down"]])[0].output == "up down"
    rows = nerode.lengths(trained, task=ends, at=[2, 8, 9], count=50)
    assert [row.accuracy for row in rows] == [1, 1, 1]
    assert [row.held_out for row in rows] == [False, True, True]
    with pytest.raises(nerode.InputError, match="does not know its task"):
        nerode.lengths(trained)


def test_a_list_or_an_endless_iterator_gives_pairs() -> None:
    rng = random.Random(0)
    pairs = [ends(rng.randint(1, 8), rng) for _ in range(2000)]
    trained = nerode.train(pairs, **SMALL)
    rows = nerode.lengths(trained, task=pairs, progress=False)
    assert 0 < sum(row["count"] for row in rows) < len(pairs) / 10
    assert all(row.accuracy == 1 for row in rows)

    def doubles() -> Iterator[tuple[int, int]]:
        for number in itertools.count():
            yield number, 2 * number

    with pytest.warns(nerode.NerodeWarning) as caught:
        trained = nerode.train(doubles, style="plain", **SMALL | {"steps": 1})
    assert any("first 100000 pairs" in str(each.message) for each in caught)
    assert nerode.info(trained).lengths == [1, 5]
    with pytest.raises(nerode.InputError, match="more than 5000000 rows"):
        nerode.train(itertools.repeat(("a", "b")))


def test_a_sweep_names_a_generator_and_notices_a_change(tmp_path: Path) -> None:
    file = tmp_path / "sweep.toml"
    file.write_text("task = 'mine'\narch = ['rnn', 'lstm']\nsteps = 1\ncount = 5")

    def statuses(task: Any) -> set[str]:
        cells = nerode.sweep(file, tasks={"mine": task}, out=tmp_path, progress=False)
        assert all(cell.scores[0]["count"] == 5 for cell in cells)
        return {cell.status for cell in cells}

    assert statuses(ends) == {"ran"}
    assert statuses(ends) == {"found"}
    assert statuses(lambda length, rng: ("a" * length, length)) == {"ran"}


def test_a_generators_faults_reach_the_caller() -> None:
    with pytest.raises(ZeroDivisionError):
        nerode.train(lambda length, rng: ("a", 1 / (length - 3)))
    with pytest.raises(nerode.InputError, match="an input and its answer, not 'ab'"):
        nerode.train(lambda length, rng: "ab")
    with pytest.raises(nerode.InputError, match="has the answers"):
        nerode.train(lambda length, rng: ("a" * length, rng.choice("xy")))
