//! Putting words to a black box within a budget, and keeping those on which it is wrong.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::oracle::BlackBox;
use crate::word::{Symbol, Word};

/// The most words that go to the model between two looks at its answers.
pub(super) const BATCH: usize = 512;

/// How much a black box may be asked.
#[derive(Debug, Clone, Copy)]
pub(crate) struct QueryBudget {
    pub(crate) words: usize,
    /// In all the words together.
    pub(crate) symbols: usize,
    /// In any one word.
    pub(crate) longest: usize,
}

impl QueryBudget {
    pub(super) fn divided(self, parts: usize) -> Self {
        Self {
            words: self.words / parts,
            symbols: self.symbols / parts,
            ..self
        }
    }

    /// How many words of `length` symbols it pays for.
    pub(super) fn count_at(self, length: usize) -> usize {
        self.words.min(self.symbols / length.max(1))
    }
}

/// A word on which the model is wrong.
#[derive(Debug, Clone)]
pub(crate) struct Counterexample {
    pub(crate) word: Word,
    /// The model's last output, among its own outputs.
    pub(crate) output: Symbol,
}

pub(super) struct Queries<'a> {
    pub(super) model: &'a mut dyn BlackBox,
    pub(super) machine: &'a Machine,
    pub(super) progress: &'a Progress<'a>,
    pub(super) left: QueryBudget,
    /// The model is right on every word that is shorter than this.
    pub(super) right_below: usize,
    /// The shortest so far.
    pub(super) fault: Option<Counterexample>,
}

impl<'a> Queries<'a> {
    pub(super) fn new(
        model: &'a mut dyn BlackBox,
        machine: &'a Machine,
        budget: QueryBudget,
        progress: &'a Progress<'a>,
    ) -> Self {
        Self {
            model,
            machine,
            progress,
            left: budget,
            right_below: 0,
            fault: None,
        }
    }

    /// Asks those of `words` that the budget allows. Returns the words on which the model is wrong,
    /// shortest first, each cut at its first known fault.
    pub(super) fn ask(&mut self, words: Vec<Word>) -> Result<Vec<Word>> {
        self.progress.check()?;
        let words = BTreeSet::from_iter(words);
        let mut new = Vec::new();
        for word in &words {
            let length = word.len();
            let is_affordable = length <= self.left.longest && self.left.count_at(length) > 0;
            if is_affordable && self.machine.has_output_on(word) && !self.model.is_known(word) {
                self.left.words -= 1;
                self.left.symbols -= length;
                new.push(word.clone());
            }
        }
        new.sort_by_key(Vec::len);
        self.model.ask_in_batches(&new)?;
        let mut wrong = Vec::new();
        for mut word in words {
            let Some((read, output)) = self.model.first_fault(self.machine, &word) else {
                continue;
            };
            word.truncate(read);
            if self.fault_length().is_none_or(|shortest| read < shortest) {
                let word = word.clone();
                self.fault = Some(Counterexample { word, output });
            }
            wrong.push(word);
        }
        wrong.sort_by_key(Vec::len);
        Ok(wrong)
    }

    pub(super) fn fault_length(&self) -> Option<usize> {
        self.fault.as_ref().map(|fault| fault.word.len())
    }

    /// Whether a fault is known, and no word is shorter that could be one.
    pub(super) fn is_settled(&self) -> bool {
        self.fault_length()
            .is_some_and(|length| length <= self.right_below)
    }

    /// The first length whose words `budget` does not pay for, after all those before it.
    pub(super) fn exhaustible_below(&self, mut budget: QueryBudget) -> usize {
        let mut length = self.right_below;
        while length <= budget.longest {
            let count = self.machine.alphabet().len().saturating_pow(length as u32);
            if count > budget.count_at(length) {
                break;
            }
            budget.words -= count;
            budget.symbols -= count * length;
            length += 1;
        }
        length
    }

    /// Asks every word, a length at a time, as far as `budget` goes or up to a shortest fault.
    pub(super) fn exhaust(&mut self, budget: QueryBudget) -> Result<()> {
        let end = self.exhaustible_below(budget);
        let first = self.right_below;
        let words = self.machine.alphabet().words();
        let mut words = words.skip_while(|word| word.len() < first).peekable();
        while self.right_below < end && !self.is_settled() {
            let length = self.right_below;
            self.progress
                .status(format_args!("testing every word of length {length}"));
            let batch = std::iter::from_fn(|| words.next_if(|word| word.len() == length));
            let batch: Vec<Word> = batch.take(BATCH).collect();
            if batch.is_empty() {
                self.right_below += 1;
            } else {
                self.ask(batch)?;
            }
        }
        Ok(())
    }
}
