"""Draws the plots of docs/results.md from the scores of sweeps/results.toml.

nerode report results --out results.csv
python benches/results_plots.py results.csv docs/results
"""

import csv
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib import pyplot

# A choice of rows: the values that some of the columns must have.
Cell = dict[str, str]
# For each panel's title, the cells of its bars, by their labels.
Panels = dict[str, dict[str, Cell]]

TASKS = ["copy", "reverse", "add"]
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#555555"]
SCHEMES = ["coupled", "none", "t5", "learned", "sinusoidal", "rotary", "deberta"]
STYLES = ["plain", "reversed", "scratchpad", "fine", "reference", "calls"]
T5 = {"lm": "t5-small", "task": "copy"}
FLAN = {"lm": "flan-t5-small", "task": "copy"}
SMOL = {"lm": "SmolLM2-135M-Instruct", "task": "copy"}
FIVE_AND_SIX = {"5 digits (trained)": {"length": "5"}, "6 digits": {"length": "6"}}


def base(task: str, **changes: str) -> Cell:
    style = "reversed" if task == "add" else "plain"
    shape = {"hidden": "64", "positions": "rotary", "markers": "none"}
    return {"task": task, "style": style} | shape | changes


class Scores:
    def __init__(self, path: Path) -> None:
        with path.open(encoding="utf-8", newline="") as file:
            self.rows = [row for row in csv.DictReader(file) if row["accuracy"]]

    def of(self, cell: Cell) -> list[Cell]:
        """The rows of each seed. Of a cell that ran twice, those of the longer run."""
        wanted = ({"alpha": "0.1"} | cell).items()
        rows = [row for row in self.rows if wanted <= row.items()]
        longest = max(int(row["max_steps"] or 0) for row in rows)
        return [row for row in rows if int(row["max_steps"] or 0) == longest]

    def percent(self, cell: Cell) -> float:
        return 100 * statistics.mean(float(row["accuracy"]) for row in self.of(cell))

    def mark(self, cell: Cell) -> str:
        return " †" if any(row["fitted"] == "false" for row in self.of(cell)) else ""


def figure(titles: Sequence[str], widths: Sequence[int]) -> list[Any]:
    size = {"figsize": (7.2, 2.6), "width_ratios": widths, "layout": "constrained"}
    _, axes = pyplot.subplots(1, len(titles), sharey=True, **size)
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title, fontsize=9)
        panel.spines[["top", "right"]].set_visible(False)
    axes[0].set(ylim=(-3, 112), ylabel="exact match")
    axes[0].set_yticks([0, 50, 100], ["0%", "50%", "100%"])
    return list(axes)


def save(axes: list[Any], path: Path) -> None:
    handles, labels = axes[0].get_legend_handles_labels()
    place = {"loc": "outside lower center", "ncols": len(labels), "frameon": False}
    pyplot.gcf().legend(handles, labels, columnspacing=1, **place)
    pyplot.savefig(path, metadata={"Date": None})


def bars(scores: Scores, panels: Panels, pair: dict[str, Cell], path: Path) -> None:
    axes = figure(list(panels), [len(cells) for cells in panels.values()])
    for panel, cells in zip(axes, panels.values(), strict=True):
        for side, (name, change) in enumerate(pair.items()):
            heights = [scores.percent(cell | change) for cell in cells.values()]
            places = [place + 0.4 * side - 0.2 for place in range(len(cells))]
            drawn = panel.bar(places, heights, 0.38, label=name, color=COLOURS[side])
            panel.bar_label(drawn, [f"{round(it, 1):g}" for it in heights], fontsize=8)
        labels = [label + scores.mark(cell) for label, cell in cells.items()]
        panel.set_xticks(range(len(cells)), labels)
    save(axes, path)


def lines(scores: Scores, panels: Panels, path: Path) -> None:
    axes = figure(list(panels), [1] * len(panels))
    for panel, cells in zip(axes, panels.values(), strict=True):
        for colour, (name, cell) in zip(COLOURS, cells.items(), strict=False):
            lengths = list(dict.fromkeys(row["length"] for row in scores.of(cell)))
            heights = [scores.percent(cell | {"length": it}) for it in lengths]
            panel.plot(lengths, heights, ".-", label=name, color=colour)
        panel.axvspan(0, 1, color="#eeeeee", zorder=0)
        panel.set_xlabel("digits")
    save(axes, path)


def main() -> None:
    scores, folder = Scores(Path(sys.argv[1])), Path(sys.argv[2])
    style = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "nerode"}
    pyplot.rcParams.update(style)

    models = {"T5-small,\nfine-tuned": T5, "flan-T5,\nprompted": FLAN}
    models |= {"SmolLM2,\nprompted": SMOL, "ours, from\nscratch": base("copy")}
    panels = {
        f"copy, 5 digits, α {alpha}": {
            name: cell | {"alpha": alpha, "length": "5"}
            for name, cell in models.items()
        }
        for alpha in ["0.1", "0.9"]
    }
    markers = {"no markers": {"markers": "none"}, "ordered": {"markers": "ordered"}}
    bars(scores, panels, markers, folder / "markers.svg")

    five = {"markers": "none", "length": "5"}
    panels = {
        "pretrained: copy": {
            "T5-small,\n5 digits": T5 | five,
            "flan-T5,\n5 digits": FLAN | five,
            "SmolLM2,\n10 digits": SMOL | five | {"length": "10"},
        },
        "from scratch, no positions: 6 digits": {
            task: base(task, positions="none", length="6") for task in TASKS
        },
    }
    alphas = {f"α {alpha}": {"alpha": alpha} for alpha in ["0.1", "0.9"]}
    bars(scores, panels, alphas, folder / "alpha.svg")

    styles = {"reverse": ["plain", "reference"], "add": STYLES}
    panels = {
        task: {name: base(task, style=name) for name in names}
        for task, names in styles.items()
    }
    bars(scores, panels, FIVE_AND_SIX, folder / "styles.svg")

    sizes = {"2 × 32": "32", "3 × 64": "64", "4 × 128": "128"}
    panels = {
        task: {name: base(task, hidden=width) for name, width in sizes.items()}
        for task in TASKS
    }
    bars(scores, panels, FIVE_AND_SIX, folder / "size.svg")

    panels = {
        task: {
            "controller on a tape": {"task": task, "style": "tutor"},
            "Transformer, rotary positions": base(task),
        }
        for task in TASKS
    }
    lines(scores, panels, folder / "tutor.svg")

    panels = {
        task: {name: base(task, positions=name) for name in SCHEMES} for task in TASKS
    }
    lines(scores, panels, folder / "positions.svg")


if __name__ == "__main__":
    main()
