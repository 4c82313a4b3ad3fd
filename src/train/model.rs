//! A checkpoint: a network, with the record of its training.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Device;
use super::solver::Solver;
use crate::error::{Result, error};
use crate::format::file;
use crate::format::json::{Embedded, Stamp};

use crate::network::{Network, checkpoint};
use crate::task::Labels;
use crate::task::tape::Teaching;

fn stamp() -> Stamp {
    Stamp::new("nerode-model", 1)
}

/// A network and what is known of its training.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) network: Network,
    /// `None` for a network that was trained elsewhere.
    pub(crate) training: Option<Training>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Training {
    pub(crate) task: String,
    /// The ground truth, so that `lengths` needs only the checkpoint. Data has none.
    pub(crate) machine: Option<Embedded>,
    pub(crate) lengths: (usize, usize),
    pub(crate) labels: Labels,
    /// What a controller was shown.
    pub(crate) teaching: Option<Teaching>,
    pub(crate) hidden_noise: f32,
    pub(crate) shrink: f32,
    pub(crate) seed: u64,
    /// Over all attempts.
    pub(crate) steps: usize,
    pub(crate) restarts: usize,
    pub(crate) validation_accuracy: f64,
    /// The longest validation word.
    pub(crate) validation_length: usize,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    training: Option<Training>,
}

impl Model {
    /// The network alone, without the ground truth.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Whether training ended with every validation word right.
    pub fn is_validated(&self) -> bool {
        self.training
            .as_ref()
            .is_some_and(|training| training.validation_accuracy == 1.0)
    }

    /// Writes one safetensors file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let contents = Contents {
            training: self.training.clone(),
        };
        file::write(
            path.as_ref(),
            checkpoint::encode(stamp(), &self.network, contents)?,
        )
    }

    /// Reads a file that [`Model::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        match Checkpoint::load(path.as_ref(), &|| Ok(Device::Cpu))? {
            Checkpoint::Model(model) => Ok(*model),
            Checkpoint::Solver(_) => Err(error!(
                "this model writes out its answers, and so has no automaton"
            )
            .in_file(path)
            .with_help("test it with `nerode lengths`, or train one with --style tutor")),
        }
    }
}

/// What `nerode train` may have written.
pub(crate) enum Checkpoint {
    Model(Box<Model>),
    Solver(Box<Solver>),
}

impl Checkpoint {
    /// `device` is asked only for a pretrained model.
    pub(crate) fn load(path: &Path, device: &dyn Fn() -> Result<Device>) -> Result<Self> {
        file::parse_bytes(path, |bytes| Self::decode(bytes, device))
    }

    pub(crate) fn decode(bytes: &[u8], device: &dyn Fn() -> Result<Device>) -> Result<Self> {
        if let Some(solver) = Solver::decode(bytes, device)? {
            return Ok(Self::Solver(Box::new(solver)));
        }
        let (network, Contents { training }) = checkpoint::decode(&stamp(), bytes)?;
        Ok(Self::Model(Box::new(Model { network, training })))
    }
}
