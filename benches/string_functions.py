"""The functions of benches/functions.py: how each draws an input, and its answer."""

import re
import string
from collections.abc import Callable
from itertools import accumulate, groupby
from random import Random

Draw = Callable[[Random, int], str]
Function = tuple[Draw, Callable[[str], str]]

LETTERS = string.ascii_lowercase
DIGITS = string.digits


def over(symbols: str) -> Draw:
    return lambda random, length: "".join(random.choices(symbols, k=length))


def number(base: int) -> Draw:
    """A number with no leading zero."""

    def draw(random: Random, length: int) -> str:
        first = random.choice(DIGITS[length > 1 : base])
        return first + over(DIGITS[:base])(random, length - 1)

    return draw


def written(value: int, base: int) -> str:
    digits = ""
    while value or not digits:
        value, digit = divmod(value, base)
        digits = DIGITS[digit] + digits
    return digits


def runs(symbols: str) -> Draw:
    """Each symbol repeats the one before it three times in ten."""

    def draw(random: Random, length: int) -> str:
        word = random.choice(symbols)
        while len(word) < length:
            word += word[-1] if random.random() < 0.3 else random.choice(symbols)
        return word

    return draw


def ending_in(*endings: str) -> Draw:
    """Random letters, of which half end in one of `endings`. A V there is any vowel."""

    def draw(random: Random, length: int) -> str:
        ending = random.choice(endings) if random.random() < 0.5 else ""
        ending = ending.replace("V", random.choice("aeiou"))
        return over(LETTERS)(random, max(length - len(ending), 1)) + ending

    return draw


def parted(draw: Draw, sign: str) -> Draw:
    def both(random: Random, length: int) -> str:
        first = random.randint(1, max(length - 2, 1))
        return draw(random, first) + sign + draw(random, max(length - 1 - first, 1))

    return both


def plural(word: str) -> str:
    if re.search("(s|x|z|ch|sh)$", word):
        return word + "es"
    return re.sub("(?<=[^aeiou])y$", "ie", word) + "s"


def past_tense(word: str) -> str:
    return re.sub("(?<=[^aeiou])y$", "i", word).removesuffix("e") + "ed"


def operands(base: int, sign: str) -> Function:
    """A sum or a difference. The larger number of a difference comes first."""

    def draw(random: Random, length: int) -> str:
        both = [number(base)(random, it) for it in (length, random.randint(1, length))]
        random.shuffle(both)
        if sign == "-":
            both.sort(key=lambda it: int(it, base), reverse=True)
        return sign.join(both)

    def answer(problem: str) -> str:
        a, b = (int(it, base) for it in problem.split(sign))
        return written(a + b if sign == "+" else a - b, base)

    return draw, answer


