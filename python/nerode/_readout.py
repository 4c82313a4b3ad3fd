"""What a module's outputs stand for, and whether they are a network's logits."""

import math
from collections.abc import Callable
from typing import Any

from ._model import Model
from ._module import LONGEST_TRIED, Runner, is_close

PROBABILITY = 0.5
LOG_PROBABILITY = math.log(0.5)

# Logits are compared on short words, along which rounding does not grow.
_LENGTHS = (1, 2, 3, 5, 8)
_TRACED_A_LENGTH = 3
# The words hold every symbol, unless those of one length would have more logits.
_MOST_LOGITS = 1 << 20
_LOGARITHMS = ("log", "log1p", "log_sigmoid", "log_softmax", "softplus")
_PRODUCTS = ("linear", "matmul", "mm", "addmm", "einsum")


class Outputs:
    """What a module gives for some short words, under the weights that it has now.

    Making them sets the runner's `cut_off`, by how its outputs look.
    """

    def __init__(self, runner: Runner) -> None:
        import torch

        self._runner = runner
        self.width = int(runner.last(runner.repeated(1)).shape[1])
        is_small = len(runner.indices) * self.width <= _MOST_LOGITS
        has_all = runner.is_recurrent and is_small
        lengths = dict.fromkeys(map(runner.capped, _LENGTHS))
        samples = [runner.sample(length, has_all) for length in lengths]
        self._words = [word for words in samples for word in words]
        self._values = torch.cat([runner.last(words) for words in samples])
        self._traced = [word for words in samples for word in words[:_TRACED_A_LENGTH]]
        self._calls = [runner.calls([word]) for word in self._traced]
        runner.cut_off = self._apparent_cut_off()

    def _apparent_cut_off(self) -> float:
        if self.width > 1:
            return 0.0
        # Read as logits, these would accept every word, and those below would reject.
        if ((self._values >= 0) & (self._values <= 1)).all():
            return PROBABILITY
        names = [it.name for it in self._calls[0] if it.name in _LOGARITHMS + _PRODUCTS]
        is_logarithm = bool(names) and names[-1] in _LOGARITHMS
        return LOG_PROBABILITY if is_logarithm and (self._values <= 0).all() else 0.0

    @property
    def never_accept(self) -> bool:
        """Whether they are lone outputs, and none of them is above the cut-off."""
        return self.width == 1 and bool((self._values <= self._runner.cut_off).all())

    def half_precision(self) -> str | None:
        """The name of the 16-bit type in which the module computes, if it does."""
        import torch

        kinds = {each.dtype for call in self._calls[0] for each in call.results}
        halves = {torch.float16, torch.bfloat16} & {*kinds, self._values.dtype}
        return str(halves.pop()).removeprefix("torch.") if halves else None

    def match(self, model: Model) -> bool:
        """Whether they are the model's logits, perhaps squashed. If so, that settles
        the runner's `cut_off`.

        Equal answers are too weak a check, since a well-trained module gives the same
        ones with the wrong activation or no start token.
        """
        import torch

        logits = torch.tensor(model.logits(self._words))
        if logits.shape != self._values.shape or not self._values.is_floating_point():
            return False
        forms = _last_steps(self.width)
        found = [
            cut_off for step, cut_off in forms if is_close(step(logits), self._values)
        ]
        if not found or not (is_close(logits, self._values) or self._hide(model)):
            return False
        if self._runner.cut_off not in found:
            self._runner.cut_off = found[0]
        return True

    def _hide(self, model: Model) -> bool:
        """Whether the module had the model's logits before it squashed them.

        Probabilities that are nearly 0 or 1 agree, whatever logits they came from.
        """
        import torch

        for ours, calls in zip(model.logits(self._traced), self._calls, strict=True):
            sums = (call.results[0] for call in calls if call.name == "linear")
            theirs = [
                it.flatten()[-self.width :]
                for it in sums
                if it.shape[-1:] == (self.width,)
            ]
            if theirs and not any(is_close(torch.tensor(ours), it) for it in theirs):
                return False
        return True


def _last_steps(width: int) -> list[tuple[Callable[[Any], Any], float]]:
    """What a module may do last to so many logits, each with what it makes of 0."""
    import torch

    steps: list[tuple[Callable[[Any], Any], float]] = [
        (torch.clone, 0.0),
        (torch.sigmoid, PROBABILITY),
        (torch.nn.functional.logsigmoid, LOG_PROBABILITY),
    ]
    # The softmax of a lone logit is 1, whatever the network.
    if width > 1:
        steps += [(lambda it: it.softmax(1), 0.0), (lambda it: it.log_softmax(1), 0.0)]
    return steps


def skips_symbols(runner: Runner) -> bool:
    """Whether the module's recurrence reads only a part of a long word."""

    def steps(length: int) -> int:
        calls = runner.calls(runner.repeated(length))
        return sum(call.steps for call in calls if call.is_recurrent)

    length = runner.capped(LONGEST_TRIED)
    if length <= 2:
        return False
    return steps(length) - steps(1) != (length - 1) * (steps(2) - steps(1))
