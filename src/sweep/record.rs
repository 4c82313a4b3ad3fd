//! The files in a sweep's folder: a record for each cell, and a list of the cells.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::grid::{Section, Settings};
use crate::choice::Choice;
use crate::error::Result;
use crate::evaluate::accuracy::Score;
use crate::evaluate::by_length::{ModelUnderTest, TestPlan};
use crate::format::file;
use crate::format::json::Stamp;
use crate::monitor::Progress;
use crate::network::Cell;
use crate::train::{Architecture, Model, TrainConfig};

/// The accuracy that a network must have at each training length, to count as fitted.
const FITTED: f64 = 0.99;

/// Written once when the model is trained, and again when it is tested.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) cell: String,
    pub(crate) settings: Settings,
    /// Changes when the task's file is edited. Early records have none.
    pub(crate) task_digest: Option<String>,
    /// The kind of network, if it has a machine.
    pub(crate) arch: Option<String>,
    /// The lengths that the model was trained on or shown.
    pub(crate) lengths: (usize, usize),
    /// `None` for a model that was only prompted.
    pub(crate) training: Option<TrainingSummary>,
    pub(crate) machine: Option<MachineSummary>,
    pub(crate) tests: Option<TestPlan>,
    pub(crate) scores: Vec<Score>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TrainingSummary {
    pub(crate) steps: usize,
    pub(crate) restarts: usize,
    pub(crate) seconds: f64,
    pub(crate) validation_accuracy: f64,
    /// Whether it is right at its training lengths, whatever it does beyond them.
    pub(crate) fitted: bool,
    /// The longest word that helped to pick a network which has a machine.
    pub(crate) validation_length: Option<usize>,
    /// Whether a plain recurrent network was trained with noise or shrinking.
    #[serde(default)]
    pub(crate) hardened: bool,
}

impl Record {
    /// Its task's name or file, or else its regex.
    pub(crate) fn task(&self) -> &str {
        self.first_of(&["task", "name", "regex"])
            .unwrap_or_default()
    }

    /// The kind of model, whether or not the sweep names one.
    pub(crate) fn architecture(&self) -> &str {
        let named = self.arch.as_deref().or(self.first_of(&["arch", "lm"]));
        named.unwrap_or(match self.machine {
            Some(_) => TrainConfig::default().architecture.name(),
            None => Architecture::Transformer.name(),
        })
    }

    fn first_of(&self, keys: &[&str]) -> Option<&str> {
        keys.iter()
            .find_map(|&key| Some(&**self.settings.get(key)?))
    }

    /// Fills in what the checkpoint `model` shows of a network that has a machine, unless that is
    /// done.
    pub(crate) fn complete_from(&mut self, model: &Path) -> Result<()> {
        let is_due = self.arch.is_none() && self.machine.is_some() && model.exists();
        let Some(summary) = self.training.as_mut().filter(|_| is_due) else {
            return Ok(());
        };
        let model = Model::load(model)?;
        let (shape, Some(training)) = (model.network().shape(), &model.training) else {
            return Ok(());
        };
        self.arch = Some(shape.architecture().to_string());
        summary.validation_length = Some(training.validation_length);
        summary.hardened = shape.centroids == 0
            && shape.cell != Cell::Attention
            && (training.hidden_noise > 0.0 || training.shrink > 0.0);
        // Validation also asks longer words, so its failure does not show that the shorter ones
        // fail.
        if !summary.fitted && training.machine.is_some() {
            let (shortest, longest) = training.lengths;
            let mut at =
                Vec::from_iter((0..=4).map(|step| shortest + (longest - shortest) * step / 4));
            at.dedup();
            let alpha = training.supervision.clone().unwrap_or_default().alpha;
            let tests = TestPlan {
                at,
                count: Some(500),
                alpha: vec![alpha],
                pass: FITTED,
                seed: 0,
            };
            let scores =
                ModelUnderTest::on_own_task(&model)?.scores(&tests, &Progress::silent())?;
            summary.fitted = scores
                .iter()
                .all(|score| score.first_failing_length.is_none());
        }
        Ok(())
    }
}

/// What became of the extracted machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MachineSummary {
    pub(crate) states: usize,
    pub(crate) equivalent: Option<bool>,
    pub(crate) proof: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SweepIndex {
    pub(crate) sections: Vec<Section>,
}

pub(crate) trait Stored: Serialize + DeserializeOwned {
    const FORMAT: &str;

    /// `None` if there is no such file, or it is JSON of another kind.
    fn load(path: &Path) -> Result<Option<Self>> {
        let stamp = Stamp::new(Self::FORMAT, 1);
        let parse = |text: &str| {
            (!stamp.is_foreign(text))
                .then(|| stamp.parse(text))
                .transpose()
        };
        if path.exists() {
            file::parse_text(path, parse)
        } else {
            Ok(None)
        }
    }

    fn save(&self, path: &Path) -> Result<()> {
        file::write(path, Stamp::new(Self::FORMAT, 1).write(self))
    }
}

impl Stored for Record {
    const FORMAT: &str = "nerode-cell";
}

impl Stored for SweepIndex {
    const FORMAT: &str = "nerode-sweep";
}

impl SweepIndex {
    pub(crate) fn path(folder: &Path) -> PathBuf {
        folder.join("sweep.json")
    }
}
