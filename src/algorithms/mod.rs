//! The eleven tasks of Delétang et al. (2023) that no finite machine does: a generator of inputs
//! and a reference function for each, written from their definitions. No tape is involved.

mod binary;
mod choices;
mod expressions;
mod strings;
#[cfg(test)]
mod tests;

use choices::{Choices, Tokens};

use crate::random::Rng;
use crate::word::{Alphabet, Symbol, Word};

const BITS: &str = "0 1";
const RESIDUES: &str = "0 1 2 3 4";

#[derive(Debug)]
pub(crate) struct Algorithm {
    pub(crate) name: &'static str,
    /// The length of the shortest input.
    pub(crate) shortest: usize,
    /// Whether inputs of one length have answers of several. The benchmark then ends each answer
    /// with a mark, which is scored too.
    pub(crate) varies: bool,
    inputs: &'static str,
    outputs: &'static str,
    generator: fn(usize, &mut dyn Choices) -> Tokens,
    reference: fn(&[&'static str]) -> Option<Tokens>,
}

pub(crate) static ALGORITHMS: [Algorithm; 11] = [
    Algorithm {
        name: "deletang-stack-manipulation",
        shortest: 1,
        varies: true,
        inputs: "0 1 pop push0 push1",
        outputs: BITS,
        generator: strings::stack_and_actions,
        reference: strings::final_stack,
    },
    Algorithm {
        name: "deletang-reverse",
        shortest: 1,
        varies: false,
        inputs: BITS,
        outputs: BITS,
        generator: strings::bits,
        reference: strings::reverse,
    },
    Algorithm {
        name: "deletang-brackets",
        shortest: 1,
        varies: false,
        inputs: "0 1 2 3 4 + - * ( )",
        outputs: RESIDUES,
        generator: expressions::expression,
        reference: expressions::evaluate,
    },
    Algorithm {
        name: "deletang-solve-equation",
        shortest: 3,
        varies: false,
        inputs: "0 1 2 3 4 + - ( ) x =",
        outputs: RESIDUES,
        generator: expressions::equation,
        reference: expressions::solve,
    },
    Algorithm {
        name: "deletang-duplicate",
        shortest: 1,
        varies: false,
        inputs: BITS,
        outputs: BITS,
        generator: strings::bits,
        reference: strings::duplicate,
    },
    Algorithm {
        name: "deletang-missing-duplicate",
        shortest: 2,
        varies: false,
        inputs: "0 1 x pad",
        outputs: BITS,
        generator: strings::copies_with_gap,
        reference: strings::hidden_bit,
    },
    Algorithm {
        name: "deletang-odds-first",
        shortest: 1,
        varies: false,
        inputs: BITS,
        outputs: BITS,
        generator: strings::bits,
        reference: strings::odds_first,
    },
    Algorithm {
        name: "deletang-binary-addition",
        shortest: 3,
        varies: true,
        inputs: "0 1 +",
        outputs: BITS,
        generator: |length, choices| binary::operands("+", length, choices),
        reference: binary::sum,
    },
    Algorithm {
        name: "deletang-binary-multiplication",
        shortest: 3,
        varies: true,
        inputs: "0 1 *",
        outputs: BITS,
        generator: |length, choices| binary::operands("*", length, choices),
        reference: binary::product,
    },
    Algorithm {
        name: "deletang-square-root",
        shortest: 1,
        varies: false,
        inputs: BITS,
        outputs: BITS,
        generator: |length, choices| choices.number(length),
        reference: binary::square_root,
    },
    Algorithm {
        name: "deletang-bucket-sort",
        shortest: 1,
        varies: false,
        inputs: RESIDUES,
        outputs: RESIDUES,
        generator: |length, choices| choices.several(&expressions::DIGITS, length),
        reference: strings::sort,
    },
];

impl Algorithm {
    /// Letter case does not matter.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        let is_meant = |algorithm: &&Self| algorithm.name.eq_ignore_ascii_case(name);
        ALGORITHMS.iter().find(is_meant)
    }

    pub(crate) fn inputs(&self) -> Alphabet {
        Alphabet::new(self.inputs.split(' ')).expect("distinct symbols")
    }

    pub(crate) fn outputs(&self) -> Alphabet {
        Alphabet::new(self.outputs.split(' ')).expect("distinct symbols")
    }

    /// An input of `length` symbols, or of the fewest that the task allows.
    pub(crate) fn draw(&self, length: usize, rng: &mut Rng) -> Word {
        word(
            self.inputs,
            &(self.generator)(length.max(self.shortest), rng),
        )
    }

    /// Every input of `length` symbols, even those with a number that is zero, which
    /// [`Self::draw`] leaves out.
    #[cfg(test)]
    pub(crate) fn every(&self, length: usize) -> impl Iterator<Item = Word> {
        let mut odometer = (length >= self.shortest).then(choices::Odometer::default);
        std::iter::from_fn(move || {
            let input = (self.generator)(length, odometer.as_mut()?);
            odometer = odometer.take()?.turned();
            Some(word(self.inputs, &input))
        })
    }

    /// The right answer, or `None` if `input` is not a problem of this task.
    pub(crate) fn answer(&self, input: &[Symbol]) -> Option<Word> {
        let names = Vec::from_iter(self.inputs.split(' '));
        let tokens = input
            .iter()
            .map(|&symbol| names.get(symbol as usize).copied());
        let tokens: Tokens = tokens.collect::<Option<_>>()?;
        if tokens.len() < self.shortest {
            return None;
        }
        Some(word(self.outputs, &(self.reference)(&tokens)?))
    }
}

fn word(alphabet: &str, tokens: &[&str]) -> Word {
    let names = Vec::from_iter(alphabet.split(' '));
    let symbol = |token| names.iter().position(|name| name == token);
    let symbols = tokens
        .iter()
        .map(|token| symbol(token).expect("a symbol of the task"));
    symbols.map(|symbol| symbol as Symbol).collect()
}
