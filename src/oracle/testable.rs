//! An oracle that can be held against a machine on more words than memory could keep.

use super::Oracle;
use crate::error::{ErrorKind, Result, error};
use crate::machine::Machine;
use crate::word::{Symbol, Word};

/// The length of the first prefix of a word on which a machine is wrong, and the true output there.
pub(crate) type Divergence = (usize, Symbol);

pub(crate) trait Testable: Oracle {
    /// Whether one query shows the output after every input. Such an oracle has its own memory.
    fn gives_traces(&self) -> bool {
        false
    }

    /// Whether it takes some answers from an earlier run, which may no longer be true.
    fn has_saved_answers(&self) -> bool {
        false
    }

    /// Asks again those of `words` that only an earlier run has asked, and fails if an answer has
    /// changed.
    fn confirm(&mut self, words: &[Word]) -> Result<()> {
        let _ = words;
        Ok(())
    }

    /// The fault of `machine` on each word, if it has one. It numbers its outputs as the oracle
    /// does. An answer that shows no fault is remembered only if `keeps`.
    fn faults(
        &mut self,
        machine: &Machine,
        words: &[Word],
        keeps: bool,
    ) -> Result<Vec<Option<Divergence>>> {
        let _ = keeps;
        let fault = |(word, answer): (&Word, Symbol)| {
            (machine.label(word) != answer).then_some((word.len(), answer))
        };
        let answers = checked_answers(self, words)?;
        Ok(words.iter().zip(answers).map(fault).collect())
    }
}

/// Asks the words, and fails unless the oracle's answers keep to the contract of [`Oracle::ask`].
pub(super) fn checked_answers(
    oracle: &mut (impl Oracle + ?Sized),
    words: &[Word],
) -> Result<Vec<Symbol>> {
    let answers = oracle.ask(words)?;
    if answers.len() != words.len() {
        let error = error!(
            "the oracle gave {} answers to {} words",
            answers.len(),
            words.len()
        );
        return Err(error.of_kind(ErrorKind::Oracle));
    }
    oracle.outputs().check(&answers)?;
    Ok(answers)
}
