"""Trained models, and proofs about them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from os import PathLike
from typing import Any, Generic, TypeVar

from . import _jobs, _native
from ._machine import Machine
from ._symbols import Word, spelled
from ._table import Result, Table, table_of

_Native = TypeVar("_Native", _native.Model, _native.Certificate)


class _Stored(Generic[_Native]):
    """What is stored as one safetensors file, and pickles as that file's bytes."""

    _native: _Native
    _class: type[_Native]

    def __init__(self, native: _Native) -> None:
        if not isinstance(native, self._class):
            name = type(self).__name__
            raise TypeError(f"a {name} comes from a command or from {name}.load")
        self._native = native

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the file that the command line reads."""
        self._native.save(path)

    def _facts(self) -> dict[str, Any]:
        request = _jobs.Request([_native.Input(self._native)])
        (outcome,) = _jobs.call("info", request, [])
        return dict(json.loads(outcome.json))

    def __copy__(self) -> Any:
        # Nothing changes it, and a copy by way of its bytes would lose its module.
        return self

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def __getstate__(self) -> bytes:
        return self._native.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._native = self._class.from_bytes(state)


class Model(_Stored[_native.Model]):
    """A network, with what is known of its training. `nerode.info` tells that."""

    _class = _native.Model
    # `from_torch` gives a Model or a BlackBox, and this tells them apart.
    is_black_box = False
    # The PyTorch module that it came from, as a `Forward`. No file or pickle holds it.
    _forward: Any = None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Model:
        """Reads a checkpoint. For PyTorch's weights there is `nerode.import_`."""
        return cls(_native.Model.load(path))

    def accepts(self, word: Word) -> bool:
        """Whether an acceptor accepts `word`. `nerode.apply` takes many at once."""
        return self._native.accepts(spelled(word))

    def hidden_space(self, machine: Machine, word: Word | None = None) -> Table[Result]:
        """Hidden states, with a picture of them coloured by the states of `machine`.

        With a `word`, such as a counterexample, it shows the drift along that.
        """
        if not isinstance(machine, Machine):
            raise TypeError(f"expected a nerode.Machine, not {type(machine).__name__}")
        path = None if word is None else spelled(word)
        outcome = _native.hidden_space(self._native, machine._native, path)
        return table_of(outcome, ("kind", "word", "state", "output"))

    def logits(self, words: Iterable[Word]) -> list[list[float]]:
        """An imported network's last logits on each word, as its module has them."""
        return self._native.logits([spelled(word) for word in words])

    def state_dict(self) -> dict[str, Any]:
        """An imported network's tensors, for its PyTorch module's `load_state_dict`."""
        import torch

        tensors = self._native.tensors(of_module=True)
        return {
            name: torch.tensor(values).reshape(shape) for name, shape, values in tensors
        }

    def weights(self) -> dict[str, list[Any]]:
        """Each tensor as nested lists, which NumPy and PyTorch take."""
        tensors = self._native.tensors(of_module=False)
        return {name: _nested(values, shape) for name, shape, values in tensors}

    def __repr__(self) -> str:
        facts = self._facts()
        task = f" for {facts['task']}" if "task" in facts else ""
        return f"<{facts['arch']} model of {facts['parameters']} weights{task}>"


class Certificate(_Stored[_native.Certificate]):
    """Evidence that a network equals a machine. `nerode.verify` checks it."""

    _class = _native.Certificate

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Certificate:
        """Reads a certificate, without checking it."""
        return cls(_native.Certificate.load(path))

    @property
    def machine(self) -> Machine:
        """The machine that the network is claimed to equal."""
        return Machine._of(self._native.machine())

    def __repr__(self) -> str:
        facts = self._facts()
        return f"<certificate for {facts['arch']} and {facts['states']} states>"


def _nested(values: list[Any], shape: list[int]) -> list[Any]:
    for size in reversed(shape[1:]):
        values = [values[at : at + size] for at in range(0, len(values), size)]
    return values
