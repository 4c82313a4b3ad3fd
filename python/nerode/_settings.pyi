"""Each function's keywords, as `write_settings_stub.py` prints them."""

# fmt: off
# ruff: noqa: E501
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypedDict

from ._external import MakeModule
from ._inputs import Source
from ._progress import Progress

class General(TypedDict, total=False):
    progress: Progress
    threads: int | None

class Run(General, total=False):
    out: str | PathLike[str] | None
    seeds: int | None
    require_proof: bool | None
    regex: str | None
    alphabet: str | Iterable[Any] | PathLike[str] | None
    name: str | None
    pairs: Source | None
    length: int | tuple[int, int] | range | str | None
    labels: Literal["prefix", "word", "next", "lookahead"] | None
    arch: Literal["sr-gru", "sr-lstm", "gru", "lstm", "rnn", "transformer", "sr-transformer", "second-order", "sr-second-order", "diagonal", "delta"] | None
    hidden: int | None
    centroids: int | None
    layers: int | None
    window: int | None
    delta_steps: int | None
    negative_eigenvalues: bool | None
    recipe: Literal["curriculum", "ordinary"] | None
    steps: int | None
    restarts: int | None
    validation_length: int | None
    hidden_noise: float | None
    shrink: float | None
    rate: float | None
    device: str | None
    level: Literal["actions", "digits"] | None
    demos: int | None
    ask: bool | None
    supervision: Literal["demonstrations", "outcome", "episodes", "protocol"] | None
    alpha: float | None
    method: Literal["cluster", "lstar", "merge"] | None
    black_box: bool | None
    max_states: int | None
    max_regions: int | None
    max_length: int | None
    seed: int | None

class Learn(General, total=False):
    out: str | PathLike[str] | None
    alphabet: str | Iterable[Any] | PathLike[str] | None
    max_states: int | None
    method: Literal["auto", "mdl", "beam", "edsm", "rpni", "sat", "alergia", "likelihood"] | None
    noise: float | None
    test: Source | None
    no_score: bool | None
    max_conflicts: int | None
    no_arithmetic: bool | None
    unlabelled: bool | None
    significance: float | None
    false_alarms: float | None
    session: str | None
    event: str | Iterable[str] | None
    input_column: str | None
    output_column: str | None
    time: str | Iterable[str] | None
    time_format: str | None
    gap: float | None
    exec: str | None
    known: Source | None
    start: Source | None
    tests: int | None
    count_to: int | None
    max_queries: int | None
    longest: int | None
    timeout: float | None
    bound: int | None
    extra_states: int | None
    reset: str | None
    copies: int | None
    repeats: int | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None
    to: Literal["dot", "json", "jflap", "att", "prism", "mermaid", "tikz", "regex", "grammar", "svg", "png", "pdf"] | None
    dialect: Literal["aalpy", "learnlib", "wiki"] | None
    hide_loops: str | Iterable[str] | None
    hide_rare: float | None
    seed: int | None

class Score(General, total=False):
    false_alarms: float | None
    only_anomalous: bool | None
    session: str | None
    event: str | Iterable[str] | None
    input_column: str | None
    output_column: str | None
    time: str | Iterable[str] | None
    time_format: str | None
    gap: float | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None

class Test(General, total=False):
    out: str | PathLike[str] | None
    exec: str | None
    max_failures: int | None
    max_queries: int | None
    longest: int | None
    bound: int | None
    extra_states: int | None
    count_to: int | None
    counter_tests: int | None
    reset: str | None
    copies: int | None
    repeats: int | None
    timeout: float | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None

class Generate(General, total=False):
    count: int | None
    regex: str | None
    alphabet: str | Iterable[Any] | PathLike[str] | None
    name: str | None
    pairs: Source | None
    length: int | tuple[int, int] | range | str | None
    depth: int | tuple[int, int] | range | str | None
    labels: Literal["prefix", "word", "next", "lookahead"] | None
    style: Literal["plain", "reversed", "scratchpad", "fine", "reference", "calls", "tutor"] | None
    markers: Literal["none", "ordered", "random"] | None
    alpha: float | None
    seed: int | None

class Train(General, total=False):
    out: str | PathLike[str] | None
    until_proved: bool | None
    history: str | PathLike[str] | Iterable[str | PathLike[str]] | None
    accuracy_every: int | None
    machine_every: int | None
    regex: str | None
    alphabet: str | Iterable[Any] | PathLike[str] | None
    name: str | None
    pairs: Source | None
    length: int | tuple[int, int] | range | str | None
    labels: Literal["prefix", "word", "next", "lookahead"] | None
    arch: Literal["sr-gru", "sr-lstm", "gru", "lstm", "rnn", "transformer", "sr-transformer", "second-order", "sr-second-order", "diagonal", "delta"] | MakeModule | None
    hidden: int | None
    centroids: int | None
    layers: int | None
    window: int | None
    delta_steps: int | None
    negative_eigenvalues: bool | None
    recipe: Literal["curriculum", "ordinary"] | None
    steps: int | None
    restarts: int | None
    validation_length: int | None
    hidden_noise: float | None
    shrink: float | None
    rate: float | None
    device: str | None
    style: Literal["plain", "reversed", "scratchpad", "fine", "reference", "calls", "tutor"] | None
    markers: Literal["none", "ordered", "random"] | None
    positions: Literal["learned", "sinusoidal", "none", "rotary", "t5", "deberta", "coupled"] | None
    blanks: bool | None
    reach: int | None
    lm: str | None
    batch: int | None
    all_steps: bool | None
    level: Literal["actions", "digits"] | None
    demos: int | None
    ask: bool | None
    supervision: Literal["demonstrations", "outcome", "episodes", "protocol"] | None
    alpha: float | None
    seed: int | None

