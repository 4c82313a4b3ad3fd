"""The PyTorch module behind a Model, and what its own code does to a verdict.

A proof is about weights. A module's `forward` is any code at all, so it is tested as a
black box is, and it must pass before the verdict is "proved".
"""

import json
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _inputs, _oracle
from ._black_box import BlackBox
from ._errors import InputError
from ._keywords import is_alphabet_file, settings_of
from ._machine import Machine
from ._model import Model
from ._module import LONGEST_TRIED, Runner, Words, holding
from ._readout import Outputs, skips_symbols
from ._schema import SETTINGS
from ._symbols import listed, name_of
from ._table import Result

# The keywords of `prove` that are for the search alone, and those that it shares.
SEARCH_KEYWORDS = ("longest", "max_queries", "max_symbols", "repeats")
_SHARED_KEYWORDS = ("seed", "max_length")
# Words of up to this length are asked in batches. A batch has one length, so longer
# ones would be nearly alone in any case.
_LONGEST_BATCHED = 64
# The words that are asked alone get one part in this many of each budget.
_PARTS_FOR_ALONE = {"max_queries": 100, "max_symbols": 10}
_REACHED = ("sampled_to", "pumped_to")
_NO_FINDING = dict.fromkeys(
    ("counterexample", "output", "expected", "shortest", "certificate", "regions")
)
_RIGHT_ALL_THE_SAME = "the module is right on the word that refutes its weights"
_OTHER_LOGITS = "the module's logits are not those of its weights as they were read"


@dataclass(frozen=True)
class Forward:
    """A module, and how a Model's words are put to it."""

    module: Any
    # Each way to do that, the likeliest first: the symbol of each index, and the index
    # to put before a word.
    readings: Sequence[tuple[Sequence[Any], int | None]]
    threshold: float | None
    end_token: int | None
    longest: int | None

    @classmethod
    def of_import(
        cls, module: Any, imported: Result, keywords: Mapping[str, Any]
    ) -> "Forward | None":
        """The Forward for what `import_` was given, or None if that has no code."""
        forward = getattr(module, "forward", None)
        name = getattr(forward, "__name__", "")
        if forward is None or name == "_forward_unimplemented":
            return None
        if imported.threshold is not None and keywords.get("classes") is not None:
            # Its logits are in an order of their own. A language model is never proved.
            return None
        start, end = keywords.get("start_token"), keywords.get("end_token")
        symbols: list[Any] = imported.model._native.alphabet()
        # A file of symbols has no blanks, and then only the tokens are left out.
        alphabet = keywords["alphabet"]
        given = enumerate([] if is_alphabet_file(alphabet) else listed(alphabet))
        blanks = {at for at, it in given if it is None or not name_of(it)}
        for index in sorted(blanks | {it for it in (start, end) if it is not None}):
            symbols += [None] * (index - len(symbols))
            symbols.insert(index, None)
        # The module may itself add its start token, or make room for padding.
        shift = next(at for at, symbol in enumerate(symbols) if symbol is not None)
        readings = [(symbols, None)] + [(symbols, start)] * (start is not None)
        readings += [(symbols[shift:], None)] * (shift > 0)
        return cls(module, readings, imported.threshold, end, None)

    def runner(self, model: Model, longest: int | None) -> tuple[Runner, str | None]:
        """The module, which must hold the model's weights; and why no proof about those
        covers it, if none does."""
        classes = model._native.outputs() if self.threshold is None else None
        longest = min(filter(None, (longest, self.longest)), default=None)
        for symbols, start in self.readings:
            try:
                runner = Runner(
                    self.module,
                    [
                        symbol if symbol is None else name_of(symbol)
                        for symbol in symbols
                    ],
                    classes,
                    start,
                    self.threshold,
                    self.end_token,
                    longest,
                )
                outputs = Outputs(runner)
            except InputError:
                if len(self.readings) == 1:
                    raise
                continue
            if outputs.match(model):
                return runner, _obstacle(runner, outputs)
            if len(self.readings) == 1 and max(outputs.width, 2) == len(
                classes or "01"
            ):
                return runner, _obstacle(runner, outputs) or _OTHER_LOGITS
        raise InputError(_OTHER_LOGITS)


def _obstacle(runner: Runner, outputs: Outputs) -> str | None:
    import torch

    if half := outputs.half_precision():
        return f"the module runs in {half}, and a proof covers only float32"
    may_round = torch.backends.cudnn.allow_tf32 or torch.backends.cuda.matmul.allow_tf32
    if str(runner.device).startswith("cuda") and may_round:
        return "on a GPU the module runs in TF32, and a proof covers only float32"
    if runner.longest is not None:
        return f"the module takes no word of more than {runner.longest} symbols"
    if skips_symbols(runner):
        return "the module reads only a part of a long word"
    if runner.reads_padding():
        return "the module's answer to a word depends on the padding in its batch"
    return None


def black_box(runner: Runner) -> BlackBox:
    symbols = list(runner.indices)
    box = BlackBox(runner.answers, symbols, batch=True, longest=runner.longest)
    box._takes_empty_word = runner.takes_empty_word
    return box


