//! Does a network equal a machine at every length? Nothing here can see the ground truth.
//!
//! `search` looks for an invariant or a counterexample, and may be wrong. `check` decides whether
//! an invariant is a proof, and is the only part that must be trusted.

mod check;
#[cfg(test)]
mod ellipsoid_tests;
mod search;
#[cfg(test)]
mod soundness_tests;
#[cfg(test)]
mod tests;

pub use check::certificate::Certificate;

use crate::error::{Result, error};
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::network::Network;
use crate::word::Word;
use check::short_words::{self, ShortWords};
use check::windows::Unsettled;
use check::{assumptions, claim, closed_loop};
use search::ellipsoids;
use search::invariant::{self, Found};
use search::refute::{Refutation, Refuter};

/// Settings for [`prove`](crate::prove()). Start from the default and change fields.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProveConfig {
    /// The most regions in an invariant.
    pub max_regions: usize,
    /// The length to which cycles are pumped in search of a counterexample. Zero asks for a quick
    /// answer: that search is left out, and so is the slower of the two searches for a proof.
    pub max_length: usize,
    /// The seed of the search for a counterexample.
    pub seed: u64,
}

impl Default for ProveConfig {
    fn default() -> Self {
        Self {
            max_regions: 5000,
            max_length: 200_000,
            seed: 0,
        }
    }
}

/// Whether a network equals a machine.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Proof {
    /// They agree on every word.
    Proved(Box<Certificate>),
    /// They differ on this word, over the network's alphabet. It has been replayed on both.
    Refuted(Word),
    /// Neither a proof nor a counterexample was found.
    #[non_exhaustive]
    Unknown {
        /// They agree on every word of at most this length.
        right_to: usize,
        /// The longest sampled word that was tested.
        sampled_to: usize,
        /// The longest word that was tested by pumping a cycle.
        pumped_to: usize,
    },
}

impl Proof {
    pub(crate) fn verdict(&self) -> &'static str {
        match self {
            Self::Proved(_) => "proved",
            Self::Refuted(_) => "refuted",
            Self::Unknown { .. } => "unknown",
        }
    }

    /// Whether the network equals the machine at every length.
    pub fn is_proved(&self) -> bool {
        matches!(self, Self::Proved(_))
    }
}

/// A [`Proof`], and what more is known of a refutation.
#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) proof: Proof,
    /// Whether it is refuted by a word, and every shorter word is right.
    pub(crate) shortest: bool,
}

impl From<Certificate> for Finding {
    fn from(certificate: Certificate) -> Self {
        Self {
            proof: Proof::Proved(Box::new(certificate)),
            shortest: false,
        }
    }
}

/// Proves that `network` equals `machine` on every word, in `f32` arithmetic, or looks for a word
/// on which they differ. Symbols are matched by name. A controller is compared on every sequence of
/// observations that its tape can give `machine`.
///
/// ```
/// use nerode::{Grammar, Proof, ProveConfig, TrainConfig, prove, train};
/// let grammar = Grammar::builtin("tomita3")?;
/// let model = train(&grammar, &TrainConfig::default())?;
/// assert!(prove(model.network(), grammar.machine(), &ProveConfig::default())?.is_proved());
///
/// let other = Grammar::builtin("tomita3-anywhere")?;
/// let proof = prove(model.network(), other.machine(), &ProveConfig::default())?;
/// assert!(matches!(proof, Proof::Refuted(_)));
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn prove(network: &Network, machine: &Machine, config: &ProveConfig) -> Result<Proof> {
    prove_with(network, machine, config, &Progress::silent())
}

/// Proves or refutes that `network` equals `machine`. Every phase reports to `progress`, and ends
/// with an error if it is stopped.
pub(crate) fn prove_with(
    network: &Network,
    machine: &Machine,
    config: &ProveConfig,
    progress: &Progress,
) -> Result<Proof> {
    Ok(decide(network, machine, config, progress)?.proof)
}

