//! A Python function as the source of a task's pairs.
//!
//! Unlike an oracle, it runs on the job's threads, since a sweep trains several models at once.
//! Python's own thread only waits meanwhile, so the GIL is free.

use nerode::{Error, ErrorKind, job};
use pyo3::prelude::*;

/// `draw` takes a length and a seed, and returns two strings.
pub(crate) fn input(draw: Py<PyAny>) -> job::Input {
    job::Input::from_generator(move |length, seed| {
        let pair = Python::try_attach(|py| {
            let pair = draw.call1(py, (length, seed));
            let pair = pair.and_then(|pair| pair.extract::<(String, String)>(py));
            pair.map_err(|exception| exception.to_string())
        });
        let pair = pair.unwrap_or_else(|| Err("Python is shutting down".to_owned()));
        pair.map_err(|cause| {
            Error::new(format!("the generator failed: {cause}")).of_kind(ErrorKind::Oracle)
        })
    })
}
