"""Functions and PyTorch modules as models."""

from typing import Any

import pytest

import nerode

THIRDS = nerode.Machine.from_regex("(aaa)*")


def counts_in_four_bits(word: tuple[str, ...]) -> bool:
    return len(word) % 16 % 3 == 0


def test_a_function_is_refuted_or_unknown() -> None:
    refuted = nerode.prove(counts_in_four_bits, THIRDS)
    assert (refuted.proof, refuted.shortest, refuted.black_box) == (
        "refuted",
        True,
        True,
    )
    assert refuted.counterexample.split() == ["a"] * 16

    box = nerode.BlackBox(counts_in_four_bits, "a", longest=15)
    unknown = nerode.prove(box, THIRDS)
    assert (unknown.proof, unknown.right_to, unknown.longest) == ("unknown", 15, 15)
    assert nerode.extract(box).machine.counterexample(THIRDS) is None
    assert nerode.learn(box).machine.counterexample(THIRDS) is None
    assert box("aaa") and not box(["a"])


def test_a_batched_function_is_tested_by_length() -> None:
    def parity_of_the_last_twenty(words: list[tuple[str, ...]]) -> list[bool]:
        return [word[-20:].count("1") % 2 == 0 for word in words]

    rows = nerode.lengths(
        parity_of_the_last_twenty, batch=True, task="parity", at=[20, 50]
    )
    assert (rows[0].accuracy, rows[0].first_failing_length) == (1, 50)


def test_a_program_is_a_black_box_too() -> None:
    always = "while read word; do echo 1; done"
    assert nerode.prove(None, THIRDS, exec=always).counterexample == "a"


def test_a_models_exception_passes_through() -> None:
    with pytest.raises(ZeroDivisionError):
        nerode.prove(
            lambda word: 1 // (5 - len(word)) < 9 and len(word) % 3 == 0, THIRDS
        )


@pytest.fixture
def torch() -> Any:
    module = pytest.importorskip("torch")
    module.manual_seed(0)
    return module


def classifier(torch: Any, forward: Any, **layers: Any) -> Any:
    module = type("Classifier", (torch.nn.Module,), {"forward": forward})()
    for name, layer in layers.items():
        setattr(module, name, layer)
    return module


def gru(torch: Any, forward: Any = None, logits: int = 2) -> Any:
    nn = torch.nn
    return classifier(
        torch,
        forward or (lambda self, x: self.head(self.gru(self.embedding(x))[0][:, -1])),
        embedding=nn.Embedding(2, 3),
        gru=nn.GRU(3, 5, batch_first=True),
        head=nn.Sequential(
            nn.Linear(5, 4), nn.Tanh(), nn.Dropout(), nn.Linear(4, logits)
        ),
    )


@pytest.mark.parametrize("logits", [1, 2, 4])
def test_a_network_that_we_can_run_becomes_ours(torch: Any, logits: int) -> None:
    module = gru(torch, logits=logits)
    model = nerode.from_torch(module, alphabet="ab")
    assert not model.is_black_box and module.training
    theirs = module.eval()(torch.tensor([[0, 1, 1, 0]]))
    assert torch.allclose(torch.tensor(model.logits(["abba"])), theirs, atol=1e-5)
    again = gru(torch, logits=logits).eval()
    again.load_state_dict(model.state_dict())
    assert torch.equal(again(torch.tensor([[0, 1, 1, 0]])), theirs)


@pytest.mark.parametrize("last", ["softmax", "log_softmax", "sigmoid", "scaled"])
def test_logits_are_matched_through_a_squashing_and_not_by_answers_alone(
    torch: Any, last: str
) -> None:
    def forward(self: Any, x: Any) -> Any:
        logits = self.head(self.gru(self.embedding(x))[0][:, -1])
        if last == "scaled":
            return 1.01 * logits
        return logits.sigmoid() if last == "sigmoid" else getattr(logits, last)(1)

    model = nerode.from_torch(gru(torch, forward), alphabet="ab")
    assert model.is_black_box == (last == "scaled")


