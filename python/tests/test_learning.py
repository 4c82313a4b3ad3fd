"""Learning from samples in memory, and from functions and systems."""

import itertools
import random
import re
import threading
from pathlib import Path
from typing import Any

import aalpy.base
import aalpy.SULs
import aalpy.utils
import numpy
import pandas
import pytest

import nerode
from nerode import Machine

WORDS = ["".join(word) for n in range(8) for word in itertools.product("01", repeat=n)]
LABELS = [int("0" + word, 2) % 3 == 0 for word in WORDS]
PAIRS = list(zip(WORDS, LABELS, strict=True))


@pytest.mark.parametrize(
    "data",
    [
        PAIRS,
        dict(PAIRS),
        iter(PAIRS),
        [(tuple(map(int, word)), int(label)) for word, label in PAIRS],
        [[list(word), label] for word, label in PAIRS],
        [(" ".join(word), "yes" if label else "no") for word, label in PAIRS],
        [
            (numpy.array(list(map(int, word))), numpy.bool_(label))
            for word, label in PAIRS
        ],
        [{"word": word, "label": float(label)} for word, label in PAIRS],
        pandas.DataFrame(PAIRS),
        pandas.DataFrame({"id": range(len(WORDS)), "Label": LABELS, "Word": WORDS}),
        pandas.DataFrame(
            {"x": [numpy.array(list(word)) for word in WORDS], "y": LABELS}
        ),
    ],
)
def test_a_sample_in_any_form_gives_the_files_machine(data: Any) -> None:
    Path("words.csv").write_text("".join(f"{word},{label}\n" for word, label in PAIRS))
    ours, theirs = nerode.learn(data), nerode.learn("words.csv")
    assert (ours.machine, ours.words, ours.states) == (theirs.machine, len(WORDS), 3)
    assert ours.test_accuracy == theirs.test_accuracy == 1


def test_classes_traces_and_generated_rows_are_samples() -> None:
    classes = nerode.learn([(word, word.count("1") % 3) for word in WORDS])
    assert (classes.kind, classes.states) == ("moore", 3)
    delayed = nerode.learn([(word, ["-", *word[:-1]]) for word in WORDS[1:]])
    assert delayed.machine.run("101") == ["-", "1", "0"]
    rows = nerode.generate("tomita4", count=600)
    assert nerode.compare(nerode.learn(rows), "tomita4").equivalent
    assert nerode.run(PAIRS).wrong_words == 0


def test_a_samples_faults_are_named() -> None:
    with pytest.raises(nerode.InputError, match="line 3: .* 0 here and 1 on line 1"):
        nerode.learn([("ab", True), ("a", False), ("ab", False)])
    with pytest.raises(
        nerode.InputError, match="line 2: expected a word and its label"
    ):
        nerode.learn([("ab", True), "a"])
    with pytest.raises(nerode.InputError, match='line 1: "b" is not in the alphabet'):
        nerode.learn([("ab", True), ("a", False)], alphabet="a")
    with pytest.warns(nerode.NerodeWarning, match="not tested on held-out words"):
        assert nerode.learn([("ab", True), ("a", False)]).machine.accepts("ab")
    noisy = [*PAIRS[:200], (WORDS[200], not LABELS[200]), *PAIRS[201:]]
    assert nerode.learn(noisy, noise=0.02).suspect_lines == [201]


@pytest.mark.parametrize(
    ("oracle", "options"),
    [
        (lambda word: "aba" in "".join(word), {}),
        (lambda word: int("aba" in "".join(word)), {}),
        (lambda word: re.search("aba", "".join(word)), {}),
        (lambda words: ["aba" in "".join(word) for word in words], {"batch": True}),
        (lambda words: numpy.array(["aba" in "".join(w) for w in words]), {"batch": 7}),
    ],
)
def test_any_callable_is_an_oracle(oracle: Any, options: dict[str, Any]) -> None:
    result = nerode.learn(oracle, alphabet="ab", tests=500, **options)
    assert result.converged
    assert result.machine.counterexample(Machine.from_regex("[ab]*aba[ab]*")) is None


