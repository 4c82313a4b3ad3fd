"""Running a PyTorch module on words. PyTorch is imported only on use."""

import bisect
import contextlib
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._calls import Call, calls_of
from ._convention import HELP, Axes, Convention, conventions, parameters, submodules
from ._errors import InputError

Words = Sequence[Sequence[Any]]

# A module that takes a word of this length is taken to have no limit.
LONGEST_TRIED = 2048
# A batch has at most this many symbols, so that long words do not fill the memory.
_MOST_SYMBOLS = 1 << 15
_MOST_ATTENTION = 1 << 23
_WORDS_A_LENGTH = 32


def _batch_dependence() -> InputError:
    return InputError(
        "the module's answer to a word depends on the rest of its batch",
        help="look for a softmax, a mean or a recurrence along the batch's axis; "
        "or pass a function that runs each row of [batch, length] indices alone",
    )


@dataclass
class Runner:
    """A module or a function, once it is known how to call it."""

    module: Any
    # The symbol of each index, or None for one that is not used.
    symbols: Sequence[Any]
    # The name of each logit's class, if they have names.
    classes: Sequence[Any] | None = None
    start_token: int | None = None
    # A language model's threshold and end token, and otherwise None.
    threshold: float | None = None
    end_token: int | None = None
    # Its longest input. If none is given, one is looked for.
    longest: int | None = None
    # The index of each symbol.
    indices: dict[Any, int] = field(init=False)
    takes_empty_word: bool = field(init=False)
    # Whether it has an nn.RNN or the like. Any other is taken to use attention.
    is_recurrent: bool = field(init=False)
    # Above this a lone output accepts. It depends on whether that is a logit.
    cut_off: float = field(init=False, default=0.0)
    _convention: Convention = field(init=False)
    _axes: Axes = field(init=False)

    def __post_init__(self) -> None:
        listed = enumerate(self.symbols)
        self.indices = {symbol: at for at, symbol in listed if symbol is not None}
        kinds = (
            kind for each in submodules(self.module) for kind in type(each).__mro__
        )
        self.is_recurrent = any("RNN" in kind.__name__ for kind in kinds)
        self._find_convention()
        if self.threshold is not None and self._axes.positions is None:
            message = "a language model returns logits for each position"
            raise InputError(message, help=HELP)
        self.longest = self.longest or self._longest_input()
        self.takes_empty_word = self._takes(0)

    def _find_convention(self) -> None:
        """Finds the first convention under which the module keeps its words apart."""
        size = max(len(self.symbols), (self.start_token or 0) + 1)
        # The further a convention got, the more its failure says.
        failures: list[tuple[tuple[bool, ...], Exception]] = []
        for convention in conventions(self.module, size):
            self._convention, has_axes = convention, False
            try:
                self._axes = Axes.of(self._shape_at, max(1, self.capped(3) - 1))
                has_axes = True
                self._check_batches()
                return
            except Exception as failure:  # A module may raise anything at all.
                failures.append(((has_axes, isinstance(failure, InputError)), failure))
        _, first = max(failures, key=lambda pair: pair[0])
        if isinstance(first, InputError):
            raise first
        raise InputError(
            "the module fails on indices and on one-hot vectors, with the batch first "
            f"and with the length first: {type(first).__name__}: {first}",
            help=f"check that the alphabet is the module's, or {HELP}",
        ) from first

    def _shape_at(self, count: int, length: int) -> Any:
        return self._call(self.repeated(length) * count).shape

    def _check_batches(self) -> None:
        words = self.sample(self.capped(3))[:5]
        if any(it.is_recurrent and it.words not in (1, 5) for it in self.calls(words)):
            raise _batch_dependence()
        words = self.sample(self.capped(4))
        together = self.last(words)
        # A module that is random cannot be judged here. Its answers will not replay.
        if not is_close(together, self.last(words)):
            return
        rest = self.last(words[:0:-1]).flip(0)
        alone = (self.last(words[at : at + 1]) for at in range(4))
        if not is_close(together[1:], rest) or not all(map(is_close, together, alone)):
            raise _batch_dependence()

    def _takes(self, length: int) -> bool:
        """Whether the module answers a word of that length, and does not raise."""
        try:
            self.answers(self.repeated(length))
        except InputError:
            # It did answer, with NaN. That is a fault to report, and no limit.
            return length > 0
        except Exception:  # A module may raise anything at all.
            return False
        return True

    def _longest_input(self) -> int | None:
        # On a GPU, an index past a table of positions would spoil the whole process.
        if str(self.device) != "cpu" or self._takes(LONGEST_TRIED):
            return None
        lengths = range(1, LONGEST_TRIED)
        return bisect.bisect(lengths, False, key=lambda size: not self._takes(size))

    def capped(self, length: int) -> int:
        """`length`, or the module's longest input if that is less."""
        return min(length, self.longest or length)

    def repeated(self, length: int) -> list[tuple[Any, ...]]:
        """A batch of one word, which repeats the first symbol."""
        return [(next(iter(self.indices)),) * length]

    def sample(self, length: int, has_all: bool = False) -> list[tuple[Any, ...]]:
        """Random words. With `has_all`, there are enough to hold every symbol."""
        rng = random.Random(length)
        symbols = list(self.indices)
        drawn = rng.sample(symbols, len(symbols)) if has_all else []
        count = max(_WORDS_A_LENGTH, -(-len(drawn) // length))
        drawn += rng.choices(symbols, k=count * length - len(drawn))
        return [tuple(drawn[at : at + length]) for at in range(0, len(drawn), length)]

    @property
    def device(self) -> Any:
        return next((each.device for each in parameters(self.module)), "cpu")

    @contextlib.contextmanager
    def evaluating(self) -> Iterator[None]:
        """Turns off dropout and gradients, and then restores the module's mode."""
        import torch

        training = [each for each in submodules(self.module) if each.training]
        for each in training:
            each.training = False
        try:
            with torch.no_grad():
                yield
        finally:
            for each in training:
                each.training = True

    def _call(self, words: Words) -> Any:
        """What the module returns. Shorter words are padded at their ends."""
        import torch

        start = [] if self.start_token is None else [self.start_token]
        rows = [[*start, *map(self.indices.__getitem__, word)] for word in words]
        lengths = list(map(len, rows))
        if min(lengths) < (most := max(lengths)):
            pads = (getattr(it, "padding_idx", None) for it in submodules(self.module))
            pad = next((index for index in pads if index is not None), 0)
            rows = [row + [pad] * (most - len(row)) for row in rows]
        tokens = torch.tensor(rows, dtype=torch.long, device=self.device)
        with self.evaluating():
            return self._convention.call(self.module, tokens, lengths)

    def calls(self, words: Words) -> list[Call]:
        """What the module computes for words of one length."""
        return calls_of(lambda: self._call(words))

    def raw(self, words: Words) -> Any:
        """The module's output on words of one length, [word, position, logit]."""
        output = self._call(words)
        if output.is_floating_point() and output.isnan().any():
            length = len(words[0])
            raise InputError(f"the module returns NaN on words of {length} symbols")
        return self._axes.arranged(output, len(words))

    def last(self, words: Words) -> Any:
        """The logits at the end of words of one length, [word, logit]."""
        return self.raw(words)[:, -1]

    def reads_padding(self) -> bool:
        """Whether it takes the words' lengths, and yet padding changes its answers."""
        if not self._convention.lengths:
            return False
        most = self.capped(8)
        words = [self.sample(length)[0] for length in range(most, 0, -1)]
        together = self.raw(words)
        for word, outputs in zip(words, together, strict=True):
            padding = 0 if self._axes.positions is None else most - len(word)
            if not is_close(outputs[-1 - padding], self.last([word])):
                return True
        return False

    def logits(self, indices: Any) -> Any:
        """The output on [word, position] indices as `raw` has it, with gradients."""
        lengths = [indices.shape[1]] * len(indices)
        output = self._convention.call(self.module, indices.to(self.device), lengths)
        return self._axes.arranged(output, len(indices))

    def answers(self, words: Words) -> list[Any]:
        """The answer at the end of each word."""
        return self._in_batches(words, self._answers_alike)

    def traces(self, words: Words) -> list[list[Any]]:
        """The class after each symbol of each word."""
        classes = self.classes or ()

        def traces_alike(alike: Words) -> list[Any]:
            rows = self.raw(alike).argmax(2).tolist()
            return [[classes[label] for label in row] for row in rows]

        return self._in_batches(words, traces_alike)

    def _in_batches(self, words: Words, ask: Callable[[Any], list[Any]]) -> list[Any]:
        """Gives `ask` words of one length, and no more than fit in memory."""
        places = defaultdict(list)
        for place, word in enumerate(words):
            places[len(word)].append(place)
        answers: list[Any] = [None] * len(words)
        for length, alike in places.items():
            size = _MOST_SYMBOLS // (length + 1)
            if not self.is_recurrent:
                size = min(size, _MOST_ATTENTION // (length + 1) ** 2)
            for at in range(0, len(alike), max(size, 1)):
                batch = alike[at : at + max(size, 1)]
                found = ask([words[place] for place in batch])
                for place, answer in zip(batch, found, strict=True):
                    answers[place] = answer
        return answers

    def _answers_alike(self, words: list[Sequence[Any]]) -> list[Any]:
        if self.threshold is not None:
            return self._are_likely(words, self.threshold)
        logits = self.last(words)
        if logits.shape[1] == 1:
            labels = (logits[:, 0] > self.cut_off).long().tolist()
        else:
            labels = logits.argmax(1).tolist()
        if self.classes is not None:
            return [self.classes[label] for label in labels]
        return [bool(label) for label in labels] if logits.shape[1] <= 2 else labels

    def _are_likely(self, words: list[Sequence[Any]], threshold: float) -> list[Any]:
        import torch

        ending = [] if self.end_token is None else [self.end_token]
        rows = [[*map(self.indices.__getitem__, word), *ending] for word in words]
        if not rows[0]:
            return [True] * len(words)
        chances = self.raw(words).float().softmax(-1)
        if chances.shape[1] != len(words[0]) + 1:
            raise InputError(
                "nothing predicts the first symbol of a word",
                help="pass the index that the module reads first as start_token",
            )
        targets = torch.tensor(rows, device=chances.device)
        steps = chances[:, : targets.shape[1]].gather(2, targets[..., None])[..., 0]
        return list((steps > threshold).all(1).tolist())

    def stepper(
        self, step: Callable[[Any, Any], Any], start: Any
    ) -> tuple[
        list[float], Callable[[list[list[float]], list[int]], list[list[float]]]
    ]:
        """`start`, and `step` on batches of states, for flat vectors."""
        import torch

        is_tuple = isinstance(start, tuple | list)
        parts = [torch.as_tensor(part) for part in (start if is_tuple else [start])]
        indices = torch.tensor(list(self.indices.values()), device=self.device)

        def flat_step(vectors: list[list[float]], symbols: list[int]) -> Any:
            pieces = torch.tensor(vectors).split([part.numel() for part in parts], 1)
            state = tuple(
                piece.reshape(len(vectors), *part.shape).to(part)
                for piece, part in zip(pieces, parts, strict=True)
            )
            with self.evaluating():
                after = step(state if is_tuple else state[0], indices[symbols])
            after = after if is_tuple else [after]
            if [getattr(each, "shape", None) for each in after] != [
                s.shape for s in state
            ]:
                raise InputError(
                    "`step` must return a state of the shape that it is given"
                )
            return torch.cat([part.flatten(1) for part in after], 1).tolist()

        return [value for part in parts for value in part.flatten().tolist()], flat_step


def is_close(ours: Any, theirs: Any) -> bool:
    """Whether two tensors differ by no more than the rounding of `theirs` explains."""
    import torch

    # On a GPU, PyTorch's recurrent modules round products as float16 does.
    is_rounded = theirs.is_cuda and theirs.dtype == torch.float32
    kind = torch.float16 if is_rounded else theirs.dtype
    precision = torch.finfo(kind).eps if theirs.is_floating_point() else 0
    ours, theirs = (each.to("cpu", torch.float32).flatten() for each in (ours, theirs))
    scale = 1 + float(ours.nan_to_num(0, 0, 0).abs().max())
    tolerance = max(1e-4, 4 * precision) * scale
    return len(ours) == len(theirs) and torch.allclose(ours, theirs, 0, tolerance)


@contextlib.contextmanager
def holding(module: Any, weights: Mapping[str, Any]) -> Iterator[None]:
    """Gives the module `weights`, as `load_state_dict` would, and then its own back."""
    import torch

    def write(values: Mapping[str, Any]) -> None:
        # Through `data`, autograd does not take this for a change.
        with torch.inference_mode():
            for name, value in values.items():
                tensors[name].data.copy_(value)

    tensors = module.state_dict()
    for name, value in weights.items():
        if name not in tensors or tensors[name].shape != value.shape:
            raise InputError(f"the module no longer has its tensor {name}")
    saved = {
        name: tensors[name].clone()
        for name, value in weights.items()
        if not torch.equal(tensors[name].to(value), value)
    }
    try:
        write({name: weights[name] for name in saved})
        yield
    finally:
        write(saved)
