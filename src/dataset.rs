//! What training sees of a task: batches of labelled examples, and nothing else.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::choice::choices;
use crate::error::Result;
use crate::machine::Machine;
use crate::random::Rng;
use crate::tape::Tapes;
use crate::word::{Alphabet, Symbol, Word};

/// The target at a position on which no loss is taken.
pub(crate) const UNLABELLED: Symbol = Symbol::MAX;
pub(crate) const VALIDATION_WORDS: usize = 256;

choices! {
    /// Which labels training sees.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Labels {
        /// Every prefix of a word has its label.
        #[default]
        Prefix = "prefix",
        /// One label a word, as in the papers.
        Word = "word",
        /// As prefix, and with them the symbols that may follow, as in FLaRe.
        Next = "next",
        /// As prefix, and with them the labels of a few longer words that together tell all states
        /// apart. That comes close to giving the state away.
        Lookahead = "lookahead",
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Example {
    pub(crate) inputs: Word,
    /// One for each prefix of `inputs`, the empty one first.
    pub(crate) targets: Vec<Symbol>,
}

impl AsRef<[Symbol]> for Example {
    fn as_ref(&self) -> &[Symbol] {
        &self.inputs
    }
}

pub(crate) trait Dataset {
    fn inputs(&self) -> &Alphabet;

    fn outputs(&self) -> &Alphabet;

    /// The lengths that a curriculum may ask for.
    fn lengths(&self) -> RangeInclusive<usize>;

    /// The lengths of words that can take every transition. On a tape, [`Self::lengths`] are those
    /// of problems.
    fn word_lengths(&self) -> RangeInclusive<usize> {
        self.lengths()
    }

    fn batch(&self, size: usize, longest: usize, rng: &mut Rng) -> Result<Vec<Example>>;

    /// The examples, and the greatest length among them.
    fn validation(&self, rng: &mut Rng) -> Result<(Vec<Example>, usize)>;

    /// The input sequences that a controller can meet.
    fn protocol(&self) -> Option<&Machine> {
        None
    }

    /// A controller's tapes, unless they are the decimal ones.
    fn tapes(&self) -> Option<&Arc<Tapes>> {
        None
    }

    /// About how many words it takes to meet each transition once. `None` unless fresh words can be
    /// labelled without limit.
    fn transition_count(&self) -> Option<usize> {
        None
    }

    /// The labels of a word of the learner's choice, if it may choose.
    fn label(&self, _word: Word) -> Option<Example> {
        None
    }

    /// What state merging makes of a fixed set of demonstrations: `Some(None)` if it finds no small
    /// machine, and `None` for any other dataset.
    fn merged(&self) -> Option<Option<Machine>> {
        None
    }
}
