//! Which transitions of the ground truth a network gets wrong.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::machine::{Coverage, Machine};
use crate::monitor::Progress;
use crate::network::Network;
use crate::random::stream;
use crate::task::usual_lengths;
use crate::word::{Symbol, Word};

const WORDS_PER_TRANSITION: usize = 8;
const MOST_WORDS: usize = 50_000;
/// The most wrongly answered words that are traced to a transition.
const MOST_TRACED: usize = 1000;

pub(crate) struct Miss {
    /// The shortest word that leads to its source.
    pub(crate) after: Word,
    pub(crate) input: Symbol,
    /// `after`, `input` and a suffix, on which the network's last output is wrong.
    pub(crate) word: Word,
}

/// The transitions of `truth` that `network` gets wrong, nearest to the start first. `truth` must
/// be minimal, and in the network's symbols. `known` is a word that is tried before the random
/// ones.
///
/// A wrongly answered word is traced as Rivest and Schapire split a counterexample: ever longer
/// prefixes are replaced by the shortest word to the same state, and the last transition at which
/// the answer is still wrong is blamed.
pub(crate) fn wrong_transitions(
    network: &Network,
    truth: &Machine,
    known: Option<&Word>,
    progress: &Progress,
) -> Result<Vec<Miss>> {
    let coverage = Coverage::new(truth)?;
    let lengths = usual_lengths(truth);
    let mut rng = stream(0, "faults");
    let count =
        (WORDS_PER_TRANSITION * truth.state_count() * truth.alphabet().len()).min(MOST_WORDS);
    let drawn = (0..count).map(|_| coverage.word(&lengths, &mut rng));
    let words = Vec::from_iter(known.cloned().into_iter().chain(drawn));
    let answered_wrongly = |words: Vec<Word>| {
        let answers = network.answers(&words).into_iter().zip(words).enumerate();
        answers
            .filter(|(_, (answer, word))| *answer != truth.label(word))
            .map(|(index, (_, word))| (index, word))
    };
    let access = truth.access_words();
    let mut blamed = BTreeMap::new();
    for (_, word) in answered_wrongly(words).take(MOST_TRACED) {
        progress.check()?;
        let states = Vec::from_iter(truth.path(&word));
        let shortened =
            (0..word.len()).map(|cut| [&access.word(states[cut]), &word[cut..]].concat());
        if let Some((cut, witness)) = answered_wrongly(shortened.collect()).next_back() {
            blamed.entry((states[cut], word[cut])).or_insert(witness);
        }
    }
    let wrong = blamed.into_iter().map(|((source, input), word)| Miss {
        after: access.word(source),
        input,
        word,
    });
    Ok(wrong.collect())
}
