//! Where an attempt is: its phase, length, noise and learning rate, and whether it still gets
//! anywhere.
//!
//! Each phase ends when it has converged:
//!
//! 1. *Learn* as a plain network, on longer words whenever the shorter ones are learned.
//! 2. *Harden* under noise in the hidden state, which makes the states attractors.
//! 3. *Regularize*: place the centroids on those attractors, and train through them. If that
//!    stalls, go back to 2.
//!
//! The ordinary recipe has none of these, but one phase that lasts for all the steps.

use std::ops::RangeInclusive;

use super::config::{Recipe, TrainConfig};
use super::ordinary::ordinary_rate;
use crate::backend::hyperparameters::{Hyperparameters, Placement, Rate};

/// While a network hardens, a [`Rate::ByWidth`] halves every so many steps, at most three times.
const HALVING: f64 = 600.0;
/// The curriculum starts at twice this length, and grows by it.
const LENGTH_STEP: usize = 2;
const STEPS_PER_LENGTH: usize = 5;
const STEPS_BETWEEN_CHECKS: usize = 25;
/// The steps over which the noise rises; also the fewest taken at full noise in a phase.
const RAMP: usize = 100;
/// The steps that one placing of the centroids is given to converge.
const PLACING: usize = 300;
const ANNEALING: usize = 1500;
/// A measure shows progress when it falls to this share of its record.
const RECORD: f32 = 0.85;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Learn,
    Harden,
    Regularise,
    Ordinary,
}

impl Phase {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Learn | Self::Ordinary => "learning",
            Self::Harden => "hardening",
            Self::Regularise => "regularizing",
        }
    }
}

pub(super) struct Schedule {
    hyperparameters: Hyperparameters,
    peak_rate: f64,
    /// Whether the rate falls in place of hardening. A network that takes no noise loses its rare
    /// slips that way.
    anneals: bool,
    shrinks: bool,
    /// The attempt ends after this many steps without progress.
    patience: Option<usize>,
    pub(super) phase: Phase,
    /// The length of words now, and in the end.
    pub(super) longest: usize,
    limit: usize,
    /// The greatest length at which a step has been taken.
    pub(super) reached: usize,
    pub(super) steps: usize,
    /// A stage is a phase or, while learning, one length.
    steps_in_stage: usize,
    steps_hardening: usize,
    /// This stage's lowest loss, and its lowest share of missed words.
    records: [f32; 2],
    /// The step at which either last fell.
    last_progress: usize,
    pub(super) placings: usize,
    /// The step by which the centroids are placed, ready or not.
    deadline: usize,
    /// The last step.
    budget: usize,
}

impl Schedule {
    pub(super) fn new(
        config: &TrainConfig,
        lengths: RangeInclusive<usize>,
        shrinks: bool,
        patience: Option<usize>,
    ) -> Self {
        let (shortest, limit) = lengths.into_inner();
        let (phase, longest) = match config.recipe {
            Recipe::Curriculum => (Phase::Learn, (2 * LENGTH_STEP).clamp(shortest, limit)),
            Recipe::Ordinary => (Phase::Ordinary, limit),
        };
        Self {
            hyperparameters: config.architecture.hyperparameters(),
            peak_rate: config.peak_rate(),
            anneals: !config.architecture.takes_noise(),
            shrinks,
            patience,
            phase,
            longest,
            limit,
            reached: shortest,
            steps: 0,
            steps_in_stage: 0,
            steps_hardening: 0,
            records: [f32::INFINITY; 2],
            last_progress: 0,
            placings: 0,
            deadline: config.steps * 3 / 4,
            budget: config.steps,
        }
    }

    pub(super) fn count_step(&mut self) {
        self.steps += 1;
        self.reached = self.longest;
        self.steps_in_stage += 1;
        self.steps_hardening += usize::from(self.phase == Phase::Harden);
    }

    pub(super) fn begin(&mut self, phase: Phase) {
        self.phase = phase;
        self.steps_in_stage = 0;
        self.records = [f32::INFINITY; 2];
        self.last_progress = self.steps;
        if phase != Phase::Learn {
            self.longest = self.limit;
        }
    }

    /// Goes on to longer words or, after the longest, to hardening.
    pub(super) fn lengthen(&mut self) {
        self.begin(if self.longest == self.limit {
            Phase::Harden
        } else {
            Phase::Learn
        });
        self.longest = (self.longest + LENGTH_STEP.max(self.longest / 10)).min(self.limit);
    }

