"""A user's PyTorch module or black box, where an `arch` stands."""

import csv
import warnings
from pathlib import Path
from typing import Any

import numpy
import pytest
import torch
from torch import nn

import nerode

QUICK: Any = {"length": (1, 8), "steps": 150}


class Gru(nn.Module):
    def __init__(self, symbols: int, classes: int, batch_first: bool = True) -> None:
        super().__init__()
        self.embed = nn.Embedding(symbols, 16)
        self.rnn = nn.GRU(16, 16, batch_first=batch_first)
        self.drop = nn.Dropout(0.1)
        self.head = nn.Linear(16, classes)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return self.head(self.drop(self.rnn(self.embed(words))[0]))


class Memoryless(nn.Sequential):
    def __init__(self, symbols: int, classes: int) -> None:
        super().__init__(nn.Embedding(symbols, classes))


class Raising(Gru):
    def forward(self, words: torch.Tensor) -> torch.Tensor:
        if self.training:
            raise ValueError("no such kernel")
        return super().forward(words)


class LastOnly(Gru):
    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return super().forward(words)[:, -1]


class LookingAhead(Gru):
    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return super().forward(words.flip(1)).flip(1)


def too_wide(symbols: int, classes: int) -> nn.Module:
    return Gru(symbols, classes + 1)


@pytest.fixture(scope="module")
def trained() -> nerode.TrainResult:
    return nerode.train("parity", arch=Gru, **QUICK)


def test_a_module_learns_and_is_then_a_model_like_any(trained: Any) -> None:
    assert (trained.arch, trained.recipe, trained.steps) == ("Gru", "ordinary", 150)
    assert trained.passed and isinstance(trained.module, Gru)
    assert trained.history[-1].loss < trained.history[0].loss / 10
    assert (trained.model("0110"), trained.model("0100")) == (True, False)
    with warnings.catch_warnings():
        # Like any ordinary network, it may slip on words far past its training lengths.
        warnings.simplefilter("ignore", nerode.NerodeWarning)
        machine = nerode.extract(trained, max_states=3).machine
    assert nerode.compare(machine, "parity").equivalent
    assert nerode.prove(trained, "tomita4", max_queries=200).proof == "refuted"


def test_a_seed_fixes_a_module_and_spares_the_users_random_state() -> None:
    def losses(seed: int) -> list[float]:
        with pytest.warns(nerode.NerodeWarning, match="right on only"):
            result = nerode.train("s3", arch=Gru, steps=3, seed=seed)
        return [step.loss for step in result.history]

    before = torch.get_rng_state()
    assert losses(1) == losses(1) != losses(2)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.filterwarnings("ignore:.*right on only")
def test_a_module_gets_the_batches_that_are_given_as_arrays() -> None:
    seen = []

    class Spy(Gru):
        def forward(self, words: torch.Tensor) -> torch.Tensor:
            if self.training:
                seen.append(words.tolist())
            return super().forward(words)

    nerode.train("s3", arch=Spy, length=(1, 9), steps=4, seed=7)
    batches = nerode.batches("s3", length=(1, 9), steps=4, seed=7)
    assert seen == [words.tolist() for words, _ in batches]
    assert len(seen) == len(batches) == 4


@pytest.mark.parametrize("task", ["tomita4", "s3"])
def test_batches_label_each_prefix_as_the_task_does(task: str) -> None:
    machine = nerode.Machine.load(task)
    batches = nerode.batches(task, length=(1, 9), steps=2)
    only_last = nerode.batches(task, length=(1, 9), steps=2, labels="word")
    for (words, labels), (_, last) in zip(batches, only_last, strict=True):
        assert words.shape == labels.shape and words.dtype == numpy.int64
        for word, own, one in zip(words, labels, last, strict=True):
            size = int((own != -100).sum())
            outputs = machine.run([batches.alphabet[at] for at in word[:size]])
            names = [str(int(it) if isinstance(it, bool) else it) for it in outputs]
            assert names == [batches.classes[at] for at in own[:size]]
            assert numpy.flatnonzero(one != -100).tolist() == [size - 1]


def test_batches_come_as_they_are_asked_for() -> None:
    words, _ = next(iter(nerode.batches("parity", steps=10**9)))
    assert len(words) == 64
    with pytest.raises(nerode.InputError, match="grammar or a machine"):
        nerode.batches("add")


def test_a_module_may_take_the_length_first() -> None:
    result = nerode.train("parity", arch=lambda *sizes: Gru(*sizes, False), **QUICK)
    assert result.passed and result.arch == "module"


