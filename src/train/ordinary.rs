//! The ordinary recipe's batches and learning rate. Neither depends on the network, so every
//! architecture gets the same ones.

use std::f64::consts::PI;

use crate::backend::batch::BATCH;
use crate::dataset::{Dataset, Example};
use crate::error::Result;
use crate::random::stream;

/// The share of the steps over which the rate rises to its peak.
const WARM_UP: f64 = 0.05;

/// An endless supply of batches.
pub(super) type Batches<'a> = Box<dyn Iterator<Item = Result<Vec<Example>>> + 'a>;

/// Batches of all the training lengths, from the first step on.
pub(super) fn batches(dataset: &dyn Dataset, seed: u64) -> Batches<'_> {
    let mut rng = stream(seed, "batches");
    let longest = *dataset.lengths().end();
    Box::new(std::iter::repeat_with(move || {
        dataset.batch(BATCH, longest, &mut rng)
    }))
}

/// The rate at `step`, counted from 0, of `steps` in all. It rises in a line to `peak`, and then
/// falls to zero along a cosine.
pub(crate) fn ordinary_rate(peak: f64, step: usize, steps: usize) -> f64 {
    let done = (step as f64 + 0.5) / steps as f64;
    if done < WARM_UP {
        return peak * done / WARM_UP;
    }
    peak * (1.0 + (PI * (done - WARM_UP) / (1.0 - WARM_UP)).cos()) / 2.0
}
