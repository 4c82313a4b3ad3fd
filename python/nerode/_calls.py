"""What a PyTorch module computes on the way to its output."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

_SEQUENCES = ("rnn_tanh", "rnn_relu", "gru", "lstm")
_CELLS = tuple(f"{name}_cell" for name in _SEQUENCES)


@dataclass(frozen=True)
class Call:
    """A call of one of PyTorch's functions, such as `linear`, and its tensors."""

    name: str
    results: list[Any]

    @property
    def is_recurrent(self) -> bool:
        return self.name in _SEQUENCES or self.name in _CELLS

    @property
    def words(self) -> int:
        """How many words a recurrent call took its input for."""
        # Its last result is a state, whose last two axes are the words and the units.
        state = self.results[-1]
        return int(state.shape[-2]) if state.dim() > 1 else 1

    @property
    def steps(self) -> int:
        """How many symbols a recurrent call read, in all its words."""
        return int(self.results[0].shape[:-1].numel())


def calls_of(work: Callable[[], Any]) -> list[Call]:
    """The calls that `work` makes, in order. TorchScript hides its own."""
    import torch

    calls = []

    def tensors(value: Any) -> Iterator[Any]:
        if isinstance(value, torch.Tensor):
            yield value
        elif isinstance(value, tuple | list):
            for each in value:
                yield from tensors(each)

    class Recorder(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, function: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            result = function(*args, **(kwargs or {}))
            name = getattr(function, "__name__", "").strip("_")
            # A later call may work in place.
            keep = torch.clone if name == "linear" else torch.detach
            calls.append(Call(name, [keep(each) for each in tensors(result)]))
            return result

    with Recorder():
        work()
    return calls
