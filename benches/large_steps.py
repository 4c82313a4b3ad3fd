"""Training steps of a Transformer and of 70 SR-GRUs, in nerode and in PyTorch.

python benches/large_steps.py [cpu|cuda|metal]
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence

import torch
from common import criterion_milliseconds, print_header, print_row, time_ratio
from torch import Tensor, nn
from torch.nn import functional

BATCH, TOKENS, SYMBOLS, WIDTH, HEADS, LAYERS = 64, 64, 16, 128, 4, 2
MEMBERS, LENGTH, HIDDEN, CENTROIDS = 70, 20, 32, 20
# The two sides take turns, so that both meet the same load.
ROUNDS = int(os.environ.get("ROUNDS", 7))

Loss = tuple[Callable[[], Tensor], list[Tensor]]


def weights(*shape: int) -> Tensor:
    return nn.Parameter(torch.randn(shape) / shape[-1] ** 0.5)


def normalised(rows: Tensor) -> Tensor:
    return functional.rms_norm(rows, (WIDTH,))


def transformer() -> Loss:
    """The same layers as ours, with PyTorch's fused attention."""
    tokens, targets = torch.randint(SYMBOLS, (2, BATCH, TOKENS))
    table, places = weights(SYMBOLS, WIDTH), weights(TOKENS, WIDTH)
    head = [weights(SYMBOLS, WIDTH), weights(SYMBOLS)]
    shapes = [(3 * WIDTH, WIDTH), (WIDTH, WIDTH), (4 * WIDTH, WIDTH), (4 * WIDTH,)]
    shapes.append((WIDTH, 4 * WIDTH))
    blocks = [[weights(*shape) for shape in shapes] for _ in range(LAYERS)]

    def loss() -> Tensor:
        stream = functional.embedding(tokens, table) + places
        for qkv, project, expand, bias, contract in blocks:
            heads = functional.linear(normalised(stream), qkv)
            q, k, v = heads.view(BATCH, TOKENS, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
            stream = stream + mixed.transpose(1, 2).flatten(2) @ project.T
            wide = functional.linear(normalised(stream), expand, bias).relu()
            stream = stream + functional.linear(wide, contract)
        logits = functional.linear(normalised(stream), *head)
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten())

    return loss, [table, places, *head, *(w for block in blocks for w in block)]


def population() -> Loss:
    """All members in each batched product. Noise and inputs are made beforehand."""
    inputs = torch.eye(2)[torch.randint(2, (LENGTH, MEMBERS, BATCH))]
    targets = torch.randint(2, (MEMBERS * (LENGTH + 1) * BATCH,))
    noise = 0.3 * torch.randn(LENGTH + 1, MEMBERS, BATCH, HIDDEN)
    shapes = [(2, 3 * HIDDEN), (HIDDEN, 3 * HIDDEN), (1, 3 * HIDDEN), (1, HIDDEN)]
    shapes += [(CENTROIDS, HIDDEN), (HIDDEN, 2)]
    everything = [weights(MEMBERS, *shape) for shape in shapes]
    table, recurrent, bias, start, centroids, head = everything

    def mix(fresh: Tensor) -> Tensor:
        return (fresh @ centroids.mT).softmax(-1) @ centroids

    def loss() -> Tensor:
        states = [mix(start + noise[0])]
        for symbols, shake in zip(inputs, noise[1:], strict=True):
            x = (symbols @ table).chunk(3, -1)
            h = torch.baddbmm(bias, states[-1], recurrent).chunk(3, -1)
            candidate = (x[2] + (x[0] + h[0]).sigmoid() * h[2]).tanh()
            kept = candidate.lerp(states[-1], (x[1] + h[1]).sigmoid())
            states.append(mix(kept + shake))
        logits = torch.cat(states, 1) @ head
        return functional.cross_entropy(logits.flatten(0, 1), targets)

    return loss, everything


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """The step as a CUDA graph: launches cost nothing, but all sizes are fixed."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    replay: Callable[[], None] = graph.replay
    return replay


def pytorch_milliseconds(model: Callable[[], Loss], as_graph: bool) -> float:
    loss, parameters = model()
    adam = torch.optim.Adam(parameters, lr=0.001, fused=True, capturable=as_graph)

    def step() -> None:
        adam.zero_grad()
        torch.autograd.backward(loss())
        nn.utils.clip_grad_norm_(parameters, 1.0)
        adam.step()

    take, times = captured(step) if as_graph else step, []
    for _ in range(30):
        started = time.perf_counter()
        take()
        # Reading a weight waits for a GPU to finish.
        parameters[0].flatten()[0].item()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[5:])


def median_time(times: Sequence[float]) -> str:
    median = statistics.median(times)
    return f"{median:.3g} ms" if median < 100 else f"{median:,.0f} ms"


def main() -> None:
    device = sys.argv[1] if len(sys.argv) > 1 else "cpu"
    torch.set_default_device("mps" if device == "metal" else device)
    torch.manual_seed(0)
    cores = os.cpu_count() or 1
    rows = {
        "cpu": [
            ("transformer-fused", transformer, 1),
            ("transformer-fused", transformer, cores),
            ("population-apart", population, cores),
        ],
        "cuda": [
            ("transformer-fused", transformer, cores),
            ("population", population, cores),
        ],
        "metal": [],
    }[device]
    rows.append(("transformer-plain", transformer, cores))
    peers = {"PyTorch": False} | ({"as a graph": True} if device == "cuda" else {})
    columns = [column for peer in peers for column in (peer, "time ratio")]
    print_header([f"step on {device}", "threads", "nerode", *columns])
    for name, model, threads in rows:
        torch.set_num_threads(threads)
        turns = [
            [criterion_milliseconds(f"large/{name}", threads, device)]
            + [pytorch_milliseconds(model, as_graph) for as_graph in peers.values()]
            for _ in range(ROUNDS)
        ]
        ours, *others = zip(*turns, strict=True)
        cells = [name, threads, median_time(ours)]
        for theirs in others:
            cells += [median_time(theirs), time_ratio(ours, theirs)]
        print_row(cells)


if __name__ == "__main__":
    main()
