//! A job on threads of its own, so that Python's can wait for it, show it, and take Ctrl-C.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::commands::{self, Request};
use crate::error::Raise;
use crate::outcome::Outcome;
use crate::settings::Given;
use crate::watcher::{Watcher, lock};

/// Parsers and layout recurse, so a job gets as large a stack as the command line's main thread.
const STACK_BYTES: usize = 8 << 20;

#[pyclass(frozen, module = "nerode._native")]
pub(crate) struct Job(Mutex<Receiver<nerode::Result<Vec<Outcome>>>>);

#[pymethods]
impl Job {
    /// Starts `command`. With 0 `threads` there is one for each core.
    #[new]
    fn start(
        command: &str,
        request: Request,
        settings: Given,
        watcher: Py<Watcher>,
        threads: usize,
    ) -> PyResult<Self> {
        let inputs = request.inputs.clone();
        let work = commands::prepare(command, request, settings)?;
        let (sender, receiver) = mpsc::channel();
        // A pool for each job, since the threads of a global one would not survive a fork. A panic
        // drops the sender, which `wait` reports.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .panic_handler(drop)
            .build();
        let pool = pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
        pool.spawn(move || {
            _ = sender.send(work(watcher.get()));
            // To free a large sample takes a while, for which the caller need not wait.
            drop(inputs);
        });
        Ok(Self(Mutex::new(receiver)))
    }

    /// The results, or `None` if the job goes on after so many seconds.
    fn wait(&self, py: Python, seconds: f64) -> PyResult<Option<Vec<Outcome>>> {
        match py.detach(|| lock(&self.0).recv_timeout(Duration::from_secs_f64(seconds))) {
            Ok(result) => result.or_raise().map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(PyRuntimeError::new_err(
                "the job panicked, which is a bug in nerode",
            )),
        }
    }
}
