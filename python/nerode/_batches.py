"""The ordinary recipe's batches, for those who train in a loop of their own."""

from collections.abc import Iterator
from typing import Any, Literal

from . import _inputs, _native
from ._inputs import Source
from ._keywords import settings_of


class Batches:
    """The batches of a task. Each is a pair of NumPy arrays, `words` and `labels`.

    Both are [64, length]. `words` holds indices into `alphabet`, and is padded at the
    end with 0. `labels` holds the index into `classes` after each symbol, or -100 where
    there is no label, which PyTorch's `cross_entropy` ignores.
    """

    def __init__(self, task: _native.Input, keywords: dict[str, Any]) -> None:
        self._arguments = task, settings_of("train", keywords)
        self.alphabet, self.classes, self._count = self._start().header

    def _start(self) -> _native.BatchStream:
        return _native.BatchStream(*self._arguments)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        import numpy

        stream = self._start()
        while (arrays := stream.next()) is not None:
            *buffers, count = arrays
            shape = count, len(buffers[0]) // 8 // count
            words, labels = (numpy.frombuffer(each, numpy.int64) for each in buffers)
            yield words.reshape(shape), labels.reshape(shape)

    def __repr__(self) -> str:
        sizes = f"{len(self.alphabet)} symbols and {len(self.classes)} classes"
        return f"<{len(self)} batches over {sizes}>"


def batches(
    task: Source,
    *,
    length: int | tuple[int, int] | range | str | None = None,
    labels: Literal["prefix", "word"] = "prefix",
    steps: int | None = None,
    seed: int = 0,
) -> Batches:
    """The batches that `train(task, recipe="ordinary")` takes, as NumPy arrays.

    The task is a grammar or a machine. The keywords are those of `train`.
    """
    keywords = {"length": length, "labels": labels, "steps": steps, "seed": seed}
    return Batches(_inputs.native(task), keywords)
