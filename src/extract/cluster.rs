//! Extraction by clustering: the centroids if they are the whole state, otherwise k-means.

use super::evidence::Evidence;
use super::explore::{Exploration, features};
use super::kmeans::Clusters;
use super::{Candidate, ExtractConfig};
use crate::error::Result;
use crate::network::{Network, Point};

/// How many hidden states k-means is given.
const SAMPLE: usize = 2000;
/// States that agree to within this in every unit count once, so that rare ones weigh as much as
/// common ones.
const GRID: f32 = 0.1;

pub(super) fn extract(
    network: &Network,
    config: &ExtractConfig,
    evidence: &mut Evidence,
) -> Result<Candidate> {
    let mut candidates = Vec::new();
    let mut settles = |cell_of: &dyn Fn(&Point) -> usize| -> Result<bool> {
        let raw = Exploration::new(network, usize::MAX, cell_of).machine(network);
        let candidate = Candidate::new(&raw.expect("cells are few"));
        let is_new = candidates
            .iter()
            .all(|old: &Candidate| old.machine != candidate.machine);
        let settled = is_new && evidence.challenge(&candidate.machine)?;
        candidates.push(candidate);
        Ok(settled)
    };
    if !(network.shape().centroids > 0 && settles(&Point::centroid)?) {
        let on_grid = |point: &Point| -> Vec<i32> {
            features(network, point)
                .iter()
                .map(|value| (value / GRID).round() as i32)
                .collect()
        };
        let sample = Exploration::new(network, SAMPLE, on_grid).points;
        let sample: Vec<_> = sample
            .iter()
            .map(|point| features(network, point))
            .collect();
        let most = config.max_states.min(sample.len());
        let counts =
            std::iter::successors(Some(1), |&k| (k < most).then(|| most.min(k + 1 + k / 4)));
        for count in counts {
            let clusters = Clusters::fit(&sample, count);
            if settles(&|point| clusters.nearest(&features(network, point)))? {
                break;
            }
        }
    }
    Ok(evidence.best(candidates))
}