def test_an_oracle_gets_the_users_symbols_on_the_users_thread_and_no_word_twice() -> (
    None
):
    asked = []

    def total(word: tuple[int, ...]) -> int:
        asked.append((word, threading.get_ident()))
        return sum(word) % 3

    result = nerode.learn(total, alphabet=[1, 2], tests=300)
    assert (result.kind, result.machine.run([1, 1, 2])) == ("moore", [1, 2, 1])
    assert result.queries == len(asked) == len(set(asked))
    assert {thread for _, thread in asked} == {threading.get_ident()}


@pytest.mark.parametrize("seed", range(3))
def test_an_aalpy_system_is_an_oracle(seed: int) -> None:
    random.seed(seed)
    for automaton in (
        aalpy.utils.generate_random_dfa(8, list("abc"), 4),
        aalpy.utils.generate_random_moore_machine(8, list("abc"), list("xyz")),
        aalpy.utils.generate_random_mealy_machine(8, list("abc"), [0, 1]),
    ):
        system = aalpy.SULs.AutomatonSUL(automaton)
        result = nerode.learn(system, tests=1000)
        assert result.machine.counterexample(Machine.from_aalpy(automaton)) is None
        assert result.queries == system.num_queries


class Toggle(aalpy.base.SUL):
    """A system whose replies are True and False."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs: set[Any] = set()

    def pre(self) -> None:
        self.is_on = False

    def step(self, letter: Any) -> bool:
        self.inputs.add(letter)
        self.is_on ^= letter == "press"
        return self.is_on

    def post(self) -> None:
        pass


def test_a_system_is_sent_only_its_own_inputs_unless_it_is_said_to_be_a_dfa() -> None:
    system, alphabet = Toggle(), ["press", "look"]
    machine = nerode.learn(system, alphabet=alphabet, tests=100).machine
    assert nerode.test(machine, system).passed
    assert (machine.kind, system.inputs) == ("mealy", set(alphabet))
    assert machine.run(["look", "press", "look"]) == [False, True, True]
    dfa = nerode.learn(system, alphabet=alphabet, kind="dfa", tests=100).machine
    assert dfa.accepts(["press"]) and None in system.inputs
    assert nerode.learn(system, start=dfa, tests=100).kind == "dfa"


@pytest.mark.parametrize("missing", [None, float("nan"), pandas.NA, pandas.NaT])
def test_a_word_whose_label_is_missing_is_left_out(missing: Any) -> None:
    for last in ("1" * 9, missing), {"input": "1" * 9, "label": missing}:
        result = nerode.learn([*PAIRS, last])
        assert (result.states, result.words) == (3, len(PAIRS))


@pytest.mark.parametrize("words", [PAIRS, dict(PAIRS)])
def test_a_machine_is_graded_on_words_in_memory(words: Any) -> None:
    graded = nerode.grade("multiple-of-3", words)
    assert (graded["count"], graded.right) == (len(PAIRS), len(PAIRS))


def test_an_oracles_exception_passes_through() -> None:
    fault = ConnectionResetError("gone")

    def failing(word: tuple[str, ...]) -> bool:
        if len(word) > 4:
            raise fault
        return True

    with pytest.raises(ConnectionResetError) as caught:
        nerode.learn(failing, alphabet="ab")
    assert caught.value is fault


@pytest.mark.parametrize(
    ("oracle", "options", "message"),
    [
        (lambda word: 0.7, {}, "a score and no label"),
        (lambda word: ["x"], {}, "not one output for each input"),
        (lambda word: [len(word)] * len(word), {}, "contradicts itself"),
        (lambda words: [], {"batch": True}, "0 answers to 1 words"),
        (lambda word: True, {"known": [("ab", False), ("a", True)]}, "has 0 here"),
    ],
)
def test_a_faulty_oracle_is_named(oracle: Any, options: Any, message: str) -> None:
    with pytest.raises(nerode.Error, match=message) as caught:
        nerode.learn(oracle, alphabet="ab", **options)
    assert caught.value.kind == "oracle"


def test_a_spent_budget_is_not_hidden() -> None:
    with pytest.warns(nerode.NerodeWarning, match="raise `max_states`"):
        result = nerode.learn(
            lambda word: word.count("a") == word.count("b"), alphabet="ab", max_states=8
        )
    assert not result.converged
