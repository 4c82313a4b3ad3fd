"""Modules as people write them, and the keywords that make each one of ours."""

from collections.abc import Callable
from typing import Any

import pytest

from nerode._torch import NotImportable, candidates

torch = pytest.importorskip("torch")
nn = torch.nn
F = nn.functional


class DeepHead(nn.Module):
    def __init__(self, activation: Any = nn.ReLU, **options: Any) -> None:
        super().__init__()
        self.embedding = nn.Embedding(2, 8)
        self.gru = nn.GRU(8, 8, batch_first=True, **options)
        self.head = nn.Sequential(
            nn.Dropout(),
            nn.Sequential(nn.Linear(8, 8), activation(), nn.Dropout()),
            nn.Sequential(nn.Linear(8, 8), nn.Tanh()),
            nn.Linear(8, 2),
        )

    def forward(self, x: Any) -> Any:
        return self.head(self.gru(self.embedding(x))[0][:, -1])


class CellInLoop(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.c_init = nn.Parameter(torch.zeros(1, 6))
        self.h_init = nn.Parameter(torch.zeros(1, 6))
        self.register_buffer("eye", torch.eye(2))
        self.cell = nn.LSTMCell(2, 6)
        self.out = nn.Linear(6, 1)

    def forward(self, x: Any) -> Any:
        state = self.h_init.expand(len(x), -1), self.c_init.expand(len(x), -1)
        for column in x.T:
            state = self.cell(self.eye[column], state)
        return self.out(state[0]).sigmoid()


class Functional(nn.Module):
    """Index 0 is padding. The layers are made out of order, and one is not used."""

    def __init__(self) -> None:
        super().__init__()
        self.out = nn.Linear(5, 3)
        self.rnn = nn.RNN(3, 6, 2, nonlinearity="relu", batch_first=True)
        self.fc = nn.Linear(6, 5)
        self.auxiliary = nn.Linear(6, 4)

    def forward(self, x: Any) -> Any:
        hidden = self.rnn(F.one_hot(x + 1, 3).to(self.fc.weight))[1][-1]
        return self.out(F.gelu(self.fc(hidden))).log_softmax(-1)


class Predictor(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bos = 3
        self.embed = nn.Embedding(4, 6)
        self.lstm = nn.LSTM(6, 6, batch_first=True)
        self.decoder = nn.Linear(6, 4)
        self.decoder.weight = self.embed.weight

    def forward(self, x: Any) -> Any:
        x = F.pad(x, (1, 0), value=self.bos)
        return self.decoder(self.lstm(self.embed(x))[0])


# Each module, its hints, the keywords that are right, and how far down they may be.
CASES: list[tuple[Callable[[], Any], dict[str, Any], dict[str, Any], int]] = [
    (
        DeepHead,
        {},
        {
            "input_layer": "embedding",
            "head": "head.1.0,head.2.0,head.3",
            "alphabet": ["a", "b"],
            "activation": ["relu", "tanh"],
        },
        1,
    ),
    (
        CellInLoop,
        {},
        {
            "head": "out",
            "alphabet": ["a", "b"],
            "h0": ["h_init"],
            "c0": ["c_init"],
            "unused": ["eye"],
        },
        1,
    ),
    (
        Functional,
        {},
        {
            "nonlinearity": "relu",
            "head": "fc,out",
            "alphabet": [None, "a", "b"],
            "unused": ["auxiliary.weight", "auxiliary.bias"],
            "activation": ["gelu"],
        },
        50,
    ),
    (
        Predictor,
        {"threshold": 0.1, "end_token": 2, "start_token": None},
        {
            "input_layer": "embedding",
            "head": "decoder",
            "alphabet": ["a", "b", None, None],
            "start_token": 3,
            "threshold": 0.1,
            "end_token": 2,
        },
        1,
    ),
]


@pytest.mark.parametrize(("make", "hints", "right", "rank"), CASES)
def test_the_right_keywords_come_early(
    make: Callable[[], Any], hints: dict[str, Any], right: dict[str, Any], rank: int
) -> None:
    found = [keywords for _, keywords in candidates(make(), "ab", **hints)]
    assert right in found[:rank]


def test_the_tensors_are_float32_and_the_module_is_untouched() -> None:
    module = DeepHead().half()
    state, _ = next(candidates(module, "ab"))
    assert state.keys() == module.state_dict().keys()
    assert {tensor.dtype for tensor in state.values()} == {torch.float32}
    assert module.training and module.embedding.weight.dtype == torch.float16


@pytest.mark.parametrize(
    ("make", "symbols", "reason"),
    [
        (lambda: nn.TransformerEncoderLayer(4, 1), "ab", "no nn.RNN"),
        (lambda: DeepHead(nn.SiLU), "ab", "nn.SiLU, head.1.1"),
        (lambda: DeepHead(lambda: nn.GELU("tanh")), "ab", "approximate=tanh"),
        (lambda: DeepHead(bidirectional=True), "ab", "bidirectional"),
        (lambda: DeepHead().to("meta"), "ab", "embedding.weight"),
        (lambda: nn.GRU(2, 4), "ab", "no head"),
        (CellInLoop, "abc", "3 symbols"),
    ],
)
def test_a_refusal_gives_its_reason(
    make: Callable[[], Any], symbols: str, reason: str
) -> None:
    with pytest.raises(NotImportable, match=reason):
        candidates(make(), symbols)
