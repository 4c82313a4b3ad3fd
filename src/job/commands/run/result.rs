//! What `run` finds.

use std::path::PathBuf;

use serde::Serialize;

use crate::error::Error;
use crate::evaluate::held_out::HeldOut;
use crate::job::commands::compare::Difference;
use crate::job::commands::extract::ExtractionReport;
use crate::job::commands::prove::ProofReport;
use crate::job::commands::train::TrainingReport;
use crate::job::comparison::Comparison;
use crate::job::json;
use crate::machine::Machine;
use crate::train::Model;

/// What [`run`](super::run()) found for all its tasks. One that fails does not stop the others.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Runs {
    /// For each task that ran to its end, each seed.
    pub results: Vec<RunResult>,
    /// Why the others did not, each reason once.
    pub errors: Vec<Error>,
    /// Each run that did not reach its end.
    pub failures: Vec<FailedRun>,
}

/// A task and seed whose run ended in an error.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FailedRun {
    /// Its place among all the runs, failed or not, from 0.
    #[serde(skip)]
    pub place: usize,
    /// The task's name.
    pub task: String,
    /// The seed.
    pub seed: u64,
    /// Why it failed.
    #[serde(skip)]
    pub error: Error,
}

/// What [`run`](super::run()) found for one task and seed.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RunResult {
    /// The task's name.
    pub task: String,
    /// The name of its files: the task's, and the seed if there are several.
    #[serde(skip)]
    pub name: String,
    /// The trained network.
    #[serde(skip)]
    pub model: Model,
    /// The machine that was extracted from it.
    #[serde(skip)]
    pub machine: Machine,
    /// The files that were written.
    #[serde(flatten)]
    pub files: RunPaths,
    /// With few demonstrations, whether state merging gets the tutor's machine from the same ones.
    pub merging_equivalent: Option<bool>,
    /// If the machine is wrong, the transitions of the ground truth that the network misses.
    pub wrong_transitions: Vec<WrongTransition>,
    /// Whether the machine equals the ground truth. `None` for data, which has none.
    pub equivalent: Option<bool>,
    /// Where it differs from the ground truth, if there is one.
    #[serde(flatten)]
    pub difference: Option<Difference>,
    /// Otherwise, how it fits the data.
    #[serde(flatten)]
    pub data: Option<DataScore>,
    /// Whether the network equals the machine.
    #[serde(flatten)]
    pub proof: ProofReport,
    /// The word that refutes that, with spaces between its symbols.
    pub proof_counterexample: Option<String>,
    /// How the machine was found.
    #[serde(flatten)]
    pub extraction: ExtractionReport,
    /// How the network was trained. Its `seconds` are those of the whole run.
    #[serde(flatten)]
    pub training: TrainingReport,
    /// Whether the machine equals the ground truth or fits every word, and the network is not
    /// refuted. With the setting `require_proof`, the network must be proved.
    #[serde(skip)]
    pub passed: bool,
    #[serde(skip)]
    pub(crate) comparison: Option<Box<Comparison>>,
}

/// The files of a [`RunResult`]. There are none without the setting `out`.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct RunPaths {
    /// The checkpoint.
    #[serde(serialize_with = "json::path")]
    pub model: Option<PathBuf>,
    /// The machine.
    #[serde(serialize_with = "json::path")]
    pub dot: Option<PathBuf>,
    /// Its picture, unless it is too large to draw.
    #[serde(serialize_with = "json::path")]
    pub svg: Option<PathBuf>,
    /// The certificate, if the network is proved.
    #[serde(serialize_with = "json::path")]
    pub certificate: Option<PathBuf>,
}

/// How a machine fits the words of a task that has no ground truth.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DataScore {
    /// The words, held out or not, on which it is wrong.
    pub wrong_words: usize,
    /// Its score on those that training did not see.
    #[serde(flatten)]
    pub held_out: HeldOut,
}

/// A transition of the ground truth that a network is seen to get wrong.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct WrongTransition {
    /// The shortest word that leads to its source.
    pub after: String,
    /// Its symbol.
    pub input: String,
    /// Those two and a suffix, on which the network's last output is wrong.
    pub word: String,
}
