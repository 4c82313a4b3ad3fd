//! The main job for one grammar: train, extract, prove, check, draw.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, ensure, error};
use crate::extract::{ExtractConfig, Extraction, extract, extract_and_score};
use crate::format::file;
use crate::network::Network;
use crate::prove::{Proof, ProveConfig, prove};
use crate::report::check_drawable;
use crate::task::Grammar;
use crate::train::{Monitor, TrainConfig, Training, train_watched};
use crate::word::Word;

/// Where one job's files go.
pub(crate) struct Files {
    pub(crate) model: PathBuf,
    pub(crate) dot: PathBuf,
    pub(crate) svg: PathBuf,
    pub(crate) certificate: PathBuf,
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
            certificate: path("cert"),
            interrupted: path("interrupted.safetensors"),
        };
        [&files.model, &files.dot, &files.svg, &files.certificate]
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
    /// Whether the network equals the extracted machine.
    pub(crate) proof: Proof,
    /// Why there is no picture, if there is none.
    pub(crate) undrawn: Option<Error>,
}

#[derive(Clone)]
pub(crate) struct RunConfig {
    pub(crate) train: TrainConfig,
    pub(crate) extract: ExtractConfig,
    pub(crate) prove: ProveConfig,
}

impl RunConfig {
    pub(crate) fn with_seed(&self, seed: u64) -> Self {
        let mut config = self.clone();
        (config.train.seed, config.extract.seed, config.prove.seed) = (seed, seed, seed);
        config
    }

    /// Whether `network` is soon proved equal to its own machine. No grammar has a say in this.
    fn is_provable(&self, network: &Network) -> Result<bool> {
        let quick = ProveConfig {
            max_regions: self.prove.max_regions / 10,
            max_length: 0,
            ..self.prove
        };
        Ok(prove(network, &extract(network, &self.extract)?, &quick)?.is_proved())
    }
}

pub(crate) fn run(
    grammar: &Grammar,
    config: &RunConfig,
    files: &Files,
    monitor: &dyn Monitor,
) -> Result<Outcome> {
    let model = train_watched(grammar, &config.train, monitor, &mut |network| {
        config.is_provable(network)
    })?;
    if monitor.should_stop() {
        model.save(&files.interrupted)?;
        return Err(error!(
            "interrupted; the best network so far is in {}",
            files.interrupted.display()
        ));
    }
    let extraction = extract_and_score(model.network(), &config.extract)?;
    let machine = &extraction.machine;
    let proof = prove(model.network(), machine, &config.prove)?;
    model.save(&files.model)?;
    match &proof {
        Proof::Proved(certificate) => certificate.save(&files.certificate)?,
        _ => file::remove_stale(&files.certificate)?,
    }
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
        proof,
        undrawn,
    })
}
