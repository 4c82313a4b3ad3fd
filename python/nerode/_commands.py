"""One function for each command."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard, TypeVar

from . import _aalpy, _forward, _generator, _inputs, _jobs, _log_input, _native, _oracle
from ._automaton import ProbabilisticAutomaton
from ._black_box import BlackBox
from ._errors import Error, InputError
from ._external import SingleArch
from ._inputs import Source
from ._jobs import Request
from ._keywords import as_line, command, is_alphabet_file, settings_of
from ._machine import Machine
from ._model import Certificate, Model
from ._progress import warn
from ._pushdown import Pushdown
from ._results import (
    CompareResult,
    ConvertResult,
    ExtractResult,
    HardenResult,
    ImportResult,
    LearnResult,
    ProveResult,
    ReportResult,
    RunResult,
    TrainResult,
    VerifyResult,
)
from ._symbols import Word, by_name, listed, name_of
from ._table import Result, Table, table_of
from ._transducer import Transducer
from ._tutor import Tutor

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _settings as s

_R = TypeVar("_R", bound=Result)

# What a table shows of its rows' many fields.
_RUN_COLUMNS = (
    *("task", "seed", "arch", "hidden", "recipe", "labels", "steps", "restarts"),
    *("validation_length", "states", "fidelity", "equivalent", "proof", "error"),
)
_SCORE_COLUMNS = (
    *("model", "recipe", "alpha", "length", "count", "accuracy", "ci_low", "ci_high"),
    *("majority_accuracy", "accuracy_accepted", "accuracy_rejected"),
    *("prefix_accuracy", "token_accuracy", "beyond"),
)


@command
def run(*tasks: Source, **settings: Unpack[s.Run]) -> Any:
    """Train a network on each task, extract its machine, check it and prove it.

    A task is a built-in name, a file, a Machine, or labelled words as `learn` takes
    them. One task gives a RunResult. Several, a suite such as "tomita", or `seeds`
    give a Table of them. There, a run that ends in an error gives a warning, and a row
    in which `passed` is False and `error` says why.
    """
    if len(tasks) == 1 and _lists_tasks(tasks[0]):
        tasks = tuple(tasks[0])
    read = [_inputs.with_symbols(task, "machine") for task in tasks]
    symbols = {name: symbol for _, own in read for name, symbol in own.items()}
    outcomes = _call("run", Request([task for task, _ in read]), settings)
    results: Table[RunResult] = Table()
    errors = []
    for outcome in outcomes:
        try:
            results.append(_result(RunResult, outcome, symbols))
            results[-1]["error"] = None
        except Error as error:
            errors.append(error)
            results.append(
                RunResult(_parse(outcome.json), passed=False, error=str(error))
            )
    if len(errors) == len(results):
        raise errors[0]
    for message in dict.fromkeys(map(str, errors)):
        warn(message)
    # A failed run gets None for each field that the other rows have.
    fields = dict.fromkeys(key for row in results for key in row)
    for row in results:
        row |= {key: None for key in fields if row.error and key not in row}
    results._columns = _RUN_COLUMNS
    return results[0] if len(outcomes) == 1 and "seeds" not in settings else results


@command
def learn(
    data: Source | Callable[[Any], Any] | None = None,
    *,
    batch: bool | int = False,
    **settings: Unpack[s.Learn],
) -> LearnResult:
    """Learn a machine from labelled words or traces, or by asking an oracle.

    Data is a file, a DataFrame, a dict, or pairs of a word and its label, class or
    list of outputs. With `unlabelled`, it is a log, as `score` takes one, and `machine`
    is a ProbabilisticAutomaton. From pairs of an input and the string that answers it,
    `machine` is a Transducer.

    An oracle is an AALpy SUL, or a callable that takes a word as a tuple of the symbols
    in `alphabet`. A truth value gives a DFA, a list with an output for each symbol a
    Mealy machine, and any other answer a Moore machine. With `batch`, True or the most
    words at once, it takes a list of words and returns an answer for each. It is called
    on this thread, and its exceptions pass through. A SUL gives a Mealy machine, unless
    it wraps an automaton or `kind` says otherwise.
    """
    if isinstance(data, BlackBox):
        oracle = data._as_oracle(None)
        own = {"alphabet": data.alphabet, "longest": data.longest}
        return _learn_by_asking(oracle.ask, oracle.batch, own | dict(settings))
    if callable(data) or _aalpy.is_sul(data):
        return _learn_by_asking(data, batch, dict(settings))
    if batch:
        raise InputError("`batch` is for an oracle")
    if data is None:
        return _one(LearnResult, "learn", Request(), settings)
    if _log_input.is_meant(settings):
        if settings.get("test") is not None:
            settings["test"] = _log_input.native(settings["test"])
        return _one(LearnResult, "learn", Request([_log_input.native(data)]), settings)
    sample, symbols = _inputs.with_symbols(data, "machine")
    return _one(LearnResult, "learn", Request([sample]), settings, symbols)


def _learn_by_asking(oracle: Any, batch: int, settings: dict[str, Any]) -> LearnResult:
    alphabet = settings.get("alphabet")
    if alphabet is None and _aalpy.is_automaton(getattr(oracle, "automaton", None)):
        alphabet = oracle.automaton.get_input_alphabet()
    if settings.get("start") is not None:
        start = _truth(settings["start"], {})
        alphabet = start.alphabet if alphabet is None else alphabet
        if _aalpy.is_sul(oracle):
            settings["kind"] = settings.get("kind") or start.kind
    if alphabet is None or is_alphabet_file(alphabet):
        raise InputError("an oracle needs its symbols", help='pass alphabet=["a", "b"]')
    settings_of("learn", settings)  # A misspelt keyword is found before any question.
    symbols = listed(alphabet)
    function = _oracle.function(oracle, symbols, batch, settings.get("kind"))
    settings |= {"alphabet": list(map(str, symbols)), "kind": function.kind}
    question = _oracle.Question("learn", settings["alphabet"])
    given = settings_of("learn", settings)
    outcome = _oracle.ask(question, function, given, settings.get("progress", True))
    result = _result(LearnResult, outcome, by_name(symbols))
    result.machine._outputs = function.outputs
    return result


@command
def generate(
    task: Source | None = None, **settings: Unpack[s.Generate]
) -> Table[Result]:
    """Draw examples: labelled words, balanced and with near misses; or problems.

    Each row has `input`, and `label` or `target`. `learn` and `run` take the table.
    """
    return _rows("generate", Request(_task(task)), settings)


@command
def train(task: Source | None = None, **settings: Unpack[s.Train]) -> TrainResult:
    """Train a model on a task, as `run` takes one.

    It may also be pairs of an input and its answer, or a generator: a function that
    takes a length and a `random.Random`, and returns one such pair.

    `arch` may be a function that takes the numbers of symbols and of classes, and
    returns a PyTorch module. That is trained by the ordinary recipe. It takes indices,
    [batch, length], and returns the logits after each symbol, [batch, length, classes].

    `history` has a row for each step, and the result's picture is its plot. After
    Ctrl-C, the best model so far is kept only if there is an `out`.
    """
    if callable(make := settings.get("arch")):
        return _train_module(task, SingleArch(make), {**settings, "arch": None})
    with _generator.tasks(settings) as as_task:
        (outcome,) = _call("train", Request(_task(as_task(task))), settings)
    result = _result(TrainResult, outcome, None)
    result["history"] = table_of(outcome)
    return result


def _train_module(
    task: Source | None, arch: SingleArch, keywords: Mapping[str, Any]
) -> TrainResult:
    try:
        (outcome,) = _call("train", Request(_task(task), archs=[arch]), keywords)
    except Error:
        if arch.raised is not None:
            raise arch.raised from arch.raised.__cause__
        raise
    result = _result(TrainResult, outcome, None)
    box = arch.trainee.box
    assert outcome.truth is not None
    box._truth = Machine._of(outcome.truth)
    box._training = tuple(result.pop("lengths")), result.recipe
    result |= {"model": box, "module": arch.trainee.module, "path": None}
    result["history"] = table_of(outcome)
    return result


@command
def extract(model: Source, **settings: Unpack[s.Extract]) -> ExtractResult:
    """Extract the machine that a network has learned, or that describes a BlackBox."""
    model = _black_box_in(model)
    if isinstance(model, BlackBox):
        oracle = model._as_oracle(None)
        outcome = _ask("extract", model, oracle, dict(settings))
        result = _result(ExtractResult, outcome, by_name(model.alphabet))
        result.machine._outputs = oracle.outputs
        return result
    if callable(model):
        help = "pass nerode.BlackBox(function, alphabet), or use nerode.from_torch"
        raise InputError("a function does not know its symbols", help=help)
    request = Request([_inputs.native(model, "model")])
    return _one(ExtractResult, "extract", request, settings)


@command
def prove(
    model: Source | Callable[[Any], Any] | None,
    machine: Source,
    *,
    batch: bool | int = False,
    **settings: Unpack[s.Prove],
) -> ProveResult:
    """Prove that a network equals a machine at every length, or refute it.

    The model may be a BlackBox, or a callable with `batch` as in `learn`; with `exec`
    it is None. Those are "refuted" or "unknown", and never proved.

    A Model that came from a PyTorch module is "proved" only if its `weights` are, and
    the module's own `forward` then passes the search that a black box gets.
    """
    model = _black_box_in(model)
    if callable(model):
        truth, task = _truth_for(model, machine, settings)
        box = _as_black_box(model, truth, batch)
        outcome = _ask("prove", box, box._as_oracle(truth), dict(settings), task)
        return _result(ProveResult, outcome, None)
    if model is None:
        request = Request([_native.Input.nothing(), _inputs.native(machine)])
        return _one(ProveResult, "prove", request, settings)
    return _proof(ProveResult, "prove", model, machine, settings)


@command
def verify(certificate: Source, **settings: Unpack[s.Verify]) -> VerifyResult:
    """Recheck a proof, with no search."""
    if isinstance(certificate, Result) and certificate.get("certificate") is None:
        raise InputError("this result holds no certificate")
    request = Request([_inputs.native(certificate, "certificate")])
    return _one(VerifyResult, "verify", request, settings)


@command
def harden(
    model: Source, machine: Source, **settings: Unpack[s.Harden]
) -> HardenResult:
    """Fine-tune a network until it is proved equal to a machine.

    The result's `model` is new. If the network came from PyTorch, `model.state_dict()`
    loads into its module, and the verdict is on that module with the new weights.
    """
    if isinstance(model := _black_box_in(model), BlackBox):
        raise InputError(f"{model!r} has no weights that nerode can train")
    return _proof(HardenResult, "harden", model, machine, settings)


@command
def compare(
    first: Source, second: Source, **settings: Unpack[s.Compare]
) -> CompareResult:
    """Decide exactly whether two machines are equivalent, and list what differs."""
    request = Request([_named(first, "first"), _named(second, "second")])
    result = _one(CompareResult, "compare", request, settings)
    for key in ("differences", "changes"):
        result[key] = Table(result[key])
    return result


@command
def apply(
    model_or_machine: Source, words: str | Iterable[Word], **settings: Unpack[s.Apply]
) -> Table[Result]:
    """Answer words or problems, such as "786 + 467", with a model or a machine.

    Text is one word. Each row has `input` and `output`.
    """
    lines = [words] if isinstance(words, str) else [as_line(word) for word in words]
    request = Request([_inputs.native(model_or_machine, "model")], lines=lines)
    return _rows("apply", request, settings)


@command
def prompt(task: str, **settings: Unpack[s.Prompt]) -> Table[Result]:
    """Show the pretrained model `lm` a few examples, and test it at each length.

    The task is "copy", "reverse" or "add".
    """
    return _rows("prompt", Request(_task(task)), settings, _SCORE_COLUMNS)


@command
def report(folder: str | PathLike[str], **settings: Unpack[s.Report]) -> ReportResult:
    """Make one page of the tables, plots, machines and proofs in a folder.

    Its `rows` are the scores as tidy data, which pandas.DataFrame takes.
    """
    (outcome,) = _call("report", Request(path=folder), settings)
    result = _result(ReportResult, outcome, None)
    result["path"] = result["report"]
    result["rows"] = table_of(outcome)
    result["report"] = result.pop("contents").decode()
    return result


@command
def import_(weights: Source, **settings: Unpack[s.Import]) -> ImportResult:
    """Read a PyTorch nn.RNN, nn.GRU or nn.LSTM classifier. It needs `alphabet`.

    The weights are a .pt or safetensors file, a module, or a dict of tensors, arrays or
    nested lists. `probe` may be a dict from words to PyTorch's answers.
    A module is kept with its Model, as by `from_torch`.
    """
    if isinstance(weights, str | PathLike):
        return _one(ImportResult, "import", Request(path=weights), settings)
    tensors = _inputs.tensors(weights)
    result = _one(ImportResult, "import", Request(tensors=tensors), settings)
    result.model._forward = _forward.Forward.of_import(weights, result, settings)
    return result


@command
def convert(machine: Source, **settings: Unpack[s.Convert]) -> ConvertResult:
    """Read a machine with any of the reader's settings, and write or draw it."""
    source, symbols = _inputs.with_symbols(machine, "machine")
    return _one(ConvertResult, "convert", Request([source]), settings, symbols)


