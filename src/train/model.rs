//! A checkpoint: a network, with the record of its training.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::config::Recipe;
use crate::dataset::Labels;
use crate::error::Result;
use crate::format::file;
use crate::format::json::{Embedded, Stamp};
use crate::network::{Network, storage};
use crate::seq2seq;
use crate::task::StoredGrammar;
use crate::tutor::TapeSupervision;

/// Version 2 added deep heads, first cell states and language models, 3 declared tapes, and 4
/// recipes, the length reached, context-free tasks and linear recurrences.
fn stamp() -> Stamp {
    Stamp::new("nerode-model", 4)
}

/// A network and what is known of its training.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) network: Network,
    /// `None` for a network that was trained elsewhere.
    pub(crate) training: Option<TrainingRecord>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TrainingRecord {
    pub(crate) task: String,
    /// The ground truth, so that `lengths` needs only the checkpoint. Data has none.
    pub(crate) machine: Option<Embedded>,
    /// The ground truth, if that is a context-free language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) grammar: Option<StoredGrammar>,
    #[serde(default)]
    pub(crate) recipe: Recipe,
    /// The lengths that the network was trained on. Before version 4, those that were asked for.
    pub(crate) lengths: (usize, usize),
    /// The longest length that was asked for, if the curriculum stopped short of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) requested_length: Option<usize>,
    pub(crate) labels: Labels,
    /// What a controller was shown.
    #[serde(rename = "teaching")]
    pub(crate) supervision: Option<TapeSupervision>,
    /// Each of these two is 0 where it did not apply.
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
struct Metadata {
    training: Option<TrainingRecord>,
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

    /// Writes one safetensors file, atomically. [`Checkpoint::load`](crate::Checkpoint::load) reads it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::write(path.as_ref(), self.to_bytes()?)
    }

    /// The bytes that [`Model::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let metadata = Metadata {
            training: self.training.clone(),
        };
        storage::encode(stamp(), &self.network, metadata)
    }

    /// Reads what [`Model::to_bytes`] gave.
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if seq2seq::stamp().is_on(&storage::header(bytes)?) {
            return Err(seq2seq::has_no_automaton());
        }
        let (network, Metadata { training }) = storage::decode(&stamp(), bytes)?;
        Ok(Self { network, training })
    }
}
