//! Tests of a network or a black box on the random words of a language or a machine.
//!
//! A word's answer is its last label or, from a Mealy machine, all its outputs.

use super::accuracy::Score;
use super::classifier::Classifier;
use super::tally::{Tally, Verdict};
use super::truth::Truth;
use crate::dataset::UNLABELLED;
use crate::error::Result;
use crate::machine::{EMPTY_OUTPUT, Kind, Machine, NO_OUTPUT};
use crate::monitor::Progress;
use crate::network::Network;
use crate::word::{Alphabet, Symbol, Word};

/// Tests `model` against `truth`. Words longer than `longest_trained` are new to it.
pub(super) fn test(
    model: &mut dyn Classifier,
    truth: Truth,
    longest_trained: Option<usize>,
    mut tally: Tally,
) -> Result<Score> {
    let source = truth.words(&tally)?;
    while let Some(size) = tally.next_chunk()? {
        let words = source.draw(size, &mut tally)?;
        if words.is_empty() {
            break;
        }
        let traces = traces(model, truth, &words, tally.progress)?;
        let judge = Judge::new(truth, model.outputs());
        for (word, trace) in words.iter().zip(traces) {
            tally.progress.check()?;
            let labels = truth.labels(word);
            let mut verdict = judge.verdict(&labels, &trace);
            verdict.is_new = longest_trained.is_some_and(|longest| word.len() > longest);
            let shown = verdict.wrong_at.filter(|_| truth.kind() == Kind::Mealy);
            let shown = shown.unwrap_or(word.len());
            tally.add(truth.answer(&labels), verdict, || {
                let expected = truth.outputs().name(labels[shown]);
                let given = model.outputs().name(trace[shown]);
                [
                    truth.alphabet().spell(&word[..shown]),
                    expected.into(),
                    given.into(),
                ]
            });
        }
    }
    Ok(tally.finish())
}

/// The length of the shortest prefix of `word` that `network` labels wrongly, as a test would count
/// it. `word` is in the network's symbols.
pub(crate) fn first_failure(
    mut network: &Network,
    truth: &Machine,
    word: &Word,
    progress: &Progress,
) -> Result<Option<usize>> {
    let truth = Truth::Machine(&truth.reordered(network.alphabet())?);
    let traces = network.traces(std::slice::from_ref(word), progress)?;
    let (judge, labels) = (Judge::new(truth, network.outputs()), truth.labels(word));
    Ok(judge.wrong_prefixes(&labels, &traces[0]).next())
}

/// Asks `model` words that are in the symbols of `truth`.
pub(super) fn traces(
    model: &mut dyn Classifier,
    truth: Truth,
    words: &[Word],
    progress: &Progress,
) -> Result<Vec<Word>> {
    if truth.alphabet() == model.inputs() {
        return model.traces(words, progress);
    }
    let matched = truth.alphabet().matched_with(model.inputs())?;
    let translate = |word: &Word| word.iter().map(|&it| matched[it as usize]).collect();
    model.traces(&Vec::from_iter(words.iter().map(translate)), progress)
}

/// Compares a model's outputs with the ground truth's, by their names.
pub(super) struct Judge {
    kind: Kind,
    /// For each output of the truth, the model's symbols that mean it.
    meant: Vec<[Option<Symbol>; 2]>,
    /// The label of a word that is not well formed, such as `1 +`. No such prefix is scored.
    malformed: Option<Symbol>,
}

impl Judge {
    pub(super) fn new(truth: Truth, outputs: &Alphabet) -> Self {
        // A program answers every input, so an empty reply is how it gives no output.
        let empty = outputs.symbol(EMPTY_OUTPUT);
        let meant = |name: &String| [outputs.symbol(name), empty.filter(|_| name == NO_OUTPUT)];
        Self {
            kind: truth.kind(),
            meant: truth.outputs().names().iter().map(meant).collect(),
            malformed: (truth.outputs().symbol(NO_OUTPUT)).filter(|_| truth.kind() == Kind::Moore),
        }
    }

    fn agree(&self, expected: Symbol, given: Symbol) -> bool {
        self.meant[expected as usize].contains(&Some(given))
    }

    /// The lengths of the prefixes whose labels are shown and wrong. The empty prefix is left out,
    /// since a model that labels each symbol has no label for it.
    fn wrong_prefixes(&self, labels: &Word, trace: &Word) -> impl Iterator<Item = usize> {
        (1..labels.len()).filter(|&read| {
            let is_scored = trace[read] != UNLABELLED && Some(labels[read]) != self.malformed;
            is_scored && !self.agree(labels[read], trace[read])
        })
    }

    /// Judges a model's `trace` of a word whose prefixes have these `labels`.
    pub(super) fn verdict(&self, labels: &Word, trace: &Word) -> Verdict {
        let length = labels.len() - 1;
        let mut wrong = self.wrong_prefixes(labels, trace);
        let wrong_at = wrong.next();
        let token_share = match self.kind {
            Kind::Mealy => {
                let count = wrong_at.map_or(0, |_| 1 + wrong.count());
                1.0 - count as f64 / length.max(1) as f64
            }
            Kind::Dfa | Kind::Moore => f64::from(self.agree(labels[length], trace[length])),
        };
        let is_right = token_share == 1.0;
        let wrong_at = wrong_at.or((!is_right).then_some(length));
        Verdict {
            length,
            is_right,
            token_share,
            is_new: false,
            is_member: (self.kind == Kind::Dfa).then_some(labels[length] == 1),
            are_prefixes_right: (!trace[1..].contains(&UNLABELLED)).then_some(wrong_at.is_none()),
            wrong_at,
        }
    }
}