def test_a_forward_that_the_layers_do_not_show_gives_a_black_box(torch: Any) -> None:
    def pooled(self: Any, x: Any) -> Any:
        return self.head(self.gru(self.embedding(x))[0].mean(1))

    box = nerode.from_torch(gru(torch, pooled), alphabet="ab")
    assert box.is_black_box and "does not compute" in box.reason


def test_a_longest_input_is_found_and_kept_to(torch: Any) -> None:
    def parity(self: Any, x: Any) -> Any:
        self.positions(torch.arange(x.shape[1]))
        return 0.5 - x.sum(1) % 2

    module = classifier(torch, parity, positions=torch.nn.Embedding(12, 1))
    result = nerode.prove(nerode.from_torch(module, alphabet="01"), "parity")
    assert (result.proof, result.longest, result.right_to) == ("unknown", 12, 12)


def test_a_module_that_takes_no_empty_word_is_not_blamed_for_it(torch: Any) -> None:
    box = nerode.from_torch(lambda x: 0.5 - x.cumsum(1)[:, -1] % 2, alphabet="01")
    assert nerode.prove(box, "parity", max_queries=2000).proof == "unknown"
    assert nerode.compare(nerode.extract(box), "parity").equivalent


def test_a_step_function_lets_a_black_box_be_clustered(torch: Any) -> None:
    def signs(x: Any) -> Any:
        return (1.0 - 2 * x).prod(1)

    box = nerode.from_torch(
        signs,
        alphabet="01",
        step=lambda state, x: state * (1 - 2 * x[:, None]),
        start=torch.ones(1),
    )
    found = nerode.extract(box, method="cluster")
    assert found.converged and nerode.compare(found, "parity").equivalent
    with pytest.raises(nerode.InputError, match="its only method is lstar"):
        nerode.extract(nerode.from_torch(signs, alphabet="01"), method="cluster")


def test_a_language_model_has_one_language_by_either_route(torch: Any) -> None:
    nn = torch.nn
    module = classifier(
        torch,
        lambda self, x: self.head(self.lstm(self.embedding(x))[0]),
        embedding=nn.Embedding(3, 4),
        lstm=nn.LSTM(4, 5, batch_first=True),
        head=nn.Linear(5, 3),
    )
    nn.init.normal_(module.head.weight, std=4)
    options: Any = {"alphabet": "ab", "start_token": 2, "threshold": 0.2}
    model = nerode.from_torch(module, **options)
    box = nerode.from_torch(module, black_box=True, **options)
    words = [f"{n:b}"[1:].replace("0", "a").replace("1", "b") for n in range(1, 64)]
    answers = [model.accepts(word) for word in words]
    assert answers == [box(word) for word in words] and 1 < sum(answers) < len(words)


def test_a_module_of_another_convention_is_refused_with_the_reason(torch: Any) -> None:
    with pytest.raises(nerode.InputError, match="no axis is for the words alone"):
        nerode.from_torch(lambda x: x.flatten().float(), alphabet="01")
    with pytest.raises(
        nerode.InputError, match="check that the alphabet is the module's"
    ):
        nerode.from_torch(gru(torch), alphabet="abc")
    with pytest.raises(nerode.InputError, match="from_torch"):
        nerode.prove(gru(torch), "parity")


def test_a_hardened_network_goes_back_into_its_module(torch: Any) -> None:
    module = gru(torch).eval()
    ends_in_b = nerode.Machine.from_regex("[ab]*b")
    model = nerode.from_torch(module, alphabet="ab")
    assert nerode.prove(model, ends_in_b).proof == "refuted"
    hardened = nerode.harden(model, ends_in_b)
    assert hardened.proof == "proved"
    module.load_state_dict(hardened.model.state_dict())
    words = torch.randint(2, (50, 300))
    assert torch.equal(module(words).argmax(1), words[:, -1])
