//! A probabilistic automaton.

use std::path::PathBuf;
use std::sync::Arc;

use nerode::internal::Scalar;
use nerode::{OutputFormat, ProbabilisticAutomaton, State, Symbol};
use pyo3::prelude::*;

use crate::error::Raise;
use crate::machine::Machine;

#[pyclass(frozen, eq, from_py_object, module = "nerode._native")]
#[derive(Clone, PartialEq)]
pub(crate) struct Automaton(pub(crate) Arc<ProbabilisticAutomaton>);

impl From<ProbabilisticAutomaton> for Automaton {
    fn from(automaton: ProbabilisticAutomaton) -> Self {
        Self(Arc::new(automaton))
    }
}

#[pymethods]
impl Automaton {
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        ProbabilisticAutomaton::load(path)
            .map(Self::from)
            .or_raise()
    }

    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        ProbabilisticAutomaton::parse(text)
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

    fn alphabet(&self) -> Vec<String> {
        self.0.alphabet().names().to_vec()
    }

    fn table(&self) -> Vec<(State, Symbol, State, f64)> {
        self.0.transitions().collect()
    }

    fn ends(&self) -> Vec<f64> {
        self.0.end_probabilities().collect()
    }

    fn log_probability(&self, session: Vec<String>) -> f64 {
        self.0.log_probability(&session)
    }

    fn support(&self) -> PyResult<Machine> {
        self.0.support().map(Machine::from).or_raise()
    }
}
