"""Train sequence models on symbolic tasks, extract their automata, and check them.

>>> import nerode
>>> result = nerode.run("tomita4")
>>> result.equivalent, result.proof
(True, 'proved')
>>> nerode.learn(lambda word: "aba" in "".join(word), alphabet="ab").states
4

Each command of `nerode` is a function of the same name, and each flag a keyword.
"""

import os as _os

from . import _native
from ._automaton import ProbabilisticAutomaton
from ._batches import Batches, batches
from ._black_box import BlackBox
from ._check import check
from ._commands import (
    apply,
    compare,
    convert,
    extract,
    generate,
    harden,
    import_,
    info,
    learn,
    prompt,
    prove,
    report,
    run,
    train,
    verify,
)
from ._conformance import test
from ._errors import Error, FileError, InputError, NerodeWarning
from ._from_torch import from_torch
from ._grade import grade
from ._lengths import lengths
from ._machine import Machine
from ._model import Certificate, Model
from ._pushdown import Pushdown
from ._results import (
    CheckResult,
    CompareResult,
    ConformanceResult,
    ConvertResult,
    ExtractResult,
    GradeResult,
    HardenResult,
    ImportResult,
    LearnResult,
    ProveResult,
    ReportResult,
    RunResult,
    TrainResult,
    VerifyResult,
)
from ._score import score
from ._sweep import sweep
from ._table import Result, Table
from ._transducer import Transducer
from ._tutor import Tape, Tutor

__version__: str = _native.VERSION
__all__ = [
    "Batches",
    "BlackBox",
    "Certificate",
    "CheckResult",
    "CompareResult",
    "ConformanceResult",
    "ConvertResult",
    "Error",
    "ExtractResult",
    "FileError",
    "GradeResult",
    "HardenResult",
    "ImportResult",
    "InputError",
    "LearnResult",
    "Machine",
    "Model",
    "NerodeWarning",
    "ProbabilisticAutomaton",
    "ProveResult",
    "Pushdown",
    "ReportResult",
    "Result",
    "RunResult",
    "Table",
    "Tape",
    "TrainResult",
    "Transducer",
    "Tutor",
    "VerifyResult",
    "apply",
    "batches",
    "check",
    "compare",
    "convert",
    "extract",
    "from_torch",
    "generate",
    "grade",
    "harden",
    "import_",
    "info",
    "learn",
    "lengths",
    "prompt",
    "prove",
    "report",
    "run",
    "score",
    "sweep",
    "test",
    "train",
    "verify",
]

# candle is told its threads by these variables alone. Its own workers would only spin
# against ours, and without a count it would look one up for each matrix product.
_os.environ.setdefault("CANDLE_NUM_THREADS", "1")
_os.environ.setdefault("RAYON_NUM_THREADS", str(_native.cores()))

# Pickles and tracebacks then name `nerode.Machine`, which stays, and no private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
