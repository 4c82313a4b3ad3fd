"""A model that can only be asked."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from . import _oracle
from ._errors import InputError
from ._machine import Machine
from ._symbols import Word, by_name, listed, name_of, plain

# How many short words are compared with the empty one, and on how many suffixes.
_SHORT_WORDS = 64


class BlackBox:
    """A function from words to answers, for `extract`, `prove` and `lengths`.

    It can be refuted, and never proved. `function` and `batch` are as an oracle's in
    `learn`. No word of more than `longest` symbols is asked.
    """

    is_black_box = True
    # Why `from_torch` could not make a Model of it, if that is where it came from.
    reason: str | None = None
    _stepper: _oracle.Stepper | None = None
    _takes_empty_word = True

    def __init__(
        self,
        function: Callable[[Any], Any],
        alphabet: Word,
        *,
        batch: bool | int = False,
        longest: int | None = None,
    ) -> None:
        self._function = function
        self._batch = batch
        self.alphabet = tuple(listed(alphabet))
        self.longest = longest

    def __call__(self, word: Word) -> Any:
        """Its answer to one word."""
        if isinstance(word, str):
            is_spaced = any(len(name_of(symbol)) > 1 for symbol in self.alphabet)
            word = word.split() if is_spaced else "".join(word.split())
        symbols = by_name(self.alphabet)
        names = [name_of(symbol) for symbol in plain(word)]
        if unknown := [name for name in names if name not in symbols]:
            raise InputError(f"{unknown[0]!r} is not in the alphabet")
        return self._answers([tuple(symbols[name] for name in names)])[0]

    def _answers(self, words: list[tuple[Any, ...]]) -> list[Any]:
        if self._batch:
            return list(plain(self._function(words)))
        return [plain(self._function(word)) for word in words]

    def _as_oracle(self, truth: Machine | None) -> _oracle.Function:
        """The oracle for a job that compares this with `truth`, or with no machine."""
        kind = "moore" if truth is None else truth.kind
        symbols = list(self.alphabet)
        if self._takes_empty_word:
            return _oracle.function(self._function, symbols, self._batch, kind)
        # It must not be refuted on an answer that it never gave.
        stand_in = (
            self._like_empty() if truth is None else truth.outputs.get(truth.start)
        )

        def ask(words: list[tuple[Any, ...]]) -> list[Any]:
            answers = iter(self._answers([word for word in words if word]))
            return [next(answers) if word else stand_in for word in words]

        return _oracle.function(ask, symbols, self._batch or 1, kind)

    def _like_empty(self) -> Any:
        """The answer to a word that acts as the empty one, so that it adds no state."""
        lengths = range(1, (self.longest or 2 * _SHORT_WORDS) // 2 + 1)
        everything = (itertools.product(self.alphabet, repeat=n) for n in lengths)
        short = list(itertools.islice(itertools.chain(*everything), _SHORT_WORDS))
        answers = self._answers(short or [self.alphabet[:1]])
        for word, answer in zip(short, answers, strict=False):
            if self._answers([word + suffix for suffix in short]) == answers:
                return answer
        return answers[0]

    def __repr__(self) -> str:
        limit = f" of up to {self.longest} symbols" if self.longest else ""
        reason = f", since {self.reason}" if self.reason else ""
        return f"<black box for words{limit}{reason}>"
