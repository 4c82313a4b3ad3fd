//! Arithmetic rules. Each step works out one linear function of the digits under the head and the
//! state, and divides it to get a digit and the next state. All small formulas are tried.

use std::collections::BTreeSet;
use std::fmt;

use super::corpus::{Corpus, Pair};
use crate::machine::BreadthFirst;
use crate::transducer::{Action, Cell, Frame, Rule, Transducer, Write};
use crate::word::{Alphabet, Symbol, Word};

/// The largest factor, divisor, modulus or added number.
const LARGEST: i32 = 99;
/// A formula is tried on so many pairs, and is dropped if a quarter of them are wrong.
const TRIAL_PAIRS: usize = 12;
/// The bits that say that a machine is arithmetic, and of which kind.
const KIND_BITS: f64 = 8.0;

/// What becomes of the quotient and the remainder.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Split {
    /// Writes the remainder and carries the quotient, which is written at the end.
    Carry,
    /// Writes the remainder and carries the quotient, which is dropped at the end.
    Wrap,
    /// Writes the quotient and keeps the remainder, as long division does.
    Divide,
    /// Writes the remainder, and keeps it.
    Running,
    /// Keeps the remainder, and writes it only at the end.
    Residue,
}

#[derive(Clone, Copy)]
struct Formula {
    /// The factors of the digit `a`, the digit `b`, their product, the state and 1.
    factors: [i32; 5],
    /// `None` stands for the digit `b`.
    divisor: Option<i32>,
    split: Split,
    start: i32,
    base: i32,
}

impl Formula {
    /// The digit to write, if any, and the next state. `None` where the formula has no value.
    fn step(&self, state: i32, [a, b]: [i32; 2]) -> Option<(Option<i32>, i32)> {
        let terms = [a, b, a * b, state, 1].into_iter().zip(self.factors);
        let total: i32 = terms.map(|(term, factor)| term * factor).sum();
        let divisor = self.divisor.unwrap_or(b);
        let (quotient, remainder) = (
            total.checked_div_euclid(divisor)?,
            total.rem_euclid(divisor),
        );
        let (digit, next) = match self.split {
            Split::Carry | Split::Wrap => (Some(remainder), quotient),
            Split::Divide => (Some(quotient), remainder),
            Split::Running => (Some(remainder), remainder),
            Split::Residue => (None, remainder),
        };
        (digit.is_none_or(|digit| digit < self.base)).then_some((digit, next))
    }

    /// The digits to write at the end, in writing order. `None` for a result below zero.
    fn last_digits(&self, state: i32) -> Option<Vec<i32>> {
        let higher = |rest: &i32| Some(rest / self.base).filter(|&rest| rest > 0);
        let low_first = std::iter::successors(Some(state), higher).map(|rest| rest % self.base);
        match self.split {
            Split::Carry if state < 0 => None,
            Split::Carry if state > 0 => Some(low_first.collect()),
            Split::Residue => Some(Vec::from_iter(low_first).into_iter().rev().collect()),
            _ => Some(Vec::new()),
        }
    }

    fn bits(&self, frame: &Frame) -> f64 {
        // A number is written with no leading zeros, unless a pair shows one.
        let high_side = match self.split {
            Split::Carry => Some(frame.reads_from.other()),
            Split::Divide => Some(frame.reads_from),
            Split::Wrap | Split::Running | Split::Residue => None,
        };
        let is_unusual = frame.trim.map(|(side, _)| side) != high_side;
        let divisor = self.divisor.filter(|&it| it != self.base).unwrap_or(0);
        let plain = |factor: i32| if factor == self.base { 2 } else { factor };
        let numbers = self
            .factors
            .map(plain)
            .into_iter()
            .chain([divisor, self.start]);
        let number_bits = |number: i32| 1.0 + 2.0 * f64::from(number.abs() + 1).log2();
        // Nor does it lose its last carry, unless a pair shows that.
        let wraps = self.split == Split::Wrap;
        let kind = KIND_BITS + f64::from(u8::from(is_unusual) + 2 * u8::from(wraps));
        kind + f64::from(self.base).log2() + numbers.map(number_bits).sum::<f64>()
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sum = String::new();
        for (name, factor) in ["a", "b", "a·b", "c", ""].into_iter().zip(self.factors) {
            let sign = if factor < 0 { "−" } else { "+" };
            match factor.abs() {
                0 => {}
                1 if !name.is_empty() => sum += &format!(" {sign} {name}"),
                size => sum += &format!(" {sign} {size}{name}"),
            }
        }
        let sum = sum.trim_start_matches(" +").trim_start();
        let by = self.divisor.map_or("b".to_owned(), |it| it.to_string());
        writeln!(f, "c starts at {}; at each digit, t = {sum}", self.start)?;
        match self.split {
            Split::Carry => write!(
                f,
                "write t mod {by}, c = t div {by}; at the end, write any c"
            ),
            Split::Wrap => write!(f, "write t mod {by}, c = t div {by}"),
            Split::Divide => write!(f, "write t div {by}, c = t mod {by}"),
            Split::Running => write!(f, "c = t mod {by}, write c"),
            Split::Residue => write!(f, "c = t mod {by}; at the end, write c"),
        }
    }
}

