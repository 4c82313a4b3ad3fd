//! Whether a machine learned from a sample says anything about words outside it.

use std::fmt::Display;

use serde::Serialize;

use crate::context::Context;
use crate::error::{Result, error};
use crate::machine::Machine;
use crate::sample::Sample;

/// The normal quantile at which a one-sided test errs once in a hundred times.
const Z: f64 = 2.326;

/// A machine's score on words that it was not learned from. The rest is `None` if there were none.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// How many such words there were.
    pub test_words: usize,
    /// The share of them on which the machine is right.
    pub test_accuracy: Option<f64>,
    /// That of always giving the commonest label or, for traces, the commonest last output.
    pub majority_accuracy: Option<f64>,
    /// Whether the machine makes no error, or beats that by McNemar's test at the 1% level.
    pub better_than_majority: Option<bool>,
    /// After `run`, the share that `learn` gets right, from the same words as the network.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learn_accuracy: Option<f64>,
    /// Whether the user chose to have no score.
    #[serde(skip)]
    pub(crate) is_waived: bool,
}

impl HeldOut {
    /// Warns if the machine called `name` may be junk.
    pub(crate) fn warn(&self, name: impl Display, context: &Context) {
        let (cause, help) = match self.better_than_majority {
            Some(true) => return,
            None if self.is_waived => return,
            Some(false) => (
                "on held-out words the machine is no better than the majority label, as far as \
                 they show",
                if self.learn_accuracy > self.test_accuracy {
                    "`nerode learn` does better on this file, with no network"
                } else {
                    "there may be too few words, or no small machine behind the labels"
                },
            ),
            None => (
                "the machine was not tested on held-out words, and may only have memorised these",
                "add more words, or pass --test to `nerode learn`",
            ),
        };
        context.warn(error!("{name}: {cause}").with_help(help));
    }

    pub(crate) fn new(machine: &Machine, test: &Sample) -> Result<Self> {
        Ok(Self::of_rows(test, test.verdicts(machine)?))
    }

    /// `verdicts` says whether each row of `test` was answered rightly.
    pub(crate) fn of_rows(test: &Sample, verdicts: Vec<bool>) -> Self {
        let balance = test.balance();
        let majority = (0..balance.len())
            .max_by_key(|&label| balance[label])
            .unwrap_or(0);
        let is_majority = test.rows.iter().map(|row| row.label as usize == majority);
        Self::of_verdicts(&Vec::from_iter(is_majority.zip(verdicts)))
    }

    /// For each word, whether it has the commonest label, and whether the machine is right on it.
    pub(crate) fn of_verdicts(verdicts: &[(bool, bool)]) -> Self {
        let count = |is_majority, is_right| {
            let alike = verdicts.iter().filter(|&&it| it == (is_majority, is_right));
            alike.count() as f64
        };
        // McNemar's test, on the words where the two differ. A machine with no error needs none.
        let wins = count(false, true);
        let losses = count(true, false);
        let all = verdicts.len() as f64;
        let right = wins + count(true, true);
        let is_better = right == all || wins - losses > Z * (wins + losses).sqrt();
        Self {
            test_words: verdicts.len(),
            test_accuracy: Some(right / all),
            majority_accuracy: Some((losses + count(true, true)) / all),
            better_than_majority: Some(wins > 0.0 && is_better),
            ..Self::default()
        }
    }
}
