//! The jobs on a model that is none of ours: a function that answers words, or a model with a
//! hidden state. They call it on the caller's thread.

pub(super) mod asking;
pub(super) mod shortening;

use std::time::Instant;

pub use asking::{BlackBoxSettings, QuerySettings};

use super::commands::extract::{ExtractResult, ExtractSettings, Found};
use super::commands::lengths::{LengthsResult, LengthsSettings};
use super::commands::prove::{ProveResult, ProveSettings};
use super::input::Input;
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::extract::{ExtractConfig, Method, StatefulModel, search_black_box};
use crate::machine::Kind;
use crate::monitor::{Monitor, Progress};
use crate::oracle::{Function, Reply};
use crate::word::{Alphabet, Word};

/// As [`prove`](super::prove()), where `ask` answers words over `alphabet`, at most `batch` at a
/// time. The verdict is never [`Verdict::Proved`](super::Verdict::Proved).
///
/// Symbols and outputs are matched with the machine's by name. A [`Reply::Trace`] tests every
/// prefix of a word at once.
///
/// ```
/// use nerode::job::{ProveSettings, prove_function};
/// use nerode::{Alphabet, Machine, Reply, Word};
///
/// // It counts in four bits, and so loses count at 16.
/// let accepts = |word: &&Word| Reply::Accepts(word.len() % 16 % 3 == 0);
/// let ask = |words: &[&Word]| Ok(words.iter().map(accepts).collect());
/// let thirds = Machine::from_regex("(aaa)*", None)?;
/// let alphabet = Alphabet::new(["a"])?;
/// let result = prove_function(ask, 1000, &alphabet, thirds, &ProveSettings::default(), &())?;
/// assert_eq!(result.proof.word, Some(vec![0; 16]));
/// assert_eq!(result.proof.shortest, Some(true));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn prove_function(
    ask: impl FnMut(&[&Word]) -> Result<Vec<Reply>>,
    batch: usize,
    alphabet: &Alphabet,
    machine: impl Into<Input>,
    settings: &ProveSettings,
    monitor: &dyn Monitor,
) -> Result<ProveResult> {
    let context = Context::new(monitor);
    let machine = settings.black_box_machine(&machine.into(), &context)?;
    let mut function = settings
        .black_box
        .function(ask, batch, alphabet, &machine)?;
    settings.refute(&mut function, &machine, &context.progress("testing"))
}

/// As [`lengths`](super::lengths()), for a function such as [`prove_function`] takes. The setting
/// `task` is needed.
pub fn lengths_of_function(
    ask: impl FnMut(&[&Word]) -> Result<Vec<Reply>>,
    batch: usize,
    alphabet: &Alphabet,
    settings: &LengthsSettings,
    monitor: &dyn Monitor,
) -> Result<LengthsResult> {
    let context = Context::new(monitor);
    let truth = settings.black_box_truth(&context)?;
    truth.alphabet().matched_with(alphabet)?;
    let mut function = settings.black_box.function(ask, batch, alphabet, &truth)?;
    settings.test_black_box("model", &mut function, &truth, &context.progress("model"))
}

/// As [`extract`](super::extract()), by active learning from a function such as [`prove_function`]
/// takes. No word is asked that has more than `longest` symbols.
///
/// The machine is a DFA if the outputs are truth values or `0` and `1`, and otherwise a Moore
/// machine. [`learn_from_function`](super::learn_from_function) looks for the exact machine,
/// however large; this gives the one that describes the function best.
pub fn extract_function(
    ask: impl FnMut(&[&Word]) -> Result<Vec<Reply>>,
    batch: usize,
    alphabet: &Alphabet,
    longest: Option<usize>,
    settings: &ExtractSettings,
    monitor: &dyn Monitor,
) -> Result<ExtractResult> {
    let mut settings = settings.clone();
    let method = *settings.extraction.method.get_or_insert(Method::Lstar);
    ensure!(
        method == Method::Lstar,
        "a black box shows no hidden state, so its only method is lstar"
    );
    settings.extraction.black_box = true;
    extract_black_box(&settings, monitor, |config, progress| {
        let mut function = Function::new(ask, batch, 1, alphabet.clone(), Some(Kind::Moore))?;
        let started = Instant::now();
        let (extraction, fidelity) = search_black_box(&mut function, longest, config, progress)?;
        let seconds = started.elapsed().as_secs_f64();
        Ok(Found {
            extraction,
            fidelity,
            seconds,
        })
    })
}

/// As [`extract`](super::extract()), from any [`StatefulModel`]; by default by clustering.
pub fn extract_model(
    model: &impl StatefulModel,
    settings: &ExtractSettings,
    monitor: &dyn Monitor,
) -> Result<ExtractResult> {
    extract_black_box(settings, monitor, |config, progress| {
        Found::in_model(model, config, progress)
    })
}

fn extract_black_box(
    settings: &ExtractSettings,
    monitor: &dyn Monitor,
    find: impl FnOnce(&ExtractConfig, &Progress) -> Result<Found>,
) -> Result<ExtractResult> {
    ensure!(
        settings.space.is_empty(),
        "hidden space is drawn only for a network that nerode runs, so leave out --space"
    );
    let context = Context::new(monitor);
    settings.extract_by(find, "model", false, &context)
}
