"""`test`, and learning from servers."""

import random
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import nerode

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def example(name: str) -> str:
    return shlex.join([sys.executable, str(EXAMPLES / name)])


def even(word: tuple[int, ...]) -> bool:
    return sum(word) % 2 == 0


def test_a_suite_is_counted_written_and_run_on_a_function() -> None:
    machine = nerode.learn(even, alphabet=[0, 1], tests=100).machine
    written = nerode.test(machine, bound=5, out="suite.jsonl")
    assert written.passed is None
    assert len(Path("suite.jsonl").read_text().splitlines()) == written.tests
    assert nerode.test(machine, even, bound=5).ran == written.tests

    tired = nerode.test(machine, lambda word: even(word) and sum(word) < 50)
    assert tired.passed is False
    assert tired.failures[0].inputs == ["1"] * 50
    with pytest.raises(nerode.InputError, match="exec="):
        nerode.test(machine, "./program")


def test_a_flaky_function_is_outvoted_and_an_earlier_machine_gives_the_symbols() -> (
    None
):
    rng = random.Random(0)
    machine = nerode.learn(even, alphabet=[0, 1], tests=100).machine
    learned = nerode.learn(
        lambda word: even(word) != (rng.random() < 0.02),
        start=machine,
        known="0 1 1",
        repeats=3,
        tests=300,
    )
    assert learned.outvoted > 0 and nerode.compare(learned, machine).equivalent


def test_ctrl_c_in_an_oracle_keeps_the_best_guess() -> None:
    asked = []

    def impatient(word: tuple[int, ...]) -> bool:
        asked.append(word)
        if len(asked) > 500:
            raise KeyboardInterrupt
        return even(word)

    with pytest.raises(KeyboardInterrupt):
        nerode.learn(impatient, alphabet=[0, 1], out="guess.dot")
    assert nerode.test("guess.dot", lambda word: word.count("1") % 2 == 0).passed


@pytest.mark.skipif(sys.platform == "win32", reason="it quotes for a POSIX shell")
def test_the_example_server_has_a_lockout() -> None:
    server = {"exec": example("login.py"), "reset": "reset"}
    learned = nerode.learn(alphabet="login,bad,data,logout", tests=300, **server)
    assert learned.states == 12
    assert nerode.test(learned, count_to=0, **server).passed


@pytest.mark.skipif(not shutil.which("redis-server"), reason="it needs redis-server")
def test_redis_aborts_a_transaction_whose_watched_key_has_changed() -> None:
    learned = nerode.learn(
        exec=example("redis_adapter.py"),
        reset="reset",
        copies=2,
        alphabet=["AUTH secret", "MULTI", "EXEC", "WATCH k", "SET k v"],
        tests=500,
        count_to=0,
        extra_states=1,
    )
    words = ["MULTI EXEC", "WATCH k SET k v MULTI EXEC"]
    answers = nerode.apply(learned.machine, [f"AUTH secret {word}" for word in words])
    assert [row.output for row in answers] == ["OK OK results", "OK OK OK OK nil"]
