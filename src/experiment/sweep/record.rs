//! The files in a sweep's folder: a record for each cell, and a list of the cells.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::grid::{Section, Settings};
use crate::error::Result;
use crate::experiment::lengths::Tests;
use crate::experiment::score::Score;
use crate::format::file;
use crate::format::json::Stamp;

/// Written once when the model is trained, and again when it is tested.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) cell: String,
    pub(crate) settings: Settings,
    /// The lengths that the model was trained on or shown.
    pub(crate) lengths: (usize, usize),
    /// `None` for a model that was only prompted.
    pub(crate) training: Option<Effort>,
    pub(crate) machine: Option<Verdict>,
    pub(crate) tests: Option<Tests>,
    pub(crate) scores: Vec<Score>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Effort {
    pub(crate) steps: usize,
    pub(crate) restarts: usize,
    pub(crate) seconds: f64,
    pub(crate) validation_accuracy: f64,
    pub(crate) fitted: bool,
}

/// What became of the extracted machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) states: usize,
    pub(crate) equivalent: Option<bool>,
    pub(crate) proof: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Contents {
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

impl Stored for Contents {
    const FORMAT: &str = "nerode-sweep";
}

impl Contents {
    pub(crate) fn path(folder: &Path) -> PathBuf {
        folder.join("sweep.json")
    }
}
