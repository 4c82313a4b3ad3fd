//! The search for a word on which a black box and a machine differ.

mod queries;
mod shorten;

pub(crate) use queries::QueryBudget;

use rand::RngExt;

use crate::error::{Result, ensure};
use crate::machine::{Coverage, Machine, Pumps};
use crate::monitor::Progress;
use crate::oracle::BlackBox;
use crate::random::{Rng, stream};
use crate::word::Word;
use queries::{BATCH, Counterexample, Queries};
use shorten::{shorten, uniform};

/// The short words get one part in this many of the budget, and so do the conformance tests.
const SHORT_PARTS: usize = 5;
const CONFORMANCE_PARTS: usize = 10;
/// The first round of longer words goes to this length, and each other to twice the last.
const FIRST_ROUND: usize = 24;
/// How often a fault is asked again, to expose a model that is random.
const REPLAYS: usize = 8;

/// What a search has shown.
pub(crate) struct Findings {
    /// The shortest that was found.
    pub(crate) fault: Option<Counterexample>,
    /// The model is right on every word that is shorter than this.
    pub(crate) right_below: usize,
    /// The longest random word that was asked.
    pub(crate) sampled_to: usize,
    /// The longest pumped one.
    pub(crate) pumped_to: usize,
    /// The words that were asked, apart from the replays of the fault.
    pub(crate) queries: usize,
}

/// Asks the short words, conformance tests, and ever longer pumped and random words. What is left
/// of the budget then goes to shortening a fault. `machine` is minimised, and in the model's
/// symbols.
pub(crate) fn refute(
    model: &mut dyn BlackBox,
    machine: &Machine,
    budget: QueryBudget,
    seed: u64,
    progress: &Progress,
) -> Result<Findings> {
    ensure!(!machine.alphabet().is_empty(), "the alphabet is empty");
    let mut search = Search {
        queries: Queries::new(model, machine, budget, progress),
        pumps: Pumps::new(machine),
        rng: stream(seed, "black box"),
        sampled_to: 0,
        pumped_to: 0,
    };
    search.queries.exhaust(budget.divided(SHORT_PARTS))?;
    if search.queries.right_below <= budget.longest {
        search.conformance(budget.divided(CONFORMANCE_PARTS))?;
        search.longer_words()?;
    }
    let mut queries = search.queries;
    if queries.fault.is_some() {
        shorten(&mut queries, &search.pumps, &mut search.rng)?;
    } else {
        queries.exhaust(queries.left)?;
    }
    if let Some(fault) = &queries.fault {
        for _ in 0..REPLAYS {
            progress.check()?;
            queries.model.ask_again(&fault.word)?;
        }
    }
    let findings = Findings::new(queries, budget);
    Ok(Findings {
        sampled_to: findings.sampled_to.max(search.sampled_to),
        pumped_to: findings.pumped_to.max(search.pumped_to),
        ..findings
    })
}

/// Looks for a shorter fault than `word`, which was found in another way. `machine` is in the
/// model's symbols.
pub(crate) fn shorten_fault(
    model: &mut dyn BlackBox,
    machine: &Machine,
    word: Word,
    budget: QueryBudget,
    seed: u64,
    progress: &Progress,
) -> Result<Findings> {
    let mut queries = Queries::new(model, machine, budget, progress);
    queries.ask(vec![word])?;
    let mut rng = stream(seed, "shorten");
    shorten(&mut queries, &Pumps::new(machine), &mut rng)?;
    Ok(Findings::new(queries, budget))
}

impl Findings {
    /// As if only the short words had been asked.
    fn new(queries: Queries, budget: QueryBudget) -> Self {
        let exhausted_to = queries.right_below.saturating_sub(1);
        Self {
            fault: queries.fault,
            right_below: queries.right_below,
            sampled_to: exhausted_to,
            pumped_to: exhausted_to,
            queries: budget.words - queries.left.words,
        }
    }
}

struct Search<'a> {
    queries: Queries<'a>,
    pumps: Pumps<'a>,
    rng: Rng,
    sampled_to: usize,
    pumped_to: usize,
}

impl Search<'_> {
    /// Words that take a transition, and then tell its target from another state.
    fn conformance(&mut self, budget: QueryBudget) -> Result<()> {
        let Ok(coverage) = Coverage::new(self.queries.machine) else {
            return Ok(());
        };
        let longest = coverage.length_needed().max(FIRST_ROUND);
        let lengths = 0..=longest.min(budget.longest);
        let progress = self.queries.progress;
        progress.status(format_args!("testing the transitions"));
        let count = budget.count_at(*lengths.end());
        let reached = self.test(count, *lengths.end(), |_, size, rng| {
            (0..size).map(|_| coverage.word(&lengths, rng)).collect()
        })?;
        self.sampled_to = self.sampled_to.max(reached);
        Ok(())
    }

    /// Rounds of pumped and random words. Each takes an equal share of what is left, and two more
    /// shares are kept for shortening.
    fn longer_words(&mut self) -> Result<()> {
        let machine = self.queries.machine;
        let longest = self.queries.left.longest;
        let double = |&length: &usize| (length < longest).then(|| longest.min(2 * length));
        let tops = Vec::from_iter(std::iter::successors(
            Some(longest.min(FIRST_ROUND)),
            double,
        ));
        let mut bottom = self.queries.right_below.min(tops[0]);
        for (round, &top) in tops.iter().enumerate() {
            let progress = self.queries.progress;
            progress.status(format_args!("testing words of up to {top} symbols"));
            let share = self.queries.left.divided(tops.len() - round + 2);
            let count = share.count_at(top);
            let pumped = self.test(count.div_ceil(2), top, |pumps, size, rng| {
                let word = |_| pumps.word(rng.random_range(bottom..=top), rng);
                (0..size).map(word).collect()
            })?;
            // A machine may be too large to be sampled at this length. The other words still serve.
            let balanced = self.test(count.div_ceil(4), top, |_, size, rng| {
                let words = machine.test_words(size, bottom..=top, rng);
                words.unwrap_or_default()
            })?;
            // The first of these is as long as a word may be, so that the limit itself is tested.
            let mut length = top;
            let sampled = self.test(count.div_ceil(4), top, |_, size, rng| {
                let word = |_| {
                    let word = uniform(machine.alphabet(), length, rng);
                    length = rng.random_range(bottom..=top);
                    word
                };
                (0..size).map(word).collect()
            })?;
            self.pumped_to = self.pumped_to.max(pumped);
            self.sampled_to = self.sampled_to.max(balanced).max(sampled);
            bottom = top;
        }
        Ok(())
    }

    /// Asks `count` words of up to `longest` symbols from `draw`, but stops at a fault. Returns the
    /// length of the longest that was answered.
    fn test(
        &mut self,
        mut count: usize,
        longest: usize,
        mut draw: impl FnMut(&Pumps, usize, &mut Rng) -> Vec<Word>,
    ) -> Result<usize> {
        let mut reached = 0;
        while count > 0 && self.queries.fault.is_none() {
            let size = count.min((BATCH * BATCH / longest.max(1)).clamp(1, BATCH));
            let words = draw(&self.pumps, size, &mut self.rng);
            self.queries.ask(words.clone())?;
            let model = &self.queries.model;
            let answered = words.iter().filter(|word| model.is_known(word));
            reached = answered.map(Vec::len).fold(reached, usize::max);
            count -= size;
        }
        Ok(reached)
    }
}