/// The formulas that are worth trying in `frame`.
fn formulas(frame: &Frame, base: i32) -> Vec<Formula> {
    let mut all = Vec::new();
    let mut add = |factors, divisor, start, splits: &[Split]| {
        all.extend(splits.iter().map(|&split| Formula {
            factors,
            divisor,
            split,
            start,
            base,
        }));
    };
    let (carries, residues) = (
        [Split::Carry, Split::Wrap],
        [Split::Running, Split::Residue],
    );
    if frame.operands.is_some() {
        for (a, b) in (-3..=3).flat_map(|a| (-3..=3).map(move |b| (a, b))) {
            (-1..=1).for_each(|start| add([a, b, 0, 1, 0], Some(base), start, &carries));
            add([a, b, 0, 0, 0], Some(base), 0, &[Split::Running]);
        }
        add([0, 0, 1, 1, 0], Some(base), 0, &carries);
        add(
            [1, 0, 0, base, 0],
            None,
            0,
            &[Split::Divide, Split::Residue],
        );
        return all;
    }
    for number in 1..=LARGEST {
        let starts = if number <= base { -3..=3 } else { 0..=0 };
        starts.for_each(|start| add([number, 0, 0, 1, 0], Some(base), start, &carries));
        for start in [number, -number] {
            add([1, 0, 0, 1, 0], Some(base), start, &carries);
        }
        let splits = [Split::Divide, Split::Running, Split::Residue];
        add([1, 0, 0, base, 0], Some(number + 1), 0, &splits);
    }
    // A complement, and with a start of 1 a negation.
    (0..=1).for_each(|start| add([-1, 0, 0, 1, base - 1], Some(base), start, &[Split::Wrap]));
    for modulus in 2..=base.max(10) {
        for (a, state) in (1..modulus).flat_map(|a| (-1..=2).map(move |state| (a, state))) {
            (0..=1).for_each(|it| add([a, 0, 0, state, it], Some(modulus), 0, &residues));
        }
    }
    all
}

/// The digits of one base among the symbols.
struct Digits {
    /// The corpus's symbols, and any digit that it lacks.
    symbols: Alphabet,
    of_value: Vec<Symbol>,
}

impl Digits {
    fn new(corpus: &Corpus, base: u32) -> Self {
        let mut symbols = corpus.symbols.clone();
        let is_upper = ('A'..='F').any(|letter| symbols.symbol(&letter.to_string()).is_some());
        let name = |value| match is_upper {
            true => format!("{value:X}"),
            false => format!("{value:x}"),
        };
        let symbol = |value| symbols.intern(&name(value)).expect("a valid symbol");
        let of_value = (0..base).map(symbol).collect();
        Self { symbols, of_value }
    }

    /// The digit of each operand in `cell`. One that has ended has 0.
    fn values(&self, frame: &Frame, cell: Cell) -> Option<[i32; 2]> {
        let value = |symbol| Some(self.of_value.iter().position(|&it| it == symbol)? as i32);
        let [a, b] = frame.symbols(cell).map(|it| it.map_or(Some(0), value));
        Some([a?, b?]).filter(|_| frame.can_show(cell))
    }