def differences(model: Model, runner: Runner, words: Words) -> int:
    """On how many of `words` the module does not answer as the model does."""
    names = model._native.outputs()
    ours = model._native.answers([list(map(name_of, word)) for word in words])
    theirs = (
        name_of(int(answer) if isinstance(answer, bool) else answer)
        for answer in runner.answers(words)
    )
    return sum(names[our] != their for our, their in zip(ours, theirs, strict=True))


def judge(
    result: Result,
    word: list[int] | None,
    model: Model,
    truth: Machine,
    keywords: Mapping[str, Any],
) -> None:
    """Turns `result`, a verdict on the weights of `model`, into one on its module.

    `word` is the one that refutes the weights, if one does.
    """
    result["forward"] = "untested"
    forward: Forward = model._forward
    started = time.perf_counter()
    with holding(forward.module, model.state_dict()):
        try:
            runner, obstacle = forward.runner(model, keywords.get("longest"))
        except InputError as refusal:
            result |= _NO_FINDING | dict.fromkeys(("right_to", *_REACHED))
            result |= {"proof": "unknown", "reason": refusal.message}
        else:
            names = model._native.alphabet()
            spelled = None if word is None else [names[symbol] for symbol in word]
            _test(result, spelled, model, runner, obstacle, truth, keywords)
    result["seconds"] += time.perf_counter() - started
    if keywords.get("progress", True) and (note := _note(result)):
        print(f"note: {note}", file=sys.stderr)


def _test(
    result: Result,
    word: list[str] | None,
    model: Model,
    runner: Runner,
    obstacle: str | None,
    truth: Machine,
    keywords: Mapping[str, Any],
) -> None:
    if word == [] and not runner.takes_empty_word:
        result["reason"] = "the module takes no empty word, so its first state answers"
        return
    found, length = _search(runner, truth, keywords, are_alone=False)
    right_to = found["right_to"]
    is_shorter = word is not None and (length is None or len(word) < length)
    if is_shorter and word and runner.capped(len(word)) == len(word):
        if not differences(model, runner, [word]):
            length = len(word)
            found |= {key: result.get(key) for key in _NO_FINDING}
    if length is None:
        alone, length = _search(runner, truth, keywords, are_alone=True)
        reached = {key: max(found[key], alone[key] or 0) for key in _REACHED}
        found = alone | reached | {"queries": found["queries"] + alone["queries"]}
    result |= {"queries": found["queries"], "longest": runner.longest}
    result |= {key: found[key] for key in _REACHED}
    if length is not None:
        result |= {key: found.get(key) for key in _NO_FINDING}
        right_to = min(right_to, length - 1) if length else None
        result |= {"proof": "refuted", "forward": "refuted", "right_to": right_to}
        result |= dict.fromkeys(_REACHED)
        result["shortest"] = right_to in (None, length - 1)
        return
    result["forward"] = "tested"
    if result["weights"] != "proved" or obstacle:
        result |= _NO_FINDING | {"proof": "unknown", "right_to": right_to}
        result["reason"] = obstacle or (None if word is None else _RIGHT_ALL_THE_SAME)


def _search(
    runner: Runner, truth: Machine, keywords: Mapping[str, Any], are_alone: bool
) -> tuple[dict[str, Any], int | None]:
    """What the black-box search finds, and the length of its counterexample.

    Words that are asked alone can show that an answer depends on its batch.
    """
    keys = (*SEARCH_KEYWORDS, *_SHARED_KEYWORDS)
    settings = {key: keywords[key] for key in keys if keywords.get(key) is not None}
    settings["longest"] = runner.capped(_LONGEST_BATCHED)
    box = black_box(runner)
    if are_alone:
        box._batch = 1
        settings["longest"] = runner.longest or LONGEST_TRIED
        for each in SETTINGS["prove"]:
            if parts := _PARTS_FOR_ALONE.get(each.keyword):
                whole = int(settings.get(each.keyword) or str(each.default))
                settings[each.keyword] = -(-whole // parts)
    question = _oracle.Question("prove", list(box.alphabet), _inputs.native(truth))
    given = settings_of("prove", settings)
    progress = keywords.get("progress", True)
    outcome = _oracle.ask(question, box._as_oracle(truth), given, progress)
    return json.loads(outcome.json), None if outcome.word is None else len(outcome.word)


def _note(result: Result) -> str | None:
    """What was proved and what was tested, wherever the weights are proved."""
    if result["weights"] != "proved":
        return result.reason and str(result.reason)
    if result["forward"] == "refuted":
        return "the weights are proved, but the module's forward does otherwise"
    if result["forward"] == "untested":
        return (
            f"the weights are proved, but forward was not tested: {result.reason}; "
            "for a verdict on the weights alone, import the module's state_dict()"
        )
    tested = (
        f"the weights are proved, in float32; forward was tested on {result.queries} "
        f"words of up to {max(result.sampled_to, result.pumped_to)} symbols"
    )
    return f"{tested}, but {result.reason}" if result.reason else tested
