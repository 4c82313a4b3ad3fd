//! One run of state merging on a sample.
//!
//! Its engine, `partial`, serves RPNI, EDSM, noisy labels, logs, demonstrations and extracted
//! controllers, and finds the conflicts that the exact search is told of.

use super::partial::PartialMachine;
use crate::error::Result;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::sample::Sample;

#[derive(Clone, Copy)]
pub(super) struct Merger<'a> {
    pub(super) sample: &'a Sample,
    /// Whether to merge by RPNI, and not by EDSM.
    pub(super) is_greedy: bool,
    /// The share of labels that may be wrong.
    pub(super) noise: f64,
    pub(super) most_states: usize,
}

#[derive(Clone)]
pub(super) struct Merged {
    /// `None` if the run passed the limit of states.
    pub(super) machine: Option<Machine>,
    /// The red nodes.
    pub(super) states: usize,
    /// Each merge that EDSM chose: its evidence in bits, and the numbers of its two nodes.
    pub(super) merges: Vec<(f64, [u32; 2])>,
    /// How many pairs of nodes were joined.
    pub(super) work: usize,
}

impl Merger<'_> {
    /// This merger, held to at most so many states.
    pub(super) fn within(self, states: usize) -> Self {
        Self {
            most_states: self.most_states.min(states),
            ..self
        }
    }

    pub(super) fn run(&self, progress: &Progress) -> Result<Merged> {
        self.after(&[], progress)
    }

    /// The run that begins by merging each of these pairs of nodes, unless it conflicts.
    pub(super) fn after(&self, first: &[[u32; 2]], progress: &Progress) -> Result<Merged> {
        let Sample {
            inputs, outputs, ..
        } = self.sample;
        let mut tree = PartialMachine::of_sample(self.sample, self.noise, progress)?;
        for &[one, other] in first {
            tree.merge(one, other);
        }
        let report = |states| progress.status(format_args!("merging, {states} states so far"));
        let is_settled = tree.settle(self.is_greedy, self.most_states, progress, &report)?;
        Ok(Merged {
            machine: is_settled.then(|| tree.machine(inputs, outputs)),
            states: tree.red().len(),
            work: tree.work,
            merges: tree.merges,
        })
    }
}
