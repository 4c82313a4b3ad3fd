"""nerode's L* beside AALpy's, on the same PyTorch networks, one thread each.

Both check a hypothesis by 1,000 random Wp tests of mean length 11, and see no hidden
state. AALpy steps the network one symbol at a time, which is its interface.
"""

import random
import tempfile
import time
from pathlib import Path

import torch
from aalpy.base import SUL
from aalpy.learning_algs import run_Lstar
from aalpy.oracles import RandomWpMethodEqOracle
from common import TOMITA, build, nerode, print_header, print_row, save_quietly
from torch import nn

MODULES = {"gru": nn.GRU, "lstm": nn.LSTM, "rnn": nn.RNN}
ONE_HOT = torch.eye(2)
MOST_STEPS = 200_000


class Classifier(nn.Module):
    def __init__(self, arch: str) -> None:
        super().__init__()
        self.rnn = MODULES[arch](2, 32, batch_first=True)
        self.head = nn.Linear(32, 2)


class OverBudget(Exception):
    pass


class NetworkUnderLearning(SUL):
    def __init__(self, model: Classifier) -> None:
        super().__init__()
        self.model, self.steps_left = model, MOST_STEPS
        self.pre()

    def pre(self) -> None:
        self.state, self.top = None, torch.zeros(1, 32)

    def post(self) -> None:
        pass

    def step(self, letter: int | None) -> bool:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise OverBudget
        if letter is not None:
            self.top, self.state = self.model.rnn(ONE_HOT[letter][None], self.state)
        return bool(self.model.head(self.top).argmax())


def train(arch: str, grammar: str) -> Classifier:
    """Ordinary PyTorch training, one label a word, on lengths up to 16."""
    examples = nerode("generate", grammar, "--count", 8192, "--length", "0..16")
    words = [[int(symbol) for symbol in e["input"].split()] for e in examples]
    lengths = torch.tensor([len(word) for word in words])
    inputs = ONE_HOT[torch.tensor([w + [0] * (16 - len(w)) for w in words])]
    labels = torch.tensor([example["label"] for example in examples])
    model = Classifier(arch)
    adam = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(1200):
        rows = torch.randint(len(words), (64,))
        states = nn.functional.pad(model.rnn(inputs[rows])[0], (0, 0, 1, 0))
        logits = model.head(states[torch.arange(64), lengths[rows]])
        adam.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(logits, labels[rows]))
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.step()
    return model


def theirs(model: Classifier, grammar: str, folder: Path) -> tuple[bool, float]:
    network = NetworkUnderLearning(model)
    tests = RandomWpMethodEqOracle([0, 1], network, 1, 10, 1000)
    started = time.perf_counter()
    try:
        with torch.inference_mode():
            dfa = run_Lstar([0, 1], network, tests, "dfa", print_level=0)
    except OverBudget:
        return False, time.perf_counter() - started
    seconds = time.perf_counter() - started
    save_quietly(dfa, folder / "theirs.dot")
    return nerode("compare", folder / "theirs.dot", grammar)[0]["equivalent"], seconds


def ours(
    model: Classifier, arch: str, grammar: str, folder: Path
) -> tuple[bool, float]:
    weights, imported, dot = (folder / n for n in ("weights.pt", "model", "ours.dot"))
    torch.save(model.state_dict(), weights)
    flags = ["--nonlinearity", "tanh"] if arch == "rnn" else []
    nerode("import", weights, "--alphabet", "0,1", "--out", imported, *flags)
    found = nerode(
        "extract", imported, "--out", dot, "--method", "lstar", "--black-box"
    )
    return nerode("compare", dot, grammar)[0]["equivalent"], found[0]["seconds"]


def networks(folder: Path) -> None:
    rows = []
    for arch in MODULES:
        pairs = []
        for grammar in TOMITA:
            model = train(arch, grammar)
            pairs.append(
                (theirs(model, grammar, folder), ours(model, arch, grammar, folder))
            )
        # Where either fails, the two stop at different budgets: times do not compare.
        both = [(a[1], b[1]) for a, b in pairs if a[0] and b[0]]
        slow, fast = (sum(times) for times in zip(*both, strict=True))
        exact = [sum(pair[side][0] for pair in pairs) for side in (0, 1)]
        times = [f"{slow:.2f} s", f"{fast:.3f} s", f"{slow / fast:.0f}×"]
        rows.append([arch, *(f"{count} of 7" for count in exact), *times])
    print_header(["network", "AALpy", "nerode", "AALpy's time", "ours", "ratio"])
    for row in rows:
        print_row(row)


def main() -> None:
    build()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        networks(Path(folder))


if __name__ == "__main__":
    main()
