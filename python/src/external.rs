//! A Python model that stands where an `arch` does, and the batches that it is trained on.
//!
//! Like a generator, it is called on the job's threads, since a sweep runs several cells at once.

use std::sync::Arc;

use nerode::internal::Scalar;
use nerode::job::{Batch, ExternalArch, ExternalModel};
use nerode::{Error, ErrorKind, Reply, Result, Word};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::oracle::Callable;

/// The label that PyTorch's losses ignore.
const IGNORED: i64 = -100;

/// The symbols and the labels of a batch, as rows of one length, and the number of rows.
pub(crate) struct Arrays(Vec<u8>, Vec<u8>, usize);

impl From<&Batch> for Arrays {
    fn from(batch: &Batch) -> Self {
        let width = batch.words.iter().map(Vec::len).max().unwrap_or(0);
        let (mut symbols, mut labels) = (Vec::new(), Vec::new());
        for (word, own) in batch.words.iter().zip(&batch.labels) {
            for place in 0..width {
                let label = own.get(place).copied().flatten();
                symbols.extend(word.get(place).map_or(0, |&it| i64::from(it)).to_ne_bytes());
                labels.extend(label.map_or(IGNORED, i64::from).to_ne_bytes());
            }
        }
        Self(symbols, labels, batch.words.len())
    }
}

pub(crate) type PyArrays<'py> = (Bound<'py, PyByteArray>, Bound<'py, PyByteArray>, usize);

impl Arrays {
    pub(crate) fn to_python<'py>(&self, py: Python<'py>) -> PyArrays<'py> {
        let Self(symbols, labels, rows) = self;
        let array = |bytes| PyByteArray::new(py, bytes);
        (array(symbols), array(labels), *rows)
    }
}

/// A `nerode._external.Arch`.
#[derive(Clone)]
struct Owner(Arc<Py<PyAny>>);

impl Owner {
    /// Runs `work` with the GIL, and has the owner describe any exception.
    fn attach<T>(&self, work: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T> {
        let result = Python::try_attach(|py| {
            let owner = self.0.bind(py);
            work(owner).map_err(|exception| {
                let fallback = exception.to_string();
                let described = owner.call_method1("describe", (exception.into_value(py),));
                described.and_then(|it| it.extract()).unwrap_or(fallback)
            })
        });
        let result = result.unwrap_or_else(|| Err("Python is shutting down".to_owned()));
        result.map_err(|message: String| Error::new(message).of_kind(ErrorKind::Oracle))
    }
}

struct Model {
    owner: Owner,
    object: Py<PyAny>,
    longest: Option<usize>,
    takes_empty_word: bool,
}

impl ExternalModel for Model {
    fn step(&mut self, batch: &Batch) -> Result<Option<f32>> {
        let arrays = Arrays::from(batch);
        self.owner.attach(|owner| {
            let py = owner.py();
            let arguments = (arrays.to_python(py), batch.rate);
            self.object.call_method1(py, "step", arguments)?.extract(py)
        })
    }

    fn finish(&mut self) -> Result<()> {
        (self.owner).attach(|owner| self.object.call_method0(owner.py(), "finish").map(drop))
    }

    fn answer(&mut self, words: &[&Word]) -> Result<Vec<Reply>> {
        self.owner.attach(|owner| {
            let oracle: Callable = self.object.bind(owner.py()).getattr("oracle")?.extract()?;
            let mut replies = Vec::new();
            for batch in words.chunks(oracle.batch.max(1)) {
                replies.extend(oracle.replies(batch)?);
            }
            Ok(replies)
        })
    }

    fn longest(&self) -> Option<usize> {
        self.longest
    }

    fn takes_empty_word(&self) -> bool {
        self.takes_empty_word
    }
}

pub(crate) struct Arch(pub(crate) ExternalArch);

impl<'py> FromPyObject<'_, 'py> for Arch {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let name: String = object.getattr("name")?.extract()?;
        let is_trainable = object.getattr("is_trainable")?.extract()?;
        let owner = Owner(Arc::new(object.to_owned().unbind()));
        Ok(Self(ExternalArch::new(name, is_trainable, move |task| {
            owner.attach(|arch| {
                let (inputs, outputs) = (task.alphabet.names(), task.classes.names());
                let made =
                    arch.call_method1("make", (task.kind.show(), inputs, outputs, task.seed))?;
                Ok(Box::new(Model {
                    owner: owner.clone(),
                    longest: made.getattr("longest")?.extract()?,
                    takes_empty_word: made.getattr("takes_empty_word")?.extract()?,
                    object: made.unbind(),
                }) as Box<dyn ExternalModel>)
            })
        })))
    }
}
