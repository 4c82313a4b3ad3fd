//! What bounds the searches for a machine and for a proof.

use super::table::settings;
use super::value::LONGEST_WORD;
use crate::context::Context;
use crate::error::Result;
use crate::extract::{ExtractConfig, Method};
use crate::prove::ProveConfig;

settings! {
    /// How a machine is extracted from a network.
    pub struct ExtractionSettings under "Extraction" {
        /// How to extract the machine [default: cluster; lstar for a Transformer].
        method: Option<Method>;
        /// With lstar, look at no hidden state: settle equivalence by random Wp tests.
        black_box: bool;
        /// Give up at this many states or clusters.
        max_states: usize = ExtractConfig::default().max_states;
    }
}

impl ExtractionSettings {
    /// `has_centroids` is whether the network is recurrent and state-regularized.
    pub(crate) fn config(
        &self,
        seed: u64,
        has_centroids: bool,
        context: &Context,
    ) -> Result<ExtractConfig> {
        let is_bounded = self.is_given("max_states");
        let is_clustered = self.method.is_none_or(|method| method == Method::Cluster);
        context.warn_of_ignored(
            "--max-states",
            is_bounded && is_clustered && has_centroids,
            "on the machine of a network's centroids, but only on the search that follows if \
             that machine is wrong",
        );
        let config = ExtractConfig {
            method: self.method,
            black_box: self.black_box,
            max_states: self.max_states,
            seed,
        };
        config.check()?;
        Ok(config)
    }
}

settings! {
    /// How far the prover searches.
    pub struct ProofSettings under "Proof" {
        /// Give up on an invariant at this many regions.
        max_regions: usize = ProveConfig::default().max_regions;
        /// Look for a counterexample up to this length.
        max_length: usize = ProveConfig::default().max_length => range(0, LONGEST_WORD);
    }
}

impl ProofSettings {
    pub(crate) fn config(&self, seed: u64) -> ProveConfig {
        ProveConfig {
            max_regions: self.max_regions,
            max_length: self.max_length,
            seed,
        }
    }
}
