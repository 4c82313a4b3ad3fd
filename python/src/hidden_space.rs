//! A model's hidden states, as a table with a picture.

use nerode::job;
use pyo3::prelude::*;

use crate::error::Raise;
use crate::machine::{Machine, Spelled};
use crate::model::Model;
use crate::outcome::Outcome;

/// The hidden states of `model`, grouped by the states of `machine`, and those along `word`.
#[pyfunction]
pub(crate) fn hidden_space(
    py: Python,
    model: Model,
    machine: Machine,
    word: Option<Spelled>,
) -> PyResult<Outcome> {
    let find = || {
        let network = model.network()?;
        let word = word.map(|word| word.over(network.alphabet())).transpose()?;
        job::hidden_space(network, &machine.0, word.as_deref(), &())
    };
    py.detach(find).map(Outcome::from).or_raise()
}
