//! A tutor, from a Python function or a machine.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use nerode::{Error, Tape, Tapes};
use pyo3::prelude::*;

use crate::error::Raise;
use crate::machine::Machine;

#[pyclass(frozen, from_py_object, module = "nerode._native")]
#[derive(Clone)]
pub(crate) struct Tutor(pub(crate) Arc<nerode::Tutor>);

/// One of the function's states: the number that Python gave it, and its `repr` for messages.
#[derive(Clone, PartialEq, Eq, Hash, FromPyObject)]
struct State(usize, String);

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1)
    }
}

/// The task's name, its tapes as JSON, how a problem is written, and the training lengths.
#[derive(FromPyObject)]
struct Declaration(String, String, String, (usize, usize));

impl Declaration {
    fn tutor(
        &self,
        make: impl FnOnce(&str, Tapes) -> nerode::Result<nerode::Tutor>,
    ) -> nerode::Result<Tutor> {
        let Self(name, tapes, problem, (shortest, longest)) = self;
        // A value has no lines and columns, which would mean nothing to the caller.
        let tapes: Vec<Tape> = serde_json::from_str(tapes)
            .and_then(serde_json::from_value)
            .map_err(|cause| Error::new(format!("in a tape: {cause}")))?;
        let tutor = make(name, Tapes::new(tapes, problem)?)?;
        Ok(Tutor(Arc::new(tutor.trained_on(*shortest..=*longest))))
    }
}

#[pymethods]
impl Tutor {
    /// After its first exception `step` is not called again, and that exception is raised.
    #[staticmethod]
    fn from_function(task: Declaration, start: State, step: &Bound<PyAny>) -> PyResult<Self> {
        let mut raised = None;
        let call = |state: &State, seen: &BTreeMap<&str, &str>| {
            if raised.is_some() {
                return None;
            }
            let answer = step.call1((state.0, seen));
            let answer = answer.and_then(|answer| answer.extract::<Option<(State, String)>>());
            answer.map_err(|error| raised = Some(error)).ok()?
        };
        let tutor = task.tutor(|name, tapes| nerode::Tutor::from_fn(name, tapes, start, call));
        raised.map_or_else(|| tutor.or_raise(), Err)
    }

    #[staticmethod]
    fn from_machine(py: Python, task: Declaration, machine: Machine) -> PyResult<Self> {
        let make = |name: &str, tapes| nerode::Tutor::from_machine(name, tapes, &machine.0);
        py.detach(|| task.tutor(make)).or_raise()
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        let tutor = py.detach(|| nerode::Tutor::load(path)).or_raise()?;
        Ok(Self(Arc::new(tutor)))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn machine(&self) -> Machine {
        self.0.machine().clone().into()
    }
}
