//! First values for the weights and the centroids.

use rand::RngExt;

use crate::extract::Clusters;
use crate::network::{Network, Part, Shape};
use crate::random::Rng;
use crate::task::Example;

/// Uniform, as in PyTorch, except for the input weights. Only one of those acts at a time, so at
/// PyTorch's scale the symbols would barely differ.
pub(super) fn weights(shape: &Shape, rng: &mut Rng) -> Vec<f32> {
    let mut weights = Vec::with_capacity(shape.size());
    for (part, _) in shape.parts() {
        let bound = match part {
            Part::InputWeight(_) | Part::Embedding => 1.0,
            _ => (shape.hidden as f32).sqrt().recip(),
        };
        weights.extend(shape.range(part).map(|_| rng.random_range(-bound..bound)));
    }
    weights
}

/// Centroids that cover the hidden states which `network` reaches on `examples`.
///
/// They are scaled to one norm, so that the largest score belongs to the nearest of them.
pub(super) fn centroids(network: &Network, examples: &[Example], count: usize) -> Vec<f32> {
    let hidden = network.shape().hidden;
    let mut states = Vec::new();
    network.scan(examples, |_, _, runner, lane| {
        states.push(runner.point(lane).state[..hidden].to_vec())
    });
    let norm = |vector: &[f32]| vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-6);
    let typical = states.iter().map(|state| norm(state)).sum::<f32>() / states.len() as f32;
    let clusters = Clusters::fit(&states, count);
    let rescaled = |centre: &Vec<f32>| {
        let scale = typical / norm(centre);
        centre.iter().map(|x| x * scale).collect::<Vec<_>>()
    };
    clusters
        .centres()
        .iter()
        .cycle()
        .take(count)
        .flat_map(rescaled)
        .collect()
}
