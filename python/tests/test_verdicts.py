"""Verdicts, limits and guards that only Python can get wrong."""

import itertools
import pickle
from pathlib import Path

import pytest

import nerode

TUTORS = Path(__file__).parents[2] / "tutors"


def test_no_property_of_a_long_list_is_dropped() -> None:
    result = nerode.check("tomita4", never=["000"] * 10_000 + ["11"])
    assert (result.holds, result.counterexample) == (False, "1 1")
    with pytest.raises(nerode.InputError, match="at most"):
        nerode.check("tomita4", never=itertools.repeat("000"))  # type: ignore[arg-type]


def test_a_missing_transition_is_no_empty_reply() -> None:
    partial = nerode.Machine([("p", "a", "q", "x"), ("q", "b", "p", "y")], start="p")
    result = nerode.check(partial, never=["a a"])
    assert (result.holds, result.counterexample, result.undecided) == (False, None, "b")
    assert nerode.check(partial, never=["a a"], assume_complete=True).holds
    silent = nerode.learn(lambda word: ["" for _ in word], alphabet="a").machine
    assert nerode.check(silent, never=["a a"]).counterexample == "a a"


def test_a_mealy_machine_equals_its_pickle() -> None:
    rows = [("q", "a", "p", "z"), ("p", "b", "p", "y"), ("p", "a", "q", "x")]
    for machine in nerode.Machine(rows, start="p"), nerode.Machine.load("add"):
        for each in machine, machine.minimised():
            copy = pickle.loads(pickle.dumps(each))
            assert copy == each and hash(copy) == hash(each)


def test_an_output_that_counts_ends_learning() -> None:
    with pytest.warns(match="the budget ran out"):
        result = nerode.learn(len, alphabet="ab", max_states=10, max_queries=1000)
    assert (result.converged, result.states) == (False, 10)


def test_run_spares_the_files_of_a_loaded_tutor(tmp_path: Path) -> None:
    task = tmp_path / "binary-addition.toml"
    nerode.Tutor.load(TUTORS / task.name).save(task)
    with pytest.raises(nerode.InputError, match="which is an input"):
        nerode.run(nerode.Tutor.load(task), out=tmp_path)


def test_aalpy_gets_every_event_as_it_is() -> None:
    pytest.importorskip("aalpy")
    events = ["a&copy", "&amp;", 'say "x"', "a\\b", "GET /x"]
    automaton = nerode.learn([events] * 50, unlabelled=True).automaton
    assert {state.output for state in automaton.to_aalpy().states} >= set(events)
