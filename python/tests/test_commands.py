"""Each function, beside the command of its name."""

import gc
import inspect
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import nerode

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"


def command_line(*arguments: object, stdin: str = "") -> list[dict[str, Any]]:
    program = Path(sys.executable).with_name("nerode")
    command = [program, *map(str, arguments), "--json"]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def assert_alike(result: dict[str, Any], printed: dict[str, Any]) -> None:
    differing = {key for key in printed if result[key] != printed[key]}
    assert differing <= {"seconds", "model", "machine", "certificate", "dot", "svg"}


def assert_declared(result: nerode.Result) -> None:
    """Each field that is not plain JSON has its type in the result's class."""
    classes = type(result).__mro__
    declared = {name for each in classes for name in inspect.get_annotations(each)}
    plain = (str, int, float, list, nerode.Result, type(None), bool)
    assert {key for key in result if type(result[key]) not in plain} <= declared


def test_every_command_is_a_function_with_its_flags_as_keywords() -> None:
    program = Path(sys.executable).with_name("nerode")
    listing = subprocess.check_output([program, "--help"], text=True)
    lines = listing.split("Commands:\n")[1].split("\n\n")[0].splitlines()
    commands = {line.split()[0] for line in lines if line[2] != " "}
    assert len(commands) > 15
    for name in commands - {"help", "completions"}:
        function = getattr(nerode, "import_" if name == "import" else name)
        keywords = {key.rstrip("_") for key in inspect.signature(function).parameters}
        text = subprocess.check_output([program, name, "--help"], text=True)
        flags = {
            line.split()[0] for line in text.splitlines() if line[:8] == "      --"
        }
        assert {flag[2:].replace("-", "_") for flag in flags} - {"json"} <= keywords
        assert all(key in function.__doc__ for key in keywords if f"--{key} " in text)


def test_run_gives_the_commands_fields_and_writes_nothing(folder: Path) -> None:
    result = nerode.run("tomita4", hidden=16, length=(0, 12), seed=3)
    assert not list(folder.iterdir())
    flags = "--hidden 16 --length 0..12 --seed 3".split()
    assert_alike(result, *command_line("run", "tomita4", *flags))
    assert_declared(result)
    assert (result.equivalent, result.proof, result.passed) == (True, "proved", True)
    assert nerode.Machine.load("dfa_out/tomita4.dot") == result.machine


def test_run_takes_several_tasks_of_any_kind() -> None:
    swaps = nerode.Machine.from_regex("(ab|ba)*")
    results = nerode.run("tomita1", swaps, seeds=2, out="runs")
    assert [(each.task, each.seed) for each in results] == [
        ("tomita1", 0),
        ("tomita1", 1),
        ("machine", 0),
        ("machine", 1),
    ]
    assert results[3].machine.counterexample(swaps) is None
    assert nerode.report("runs").report.count("proved at every length") == 4
    assert nerode.run(regex="a*b").equivalent


def test_a_run_that_fails_keeps_its_row() -> None:
    # Words may be empty, but numbers may not.
    with pytest.warns(nerode.NerodeWarning, match="at least one digit"):
        rows = nerode.run(
            "add",
            nerode.Machine.from_regex("a*"),
            "add",
            seed=5,
            length=(0, 0),
            steps=5,
            restarts=0,
        )
    assert [(row.task, row.seed, bool(row.error)) for row in rows] == [
        ("add", 5, True),
        ("machine", 5, False),
        ("add", 5, True),
    ]
    assert (rows[0].passed, rows[0].proof, rows[0].machine) == (False, None, None)


def test_a_table_of_many_pieces_holds_every_row_as_a_result() -> None:
    rows = nerode.generate("parity", count=60_000, length=(0, 30))
    assert rows == command_line(
        "generate", "parity", "--count", 60_000, "--length", "0..30"
    )
    answers = nerode.apply("parity", (row.input for row in rows))
    assert [int(row.output) for row in answers] == [row.label for row in rows]
    assert gc.isenabled()


