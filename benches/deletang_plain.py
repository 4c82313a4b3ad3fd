"""Delétang et al.'s tasks with no tutor, by that paper's score.

python3 benches/deletang_plain.py [FOLDER [SWEEP]]

With a folder, the sweep's files are kept there, and a second run only prints them.
"""

import sys
import tempfile
from collections import defaultdict
from statistics import mean

from common import ROOT, Record, build, nerode, print_header, print_row

ARCHITECTURES = {"lstm": "LSTM", "transformer": "Transformer"}
COLUMNS = ("score", "exact", "tokens at 40")
SOLVED = 0.9


def figures(cell: Record) -> tuple[float, float, float]:
    """Tokens and whole answers past the training lengths, and tokens at their end."""
    longest = cell["lengths"][1]
    longer = [score for score in cell["scores"] if score["length"] > longest]
    (last,) = (score for score in cell["scores"] if score["length"] == longest)
    tokens = mean(score["token_accuracy"] for score in longer)
    return tokens, mean(score["accuracy"] for score in longer), last["token_accuracy"]


def entries(cells: list[Record]) -> list[str]:
    """The best seed's figures, as the paper reports them, and the mean score."""
    seeds = [figures(cell) for cell in cells]
    texts = [f"{share:.1%}" for share in max(seeds)]
    if max(seeds)[0] >= SOLVED:
        texts[0] = f"**{texts[0]}**"
    if len(seeds) > 1:
        texts[0] += f" ({mean(seed[0] for seed in seeds):.1%})"
    return texts


def main() -> None:
    build()
    arguments = sys.argv[1:]
    file = arguments[1] if arguments[1:] else ROOT / "sweeps" / "deletang-plain.toml"
    with tempfile.TemporaryDirectory() as scratch:
        out = arguments[0] if arguments else scratch
        order = [
            cell["settings"]["task"] for cell in nerode("sweep", file, "--dry-run")
        ]
        cells = nerode("sweep", file, "--out", out)
    groups = defaultdict(list)
    for cell in cells:
        groups[cell["settings"]["task"], cell["settings"]["arch"]].append(cell)
    names = [
        f"{name} {column}" for name in ARCHITECTURES.values() for column in COLUMNS
    ]
    print_header(["task", *names])
    for task in dict.fromkeys(order):
        row = [text for arch in ARCHITECTURES for text in entries(groups[task, arch])]
        print_row([f"`{task}`", *row])
    seconds = sum(cell["training"]["seconds"] for cell in cells)
    print(f"\n{len(cells)} models, whose training took {seconds:.0f} s in all.")


if __name__ == "__main__":
    main()
