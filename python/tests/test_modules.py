"""Verdicts on PyTorch modules, whose `forward` may do what their weights do not."""

import copy
import itertools
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import nerode

torch = pytest.importorskip("torch")
nn = torch.nn
F = nn.functional

QUICK: Any = {"max_queries": 5000, "max_symbols": 200_000}
WORDS = [word for n in range(1, 9) for word in itertools.product((0, 1), repeat=n)]


@pytest.fixture(autouse=True)
def seeded() -> None:
    torch.manual_seed(0)


class Tomita4(nn.Module):
    """Set by hand to reject the words that hold 000. Its units say that the word ends
    in one, two or three 0s, and that it held three earlier."""

    def __init__(self, batch_first: bool = True, symbols: int = 2) -> None:
        super().__init__()
        self.rnn = nn.RNN(symbols, 4, nonlinearity="relu", batch_first=batch_first)
        self.fc = nn.Linear(4, 1)
        weights = {
            "rnn.weight_ih_l0": torch.eye(symbols)[0]
            * torch.tensor([[1], [1], [1], [0]]),
            "rnn.weight_hh_l0": [
                [0, 0, 0, 0],
                [1, 0, 0, 0],
                [0, 1, 0, 0],
                [0, 0, 1, 1],
            ],
            "rnn.bias_ih_l0": [0, -1, -1, 0],
            "rnn.bias_hh_l0": [0, 0, 0, 0],
            "fc.weight": [[0, 0, -8, -8]],
            "fc.bias": [4],
        }
        self.load_state_dict({key: torch.as_tensor(it) for key, it in weights.items()})

    def vectors(self, x: Any) -> Any:
        return F.one_hot(x, self.rnn.input_size).to(self.fc.weight)

    def logits(self, x: Any) -> Any:
        return self.fc(self.rnn(self.vectors(x))[0])

    def packed(self, x: Any, lengths: Any) -> Any:
        first = self.rnn.batch_first
        batch = nn.utils.rnn.pack_padded_sequence(self.vectors(x), lengths, first)
        return self.fc(self.rnn(batch)[1][-1])


class Net(nn.Module):
    def __init__(self, symbols: int = 2) -> None:
        super().__init__()
        self.embed = nn.Embedding(symbols, 8)
        self.gru = nn.GRU(8, 16, batch_first=True)
        self.head = nn.Linear(16, 2)

    def states(self, x: Any) -> Any:
        return self.gru(self.embed(x))[0]

    def forward(self, x: Any) -> Any:
        return self.head(self.states(x)[:, -1])


def having(forward: Callable[..., Any], base: type = Net, **options: Any) -> Any:
    return type(base.__name__, (base,), {"forward": forward})(**options)


@pytest.fixture(scope="module")
def proved() -> dict[str, Any]:
    """Weights for `Net` that are proved to be Tomita 4."""
    torch.manual_seed(0)
    result = nerode.harden(nerode.from_torch(Net(), "01"), "tomita4")
    assert (result.proof, result.weights, result.forward) == (
        "proved",
        "proved",
        "tested",
    )
    assert result.sampled_to == 2048
    return dict(result.model.state_dict())


def loaded(module: Any, weights: dict[str, Any]) -> Any:
    module.load_state_dict(weights)
    return module


def by_each_route(module: Any, **options: Any) -> list[nerode.ProveResult]:
    models = nerode.from_torch(module, "01"), nerode.import_(module, alphabet="01")
    return [nerode.prove(model, "tomita4", **QUICK, **options) for model in models]


def accepts(module: Any, word: Any) -> bool:
    return bool(module(torch.tensor([list(map(int, word))], dtype=torch.long)).argmax())


def test_a_proof_says_what_was_proved_and_what_was_tested(
    proved: Any, capsys: Any
) -> None:
    module = loaded(Net(), proved)
    for result in by_each_route(module, out="proof.cert"):
        assert (result.proof, result.weights) == ("proved", "proved")
        assert (result.forward, result.reason) == ("tested", None)
    assert (
        "the weights are proved, in float32; forward was tested on"
        in capsys.readouterr().err
    )
    assert nerode.verify("proof.cert").proof == "proved"
    alone = nerode.prove(nerode.import_(proved, alphabet="01"), "tomita4")
    assert (alone.proof, alone.forward) == ("proved", None)