def test_the_steps_pass_objects_on(tomita4: nerode.RunResult) -> None:
    trained = nerode.train("tomita4", until_proved=True)
    extracted = nerode.extract(trained.model, method="lstar")
    proved = nerode.prove(trained, extracted)
    verified = nerode.verify(proved.certificate, model=trained, machine="tomita4")
    assert (extracted.converged, proved.proof, verified.proof) == (
        True,
        "proved",
        "proved",
    )
    assert "another machine" in nerode.verify(proved, machine="tomita3").reason

    refuted = nerode.prove(tomita4.model, "tomita3")
    word = refuted.counterexample
    assert tomita4.model.accepts(word) != nerode.Machine.load("tomita3").accepts(word)
    compared = nerode.compare(extracted, "tomita3")
    assert_alike(compared, *command_line("compare", "tomita4", "tomita3"))
    for result in (trained, extracted, proved, verified, refuted, compared):
        assert_declared(result)


def test_lengths_gives_rows_and_a_plot(tomita4: nerode.RunResult) -> None:
    rows = nerode.lengths(tomita4.model, task="tomita3", at=range(5, 8), out="plot.svg")
    tomita4.model.save("model")
    printed = command_line("lengths", "model", "--task", "tomita3", "--at", "5..7")
    assert rows == printed
    assert rows.picture() == Path("plot.svg").read_text()
    named = nerode.lengths({"one": tomita4, "two": "model"}, at=[10], pass_=0.5)
    assert [(row.model, row.accuracy) for row in named] == [("one", 1), ("two", 1)]


def test_generate_apply_convert_and_info() -> None:
    assert nerode.generate("add", count=5) == command_line(
        "generate", "add", "--count", 5
    )
    traced = nerode.apply("add", "786 + 467", trace=True)
    assert traced == command_line("apply", "add", "--trace", stdin="786 + 467\n")
    assert [row.output for row in nerode.apply("parity", ["11", (1, 0), ()])] == list(
        "101"
    )
    converted = nerode.convert("tomita1", to="regex")
    assert converted.text == "1*\n"
    assert_declared(converted)
    assert nerode.convert("tomita1", to="png").contents.startswith(b"\x89PNG")
    model = FIXTURES / "solver-v1.safetensors"
    assert [nerode.info(model)] == command_line("info", model)
    assert nerode.info(converted.machine).minimal == 2


def test_apply_takes_a_result_that_has_a_machine_and_no_model() -> None:
    learned = nerode.learn(lambda word: word.count("1") % 2 == 1, alphabet="01")
    assert [row.output for row in nerode.apply(learned, ["1", "11"])] == ["1", "0"]


def test_sweep_and_report(folder: Path) -> None:
    Path("grid.toml").write_text("task = 'parity'\nseed = [0, 1]\nat = [5]")
    assert [cell.status for cell in nerode.sweep("grid.toml")] == ["ran", "ran"]
    assert [path.name for path in folder.iterdir()] == ["grid.toml"]
    nerode.sweep("grid.toml", out="grid", shard=(1, 2))
    page = nerode.report("grid", out="page.html")
    assert (page.cells, page.pending, page.path) == (1, 1, "page.html")
    assert page.report == Path("page.html").read_text(encoding="utf-8")
    assert [(row.task, row.arch, row.seed) for row in page.rows] == [
        ("parity", "sr-gru", 0)
    ]
    assert_declared(page)


def test_prompt_takes_a_folder() -> None:
    lm = ROOT / "tests" / "reference" / "llama"
    rows = nerode.prompt("copy", lm=str(lm), at=[1], count=2, shots=1, length=1)
    flags = "--at 1 --count 2 --shots 1 --length 1".split()
    assert rows == command_line("prompt", "copy", "--lm", lm, *flags)


