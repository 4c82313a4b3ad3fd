"""A user's own model where an `arch` stands: a PyTorch module to train, or a black box.

The library runs the training loop and the tests, and calls these classes from its own
threads for each step and each batch of words.
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _oracle
from ._black_box import BlackBox
from ._errors import Error, InputError
from ._machine import Machine
from ._module import Runner, Words, is_close
from ._symbols import by_name

# Takes the numbers of symbols and of classes, and returns a PyTorch module.
MakeModule: TypeAlias = Callable[[int, int], Any]
# The symbols and the labels of a batch as 64-bit integers, and the number of words.
Arrays: TypeAlias = tuple[bytearray, bytearray, int]

_SHAPE_HELP = (
    "it takes indices, [batch, length], and returns the logits after each symbol, "
    "[batch, length, classes]"
)
# The library's own networks are trained with this limit too.
_GRADIENT_NORM = 1.0
_PROBE_LENGTH = 6
# A sweep runs several cells at once, but PyTorch has one random state for them all.
_LOCK = threading.RLock()


@dataclass(frozen=True)
class Signature:
    """All that a model is told of its task."""

    kind: str
    alphabet: list[str]
    classes: list[str]


class TrainedModule(BlackBox):
    """A module that nerode has trained. It answers every prefix of a word at once."""

    _takes_empty_word = False
    # The task's machine, and the training lengths with the recipe. `train` sets them.
    _truth: Machine
    _training: tuple[Any, str]

    def __init__(self, runner: Runner, kind: str) -> None:
        super().__init__(self._last, runner.symbols, batch=True, longest=runner.longest)
        self._runner, self._kind = runner, kind

    def _last(self, words: Words) -> list[Any]:
        if not all(words):
            raise InputError("the module has no answer to the empty word")
        return [trace[-1] for trace in self._runner.traces(words)]

    def _as_oracle(self, truth: Machine | None) -> _oracle.Function:
        if truth is None:
            return super()._as_oracle(None)
        return self._tracer(truth.outputs.get(truth.start))

    def _tracer(self, first: Any) -> _oracle.Function:
        """The oracle for all prefixes. `first` stands in for the empty word's label."""

        def ask(words: Words) -> list[Any]:
            traces = iter(self._runner.traces([word for word in words if word]))
            return [next(traces) if word else [first] for word in words]

        symbols = list(self.alphabet)
        return _oracle.Function(ask, symbols, _oracle.USUAL_BATCH, self._kind, True)


class _Trainee:
    """One module, with its optimiser and a random state of its own."""

    takes_empty_word = False

    def __init__(self, make: MakeModule, task: Signature, seed: int) -> None:
        import torch

        self._random_state = torch.Generator().manual_seed(seed).get_state()
        self._classes = len(task.classes)
        with self._own_randomness():
            self.module = make(len(task.alphabet), self._classes)
            if not isinstance(self.module, torch.nn.Module):
                found = type(self.module).__name__
                raise InputError(f"the function returns a {found}, and no nn.Module")
            weights = [each for each in self.module.parameters() if each.requires_grad]
            if not weights:
                raise InputError("the module has no weights to train")
            classes = [False, True] if task.kind == "dfa" else task.classes
            self._runner = Runner(self.module, task.alphabet, classes)
            self._check_outputs()
        self._weights = weights
        self._optimiser = torch.optim.Adam(weights)
        self.box = TrainedModule(self._runner, task.kind)
        self.oracle = self.box._tracer(None)
        self.longest = self.box.longest

    @contextlib.contextmanager
    def _own_randomness(self) -> Iterator[None]:
        import torch

        with _LOCK, torch.random.fork_rng(devices=[]):
            torch.set_rng_state(self._random_state)
            yield
            self._random_state = torch.get_rng_state()

    def _check_outputs(self) -> None:
        """Fails unless each symbol gets logits, which no later symbol changes."""
        words = self._runner.sample(self._runner.capped(_PROBE_LENGTH))
        whole = self._runner.raw(words)
        self._check_shape(whole, len(words), len(words[0]))
        half = max(len(words[0]) // 2, 1)
        start = self._runner.raw([word[:half] for word in words])
        if not is_close(whole[:, :half], start):
            raise InputError(
                "the module's logits at a symbol depend on later symbols, or on chance",
                help="words are padded at their ends, so attention needs a causal mask",
            )

    def _check_shape(self, logits: Any, words: int, length: int) -> None:
        expected = [words, length, self._classes]
        if list(logits.shape) != expected:
            raise InputError(
                f"the module returns the wrong shape: for {words} words of length "
                f"{length} its logits are {list(logits.shape)}, and not {expected}",
                help=_SHAPE_HELP,
            )

    def step(self, arrays: Arrays, rate: float) -> float | None:
        """Takes one step of Adam, and returns the loss, or None if it was skipped."""
        import torch

        *buffers, count = arrays
        if not buffers[0]:
            return None
        words, labels = (
            torch.frombuffer(each, dtype=torch.int64).view(count, -1)
            for each in buffers
        )
        with self._own_randomness(), torch.enable_grad():
            self.module.train()
            logits = self._runner.logits(words)
            self._check_shape(logits, *words.shape)
            targets = labels.flatten().to(logits.device)
            loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets)
            self._optimiser.zero_grad()
            loss.backward()
            norm = torch.nn.utils.clip_grad_norm_(self._weights, _GRADIENT_NORM)
            if not norm.isfinite():
                return None
            self._optimiser.param_groups[0]["lr"] = rate
            self._optimiser.step()
        return float(loss.detach())

    def finish(self) -> None:
        """Ends training. A layer that began at zero may have hidden a look ahead."""
        self.module.eval()
        with self._own_randomness():
            self._check_outputs()


