"""The ways in which a PyTorch module might be a network that `import_` reads.

A module's `forward` is any code at all, so its submodules only suggest what it does.
Each suggestion must be checked against the module. PyTorch is imported only on use.
"""

import heapq
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Keywords = dict[str, Any]

_MOST_CANDIDATES = 100
# More than this many are not worth trying in every order.
_MOST_LINEARS = 8
_MOST_FIRST_STATES = 6
# PyTorch's classes and our names, the likeliest first.
_ACTIVATIONS = {"ReLU": "relu", "Tanh": "tanh", "GELU": "gelu", "Sigmoid": "sigmoid"}
_RECURRENT = ("RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell")
_KNOWN = (*_RECURRENT, *_ACTIVATIONS, "Linear", "Embedding")
# Modules that only hold others, do nothing in evaluation, or keep the largest logit.
_HARMLESS = re.compile(
    r"Module.*|Sequential|Parameter.*|.*Dropout.*|Identity|.*[Ff]latten|.*Softmax|.*Loss"
    r"|DataParallel|DistributedDataParallel"
)


class NotImportable(Exception):
    """The module is none of our networks. The message says why, beginning with "it"."""


@dataclass(frozen=True)
class _Layer:
    """A submodule, and the name of the class in `torch.nn` that it is or extends."""

    name: str
    kind: str
    module: Any


def candidates(
    module: Any, symbols: Sequence[Any], **hints: Any
) -> Iterator[tuple[dict[str, Any], Keywords]]:
    """Each state dict, with keywords of `import_`, that might make `module` ours.

    The likeliest come first. `symbols` holds the symbol of each index that the module
    is given, or None for one that is unused. `hints` are keywords of `import_`, and
    are not guessed; `classes`, `language_model`, `threshold` and `end_token` never are.
    The tensors are float32 copies on the CPU, and the module is left as it is.

    It raises `NotImportable` at once if there is no candidate.
    """
    hints = {key: value for key, value in hints.items() if value is not None}
    layers = _layers(module)
    recurrent = [layer for layer in layers if layer.kind in _RECURRENT]
    state = _state_dict(module, layers)
    nonlinearity = getattr(recurrent[0].module, "nonlinearity", None)
    ranked = []
    for rank, (first, head) in enumerate(_layouts(layers, recurrent, len(symbols))):
        used = recurrent + head + ([first] if first else [])
        layout = {
            "nonlinearity": nonlinearity,
            "input_layer": first and first.kind.lower(),
            "head": ",".join(layer.name for layer in head),
        }
        indices = _indices(first, recurrent[0])
        choices = [
            _vocabularies(module, symbols, indices, hints),
            _first_states(state, used, layers, recurrent),
            _activations(head, layers),
            _pre_activations(head[0], layers),
        ]
        for choice in itertools.product(*map(enumerate, choices)):
            keywords = dict(layout)
            for _, each in choice:
                keywords |= each
            ranked.append((2 * rank + sum(place for place, _ in choice), keywords))
    if not ranked:
        raise NotImportable(
            f"it has no input layer for {len(symbols)} symbols, or no head of nn.Linear"
            " layers on its last hidden vector"
        )
    ranked.sort(key=lambda pair: pair[0])
    return _distinct(state, [keywords | hints for _, keywords in ranked])


def _distinct(
    state: dict[str, Any], ranked: list[Keywords]
) -> Iterator[tuple[dict[str, Any], Keywords]]:
    seen: list[Keywords] = []
    for keywords in ranked:
        keywords = {k: v for k, v in keywords.items() if v is not None and v != []}
        if keywords not in seen and len(seen) < _MOST_CANDIDATES:
            seen.append(keywords)
            yield state, keywords


