"""Files of labelled words: MLRegTest's languages, and everyday formats."""

import random
import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Words = list[tuple[str, bool]]
TEST_WORDS = 2000


def write(words: Words, path: Path) -> Path:
    path.write_text("".join(f"{word}\t{label:d}\n" for word, label in words))
    return path


def edited(word: str, symbols: str, rng: random.Random) -> str:
    """The word with one symbol put in, left out or replaced."""
    put, cut = rng.choice([(1, 0), (0, 1), (1, 1)])
    at = rng.randrange(len(word) + 1 - cut)
    return word[:at] + put * rng.choice(symbols) + word[at + cut :]


class Language:
    """An acceptor in AT&T's text format, whose symbols are single characters."""

    def __init__(self, path: Path) -> None:
        lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
        arcs = [(int(a[0]), int(a[1]), a[2]) for a in lines if len(a) > 2]
        self.symbols = "".join(sorted({symbol for _, _, symbol in arcs}))
        self.start = int(lines[0][0])
        sink = 1 + max(max(source, target) for source, target, _ in arcs)
        self.next = np.full((sink + 1, len(self.symbols)), sink)
        for source, target, symbol in arcs:
            self.next[source, self.symbols.index(symbol)] = target
        self.rows = [
            dict(zip(self.symbols, row, strict=True)) for row in self.next.tolist()
        ]
        self.final = np.zeros(sink + 1, dtype=bool)
        self.final[[int(line[0]) for line in lines if len(line) <= 2]] = True

    def accepts(self, word: str) -> bool:
        state = self.start
        for symbol in word:
            state = self.rows[state][symbol]
        return bool(self.final[state])

    def uniform(
        self, label: bool, length: int, count: int, rng: np.random.Generator
    ) -> list[str]:
        """Words drawn evenly from those of that label and length, if there are any."""
        paths = [(self.final == label).astype(float)]
        for _ in range(length):
            paths.append(paths[-1][self.next].sum(axis=1))
        if paths.pop()[self.start] == 0:
            return []
        states, columns = np.full(count, self.start), []
        for onward in reversed(paths):
            sums = onward[self.next].cumsum(axis=1)[states]
            picks = (sums <= rng.random((count, 1)) * sums[:, -1:]).sum(axis=1)
            states = self.next[states, picks]
            columns.append(picks)
        letters = np.array(list(self.symbols))[np.stack(columns, axis=1)]
        return list(map("".join, letters.tolist()))

    def sample(self, count: int, seed: int) -> Words:
        """Equally many words of each label and of each length from 20 to 29."""
        rng = np.random.default_rng(seed)
        return [
            (word, label)
            for length in range(20, 30)
            for label in (False, True)
            for word in self.uniform(label, length, count // 20, rng)
        ]

    def near_misses(self, seed: int) -> Words:
        """Words of 31 to 50 symbols, each with one of the other label an edit away."""
        rng, edits = np.random.default_rng(seed), random.Random(seed)
        words: Words = []
        for length in range(31, 51):
            pairs: list[Words] = []
            for label in (False, True):
                for word in self.uniform(label, length, TEST_WORDS // 40, rng):
                    others = (edited(word, self.symbols, edits) for _ in range(40))
                    other = next((w for w in others if self.accepts(w) != label), None)
                    if other is not None:
                        pairs.append([(word, label), (other, not label)])
            edits.shuffle(pairs)
            words += [word for pair in pairs[: TEST_WORDS // 40] for word in pair]
        return words


@dataclass
class Format:
    """`draw` makes a word that `regex` matches. Edits use any of `symbols`."""

    regex: str
    symbols: str
    draw: Callable[["Draw"], str]

    def sample(self, count: int, seed: int, longer: bool = False) -> Words:
        """Half are accepted; each of the others is an edit or two from such a word."""
        draw = Draw(random.Random(seed), longer)
        words: Words = []
        while len(words) < count:
            word = self.draw(draw)
            assert re.fullmatch(self.regex, word), word
            if len(words) % 2:
                while not word or re.fullmatch(self.regex, word):
                    word = edited(word or self.draw(draw), self.symbols, draw.rng)
            words.append((word, len(words) % 2 == 0))
        return words


@dataclass
class Draw:
    """Makes the parts of a word. Parts with no bound are longer in tests."""

    rng: random.Random
    longer: bool

    def some(self, symbols: str, least: int, most: int | None = None) -> str:
        return "".join(
            self.rng.choices(symbols, k=self.rng.randint(least, most or least))
        )

    def times(self, least: int, most: int) -> range:
        bounds = (most + 1, 3 * most) if self.longer else (least, most)
        return range(self.rng.randint(*bounds))

    def many(self, symbols: str, least: int, most: int) -> str:
        return "".join(self.rng.choice(symbols) for _ in self.times(least, most))

    def any(self, *choices: str) -> str:
        return self.rng.choice(choices)

    def numeral(self, most: int) -> str:
        whole = self.some(DIGITS[1:], 1) + self.many(DIGITS, 0, most)
        return "0" if self.rng.random() < 0.15 else whole

    def harmony(self) -> str:
        vowels = self.any("aou", "äöy") + "ei"
        return "".join(
            self.some(CONSONANTS, 1) + self.some(vowels, 1) for _ in self.times(1, 6)
        )


DIGITS, LOWER, UPPER = string.digits, string.ascii_lowercase, string.ascii_uppercase
CONSONANTS, HEX = "bdfghjklmnprstvz", DIGITS + "abcdef"

# The learner was tuned on these.
FORMATS = {
    "ticket": Format(
        r"[A-H]{2,4}-[1-9][0-9]*",
        UPPER + DIGITS + "-_./:+#@",
        lambda d: (
            f"{d.some(UPPER[:8], 2, 4)}-{d.some(DIGITS[1:], 1)}{d.many(DIGITS, 0, 5)}"
        ),
    ),
    "date": Format(
        r"[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])",
        DIGITS + "-/.:TZabcd",
        lambda d: (
            f"{d.some(DIGITS, 4)}-{d.rng.randint(1, 12):02}-{d.rng.randint(1, 31):02}"
        ),
    ),
    "identifier": Format(
        r"[A-Za-z_][A-Za-z0-9_]*",
        LOWER + UPPER + DIGITS + "_-.$",
        lambda d: (
            d.some(LOWER + UPPER + "_", 1) + d.many(LOWER + UPPER + DIGITS + "_", 0, 10)
        ),
    ),
    "decimal": Format(
        r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?",
        DIGITS + "+-.eExab_/",
        lambda d: (
            d.any("", "+", "-") + d.numeral(4) + d.any("", "." + d.many(DIGITS, 1, 4))
        ),
    ),
    "e-mail": Format(
        r"[a-z0-9]+(\.[a-z0-9]+)*@[a-z]+(\.[a-z]+)+",
        LOWER + DIGITS + ".@-_",
        lambda d: (
            ".".join(d.many(LOWER + DIGITS, 1, 5) for _ in d.times(1, 3))
            + "@"
            + ".".join(d.many(LOWER, 1, 5) for _ in d.times(2, 4))
        ),
    ),
    "vowel harmony": Format(
        f"([{CONSONANTS}][aouei])+|([{CONSONANTS}][äöyei])+",
        CONSONANTS + "aouäöyei",
        Draw.harmony,
    ),
    "phone": Format(
        r"(\+[1-9][0-9]?-)?[2-9][0-9]{2}-[0-9]{4,}",
        DIGITS + "+-()./xabc",
        lambda d: (
            d.any("", f"+{d.some(DIGITS[1:], 1)}{d.any('', d.some(DIGITS, 1))}-")
            + f"{d.some(DIGITS[2:], 1)}{d.some(DIGITS, 2)}-{d.many(DIGITS, 4, 9)}"
        ),
    ),
    "scientific": Format(
        r"-?[1-9](\.[0-9]+)?[eE][+-]?[0-9]+",
        DIGITS + "+-.eExab_/",
        lambda d: (
            d.any("", "-")
            + d.some(DIGITS[1:], 1)
            + d.any("", "." + d.many(DIGITS, 1, 5))
            + d.any("e", "E")
            + d.any("", "+", "-")
            + d.many(DIGITS, 1, 4)
        ),
    ),
    "version": Format(
        r"v[0-9]+\.[0-9]+\.[0-9]+(-[a-z]+)?",
        LOWER + DIGITS + ".-+",
        lambda d: (
            "v"
            + ".".join(d.many(DIGITS, 1, 4) for _ in range(3))
            + d.any("", "-" + d.many(LOWER, 1, 5))
        ),
    ),
    "hexadecimal": Format(
        r"0x[0-9a-f]{2}(:[0-9a-f]{2})*",
        LOWER + DIGITS + ":-",
        lambda d: "0x" + ":".join(d.some(HEX, 2) for _ in d.times(1, 5)),
    ),
}

# These were kept back, and run only when the learner was done.
KEPT_BACK = {
    "path": Format(
        r"(/[a-z]+)+\.[a-z]{2,3}",
        LOWER + "/._-",
        lambda d: (
            "".join("/" + d.many(LOWER, 1, 4) for _ in d.times(1, 3))
            + f".{d.some(LOWER, 2, 3)}"
        ),
    ),
    "amount": Format(
        r"\$[1-9][0-9]{0,2}(_[0-9]{3})*\.[0-9]{2}",
        DIGITS + "$_.-+abcde",
        lambda d: (
            f"${d.rng.randint(1, 10 ** d.rng.randint(1, 3) - 1)}"
            + "".join("_" + d.some(DIGITS, 3) for _ in d.times(0, 2))
            + f".{d.some(DIGITS, 2)}"
        ),
    ),
    "duration": Format(
        r"P([0-9]+D)?T[0-9]+H([0-9]+M)?",
        DIGITS + "PDTHMSYW.-",
        lambda d: (
            "P"
            + d.any("", d.many(DIGITS, 1, 3) + "D")
            + f"T{d.many(DIGITS, 1, 3)}H"
            + d.any("", d.many(DIGITS, 1, 3) + "M")
        ),
    ),
}
