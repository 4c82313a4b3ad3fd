//! Extraction from something that only answers words, and whose outputs are not known beforehand.

use std::cell::{Cell, RefCell};

use rand::RngExt;

use super::agreement::{Agreement, fidelity};
use super::config::ExtractConfig;
use super::extraction::Extraction;
use super::lstar;
use super::model::StatefulModel;
use super::model_oracle::ModelOracle;
use crate::error::{Result, ensure_limit, error};
use crate::monitor::Progress;
use crate::oracle::BlackBox;
use crate::random::stream;
use crate::word::{Alphabet, Symbol, Word};

/// A model with more outputs than this gives scores, and not classes.
const MOST_OUTPUTS: usize = 1000;
/// Once a model has given this many, it is searched for more before learning starts again.
const MANY_OUTPUTS: usize = 32;

/// A model whose state is the word that it has read.
struct WordModel<'a, 'b> {
    black_box: RefCell<&'a mut (dyn BlackBox + 'b)>,
    inputs: Alphabet,
    outputs: Alphabet,
    longest: Option<usize>,
    /// Whether it has failed because the black box gave an output that is not in `outputs`.
    has_new_output: Cell<bool>,
}

/// The machine, and its fidelity. `config` must ask for active learning with no hidden state.
pub(crate) fn search_black_box(
    black_box: &mut dyn BlackBox,
    longest: Option<usize>,
    config: &ExtractConfig,
    progress: &Progress,
) -> Result<(Extraction, Agreement)> {
    // An output that is new starts the search again, which asks no word twice.
    loop {
        if black_box.outputs().len() >= MANY_OUTPUTS {
            look_for_outputs(black_box, longest, config.seed)?;
        }
        let seen = black_box.outputs().len();
        ensure_limit!(
            seen <= MOST_OUTPUTS,
            "the model has given more than {MOST_OUTPUTS} outputs, so they are no classes"
        );
        let model = WordModel {
            inputs: black_box.inputs().clone(),
            outputs: in_order(black_box.outputs())?,
            black_box: RefCell::new(black_box),
            longest,
            has_new_output: Cell::new(false),
        };
        let found = ModelOracle::new(&model, progress).and_then(|oracle| {
            let extraction = lstar::extract(&oracle, config)?;
            let fidelity = fidelity(&model, &extraction.machine, config.seed, progress)?;
            Ok((extraction, fidelity))
        });
        match found {
            Err(_) if model.has_new_output.get() => {}
            other => return other,
        }
    }
}

/// Asks the beginnings of a word that is much longer than the outputs are many. An output that counts
/// would otherwise show one more value at each start of the search.
fn look_for_outputs(black_box: &mut dyn BlackBox, longest: Option<usize>, seed: u64) -> Result<()> {
    let length =
        (4 * black_box.outputs().len().min(MOST_OUTPUTS)).min(longest.unwrap_or(usize::MAX));
    let (mut rng, symbols) = (stream(seed, "outputs"), black_box.inputs().symbols());
    let word = Word::from_iter((0..length).map(|_| rng.random_range(symbols.clone())));
    let beginnings = Vec::from_iter((1..=length).map(|end| word[..end].to_vec()));
    black_box.ask_in_batches(&beginnings).map(drop)
}

/// An acceptor's outputs, if there are no others; and otherwise sorted, with 9 before 10.
fn in_order(outputs: &Alphabet) -> Result<Alphabet> {
    let binary = Alphabet::binary();
    if binary.union(outputs) == binary {
        return Ok(binary);
    }
    let mut names = outputs.names().to_vec();
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    Alphabet::new(names)
}

impl StatefulModel for WordModel<'_, '_> {
    type State = Word;

    fn inputs(&self) -> &Alphabet {
        &self.inputs
    }

    fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    fn longest(&self) -> Option<usize> {
        self.longest
    }

    fn start(&self) -> Result<Word> {
        Ok(Word::new())
    }

    fn step(&self, batch: &[(&Word, Symbol)]) -> Result<Vec<Word>> {
        let longer = |&(word, input): &(&Word, Symbol)| [&word[..], &[input]].concat();
        Ok(batch.iter().map(longer).collect())
    }

    fn output(&self, word: &Word) -> Result<Symbol> {
        Ok(self.ask(std::slice::from_ref(word))?[0])
    }

    fn features(&self, _: &Word) -> Result<Vec<f32>> {
        Ok(Vec::new())
    }

    fn ask(&self, words: &[Word]) -> Result<Vec<Symbol>> {
        let mut black_box = self.black_box.borrow_mut();
        let answers = black_box.ask_in_batches(words)?;
        let renumbered = |answer| self.outputs.symbol(black_box.outputs().name(answer));
        let answers: Option<Vec<_>> = answers.into_iter().map(renumbered).collect();
        self.has_new_output.set(answers.is_none());
        answers.ok_or_else(|| error!("the model gave an output that it had not given before"))
    }
}
