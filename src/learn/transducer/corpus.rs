//! The pairs to learn from, and the frames in which they can be read.

use crate::transducer::{Cell, Frame, Operands, Side};
use crate::word::{Alphabet, Symbol, Word};

/// One pair in so many may be wrong.
pub(super) const PAIRS_FOR_A_WRONG_ONE: usize = 10;

/// An input and its answer.
pub(super) type Pair = (Word, Word);

/// A pair as a transducer meets it.
pub(super) struct Example {
    /// The input in reading order, between its end marks.
    pub(super) cells: Vec<Cell>,
    /// The answer in writing order.
    pub(super) answer: Word,
}

pub(super) struct Corpus {
    /// The symbols of the inputs, and then those that only answers have.
    pub(super) symbols: Alphabet,
    /// The number of input symbols.
    pub(super) inputs: u32,
    pub(super) pairs: Vec<Pair>,
    /// The bits that it takes to name one symbol of an answer.
    pub(super) symbol_bits: f64,
}

impl Corpus {
    pub(super) fn new<'a>(
        inputs: &Alphabet,
        outputs: &Alphabet,
        pairs: impl Iterator<Item = (&'a [Symbol], &'a [Symbol])>,
    ) -> Self {
        let symbols = inputs.union(outputs);
        let shared = outputs
            .names()
            .iter()
            .filter_map(|name| symbols.symbol(name));
        let shared = Vec::from_iter(shared);
        let renamed = |answer: &[Symbol]| answer.iter().map(|&it| shared[it as usize]).collect();
        Self {
            pairs: Vec::from_iter(pairs.map(|(input, answer)| (input.to_vec(), renamed(answer)))),
            inputs: inputs.len() as u32,
            symbol_bits: (outputs.len() as f64 + 1.0).log2(),
            symbols,
        }
    }

    /// The bits that it takes to write `answer` down with no machine.
    pub(super) fn answer_bits(&self, answer: &[Symbol]) -> f64 {
        (answer.len() + 1) as f64 * self.symbol_bits
    }

    /// Whether `holds` is true of all pairs but those that may be wrong.
    pub(super) fn mostly(&self, holds: impl Fn(&Pair) -> bool) -> bool {
        let mut exceptions = self.pairs.iter().filter(|pair| !holds(pair));
        (exceptions.nth(self.pairs.len() / PAIRS_FOR_A_WRONG_ONE)).is_none()
    }

    /// The symbols that nearly every input has exactly once.
    pub(super) fn separators(&self) -> Vec<Symbol> {
        let mut symbols = Vec::from_iter(self.pairs.iter().take(5).flat_map(|it| it.0.clone()));
        symbols.sort_unstable();
        symbols.dedup();
        symbols.retain(|&symbol| self.mostly(|(input, _)| occurs_once(symbol, input)));
        symbols
    }

    /// The frames that read the whole input and trim nothing.
    pub(super) fn plain_frames(&self) -> [Frame; 4] {
        use Side::{Left, Right};
        let sides = [(Left, Left), (Right, Right), (Right, Left), (Left, Right)];
        sides.map(|(reads_from, writes_from)| Frame {
            inputs: self.inputs,
            operands: None,
            reads_from,
            writes_from,
            trim: None,
        })
    }

    /// Every frame that suits the pairs.
    pub(super) fn frames(&self) -> Vec<Frame> {
        let mut layouts = vec![None];
        if self.inputs <= Operands::MOST_SYMBOLS {
            for sign in self.separators() {
                layouts.extend([false, true].map(|repeats| Some(Operands { sign, repeats })));
            }
        }
        let mut trims = vec![None];
        if let Some(zero) = self.symbols.symbol("0") {
            let lacks_zeros = |&side: &Side| {
                self.mostly(|(_, answer)| match (side, &answer[..]) {
                    (Side::Left, [outer, _, ..]) | (Side::Right, [.., _, outer]) => *outer != zero,
                    _ => true,
                })
            };
            let sides = Side::BOTH.into_iter().filter(lacks_zeros);
            trims.extend(sides.map(|side| Some((side, zero))));
        }
        let mut frames = Vec::new();
        for operands in layouts {
            let plain = self.plain_frames().map(|it| Frame { operands, ..it });
            if self.mostly(|(input, _)| plain[0].cells(input).is_some()) {
                frames.extend(
                    trims
                        .iter()
                        .flat_map(|&trim| plain.map(|it| Frame { trim, ..it })),
                );
            }
        }
        frames
    }
}

pub(super) fn occurs_once(symbol: Symbol, word: &[Symbol]) -> bool {
    word.iter().filter(|&&other| other == symbol).count() == 1
}

/// The pairs that `frame` can read. If it trims, an answer is padded to the length of its input.
pub(super) fn examples(frame: &Frame, pairs: &[&Pair]) -> Vec<Example> {
    let example = |(input, answer): &Pair| {
        let (cells, mut answer) = (frame.cells(input)?, answer.clone());
        if let Some((side, zero)) = frame.trim {
            let padding = (cells.len() - 2).saturating_sub(answer.len());
            let place = if side == Side::Left { 0 } else { answer.len() };
            answer.splice(place..place, vec![zero; padding]);
        }
        frame.writes_from.orient(&mut answer);
        Some(Example { cells, answer })
    };
    pairs.iter().copied().filter_map(example).collect()
}
