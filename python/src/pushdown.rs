//! A pushdown automaton.

use std::path::PathBuf;
use std::sync::Arc;

use nerode::OutputFormat;
use nerode::internal::Scalar;
use pyo3::prelude::*;

use crate::error::Raise;
use crate::machine::Spelled;

#[pyclass(frozen, eq, from_py_object, module = "nerode._native")]
#[derive(Clone, PartialEq)]
pub(crate) struct Pushdown(pub(crate) Arc<nerode::Pushdown>);

impl From<nerode::Pushdown> for Pushdown {
    fn from(pushdown: nerode::Pushdown) -> Self {
        Self(Arc::new(pushdown))
    }
}

#[pymethods]
impl Pushdown {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| nerode::Pushdown::load(path))
            .map(Self::from)
            .or_raise()
    }

    #[staticmethod]
    fn parse(py: Python, text: &str) -> PyResult<Self> {
        py.detach(|| nerode::Pushdown::parse(text))
            .map(Self::from)
            .or_raise()
    }

    fn to_bytes(&self, py: Python, format: &str) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes(OutputFormat::parse(format)?))
            .or_raise()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn alphabet(&self) -> &[String] {
        self.0.alphabet().names()
    }

    fn state_count(&self) -> usize {
        self.0.state_count()
    }

    fn accepts(&self, word: Spelled) -> PyResult<bool> {
        Ok(self.0.accepts(&word.over(self.0.alphabet()).or_raise()?))
    }

    fn depth(&self, word: Spelled) -> PyResult<usize> {
        Ok(self.0.depth(&word.over(self.0.alphabet()).or_raise()?))
    }
}
