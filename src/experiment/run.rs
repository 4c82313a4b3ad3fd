//! The main job for one grammar: train, extract, check, draw.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, ensure, error};
use crate::extract::{ExtractConfig, Extraction, extract_and_score};
use crate::format::file;
use crate::report::check_drawable;
use crate::task::Grammar;
use crate::train::{Monitor, TrainConfig, Training, train_watched};
use crate::word::Word;

/// Where one job's files go.
pub(crate) struct Files {
    pub(crate) model: PathBuf,
    pub(crate) dot: PathBuf,
    pub(crate) svg: PathBuf,
    /// An interrupted job must not replace the model from which the other files were made.
    interrupted: PathBuf,
}

impl Files {
    /// Checks that the files can be written, before any work is done.
    pub(crate) fn new(folder: &Path, name: &str) -> Result<Self> {
        let is_plain =
            !name.is_empty() && !name.contains(|c: char| c.is_control() || "/\\:".contains(c));
        ensure!(is_plain, "{name:?} cannot be the name of a file");
        let path = |extension| folder.join(format!("{name}.{extension}"));
        let files = Self {
            model: path("safetensors"),
            dot: path("dot"),
            svg: path("svg"),
            interrupted: path("interrupted.safetensors"),
        };
        [&files.model, &files.dot, &files.svg]
            .into_iter()
            .try_for_each(|path| file::check_writable(path))?;
        Ok(files)
    }
}

pub(crate) struct Outcome {
    pub(crate) training: Training,
    pub(crate) extraction: Extraction,
    /// A shortest word on which the machine and the grammar differ.
    pub(crate) counterexample: Option<Word>,
    /// Why there is no picture, if there is none.
    pub(crate) undrawn: Option<Error>,
}

pub(crate) fn run(
    grammar: &Grammar,
    train: &TrainConfig,
    extract: &ExtractConfig,
    files: &Files,
    monitor: &dyn Monitor,
) -> Result<Outcome> {
    let model = train_watched(grammar, train, monitor)?;
    if monitor.should_stop() {
        model.save(&files.interrupted)?;
        return Err(error!(
            "interrupted; the best network so far is in {}",
            files.interrupted.display()
        ));
    }
    let extraction = extract_and_score(model.network(), extract)?;
    let machine = &extraction.machine;
    model.save(&files.model)?;
    machine.save(&files.dot)?;
    let undrawn = check_drawable(machine).err();
    match undrawn {
        None => machine.save(&files.svg)?,
        Some(_) => file::remove_stale(&files.svg)?,
    }
    Ok(Outcome {
        counterexample: machine.counterexample(grammar.machine())?,
        training: model.training.expect("it was trained here"),
        extraction,
        undrawn,
    })
}
