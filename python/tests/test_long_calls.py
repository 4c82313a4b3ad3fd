"""Long calls let other threads run, show how far they are, and can be stopped."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import pytest

import nerode

# No network of two units learns this, so the call would go on for hours.
ENDLESS = {"arch": "gru", "hidden": 2, "steps": 10**7, "restarts": 10**6}


def interrupter() -> Callable[[dict[str, str]], None]:
    """A `progress` that has another thread send Ctrl-C, once the work is under way."""
    sender = threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT))

    def progress(statuses: dict[str, str]) -> None:
        if statuses and sender.ident is None:
            sender.start()

    return progress


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
@pytest.mark.parametrize(
    "call",
    [
        lambda **more: nerode.run("s5", **ENDLESS, **more),
        lambda **more: nerode.train("add", style="plain", steps=10**7, **more),
        lambda **more: nerode.learn(bool, alphabet="ab", tests=10**12, **more),
    ],
)
def test_ctrl_c_ends_a_call(call: Callable[..., object]) -> None:
    # A shell's background job starts with the signal ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            call(progress=interrupter())
    finally:
        signal.signal(signal.SIGINT, inherited)


def test_a_stopped_job_ends_and_keeps_its_best_model() -> None:
    def stop(statuses: dict[str, str]) -> None:
        if "step" in statuses.get("s5", ""):
            raise TimeoutError

    with pytest.raises(TimeoutError):
        nerode.train("s5", **ENDLESS, out="best", progress=stop)
    for _ in range(600):
        if Path("best").exists():
            break
        threading.Event().wait(0.1)
    assert nerode.info("./best").task == "s5"


def test_restarts_are_told_unless_progress_is_off(
    capsys: pytest.CaptureFixture[str],
) -> None:
    for progress in (True, False):
        with pytest.warns(nerode.NerodeWarning, match="best network is right on only"):
            nerode.train("tomita5", steps=2, restarts=1, progress=progress)
        assert ("restart 1" in capsys.readouterr().err) == progress


def test_calls_on_several_threads_give_what_each_would_alone() -> None:
    results = {}

    def work(seed: int) -> None:
        results[seed] = nerode.train("parity", seed=seed).model.weights()

    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results[1] == nerode.train("parity", seed=1, threads=1).model.weights()
    assert results[0] != results[1]
