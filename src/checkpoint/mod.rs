//! Any model that training gives, and its file.

mod seq2seq;

use std::path::Path;
use std::sync::Arc;

pub use seq2seq::Seq2SeqModel;

use crate::backend::Device;
use crate::error::Result;
use crate::format::file;
use crate::train::Model;

/// A trained model of either kind. A clone shares the weights.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Checkpoint {
    /// An acceptor or a controller, from which a machine can be extracted.
    Model(Arc<Model>),
    /// A model that writes its answers.
    Seq2Seq(Arc<Seq2SeqModel>),
}

impl Checkpoint {
    /// Writes one safetensors file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        file::write(path.as_ref(), self.to_bytes()?)
    }

    /// Reads a file that [`Checkpoint::save`] or [`Model::save`] wrote, to run on the CPU.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_bytes(path.as_ref(), Self::from_bytes)
    }

    /// The bytes that [`Checkpoint::save`] writes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self {
            Self::Model(model) => model.to_bytes(),
            Self::Seq2Seq(model) => model.encode(),
        }
    }

    /// Reads what [`Checkpoint::to_bytes`] gave, to run on the CPU.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes, &|| Ok(Device::Cpu))
    }

    /// The acceptor or the controller. Fails for a model that writes its answers.
    pub fn into_model(self) -> Result<Arc<Model>> {
        match self {
            Self::Model(model) => Ok(model),
            Self::Seq2Seq(_) => Err(crate::seq2seq::has_no_automaton()),
        }
    }

    /// `device` is asked only for a pretrained model.
    pub(crate) fn load_on(path: &Path, device: &dyn Fn() -> Result<Device>) -> Result<Self> {
        file::parse_bytes(path, |bytes| Self::decode(bytes, device))
    }

    pub(crate) fn decode(bytes: &[u8], device: &dyn Fn() -> Result<Device>) -> Result<Self> {
        match Seq2SeqModel::decode(bytes, device)? {
            Some(model) => Ok(Self::Seq2Seq(Arc::new(model))),
            None => Model::from_bytes(bytes).map(Self::from),
        }
    }
}

impl From<Model> for Checkpoint {
    fn from(model: Model) -> Self {
        Self::Model(Arc::new(model))
    }
}
