//! A dataset for a tutor on declared tapes, which must teach every one of its transitions.
//!
//! A proof is about the whole protocol. Real episodes may miss some of its transitions, or show the
//! others only in orders that let a network guess. A *protocol word* is any sequence of
//! observations on which the tutor acts, whether or not real tapes give it.
//!
//! The decimal tapes need no such words, since their protocol follows the cursor and so holds little
//! that episodes do not show.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::definition::unread;
use super::demonstrations::Demonstrations;
use super::split::Split;
use super::supervision::Supervision;
use crate::dataset::{Dataset, Example, VALIDATION_WORDS};
use crate::error::Result;
use crate::machine::{Coverage, Machine, NO_OUTPUT, State};
use crate::monitor::Progress;
use crate::random::Rng;
use crate::tape::Tapes;
use crate::word::{Alphabet, Symbol, Word};

/// Episodes are taken to miss a transition that none takes within this many steps in all.
const STEPS_TO_COVER: usize = 1_500_000;
/// Beside protocol words, one example in this many is an episode, cut to this many steps.
const EPISODE_PERIOD: usize = 8;
const LONGEST_EPISODE: usize = 200;
/// The most steps that a protocol word has beyond what its transition needs, before it and after.
const SLACK: usize = 8;

pub(crate) struct Transitions<'a> {
    episodes: &'a Demonstrations,
    machine: &'a Machine,
    coverage: Coverage<'a>,
    /// For each state, the observations on which it acts.
    allowed: Vec<Vec<Symbol>>,
    /// Every state with every observation on which it acts.
    transitions: Vec<(State, Symbol)>,
    /// Whether it has protocol words as well as episodes.
    has_words: bool,
}

impl<'a> Transitions<'a> {
    /// `None` on the decimal tapes, and where the demonstrations are a fixed few.
    ///
    /// A network that has seen only episodes may be right on every problem, and still differ from its
    /// tutor on other words. The words of a controller that search found are no further teaching.
    pub(crate) fn new(
        episodes: &'a Demonstrations,
        kind: Supervision,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Result<Option<Self>> {
        if episodes.tapes().is_none() || episodes.fixed.is_some() {
            return Ok(None);
        }
        let machine = &episodes.tutor.machine;
        let none = machine.outputs().symbol(NO_OUTPUT);
        let mut allowed = vec![Vec::new(); machine.state_count()];
        let mut transitions = Vec::new();
        for (state, input, _) in machine.transitions() {
            if Some(machine.step_output(state, input)) != none {
                allowed[state as usize].push(input);
                transitions.push((state, input));
            }
        }
        let dataset = Self {
            coverage: Coverage::new(machine)?,
            episodes,
            machine,
            allowed,
            transitions,
            has_words: kind != Supervision::Episodes,
        };
        let untaken = if dataset.has_words {
            0
        } else {
            dataset.untaken(rng, progress)?
        };
        if untaken > 0 {
            progress.note(format_args!(
                "episodes were not seen to take {untaken} of the tutor's {} transitions, so the \
                 network may never equal it",
                dataset.transitions.len()
            ));
        }
        Ok(Some(dataset))
    }

    pub(crate) fn has_words(&self) -> bool {
        self.has_words
    }

    pub(crate) fn state_count(&self) -> usize {
        self.machine.state_count()
    }

    /// How many transitions no episode of the training lengths was seen to take.
    fn untaken(&self, rng: &mut Rng, progress: &Progress) -> Result<usize> {
        let width = self.machine.alphabet().len();
        let mut is_taken = vec![false; self.machine.state_count() * width];
        let mut untaken = self.transitions.len();
        let mut steps = 0;
        while untaken > 0 && steps < STEPS_TO_COVER {
            progress.check()?;
            let lengths = self.lengths();
            for example in (self.episodes).fresh(VALIDATION_WORDS, lengths, Split::Training, rng)? {
                steps += example.inputs.len();
                for (state, &input) in self.machine.path(&example.inputs).zip(&example.inputs) {
                    let is_taken = &mut is_taken[state as usize * width + input as usize];
                    untaken -= usize::from(!std::mem::replace(is_taken, true));
                }
            }
        }
        Ok(untaken)
    }

    /// Two protocol words through each transition.
    fn covering_words(&self, rng: &mut Rng) -> Vec<Example> {
        let twice = self.transitions.iter().chain(&self.transitions);
        twice
            .map(|&transition| self.through(transition, rng))
            .collect()
    }

    /// Half of the time all states are as likely, so that one with few transitions is not lost.
    fn random_word(&self, rng: &mut Rng) -> Example {
        let state = rng.random_range(self.machine.states());
        let transition = match self.allowed[state as usize].choose(rng) {
            Some(&input) if rng.random() => (state, input),
            _ => *self.transitions.choose(rng).expect("a tutor acts"),
        };
        self.through(transition, rng)
    }

    /// A word that takes the transition, shows which state that leads to, and walks on.
    fn through(&self, (state, input): (State, Symbol), rng: &mut Rng) -> Example {
        let word = (self.coverage).through(state, input, &self.word_lengths(), rng);
        let (mut example, mut state) = self.labelled(&word);
        for _ in 0..rng.random_range(1..=SLACK) {
            let Some(&input) = self.allowed[state as usize].choose(rng) else {
                break;
            };
            state = self.extend(&mut example, state, input);
        }
        example
    }

    /// `word` for as long as the tutor acts on it, and the state that it is then in.
    fn labelled(&self, word: &[Symbol]) -> (Example, State) {
        let mut example = unread();
        let mut state = self.machine.start();
        for input in word {
            if self.allowed[state as usize].binary_search(input).is_err() {
                break;
            }
            state = self.extend(&mut example, state, *input);
        }
        (example, state)
    }

    fn extend(&self, example: &mut Example, state: State, input: Symbol) -> State {
        example.inputs.push(input);
        example.targets.push(self.machine.step_output(state, input));
        self.machine.next(state, input)
    }
}

impl Dataset for Transitions<'_> {
    fn inputs(&self) -> &Alphabet {
        self.episodes.inputs()
    }