@command
def info(source: Source, **settings: Unpack[s.Info]) -> Result:
    """Say what a file or an object holds, as nerode reads it."""
    read = _log_input.native if _log_input.is_meant(settings) else _inputs.native
    return _one(Result, "info", Request([read(source)]), settings)


def _proof(
    kind: type[_R],
    name: str,
    model: Source,
    machine: Source,
    keywords: Mapping[str, Any],
) -> _R:
    """Runs `prove` or `harden`, and then tests the model's module, if it has one."""
    request = Request([_inputs.native(model, "model"), _inputs.native(machine)])
    model = model.get("model") if isinstance(model, Result) else model
    if not isinstance(model, Model) or model._forward is None:
        return _one(kind, name, request, keywords)
    searching = _forward.SEARCH_KEYWORDS if name == "prove" else ()
    own = {key: value for key, value in keywords.items() if key not in searching}
    (outcome,) = _call(name, request, own)
    result = _result(kind, outcome, None)
    judged = result.get("model", model)
    judged._forward = model._forward
    is_proved = False
    try:
        _forward.judge(result, outcome.word, judged, _truth(machine, own), keywords)
        is_proved = result["proof"] == "proved"
    finally:
        # The weights' certificate would pass for one of the module.
        if name == "prove" and outcome.certificate and own.get("out") and not is_proved:
            Path(own["out"]).resolve().unlink()
    return result