class _Asked:
    """A black box as a row of a sweep. It is only tested."""

    def __init__(self, box: BlackBox, task: Signature) -> None:
        own = by_name(box.alphabet)
        if own.keys() != set(task.alphabet):
            raise InputError(
                f"the black box reads {', '.join(own)}, "
                f"and the task has {', '.join(task.alphabet)}"
            )
        if isinstance(box, TrainedModule):
            self.oracle = box._tracer(None)
        else:
            self.oracle = _oracle.function(box._function, [], box._batch, task.kind)
        ask = self.oracle.ask

        def ask_in_turn(words: Any) -> Any:
            # Cells that run at once share the one black box.
            with _LOCK:
                return ask(words)

        self.oracle.ask = ask_in_turn
        self.oracle.symbols = [own[name] for name in task.alphabet]
        self.takes_empty_word = box._takes_empty_word
        self.longest = box.longest


class Arch:
    """What the library takes in place of one of its own architectures."""

    def __init__(self, source: MakeModule | BlackBox, name: str | None = None) -> None:
        if hasattr(source, "state_dict") and not isinstance(source, type):
            raise InputError(
                "each seed and task needs a fresh module",
                help="pass its class, or a function of the numbers of symbols and "
                "classes; for one that is trained, pass nerode.from_torch(…)",
            )
        if not callable(source):
            found = type(source).__name__
            raise TypeError(f"expected a function or a BlackBox, not {found}")
        self._source = source
        self.name = name or name_for(source, "module")
        self.is_trainable = not isinstance(source, BlackBox)

    def make(
        self, kind: str, alphabet: list[str], classes: list[str], seed: int
    ) -> Any:
        task = Signature(kind, alphabet, classes)
        if isinstance(self._source, BlackBox):
            return _Asked(self._source, task)
        return _Trainee(self._source, task, seed)

    def describe(self, exception: BaseException) -> str:
        """The message for an exception that one of its calls raised."""
        if isinstance(exception, Error):
            return f"{self.name}: {exception}"
        return f"{self.name} raised {type(exception).__name__}: {exception}"


class SingleArch(Arch):
    """An Arch for `train`, which keeps its module and lets an exception through."""

    trainee: _Trainee
    raised: BaseException | None = None

    def make(self, *arguments: Any) -> Any:
        self.trainee = super().make(*arguments)
        return self.trainee

    def describe(self, exception: BaseException) -> str:
        self.raised = exception
        return super().describe(exception)


def name_for(source: Any, usual: str) -> str:
    """The name of a function or a class, or else `usual`."""
    name = getattr(getattr(source, "func", source), "__name__", "")
    usual = "black box" if isinstance(source, BlackBox) else usual
    return name if name.isidentifier() else usual