class Extract(General, total=False):
    out: str | PathLike[str] | None
    space: str | PathLike[str] | Iterable[str | PathLike[str]] | None
    method: Literal["cluster", "lstar", "merge"] | None
    black_box: bool | None
    max_states: int | None
    to: Literal["dot", "json", "jflap", "att", "prism", "mermaid", "tikz", "regex", "grammar", "svg", "png", "pdf"] | None
    dialect: Literal["aalpy", "learnlib", "wiki"] | None
    hide_loops: str | Iterable[str] | None
    seed: int | None

class Prove(General, total=False):
    out: str | PathLike[str] | None
    space: str | PathLike[str] | Iterable[str | PathLike[str]] | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None
    max_regions: int | None
    max_length: int | None
    exec: str | None
    longest: int | None
    timeout: float | None
    reset: str | None
    copies: int | None
    repeats: int | None
    max_queries: int | None
    max_symbols: int | None
    seed: int | None

class Verify(General, total=False):
    model: Source | None
    machine: Source | None

class Harden(General, total=False):
    out: str | PathLike[str] | None
    state_dict: str | PathLike[str] | None
    steps: int | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None
    max_regions: int | None
    max_length: int | None
    seed: int | None

class Compare(General, total=False):
    out: str | PathLike[str] | None
    hide_loops: str | Iterable[str] | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None

class Check(General, total=False):
    never: str | Iterable[str] | None
    always: str | Iterable[str] | None
    within: Source | None
    allow_unknown: bool | None
    assume_complete: bool | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None

class Apply(General, total=False):
    trace: bool | None
    task: Source | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None
    device: str | None

class Grade(General, total=False):
    task: Source | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None

class Lengths(General, total=False):
    task: Source | None
    out: str | PathLike[str] | Iterable[str | PathLike[str]] | None
    at: int | Iterable[int] | str | None
    by_depth: bool | None
    count: int | None
    alpha: float | Iterable[float] | None
    pass_: float | None
    exec: str | None
    longest: int | None
    timeout: float | None
    reset: str | None
    copies: int | None
    repeats: int | None
    seed: int | None
    device: str | None

class Prompt(General, total=False):
    lm: str | None
    shots: int | None
    out: str | PathLike[str] | Iterable[str | PathLike[str]] | None
    length: int | tuple[int, int] | range | str | None
    style: Literal["plain", "reversed", "scratchpad", "fine", "reference", "calls", "tutor"] | None
    markers: Literal["none", "ordered", "random"] | None
    at: int | Iterable[int] | str | None
    by_depth: bool | None
    count: int | None
    alpha: float | Iterable[float] | None
    pass_: float | None
    seed: int | None
    device: str | None

class Sweep(General, total=False):
    out: str | PathLike[str] | None
    shard: str | tuple[int, int] | None
    dry_run: bool | None
    device: str | None

class Report(General, total=False):
    out: str | PathLike[str] | None
    figures: str | PathLike[str] | None

class Import(General, total=False):
    alphabet: str | Iterable[Any] | PathLike[str] | None
    out: str | PathLike[str] | None
    nonlinearity: Literal["tanh", "relu"] | None
    input_layer: Literal["embedding", "linear"] | None
    head: str | None
    activation: Literal["relu", "tanh", "sigmoid", "gelu", "identity"] | Iterable[Literal["relu", "tanh", "sigmoid", "gelu", "identity"]] | None
    pre_activation: Literal["relu", "tanh", "sigmoid", "gelu", "identity"] | None
    classes: str | Iterable[Any] | PathLike[str] | None
    h0: str | Iterable[str] | None
    c0: str | Iterable[str] | None
    start_token: int | None
    language_model: bool | None
    threshold: float | None
    end_token: int | None
    unused: str | Iterable[str] | None
    probe: str | Iterable[str] | Mapping[Any, Any] | None
    key: str | None

class Convert(General, total=False):
    out: str | PathLike[str] | None
    minimise: bool | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None
    to: Literal["dot", "json", "jflap", "att", "prism", "mermaid", "tikz", "regex", "grammar", "svg", "png", "pdf"] | None
    dialect: Literal["aalpy", "learnlib", "wiki"] | None
    hide_loops: str | Iterable[str] | None
    hide_rare: float | None

class Info(General, total=False):
    alphabet: str | Iterable[Any] | PathLike[str] | None
    from_: Literal["dot", "json", "jflap", "att", "kiss2", "prism", "table", "jsonl", "abbadingo", "flare", "xes"] | None
    separator: str | None
    kind: Literal["dfa", "moore", "mealy", "pushdown", "transducer"] | None
    symbols: str | PathLike[str] | None
    output_symbols: str | PathLike[str] | None
    label_file: str | PathLike[str] | None
    unlabelled: bool | None
    session: str | None
    event: str | Iterable[str] | None
    input_column: str | None
    output_column: str | None
    time: str | Iterable[str] | None
    time_format: str | None
    gap: float | None
