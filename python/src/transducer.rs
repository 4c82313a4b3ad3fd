//! A transducer.

use std::path::PathBuf;
use std::sync::Arc;

use nerode::OutputFormat;
use nerode::internal::Scalar;
use pyo3::prelude::*;

use crate::error::Raise;

#[pyclass(frozen, eq, from_py_object, module = "nerode._native")]
#[derive(Clone, PartialEq)]
pub(crate) struct Transducer(pub(crate) Arc<nerode::Transducer>);

impl From<nerode::Transducer> for Transducer {
    fn from(transducer: nerode::Transducer) -> Self {
        Self(Arc::new(transducer))
    }
}

#[pymethods]
impl Transducer {
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        nerode::Transducer::load(path).map(Self::from).or_raise()
    }

    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        nerode::Transducer::from_json(text)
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

    fn answer(&self, input: &str) -> PyResult<String> {
        self.0.answer(input).or_raise()
    }

    fn alphabet(&self) -> Vec<String> {
        self.0.alphabet().names().to_vec()
    }

    fn state_count(&self) -> usize {
        self.0.state_count()
    }

    fn shape(&self) -> String {
        self.0.shape()
    }

    fn formula(&self) -> Option<&str> {
        self.0.formula()
    }

    fn listing(&self) -> Vec<String> {
        self.0.listing()
    }
}
