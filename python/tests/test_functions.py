"""Transducers learned from pairs."""

import pickle
from pathlib import Path
from random import Random

import pytest

import nerode


def words(count: int) -> list[str]:
    random = Random(0)
    lengths = (random.randint(1, 10) for _ in range(count))
    return ["".join(random.choices("abcdefghijklmnop", k=n)) for n in lengths]


def test_pairs_give_a_transducer_that_answers_longer_inputs() -> None:
    learned = nerode.learn([(word, word[::-1]) for word in words(40)])
    assert (learned.kind, learned.holes, learned.arithmetic) == ("transducer", 0, False)
    assert learned.machine is learned.transducer
    assert learned.transducer("abcdefghijklmnop" * 3) == "ponmlkjihgfedcba" * 3
    assert nerode.apply(learned, ["abc"])[0].output == "c b a"
    assert nerode.grade(learned.transducer, {"hello": "olleh", "ab": "ab"}).right == 1
    with pytest.raises(nerode.InputError, match="not in the alphabet"):
        learned.transducer("xyz")


def test_a_transducer_is_saved_pickled_and_drawn(tmp_path: Path) -> None:
    sums = {
        f"{a}+{b}": str(a + b)
        for a, b in zip(range(7, 9000, 331), range(900, 0, -29), strict=False)
    }
    transducer = nerode.learn(sums).transducer
    assert "a + b + c" in str(transducer) and transducer.formula is not None
    transducer.save(tmp_path / "f.json")
    assert nerode.Transducer.load(tmp_path / "f.json") == transducer
    assert pickle.loads(pickle.dumps(transducer))("999+1") == "1000"
    assert "t mod 10" in transducer.to_text("svg")


def test_without_arithmetic_a_few_sums_are_not_enough() -> None:
    sums = {
        f"{a}+{b}": str(a + b)
        for a, b in zip(range(7, 9000, 331), range(900, 0, -29), strict=False)
    }
    with pytest.raises(nerode.Error, match="none found"):
        nerode.learn(sums, no_arithmetic=True)
