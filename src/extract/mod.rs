//! From a network, or any model with a hidden state, to a machine. Nothing here can see the ground
//! truth.

mod abstraction;
mod agreement;
mod black_box;
mod cluster;
mod config;
mod evidence;
mod explore;
mod extraction;
mod kmeans;
mod lstar;
mod merge;
mod model;
mod model_oracle;
mod network_model;
mod pushdown;
mod sketch;
#[cfg(test)]
mod tests;

pub(crate) use agreement::{Agreement, FIDELITY_LENGTHS, fidelity};
pub(crate) use black_box::search_black_box;
pub(crate) use cluster::centroid_machine;
pub use config::{ExtractConfig, Method};
pub use extraction::Extraction;
pub(crate) use kmeans::Clusters;
pub use model::StatefulModel;
pub(crate) use pushdown::{PushdownExtraction, search_pushdown};
pub(crate) use sketch::sketch;

use crate::error::{Result, ensure};
use crate::learn::PartialMachine;
use crate::monitor::Progress;
use model_oracle::ModelOracle;

/// The minimal DFA or Moore machine that best describes `model`; for a controller, a small Mealy
/// machine. The model is a [`Network`](crate::Network), or any other [`StatefulModel`].
///
/// A model that has not learned a regular language has no small machine. Then this is the best one
/// within the budget, and [`Extraction::converged`] is false. An error from the model is passed on
/// as it is.
///
/// ```
/// use nerode::{ExtractConfig, Grammar, TrainConfig, extract, train};
/// let grammar = Grammar::builtin("tomita4")?;
/// let model = train(&grammar, &TrainConfig::default())?;
/// let machine = extract(model.network(), &ExtractConfig::default())?;
/// assert_eq!(machine.counterexample(grammar.machine())?, None);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn extract(model: &impl StatefulModel, config: &ExtractConfig) -> Result<Extraction> {
    search(model, config, &Progress::silent())
}

/// Extracts a machine, and tells `progress` how far it is.
pub(crate) fn search(
    model: &impl StatefulModel,
    config: &ExtractConfig,
    progress: &Progress,
) -> Result<Extraction> {
    config.check()?;
    let oracle = &ModelOracle::new(model, progress)?;
    if model.longest().is_some() {
        ensure!(
            config.method.is_none_or(|method| method == Method::Lstar),
            "a walk through hidden space may pass the model's longest input, so use lstar"
        );
        let config = ExtractConfig {
            black_box: true,
            ..config.clone()
        };
        return lstar::extract(oracle, &config);
    }
    let is_transformer = model
        .as_network()
        .is_some_and(|network| network.shape().cell.is_transformer());
    let default_method = if is_transformer {
        Method::Lstar
    } else {
        Method::Cluster
    };
    let mut found = match config.method.unwrap_or(default_method) {
        Method::Cluster => cluster::extract(oracle, config),
        Method::Lstar => lstar::extract(oracle, config),
        Method::Merge => merge::extract(oracle, config),
    }?;
    if let Some(network) = model.as_network()
        && let Some(protocol) = network.tapes().and(network.protocol())
    {
        // On declared tapes a controller has no action beyond its protocol, and nor has its machine.
        found.machine = (found.machine.idle_outside(protocol)?).with_outputs(model.outputs())?;
    } else if oracle.domain.is_some() {
        // So far the states also track the protocol, which belongs to the tape and not to the
        // controller. Merging removes that part.
        found.machine = PartialMachine::of_machine(&found.machine)
            .merged(model.inputs(), model.outputs(), usize::MAX, progress)?
            .expect("there is no limit");
    }
    Ok(found)
}
