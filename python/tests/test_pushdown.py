"""Pushdown automata, beside AALpy's."""

import itertools
import pickle
import random
from pathlib import Path

import pytest
from aalpy.utils import BenchmarkVpaModels, load_automaton_from_file

import nerode

BRACKETS = Path(__file__).parents[2] / "tests" / "fixtures" / "pushdown-1.json"


def test_an_automaton_runs_pickles_and_draws_itself() -> None:
    brackets = nerode.Pushdown.load(BRACKETS)
    assert brackets.accepts("(())()") and not brackets.accepts("(()")
    assert brackets.depth("(()((") == 3
    with pytest.raises(nerode.InputError, match="no finite machine"):
        nerode.Machine.load(BRACKETS)
    assert pickle.loads(pickle.dumps(brackets)) == brackets
    assert "(, ε / A" in (brackets._repr_svg_() or "")
    with pytest.raises(nerode.InputError, match="cannot be written as regex"):
        brackets.save("brackets.regex")


@pytest.mark.parametrize(
    "name", [n for n in dir(BenchmarkVpaModels) if n[:4] == "vpa_"]
)
def test_aalpys_automata_keep_their_language_there_and_back(name: str) -> None:
    vpa = getattr(BenchmarkVpaModels, name)()
    random.seed(0)
    ours = nerode.Pushdown.from_aalpy(vpa)
    vpa.save("theirs")
    ours.save("ours.dot")
    copies = [
        ours,
        ours.to_aalpy(),
        nerode.Pushdown.parse(ours.to_text("jflap")),
        nerode.Pushdown.load("theirs.dot"),
        load_automaton_from_file("ours.dot", "vpa"),
    ]
    short = (itertools.product(ours.alphabet, repeat=size) for size in range(8))
    words = [*itertools.islice(itertools.chain(*short), 500)]
    words += filter(None, (vpa.generate_random_accepting_word() for _ in range(200)))
    labels = [vpa.accepts(word) for word in words]
    assert any(labels) and not all(labels)
    for copy in copies:
        assert [copy.accepts(word) for word in words] == labels


def test_words_that_need_a_stack_give_an_automaton_that_commands_take() -> None:
    result = nerode.learn(nerode.generate("anb2n", count=2000))
    assert result.kind == "pushdown" and result.machine is result.pushdown
    assert result.pushdown.accepts("a" * 200 + "b" * 400)
    assert nerode.grade(result, nerode.generate("anb2n", length=(60, 90))).accuracy == 1
    with pytest.raises(nerode.InputError, match="only visibly"):
        result.pushdown.to_aalpy()


def test_a_black_box_is_tested_against_context_free_rules() -> None:
    brackets = nerode.Pushdown.load(BRACKETS)
    shallow = nerode.BlackBox(
        lambda word: brackets.accepts(word) and brackets.depth(word) < 12, "()"
    )
    result = nerode.prove(shallow, "dyck-1")
    assert (result.proof, result.depth) == ("refuted", 12)
    rows = nerode.lengths(shallow, task="dyck-1", by_depth=True, at=[5, 20], count=20)
    assert [row.accuracy == 1 for row in rows] == [True, False]
