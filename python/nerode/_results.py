"""Each command's result.

Its fields are the command's JSON, which the manual's page on commands defines. A class
declares only those that hold an object in Python, or that the JSON does not have.
"""

import html

from ._automaton import ProbabilisticAutomaton
from ._machine import Machine
from ._model import Certificate, Model
from ._pushdown import Pushdown
from ._table import Result, Table
from ._transducer import Transducer


class _WithModel(Result):
    model: Model
    # The file that `out` wrote.
    path: str | None


class _WithMachine(Result):
    machine: Machine
    # If `kind` is "pushdown", that automaton. `machine` is then the same object.
    pushdown: Pushdown
    # The file that `out` wrote.
    path: str | None


class _WithVerdict(Result):
    certificate: Certificate | None
    # The verdict on the weights alone, or None for a black box.
    weights: str | None
    # The verdict on a PyTorch module's own code: "tested", "refuted" or "untested".
    forward: str | None
    # Why the verdict on the weights does not cover the module, if it does not.
    reason: str | None


class TrainResult(_WithModel):
    """`model` is the best one found, and `passed` says whether it validated.

    If `arch` made a PyTorch module, `module` is that, and `model` a BlackBox of it.
    """

    passed: bool
    history: Table[Result]


class ExtractResult(_WithMachine):
    """`converged` is false if the budget ran out, and `machine` is only the best."""


class RunResult(_WithModel, _WithMachine):
    """Two claims, kept apart.

    `equivalent` says whether the machine equals the ground truth, and is None for data.
    `proof` says whether the network equals the machine, at every length.
    """

    certificate: Certificate | None
    # Whether the command's exit status would be 0.
    passed: bool
    # Why the run did not reach its end. Its other fields are then None.
    error: str | None


class ProveResult(_WithVerdict):
    """`proof` is "proved", "refuted" with a `counterexample`, or "unknown"."""


class HardenResult(_WithModel, _WithVerdict):
    """`proof` is about the new `model`, and the distances say how far it has moved."""


class VerifyResult(Result):
    """`proof` is "proved", or "unknown" with the `reason` for the rejection."""


class CompareResult(Result):
    """If not `equivalent`, `counterexample` is a shortest word that shows it."""

    differences: Table[Result]
    changes: Table[Result]


class CheckResult(Result):
    """Whether every property `holds`.

    `counterexample` is a shortest word that breaks one. If one cannot be decided,
    `undecided` is a shortest word whose last step the machine lacks or leaves open.
    """

    properties: Table[Result]


class ConformanceResult(Result):
    """`passed` is None unless there was a program or an oracle to run the suite on."""


class GradeResult(Result):
    """Each of `mistakes` has `line`, `input`, `expected`, and `output` or `reason`."""


class LearnResult(_WithMachine):
    """A machine, with a score on held-out words or an oracle's `guarantee`."""

    # What a log gives, unless `kind` is "dfa". `machine` is the same object.
    automaton: ProbabilisticAutomaton
    transducer: Transducer


class ConvertResult(_WithMachine):
    """Without `out`, `text` is what the file would hold; for PNG or PDF, `contents`."""

    contents: bytes
    automaton: ProbabilisticAutomaton
    transducer: Transducer


class ImportResult(_WithModel):
    """`model` is the network, as one of ours."""


class ReportResult(Result):
    """`report` is the page itself, which a notebook shows."""

    report: str
    rows: Table[Result]
    path: str | None

    def _repr_html_(self) -> str:
        # In a frame, so that the page's style and the notebook's stay apart.
        page = html.escape(self.report)
        return f'<iframe sandbox srcdoc="{page}" width="100%" height="600"></iframe>'
