"""Any PyTorch module, as a network of ours or as a black box."""

import copy
import math
import sys
from collections.abc import Callable
from typing import Any

from . import _forward, _inputs, _jobs, _oracle, _readout, _torch
from ._black_box import BlackBox
from ._errors import InputError
from ._keywords import settings_of
from ._model import Model
from ._module import Runner, holding
from ._readout import Outputs
from ._symbols import Word, listed, name_of

_ANSWER_LENGTHS = (1, 2, 3, 5, 8, 12, 20, 40, 100)
_USUAL_THRESHOLD = 0.01
_READINGS = {
    _readout.PROBABILITY: "a probability",
    _readout.LOG_PROBABILITY: "the logarithm of a probability",
}


def from_torch(
    module: Any,
    alphabet: Word,
    *,
    longest: int | None = None,
    classes: Word | None = None,
    start_token: int | None = None,
    language_model: bool = False,
    threshold: float | None = None,
    end_token: int | None = None,
    step: Callable[[Any, Any], Any] | None = None,
    start: Any = None,
    black_box: bool = False,
) -> Model | BlackBox:
    """A module as a Model, which can be proved, or else as a BlackBox.

    `module` takes indices or one-hot vectors, with the batch or the length first, and
    perhaps the words' lengths. It returns logits for the word or for each position. For
    any other, pass a function that calls it. It becomes a Model if it is a network that
    nerode can run, and has that network's logits. `is_black_box` says which it is, and
    a black box's `reason` says why. A Model keeps its module, which `prove` and
    `harden` test before they say "proved".

    alphabet: The symbol of each index, in order; None for one that is not used.
    longest: The longest word that the module can take [default: found by trying words
        of up to 2048 symbols].
    classes: A name for each logit [default: False and True, or 0, 1, 2 and so on].
    start_token: An index to put before each word, if the module does not do so itself.
    language_model: The logits predict the next token, and a word is accepted if each
        of its steps has a probability above `threshold` [default: 0.01]. With an
        `end_token`, the step to that must have one too. A threshold implies this.
    step, start: For clustering a black box: `step(state, indices)` takes a batch of
        hidden states and returns the next, and `start` is one first state, with no axis
        for the batch. A state is a tensor or a tuple of them.
    black_box: Do not try to make a Model of it.
    """
    if not callable(module):
        raise TypeError(f"expected a module or a function, not {type(module).__name__}")
    if (step is None) != (start is None):
        raise InputError("give both `step` and `start`, or neither")
    symbols = [None if symbol == "" else symbol for symbol in listed(alphabet)]
    used = [symbol for symbol in symbols if symbol is not None]
    if len(set(used)) < len(used) or not used:
        raise InputError("the alphabet is empty, or lists a symbol twice")
    if threshold is None and (language_model or end_token is not None):
        threshold = _USUAL_THRESHOLD
    names = None if classes is None else listed(classes)
    runner = Runner(module, symbols, names, start_token, threshold, end_token, longest)
    outputs = Outputs(runner)
    width = outputs.width
    if names is not None and len(names) != max(width, 2):
        raise InputError(f"there are {len(names)} classes and {width} logits")

    reason = "it was asked to be one" if black_box else None
    if reason is None:
        try:
            return _as_model(runner, outputs, longest)
        except _torch.NotImportable as refusal:
            reason = str(refusal)
    if runner.cut_off or outputs.never_accept:
        reading = _READINGS.get(runner.cut_off, "a logit, which accepts above 0")
        print(f"note: the module's output is read as {reading}", file=sys.stderr)
    box = _forward.black_box(runner)
    box.reason = reason
    if step is not None:
        answers = names or range(2 if threshold is not None else max(width, 2))
        first, flat_step = runner.stepper(step, start)
        box._stepper = _oracle.Stepper(first, flat_step, list(map(name_of, answers)))
    return box


def _as_model(runner: Runner, outputs: Outputs, longest: int | None) -> Model:
    """The module as a network of ours. `longest` is the user's limit, if any."""
    if not hasattr(runner.module, "named_modules"):
        raise _torch.NotImportable("it is a function, whose weights cannot be seen")
    hints = {
        "classes": runner.classes,
        "start_token": runner.start_token,
        "threshold": runner.threshold,
        "end_token": runner.end_token,
    }
    candidates = _torch.candidates(runner.module, runner.symbols, **hints)
    if half := outputs.half_precision():
        raise _torch.NotImportable(f"it runs in {half}, and our networks in float32")
    reason = None
    for weights, keywords in candidates:
        try:
            model = _imported(weights, keywords)
        except InputError as refusal:
            reason = (
                reason or f"its weights fit none of our networks: {refusal.message}"
            )
            continue
        if outputs.match(model) and _fits_other_weights(runner, weights, keywords):
            _check_answers(model, runner)
            reading = runner.symbols, runner.start_token
            model._forward = _forward.Forward(
                runner.module, [reading], runner.threshold, runner.end_token, longest
            )
            return model
        reason = "it does not compute what its layers alone suggest"
    raise _torch.NotImportable(reason)


def _imported(weights: dict[str, Any], keywords: dict[str, Any]) -> Model:
    # A reader's doubts about what the shapes leave open are settled by the check.
    request = _jobs.Request(tensors=_inputs.tensors(weights))
    given = settings_of("import", keywords)
    (outcome,) = _jobs.call("import", request, given, progress=False, warns=False)
    assert outcome.model is not None
    return Model(outcome.model)


def _fits_other_weights(
    runner: Runner, weights: dict[str, Any], keywords: dict[str, Any]
) -> bool:
    """Whether `keywords` also describe the module when its weights are random.

    Its own weights may hide a difference that `harden` would bring out: a first state
    of zero fits any role, and a saturated unit any activation.
    """
    import torch

    generator = torch.Generator().manual_seed(0)
    drawn = {
        name: (2 * torch.rand(tensor.shape, generator=generator) - 1)
        * math.sqrt(2 / tensor.shape[-1] if tensor.dim() == 2 else 0.25)
        for name, tensor in weights.items()
        if name not in keywords.get("unused", ())
    }
    with holding(runner.module, drawn):
        # Read back, tensors that are tied have one value.
        held = runner.module.state_dict()
        try:
            model = _imported({name: held[name] for name in weights}, keywords)
            return Outputs(copy.copy(runner)).match(model)
        except InputError:
            return False


def _check_answers(model: Model, runner: Runner) -> None:
    """Fails if the module and the model differ on the empty word or on longer ones."""
    lengths = dict.fromkeys(map(runner.capped, _ANSWER_LENGTHS))
    samples = [[()]] * runner.takes_empty_word + list(map(runner.sample, lengths))
    for words in samples:
        if differing := _forward.differences(model, runner, words):
            raise _torch.NotImportable(
                f"on {differing} of {len(words)} words of length {len(words[0])} it "
                "differs from its weights run in float32"
            )
    if _readout.skips_symbols(runner):
        raise _torch.NotImportable("it reads only a part of a long word")