def _truth(machine: Source, keywords: Mapping[str, Any]) -> Machine:
    """The machine, read with those of `keywords` that are about reading."""
    reading = {"from_", "kind", "symbols", "output_symbols"}
    own: Any = {key: keywords[key] for key in reading & keywords.keys()}
    return convert(machine, to="json", **own).machine


def _truth_for(
    model: Any, task: Source, keywords: Mapping[str, Any]
) -> tuple[Machine, Source]:
    """The machine that says how to ask a black box, and the task to test it on.

    Context-free rules have no machine. For those it is a DFA with the black box's
    symbols, and the right answer to the empty word.
    """
    try:
        truth = _truth(task, keywords)
        return truth, truth
    except InputError as refusal:
        if not isinstance(model, BlackBox):
            help = "for context-free rules, pass nerode.BlackBox(function, alphabet)"
            raise InputError(refusal.message, help=refusal.help or help) from None
    # If the task is not context-free either, the job itself says what is wrong.
    try:
        has_empty = any(row.get("label") for row in generate(task, length=0, count=2))
    except InputError:
        has_empty = False
    loops = [("only", symbol, "only") for symbol in model.alphabet]
    return Machine(loops, start="only", accepting=["only"] * has_empty), task


def _black_box_in(model: Any) -> Any:
    """The black box that a result of `train` holds, or else `model` itself."""
    held = model.get("model") if isinstance(model, Result) else None
    return held if isinstance(held, BlackBox) else model


