//! An oracle that is asked no word twice.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Oracle;
use crate::error::{Result, ensure};
use crate::machine::{Kind, Machine};
use crate::word::{Alphabet, Symbol, Word};

pub(crate) struct Cache<'a, O> {
    oracle: &'a mut O,
    known: FxHashMap<Word, Symbol>,
}

impl<'a, O> Cache<'a, O> {
    pub(crate) fn new(oracle: &'a mut O) -> Self {
        Self {
            oracle,
            known: FxHashMap::default(),
        }
    }

    /// The words whose known answer is not that of `machine`, in any order.
    pub(crate) fn against(&self, machine: &Machine) -> Vec<Word> {
        let wrong = self
            .known
            .iter()
            .filter(|&(word, &answer)| machine.label(word) != answer);
        wrong.map(|(word, _)| word.clone()).collect()
    }

    /// Records an answer that came another way. Returns whether it is new.
    pub(crate) fn tell(&mut self, word: Word, answer: Symbol) -> bool {
        self.known.insert(word, answer).is_none()
    }

    /// How many words have been put to the oracle, or told.
    pub(crate) fn queries(&self) -> usize {
        self.known.len()
    }
}

impl<O: Oracle> Oracle for Cache<'_, O> {
    fn kind(&self) -> Kind {
        self.oracle.kind()
    }

    fn inputs(&self) -> &Alphabet {
        self.oracle.inputs()
    }

    fn outputs(&self) -> &Alphabet {
        self.oracle.outputs()
    }

    fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>> {
        let mut seen = FxHashSet::default();
        let unknown = words.iter().filter(|&word| !self.known.contains_key(word));
        let new: Vec<Word> = unknown.filter(|&word| seen.insert(word)).cloned().collect();
        if !new.is_empty() {
            let answers = self.oracle.ask(&new)?;
            ensure!(
                answers.len() == new.len(),
                "the oracle gave {} answers to {} words",
                answers.len(),
                new.len()
            );
            answers
                .iter()
                .try_for_each(|&answer| self.oracle.outputs().check(&[answer]))?;
            self.known.extend(new.into_iter().zip(answers));
        }
        Ok(words.iter().map(|word| self.known[word]).collect())
    }
}