def test_weights_are_imported_from_files_and_from_memory() -> None:
    imported = nerode.import_(
        ROOT / "tests/pytorch/gru.pt", alphabet="abc", probe={"a": 1}
    )
    assert (imported.arch, imported.probes) == ("gru", 1)
    assert_declared(imported)
    # One unit that keeps the sign of the last symbol.
    weights = {
        "rnn.weight_ih_l0": [[-3.0, 3.0]],
        "rnn.weight_hh_l0": [[0.0]],
        "head.weight": [[1.0]],
    }
    model = nerode.import_(weights, alphabet=["no", "yes"], nonlinearity="tanh").model
    assert [[-3.0, 3.0]] in model.weights().values()
    ends_in_yes = nerode.extract(model).machine
    assert ends_in_yes.run(["yes", "no", "yes"]) == [True, False, True]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nerode.run("tomtia4"), ValueError, "did you mean tomita4"),
        (lambda: nerode.run("parity", hiden=3), TypeError, "did you mean hidden"),
        (
            lambda: nerode.run("parity", arch="cnn"),
            ValueError,
            "`arch`: expected one of",
        ),
        (lambda: nerode.run("parity", hidden=[8, 16]), ValueError, "takes one value"),
        (lambda: nerode.run("parity", hidden=-1), ValueError, "not below 0"),
        (lambda: nerode.run("parity", regex="a"), ValueError, "a task or `regex`"),
        (lambda: nerode.run(), ValueError, "name a task"),
        (lambda: nerode.run(3), TypeError, "not int"),
        (lambda: nerode.run("parity", threads=0), ValueError, "from 1 to"),
        (lambda: nerode.extract("missing.safetensors"), FileNotFoundError, "missing"),
        (
            lambda: nerode.extract(nerode.Machine.load("parity")),
            ValueError,
            "a model is",
        ),
        (lambda: nerode.apply("parity", ["1", "12"]), ValueError, "line 2"),
        (lambda: nerode.import_({"w": [[1], []]}), ValueError, "differ in length"),
    ],
)
def test_a_mistake_is_named(call: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call()


def test_a_call_replaces_none_of_its_inputs_but_a_later_call_may() -> None:
    nerode.convert("tomita4", out="mine.dot")
    with pytest.raises(nerode.InputError, match="which is an input"):
        nerode.run("mine.dot", out=".")
    nerode.learn([("a", 1), ("b", 0)], out="mine.dot", no_score=True)
    assert nerode.Machine.load("mine.dot").alphabet == ("a", "b")


def test_a_warning_points_at_the_callers_line() -> None:
    with pytest.warns(nerode.NerodeWarning, match="`alpha` has no effect") as caught:
        nerode.generate("parity", alpha=0.5)
    assert caught[0].filename == __file__


def test_the_stub_of_the_keywords_is_current() -> None:
    script = Path(__file__).with_name("write_settings_stub.py")
    written = subprocess.check_output([sys.executable, script], text=True)
    assert written == (ROOT / "python" / "nerode" / "_settings.pyi").read_text()


def test_an_ordinary_network_is_watched_drawn_and_hardened() -> None:
    ordinary: Any = {"arch": "gru", "hidden_noise": 0, "shrink": 0}
    trained = nerode.train("parity", **ordinary, machine_every=100)
    assert [row.step for row in trained.history] == list(range(1, trained.steps + 1))
    assert trained.history[-1].loss < trained.history[0].loss
    assert "<svg" in trained.picture() and trained.machines

    parity = nerode.Machine.load("parity")
    points = trained.model.hidden_space(parity, "0110")
    assert {row.state for row in points} == set(parity.states)
    assert "<svg" in points.picture()

    hardened = nerode.harden(trained, parity)
    assert nerode.verify(hardened, model=hardened, machine=parity).proof == "proved"
    for result in (trained, hardened):
        assert_declared(result)