    fn outputs(&self) -> &Alphabet {
        self.episodes.outputs()
    }

    fn protocol(&self) -> Option<&Machine> {
        self.episodes.protocol()
    }

    fn tapes(&self) -> Option<&Arc<Tapes>> {
        self.episodes.tapes()
    }

    fn lengths(&self) -> RangeInclusive<usize> {
        self.episodes.lengths()
    }

    fn word_lengths(&self) -> RangeInclusive<usize> {
        0..=self.coverage.length_needed() + SLACK
    }

    fn batch(&self, size: usize, longest: usize, rng: &mut Rng) -> Result<Vec<Example>> {
        if !self.has_words {
            return self.episodes.batch(size, longest, rng);
        }
        let mut examples = self.episodes.batch(size / EPISODE_PERIOD, longest, rng)?;
        for example in &mut examples {
            example.inputs.truncate(LONGEST_EPISODE);
            example.targets.truncate(LONGEST_EPISODE + 1);
        }
        examples.resize_with(size, || self.random_word(rng));
        Ok(examples)
    }

    /// Few of its episodes are long ones, since their steps may grow as a power of their length.
    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)> {
        let episodes = self.episodes;
        let longest = episodes.validation_length;
        let mut fresh = |count, lengths| episodes.fresh(count, lengths, Split::Validation, rng);
        let mut examples = fresh(2 * VALIDATION_WORDS, self.lengths())?;
        examples.extend(fresh(
            VALIDATION_WORDS / 8,
            *self.lengths().end()..=longest,
        )?);
        if self.has_words {
            examples.extend(self.covering_words(rng));
        }
        Ok((examples, episodes.longest_validated()))
    }

    fn transition_count(&self) -> Option<usize> {
        Some(self.transitions.len())
    }

    fn label(&self, word: Word) -> Option<Example> {
        self.has_words.then(|| self.labelled(&word).0)
    }
}
