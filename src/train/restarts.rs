//! The settings of each attempt, where the user has left some open. Cheap ones come first, and so
//! do those with the least supervision.

use super::config::{Architecture, Recipe, TrainConfig, Unspecified};
use crate::dataset::Labels;
use crate::machine::Machine;
use crate::task::{ExtraLabels, Task};

/// What an attempt uses for the settings that are open.
#[derive(Clone, Copy)]
struct Preset {
    second_order: bool,
    hidden: usize,
    lookahead: bool,
}

const PRESETS: [Preset; 6] = [
    Preset {
        second_order: false,
        hidden: 32,
        lookahead: false,
    },
    Preset {
        second_order: true,
        hidden: 64,
        lookahead: false,
    },
    Preset {
        second_order: true,
        hidden: 64,
        lookahead: true,
    },
    Preset {
        second_order: true,
        hidden: 128,
        lookahead: true,
    },
    Preset {
        second_order: true,
        hidden: 256,
        lookahead: true,
    },
    Preset {
        second_order: true,
        hidden: 512,
        lookahead: true,
    },
];
/// Beyond this, a width is tried only on a machine with at least a quarter as many states.
const ALWAYS_TRIED: usize = 128;
/// Steps without progress before an attempt ends: with a first-order cell, and a second-order one.
const FIRST_PATIENCE: usize = 150;
const PATIENCE: usize = 400;

impl TrainConfig {
    /// The first attempt's settings, with none left open.
    pub(crate) fn settled(&self) -> Self {
        self.at(PRESETS[usize::from(self.architecture.is_second_order())])
    }

    /// Each attempt's settings; the last serve for any later ones.
    pub(super) fn attempts(&self, task: &Task) -> Vec<Self> {
        if matches!(task, Task::Tutor(_)) || !self.is_recurrent() {
            return vec![self.settled()];
        }
        let Some(target) = task.regular() else {
            return self.attempts_on_data();
        };
        let adds_labels = !ExtraLabels::add_nothing_to(target);
        let widest = if self.unspecified.architecture || self.architecture.is_second_order() {
            ALWAYS_TRIED.max(4 * target.state_count())
        } else {
            ALWAYS_TRIED
        };
        let mut attempts: Vec<_> = PRESETS[usize::from(self.architecture.is_second_order())..]
            .iter()
            .filter(|preset| preset.hidden <= widest)
            .map(|&preset| {
                self.at(Preset {
                    lookahead: preset.lookahead && adds_labels,
                    ..preset
                })
            })
            .collect();
        attempts.dedup();
        attempts
    }

    /// The attempts on a file: both cells at each width. A file has no labels but its own, and a
    /// large second-order cell may only learn its few words by heart.
    fn attempts_on_data(&self) -> Vec<Self> {
        let presets = [32, 64, ALWAYS_TRIED].into_iter().flat_map(|hidden| {
            [false, true].map(|second_order| Preset {
                second_order,
                hidden,
                lookahead: false,
            })
        });
        let mut attempts = Vec::from_iter(presets.map(|preset| self.at(preset)));
        attempts.dedup();
        attempts
    }

    /// The attempts for a tutor on declared tapes. Its actions depend on state and observation together,
    /// as in a table, which a second-order cell learns in a tenth of the steps that a GRU takes.
    pub(super) fn attempts_on_tapes(&self, tutor_states: usize) -> Vec<Self> {
        let is_second_order = self.unspecified.architecture || self.architecture.is_second_order();
        if !(is_second_order && self.is_recurrent()) {
            return vec![self.settled()];
        }
        let fitting = (PRESETS[1..].iter())
            .filter(|preset| preset.hidden <= ALWAYS_TRIED.max(4 * tutor_states));
        let attempt = |&preset| {
            self.at(Preset {
                lookahead: false,
                ..preset
            })
        };
        fitting.map(attempt).collect()
    }

