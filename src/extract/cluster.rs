//! Extraction by clustering: by centroid if that agrees with the network, otherwise by k-means.

use std::cell::LazyCell;

use super::evidence::Evidence;
use super::explore::{Exploration, sample};
use super::kmeans::Clusters;
use super::subject::Subject;
use super::{ExtractConfig, Extraction};
use crate::error::Result;
use crate::network::Point;

/// How many hidden states k-means is given.
const SAMPLE: usize = 2000;

pub(super) fn extract(subject: &Subject, config: &ExtractConfig) -> Result<Extraction> {
    let machine = |cell_of: &dyn Fn(&Point) -> usize| {
        Exploration::new(subject, usize::MAX, cell_of).machine(subject)
    };
    let by_centroid = (subject.network.shape().centroids > 0)
        .then(|| machine(&Point::centroid))
        .flatten();
    let points = LazyCell::new(|| sample(subject, SAMPLE));
    let most = config.max_states.min(SAMPLE);
    let counts = std::iter::successors(Some(1), |&k| (k < most).then(|| most.min(k + 1 + k / 4)));
    let by_k_means = counts.filter_map(|count| {
        let clusters = Clusters::fit(&points, count);
        machine(&|point| clusters.nearest(&subject.features(point)))
    });
    Evidence::new(subject, config.seed)?
        .choose(by_centroid.into_iter().chain(by_k_means), config.max_states)
}