/// Proves or refutes that `network` equals `machine`, and says whether a counterexample is a
/// shortest one.
pub(crate) fn decide(
    network: &Network,
    machine: &Machine,
    config: &ProveConfig,
    progress: &Progress,
) -> Result<Finding> {
    let specification = claim::specification(network, machine)?;
    let refuter = Refuter {
        network,
        machine: &specification,
        progress,
    };
    if let Some(word) = refuter.try_transitions(config.max_length, config.seed)? {
        return refuted(&refuter, word, config);
    }
    let is_provable = assumptions::check(network).is_ok();
    let mut regions = None;
    if network.shape().cell.is_transformer() {
        // There is nothing to search for: the checker enumerates a Transformer's windows.
        match Certificate::from_windows(network, machine, progress) {
            Ok(certificate) => return Ok(certificate.into()),
            Err(Unsettled::Failed(error)) => return Err(error),
            Err(Unsettled::Doubt(word))
                if network.answers(&[&word])[0] != specification.label(&word) =>
            {
                return refuted(&refuter, word, config);
            }
            Err(Unsettled::Doubt(_) | Unsettled::Unprovable(_)) => {}
        }
    } else if is_provable {
        match invariant::search(network, &specification, config.max_regions, progress)? {
            Found::Invariant(found) => regions = Some(found),
            Found::Mismatch(word) => return refuted(&refuter, word, config),
            Found::Nothing => {}
        }
    }
    // If the machine's own moves leave the protocol, no proof within the protocol is enough, so
    // only a counterexample is looked for.
    if let Some(protocol) = closed_loop::uncovered(network, machine)? {
        let machine = &claim::aligned(network, machine)?.within(&protocol)?;
        return refute(&Refuter { machine, ..refuter }, config);
    }
    let proved = |boxes, ellipsoids| {
        Certificate::from_regions(network, machine, boxes, ellipsoids, progress).map(Finding::from)
    };
    if let Some(regions) = regions {
        return proved(regions, Vec::new());
    }
    // Ellipsoids take far longer than the search for a counterexample, so they come after it, and
    // are left out with it.
    let finding = refute(&refuter, config)?;
    if matches!(finding.proof, Proof::Refuted(_)) || config.max_length == 0 || !is_provable {
        return Ok(finding);
    }
    match ellipsoids::search(network, &specification, config.max_regions, progress)? {
        Some(found) => proved(Vec::new(), found),
        None => Ok(finding),
    }
}

/// Looks for a counterexample, where no proof was found.
fn refute(refuter: &Refuter, config: &ProveConfig) -> Result<Finding> {
    let (sampled_to, pumped_to) = match refuter.search(config.max_length, config.seed)? {
        Refutation::Counterexample(word) => return refuted(refuter, word, config),
        Refutation::NotFound {
            sampled_to,
            pumped_to,
        } => (sampled_to, pumped_to),
    };
    let right_to = match run_short_words(refuter, config.max_length)? {
        ShortWords::Wrong(word) => return replayed(refuter, word, true),
        ShortWords::RightTo(length) => length,
    };
    refuter.progress.check()?;
    Ok(Finding {
        proof: Proof::Unknown {
            right_to,
            sampled_to,
            pumped_to,
        },
        shortest: false,
    })
}

/// Shrinks a counterexample, and then runs all shorter words, as far as there is time for.
fn refuted(refuter: &Refuter, word: Word, config: &ProveConfig) -> Result<Finding> {
    let shrunk = refuter.shrink(word)?;
    let shorter = shrunk.len().saturating_sub(1);
    match run_short_words(refuter, shorter.min(config.max_length))? {
        ShortWords::Wrong(word) => replayed(refuter, word, true),
        ShortWords::RightTo(length) => replayed(refuter, shrunk, length == shorter),
    }
}

fn run_short_words(refuter: &Refuter, max_length: usize) -> Result<ShortWords> {
    short_words::check(
        refuter.network,
        refuter.machine,
        max_length,
        refuter.progress,
    )
}

/// Replays a counterexample from the start, on the network and the machine.
fn replayed(refuter: &Refuter, word: Word, shortest: bool) -> Result<Finding> {
    let word = refuter
        .shortest_counterexample(&[word])?
        .ok_or_else(|| error!("a counterexample failed its replay, which is a bug in nerode"))?;
    Ok(Finding {
        proof: Proof::Refuted(word),
        shortest,
    })
}