def by_a_digit(sign: str) -> Function:
    def answer(problem: str) -> str:
        a, b = map(int, problem.split(sign))
        return str(a * b if sign == "*" else a // b)

    return lambda r, n: number(10)(r, n) + sign + r.choice(DIGITS[1:]), answer


def times(factor: int) -> Function:
    return number(10), lambda it: str(int(it) * factor)


def divided(divisor: int) -> Function:
    return number(10), lambda it: str(int(it) // divisor)


def running_sum(modulus: int) -> Function:
    def answer(digits: str) -> str:
        return "".join(str(it % modulus) for it in accumulate(map(int, digits)))

    return over(DIGITS[:modulus]), answer


def low_first_sum(problem: str) -> str:
    return f"{sum(int(it[::-1], 2) for it in problem.split('+')):b}"[::-1]


def stack_and_actions(random: Random, length: int) -> str:
    height = random.randint(1, max(length - 1, 1))
    actions = random.choices(["pop", "push0", "push1"], k=length - height)
    return " ".join(random.choices("01", k=height) + actions)


def final_stack(problem: str) -> str:
    stack = ""
    for token in problem.split():
        stack = stack[1:] if token == "pop" else token[-1] + stack
    return stack


def with_comments(random: Random, length: int) -> str:
    return over(LETTERS + "####;;;;")(random, length)


MAIN: dict[str, Function] = {
    "binary increment": (number(2), lambda it: f"{int(it, 2) + 1:b}"),
    "times 3": times(3),
    "repeated letters removed": (
        runs(LETTERS),
        lambda it: re.sub(r"(.)\1+", r"\1", it),
    ),
    "plural": (ending_in("s", "x", "z", "ch", "sh", "h", "y", "Vy"), plural),
    "past tense": (ending_in("e", "y", "Vy"), past_tense),
    "upper case": (over(LETTERS), str.upper),
    "quotes escaped": (
        over(LETTERS + "'''\\\\"),
        lambda it: re.sub(r"(['\\])", r"\\\1", it),
    ),
    "comments stripped": (with_comments, lambda it: re.sub("#[^;]*", "", it)),
    "sum, base 2": operands(2, "+"),
    "sum, base 10": operands(10, "+"),
    "difference, base 10": operands(10, "-"),
    "running sum mod 3": running_sum(3),
    "running sum mod 8": running_sum(8),
    "divided by 3": divided(3),
    "divided by 7": divided(7),
    "reverse": (over(LETTERS), lambda it: it[::-1]),
    "duplicate": (over(LETTERS), lambda it: it + it),
    "odds first": (over(LETTERS), lambda it: it[::2] + it[1::2]),
    "fields swapped": (
        parted(over(LETTERS), ":"),
        lambda it: ":".join(it.split(":")[::-1]),
    ),
    "bucket sort": (over("01234"), lambda it: "".join(sorted(it))),
    "binary addition, low bit first": (parted(over("01"), "+"), low_first_sum),
    "stack manipulation": (stack_and_actions, final_stack),
}

ARITHMETIC: dict[str, Function] = {
    **{f"sum, base {base}": operands(base, "+") for base in range(2, 11)},
    **{f"difference, base {base}": operands(base, "-") for base in range(2, 11)},
    **{f"times {factor}": times(factor) for factor in range(2, 10)},
    **{f"divided by {divisor}": divided(divisor) for divisor in range(2, 10)},
    "times a given digit": by_a_digit("*"),
    "divided by a given digit": by_a_digit("/"),
    **{f"running sum mod {modulus}": running_sum(modulus) for modulus in range(3, 9)},
}


def run_lengths(word: str) -> str:
    return "".join(f"{letter}{len(list(run))}" for letter, run in groupby(word))


def product(problem: str) -> str:
    a, b = problem.split("*")
    return str(int(a) * int(b))


# No finite machine computes these.
IMPOSSIBLE: dict[str, Function] = {
    "run-length encoding, 2 letters": (over("ab"), run_lengths),
    "run-length encoding, 3 letters": (over("abc"), run_lengths),
    "run-length encoding, 26 letters": (runs(LETTERS), run_lengths),
    "first half": (over("abcd"), lambda it: it[: (len(it) + 1) // 2]),
    "product": (parted(number(10), "*"), product),
    "square": (number(10), lambda it: str(int(it) ** 2)),
}


def vigenere(word: str) -> str:
    shifted = (LETTERS.index(it) + (1, 4, 6)[at % 3] for at, it in enumerate(word))
    return "".join(LETTERS[it % 8] for it in shifted)


def exclusive_or(problem: str) -> str:
    a, b = problem.split("^")
    return f"{int(a, 2) ^ int(b, 2):b}"


WORDS = over(LETTERS + "_____")

# These were chosen before the learner was written, and first run when it was done.
KEPT_BACK: dict[str, Function] = {
    "Gray code": (number(2), lambda it: f"{int(it, 2) ^ int(it, 2) >> 1:b}"),
    "two's complement": (
        over("01"),
        lambda it: f"{-int(it, 2) % 2 ** len(it):0{len(it)}b}",
    ),
    "hexadecimal to bits": (
        over(DIGITS + "abcdef"),
        lambda it: f"{int(it, 16):0{4 * len(it)}b}",
    ),
    "title case": (WORDS, str.title),
    "camel case": (
        WORDS,
        lambda it: re.sub("_+(.?)", lambda found: found[1].upper(), it),
    ),
    "thousands separators": (number(10), lambda it: f"{int(it):_}"),
    "reverse complement": (
        over("ACGT"),
        lambda it: it[::-1].translate(str.maketrans("ACGT", "TGCA")),
    ),
    "first letter last": (over(LETTERS), lambda it: it[1:] + it[0]),
    "mirrored": (over(LETTERS), lambda it: it + it[::-1]),
    "each word reversed": (
        WORDS,
        lambda it: "_".join(word[::-1] for word in it.split("_")),
    ),
    "plus 7": (number(10), lambda it: str(int(it) + 7)),
    "exclusive or": (parted(number(2), "^"), exclusive_or),
    "neighbours swapped": (over(LETTERS), lambda it: re.sub("(.)(.)", r"\2\1", it)),
    "Vigenère cipher": (over(LETTERS[:8]), vigenere),
}


def pairs(
    function: Function, count: int, lengths: range, seed: str
) -> list[tuple[str, str]]:
    draw, answer = function
    random = Random(seed)
    inputs = [draw(random, random.choice(lengths)) for _ in range(count)]
    return [(it, answer(it)) for it in inputs]


def with_typos(
    rows: list[tuple[str, str]], share: float, seed: str
) -> list[tuple[str, str]]:
    """In a share of the answers, one symbol is replaced, dropped or added."""
    random = Random(seed)
    symbols = sorted({symbol for _, answer in rows for symbol in answer})
    rows = list(rows)
    for index in random.sample(range(len(rows)), round(share * len(rows))):
        problem, answer = rows[index]
        while rows[index][1] == answer:
            at = random.randint(0, len(answer))
            put, skipped = random.choice([(1, 1), (0, 1), (1, 0)])
            rows[index] = (
                problem,
                answer[:at] + put * random.choice(symbols) + answer[at + skipped :],
            )
    return rows
