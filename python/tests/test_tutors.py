"""Tutors that are Python functions."""

from pathlib import Path
from typing import Any

import pytest

import nerode

TAPES = [
    nerode.Tape("n", "input", "01", head="right"),
    nerode.Tape("out", "output", [0, 1], trim=0),
]
PAIRS = [(f"{n:b}", f"{3 * n:b}") for n in range(200)]


def triple(carry: int, seen: dict[str, str]) -> tuple[int, str]:
    if not seen:
        return 0, "stay"
    if seen["n"] == "_" and carry == 0:
        return 0, "halt"
    carry, bit = divmod(3 * (seen["n"] == "1") + carry, 2)
    return carry, f"n< out={bit}<"


def test_a_function_is_unfolded_learned_and_proved(folder: Path) -> None:
    tutor = nerode.Tutor(triple, TAPES, name="triple", length=(1, 8))
    assert nerode.grade(tutor, PAIRS).right == 200
    result = nerode.run(tutor)
    assert (result.task, result.equivalent, result.proof) == ("triple", True, "proved")
    long = 7**200
    (answer,) = nerode.apply(result.model, [f"{long:b}"])
    assert answer.output.replace(" ", "") == f"{3 * long:b}"
    assert nerode.grade(result, PAIRS).right == 200
    assert nerode.grade(result.machine, PAIRS, task=tutor).right == 200
    assert not list(folder.iterdir())


def test_a_tutor_is_saved_and_made_from_a_machine() -> None:
    tutor = nerode.Tutor(triple, TAPES)
    tutor.save("triple.toml")
    assert nerode.compare("triple.toml", tutor).equivalent
    for other in nerode.Tutor.load("triple.toml"), nerode.Tutor(tutor.machine, TAPES):
        assert other.machine.counterexample(tutor.machine) is None


def test_answers_alone_give_a_controller() -> None:
    words = [f"{n:b}"[1:] for n in range(2, 4096)]
    flip = str.maketrans("01", "10")
    pairs = [(word, word.translate(flip)) for word in words]
    result = nerode.run(pairs, supervision="outcome")
    assert (result.labels, result.proof) == ("outcome", "proved")
    long = f"{7**200:b}"
    assert nerode.grade(result, {long: long.translate(flip)}).right == 1


def test_grade_lists_mistakes() -> None:
    graded = nerode.grade("multiply", {"12 * 12": 144, "6 * 9": 42})
    assert (graded.count, graded.right) == (2, 1)
    assert [(each["line"], each["output"]) for each in graded.mistakes] == [(2, "5 4")]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda count, _: (count + 1, "n<"), "too many states to unfold"),
        (lambda *_: (0, "out=2"), 'at step 1.*"2" is no symbol of the tape out'),
        (lambda *_: (0, "stay"), "never halts"),
        (lambda *_: ([], "stay"), "cannot be hashed"),
        (lambda *_: "halt", "the tutor returned 'halt'"),
        (lambda *_: None, 'no action for "start"'),
    ],
)
def test_a_bad_tutor_is_named(step: Any, message: str) -> None:
    with pytest.raises(nerode.InputError, match=message):
        nerode.run(nerode.Tutor(step, TAPES))


def test_the_functions_own_exception_passes_through() -> None:
    with pytest.raises(KeyError, match="n"):
        nerode.Tutor(lambda state, seen: (state, seen["n"]), TAPES)
