//! What makes fresh pairs of any length.

use std::sync::Arc;

use rand::RngExt;

use crate::algorithms::Algorithm;
use crate::error::Result;
use crate::machine::{Kind, Machine, RandomWords};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::task::context_free::ContextFree;
use crate::task::text::{PromptFormat, TextExample};
use crate::tutor::{Problem, Split, Tutor};
use crate::word::{Alphabet, Symbol, Word};

/// Gives an example of a length. A style looks for one of the split that is named. Any other rule
/// ignores that, since only a model's tokens settle its inputs' splits.
pub(crate) type Draw<'a> = Box<dyn Fn(usize, Split, &mut Rng) -> Result<TextExample> + Sync + 'a>;

type Function = dyn Fn(usize, u64) -> Result<(String, String)> + Send + Sync;

/// A user's function of a length and a seed.
#[derive(Clone)]
pub(crate) struct PairGenerator(pub(crate) Arc<Function>);

impl std::fmt::Debug for PairGenerator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a generator")
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Rule {
    /// The answer is a word's label or, from a Mealy machine, all its outputs.
    Machine(Box<Machine>),
    /// The answer is a word's label.
    ContextFree(Arc<ContextFree>),
    Algorithm(&'static Algorithm),
    /// Only its answers are shown.
    Tutor(Box<Tutor>),
    /// Copy, reverse or add, with any working that the style writes.
    Style(PromptFormat),
    Generator(PairGenerator),
}

impl Rule {
    /// For lengths up to `longest`. `alpha` is the chance that a digit repeats the last.
    pub(crate) fn draw(&self, longest: usize, alpha: f64) -> Result<Draw<'_>> {
        Ok(match self {
            Self::Machine(machine) => {
                let words = RandomWords::new(machine, longest)?;
                Box::new(move |length, _, rng| {
                    Ok(example_of(machine, &words.draw_one(length, rng)))
                })
            }
            Self::ContextFree(language) => {
                let sampler = language.sampler(longest)?;
                sampler.check(&(0..=longest))?;
                Box::new(move |length, _, rng| {
                    let lengths = sampler.lengths(&(0..=longest)).iter();
                    let &length = lengths
                        .min_by_key(|it| it.abs_diff(length))
                        .unwrap_or(&length);
                    let index = rng.random::<u8>().into();
                    let (word, is_member) = sampler.word(index, &(length..=length), rng);
                    let input = language.alphabet().spell(&word);
                    Ok(TextExample::new(
                        input,
                        u8::from(is_member).to_string(),
                        length,
                    ))
                })
            }
            Self::Algorithm(algorithm) => {
                let [inputs, outputs] = [algorithm.inputs(), algorithm.outputs()];
                Box::new(move |length, _, rng| {
                    let input = algorithm.draw(length, rng);
                    let answer = algorithm.answer(&input).expect("a problem of this task");
                    Ok(TextExample::new(
                        inputs.spell(&input),
                        outputs.spell(&answer),
                        length,
                    ))
                })
            }
            Self::Tutor(tutor) => Box::new(move |length, _, rng| {
                Problem::check_length(length)?;
                let problem = [tutor.random(length..=length, alpha, Split::Any, rng)?];
                let answers = tutor.expected(&problem, &Progress::silent())?;
                let answer = (tutor.environment).spell_answer(&problem[0], &answers[0], " ");
                Ok(TextExample::new(
                    tutor.spell(&problem[0], " "),
                    answer,
                    length,
                ))
            }),
            Self::Style(format) => Box::new(move |length, split, rng| {
                Ok(format.write(format.draw(length, alpha, split, rng), rng))
            }),
            Self::Generator(generator) => Box::new(|length, _, rng| {
                let (input, answer) = (generator.0)(length, rng.random())?;
                Ok(TextExample::new(input, answer, length))
            }),
        })
    }

    /// The label of each prefix of `input`, the empty one first, if the answer is such a label.
    pub(crate) fn prefix_labels(&self, input: &[Symbol]) -> Option<Word> {
        match self {
            Self::Machine(machine) if machine.kind() != Kind::Mealy => Some(
                machine
                    .path(input)
                    .map(|it| machine.state_output(it))
                    .collect(),
            ),
            Self::ContextFree(language) => Some(language.labels(input)),
            _ => None,
        }
    }

    /// Whether its inputs are made of digits, and so depend on α.
    pub(crate) fn has_digits(&self) -> bool {
        matches!(self, Self::Tutor(_) | Self::Style(_))
    }

    /// The tokens of the inputs and of the answers, where they are known without drawing any.
    pub(crate) fn tokens(&self) -> Option<[Alphabet; 2]> {
        match self {
            Self::Machine(machine) => Some([machine.alphabet().clone(), machine.outputs().clone()]),
            Self::ContextFree(language) => Some([language.alphabet().clone(), Alphabet::binary()]),
            Self::Algorithm(algorithm) => Some([algorithm.inputs(), algorithm.outputs()]),
            Self::Style(format) => Some([format.vocabulary(), format.vocabulary()]),
            Self::Tutor(_) | Self::Generator(_) => None,
        }
    }

    /// Whether some inputs are kept from training. A language's are not, since a length may have
    /// just one accepted word.
    pub(crate) fn is_split(&self) -> bool {
        !matches!(self, Self::Machine(_) | Self::ContextFree(_))
    }
}

/// A word with the machine's answer to it.
fn example_of(machine: &Machine, word: &[Symbol]) -> TextExample {
    TextExample::new(
        machine.alphabet().spell(word),
        machine.answer(word),
        word.len(),
    )
}
