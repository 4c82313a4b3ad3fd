//! The history of training. Nothing here draws from training's random streams, or decides anything.

use serde::Serialize;

use crate::backend::StepRecord;
use crate::error::Result;
use crate::extract::{ExtractConfig, search};
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::network::Network;

/// A network that is half trained has no small machine, and a long search for one shows nothing.
const MOST_STATES: usize = 24;

/// The machine that was extracted from a network in training.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MachineAtStep {
    /// The steps taken, over all attempts.
    pub step: usize,
    /// The minimal machine.
    #[serde(skip)]
    pub machine: Machine,
    /// The machine's number of states.
    pub states: usize,
    /// Whether it passed every test against the network. If not, it is the best small one.
    pub converged: bool,
}

#[derive(Default)]
pub(crate) struct Recorder {
    /// The steps between validations that are made only for the record.
    pub(crate) accuracy_every: Option<usize>,
    pub(crate) machine_every: Option<usize>,
    pub(crate) steps: Vec<StepRecord>,
    pub(crate) machines: Vec<MachineAtStep>,
}

impl Recorder {
    pub(super) fn add_step(
        &mut self,
        attempt: usize,
        phase: &'static str,
        length: usize,
        loss: Option<f32>,
    ) {
        self.steps.push(StepRecord {
            step: self.steps.len() + 1,
            attempt,
            phase,
            length,
            loss,
            accuracy: None,
            validation_accuracy: None,
        });
    }

    pub(super) fn set_accuracy(&mut self, accuracy: f64) {
        if let Some(last) = self.steps.last_mut() {
            last.accuracy = Some(accuracy);
        }
    }

    pub(super) fn set_validation_accuracy(&mut self, accuracy: f64) {
        if let Some(last) = self.steps.last_mut() {
            last.validation_accuracy = Some(accuracy);
        }
    }

    fn is_due(&self, every: Option<usize>) -> bool {
        every.is_some_and(|every| self.steps.len().is_multiple_of(every))
    }

    pub(super) fn is_accuracy_due(&self) -> bool {
        self.is_due(self.accuracy_every)
    }

    pub(super) fn is_machine_due(&self) -> bool {
        self.is_due(self.machine_every)
    }

    /// Extracts the machine of `network`, in place of any other from this step.
    pub(super) fn add_machine(&mut self, network: &Network, progress: &Progress) -> Result<()> {
        let config = ExtractConfig {
            max_states: MOST_STATES.max(network.shape().centroids),
            ..Default::default()
        };
        let extraction = match search(network, &config, progress) {
            // Training must go on to keep its best network.
            Err(_) if progress.should_stop() => return Ok(()),
            extraction => extraction?,
        };
        let step = self.steps.len();
        self.machines.pop_if(|last| last.step == step);
        self.machines.push(MachineAtStep {
            step,
            states: extraction.machine.state_count(),
            converged: extraction.converged,
            machine: extraction.machine,
        });
        Ok(())
    }
}
