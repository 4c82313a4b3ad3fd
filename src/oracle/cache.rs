//! An oracle as a learner asks it: no word twice, none that is too long, and none once the work is
//! to stop. So the learner's own loops need no checks.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Oracle;
use super::testable::{Testable, checked_answers};
use crate::error::{Error, ErrorKind, Result, error};
use crate::machine::{Kind, Machine};
use crate::monitor::Progress;
use crate::word::{Alphabet, Symbol, Word};

/// What a [`Cache`] says to a word that is too long.
pub(crate) fn too_long(longest: usize) -> Error {
    error!("learning needs a word that is longer than the longest input, {longest}")
        .of_kind(ErrorKind::Budget)
}

pub(crate) struct Cache<'a, O> {
    oracle: &'a mut O,
    /// The oracle's longest input.
    pub(crate) longest: usize,
    /// Whether it has failed because a word was too long.
    pub(crate) has_refused: bool,
    progress: &'a Progress<'a>,
    /// Where each word's answer is. A word gets its place before its answer, so it is hashed once.
    places: FxHashMap<Word, usize>,
    answers: Vec<Symbol>,
    /// The tests that passed, and whose answers were not kept.
    forgotten: usize,
}

impl<'a, O> Cache<'a, O> {
    pub(crate) fn new(oracle: &'a mut O, longest: usize, progress: &'a Progress) -> Self {
        Self {
            oracle,
            longest,
            has_refused: false,
            progress,
            places: FxHashMap::default(),
            answers: Vec::new(),
            forgotten: 0,
        }
    }

    /// The oracle, unless `words` may not be put to it.
    fn admit(&mut self, words: &[Word]) -> Result<&mut O> {
        if words.iter().any(|word| word.len() > self.longest) {
            self.has_refused = true;
            return Err(too_long(self.longest));
        }
        self.progress.check()?;
        Ok(self.oracle)
    }

    /// The words whose known answer is not that of `machine`, in any order.
    pub(crate) fn against(&self, machine: &Machine) -> Vec<Word> {
        let wrong = self
            .places
            .iter()
            .filter(|&(word, &place)| machine.label(word) != self.answers[place]);
        wrong.map(|(word, _)| word.clone()).collect()
    }

    /// Records an answer that came another way. Returns whether it is new.
    pub(crate) fn tell(&mut self, word: Word, answer: Symbol) -> bool {
        let is_new = self.place(word) == self.answers.len();
        if is_new {
            self.answers.push(answer);
        }
        is_new
    }

    /// How many words have been put to the oracle, or told.
    pub(crate) fn queries(&self) -> usize {
        self.answers.len() + self.forgotten
    }

    fn place(&mut self, word: Word) -> usize {
        let next = self.places.len();
        *self.places.entry(word).or_insert(next)
    }
}

impl<O: Testable> Cache<'_, O> {
    pub(crate) fn gives_traces(&self) -> bool {
        self.oracle.gives_traces()
    }

    pub(crate) fn has_saved_answers(&self) -> bool {
        self.oracle.has_saved_answers()
    }

    /// Calls [`Testable::confirm`] on those of `words` that are not too long.
    pub(crate) fn confirm(&mut self, mut words: Vec<Word>) -> Result<()> {
        words.retain(|word| word.len() <= self.longest);
        self.admit(&words)?.confirm(&words)
    }

    /// Those of `words` on which `machine` is wrong, each cut at its first known fault. The answers
    /// to the others are remembered only if `keeps`.
    pub(crate) fn failures(
        &mut self,
        machine: &Machine,
        mut words: Vec<Word>,
        keeps: bool,
    ) -> Result<Vec<Word>> {
        words.sort_unstable();
        words.dedup();
        // A trace may be wrong before its end, which is all that is cached here.
        let is_settled = |word: &mut Word| !self.gives_traces() && self.places.contains_key(word);
        let mut wrong = Vec::from_iter(words.extract_if(.., is_settled));
        wrong.retain(|word| machine.label(word) != self.answers[self.places[word]]);
        if words.is_empty() {
            return Ok(wrong);
        }
        let faults = self.admit(&words)?.faults(machine, &words, keeps)?;
        for (mut word, fault) in words.into_iter().zip(faults) {
            if let Some((read, answer)) = fault {
                word.truncate(read);
                self.tell(word.clone(), answer);
                wrong.push(word);
            } else if keeps {
                let answer = machine.label(&word);
                self.tell(word, answer);
            } else {
                self.forgotten += 1;
            }
        }
        Ok(wrong)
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
        let mut places = Vec::with_capacity(words.len());
        let mut new = Vec::new();
        for word in words {
            let place = self.place(word.clone());
            if place == self.answers.len() + new.len() {
                new.push(word);
            }
            places.push(place);
        }
        let new = if new.len() == words.len() {
            Cow::Borrowed(words)
        } else {
            new.into_iter().cloned().collect()
        };
        if !new.is_empty() {
            let answers = self
                .admit(&new)
                .and_then(|oracle| checked_answers(oracle, &new))
                .inspect_err(|_| self.places.retain(|_, place| *place < self.answers.len()))?;
            self.answers.extend(answers);
        }
        Ok(places
            .into_iter()
            .map(|place| self.answers[place])
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives a word's first symbol, and lists what it is asked.
    struct First(Alphabet, Vec<Word>);

    impl Oracle for First {
        fn inputs(&self) -> &Alphabet {
            &self.0
        }

        fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>> {
            self.1.extend_from_slice(words);
            Ok(words.iter().map(|word| word[0]).collect())
        }
    }

    #[test]
    fn no_word_is_asked_twice_and_a_bad_batch_is_forgotten() {
        let mut oracle = First(Alphabet::binary(), Vec::new());
        let progress = Progress::silent();
        let mut cache = Cache::new(&mut oracle, usize::MAX, &progress);
        assert!(cache.tell(vec![1, 1], 1) && !cache.tell(vec![1, 1], 1));
        let words = [vec![0], vec![1, 1], vec![0], vec![1]];
        assert_eq!(cache.ask(&words).unwrap(), [0, 1, 0, 1]);
        assert!(cache.ask(&[vec![0, 1], vec![7]]).is_err());
        assert_eq!(cache.ask(&[vec![1], vec![0, 1]]).unwrap(), [1, 0]);
        assert_eq!(cache.queries(), 4);
        assert_eq!(oracle.1, [&[0][..], &[1], &[0, 1], &[7], &[0, 1]]);
    }
}
