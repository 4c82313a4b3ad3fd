//! Training, in candle. No other module names candle.

mod attempt;
mod batch;
pub(crate) mod bench;
mod config;
mod fused;
pub(crate) mod import;
mod init;
mod model;
mod optimiser;
mod plain;
mod shrink;
mod state_dict;

pub use config::{Architecture, Device, TrainConfig};
pub use model::Model;
pub(crate) use model::Training;

use crate::error::Result;
use crate::network::Network;
use crate::random::stream;
use crate::task::{Grammar, GrammarLessons, Lessons};
use attempt::{Attempt, Candidate};

/// Whoever watches a training run, and may end it early.
pub(crate) trait Monitor {
    fn progress(&self, _status: std::fmt::Arguments) {}

    fn restarted(&self, _restarts: usize, _accuracy: f64) {}

    fn should_stop(&self) -> bool {
        false
    }
}

impl Monitor for () {}

/// A further test of a network whose validation is perfect.
pub(crate) type Accept<'a> = dyn FnMut(&Network) -> Result<bool> + 'a;

/// Trains a network on `grammar` until it is right on every validation word.
///
/// If no attempt gets there, the best network is returned: see [`Model::is_validated`].
///
/// ```
/// use nerode::{Grammar, TrainConfig, train};
/// let model = train(&Grammar::builtin("parity")?, &TrainConfig::default())?;
/// assert!(model.is_validated());
/// assert_eq!(model.network().accepts(&[vec![1; 999], vec![1; 1000]])?, [false, true]);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn train(grammar: &Grammar, config: &TrainConfig) -> Result<Model> {
    train_watched(grammar, config, &(), &mut |_| Ok(true))
}

pub(crate) fn train_watched(
    grammar: &Grammar,
    config: &TrainConfig,
    monitor: &dyn Monitor,
    accept: &mut Accept,
) -> Result<Model> {
    config.check()?;
    let lessons = GrammarLessons::new(grammar.machine(), config.lengths.clone(), config.labels)?;
    let validation = lessons.validation(&mut stream(config.seed, "validation"));
    let (mut best, mut steps, mut restarts) = (None, 0, 0);
    loop {
        let mut attempt = Attempt::new(&lessons, &validation, config, restarts)?;
        attempt.run(monitor)?;
        attempt.satisfy(accept, monitor)?;
        steps += attempt.steps;
        let candidate = attempt.best.expect("an attempt ends with validation");
        let accuracy = candidate.accuracy;
        candidate.keep_if_best(&mut best);
        if accuracy == 1.0 || restarts == config.restarts || monitor.should_stop() {
            break;
        }
        restarts += 1;
        monitor.restarted(restarts, accuracy);
    }
    let Candidate { network, accuracy } = best.expect("there was an attempt");
    let training = Training {
        task: grammar.name().to_owned(),
        machine: grammar.machine().clone(),
        lengths: config.lengths.clone().into_inner(),
        labels: config.labels,
        hidden_noise: config.hidden_noise,
        shrink: config.shrink,
        seed: config.seed,
        steps,
        restarts,
        validation_accuracy: accuracy,
        validation_length: validation
            .iter()
            .map(|example| example.inputs.len())
            .max()
            .unwrap_or(0),
    };
    Ok(Model {
        network,
        training: Some(training),
    })
}