def rejects_the_empty_word(self: Net, x: Any) -> Any:
    return Net.forward(self, x) if x.shape[1] else torch.eye(2)[[0] * len(x)]


def flips_one_word(self: Net, x: Any) -> Any:
    is_special = torch.tensor(
        [row == [1, 0, 1, 1, 0, 1, 1, 1, 0] for row in x.tolist()]
    )
    return Net.forward(self, x) * (1 - 2 * is_special[:, None])


@pytest.mark.parametrize(
    "forward",
    [
        lambda self, x: Net.forward(self, x[:, :50]),
        lambda self, x: Net.forward(self, x[:, -128:]),
        lambda self, x: self.head(self.states(x).mean(1)),
        rejects_the_empty_word,
        flips_one_word,
    ],
)
def test_a_forward_that_spoils_proved_weights_is_refuted(
    proved: Any, forward: Any
) -> None:
    module = loaded(having(forward), proved)
    for result in by_each_route(module):
        assert (result.proof, result.certificate) == ("refuted", None)
        word = result.counterexample.replace(" ", "")
        assert accepts(module, word) == ("000" in word)
    assert (result.weights, result.forward) == ("proved", "refuted")
    model = copy.deepcopy(nerode.import_(module, alphabet="01").model)
    nerode.prove(model, "tomita4", out="proof.cert", **QUICK)
    assert not Path("proof.cert").exists()
    assert nerode.prove(pickle.loads(pickle.dumps(model)), "tomita4").forward is None


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_scripted_module_is_tested_too(proved: Any) -> None:
    class Pooled(Net):
        def forward(self, x):  # noqa: ANN001, ANN202
            return self.head(self.gru(self.embed(x))[0].mean(1))

    module = torch.jit.script(loaded(Pooled(), proved))
    result = nerode.prove(nerode.import_(module, alphabet="01"), "tomita4", **QUICK)
    assert (result.weights, result.proof) == ("proved", "refuted")


def test_a_cut_that_no_test_shows_still_prevents_a_proof(proved: Any) -> None:
    module = loaded(having(lambda self, x: Net.forward(self, x[:, :2000])), proved)
    assert "a part of a long word" in nerode.from_torch(module, "01").reason
    result = nerode.prove(
        nerode.import_(module, alphabet="01"), "tomita4", max_length=50, **QUICK
    )
    assert result.proof == "unknown" and "a part of a long word" in result.reason


@pytest.mark.parametrize("given", [None, 64])
def test_a_module_with_a_longest_input_is_tested_up_to_it(
    proved: Any, given: Any
) -> None:
    def limited(self: Net, x: Any) -> Any:
        assert given is None or x.shape[1] <= given
        if x.shape[1] > 64:
            raise LookupError("too long")
        return Net.forward(self, x)

    module = loaded(having(limited), proved)
    model = nerode.from_torch(module, "01", longest=given)
    for result in (
        nerode.prove(model, "tomita4", **QUICK),
        nerode.harden(model, "tomita4"),
    ):
        assert (result.proof, result.weights, result.longest) == (
            "unknown",
            "proved",
            64,
        )
        assert result.sampled_to == 64 and result.certificate is None


def test_weights_do_not_refute_a_module_on_a_word_that_it_cannot_take(
    proved: Any,
) -> None:
    model = nerode.from_torch(loaded(Net(), proved), "01", longest=6)
    other = nerode.Machine.from_regex("(1|01|001)*0{0,2}|0{7}")
    result = nerode.prove(model, other)
    assert (result.proof, result.weights, result.right_to) == ("unknown", "refuted", 6)


