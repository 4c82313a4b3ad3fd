//! `harden`: fine-tuning a network until it is proved equal to a machine.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::format::file;
use crate::job::commands::prove::ProofReport;
use crate::job::input::Input;
use crate::job::json;
use crate::job::settings::{ProofSettings, ReadSettings, check_ranges, settings};
use crate::monitor::Monitor;
use crate::report::check_distinct;
use crate::train::{self, HardenConfig, Hardened, Model};

settings! {
    /// Settings for [`harden`].
    pub struct HardenSettings {
        /// The checkpoint to write.
        out: Option<PathBuf> => value("NEW");
        /// Also write the weights under the names of the PyTorch module that the network was
        /// imported from, as safetensors.
        state_dict: Option<PathBuf> => value("FILE");
        /// Give up after this many steps of training.
        steps: usize = 4000;
        /// How the machine's file is read.
        read: ReadSettings;
        /// How far to search.
        proof: ProofSettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
    }
}

/// What [`harden`] made.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct HardenResult {
    /// The network that was proved; if none was, the last that was right on fresh words.
    #[serde(skip)]
    pub model: Arc<Model>,
    /// The file that was written.
    #[serde(rename = "model", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// The verdict on that network.
    #[serde(flatten)]
    pub proof: ProofReport,
    /// If it is refuted, the word, with spaces between its symbols.
    pub counterexample: Option<String>,
    /// The steps of training; 0 if the network could be proved as it was.
    pub steps: usize,
    /// The Euclidean distance between the old weights and the new.
    pub distance: f64,
    /// That distance, as a share of the old weights' norm. There is none if they were all zero.
    pub relative_distance: Option<f64>,
    /// The most that any one weight moved.
    pub largest_change: f64,
    /// The time of training and proving.
    pub seconds: f64,
}

/// Fine-tunes a recurrent network on words that `machine` labels, until it is proved equal to that
/// machine. The architecture stays as it is.
///
/// ```
/// use nerode::job::{self, Verdict};
/// use nerode::{Architecture, Grammar, TrainConfig, train};
///
/// let mut ordinary = TrainConfig::default();
/// ordinary.architecture = Architecture::Gru;
/// ordinary.hidden_noise = 0.0;
/// ordinary.shrink = 0.0;
/// let model = train(&Grammar::builtin("tomita4")?, &ordinary)?;
/// let hardened = job::harden(model, "tomita4", &Default::default(), &())?;
/// assert_eq!(hardened.proof.verdict, Verdict::Proved);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn harden(
    model: impl Into<Input>,
    machine: impl Into<Input>,
    settings: &HardenSettings,
    monitor: &dyn Monitor,
) -> Result<HardenResult> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let old = model.into().model()?;
    let machine = (machine.into()).claim_of(old.network(), &settings.read, &context)?;
    if let Some(path) = &settings.out {
        file::check_writable(path)?;
    }
    if let Some(path) = &settings.state_dict {
        old.network().module()?;
        file::check_writable(path)?;
        check_distinct(path, settings.out.as_deref())?;
    }

    let started = Instant::now();
    let config = HardenConfig {
        steps: settings.steps,
        proof: settings.proof.config(settings.seed),
    };
    let progress = context.progress("hardening");
    let Hardened {
        network,
        steps,
        proof,
    } = train::harden(old.network(), &machine, &config, &progress)?;
    let seconds = started.elapsed().as_secs_f64();
    // The record of the old training, with its validation, says nothing of other weights.
    let training = old.training.clone().filter(|_| steps == 0);
    let model = Model { network, training };
    if let Some(path) = &settings.out {
        model.save(path)?;
    }
    if let Some(path) = &settings.state_dict {
        model.network().module_state_dict()?.save(path)?;
    }

    let before = old.network().weights();
    let pairs = before.iter().zip(model.network().weights());
    let changes = Vec::from_iter(pairs.map(|(old, new)| (new - old).abs()));
    let distance = norm(&changes);
    let proof = ProofReport::from(proof);
    let alphabet = model.network().alphabet();
    Ok(HardenResult {
        path: settings.out.clone(),
        counterexample: proof.word.as_ref().map(|word| alphabet.spell(word)),
        proof,
        steps,
        distance,
        relative_distance: Some(distance / norm(before)).filter(|share| share.is_finite()),
        largest_change: changes.into_iter().fold(0.0, f32::max).into(),
        seconds,
        model: Arc::new(model),
    })
}

fn norm(values: &[f32]) -> f64 {
    let squares = values.iter().map(|&value| f64::from(value).powi(2));
    squares.sum::<f64>().sqrt()
}
