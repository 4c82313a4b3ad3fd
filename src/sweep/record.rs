//! The files in a sweep's folder: a record for each cell, and a list of the cells.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::grid::{Section, Settings};
use crate::checkpoint::Checkpoint;
use crate::choice::Choice;
use crate::error::Result;
use crate::evaluate::accuracy::Score;
use crate::evaluate::{Evaluator, TestPlan};
use crate::format::file;
use crate::format::json::Stamp;
use crate::monitor::Progress;
use crate::train::{Architecture, Model, Recipe, TrainConfig};

/// The accuracy that a network must have at each training length, to count as fitted.
const FITTED: f64 = 0.99;

/// The tests that a model must pass to count as fitted, at five of its training lengths.
pub(crate) fn fitting_tests((shortest, longest): (usize, usize), alpha: Vec<f64>) -> TestPlan {
    let mut at = Vec::from_iter((0..=4).map(|step| shortest + (longest - shortest) * step / 4));
    at.dedup();
    TestPlan {
        at,
        by_depth: false,
        count: Some(500),
        alpha,
        pass: FITTED,
        seed: 0,
    }
}

/// Written once when the model is trained, and again when it is tested.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) cell: String,
    pub(crate) settings: Settings,
    /// Changes when the task's file is edited. Early records have none.
    pub(crate) task_digest: Option<String>,
    /// The kind of network, if it is an acceptor or a controller.
    pub(crate) arch: Option<String>,
    /// The lengths that the model was trained on or shown. A curriculum may stop short of those that
    /// were asked for.
    pub(crate) lengths: (usize, usize),
    /// `None` for a model that was only prompted, and for a black box.
    pub(crate) training: Option<TrainingSummary>,
    /// Version 1 has none.
    pub(crate) recipe: Option<Recipe>,
    /// `None` for a model that has no machine, or did not fit its training lengths.
    pub(crate) machine: Option<MachineSummary>,
    /// The length of a word on which a search found the model wrong.
    pub(crate) refuted_at: Option<usize>,
    pub(crate) tests: Option<TestPlan>,
    pub(crate) scores: Vec<Score>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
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

    /// The lengths that it was trained on or shown. A black box has none.
    pub(super) fn lengths_seen(&self) -> Option<(usize, usize)> {
        (self.training.is_some() || self.arch.is_none()).then_some(self.lengths)
    }

    /// How it was trained. `None` for a model that was not.
    pub(super) fn recipe(&self) -> Option<Recipe> {
        let in_version_1 = match self.machine {
            Some(_) => Recipe::Curriculum,
            None => Recipe::Ordinary,
        };
        (self.training.as_ref()).map(|_| self.recipe.unwrap_or(in_version_1))
    }

    /// Whether it is right at its training lengths. `None` if it was not trained.
    pub(crate) fn is_fitted(&self) -> Option<bool> {
        self.training.as_ref().map(|training| training.fitted)
    }

    /// Whether the network is proved equal to a machine that equals the ground truth.
    pub(super) fn is_proved(&self) -> bool {
        (self.machine.as_ref())
            .is_some_and(|machine| machine.equivalent == Some(true) && machine.proof == "proved")
    }

    /// The least length at which a test or a search found the model wrong.
    pub(super) fn fails_at(&self) -> Option<usize> {
        let in_test = |score: &Score| {
            let has_failed = score.right < score.count;
            score
                .shortest_failure
                .or(has_failed.then_some(score.length))
        };
        let lengths = self.scores.iter().filter_map(in_test);
        lengths.chain(self.refuted_at).min()
    }

    /// Whether its scores are those of version 1. There a network's accuracy on a task with classes
    /// asked for every prefix, and its words might be malformed.
    pub(crate) fn has_old_scores(&self) -> bool {
        let is_old = |score: &Score| score.accuracy.is_some() && score.majority_accuracy.is_none();
        self.scores.iter().any(is_old)
    }

    /// Fills in what the earliest records lack, from the checkpoint at `path`.
    pub(crate) fn complete_from(&mut self, path: &Path) -> Result<()> {
        if self.arch.is_some() || self.machine.is_none() || !path.exists() {
            return Ok(());
        }
        let model = Checkpoint::load(path)?.into_model()?;
        self.describe(&model, &Progress::silent())
    }

    /// Records what `model` is and how it was trained, and tests whether it has fitted.
    pub(crate) fn describe(&mut self, model: &Model, progress: &Progress) -> Result<()> {
        let (shape, Some(training)) = (model.network().shape(), &model.training) else {
            return Ok(());
        };
        let least = if training.grammar.is_some() {
            FITTED
        } else {
            1.0
        };
        let mut fitted = training.validation_accuracy >= least;
        // Validation may ask longer words, so its failure does not show that the shorter ones fail.
        if !fitted && training.machine.is_some() {
            let (shortest, reached) = training.lengths;
            let lengths = (shortest, training.requested_length.unwrap_or(reached));
            let alpha = training.supervision.clone().unwrap_or_default().alpha;
            let tests = fitting_tests(lengths, vec![alpha]);
            let scores = Evaluator::of_network(model, None)?.scores(&tests, progress)?;
            fitted = scores[0].first_failing_length.is_none();
        }
        self.arch = Some(shape.architecture().to_string());
        self.lengths = training.lengths;
        self.recipe = Some(training.recipe);
        self.training = Some(TrainingSummary {
            steps: training.steps,
            restarts: training.restarts,
            seconds: self.training.as_ref().map_or(0.0, |known| known.seconds),
            validation_accuracy: training.validation_accuracy,
            fitted,
            validation_length: Some(training.validation_length),
            hardened: shape.centroids == 0
                && !shape.cell.is_transformer()
                && (training.hidden_noise > 0.0 || training.shrink > 0.0),
        });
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
    const VERSION: u32;

    /// `None` if there is no such file, or it is JSON of another kind.
    fn load(path: &Path) -> Result<Option<Self>> {
        let stamp = Stamp::new(Self::FORMAT, Self::VERSION);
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
        file::write(path, Stamp::new(Self::FORMAT, Self::VERSION).write(self))
    }
}

impl Stored for Record {
    const FORMAT: &str = "nerode-cell";
    const VERSION: u32 = 2;
}

impl Stored for SweepIndex {
    const FORMAT: &str = "nerode-sweep";
    const VERSION: u32 = 1;
}

impl SweepIndex {
    pub(crate) fn path(folder: &Path) -> PathBuf {
        folder.join("sweep.json")
    }
}
