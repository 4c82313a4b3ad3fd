//! The model's answers on test words, by which a machine is chosen among candidates.

use std::ops::RangeInclusive;

use super::agreement::Agreement;
use super::extraction::Extraction;
use super::model::StatefulModel;
use super::model_oracle::ModelOracle;
use crate::error::Result;
use crate::learn::active::conformance::failures;
use crate::learn::active::shrink::{SHRINKING_SYMBOLS, shrink};
use crate::machine::{Machine, Pumps, shortlex};
use crate::random::{Rng, stream};
use crate::word::{Symbol, Word};

const SHORTEST_WORDS: usize = 512;
const WORDS_PER_CHALLENGE: usize = 512;
const CHALLENGE_LENGTHS: RangeInclusive<usize> = 0..=50;
const PUMPED_WORDS: usize = 400;

pub(super) struct Evidence<'a, M> {
    oracle: &'a ModelOracle<'a, M>,
    seed: u64,
    rng: Rng,
    words: Vec<Word>,
    answers: Vec<Symbol>,
}

impl<'a, M: StatefulModel> Evidence<'a, M> {
    pub(super) fn new(oracle: &'a ModelOracle<'a, M>, seed: u64) -> Result<Self> {
        let mut rng = stream(seed, "evidence");
        let words: Vec<Word> = match &oracle.domain {
            None => {
                let words = oracle.model.inputs().words().take(SHORTEST_WORDS);
                words
                    .filter(|word| word.len() <= oracle.longest())
                    .collect()
            }
            Some(domain) => domain.test_words(4 * SHORTEST_WORDS, 1..=8, &mut rng)?,
        };
        Ok(Self {
            oracle,
            seed,
            rng,
            answers: oracle.answers(&words)?,
            words,
        })
    }

    pub(super) fn queries(&self) -> usize {
        self.words.len()
    }

    fn agreement(&self, machine: &Machine) -> f64 {
        Agreement::of(machine, &self.words, &self.answers).balanced()
    }

    fn shortest_fault(&self, machine: &Machine) -> Option<&Word> {
        let faults = self
            .words
            .iter()
            .zip(&self.answers)
            .filter(|&(word, &answer)| machine.label(word) != answer);
        faults.map(|(word, _)| word).min_by_key(|word| word.len())
    }

    fn draw_from(&mut self, machine: &Machine) -> Result<()> {
        let words = self.oracle.test_words(
            machine,
            WORDS_PER_CHALLENGE,
            CHALLENGE_LENGTHS,
            &mut self.rng,
        )?;
        self.answers.extend(self.oracle.answers(&words)?);
        self.words.extend(words);
        Ok(())
    }

    /// A word on which `machine` is wrong: among the evidence so far, or else among new words.
    pub(super) fn challenge(&mut self, machine: &Machine) -> Result<Option<&Word>> {
        if self.shortest_fault(machine).is_none() {
            self.draw_from(machine)?;
        }
        Ok(self.shortest_fault(machine))
    }

    /// The first of `machines` that stands a challenge, or else the best. A slip on a pumped word
    /// does not count against it: a machine that had every slip would describe the model no better.
    pub(super) fn choose(
        mut self,
        machines: impl Iterator<Item = Result<Machine>>,
        most_states: usize,
    ) -> Result<Extraction> {
        let mut failed: Vec<Extraction> = Vec::new();
        for raw in machines {
            let candidate = Extraction::new(&raw?);
            let states = candidate.machine.state_count();
            self.oracle
                .progress
                .status(format_args!("extracting, testing {states} states"));
            self.oracle.progress.check()?;
            let too_large = !failed.is_empty() && states > most_states;
            if too_large || failed.iter().any(|old| old.machine == candidate.machine) {
                continue;
            }
            if self.challenge(&candidate.machine)?.is_none() {
                let queries = self.queries();
                return pumped(
                    self.oracle,
                    Extraction {
                        queries,
                        ..candidate
                    },
                    self.seed,
                );
            }
            failed.push(candidate);
        }
        self.best(failed)
    }

    /// The index of the candidate that agrees most with the evidence; of those, the first.
    fn most_faithful(&self, candidates: &[Extraction]) -> Result<usize> {
        let mut scores = Vec::new();
        for candidate in candidates {
            self.oracle.progress.check()?;
            scores.push(self.agreement(&candidate.machine));
        }
        let best = (0..scores.len()).min_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        Ok(best.expect("there is a candidate"))
    }

    /// The candidate that agrees most, once longer words have joined the evidence.
    pub(super) fn best(mut self, mut candidates: Vec<Extraction>) -> Result<Extraction> {
        // Short words alone would favour a machine that has learned them by heart.
        let favourite = self.most_faithful(&candidates)?;
        self.draw_from(&candidates[favourite].machine)?;
        let index = self.most_faithful(&candidates)?;
        Ok(Extraction {
            queries: self.queries(),
            counterexample: self.shortest_fault(&candidates[index].machine).cloned(),
            ..candidates.swap_remove(index)
        })
    }
}

/// The last test of a machine that has passed all others: it converges unless the model slips on a
/// pumped word.
pub(super) fn pumped(
    oracle: &ModelOracle<impl StatefulModel>,
    mut found: Extraction,
    seed: u64,
) -> Result<Extraction> {
    let machine = &found.machine;
    let mut shortest_fault = |mut words: Vec<Word>| {
        words.retain(|word| oracle.allows(word) && machine.has_output_on(word));
        words.sort_by(|a, b| shortlex(a).cmp(&shortlex(b)));
        words.dedup();
        found.queries += words.len();
        Ok(failures(&mut &*oracle, machine, words)?.next())
    };
    let longest = oracle.longest();
    let words = Pumps::new(machine).words(PUMPED_WORDS, longest, &mut stream(seed, "pumps"));
    let fault = shortest_fault(words)?;
    let shrunk = fault.map(|word| shrink(word, SHRINKING_SYMBOLS, shortest_fault));
    found.counterexample = shrunk.transpose()?;
    found.converged = found.counterexample.is_none();
    Ok(found)
}
