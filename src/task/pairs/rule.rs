//! What makes fresh pairs of any length.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::algorithms::Algorithm;
use crate::error::Result;
use crate::machine::{Kind, Machine, NO_OUTPUT, Sampler, State};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::tutor::{Problem, Split, Tutor};
use crate::word::{Alphabet, Symbol, Word};

/// The kinds of word in a balanced set: of either label, and a near miss or not.
const KINDS_OF_WORD: usize = 4;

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
            Self::Machine(machine) => of_machine(machine, longest)?,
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

fn of_machine(machine: &Machine, longest: usize) -> Result<Draw<'_>> {
    let pair = |word: Word| Ok((machine.alphabet().spell(&word), machine.answer(&word)));
    if machine.kind() == Kind::Dfa {
        let sampler = Sampler::new(machine, longest)?;
        return Ok(Box::new(move |length, rng| {
            let kinds = rng.random_range(1..=KINDS_OF_WORD);
            let last = sampler.balanced(kinds, length..=length, rng).last();
            pair(last.unwrap_or_default())
        }));
    }
    let silence = machine.outputs().symbol(NO_OUTPUT);
    let is_silent = move |state, input| Some(machine.step_output(state, input)) == silence;
    let symbols = || machine.alphabet().symbols();
    let is_dead = |state: State| {
        symbols().all(|input| machine.next(state, input) == state && is_silent(state, input))
    };
    let moves = |state| {
        let is_open =
            |&input: &Symbol| !(is_silent(state, input) && is_dead(machine.next(state, input)));
        symbols().filter(is_open).collect()
    };
    let moves: Vec<Word> = machine.states().map(moves).collect();
    // The walk is cut where it last had an output, so that `1 + 2 *` becomes `1 + 2`.
    Ok(Box::new(move |length, rng| {
        let mut state = machine.start();
        let mut word = Word::new();
        let mut answered = None;
        while word.len() < length
            && let Some(&input) = moves[state as usize].choose(rng)
        {
            word.push(input);
            if !is_silent(state, input) {
                answered = Some(word.len());
            }
            state = machine.next(state, input);
        }
        word.truncate(answered.unwrap_or(length));
        pair(word)
    }))
}
