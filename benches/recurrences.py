"""A training step of each linear recurrence, in nerode and in PyTorch, one thread each.

PyTorch gets every form of each recurrence, and its fastest counts. The two sides take
turns, so that both meet the same load.
"""

import os
import statistics
import time
from collections.abc import Callable

import torch
from common import criterion_milliseconds, print_header, print_row
from linear_recurrences import (
    DeltaForm,
    DiagonalForm,
    Recurrence,
    delta_loop,
    diagonal_loop,
)
from torch import Tensor
from torch.nn import functional

BATCH, LENGTH, SYMBOLS, CLASSES = 64, 40, 2, 2
ROUNDS = int(os.environ.get("ROUNDS", 5))


def diagonal_scan(a: Tensor, b: Tensor, start: Tensor) -> Tensor:
    """Hillis and Steele's scan, which takes log₂(length) rounds."""
    b = torch.cat([torch.addcmul(b[:1], a[:1], start), b[1:]])
    span = 1
    while span < len(a):
        b = torch.cat([b[:span], torch.addcmul(b[span:], a[span:], b[:-span])])
        a = torch.cat([a[:span], a[span:] * a[:-span]])
        span *= 2
    return b


def delta_chunks(size: int) -> DeltaForm:
    """The form of Yang et al.: a triangular solve in each chunk of `size` symbols."""

    def form(q: Tensor, k: Tensor, v: Tensor, beta: Tensor, start: Tensor) -> Tensor:
        steps = k.shape[3]
        # Word × head × update × unit.
        k, v, beta = (x.permute(1, 2, 0, 3, 4).flatten(2, 3) for x in (k, v, beta))
        chunks = [x.split(size * steps, 2) for x in (k, v, beta)]
        state = start.mT.expand(len(k), -1, -1, -1)
        outputs = []
        for query, key, value, strength in zip(
            q.permute(1, 2, 0, 3).split(size, 2), *chunks, strict=True
        ):
            written = torch.linalg.solve_triangular(
                (strength * key) @ key.mT,
                strength * (value - key @ state),
                upper=False,
                unitriangular=True,
            )
            is_seen = torch.ones(query.shape[2], query.shape[2]).tril()
            scores = (query @ key.mT) * is_seen.repeat_interleave(steps, 1)
            outputs.append(query @ state + scores @ written)
            state = state + key.mT @ written
        return torch.cat(outputs, 2).permute(2, 0, 1, 3)

    return form


DIAGONAL: dict[str, DiagonalForm] = {"loop": diagonal_loop, "scan": diagonal_scan}
DELTA: dict[str, DeltaForm] = {"loop": delta_loop} | {
    f"chunks of {size}": delta_chunks(size) for size in (7, 14, LENGTH + 1)
}


def training_step(model: Recurrence, words: Tensor) -> Callable[[], None]:
    adam = torch.optim.Adam(model.parameters(), lr=0.005, fused=True)
    targets = torch.randint(CLASSES, ((LENGTH + 1) * BATCH,))

    def step() -> None:
        adam.zero_grad()
        loss = functional.cross_entropy(model(words).flatten(0, 1), targets)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.step()

    return step


def milliseconds(step: Callable[[], None], count: int) -> float:
    """The median CPU time of a step, once it is warm."""
    times = []
    for _ in range(2 + count):
        started = time.process_time()
        step()
        times.append(time.process_time() - started)
    return 1000 * statistics.median(times[2:])


def forms(width: int, delta_steps: int) -> dict[str, Callable[[], None]]:
    """A step in each form. All must give the same logits."""
    words = torch.randint(SYMBOLS, (LENGTH, BATCH))
    steps, logits = {}, []
    for name in DELTA if delta_steps else DIAGONAL:
        torch.manual_seed(0)
        readout = max(32, width // 2)
        model = Recurrence(SYMBOLS, width, readout, CLASSES, delta_steps=delta_steps)
        model.diagonal = DIAGONAL.get(name, diagonal_loop)
        model.delta = DELTA.get(name, delta_loop)
        logits.append(model(words))
        torch.testing.assert_close(logits[-1], logits[0], atol=1e-3, rtol=0)
        steps[name] = training_step(model, words)
    return steps


def main() -> None:
    torch.set_num_threads(1)
    print(f"PyTorch {torch.__version__}")
    print_header(["layer", "width", "PyTorch's best", "its time", "nerode", "speed-up"])
    for width in (32, 128):
        for delta_steps, layer in enumerate(["diagonal", "delta", "delta, 2 steps"]):
            steps = forms(width, delta_steps)
            best = min(steps, key=lambda name: milliseconds(steps[name], 5))
            key = f"linear-{width}-{delta_steps}"
            turns = [
                (milliseconds(steps[best], 15), criterion_milliseconds(key))
                for _ in range(ROUNDS)
            ]
            times = [statistics.median(side) for side in zip(*turns, strict=True)]
            ratios = sorted(theirs / ours for theirs, ours in turns)
            ratio = statistics.median(ratios)
            speed_up = f"{ratio:.1f}× ({ratios[0]:.1f}–{ratios[-1]:.1f})"
            print_row([layer, width, best, *(f"{t:.2f} ms" for t in times), speed_up])


if __name__ == "__main__":
    main()