def test_one_special_symbol_among_a_thousand_is_found() -> None:
    def forward(self: Net, x: Any) -> Any:
        return Net.forward(self, x) * (1 - 2 * (x == 777).any(1, keepdim=True))

    module = having(forward, symbols=1000)
    module.head.bias.data = torch.tensor([0.0, 50.0])
    symbols = list(range(1000))
    everything = nerode.Machine([(0, it, 0) for it in symbols], 0, accepting=[0])
    assert nerode.from_torch(module, symbols).is_black_box
    result = nerode.prove(nerode.import_(module, alphabet=symbols), everything)
    assert (result.proof, result.weights, result.counterexample) == (
        "refuted",
        "proved",
        "777",
    )


def in_autocast(self: Net, x: Any) -> Any:
    with torch.autocast("cpu", torch.bfloat16):
        return Net.forward(self, x).float()


@pytest.mark.parametrize(
    "make", [lambda: Net().bfloat16(), lambda: having(in_autocast)]
)
def test_half_precision_is_never_proved(proved: Any, make: Any) -> None:
    module = loaded(make(), proved)
    assert "bfloat16" in nerode.from_torch(module, "01").reason
    box, imported = by_each_route(module, max_length=100)
    assert (box.proof, imported.proof, imported.weights) == (
        "unknown",
        "unknown",
        "proved",
    )
    assert "bfloat16" in imported.reason


def test_a_model_keeps_its_own_weights_and_leaves_the_modules(proved: Any) -> None:
    module = loaded(Net(), proved)
    model = nerode.from_torch(module, "01")
    later = Net().state_dict()
    module.load_state_dict(later)
    loss = module(torch.tensor([[0, 1]])).sum()
    assert nerode.prove(model, "tomita4", **QUICK).proof == "proved"
    assert all(map(torch.equal, module.state_dict().values(), later.values()))
    loss.backward()


def test_a_module_that_cannot_be_called_is_not_proved(proved: Any) -> None:
    module = loaded(having(lambda self, x, mask: Net.forward(self, x * mask)), proved)
    with pytest.raises(nerode.InputError, match="needs the argument `mask`"):
        nerode.from_torch(module, "01")
    result = nerode.prove(nerode.import_(module, alphabet="01"), "tomita4")
    assert (result.proof, result.weights, result.forward) == (
        "unknown",
        "proved",
        "untested",
    )
    layers = nn.ModuleDict(dict(module.named_children()))
    assert (
        nerode.prove(nerode.import_(layers, alphabet="01"), "tomita4").proof == "proved"
    )


@pytest.mark.parametrize("adds_it", [False, True])
def test_an_imported_start_token_is_read_once(adds_it: bool) -> None:
    def forward(self: Net, x: Any) -> Any:
        return Net.forward(self, F.pad(x, (int(adds_it), 0), value=1))

    module = having(forward, symbols=4)
    model = nerode.import_(module, alphabet=[None, None, "a", "b"], start_token=1)
    result = nerode.harden(model, nerode.Machine.from_regex("[ab]*b"))
    assert (result.proof, result.forward) == ("proved", "tested")


def one_hot(self: Tomita4, x: Any) -> Any:
    return self.fc(self.rnn(x)[1][-1])


@pytest.mark.parametrize(
    ("forward", "batch_first"),
    [
        (Tomita4.logits, False),
        (lambda self, x: self.logits(x)[-1], False),
        (lambda self, x: self.logits(x.T), False),
        (lambda self, x: self.logits(x).squeeze(), True),
        (lambda self, x: self.logits(x).transpose(1, 2), True),
        (lambda self, x: F.logsigmoid(self.logits(x)[:, -1]), True),
        (lambda self, x, hidden: (self.logits(x).sigmoid(), hidden), True),
        (Tomita4.packed, True),
        (Tomita4.packed, False),
        (one_hot, True),
        (one_hot, False),
    ],
)
def test_a_module_is_read_rightly_however_it_is_called(
    forward: Any, batch_first: bool
) -> None:
    module = having(forward, Tomita4, batch_first=batch_first)
    model, box = (nerode.from_torch(module, "01", black_box=it) for it in (False, True))
    right = ["000" not in "".join(map(str, word)) for word in WORDS]
    assert list(map(model.accepts, WORDS)) == right
    assert list(map(box, WORDS[:60])) == right[:60]
    result = nerode.prove(model, "tomita4", max_length=30, max_queries=2000)
    assert result.proof != "refuted" and result.forward == "tested"
    assert result.reason is None


