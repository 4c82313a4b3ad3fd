//! Tests on the random words of a machine, of a network or a black box.
//!
//! A word's answer is its last label or, from a Mealy machine, all its outputs.

use super::accuracy::Score;
use super::tally::{Tally, Verdict};
use crate::dataset::UNLABELLED;
use crate::error::Result;
use crate::machine::{EMPTY_OUTPUT, Kind, Machine, NO_OUTPUT, RandomWords};
use crate::monitor::Progress;
use crate::network::Network;
use crate::oracle::BlackBox;
use crate::word::{Alphabet, Symbol, Word};

/// A model that labels words.
pub(super) trait Classifier {
    fn inputs(&self) -> &Alphabet;

    fn outputs(&self) -> &Alphabet;

    /// The output after each prefix of each word, the empty one first, or [`UNLABELLED`] where the
    /// model does not show it. All that makes up the word's answer is shown.
    fn traces(&mut self, words: &[Word], progress: &Progress) -> Result<Vec<Word>>;
}

impl Classifier for &Network {
    fn inputs(&self) -> &Alphabet {
        self.alphabet()
    }

    fn outputs(&self) -> &Alphabet {
        Network::outputs(self)
    }

    fn traces(&mut self, words: &[Word], progress: &Progress) -> Result<Vec<Word>> {
        let mut traces = Vec::from_iter(words.iter().map(|it| Word::with_capacity(it.len() + 1)));
        self.scan_with(words, progress, |index, _, runner, lane| {
            traces[index].push(runner.output(lane));
        })?;
        Ok(traces)
    }
}

impl Classifier for &mut dyn BlackBox {
    fn inputs(&self) -> &Alphabet {
        (**self).inputs()
    }

    fn outputs(&self) -> &Alphabet {
        (**self).outputs()
    }

    fn traces(&mut self, words: &[Word], progress: &Progress) -> Result<Vec<Word>> {
        let is_mealy = self.kind() == Kind::Mealy;
        let asked = words.iter().filter(|word| !(is_mealy && word.is_empty()));
        self.forget();
        self.ask_in_batches(&Vec::from_iter(asked.cloned()))?;
        let mut traces = Vec::new();
        for word in words {
            let known = self.known_along(word).into_iter();
            let mut trace = Word::from_iter(known.map(|output| output.unwrap_or(UNLABELLED)));
            trace.resize(word.len() + 1, UNLABELLED);
            // A Mealy machine that gives only its last output is asked for the others.
            for read in (1..word.len()).filter(|_| is_mealy) {
                if trace[read] == UNLABELLED {
                    progress.check()?;
                    trace[read] = self.ask(&[word[..read].to_vec()])?[0];
                }
            }
            traces.push(trace);
        }
        Ok(traces)
    }
}

/// Tests `model` against `truth`. Words longer than `longest_trained` are new to it.
pub(super) fn test(
    model: &mut impl Classifier,
    truth: &Machine,
    longest_trained: Option<usize>,
    mut tally: Tally,
) -> Result<Score> {
    let length = tally.length;
    let random = RandomWords::new(truth, length)?;
    while let Some(size) = tally.next_chunk()? {
        let words = random.draw(size, length..=length, &mut tally.rng);
        let traces = traces(model, truth, &words, tally.progress)?;
        let judge = Judge::new(truth, model.outputs());
        for (word, trace) in words.iter().zip(traces) {
            let expected = judge.answer(word);
            let mut verdict = judge.verdict(word, &trace);
            verdict.is_new = longest_trained.is_some_and(|longest| word.len() > longest);
            let wrong_at = verdict.wrong_at.filter(|_| truth.kind() == Kind::Mealy);
            let word = &word[..wrong_at.unwrap_or(word.len())];
            tally.add(expected, verdict, || {
                let expected = truth.outputs().name(truth.label(word));
                let given = model.outputs().name(trace[word.len()]);
                [truth.alphabet().spell(word), expected.into(), given.into()]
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
    let truth = truth.reordered(network.alphabet())?;
    let traces = network.traces(std::slice::from_ref(word), progress)?;
    let judge = Judge::new(&truth, network.outputs());
    Ok(judge.wrong_prefixes(word, &traces[0]).next())
}

/// Asks `model` words that are in the symbols of `truth`.
fn traces(
    model: &mut impl Classifier,
    truth: &Machine,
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
struct Judge<'a> {
    truth: &'a Machine,
    /// For each output of the truth, the model's symbols that mean it.
    meant: Vec<[Option<Symbol>; 2]>,
    /// The label of a word that is not well formed, such as `1 +`. No such prefix is scored.
    malformed: Option<Symbol>,
}

impl<'a> Judge<'a> {
    fn new(truth: &'a Machine, outputs: &Alphabet) -> Self {
        // A program answers every input, so an empty reply is how it gives no output.
        let empty = outputs.symbol(EMPTY_OUTPUT);
        let meant = |name: &String| [outputs.symbol(name), empty.filter(|_| name == NO_OUTPUT)];
        Self {
            truth,
            meant: truth.outputs().names().iter().map(meant).collect(),
            malformed: (truth.outputs().symbol(NO_OUTPUT)).filter(|_| truth.kind() == Kind::Moore),
        }
    }

    fn agree(&self, expected: Symbol, given: Symbol) -> bool {
        self.meant[expected as usize].contains(&Some(given))
    }

    fn answer(&self, word: &Word) -> Word {
        match self.truth.kind() {
            Kind::Mealy => self.truth.trace(word).collect(),
            Kind::Dfa | Kind::Moore => vec![self.truth.label(word)],
        }
    }

    /// The lengths of the prefixes whose labels are shown and wrong. The empty prefix is left out,
    /// since a model that labels each symbol has no label for it.
    fn wrong_prefixes<'b>(
        &'b self,
        word: &'b Word,
        trace: &'b Word,
    ) -> impl Iterator<Item = usize> + use<'a, 'b> {
        let labels = (1..).zip(self.truth.trace(word).zip(&trace[1..]));
        labels.filter_map(|(read, (expected, &given))| {
            let is_scored = given != UNLABELLED && Some(expected) != self.malformed;
            (is_scored && !self.agree(expected, given)).then_some(read)
        })
    }

    fn verdict(&self, word: &Word, trace: &Word) -> Verdict {
        let mut wrong = self.wrong_prefixes(word, trace);
        let wrong_at = wrong.next();
        let label = self.truth.label(word);
        let token_share = match self.truth.kind() {
            Kind::Mealy => {
                let count = wrong_at.map_or(0, |_| 1 + wrong.count());
                1.0 - count as f64 / word.len().max(1) as f64
            }
            Kind::Dfa | Kind::Moore => f64::from(self.agree(label, trace[word.len()])),
        };
        let is_right = token_share == 1.0;
        let shows_all = !trace[1..].contains(&UNLABELLED);
        Verdict {
            is_right,
            token_share,
            is_new: false,
            is_member: (self.truth.kind() == Kind::Dfa).then_some(label == 1),
            are_prefixes_right: shows_all.then_some(is_right && wrong_at.is_none()),
            wrong_at,
        }
    }
}
