//! From a network to a machine. Nothing here can see the ground truth.

mod cluster;
mod evidence;
mod explore;
mod kmeans;

pub(crate) use evidence::{Agreement, FIDELITY_LENGTHS};
pub(crate) use kmeans::Clusters;

use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::network::Network;
use evidence::Evidence;

/// A way to extract a machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Method {
    /// Cluster the hidden states: by centroid if the network has them, otherwise by k-means.
    #[default]
    Cluster,
}

/// Settings for [`extract`](crate::extract()). Start from the default and change fields.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExtractConfig {
    /// The way to extract.
    pub method: Method,
    /// The search for a machine gives up at this many states or clusters.
    pub max_states: usize,
    /// Seeds the test words.
    pub seed: u64,
}

impl Default for ExtractConfig {
    fn default() -> Self {
        Self {
            method: Method::default(),
            max_states: 200,
            seed: 0,
        }
    }
}

impl ExtractConfig {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            (1..=100_000).contains(&self.max_states),
            "the most states to look for lies between 1 and 100000"
        );
        Ok(())
    }
}

/// A minimal machine, and its size before it was minimised.
struct Candidate {
    machine: Machine,
    raw_states: usize,
}

impl Candidate {
    fn new(raw: &Machine) -> Self {
        Self {
            machine: raw.minimised(),
            raw_states: raw.state_count(),
        }
    }
}

/// An extracted machine, and how well it describes the network.
#[derive(Debug, Clone)]
pub(crate) struct Extraction {
    pub(crate) machine: Machine,
    pub(crate) raw_states: usize,
    /// The words put to the network in choosing the machine.
    pub(crate) queries: usize,
    /// Whether the machine agrees on all of them. If not, the budget ran out.
    pub(crate) converged: bool,
    pub(crate) fidelity: Agreement,
}

/// The minimal DFA that best describes `network`.
///
/// A network that has not learned a regular language has no small machine. Then this is the best
/// one within the budget.
///
/// ```
/// use nerode::{ExtractConfig, Grammar, TrainConfig, extract, train};
/// let grammar = Grammar::builtin("tomita4")?;
/// let model = train(&grammar, &TrainConfig::default())?;
/// let machine = extract(model.network(), &ExtractConfig::default())?;
/// assert_eq!(machine.counterexample(grammar.machine())?, None);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn extract(network: &Network, config: &ExtractConfig) -> Result<Machine> {
    Ok(extract_and_score(network, config)?.machine)
}

pub(crate) fn extract_and_score(network: &Network, config: &ExtractConfig) -> Result<Extraction> {
    config.check()?;
    let mut evidence = Evidence::new(network, config.seed);
    let Candidate {
        machine,
        raw_states,
    } = match config.method {
        Method::Cluster => cluster::extract(network, config, &mut evidence)?,
    };
    Ok(Extraction {
        raw_states,
        queries: evidence.queries(),
        converged: evidence.agreement(&machine) == 1.0,
        fidelity: evidence::fidelity(network, &machine, config.seed)?,
        machine,
    })
}