    /// The share of the hidden noise that applies.
    pub(super) fn noise(&self) -> f32 {
        let share = match self.phase {
            Phase::Learn | Phase::Ordinary => 0.0,
            Phase::Harden => (self.steps_in_stage as f32 / RAMP as f32).min(1.0),
            Phase::Regularise => 1.0,
        };
        share * self.hyperparameters.noise
    }

    pub(super) fn rate(&self) -> f64 {
        match (self.phase, self.hyperparameters.rate) {
            (Phase::Harden, _) if self.anneals => {
                self.peak_rate * (1.0 - self.steps_in_stage as f64 / ANNEALING as f64).max(0.05)
            }
            (Phase::Harden, Rate::ByWidth(_)) => {
                self.peak_rate / (self.steps_hardening as f64 / HALVING).min(3.0).exp2()
            }
            (Phase::Learn, _) | (Phase::Harden, Rate::Fixed(_)) => self.peak_rate,
            (Phase::Ordinary, _) => ordinary_rate(self.peak_rate, self.steps, self.budget),
            (Phase::Regularise, _) => self.peak_rate * self.hyperparameters.regularizing_rate,
        }
    }

    pub(super) fn is_due_for_a_check(&self) -> bool {
        let least = match self.phase {
            Phase::Learn if self.steps_in_stage < 2 * STEPS_BETWEEN_CHECKS => {
                return self.steps_in_stage.is_multiple_of(STEPS_PER_LENGTH);
            }
            Phase::Learn => 0,
            Phase::Ordinary => return false,
            // Shrinking needs this long to close the gates.
            Phase::Harden if self.shrinks => 4 * RAMP,
            Phase::Harden if self.anneals => ANNEALING,
            Phase::Harden => 2 * RAMP,
            Phase::Regularise => match self.hyperparameters.placement {
                Placement::Clusters => RAMP,
                Placement::States => 0,
            },
        };
        self.steps_in_stage >= least && self.steps_in_stage.is_multiple_of(STEPS_BETWEEN_CHECKS)
    }

    pub(super) fn record(&mut self, loss: f32, missed: f32) {
        for (best, value) in self.records.iter_mut().zip([loss, missed]) {
            if value < RECORD * *best {
                *best = value;
                self.last_progress = self.steps;
            }
        }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps >= self.budget
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.steps >= self.deadline
    }

    /// Whether these centroids have had their chance, and there is time for others.
    pub(super) fn has_misplaced(&self) -> bool {
        self.phase == Phase::Regularise && self.steps_in_stage >= PLACING && !self.is_overdue()
    }

    /// If training has stalled, it ends now or, with `must_regularise`, after one placing.
    pub(super) fn end_if_stalled(&mut self, must_regularise: bool) {
        let Some(patience) = self.patience.filter(|_| !self.is_overdue()) else {
            return;
        };
        let patience = if self.phase == Phase::Learn {
            patience
        } else {
            2 * patience
        };
        if self.steps - self.last_progress > patience
            || self.steps_in_stage > self.hyperparameters.longest_stage
            || (self.placings >= self.hyperparameters.most_placings && self.phase == Phase::Harden)
        {
            self.deadline = self.steps;
            self.budget = self
                .budget
                .min(self.steps + usize::from(must_regularise) * PLACING);
        }
    }
}

impl std::fmt::Display for Schedule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let phase = self.phase.name();
        write!(f, "step {}, {phase} to length {}", self.steps, self.longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::Architecture;

    #[test]
    fn an_attempt_ends_early_only_if_it_may_and_makes_no_progress() {
        let config = TrainConfig {
            architecture: Architecture::SecondOrder,
            ..Default::default()
        };
        let steps = |patience, decay: f32| {
            let mut schedule = Schedule::new(&config, 0..=20, false, patience);
            while !schedule.is_spent() {
                schedule.count_step();
                schedule.record(decay.powi(schedule.steps as i32), 1.0);
                schedule.end_if_stalled(false);
            }
            schedule.steps
        };
        assert_eq!(
            [
                steps(Some(400), 1.0),
                steps(Some(400), 0.999),
                steps(None, 1.0)
            ],
            [402, 4000, 4000]
        );
    }
}
