//! A network's accuracy on inputs of one length.

use crate::error::{Result, error};
use crate::extract::Agreement;
use crate::machine::{Machine, Sampler};
use crate::network::Network;
use crate::random::{Rng, stream};
use crate::task::Task;
use crate::task::tape::{Controller, Problem, Tutor};
use crate::word::Word;

/// How many inputs are drawn and answered at a time, to bound memory. A multiple of four keeps the
/// labels and near misses balanced.
fn chunk(length: usize) -> usize {
    4 * ((1 << 22) / (length + 1)).clamp(1, 64)
}

pub(crate) struct Score {
    pub(crate) accuracy: f64,
    pub(crate) by_label: Agreement,
}

pub(crate) struct Test {
    pub(crate) length: usize,
    pub(crate) count: usize,
    pub(crate) alpha: f64,
    pub(crate) seed: u64,
}

pub(crate) fn score(network: &Network, task: &Task, test: &Test) -> Result<Score> {
    let mut rng = stream(test.seed, &format!("test at {}", test.length));
    let is_controller = network.protocol().is_some();
    match task {
        Task::Grammar(grammar) if !is_controller => {
            on_words(network, grammar.machine(), test, &mut rng)
        }
        Task::Tutor(tutor) if is_controller => on_tapes(network, tutor, test, &mut rng),
        _ => Err(error!(
            "an acceptor is tested on a grammar, and a controller on a tutor's task"
        )),
    }
}

/// Exact match of the answer, in closed loop. The first problems are all nines.
fn on_tapes(network: &Network, tutor: &Tutor, test: &Test, rng: &mut Rng) -> Result<Score> {
    Problem::check_length(test.length)?;
    let (mut problems, mut right) = (
        tutor
            .rig
            .tests(test.length, test.alpha, rng)
            .take(test.count),
        0,
    );
    for _ in (0..test.count).step_by(chunk(test.length)) {
        let problems: Vec<_> = problems.by_ref().take(chunk(test.length)).collect();
        let answers = tutor
            .rig
            .play(Controller::Network(network), &problems, |_, _| {})?;
        right += answers
            .into_iter()
            .zip(tutor.answers(&problems)?)
            .filter(|(ours, truth)| ours.as_ref() == Ok(truth))
            .count();
    }
    Ok(Score {
        accuracy: right as f64 / test.count as f64,
        by_label: Agreement::default(),
    })
}

/// Balanced words, near misses included.
fn on_words(
    network: &Network,
    truth: &Machine,
    &Test { length, count, .. }: &Test,
    rng: &mut Rng,
) -> Result<Score> {
    let network_symbol = truth.alphabet().matched_with(network.alphabet())?;
    let sampler = Sampler::new(truth, length)?;

    let mut pairs = Vec::new();
    for done in (0..count).step_by(chunk(length)) {
        let mut words: Vec<Word> = sampler
            .balanced(chunk(length).min(count - done), length..=length, rng)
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
