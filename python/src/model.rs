//! Models and certificates.

use std::path::PathBuf;
use std::sync::Arc;

use nerode::{Checkpoint, Error, Network, Result, Symbol, Word};
use pyo3::prelude::*;

use crate::error::Raise;
use crate::machine::{Machine, Spelled};

/// A tensor's name, its dimensions and its values.
pub(crate) type Tensor = (String, Vec<usize>, Vec<f32>);

#[pyclass(frozen, from_py_object, module = "nerode._native")]
#[derive(Clone)]
pub(crate) struct Model(pub(crate) Checkpoint);

impl Model {
    pub(crate) fn network(&self) -> Result<&Network> {
        match &self.0 {
            Checkpoint::Model(model) => Ok(model.network()),
            _ => Err(Error::new(
                "this model writes out its answers: use `nerode apply`",
            )),
        }
    }
}

fn over(network: &Network, words: &[Spelled]) -> Result<Vec<Word>> {
    let alphabet = network.alphabet();
    words.iter().map(|word| word.over(alphabet)).collect()
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| Checkpoint::load(path)).map(Self).or_raise()
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| Checkpoint::from_bytes(bytes))
            .map(Self)
            .or_raise()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes()).or_raise()
    }

    fn alphabet(&self) -> PyResult<&[String]> {
        Ok(self.network().or_raise()?.alphabet().names())
    }

    fn outputs(&self) -> PyResult<&[String]> {
        Ok(self.network().or_raise()?.outputs().names())
    }

    /// The number of the last output on each word.
    fn answers(&self, py: Python, words: Vec<Spelled>) -> PyResult<Vec<Symbol>> {
        let network = self.network().or_raise()?;
        py.detach(|| network.classify(&over(network, &words)?))
            .or_raise()
    }

    fn accepts(&self, py: Python, word: Spelled) -> PyResult<bool> {
        let network = self.network().or_raise()?;
        let answers = py.detach(|| network.accepts(&[word.over(network.alphabet())?]));
        Ok(answers.or_raise()?[0])
    }

    fn logits(&self, py: Python, words: Vec<Spelled>) -> PyResult<Vec<Vec<f32>>> {
        let network = self.network().or_raise()?;
        py.detach(|| network.module_logits(&over(network, &words)?))
            .or_raise()
    }

    /// The tensors under our names or, with `of_module`, under those of their PyTorch module.
    fn tensors(&self, of_module: bool) -> PyResult<Vec<Tensor>> {
        let network = self.network().or_raise()?;
        let tensors = if of_module {
            network.module_state_dict().or_raise()?
        } else {
            network.state_dict()
        };
        let owned = tensors
            .iter()
            .map(|(name, shape, values)| (name.into(), shape.into(), values.into()));
        Ok(owned.collect())
    }
}

#[pyclass(frozen, from_py_object, module = "nerode._native")]
#[derive(Clone)]
pub(crate) struct Certificate(pub(crate) Arc<nerode::Certificate>);

#[pymethods]
impl Certificate {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| nerode::Certificate::load(path))
            .map(Arc::new)
            .map(Self)
            .or_raise()
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| nerode::Certificate::from_bytes(bytes))
            .map(Arc::new)
            .map(Self)
            .or_raise()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes()).or_raise()
    }

    fn machine(&self) -> Machine {
        self.0.machine().clone().into()
    }
}