def _layers(module: Any) -> list[_Layer]:
    """Its submodules in the order of their making, if we can run them all."""
    layers = []
    for name, each in module.named_modules():
        theirs = (c for c in type(each).__mro__ if c.__module__.startswith("torch.nn."))
        layers.append(_Layer(name, next(theirs).__name__, each))
    if not any(layer.kind in _RECURRENT for layer in layers):
        raise NotImportable("it has no nn.RNN, nn.GRU or nn.LSTM, nor a cell of one")
    for layer in layers:
        if layer.kind not in _KNOWN and not _HARMLESS.fullmatch(layer.kind):
            raise NotImportable(f"it has an nn.{layer.kind}, {layer.name}")
        for option, usual in [
            ("bidirectional", False),
            ("proj_size", 0),
            ("max_norm", None),
            ("approximate", "none"),
        ]:
            value = getattr(layer.module, option, usual)
            if layer.kind in _KNOWN and value != usual:
                raise NotImportable(f"it has an nn.{layer.kind} with {option}={value}")
    if sum(layer.kind == "Linear" for layer in layers) > _MOST_LINEARS:
        raise NotImportable(f"it has more than {_MOST_LINEARS} nn.Linear layers")
    return layers


def _state_dict(module: Any, layers: list[_Layer]) -> dict[str, Any]:
    """A submodule that has two names is listed under the first alone."""
    import torch

    names = {layer.name for layer in layers}
    state = {}
    for key, tensor in module.state_dict().items():
        if not isinstance(tensor, torch.Tensor) or _owner(key) not in names:
            continue
        if tensor.is_meta or tensor.is_complex() or tensor.is_quantized:
            raise NotImportable(f"it has a tensor without plain real numbers, {key}")
        state[key] = tensor.detach().to("cpu", torch.float32, copy=True)
    return state


def _owner(key: str) -> str:
    return key.rpartition(".")[0]


def _indices(first: _Layer | None, recurrent: _Layer) -> int:
    """How many indices a network reads, if `first` is its input layer."""
    if first is None:
        return int(recurrent.module.input_size)
    return int(first.module.weight.shape[first.kind == "Linear"])


def _layouts(
    layers: list[_Layer], recurrent: list[_Layer], symbols: int
) -> list[tuple[_Layer | None, list[_Layer]]]:
    """Each input layer, or None, with each head. Those that use most come first."""
    width = recurrent[0].module.input_size
    linears = [layer for layer in layers if layer.kind == "Linear"]
    embeddings = [layer for layer in layers if layer.kind == "Embedding"]
    firsts: list[_Layer | None] = [
        *(layer for layer in embeddings if layer.module.embedding_dim == width),
        *(layer for layer in linears if layer.module.out_features == width),
        None,
    ]
    layouts = [
        (first, head)
        for first in firsts
        if _indices(first, recurrent[0]) >= symbols
        for head in _chains(
            [layer for layer in linears if layer is not first],
            recurrent[-1].module.hidden_size,
        )
    ]

    def unlikeliness(layout: tuple[_Layer | None, list[_Layer]]) -> tuple[int, ...]:
        first, head = layout
        used = [first, *head] if first else head
        swaps = sum(
            layers.index(before) > layers.index(after)
            for before, after in itertools.combinations(used, 2)
        )
        return -len(used), first in linears, swaps

    return heapq.nsmallest(8, layouts, key=unlikeliness)


def _chains(linears: list[_Layer], width: int) -> Iterator[list[_Layer]]:
    """Each sequence of some of `linears` that can be applied to `width` units."""
    for first in linears:
        if first.module.in_features == width:
            yield [first]
            rest = [layer for layer in linears if layer is not first]
            for chain in _chains(rest, first.module.out_features):
                yield [first, *chain]


def _vocabularies(
    module: Any, symbols: Sequence[Any], indices: int, hints: Keywords
) -> list[Keywords]:
    """With spare indices, a module may read one first, or shift the symbols up."""
    spare = indices - len(symbols)
    is_model = bool(hints.get("language_model")) or "threshold" in hints
    named = [
        value
        for name, value in vars(module).items()
        if type(value) is int and re.search("bos|sos|start|cls", name.lower())
    ]
    found = []
    for shift in range(1 if is_model else min(spare, 3) + 1):
        alphabet = [None] * shift + list(symbols) + [None] * (spare - shift)
        blanks = [
            index for index, symbol in enumerate(alphabet) if symbol in (None, "")
        ]
        starts: list[int | None] = [index for index in named if index in blanks]
        starts += [*blanks[:4], None] if is_model else [None, *blanks[:4]]
        for start in dict.fromkeys(starts):
            found.append({"alphabet": alphabet, "start_token": start})
    return found


