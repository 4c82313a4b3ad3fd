"""nerode's linear recurrences in PyTorch, with the tensors' names of a checkpoint."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

HEAD_SIZE, SYMBOL_GAIN = 8, 32.0

DiagonalForm = Callable[[Tensor, Tensor, Tensor], Tensor]
DeltaForm = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], Tensor]


def diagonal_loop(a: Tensor, b: Tensor, state: Tensor) -> Tensor:
    """h′ = a ⊙ h + b. The gates are position × word × unit."""
    outputs = []
    for kept, added in zip(a.unbind(), b.unbind(), strict=True):
        state = torch.addcmul(added, kept, state)
        outputs.append(state)
    return torch.stack(outputs)


def delta_loop(q: Tensor, k: Tensor, v: Tensor, beta: Tensor, start: Tensor) -> Tensor:
    """S′ = S + β k (v − Sᵀk)ᵀ, with the output Sᵀq.

    `q` is position × word × head × unit, and the other gates have the delta step before
    the unit. `start` is each head's Sᵀ.
    """
    state = start.mT
    outputs = []
    by_position = (x.unsqueeze(-1).unbind() for x in (q, k, beta * k))
    for query, keys, scaled, values in zip(*by_position, v.unbind(), strict=True):
        by_step = (x.unbind(2) for x in (keys, scaled, values))
        for key, scaled_key, value in zip(*by_step, strict=True):
            error = value - (key * state).sum(-2)
            state = torch.addcmul(state, scaled_key, error.unsqueeze(-2))
        outputs.append((query * state).sum(-2))
    return torch.stack(outputs)


class Layer(nn.Module):
    def __init__(self, symbols: int, rows: int, width: int, readout: int) -> None:
        super().__init__()
        self.symbols = nn.Linear(symbols + 1, rows, bias=False)
        nn.init.uniform_(self.symbols.weight, -4 / SYMBOL_GAIN, 4 / SYMBOL_GAIN)
        self.below: nn.Linear | None = None
        self.readout = nn.Linear(width, readout)


class Recurrence(nn.Module):
    """With no delta steps, the recurrence is diagonal."""

    def __init__(
        self,
        symbols: int,
        width: int,
        readout: int,
        classes: int,
        layers: int = 1,
        delta_steps: int = 0,
        negative_eigenvalues: bool = True,
    ) -> None:
        super().__init__()
        self.mark, self.width, self.delta_steps = symbols, width, delta_steps
        self.span = 2.0 if negative_eigenvalues else 1.0
        self.diagonal: DiagonalForm = diagonal_loop
        self.delta: DeltaForm = delta_loop
        heads = width // HEAD_SIZE
        rows = width + (delta_steps * (2 * width + heads) or width)
        self.stack = [Layer(symbols, rows, width, readout) for _ in range(layers)]
        for layer in self.stack[1:]:
            layer.below = nn.Linear(readout, rows, bias=False)
        self.layers = nn.ModuleList(self.stack)
        memory = width * (HEAD_SIZE if delta_steps else 1)
        self.start_memory = nn.Parameter(torch.randn(layers, memory) / width**0.5)
        self.head = nn.Linear(readout, classes)

    def gates(self, sums: Tensor) -> list[Tensor]:
        if not self.delta_steps:
            a, b = sums.chunk(2, -1)
            return [1 - self.span * torch.sigmoid(a), b]
        q = sums[..., : self.width].unflatten(-1, (-1, HEAD_SIZE))
        steps = sums[..., self.width :].unflatten(-1, (self.delta_steps, -1))
        k, v, beta = (
            x.unflatten(-1, (self.width // HEAD_SIZE, -1)).transpose(-2, -3)
            for x in steps.split(self.width, -1)
        )
        beta = self.span * torch.sigmoid(beta)
        return [q, functional.normalize(k, dim=-1), v, beta]

    def forward(self, words: Tensor) -> Tensor:
        """From position × word to the logits after every prefix."""
        tokens = functional.pad(words, (0, 0, 1, 0), value=self.mark)
        one_hot = functional.one_hot(tokens, self.mark + 1).to(self.start_memory.dtype)
        units = one_hot
        for layer, start in zip(self.stack, self.start_memory, strict=True):
            if layer.below is None:
                # As in nerode, the first layer's gates are found once for each symbol.
                gates = [
                    (one_hot @ table.flatten(1)).unflatten(-1, table.shape[1:])
                    for table in self.gates(SYMBOL_GAIN * layer.symbols.weight.T)
                ]
            else:
                sums = one_hot @ (SYMBOL_GAIN * layer.symbols.weight.T)
                gates = self.gates(sums + layer.below(units))
            if self.delta_steps:
                q, k, v, beta = gates
                matrices = start.view(-1, HEAD_SIZE, HEAD_SIZE)
                outputs = self.delta(q, k, v, beta, matrices).flatten(2)
            else:
                outputs = self.diagonal(gates[0], gates[1], start)
            outputs = functional.rms_norm(outputs, (self.width,), eps=1e-5)
            units = layer.readout(outputs).relu()
        logits: Tensor = self.head(units)
        return logits