def _as_black_box(model: Any, truth: Machine, batch: bool | int) -> BlackBox:
    if isinstance(model, BlackBox):
        return model
    if hasattr(model, "state_dict"):
        help = "pass nerode.from_torch(module, alphabet=…)"
        raise InputError("a PyTorch module takes indices, and not words", help=help)
    return BlackBox(model, truth.alphabet, batch=batch)


def _ask(
    name: str,
    box: BlackBox,
    oracle: _oracle.Function,
    keywords: dict[str, Any],
    truth: Source | None = None,
) -> _native.Outcome:
    question = _oracle.Question(name, [name_of(symbol) for symbol in box.alphabet])
    if name == "extract":
        question.longest = box.longest
        question.stepper = box._stepper
    elif keywords.get("longest") is None:
        keywords["longest"] = box.longest
    if truth is not None:
        question.machine = _inputs.native(truth)
    progress = keywords.get("progress", True)
    if progress and not box._takes_empty_word:
        print(
            "note: the module takes no empty word, so that is not tested",
            file=sys.stderr,
        )
    return _oracle.ask(question, oracle, settings_of(name, keywords), progress)


def _task(task: Source | None) -> list[_native.Input]:
    return [] if task is None else [_inputs.native(task)]


def _lists_tasks(value: object) -> TypeGuard[list[Source]]:
    """Whether this is a list of tasks, and not of labelled words."""
    if not isinstance(value, list | tuple) or not value:
        return False
    return all(isinstance(item, str | PathLike | Machine | Tutor) for item in value)


