//! `extract` on Python's functions and modules. A Rust program calls [`crate::extract()`] on its own
//! model.

use std::time::Instant;

use crate::context::Context;
use crate::error::{Result, ensure};
use crate::extract::{ExtractConfig, Method, StatefulModel, search_black_box};
use crate::job::commands::extract::{ExtractResult, ExtractSettings, Found};
use crate::machine::Kind;
use crate::monitor::{Monitor, Progress};
use crate::oracle::{BlackBox, Function, Oracle, Reply};
use crate::word::{Alphabet, Word};

/// Extracts a machine by active learning from a function, which answers at most `batch` words at a
/// time. No word is asked that has more than `longest` symbols.
///
/// The machine is a DFA if the outputs are truth values or `0` and `1`, and otherwise a Moore
/// machine. `learn_from_function` looks for the exact machine,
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
        let ask = |words: &[Word]| {
            let answers = function.ask_in_batches(words)?;
            Ok(answers
                .iter()
                .map(|&it| function.outputs().name(it) == "1")
                .collect())
        };
        let pushdown = settings.pushdown(&extraction, ask, longest, progress)?;
        let seconds = started.elapsed().as_secs_f64();
        Ok(Found {
            extraction,
            fidelity,
            pushdown,
            seconds,
        })
    })
}

/// Extracts a machine from a model with a hidden state, by default by clustering.
pub fn extract_model(
    model: &impl StatefulModel,
    settings: &ExtractSettings,
    monitor: &dyn Monitor,
) -> Result<ExtractResult> {
    extract_black_box(settings, monitor, |config, progress| {
        Found::in_model(model, settings, config, progress)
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
