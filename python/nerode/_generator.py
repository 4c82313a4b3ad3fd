"""A user's function that draws inputs with their answers, as a task."""

import contextlib
import inspect
import itertools
import random
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from . import _native
from ._black_box import BlackBox
from ._errors import InputError
from ._inputs import Source
from ._machine import Machine
from ._progress import warn
from ._symbols import is_missing, name_of, plain

# An iterator may have no end.
_MOST_YIELDED = 100_000
# Outside the style plain it is a sample, of which no row may be dropped.
_MOST_ROWS = 5_000_000


class _Generator:
    """Calls the function from one thread at a time, and keeps its first exception."""

    def __init__(self, function: Callable[[int, random.Random], Any]) -> None:
        self._function = function
        self._lock = threading.Lock()
        self.raised: BaseException | None = None

    def __call__(self, length: int, seed: int) -> tuple[str, str]:
        with self._lock:
            try:
                return _as_text(self._function(length, random.Random(seed)))
            except BaseException as exception:
                self.raised = self.raised or exception
                raise


def _as_text(pair: Any) -> tuple[str, str]:
    if isinstance(pair, Iterator):
        pair = next(pair, None)
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise InputError(
            f"a generator returns an input and its answer, not {pair!r:.60}",
            help="write it as def task(length, rng): ...; return input, answer",
        )
    return _side(pair[0]), _side(pair[1])


def _side(value: Any) -> str:
    value = plain(value)
    if is_missing(value):
        raise InputError(f"the generator gave {value}", help='an empty answer is ""')
    if isinstance(value, list | tuple | range | Iterator):
        return " ".join(name_of(plain(item)) for item in value)
    return str(value)


def _takes_a_length(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind()
    except TypeError:
        return True
    return False


def _listed(pairs: Iterator[Any], is_plain: bool) -> list[Any]:
    most = _MOST_YIELDED if is_plain else _MOST_ROWS
    rows = list(itertools.islice(pairs, most + 1))
    if len(rows) <= most:
        return rows
    if not is_plain:
        raise InputError(
            f"the iterator gives more than {most} rows",
            help='if it has no end, pass style="plain"',
        )
    warn(f"only the iterator's first {most} pairs are taken")
    return rows[:most]


@contextlib.contextmanager
def tasks(keywords: Mapping[str, Any]) -> Iterator[Callable[[Source], Source]]:
    """Gives a function that makes a task of a generator, and leaves others as they are.

    A generator's exception takes the place of whatever the job made of it.
    """
    generators: list[_Generator] = []

    def as_task(source: Source) -> Source:
        if inspect.isgeneratorfunction(source) and not _takes_a_length(source):
            source = source()
        if isinstance(source, Iterator):
            return _listed(source, keywords.get("style") == "plain")
        if not callable(source) or isinstance(source, BlackBox | Machine):
            return source
        generators.append(_Generator(source))
        name = getattr(source, "__name__", "")
        native = _native.Input.of_generator(generators[-1])
        return native.named(name) if name.isidentifier() else native

    try:
        yield as_task
    finally:
        for generator in generators:
            if generator.raised is not None:
                raise generator.raised from None
