//! The jobs that ask a Python function.

use nerode::internal::{extract_function, extract_model};
use nerode::job;
use nerode::{Alphabet, Error, Result, Word};
use pyo3::prelude::*;

use crate::input::Input;
use crate::oracle::{Callable, Caller};
use crate::outcome::Outcome;
use crate::settings::{Given, read};
use crate::stateful::{Stateful, Stepper};
use crate::watcher::Watcher;

/// The arguments of a job that asks a function, besides that function and the settings.
#[derive(FromPyObject)]
pub(crate) struct Question<'py> {
    command: String,
    /// The names of the function's symbols.
    alphabet: Vec<String>,
    /// The machine that `prove` and `test` compare the function with.
    machine: Option<Input>,
    /// The function's longest input, for `extract`.
    longest: Option<usize>,
    stepper: Option<Stepper<'py>>,
}

/// Runs a job that asks `oracle`. `report` is called now and then, to show its progress.
#[pyfunction]
pub(crate) fn ask_function<'py>(
    question: Question<'py>,
    oracle: Callable<'py>,
    settings: Given,
    watcher: &Watcher,
    report: Bound<'py, PyAny>,
) -> PyResult<Outcome> {
    let caller = Caller::new(report);
    let outcome = run(question, &oracle, settings, watcher, &caller);
    caller.finish(outcome)
}

fn run<'py>(
    question: Question<'py>,
    oracle: &Callable<'py>,
    given: Given,
    watcher: &Watcher,
    caller: &Caller<'py>,
) -> Result<Outcome> {
    let ask = |words: &[&Word]| caller.call(|| oracle.replies(words));
    let batch = oracle.batch.max(1);
    let alphabet = Alphabet::new(&question.alphabet)?;
    let longest = question.longest;
    let machine = question.machine.map(|input| input.0).unwrap_or_default();
    Ok(match (question.command.as_str(), question.stepper) {
        ("learn", _) => job::learn_from_function(ask, batch, &read(given)?, watcher)?.into(),
        ("test", _) => {
            let result = job::test_function(ask, batch, machine, &read(given)?, watcher)?;
            Outcome::of(&result)
        }
        ("prove", _) => {
            job::prove_function(ask, batch, &alphabet, machine, &read(given)?, watcher)?.into()
        }
        ("lengths", _) => {
            job::lengths_of_function(ask, batch, &alphabet, &read(given)?, watcher)?.into()
        }
        ("extract", None) => {
            extract_function(ask, batch, &alphabet, longest, &read(given)?, watcher)?.into()
        }
        ("extract", Some(stepper)) => {
            let model = Stateful::new(oracle, stepper, alphabet, longest, caller)?;
            extract_model(&model, &read(given)?, watcher)?.into()
        }
        (other, _) => return Err(Error::new(format!("{other} takes no function"))),
    })
}