    /// The steps without progress after which an attempt gives way to `next`; `None` for no limit.
    pub(super) fn patience(&self, next: Option<&Self>, target: Option<&Machine>) -> Option<usize> {
        if self.recipe == Recipe::Ordinary {
            return None;
        }
        if !self.architecture.is_second_order() {
            // With one label a word, as in a file, a first-order cell may stall for long and then learn.
            return next
                .filter(|next| next.architecture.is_second_order() && target.is_some())
                .map(|_| FIRST_PATIENCE);
        }
        // A batch covers less of a large machine, so training gets longer to show progress, unless
        // the next attempt is likelier to succeed.
        let is_last_chance = |target: &&Machine| {
            next.is_none_or(|next| {
                next.labels == self.labels
                    && (next.hidden == self.hidden || self.hidden >= target.state_count())
            })
        };
        let transitions = target
            .filter(is_last_chance)
            .map_or(0, |target| target.state_count() * target.alphabet().len());
        Some((PATIENCE / 10 * transitions.isqrt()).clamp(PATIENCE, 10 * PATIENCE))
    }

    fn at(
        &self,
        Preset {
            second_order,
            hidden,
            lookahead,
        }: Preset,
    ) -> Self {
        let unspecified = self.unspecified;
        let mut config = self.clone();
        if unspecified.architecture && second_order {
            config.architecture = Architecture::SrSecondOrder;
        }
        if unspecified.hidden {
            config.hidden = hidden;
        }
        if unspecified.labels && lookahead {
            config.labels = Labels::Lookahead;
        }
        let usual = match self.recipe {
            Recipe::Curriculum => config.architecture.hyperparameters(),
            // Every architecture gets the same budget.
            Recipe::Ordinary => Architecture::default().hyperparameters(),
        };
        if unspecified.centroids {
            config.centroids = usual.centroids;
        }
        if unspecified.steps {
            config.steps = usual.steps;
        }
        config.unspecified = Unspecified::default();
        config
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: Unspecified = Unspecified {
        architecture: true,
        hidden: true,
        labels: true,
        centroids: true,
        steps: true,
    };

    fn attempts(task: &str, config: &TrainConfig) -> Vec<TrainConfig> {
        config.attempts(&Task::builtin(task, Default::default()).unwrap().unwrap())
    }

    #[test]
    fn the_least_supervision_comes_first_and_none_that_adds_nothing() {
        let config = TrainConfig {
            unspecified: ALL,
            ..Default::default()
        };
        let summaries =
            |task| Vec::from_iter(attempts(task, &config).iter().map(TrainConfig::summary));
        assert_eq!(
            summaries("tomita4"),
            [
                "sr-gru, 32 units, prefix labels",
                "sr-second-order, 64 units, prefix labels",
                "sr-second-order, 64 units, lookahead labels",
                "sr-second-order, 128 units, lookahead labels",
            ]
        );
        assert_eq!(
            summaries("s5")[2..],
            [128, 256].map(|units| format!("sr-second-order, {units} units, prefix labels"))
        );
        assert_eq!(summaries("add").len(), 1);
        let on_data = config.attempts_on_data();
        let networks = on_data
            .iter()
            .map(|it| (it.architecture.is_second_order(), it.hidden));
        assert_eq!(
            Vec::from_iter(networks),
            [
                (false, 32),
                (true, 32),
                (false, 64),
                (true, 64),
                (false, 128),
                (true, 128)
            ]
        );
    }

    #[test]
    fn no_setting_that_was_given_changes() {
        for given in 0..32 {
            let [architecture, hidden, labels, centroids, steps] =
                [1, 2, 4, 8, 16].map(|bit| given & bit == 0);
            let unspecified = Unspecified {
                architecture,
                hidden,
                labels,
                centroids,
                steps,
            };
            let config = TrainConfig {
                unspecified,
                hidden: 7,
                ..Default::default()
            };
            for attempt in attempts("flare-modular-arithmetic", &config) {
                assert!(architecture || attempt.architecture == config.architecture);
                assert!(hidden || attempt.hidden == config.hidden);
                assert!(labels || attempt.labels == config.labels);
                assert!(centroids || attempt.centroids == config.centroids);
                assert!(steps || attempt.steps == config.steps);
            }
        }
    }
}
