//! The training schedule of every model that writes its answers.
//!
//! The rate warms up and then stays level until the training lengths are nearly fitted, or most of
//! the budget is spent. It then falls to zero over as many steps again, if the budget has them.

use serde::{Deserialize, Serialize};

use super::writer::Writer;
use crate::backend::{Device, StepRecord};
use crate::error::{ErrorKind, Result, ensure};
use crate::monitor::Progress;
use crate::random::{Rng, stream};
use crate::task::text::TextExample;

/// The validation accuracy from which a model counts as having fitted its training lengths.
const FITTED: f64 = 0.99;
/// The validation accuracy at which the rate starts to fall, which removes the last errors.
const NEARLY_FITTED: f64 = 0.95;
const WARM_UP: usize = 100;
const MOST_IN_A_BATCH: usize = 4096;
/// The share of the running loss that each step replaces.
const SMOOTHING: f32 = 0.05;

/// Training settings shared by all sequence-to-sequence models.
#[derive(Debug, Clone)]
pub(crate) struct FitConfig {
    pub(crate) lengths: (usize, usize),
    pub(crate) alpha: f64,
    pub(crate) steps: usize,
    pub(crate) batch: usize,
    pub(crate) rate: f64,
    /// Whether to take all the steps, even after the training lengths are fitted.
    pub(crate) all_steps: bool,
    pub(crate) seed: u64,
    pub(crate) device: Device,
}

/// The record of a training run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Seq2SeqRecord {
    pub(crate) lengths: (usize, usize),
    pub(crate) alpha: f64,
    pub(crate) seed: u64,
    pub(crate) steps: usize,
    /// Exact match by free generation, on problems of the training lengths.
    pub(crate) validation_accuracy: f64,
    /// Each step. A checkpoint does not hold these.
    #[serde(skip)]
    pub(crate) history: Vec<StepRecord>,
}

impl Seq2SeqRecord {
    pub(crate) fn is_fitted(&self) -> bool {
        self.validation_accuracy >= FITTED
    }
}

impl FitConfig {
    pub(super) fn check(&self, reach: Option<usize>) -> Result<()> {
        let longest = self.lengths.1;
        ensure!(
            reach.is_none_or(|reach| reach >= longest),
            "--reach is less than the longest training length, {longest}"
        );
        ensure!(self.steps > 0, "training takes at least one step");
        ensure!(
            (1..=MOST_IN_A_BATCH).contains(&self.batch),
            "a batch holds 1 to {MOST_IN_A_BATCH} problems"
        );
        ensure!(
            self.rate > 0.0 && self.rate <= 1.0,
            "the learning rate is above 0 and at most 1"
        );
        Ok(())
    }
}

/// A model in training, with its optimiser and its source of examples.
pub(crate) trait Trainable {
    type Trained;
    const STEPS_BETWEEN_VALIDATIONS: usize;

    /// Draws a batch and learns from it. Returns the loss before that, or `None` if it is skipped.
    fn step(&mut self, rate: f64, rng: &mut Rng) -> Result<Option<f32>>;

    /// A copy of the model as it is now.
    fn snapshot(&self) -> Result<Self::Trained>;

    fn writer(model: &Self::Trained) -> &dyn Writer;
}

/// Trains, and returns the snapshot that does best on `validation`; of equals, the last.
///
/// If it is stopped, it returns the best so far, so that the caller can keep that. Before any
/// validation has ended, that is the model as it stands, with an accuracy of 0.
pub(crate) fn fit<T: Trainable>(
    mut trainable: T,
    validation: &[TextExample],
    config: &FitConfig,
    progress: &Progress,
) -> Result<(T::Trained, Seq2SeqRecord)> {
    let &FitConfig {
        lengths,
        alpha,
        seed,
        ..
    } = config;
    let between = T::STEPS_BETWEEN_VALIDATIONS;
    let mut rng = stream(seed, "training");
    let mut decay_from = config.steps * 2 / 3;
    let mut end = config.steps;
    let mut best = None;
    let mut smoothed = None;
    let mut accuracy = 0.0;
    let mut history = Vec::new();
    for step in 1.. {
        let rising = step as f64 / WARM_UP.min(config.steps / 10 + 1) as f64;
        let falling = (end + 1 - step) as f64 / (end - decay_from) as f64;
        let loss = trainable.step(config.rate * rising.min(falling).min(1.0), &mut rng)?;
        history.push(StepRecord {
            step,
            attempt: 1,
            phase: "learning",
            length: lengths.1,
            loss,
            accuracy: None,
            validation_accuracy: None,
        });
        match loss {
            Some(loss) => {
                smoothed = Some(smoothed.map_or(loss, |old: f32| old + SMOOTHING * (loss - old)))
            }
            None => progress.skipped(step),
        }
        let loss = smoothed.unwrap_or(f32::NAN);
        progress.status(format_args!(
            "step {step} of {end}, loss {loss:.4}, validation {:.1}%",
            100.0 * accuracy
        ));
        let is_last = step == end || progress.should_stop();
        if !is_last && step % between != 0 {
            continue;
        }
        let model = trainable.snapshot()?;
        accuracy = match T::writer(&model).attempt(validation, false, progress) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                best.get_or_insert((model, 0.0));
                end = step;
                break;
            }
            attempts => {
                let right = attempts?.iter().filter(|it| it.is_right).count();
                right as f64 / validation.len() as f64
            }
        };
        history[step - 1].validation_accuracy = Some(accuracy);

        if best.as_ref().is_none_or(|(_, best)| accuracy >= *best) {
            best = Some((model, accuracy));
        }
        if is_last {
            end = step;
            break;
        }
        if step < decay_from && accuracy >= NEARLY_FITTED && !config.all_steps {
            decay_from = step;
            end = end.min(step + step.max(4 * between));
        }
    }
    let (model, validation_accuracy) = best.expect("the last step validates");
    Ok((
        model,
        Seq2SeqRecord {
            lengths,
            alpha,
            seed,
            steps: end,
            validation_accuracy,
            history,
        },
    ))
}
