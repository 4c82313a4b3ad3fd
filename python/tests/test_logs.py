"""Logs, probabilistic automata and `score`, and their exchange with AALpy."""

import math
import pickle
from pathlib import Path

import pandas
import pytest
from aalpy.learning_algs import run_Alergia
from aalpy.utils import load_automaton_from_file, save_automaton_to_file

import nerode

EXAMPLES = Path(__file__).parents[2] / "examples"
PURCHASE = ["login", "add", "pay", "receipt", "logout"]


@pytest.fixture(scope="module")
def sessions() -> list[list[str]]:
    return [row.events for row in nerode.generate(EXAMPLES / "shop.json", count=2000)]


@pytest.fixture(scope="module")
def automaton(sessions: list[list[str]]) -> nerode.ProbabilisticAutomaton:
    return nerode.learn(sessions, unlabelled=True).automaton


def test_every_form_of_a_log_gives_one_automaton(
    sessions: list[list[str]], automaton: nerode.ProbabilisticAutomaton
) -> None:
    rows = [
        {"who": who, "time": time, "event": event}
        for who, session in enumerate(sessions)
        for time, event in enumerate(session)
    ][::-1]
    assert automaton.state_count == 5
    for log in ([" ".join(each) for each in sessions], dict(enumerate(sessions))):
        assert nerode.learn(log, unlabelled=True).automaton == automaton
    for table in (rows, pandas.DataFrame(rows)):
        assert (
            nerode.learn(table, unlabelled=True, session="who").automaton == automaton
        )
    assert nerode.info(rows, session="who").sessions == 2000


def test_a_result_scores_sessions(sessions: list[list[str]]) -> None:
    learned = nerode.learn(sessions, unlabelled=True, test=[PURCHASE])
    assert learned.test_sessions == 1
    scores = nerode.score(learned.machine, {"ann": PURCHASE, "bob": ["login", "hack"]})
    assert [(row.session, row.anomalous) for row in scores] == [
        ("ann", False),
        ("bob", True),
    ]
    assert scores[1].unexpected.event == "hack" and "hack" in scores[1].reason
    assert scores[0].log_probability == pytest.approx(
        learned.automaton.log_probability(PURCHASE)
    )
    assert learned.perplexity == pytest.approx(math.exp(-scores[0].log_probability / 6))
    assert len(nerode.score(learned, EXAMPLES / "today.csv", session="user")) == 4
    with pytest.raises(nerode.InputError, match="no column is called"):
        nerode.score(learned, EXAMPLES / "today.csv", session="who")


def test_it_is_saved_pickled_and_drawn(
    automaton: nerode.ProbabilisticAutomaton, tmp_path: Path
) -> None:
    automaton.save(tmp_path / "m.json")
    assert nerode.ProbabilisticAutomaton.load(tmp_path / "m.json") == automaton
    assert pickle.loads(pickle.dumps(automaton)) == automaton
    assert nerode.convert(tmp_path / "m.json").automaton == automaton
    assert "receipt" in automaton.to_text("svg")
    assert automaton.support().accepts(PURCHASE)


def test_aalpy_reads_ours_and_we_read_its(
    sessions: list[list[str]], automaton: nerode.ProbabilisticAutomaton, tmp_path: Path
) -> None:
    expected = pytest.approx(automaton.log_probability(PURCHASE), abs=0.01)
    automaton.save(tmp_path / "ours.dot")
    loaded = load_automaton_from_file(tmp_path / "ours.dot", "mc")
    for chain in (loaded, automaton.to_aalpy()):
        state, total = chain.initial_state, 0.0
        for event in [*PURCHASE, "<end>"]:
            ((state, share),) = [t for t in state.transitions if t[0].output == event]
            total += math.log(share)
        assert total == expected
        back = nerode.ProbabilisticAutomaton.from_aalpy(chain)
        assert back.log_probability(PURCHASE) == expected

    theirs = run_Alergia([["<start>", *each, "<end>"] for each in sessions], "mc")
    save_automaton_to_file(theirs, tmp_path / "theirs")
    scores = nerode.score(tmp_path / "theirs.dot", [PURCHASE, ["pay"]], progress=False)
    assert [row.anomalous for row in scores] == [False, True]
    exact = math.log(0.9 * 0.3 * 0.4 * 0.195)
    assert scores[0].log_probability == pytest.approx(exact, abs=0.3)