def _named(source: Source, name: str, field: str = "machine") -> _native.Input:
    """The input, called `name` in pictures and tables unless it is a name or a path."""
    native = _inputs.native(source, field)
    return native if isinstance(source, str | PathLike) else native.named(name)


def _call(
    name: str, request: Request, keywords: Mapping[str, Any]
) -> list[_native.Outcome]:
    progress, threads = keywords.get("progress", True), keywords.get("threads")
    return _jobs.call(name, request, settings_of(name, keywords), progress, threads)


def _parse(text: str) -> Any:
    return json.loads(text, object_hook=Result)


def _one(
    kind: type[_R],
    name: str,
    request: Request,
    keywords: Mapping[str, Any],
    symbols: dict[str, Any] | None = None,
) -> _R:
    (outcome,) = _call(name, request, keywords)
    return _result(kind, outcome, symbols)


def _rows(
    name: str,
    request: Request,
    keywords: Mapping[str, Any],
    columns: tuple[str, ...] = (),
) -> Table[Result]:
    (outcome,) = _call(name, request, keywords)
    return table_of(outcome, columns)


# For each native class, the field of a result that holds it, and its class for users.
_OTHER_MACHINES: dict[type, tuple[str, type]] = {
    _native.Automaton: ("automaton", ProbabilisticAutomaton),
    _native.Transducer: ("transducer", Transducer),
    _native.Pushdown: ("pushdown", Pushdown),
}


def _result(
    kind: type[_R], outcome: _native.Outcome, symbols: dict[str, Any] | None
) -> _R:
    """The command's JSON, with objects in place of paths. `path` has the first path."""
    outcome.check()
    result = kind(_parse(outcome.json))
    result._draw = outcome.svg
    if model := outcome.model:
        result["path"] = result["model"]
        result["model"] = Model(model)
    if machine := outcome.machine:
        result.setdefault("path", result.get("machine"))
        if isinstance(machine, _native.Machine):
            result["machine"] = Machine._of(machine, symbols)
        else:
            field, wrapper = _OTHER_MACHINES[type(machine)]
            result["machine"] = result[field] = wrapper(machine)
        result._draw = result["machine"]._repr_svg_
    if kind in (RunResult, ProveResult, HardenResult):
        certificate = outcome.certificate
        result["certificate"] = certificate and Certificate(certificate)
    if kind in (ProveResult, HardenResult):
        weights = None if result.get("black_box") else result["proof"]
        result.update(weights=weights, forward=None, reason=None)
    for key, value in (("passed", outcome.passed), ("contents", outcome.contents)):
        if value is not None:
            result[key] = value
    return result
