"""An SR-GRU training step in nerode and in PyTorch, one thread each."""

import statistics
import time

import torch
from common import criterion_milliseconds, print_header, print_row
from torch import nn

BATCH, LENGTH, SYMBOLS, CLASSES, NOISE = 64, 20, 2, 2, 0.3


class StateRegularizedGru(nn.Module):
    def __init__(self, hidden: int, centroids: int) -> None:
        super().__init__()
        self.cell = nn.GRUCell(SYMBOLS, hidden)
        self.head = nn.Linear(hidden, CLASSES)
        self.start = nn.Parameter(torch.randn(1, hidden) / hidden**0.5)
        self.centroids = nn.Parameter(torch.randn(centroids, hidden) / hidden**0.5)

    def mix(self, fresh: torch.Tensor) -> torch.Tensor:
        return torch.softmax(fresh @ self.centroids.T, dim=1) @ self.centroids

    def forward(self, one_hot: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
        states = [self.mix(self.start + noise[0])]
        for symbols, shake in zip(one_hot, noise[1:], strict=True):
            states.append(self.mix(self.cell(symbols, states[-1]) + shake))
        logits: torch.Tensor = self.head(torch.cat(states))
        return logits


def pytorch_milliseconds(hidden: int, centroids: int) -> float:
    """The median step. Its noise and one-hot inputs are made before timing."""
    model = StateRegularizedGru(hidden, centroids)
    adam = torch.optim.Adam(model.parameters(), lr=0.005, fused=True)
    one_hot = torch.eye(SYMBOLS)[torch.randint(SYMBOLS, (LENGTH, BATCH))]
    targets = torch.randint(CLASSES, ((LENGTH + 1) * BATCH,))
    noise = NOISE * torch.randn(LENGTH + 1, BATCH, hidden)
    times = []
    for _ in range(350):
        started = time.perf_counter()
        adam.zero_grad()
        loss = nn.functional.cross_entropy(model(one_hot, noise), targets)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.step()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[50:])


def fused_flops(hidden: int, centroids: int) -> int:
    """The arithmetic in the fused kernel's matrix products, forward and backward."""
    folded_rows = 3 * hidden + CLASSES + hidden
    per_word = 3 * (folded_rows + hidden) * centroids
    per_word += 2 * (folded_rows + hidden) * SYMBOLS
    folding = 3 * (3 * hidden + CLASSES) * hidden * centroids
    return 2 * (per_word * BATCH * LENGTH + folding)


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    peak = 1e6 / criterion_milliseconds("megaflop") / 1e6
    print(f"PyTorch {torch.__version__}; the core's peak is {peak:.0f} GFLOP/s")
    times = ["PyTorch", "plain candle", "fused"]
    print_header(["units, centroids", *times, "speed-up", "of peak FLOP/s"])
    for hidden, centroids in [(32, 20), (100, 50)]:
        theirs = pytorch_milliseconds(hidden, centroids)
        fused = criterion_milliseconds(f"fused-{hidden}-{centroids}")
        plain = criterion_milliseconds(f"plain-{hidden}-{centroids}")
        share = fused_flops(hidden, centroids) / fused / 1e6 / peak
        cells = [f"{value:.2f} ms" for value in (theirs, plain, fused)]
        speed_up = f"{theirs / fused:.1f}×"
        print_row([f"{hidden}, {centroids}", *cells, speed_up, f"{share:.0%}"])


if __name__ == "__main__":
    main()