def _first_states(
    state: dict[str, Any],
    used: list[_Layer],
    layers: list[_Layer],
    recurrent: list[_Layer],
) -> list[Keywords]:
    """Each way to make the tensors outside `used` first states, or leave them out."""
    hidden = recurrent[0].module.hidden_size
    size = hidden * sum(getattr(layer.module, "num_layers", 1) for layer in recurrent)
    owners = {layer.name for layer in used}
    linears = {layer.name for layer in layers if layer.kind == "Linear"}
    others = [key for key in state if _owner(key) not in owners]
    vectors = [
        key
        for key in others
        if _owner(key) not in linears
        and state[key].shape[-1:] == (hidden,)
        and state[key].numel() <= size
    ][:_MOST_FIRST_STATES]
    roles = ["h0", "c0", None] if "LSTM" in recurrent[0].kind else ["h0", None]
    found = []
    for choice in itertools.product(roles, repeat=len(vectors)):
        role_of = dict(zip(vectors, choice, strict=True))
        h0, c0, unused = (
            [key for key in others if role_of.get(key) == role]
            for role in ("h0", "c0", None)
        )
        if all(sum(state[k].numel() for k in keys) in (0, size) for keys in (h0, c0)):
            found.append({"h0": h0, "c0": c0, "unused": unused})

    def unlikeliness(keywords: Keywords) -> tuple[int, int]:
        misnamed = sum(map(_sounds_like_memory, keywords["h0"]))
        misnamed += sum(not _sounds_like_memory(key) for key in keywords["c0"])
        return len(keywords["unused"]), misnamed

    return sorted(found, key=unlikeliness)[:6]


def _sounds_like_memory(key: str) -> bool:
    return bool({"c", "cx", "cell", "memory"} & set(re.findall("[a-z]+", key.lower())))


def _preceding(layer: _Layer, layers: list[_Layer]) -> list[Any] | None:
    """What comes before `layer` in its nn.Sequential, if it is in one."""
    for holder in layers:
        if holder.kind == "Sequential":
            steps = list(_steps(holder.module, type(holder.module)))
            if layer.module in steps:
                return steps[: steps.index(layer.module)]
    return None


def _steps(module: Any, sequential: type) -> Iterator[Any]:
    for step in module:
        yield from _steps(step, sequential) if isinstance(step, sequential) else [step]


def _names_of(modules: Sequence[Any]) -> list[str]:
    """Our names for those of `modules` that are activations."""
    kinds = (type(module).__name__ for module in modules)
    return [_ACTIVATIONS[kind] for kind in kinds if kind in _ACTIVATIONS]


def _activations(head: list[_Layer], layers: list[_Layer]) -> list[Keywords]:
    """An nn.Sequential shows what is between its layers. Elsewhere it may be any."""
    held = _names_of([layer.module for layer in layers])
    every = list(dict.fromkeys([*held, *_ACTIVATIONS.values(), "identity"]))
    gaps = []
    for below, layer in itertools.pairwise(head):
        before = _preceding(layer, layers) or []
        if below.module in before:
            between = _names_of(before[before.index(below.module) :])
            gaps.append(between[:1] or ["identity"])
        else:
            gaps.append(every)
    # People seldom mix them.
    found = sorted(itertools.product(*gaps), key=lambda names: len(set(names)))
    return [{"activation": list(names)} for names in found[:25]]


def _pre_activations(first: _Layer, layers: list[_Layer]) -> list[Keywords]:
    shown = _names_of(_preceding(first, layers) or [])
    if shown:
        return [{"pre_activation": shown[-1]}]
    return [{"pre_activation": name} for name in (None, "relu", "tanh")]