def test_a_length_first_module_is_known_even_if_short_words_all_agree() -> None:
    module = having(Tomita4.logits, Tomita4, batch_first=False)
    module.fc.weight.data.zero_()
    assert not nerode.from_torch(module, "01").is_black_box


@pytest.mark.parametrize(
    "forward",
    [
        lambda self, x: Net.forward(self, x).softmax(0),
        lambda self, x: Net.forward(self, x) - Net.forward(self, x).mean(0),
    ],
)
def test_an_answer_that_depends_on_its_batch_is_refused(
    proved: Any, forward: Any
) -> None:
    module = loaded(having(forward), proved)
    with pytest.raises(nerode.InputError, match="depends on the rest of its batch"):
        nerode.from_torch(module, "01")
    assert (
        nerode.prove(nerode.import_(module, alphabet="01"), "tomita4").proof
        == "unknown"
    )


def test_a_module_that_reads_its_padding_is_not_proved(proved: Any) -> None:
    module = loaded(having(lambda self, x, lengths: Net.forward(self, x)), proved)
    for result in by_each_route(module, max_length=30):
        assert result.proof == "unknown" and "padding" in result.reason


class Squashed(nn.Module):
    """Its logits are so far from 0 that any activation gives its probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.gru = nn.Embedding(2, 8), nn.GRU(8, 16, batch_first=True)
        self.inner, self.outer = nn.Linear(16, 16), nn.Linear(16, 1)
        self.outer.bias.data.fill_(15)

    def logits(self, x: Any) -> Any:
        return self.outer(self.inner(self.gru(self.embed(x))[0][:, -1]).sigmoid())

    def forward(self, x: Any) -> Any:
        return self.logits(x).sigmoid()


class SharedZero(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.lstm = nn.Embedding(2, 8), nn.LSTM(8, 16, batch_first=True)
        self.head = nn.Linear(16, 1)
        self.register_buffer("zero", torch.zeros(1, 1, 16))

    def logits(self, x: Any) -> Any:
        first = self.zero.expand(1, len(x), 16).contiguous()
        return self.head(self.lstm(self.embed(x), (first, first))[0][:, -1])

    forward = logits


@pytest.mark.parametrize("make", [Squashed, SharedZero])
def test_a_hardened_module_is_right_though_its_weights_hid_its_form(make: Any) -> None:
    module = make()
    model = nerode.from_torch(module, "01")
    logit = module.logits(torch.tensor([[1, 0]])).item()
    assert model.logits(["10"]) == [[pytest.approx(logit, abs=1e-4)]]
    result = nerode.harden(model, "tomita4")
    assert (result.proof, result.forward) == ("proved", "tested")
    module.load_state_dict(result.model.state_dict())
    for word in WORDS:
        is_accepted = module.logits(torch.tensor([word])).item() > 0
        assert is_accepted == ("000" not in "".join(map(str, word)))


def test_weights_that_were_read_wrongly_are_not_proved_for_their_module() -> None:
    module = Squashed()
    imported = nerode.import_(module, alphabet="01", activation="relu")
    result = nerode.prove(imported, nerode.Machine.from_regex("[01]*"), **QUICK)
    assert (result.proof, result.weights) == ("unknown", "proved")
    assert "logits are not those" in result.reason
    assert nerode.harden(imported, "tomita4").proof == "refuted"


def test_subnormal_weights_are_not_proved_where_they_are_flushed(proved: Any) -> None:
    weights = copy.deepcopy(proved)
    weights["embed.weight"] = F.pad(weights["embed.weight"], (0, 1), value=1e-40)
    weights["gru.weight_ih_l0"] = F.pad(weights["gru.weight_ih_l0"], (0, 1))
    certificate = nerode.prove(
        nerode.import_(weights, alphabet="01"), "tomita4"
    ).certificate
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor cannot flush subnormal numbers")
    try:
        assert "subnormal" in nerode.verify(certificate).reason
    finally:
        torch.set_flush_denormal(False)
