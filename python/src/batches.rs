//! The ordinary recipe's batches, drawn on a thread of their own as Python asks for them.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};

use nerode::job::{self, TrainSettings};
use nerode::{Error, Result};
use pyo3::prelude::*;

use crate::error::Raise;
use crate::external::{Arrays, PyArrays};
use crate::input::Input;
use crate::settings::{Given, read};
use crate::watcher::lock;

/// The names of the symbols and of the classes, and the number of batches.
type Header = (Vec<String>, Vec<String>, usize);

#[pyclass(frozen, module = "nerode._native")]
pub(crate) struct BatchStream {
    #[pyo3(get)]
    header: Header,
    batches: Mutex<Receiver<Result<Arrays>>>,
}

#[pymethods]
impl BatchStream {
    #[new]
    fn new(py: Python, task: Input, settings: Given) -> PyResult<Self> {
        let settings: TrainSettings = read(settings).or_raise()?;
        let source = py.detach(|| job::Batches::new(task.0, &settings, &()));
        let source = source.or_raise()?;
        let (alphabet, classes) = (source.alphabet().names(), source.classes().names());
        let header = (alphabet.to_vec(), classes.to_vec(), source.count());
        let (sender, receiver) = mpsc::sync_channel(1);
        // The thread ends when the stream is dropped, since it can then send no more.
        std::thread::spawn(move || {
            let send = |batch: &job::Batch| sender.send(Ok(batch.into())).map_err(Error::new);
            if let Err(error) = source.each(send) {
                _ = sender.send(Err(error));
            }
        });
        Ok(Self {
            header,
            batches: receiver.into(),
        })
    }

    /// The next batch, or `None` after the last.
    fn next<'py>(&self, py: Python<'py>) -> PyResult<Option<PyArrays<'py>>> {
        let next = py.detach(|| lock(&self.batches).recv().ok());
        Ok(next
            .transpose()
            .or_raise()?
            .map(|arrays| arrays.to_python(py)))
    }
}
