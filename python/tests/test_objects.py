"""Machines, models and results: building them, pickling them and showing them."""

import copy
import doctest
import itertools
import pickle
import random
from pathlib import Path

import aalpy.utils
import pandas
import pytest

import nerode
from nerode import Machine

FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"


def test_the_docstrings_examples_hold() -> None:
    runner = doctest.DocTestRunner()
    for documented in (nerode, Machine):
        parser = doctest.DocTestParser()
        runner.run(
            parser.get_doctest(documented.__doc__, {"Machine": Machine}, "", "", 0)
        )
    assert (runner.failures, runner.tries) == (0, 6)


def test_a_machine_is_built_and_read_with_the_users_own_symbols() -> None:
    machine = Machine([("a", 0, "b"), ("b", 1, "a")], start="a", accepting=["a"])
    assert (machine.alphabet, machine.states) == ((0, 1), ["a", "b", "sink"])
    assert (
        machine.accepts([0, 1]) and machine.accepts("01") and not machine.accepts("1")
    )
    assert Machine(machine.transitions, machine.start, accepting=["a"]) == machine
    assert machine.counterexample(Machine.from_regex("(01)*|011")) == (0, 1, 1)
    assert machine.counterexample(Machine.from_regex("(01)+")) == ()
    assert Machine.parse(machine.to_text("dot")).counterexample(machine) is None

    turnstile = Machine([(0, "coin", 1, "ok"), (1, "push", 0, "go")], start=0)
    assert turnstile.run("coin push push") == ["ok", "go", "∅"]
    with pytest.raises(nerode.InputError, match="a DFA is needed"):
        turnstile.accepts([])
    with pytest.raises(nerode.InputError, match='"2" is not in the alphabet'):
        machine.accepts([2])


@pytest.mark.parametrize("seed", range(5))
def test_machines_go_to_aalpy_and_back(seed: int) -> None:
    random.seed(seed)
    inputs = [1, "two words", (3, 4)]
    for automaton in (
        aalpy.utils.generate_random_dfa(6, inputs, 3),
        aalpy.utils.generate_random_moore_machine(6, inputs, [0, 1, None]),
        aalpy.utils.generate_random_mealy_machine(6, inputs, ["x/y", 7]),
    ):
        machine = Machine.from_aalpy(automaton)
        again = machine.to_aalpy()
        assert type(again) is type(automaton)
        for word in itertools.product(inputs, repeat=4):
            expected = automaton.execute_sequence(automaton.initial_state, word)
            assert machine.run(word) == expected
            assert again.execute_sequence(again.initial_state, word) == expected
        assert nerode.compare(automaton, again).equivalent


def test_all_that_a_run_gives_pickles(tomita4: nerode.RunResult) -> None:
    again = pickle.loads(pickle.dumps(tomita4))
    assert (again.machine, again.steps) == (tomita4.machine, tomita4.steps)
    assert again.model.weights() == tomita4.model.weights()
    assert nerode.verify(again, model=tomita4).proof == "proved"
    assert again.picture() == tomita4.picture() == tomita4.machine.to_text("svg")
    rows = nerode.lengths(again, at=[5])
    assert repr(copy.deepcopy(rows)) == repr(rows)


def test_models_of_every_kind_pickle_as_their_files() -> None:
    for path in FIXTURES.glob("*-v1.safetensors"):
        model = pickle.loads(pickle.dumps(nerode.Model.load(path)))
        assert nerode.info(model) | {"format": "safetensors"} == nerode.info(path)


def test_a_pickle_of_the_first_release_opens() -> None:
    machine, model, certificate = pickle.loads(
        (FIXTURES / "objects-v1.pickle").read_bytes()
    )
    assert machine.alphabet == (0, 1)
    assert nerode.verify(certificate, model=model, machine=machine).proof == "proved"


def test_an_error_pickles() -> None:
    with pytest.raises(nerode.Error) as caught:
        nerode.run("tomtia4")
    again = pickle.loads(pickle.dumps(caught.value))
    assert (str(again), again.help) == (str(caught.value), "did you mean tomita4?")


def test_results_show_themselves_and_text_stays_text(tomita4: nerode.RunResult) -> None:
    assert (
        "<img" in tomita4._repr_html_() and "<td>proved</td>" in tomita4._repr_html_()
    )
    marked = Machine([(0, "<b>", 0)], start=0, accepting=[0])
    assert "&lt;b&gt;" in marked._repr_svg_()
    for shown in (nerode.info(marked), nerode.generate(marked, length=1)):
        assert "<b>" not in shown._repr_html_() and "&lt;b&gt;" in shown._repr_html_()
    large = Machine.from_regex("a{600}")
    assert (large._repr_svg_(), repr(large)) == (None, "<DFA of 602 states over {a}>")
    frame = pandas.DataFrame(nerode.lengths(tomita4, at=[10, 100]))
    assert frame[["length", "accuracy"]].values.tolist() == [[10, 1], [100, 1]]
