"""The fields of each command's result. The manual's page on commands defines them."""

import html

from ._automaton import ProbabilisticAutomaton
from ._machine import Machine
from ._model import Certificate, Model
from ._table import Result, Table


class _Training(Result):
    task: str
    model: Model
    arch: str
    seed: int
    steps: int
    restarts: int
    validation_accuracy: float
    validation_length: int
    seconds: float
    # Of an acceptor or a controller.
    hidden: int
    centroids: int
    labels: str
    # Whether the command's exit status would be 0.
    passed: bool


class _Difference(Result):
    counterexample: str | None
    outputs: list[str] | None
    problem: str | None


class _Proof(Result):
    proof: str
    certificate: Certificate | None
    right_to: int | None
    shortest: bool | None
    regions: int | None
    sampled_to: int | None
    pumped_to: int | None


class _HeldOut(Result):
    test_words: int
    test_accuracy: float | None
    majority_accuracy: float | None
    better_than_majority: bool | None
    # Only from `run` on words: the score of the machine that `learn` finds.
    learn_accuracy: float | None


class TrainResult(_Training):
    """`model` is the best one found, and `passed` says whether it validated."""

    path: str | None
    history: Table[Result]
    machines: list[Result]
    # Of a model that writes in a style.
    parameters: int
    fitted: bool


class _Extraction(Result):
    machine: Machine
    states: int
    raw_states: int
    fidelity: float
    fidelity_accepted: float | None
    fidelity_rejected: float | None
    queries: int
    converged: bool
    seconds: float


class ExtractResult(_Extraction):
    """`converged` is false if the budget ran out, and `machine` is only the best."""

    counterexample: str | None
    path: str | None


class RunResult(_Training, _Extraction, _Difference, _Proof, _HeldOut):
    """Two claims, kept apart.

    `equivalent` says whether the machine equals the ground truth, and is None for data.
    `proof` says whether the network equals the machine, at every length.
    """

    equivalent: bool | None
    # Why the run did not reach its end. Its other fields are then None.
    error: str | None
    proof_counterexample: str | None
    merging_equivalent: bool | None
    wrong_transitions: list[Result]
    # On data, in place of the comparison.
    wrong_words: int
    # The files that were written.
    path: str | None
    dot: str | None
    svg: str | None


class _ModuleProof(_Proof):
    # The verdict on the weights alone, or None for a black box.
    weights: str | None
    # Of a PyTorch module's own code: "tested", "refuted" or "untested".
    forward: str | None
    # Why the verdict on the weights does not cover the module, if it does not.
    reason: str | None
    # `harden` has these only where there is a module.
    output: str | None
    expected: str | None
    queries: int | None
    longest: int | None


class ProveResult(_ModuleProof):
    """`proof` is "proved", "refuted" with a `counterexample`, or "unknown"."""

    counterexample: str | None
    black_box: bool
    seconds: float


class HardenResult(_ModuleProof):
    """`proof` is about the new `model`, and the distances say how far it has moved."""

    model: Model
    path: str | None
    counterexample: str | None
    steps: int
    distance: float
    relative_distance: float | None
    largest_change: float
    seconds: float


class VerifyResult(Result):
    """`proof` is "proved", or "unknown" with the `reason` for the rejection."""

    proof: str
    counterexample: None
    reason: str | None
    states: int
    regions: int


class CompareResult(_Difference):
    """If not `equivalent`, `counterexample` is a shortest word that shows it."""

    equivalent: bool
    alphabet: list[str]
    reason: str | None
    alphabets_differ: bool
    only_first: list[str]
    only_second: list[str]
    differences: Table[Result]
    changes: Table[Result]
    differences_complete: bool


class LearnResult(_HeldOut):
    """A machine, with a score on held-out words or an oracle's `guarantee`."""

    machine: Machine
    path: str | None
    kind: str
    states: int
    seconds: float
    method: str
    interrupted: bool
    # From data.
    words: int
    at_least: int | None
    suspect_lines: list[int]
    transitions: int
    thin_transitions: int
    unused_transitions: int
    open_words: list[str]
    # From a log. `machine` is the same object as `automaton`; with `kind="dfa"` there
    # is no automaton.
    automaton: ProbabilisticAutomaton
    sessions: int
    events: int
    by_classes: bool
    significance: float
    candidates: int
    test_sessions: int
    perplexity: float | None
    ngram_perplexities: list[float]
    # From an oracle.
    queries: int
    resumed: int
    outvoted: int
    converged: bool
    counter_tests: int | None
    bound_tests: int | None
    bound_met: bool | None
    tests: int | None
    extra_states: int | None
    guarantee: str
    pumped_to: int | None
    longest: int | None
    counterexample: str | None


class ConvertResult(Result):
    """Without `out`, `text` is what the file would hold; for PNG or PDF, `contents`."""

    machine: Machine
    path: str | None
    kind: str
    states: int
    text: str | None
    contents: bytes
    automaton: ProbabilisticAutomaton


class ImportResult(Result):
    """`model` is the network, as one of ours."""

    model: Model
    path: str | None
    arch: str
    layers: int
    hidden: int
    probes: int
    head_layers: int
    classes: int
    threshold: float | None


class ReportResult(Result):
    """`report` is the page itself, which a notebook shows."""

    report: str
    rows: Table[Result]
    path: str | None
    figures: list[str]
    cells: int
    pending: int
    machines: int

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style and the notebook's stay apart.
        page = html.escape(self.report)
        return f'<iframe sandbox srcdoc="{page}" width="100%" height="600"></iframe>'
