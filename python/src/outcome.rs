//! A job's result on its way to Python: its JSON, and the objects that the JSON leaves out.

use std::sync::{Arc, Mutex};

use nerode::job::{self, CellStatus};
use nerode::{Error, Result, Word};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyType};
use serde::Serialize;

use crate::any_machine::AnyMachine;
use crate::error::Raise;
use crate::machine::Machine;
use crate::model::{Certificate, Model};
use crate::rows::Rows;
use crate::watcher::lock;

#[pyclass(frozen, module = "nerode._native")]
#[derive(Default)]
pub(crate) struct Outcome {
    #[pyo3(get)]
    json: String,
    /// The rows, if the result is a table or has one.
    rows: Mutex<Rows>,
    #[pyo3(get)]
    machine: Option<AnyMachine>,
    /// The machine of the task on which a user's own model was trained.
    #[pyo3(get)]
    truth: Option<Machine>,
    #[pyo3(get)]
    model: Option<Model>,
    #[pyo3(get)]
    certificate: Option<Certificate>,
    /// The word that refutes a model, as the numbers of its symbols.
    #[pyo3(get)]
    word: Option<Word>,
    /// What would have been written to a file.
    #[pyo3(get)]
    contents: Option<Vec<u8>>,
    /// Whether the command would have said yes, where no field says so.
    #[pyo3(get)]
    passed: Option<bool>,
    /// Draws the picture, which is done only if it is asked for.
    picture: Option<Box<dyn Fn() -> Result<String> + Send + Sync>>,
    /// The scores of `lengths`, which may be joined with others.
    pub(crate) lengths: Option<Arc<job::LengthsResult>>,
    /// Why one run or cell of several failed.
    error: Option<Error>,
}

#[pymethods]
impl Outcome {
    fn svg(&self, py: Python) -> PyResult<Option<String>> {
        py.detach(|| self.picture.as_ref().map(|draw| draw()).transpose())
            .or_raise()
    }

    /// Moves the rows to the end of `table`, each as a `result`.
    fn move_rows<'py>(
        &self,
        table: &Bound<'py, PyList>,
        result: Bound<'py, PyType>,
    ) -> PyResult<()> {
        let rows = std::mem::take(&mut *lock(&self.rows));
        rows.append_to(table, result)
    }

    /// Raises the error, if this run or cell failed.
    fn check(&self) -> PyResult<()> {
        self.error.clone().map_or(Ok(()), Err).or_raise()
    }
}

impl Outcome {
    pub(crate) fn of(result: &impl Serialize) -> Self {
        Self {
            json: serde_json::to_string(result).expect("results serialise"),
            ..Self::default()
        }
    }
}

impl From<Rows> for Outcome {
    fn from(rows: Rows) -> Self {
        Self {
            rows: rows.into(),
            ..Self::default()
        }
    }
}

impl From<job::FailedRun> for Outcome {
    fn from(run: job::FailedRun) -> Self {
        let fields = Self::of(&run);
        Self {
            error: Some(run.error),
            ..fields
        }
    }
}

impl From<job::RunResult> for Outcome {
    fn from(result: job::RunResult) -> Self {
        let fields = Self::of(&result);
        Self {
            machine: Some(AnyMachine::Finite(result.machine.into())),
            model: Some(Model(result.model.into())),
            certificate: result.proof.certificate.map(Arc::new).map(Certificate),
            passed: Some(result.passed),
            ..fields
        }
    }
}

impl From<job::TrainResult> for Outcome {
    fn from(result: job::TrainResult) -> Self {
        let fields = Self::of(&result);
        Self {
            passed: Some(result.passed()),
            model: Some(Model(result.model)),
            rows: Rows::from_iter(result.history.rows()).into(),
            picture: Some(Box::new(move || result.history.svg())),
            ..fields
        }
    }
}

impl From<job::ExternalResult> for Outcome {
    fn from(result: job::ExternalResult) -> Self {
        let fields = Self::of(&result);
        Self {
            passed: Some(result.validation_accuracy == 1.0),
            truth: Some(result.truth.into()),
            rows: Rows::from_iter(result.history.rows()).into(),
            picture: Some(Box::new(move || result.history.svg())),
            ..fields
        }
    }
}

impl From<job::HardenResult> for Outcome {
    fn from(result: job::HardenResult) -> Self {
        let fields = Self::of(&result);
        Self {
            model: Some(Model(nerode::Checkpoint::Model(result.model))),
            word: result.proof.word,
            certificate: result.proof.certificate.map(Arc::new).map(Certificate),
            ..fields
        }
    }
}

impl From<job::LearnResult> for Outcome {
    fn from(result: job::LearnResult) -> Self {
        let fields = Self::of(&result);
        Self {
            machine: Some(result.learned.into()),
            ..fields
        }
    }
}

impl From<job::ExtractResult> for Outcome {
    fn from(result: job::ExtractResult) -> Self {
        let fields = Self::of(&result);
        Self {
            machine: Some(result.extracted.into()),
            ..fields
        }
    }
}

impl From<job::ConvertResult> for Outcome {
    fn from(result: job::ConvertResult) -> Self {
        let fields = Self::of(&result);
        Self {
            machine: Some(result.converted.into()),
            contents: result.bytes,
            ..fields
        }
    }
}

impl From<job::ProveResult> for Outcome {
    fn from(result: job::ProveResult) -> Self {
        let fields = Self::of(&result);
        Self {
            word: result.proof.word,
            certificate: result.proof.certificate.map(Arc::new).map(Certificate),
            ..fields
        }
    }
}

impl From<job::ImportResult> for Outcome {
    fn from(result: job::ImportResult) -> Self {
        let fields = Self::of(&result);
        Self {
            model: Some(Model(result.model.into())),
            ..fields
        }
    }
}

impl From<job::ReportResult> for Outcome {
    fn from(result: job::ReportResult) -> Self {
        let fields = Self::of(&result);
        Self {
            rows: Rows::from_iter(result.rows).into(),
            contents: Some(result.page.into_bytes()),
            ..fields
        }
    }
}

impl From<job::CompareResult> for Outcome {
    fn from(result: job::CompareResult) -> Self {
        let fields = Self::of(&result);
        Self {
            picture: Some(Box::new(move || result.svg())),
            ..fields
        }
    }
}

impl From<job::LengthsResult> for Outcome {
    fn from(result: job::LengthsResult) -> Self {
        let rows = serde_json::json!(result);
        let fields = Self::from(Rows::from_iter(rows.as_array().into_iter().flatten()));
        let result = Arc::new(result);
        Self {
            lengths: Some(result.clone()),
            picture: Some(Box::new(move || result.svg())),
            ..fields
        }
    }
}

impl From<job::HiddenSpace> for Outcome {
    fn from(space: job::HiddenSpace) -> Self {
        let fields = Self::from(Rows::from_iter(space.rows()));
        Self {
            picture: Some(Box::new(move || space.svg())),
            ..fields
        }
    }
}

impl From<job::CellResult> for Outcome {
    fn from(cell: job::CellResult) -> Self {
        // A cell that failed has no record, and its name alone does not say what it was.
        let mut fields = serde_json::json!(cell);
        fields["settings"] = serde_json::json!(cell.settings);
        let fields = Self::of(&fields);
        match cell.status {
            CellStatus::Failed(error) => Self {
                error: Some(error),
                ..fields
            },
            _ => fields,
        }
    }
}
