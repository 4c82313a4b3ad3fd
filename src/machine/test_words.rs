//! Random words of a machine, on which to train a model or to test it.

use std::ops::RangeInclusive;

use petgraph::algo::tarjan_scc;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Kind, Machine, NO_OUTPUT, Sampler, State};
use crate::error::Result;
use crate::random::Rng;
use crate::word::{Symbol, Word};

/// The inputs that a state allows, by whether they leave its strongly connected component.
struct Moves {
    staying: Vec<Symbol>,
    leaving: Vec<Symbol>,
}

/// The kinds of word in a balanced set: of either label, and a near miss or not.
const KINDS_OF_WORD: usize = 4;

/// Draws a task's words, as a benchmark would pose them.
///
/// A DFA's are balanced between its labels, and half are near misses. Any other machine's are
/// random walks that are *well formed*: they never enter a sink that has no output, and they end
/// at an output. So `1 + 2 *` becomes `1 + 2`, which is shorter than was asked for.
pub(crate) struct RandomWords<'a> {
    machine: &'a Machine,
    /// For a DFA.
    sampler: Option<Sampler<'a>>,
    /// For any other machine, the inputs by which a walk may go on from each state.
    moves: Vec<Moves>,
    silence: Option<Symbol>,
}

impl<'a> RandomWords<'a> {
    /// For words of up to `longest` symbols.
    pub(crate) fn new(machine: &'a Machine, longest: usize) -> Result<Self> {
        let silence = machine.outputs.symbol(NO_OUTPUT);
        let mut words = Self {
            machine,
            sampler: None,
            moves: Vec::new(),
            silence,
        };
        if machine.kind == Kind::Dfa {
            words.sampler = Some(Sampler::new(machine, longest)?);
        } else {
            let is_sink = Vec::from_iter(machine.states().map(|state| machine.is_sink(state)));
            words.moves = machine.moves_by_component(|state, input| {
                Some(machine.step_output(state, input)) != silence
                    || !is_sink[machine.next(state, input) as usize]
            });
        }
        Ok(words)
    }

    /// `count` words, whose lengths are uniform within `lengths`.
    pub(crate) fn draw(
        &self,
        count: usize,
        lengths: RangeInclusive<usize>,
        rng: &mut Rng,
    ) -> Vec<Word> {
        if let Some(sampler) = &self.sampler {
            return sampler.balanced(count, lengths, rng).collect();
        }
        let walk = |_| {
            let length = rng.random_range(lengths.clone());
            let mut word = self.machine.random_walk(&self.moves, length, rng);
            if self.silence.is_some() {
                let outputs = (1..).zip(self.machine.trace(&word));
                let answered = outputs.filter(|&(_, output)| Some(output) != self.silence);
                word.truncate(answered.last().map_or(length, |(read, _)| read));
            }
            word
        };
        (0..count).map(walk).collect()
    }

    /// One word, which is any of the kinds in a balanced set with equal chance.
    pub(crate) fn draw_one(&self, length: usize, rng: &mut Rng) -> Word {
        let count = match self.sampler {
            Some(_) => rng.random_range(1..=KINDS_OF_WORD),
            None => 1,
        };
        let mut words = self.draw(count, length..=length, rng);
        words.pop().unwrap_or_default()
    }
}

impl Machine {
    /// Words to test this machine on, none longer than `lengths` allows: balanced ones for a DFA,
    /// and otherwise walks within the protocol, which may end early.
    pub(crate) fn test_words(
        &self,
        count: usize,
        lengths: RangeInclusive<usize>,
        rng: &mut Rng,
    ) -> Result<Vec<Word>> {
        if self.kind == Kind::Dfa {
            let sampler = Sampler::new(self, *lengths.end())?;
            return Ok(sampler.balanced(count, lengths, rng).collect());
        }
        let moves = self.moves_by_component(|_, _| true);
        let walks = (0..count).map(|_| {
            let length = rng.random_range(lengths.clone()).max(1);
            self.random_walk(&moves, length, rng)
        });
        Ok(walks.collect())
    }

    /// For each state, the inputs that its protocol allows and that `is_open`.
    fn moves_by_component(&self, is_open: impl Fn(State, Symbol) -> bool) -> Vec<Moves> {
        let (graph, _) = self.graph();
        let mut component = vec![0; self.states];
        for (index, members) in tarjan_scc(&graph).iter().enumerate() {
            for node in members {
                component[node.index()] = index;
            }
        }
        let moves = |state: State| {
            let inputs = self.allowed(state).filter(|&input| is_open(state, input));
            let (staying, leaving) = inputs.partition(|&input| {
                component[self.next(state, input) as usize] == component[state as usize]
            });
            Moves { staying, leaving }
        };
        self.states().map(moves).collect()
    }

    fn random_walk(&self, moves: &[Moves], length: usize, rng: &mut Rng) -> Word {
        let mut state = self.start;
        let mut word = Word::new();
        while word.len() < length {
            // A walk cannot return to a component, so it leaves one only rarely. That spreads its
            // symbols over all the stages of the protocol.
            let Moves { staying, leaving } = &moves[state as usize];
            let leaves = staying.is_empty()
                || (!leaving.is_empty() && rng.random_ratio(2, length as u32 + 2));
            let inputs = if leaves { leaving } else { staying };
            let Some(&input) = inputs.choose(rng) else {
                break;
            };
            word.push(input);
            state = self.next(state, input);
        }
        word
    }
}