def test_train_says_what_is_wrong_with_a_module() -> None:
    with pytest.raises(ValueError, match="^no such kernel$"):
        nerode.train("parity", arch=Raising)
    for arch, cause in [
        (LastOnly, "wrong shape"),
        (too_wide, r"\[32, 6, 3\], and not \[32, 6, 2\]"),
        (LookingAhead, "later symbols"),
        (lambda symbols, classes: None, "returns a NoneType"),
        (Gru(2, 2), "fresh module"),
    ]:
        with pytest.raises(nerode.InputError, match=cause):
            nerode.train("parity", arch=arch)
    with pytest.raises(nerode.InputError, match="ordinary"):
        nerode.train("parity", arch=Gru, recipe="curriculum")


def test_lengths_gives_every_kind_of_model_the_same_words(folder: Path) -> None:
    with pytest.warns(nerode.NerodeWarning):
        ours = nerode.train("s3", arch="gru", recipe="ordinary", hidden=4, steps=30)
        module = nerode.train("s3", arch=Memoryless, steps=30)
    models = {
        "ours": ours,
        "ours, asked": lambda word: nerode.apply(ours, [word])[0].output,
        "module": module,
        "module, asked": lambda word: module.model(word),
    }
    rows = nerode.lengths(models, task="s3", at=[3], count=40, out="all.csv")
    assert [row.model for row in rows] == list(models)
    right = [row.right for row in rows]
    assert right[0] == right[1] < 40 and right[2] == right[3] < 40
    assert [row.prefix_accuracy is None for row in rows] == [False, True] * 2
    assert [row.recipe for row in rows] == ["ordinary", None] * 2
    with open(folder / "all.csv", encoding="utf-8") as file:
        assert [row["model"] for row in csv.DictReader(file)] == list(models)
    assert "module, asked" in (rows.picture() or "")


def test_a_trained_module_knows_its_task(trained: Any) -> None:
    assert [row.accuracy for row in nerode.lengths(trained, at=[8])] == [1]
    with pytest.raises(nerode.InputError, match="does not know its task"):
        nerode.lengths(trained, lambda word: True)


def test_a_bad_module_fails_its_own_cell_and_the_sweep_goes_on(folder: Path) -> None:
    forgetful = nerode.BlackBox(lambda word: word[:10].count(1) % 2 == 0, [1, 0])
    grid = {
        "task": "parity",
        "arch": ["gru", Raising, Gru, too_wide, Memoryless, forgetful],
        "recipe": "ordinary",
        "hidden": 16,
        "at": [8, 20],
        "count": 100,
        **QUICK,
    }
    with pytest.warns(nerode.NerodeWarning) as caught:
        cells = nerode.sweep(grid, out="table")
    errors = {cell.settings["arch"]: cell.error for cell in cells if cell.error}
    assert errors.keys() == {"Raising", "too_wide"} and len(caught) == 2
    assert "Raising raised ValueError: no such kernel" in errors["Raising"]
    assert "wrong shape" in errors["too_wide"]

    report = nerode.report("table")
    assert (report.cells, report.pending) == (4, 2)
    at_8 = {row.arch: row for row in report.rows if row.length == 8}
    assert [at_8[arch].accuracy for arch in ("gru", "Gru", "black box")] == [1, 1, 1]
    assert [at_8[arch].fitted for arch in ("Gru", "Memoryless")] == [True, False]
    assert (at_8["Gru"].recipe, at_8["black box"].recipe) == ("ordinary", None)
    assert (at_8["black box"].fails_at, at_8["black box"].longest_trained) == (11, None)
    assert all(name in report.report for name in ("Gru", "Memoryless", "black box"))


def test_a_modules_cell_is_never_taken_from_an_earlier_run(folder: Path) -> None:
    text = "task = 'parity'\narch = 'mine'\nlength = '1..8'\nsteps = 150\nat = 8"
    (folder / "grid.toml").write_text(text)

    def accuracies(make: Any) -> list[float]:
        nerode.sweep("grid.toml", archs={"mine": make}, out="table")
        return [row.accuracy for row in nerode.report("table").rows]

    assert accuracies(Memoryless)[0] < 0.7
    assert accuracies(Gru) == [1]
    with pytest.warns(nerode.NerodeWarning):
        nerode.sweep("grid.toml", archs={"mine": Raising}, out="table")
    assert not list((folder / "table").glob("parity-*.json"))


def test_a_grid_in_a_dict_is_checked_as_a_file_is() -> None:
    with pytest.raises(nerode.InputError, match="^the grid: .*hiden"):
        nerode.sweep({"task": "parity", "hiden": 8})
    with pytest.raises(nerode.InputError, match="nerode's own"):
        nerode.sweep({"task": "parity", "arch": "gru"}, archs={"gru": Gru})
    grid = {"task": "parity", "length": (1, 4), "seed": range(2)}
    grid["grid"] = [{"title": 'a "b"', "arch": [Gru, lambda *_: None, lambda *_: None]}]
    planned = [cell.settings for cell in nerode.sweep(grid, dry_run=True)]
    assert {cell["arch"] for cell in planned} == {"Gru", "module", "module 2"}
    assert len(planned) == 6 and {cell["length"] for cell in planned} == {"1..4"}
