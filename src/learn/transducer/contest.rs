//! Keeps, of all the transducers that the searches find, the one with the shortest description.

use super::corpus::{Corpus, PAIRS_FOR_A_WRONG_ONE};
use super::growth::never_settles;
use super::holes;
use crate::transducer::Transducer;
use crate::word::Word;

pub(super) struct Entry {
    pub(super) transducer: Transducer,
    /// The bits of the machine and of the pairs that it gets wrong.
    pub(super) bits: f64,
    /// The places of those pairs in the corpus.
    pub(super) wrong: Vec<usize>,
}

impl Entry {
    /// An input for each rule that no pair supports.
    pub(super) fn holes(&self, corpus: &Corpus) -> Vec<Word> {
        let is_right = |index: &usize| self.wrong.binary_search(index).is_err();
        let right = (0..corpus.pairs.len()).filter(is_right);
        let right = Vec::from_iter(right.map(|index| &corpus.pairs[index]));
        holes::find(corpus, &self.transducer, &right)
    }
}

pub(super) struct Contest<'a> {
    corpus: &'a Corpus,
    pub(super) best: Option<Entry>,
    /// The bits of all answers, written down with no machine.
    pub(super) bare_bits: f64,
    /// The bits to beat: those of the best entry or, at first, those of the bare answers.
    pub(super) bound: f64,
    /// Whether a machine fitted the pairs, but was refused since it only counts as far as they go.
    pub(super) has_met_counting: bool,
}

impl<'a> Contest<'a> {
    pub(super) fn new(corpus: &'a Corpus) -> Self {
        let bare_bits = corpus
            .pairs
            .iter()
            .map(|it| corpus.answer_bits(&it.1))
            .sum();
        Self {
            bare_bits,
            bound: bare_bits,
            best: None,
            has_met_counting: false,
            corpus,
        }
    }

    /// `bits` are those of the machine alone.
    pub(super) fn enter(&mut self, transducer: Transducer, mut bits: f64) {
        let pairs = &self.corpus.pairs;
        let mut wrong = Vec::new();
        for (index, (input, answer)) in pairs.iter().enumerate() {
            if transducer.run(input).as_ref() != Ok(answer) {
                wrong.push(index);
                bits += (pairs.len() as f64).log2() + self.corpus.answer_bits(answer);
            }
            if bits >= self.bound || wrong.len() > pairs.len() / PAIRS_FOR_A_WRONG_ONE {
                return;
            }
        }
        if transducer.formula.is_none() && never_settles(&transducer, pairs, &wrong) {
            self.has_met_counting = true;
            return;
        }
        self.bound = bits;
        self.best = Some(Entry {
            transducer,
            bits,
            wrong,
        });
    }

    /// The pairs that the best entry gets wrong. `None` if there is no entry.
    pub(super) fn wrong(&self) -> Option<&[usize]> {
        self.best.as_ref().map(|best| &best.wrong[..])
    }
}