    fn spell(&self, values: impl IntoIterator<Item = i32>) -> impl Iterator<Item = Symbol> {
        values.into_iter().map(|it| self.of_value[it as usize])
    }

    fn answer(&self, formula: &Formula, frame: &Frame, columns: &[[i32; 2]]) -> Option<Word> {
        let (mut state, mut written) = (formula.start, Word::with_capacity(columns.len() + 2));
        for &column in columns {
            let (digit, next) = formula.step(state, column)?;
            written.extend(self.spell(digit));
            state = next;
        }
        written.extend(self.spell(formula.last_digits(state)?));
        frame.finish(&mut written);
        Some(written)
    }

    /// The transducer with a state for each value that the formula's state can take.
    fn transducer(&self, formula: &Formula, frame: Frame) -> Transducer {
        let mut search = BreadthFirst::new(formula.start);
        let mut states = Vec::new();
        while let Some(state) = search.pop() {
            let row = Vec::from_iter((0..=frame.end()).map(|cell| {
                let is_at_end = cell == frame.end();
                let (digits, next) = if is_at_end {
                    (formula.last_digits(state)?, state)
                } else {
                    let (digit, next) = formula.step(state, self.values(&frame, cell)?)?;
                    (Vec::from_iter(digit), next)
                };
                let writes = self.spell(digits).map(Write::Symbol).collect();
                Some(Action::in_one_pass(writes, search.number(next), is_at_end))
            }));
            states.push(Rule::all_of(&row));
        }
        let mut transducer = Transducer::new(self.symbols.clone(), frame, states);
        transducer.formula = Some(formula.to_string());
        transducer
    }
}

/// Ten, and the least bases that have the digits of the inputs, and of the answers too.
fn bases(corpus: &Corpus, pairs: &[&Pair]) -> impl Iterator<Item = u32> {
    let value = |&symbol: &Symbol| u32::from_str_radix(corpus.symbols.name(symbol), 16).ok();
    let least = |side: fn(&Pair) -> &Word| {
        let values = pairs.iter().flat_map(|pair| side(pair)).filter_map(value);
        values.max().map_or(2, |most| (most + 1).clamp(2, 16))
    };
    let (read, written) = (least(|pair| &pair.0), least(|pair| &pair.1));
    BTreeSet::from([read, read.max(written), if read > 10 { 16 } else { 10 }]).into_iter()
}

/// Hands `enter` each arithmetic transducer that does well on a few of `pairs`, with its bits.
pub(super) fn search(
    corpus: &Corpus,
    frames: &[Frame],
    pairs: &[&Pair],
    mut enter: impl FnMut(Transducer, f64),
) {
    let mut trial = Vec::from_iter(pairs.iter().copied().take(4 * TRIAL_PAIRS));
    // Short inputs rule out little, and very long ones take long.
    trial.sort_by_key(|(input, _)| input.len().abs_diff(12));
    trial.truncate(TRIAL_PAIRS);
    let mut found = Vec::new();
    let bases = Vec::from_iter(bases(corpus, &trial).map(|base| Digits::new(corpus, base)));
    for digits in &bases {
        let base = digits.of_value.len() as i32;
        for frame in frames.iter().filter(|it| it.reads_from == it.writes_from) {
            let read = trial.iter().filter_map(|(input, answer)| {
                let cells = frame.cells(input)?;
                let columns = cells[1..cells.len() - 1]
                    .iter()
                    .map(|&it| digits.values(frame, it));
                Some((columns.collect::<Option<Vec<_>>>()?, answer))
            });
            let read = Vec::from_iter(read);
            let Some(spare) = (trial.len() / 4).checked_sub(trial.len() - read.len()) else {
                continue;
            };
            for formula in formulas(frame, base) {
                let is_wrong = |(columns, answer): &&(Vec<_>, &Word)| {
                    digits.answer(&formula, frame, columns).as_ref() != Some(answer)
                };
                let wrong = read.iter().filter(is_wrong).take(spare + 1).count();
                if wrong <= spare {
                    found.push((wrong, formula.bits(frame), formula, frame, digits));
                }
            }
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for (_, bits, formula, &frame, digits) in found.into_iter().take(2 * TRIAL_PAIRS) {
        enter(digits.transducer(&formula, frame), bits);
    }
}
