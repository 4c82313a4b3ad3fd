"""Context-free languages, and labelled words of them, made without nerode."""

import functools
import random
from collections.abc import Callable

from labelled_words import Words, edited

LONGEST = 500


class Grammar:
    """Rules such as `S: aSb ab`. Capitals are nonterminals, and `_` is the empty word.

    Only the peer that needs them is told `brackets`: the opening and the closing ones.
    """

    def __init__(
        self,
        rules: str,
        brackets: str = " ",
        accepts: Callable[[str], bool] | None = None,
    ) -> None:
        self.rules = {
            rule[0]: rule[2:].replace("_", "").split(" ")[1:]
            for rule in rules.split("; ")
        }
        self.symbols = "".join(
            sorted({s for bodies in self.rules.values() for b in bodies for s in b})
        ).translate(dict.fromkeys(map(ord, self.rules)))
        self.opening, self.closing = brackets.split(" ")
        self.accepts = accepts or self.parses
        # For each nonterminal, a bit for each length that it can have.
        self.lengths = dict.fromkeys(self.rules, 0)
        while self.lengths != (longer := self.grown()):
            self.lengths = longer
        self.known = functools.cache(self.lengths_of)
        # The bits of a body's lengths, in the opposite order.
        self.mirrored = functools.cache(
            lambda body: int(f"{self.known(body):0{LONGEST + 1}b}"[::-1], 2)
        )

    def grown(self) -> dict[str, int]:
        return {
            head: functools.reduce(int.__or__, map(self.lengths_of, bodies))
            for head, bodies in self.rules.items()
        }

    def lengths_of(self, body: str) -> int:
        sums = 1
        for symbol in body:
            few, many = sorted([sums, self.lengths.get(symbol, 2)], key=int.bit_count)
            sums = 0
            while few:
                sums |= many * (few & -few)
                few &= few - 1
            sums &= (2 << LONGEST) - 1
        return sums

    def parses(self, word: str) -> bool:
        """Follows every leftmost derivation at once. No rule is left-recursive."""
        stacks = {"S$"}
        for symbol in word + "$":
            due, stacks = list(stacks), set()
            while due:
                stack = due.pop()
                if stack[:1] in self.rules:
                    due += [body + stack[1:] for body in self.rules[stack[0]]]
                elif stack[:1] == symbol:
                    stacks.add(stack[1:])
        return "" in stacks

    def draw(self, length: int, rng: random.Random) -> str:
        """A word of this length. One in three nests as deep as it nearly can."""
        greed, word, due = rng.choice([0, 0, 0.9]), "", [("S", length)]
        while due:
            body, left = due.pop()
            if not body:
                continue
            if body[0] not in self.rules:
                word += body[0]
                due.append((body[1:], left - 1))
                continue
            parts = self.lengths[body[0]] & self.mirrored(body[1:]) >> LONGEST - left
            if rng.random() >= greed:
                least = (parts & -parts).bit_length()
                parts &= (1 << rng.randint(least, parts.bit_length())) - 1
            part = parts.bit_length() - 1
            bodies = [b for b in self.rules[body[0]] if self.known(b) >> part & 1]
            due += [(body[1:], left - part), (rng.choice(bodies), part)]
        return word

    def damaged(self, word: str, rng: random.Random) -> str:
        """The word after one edit, or with up to four symbols cut or doubled."""
        if rng.random() < 0.5:
            return edited(word, self.symbols, rng)
        at, size = rng.randrange(len(word)), rng.randint(1, 4)
        return word[:at] + word[at : at + size] * rng.choice([0, 2]) + word[at + size :]

    def sample(self, count: int, shortest: int, longest: int, seed: int) -> Words:
        """Half are accepted. Four in five of the others are near misses."""
        rng, words = random.Random(seed), Words()
        lengths = [n for n in range(shortest, longest + 1) if self.known("S") >> n & 1]
        for number in range(count):
            word = self.draw(rng.choice(lengths), rng)
            assert self.accepts(word), word
            if number % 10 == 9:
                word = "".join(rng.choices(self.symbols, k=len(word)))
            while number % 2 and (not 0 < len(word) <= longest or self.accepts(word)):
                word = self.damaged(word or self.symbols, rng)[: longest + 1]
            words.append((word, number % 2 == 0))
        return words


def dyck(opening: str, closing: str, others: tuple[str, ...] = ()) -> Grammar:
    pairs = [f"{a}S{b}S" for a, b in zip(opening, closing, strict=True)]
    bodies = " ".join(pairs + [f"{other}S" for other in others])
    return Grammar(f"S: {bodies} _", f"{opening} {closing}")


# The learner was tuned on these. The last ten are AALpy's examples.
TUNED = {
    "aⁿbⁿ": Grammar("S: aSb ab", "a b"),
    "aⁿb²ⁿ": Grammar("S: aSbb abb"),
    "aⁿbᵐcⁿ⁺ᵐ": Grammar("S: aSc aTc; T: bTc bc", "ab c"),
    "Dyck-1": dyck("(", ")"),
    "Dyck-2": dyck("([", ")]"),
    "Dyck-4": dyck("([{<", ")]}>"),
    "w # reverse(w)": Grammar("S: aSa bSb #"),
    "more 1s than 0s": Grammar(
        "S: B1B B1S; B: _ 0B1B 1B0B",
        accepts=lambda word: word.count("1") > word.count("0"),
    ),
    "nested tags": Grammar("S: <a>C</a> <b>C</b>; C: _ xC SC"),
    "JSON": Grammar("S: n s [] [SL {} {s:SM; L: ] ,SL; M: } ,s:SM", "[{ ]}"),
    "(a|b)ⁿ(c|d)ⁿ": Grammar("S: OSC OC; O: a b; C: c d", "ab cd"),
    "(ab)ⁿ(cd)ⁿ": Grammar("S: abScd abcd", "ab cd"),
    "(ab|cd)ⁿ(ef|gh)ⁿ": Grammar("S: OSC OC; O: ab cd; C: ef gh", "abcd efgh"),
    "Dyck-3": dyck("([{", ")]}"),
    "one nest of two brackets": Grammar("S: (S) [S] () []", "([ )]"),
    "Dyck-1 with letters": dyck("(", ")", ("a", "b", "c")),
    "Dyck-2 with letters": dyck("([", ")]", ("a", "b", "c")),
    "Dyck-1 with abc and d": dyck("(", ")", ("abc", "d")),
    "an odd nest": Grammar("S: ((S)) ()", "( )"),
    "brackets opened in twos": Grammar("S: ((S)S)S _", "( )"),
}

# These were written before any tuning, and run only when the learner was done.
KEPT_BACK = {
    "sums and products": Grammar("S: FR; R: _ +FR *FR; F: x y (S)", "( )"),
    "prefix notation": Grammar("S: x y -S +SS"),
    "aⁿbⁿcᵐdᵐ": Grammar("S: AC; A: aAb ab; C: cCd cd", "ac bd"),
    "a²ⁿbⁿ, or fewer b": Grammar("S: aaSb aaS aa"),
    "blocks": Grammar("S: sS icSES wcSeS _; E: e lSe", "iw e"),
}
