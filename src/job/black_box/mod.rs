//! The jobs on a model that is none of ours: a function that answers words, or a model with a
//! hidden state. They call it on the caller's thread.

pub(super) mod asking;
pub(crate) mod extraction;
pub(super) mod shortening;

pub use asking::{BlackBoxSettings, QuerySettings};

use super::commands::lengths::{LengthsResult, LengthsSettings};
use super::commands::prove::{ProveResult, ProveSettings};
use super::input::Input;
use crate::context::Context;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::oracle::Reply;
use crate::word::{Alphabet, Word};

/// Looks for a word on which a function differs from `machine`. `ask` answers words over
/// `alphabet`, at most `batch` at a time. The verdict is never [`Verdict::Proved`](super::Verdict::Proved).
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
    let truth = settings.black_box_truth(&machine.into(), &context)?;
    let truth = truth.as_truth();
    let mut function = settings.black_box.function(ask, batch, alphabet, truth)?;
    settings.refute(&mut function, truth, &context.progress("testing"))
}

/// The accuracy at each length of a function such as [`prove_function`] takes. The setting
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
    let truth = truth.as_truth();
    truth.alphabet().matched_with(alphabet)?;
    let mut function = settings.black_box.function(ask, batch, alphabet, truth)?;
    settings.test_black_box("model", &mut function, truth, &context.progress("model"))
}
