"""Running a job of the library's, and waiting for it."""

import contextlib
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, TypeAlias

from . import _native
from ._errors import Error, InputError
from ._progress import Display, Progress

Given: TypeAlias = list[tuple[str, str | _native.Input | list[str]]]

_SECONDS_BETWEEN_LOOKS = 0.1
# A job that is in the middle of one long step is left to end by itself after this.
_SECONDS_TO_STOP = 0.5
_MOST_THREADS = 1024


@dataclass
class Request:
    """A job's arguments, other than its settings."""

    inputs: list[_native.Input] = field(default_factory=list)
    path: str | PathLike[str] | None = None
    lines: list[str] = field(default_factory=list)
    tensors: list[tuple[str, list[int], list[float]]] = field(default_factory=list)
    # Each is an `_external.Arch`.
    archs: list[Any] = field(default_factory=list)


def call(
    command: str,
    request: Request,
    settings: Given,
    progress: Progress = True,
    threads: int | None = None,
    warns: bool = True,
) -> list[_native.Outcome]:
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise InputError(f"`threads` is from 1 to {_MOST_THREADS}")
    display = Display(progress)
    job = _native.Job(command, request, settings, display.watcher, threads or 0)
    try:
        while (outcomes := job.wait(_SECONDS_BETWEEN_LOOKS)) is None:
            display.update()
    except BaseException:
        display.watcher.stop()
        with contextlib.suppress(Error, RuntimeError):
            job.wait(_SECONDS_TO_STOP)
        raise
    finally:
        display.close()
    if warns:
        display.warn()
    return outcomes
