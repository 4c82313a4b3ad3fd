//! Training acceptors and controllers: attempts, schedules and centroids.

mod attempt;
mod centroids;
mod config;
mod harden;
mod model;
mod ordinary;
mod provable;
mod recorder;
mod replay;
mod restarts;
mod schedule;
mod trainer;

pub(crate) use config::Unspecified;
pub use config::{Architecture, Recipe, TrainConfig};
pub(crate) use harden::{HardenConfig, Hardened, harden};
pub use model::Model;
pub(crate) use model::TrainingRecord;
pub(crate) use ordinary::ordinary_rate;
pub(crate) use provable::quick_proof;
pub use recorder::MachineAtStep;
pub(crate) use recorder::Recorder;
pub(crate) use trainer::Trainer;

use crate::error::Result;
use crate::monitor::Progress;

use crate::task::{Grammar, Task};
use crate::tutor::TapeSupervision;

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
    let task = Task::Grammar(Box::new(grammar.clone()));
    let progress = Progress::silent();
    Trainer::new(&task, config, &TapeSupervision::default(), &progress)?
        .train_alone(&mut Recorder::default(), &progress)
}
