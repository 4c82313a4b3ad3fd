"""Writes tests/reference/linear.json: PyTorch's results on linear recurrences."""

import json
import sys
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

sys.path.append(str(Path(__file__).parent.parent / "benches"))
from linear_recurrences import Recurrence


def rounded(tensor: Tensor) -> list[float]:
    return [float(f"{value:.5g}") for value in tensor.flatten().tolist()]


def case(width: int, layers: int, delta_steps: int, is_negative: bool) -> object:
    """One network's weights, and what PyTorch makes of them in double precision."""
    model = Recurrence(2, width, 3, 3, layers, delta_steps, is_negative).double()
    for name, weights in model.named_parameters():
        divisor = 1000 if "symbols" in name else 100
        weights.data = torch.randint(-80, 81, weights.shape).double() / divisor
    words, targets = torch.randint(2, (12, 4)), torch.randint(3, (13, 4))
    # With centred logits, every class is the output somewhere.
    model.head.bias.data -= model(words).detach().mean((0, 1)).round(decimals=3)
    logits = model(words)
    loss = functional.cross_entropy(logits.flatten(0, 1), targets.flatten())
    gradients = torch.autograd.grad(loss, list(model.parameters()))
    names = [name for name, _ in model.named_parameters()]
    return {
        "hidden": width,
        "layers": layers,
        "delta_steps": delta_steps,
        "negative_eigenvalues": is_negative,
        "words": words.T.tolist(),
        "targets": targets.T.tolist(),
        "outputs": logits.argmax(-1).T.tolist(),
        "loss": loss.item(),
        "weights": dict(zip(names, map(rounded, model.parameters()), strict=True)),
        "gradient": dict(zip(names, map(rounded, gradients), strict=True)),
    }


def main() -> None:
    torch.manual_seed(0)
    cases = [(5, 1, 0, False), (5, 2, 0, True), (16, 1, 1, False), (8, 2, 2, True)]
    text = json.dumps([case(*each) for each in cases], separators=(",", ":"))
    (Path(__file__).parent / "reference" / "linear.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
