//! A Python function as an oracle or a black box.
//!
//! This runs on the caller's thread, since an oracle may be bound to it, as a database connection
//! or PyTorch's `no_grad` is. It keeps the GIL between questions: to take it anew for each word
//! would cost a switch interval whenever another thread is busy.

use std::cell::Cell;
use std::time::{Duration, Instant};

use nerode::{Error, ErrorKind, Reply, Word};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyList, PyTuple};

use crate::error::Raise;

const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

/// What `nerode._oracle` makes of a user's callable.
#[derive(FromPyObject)]
pub(crate) struct Callable<'py> {
    /// Takes a word or, if `batch` is not 0, a list of up to that many.
    ask: Bound<'py, PyAny>,
    pub(crate) batch: usize,
    /// The user's object for each symbol.
    symbols: Vec<Bound<'py, PyAny>>,
    /// Turns any answer into a truth value, a name or a list of names.
    normalise: Bound<'py, PyAny>,
}

impl<'py> Callable<'py> {
    fn word(&self, word: &Word) -> PyResult<Bound<'py, PyTuple>> {
        let objects = word.iter().map(|&symbol| &self.symbols[symbol as usize]);
        PyTuple::new(self.ask.py(), objects)
    }

    fn reply(&self, answer: &Bound<'py, PyAny>) -> PyResult<Reply> {
        if let Ok(accepts) = answer.cast::<PyBool>() {
            return Ok(Reply::Accepts(accepts.is_true()));
        }
        let answer = self.normalise.call1((answer,))?;
        if let Ok(accepts) = answer.cast::<PyBool>() {
            Ok(Reply::Accepts(accepts.is_true()))
        } else if answer.is_instance_of::<PyList>() {
            answer.extract().map(Reply::Trace)
        } else {
            answer.extract().map(Reply::Output)
        }
    }

    pub(crate) fn replies(&self, words: &[&Word]) -> PyResult<Vec<Reply>> {
        // A function that is written in C would never look for Ctrl-C itself.
        self.ask.py().check_signals()?;
        if self.batch == 0 {
            let reply = |word: &&Word| self.reply(&self.ask.call1((self.word(word)?,))?);
            return words.iter().map(reply).collect();
        }
        let words: PyResult<Vec<_>> = words.iter().map(|word| self.word(word)).collect();
        let answers = self.ask.call1((words?,))?;
        answers
            .try_iter()?
            .map(|answer| self.reply(&answer?))
            .collect()
    }
}

/// Calls into Python for the library, and keeps the exception that one of them raises.
pub(crate) struct Caller<'py> {
    /// Is called now and then, to show what the monitor has been told.
    report: Bound<'py, PyAny>,
    last_report: Cell<Instant>,
    raised: Cell<Option<PyErr>>,
}

impl<'py> Caller<'py> {
    pub(crate) fn new(report: Bound<'py, PyAny>) -> Self {
        Self {
            report,
            last_report: Instant::now().into(),
            raised: None.into(),
        }
    }

    pub(crate) fn call<T>(&self, function: impl FnOnce() -> PyResult<T>) -> nerode::Result<T> {
        self.report_if_due()
            .and_then(|()| function())
            .map_err(|exception| {
                // After Ctrl-C, a learner still writes its best guess.
                let kind = if exception.is_instance_of::<PyKeyboardInterrupt>(self.report.py()) {
                    ErrorKind::Interrupted
                } else {
                    ErrorKind::Oracle
                };
                self.raised.set(Some(exception));
                Error::new("the oracle raised an exception").of_kind(kind)
            })
    }

    fn report_if_due(&self) -> PyResult<()> {
        if self.last_report.get().elapsed() >= BETWEEN_REPORTS {
            self.report.call0()?;
            self.last_report.set(Instant::now());
        }
        Ok(())
    }

    /// The exception, if there was one, takes the place of whatever the library made of it.
    pub(crate) fn finish<T>(self, result: nerode::Result<T>) -> PyResult<T> {
        self.raised.take().map_or_else(|| result.or_raise(), Err)
    }
}
