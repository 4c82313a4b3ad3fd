//! What makes fresh pairs of any length.

use std::sync::Arc;

use rand::RngExt;

use crate::algorithms::Algorithm;
use crate::error::Result;
use crate::machine::{Machine, RandomWords};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::tutor::{Problem, Split, Tutor};
use crate::word::Alphabet;

/// Gives an input of this length and its answer, as text.
pub(crate) type Draw<'a> = Box<dyn Fn(usize, &mut Rng) -> Result<(String, String)> + Sync + 'a>;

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
    Algorithm(&'static Algorithm),
    /// Only its answers are shown.
    Tutor(Box<Tutor>),
    Generator(PairGenerator),
}

impl Rule {
    /// For lengths up to `longest`. `alpha` is the chance that a digit repeats the last.
    pub(crate) fn draw(&self, longest: usize, alpha: f64) -> Result<Draw<'_>> {
        Ok(match self {
            Self::Machine(machine) => {
                let words = RandomWords::new(machine, longest)?;
                Box::new(move |length, rng| {
                    let word = words.draw_one(length, rng);
                    Ok((machine.alphabet().spell(&word), machine.answer(&word)))
                })
            }
            Self::Algorithm(algorithm) => {
                let [inputs, outputs] = [algorithm.inputs(), algorithm.outputs()];
                Box::new(move |length, rng| {
                    let input = algorithm.draw(length, rng);
                    let answer = algorithm.answer(&input).expect("a problem of this task");
                    Ok((inputs.spell(&input), outputs.spell(&answer)))
                })
            }
            Self::Tutor(tutor) => Box::new(move |length, rng| {
                Problem::check_length(length)?;
                let problem = [tutor.random(length..=length, alpha, Split::Any, rng)?];
                let answers = tutor.expected(&problem, &Progress::silent())?;
                let answer = (tutor.environment).spell_answer(&problem[0], &answers[0], " ");
                Ok((tutor.spell(&problem[0], " "), answer))
            }),
            Self::Generator(generator) => {
                Box::new(|length, rng| (generator.0)(length, rng.random()))
            }
        })
    }

    /// The tokens of the inputs and of the answers, where they are known without drawing any.
    pub(crate) fn tokens(&self) -> Option<[Alphabet; 2]> {
        match self {
            Self::Machine(machine) => Some([machine.alphabet().clone(), machine.outputs().clone()]),
            Self::Algorithm(algorithm) => Some([algorithm.inputs(), algorithm.outputs()]),
            Self::Tutor(_) | Self::Generator(_) => None,
        }
    }

    /// Whether some inputs are kept from training. A machine's are not, since a length may have
    /// just one accepted word.
    pub(crate) fn is_split(&self) -> bool {
        !matches!(self, Self::Machine(_))
    }
}
