"""The ways in which a PyTorch module may take its words and lay out its output."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._errors import InputError

HELP = "pass a function that takes indices, [batch, length], and returns the logits"

_LENGTHS = re.compile(r".*len.*|.*sizes|l|ls|n")
_STATE = re.compile(r".*(hid|state).*|h|h_?0|hx|hc")


@dataclass(frozen=True)
class Convention:
    """How a module takes a batch of words."""

    # The size of its one-hot vectors, or 0 if it takes indices.
    one_hot: int
    is_length_first: bool
    # Its other required parameters: those that are the words' lengths, and those that
    # are a first state, which is given as None.
    lengths: tuple[str, ...]
    states: tuple[str, ...]

    def call(self, module: Any, tokens: Any, lengths: list[int]) -> Any:
        """The module's logits. `tokens` is [batch, length]."""
        import torch

        batch = tokens.T.contiguous() if self.is_length_first else tokens
        if self.one_hot:
            floats = (each for each in parameters(module) if each.is_floating_point())
            vectors = next(floats, torch.empty(0)).new_zeros(*batch.shape, self.one_hot)
            batch = vectors.to(batch.device).scatter_(2, batch[..., None], 1)
        others = {name: torch.tensor(lengths) for name in self.lengths}
        output = module(batch, **others, **dict.fromkeys(self.states))
        if isinstance(output, Mapping) and "logits" in output:
            output = output["logits"]
        elif isinstance(output, tuple | list) and output:
            output = output[0]
        if not isinstance(output, torch.Tensor):
            raise InputError(f"the module returns a {type(output).__name__}", help=HELP)
        return output


@dataclass(frozen=True)
class Axes:
    """Where a module's output has its words and, if it has them, its positions."""

    count: int
    words: int
    positions: int | None

    @classmethod
    def of(cls, shape_at: Callable[[int, int], Any], length: int) -> "Axes":
        """`shape_at` gives the output's shape for so many words of some length."""
        shapes = shape_at(5, length), shape_at(7, length), shape_at(5, length + 1)
        first = shapes[0]
        if len({len(shape) for shape in shapes}) == 1:
            words, positions = (
                [axis for axis, size in enumerate(other) if size != first[axis]]
                for other in shapes[1:]
            )
            has_words = [first[axis] for axis in words] == [5]
            if has_words and len(positions) <= 1 and words != positions:
                return cls(len(first), words[0], positions[0] if positions else None)
        raise InputError(
            f"for 5 words of length {length} the module returns {list(first)}, "
            "in which no axis is for the words alone",
            help=HELP,
        )

    def arranged(self, output: Any, words: int) -> Any:
        """`output` as [word, position, logit]; the only position may be the last."""
        # A module that ends in `squeeze()` drops the axes that have a size of one.
        dropped = [self.words] if words == 1 else []
        if self.positions is not None and output.dim() + len(dropped) < self.count:
            dropped.append(self.positions)
        for axis in sorted(dropped[: self.count - output.dim()]):
            output = output.unsqueeze(axis)
        if self.positions is None:
            return output.movedim(self.words, 0).reshape(words, 1, -1)
        output = output.movedim((self.words, self.positions), (0, 1))
        return output.reshape(*output.shape[:2], output.shape[2:].numel())


def parameters(module: Any) -> Iterator[Any]:
    """The parameters of a module, or none for a function."""
    yield from getattr(module, "parameters", list)()


def submodules(module: Any) -> Iterator[Any]:
    yield from getattr(module, "modules", list)()


def conventions(module: Any, indices: int) -> list[Convention]:
    """The conventions to try on a module with so many indices, likeliest first."""
    names = _other_parameters(module)
    lengths = tuple(name for name in names if _LENGTHS.fullmatch(name.lower()))
    states = tuple(name for name in names if name not in lengths)
    if unknown := [name for name in states if not _STATE.fullmatch(name.lower())]:
        raise InputError(
            f"the module needs the argument `{unknown[0]}`",
            help=f"give that a default, or {HELP}",
        )
    widths = (
        getattr(layer, name, 0)
        for layer in submodules(module)
        for name in ("input_size", "in_features")
    )
    wider = sorted({each for each in widths if type(each) is int and each > indices})
    return [
        Convention(one_hot, is_length_first, lengths, states)
        for one_hot in (0, indices, *wider)
        for is_length_first in (False, True)
    ]


def _other_parameters(module: Any) -> list[str]:
    """The parameters after the first that have no default."""
    try:
        signature = inspect.signature(getattr(module, "forward", module))
    except (TypeError, ValueError):
        return []
    return [
        each.name
        for each in list(signature.parameters.values())[1:]
        if each.default is each.empty
        and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
