//! A network's accuracy on words of one length.

use crate::error::Result;
use crate::extract::Agreement;
use crate::machine::{Machine, Sampler};
use crate::network::Network;
use crate::random::stream;
use crate::word::Word;

/// Words are drawn and answered this many at a time, to bound memory.
const CHUNK: usize = 256;

pub(crate) struct Score {
    pub(crate) accuracy: f64,
    pub(crate) by_label: Agreement,
}

/// Tests `network` against `truth` on `count` balanced words, near misses included.
pub(crate) fn score(
    network: &Network,
    truth: &Machine,
    length: usize,
    count: usize,
    seed: u64,
) -> Result<Score> {
    let network_symbol = truth.alphabet().matched_with(network.alphabet())?;
    let sampler = Sampler::new(truth, length)?;
    let mut rng = stream(seed, &format!("test at {length}"));
    let mut pairs = Vec::new();
    for done in (0..count).step_by(CHUNK) {
        let mut words: Vec<Word> = sampler
            .balanced(CHUNK.min(count - done), length..=length, &mut rng)
            .collect();
        let labels: Vec<_> = words.iter().map(|word| truth.label(word)).collect();
        words
            .iter_mut()
            .flatten()
            .for_each(|symbol| *symbol = network_symbol[*symbol as usize]);
        pairs.extend(labels.into_iter().zip(network.answers(&words)));
    }
    let right = pairs
        .iter()
        .filter(|(label, answer)| label == answer)
        .count();
    Ok(Score {
        accuracy: right as f64 / count as f64,
        by_label: Agreement::between(pairs),
    })
}
