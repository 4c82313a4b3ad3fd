//! How odd a session must be to raise an alarm, at each rate of false alarms.

use serde::{Deserialize, Serialize};

use super::counts::CountModel;
use crate::error::{Result, ensure};

pub(crate) const USUAL_FALSE_ALARMS: f64 = 0.002;
pub(crate) const MOST_FALSE_ALARMS: f64 = 0.5;
/// The machine of all the sessions differs a little from those of the folds. Without this much
/// room, a common session that lay just at a threshold could land above it.
const MARGIN: f64 = 0.05;

/// How odd a session is in each of three views: its order, its oddest count, and its profile.
pub(crate) type Oddity = [f64; 3];

/// Thresholds, and the share of normal sessions that pass one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Level {
    pub(crate) rate: f64,
    pub(crate) thresholds: Oddity,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Detector {
    /// The rate that was asked for when it was learned.
    pub(crate) false_alarms: f64,
    /// How many held-out sessions the levels rest on.
    pub(crate) sessions: usize,
    /// The highest thresholds first.
    levels: Vec<Level>,
    pub(crate) counts: CountModel,
}

impl Detector {
    /// `oddities` are those of normal sessions, to models that had not seen them. That of a session
    /// with an unseen event is infinite.
    ///
    /// A level puts each view's threshold at the same rank among these, so that no view's scale
    /// matters. A fresh session passes the `k`th highest of `n` with a chance of `k` in `n + 1`.
    pub(crate) fn new(counts: CountModel, oddities: &[Oddity], false_alarms: f64) -> Self {
        let finite = Vec::from_iter(oddities.iter().filter(|oddity| oddity[0].is_finite()));
        let ranked = [0, 1, 2].map(|view| {
            let mut values = Vec::from_iter(finite.iter().map(|oddity| oddity[view]));
            values.sort_unstable_by(|a, b| b.total_cmp(a));
            values
        });
        let views =
            1 + usize::from(!counts.tallies.is_empty()) + usize::from(!counts.profiles.is_empty());
        let mut levels: Vec<Level> = Vec::new();
        let mut rank = 0;
        while levels.is_empty() || rank < finite.len() {
            let at_rank = |values: &Vec<f64>| values.get(rank).unwrap_or(&0.0) + MARGIN;
            let thresholds = ranked.each_ref().map(at_rank);
            let passes = |oddity: &&Oddity| oddity.iter().zip(&thresholds).any(|(a, b)| a > b);
            let alarms = oddities.iter().filter(passes).count() + views;
            let rate = (alarms as f64 / (oddities.len() + 1) as f64).min(1.0);
            if levels.last().is_none_or(|last| rate > last.rate) {
                levels.push(Level { rate, thresholds });
            }
            if rate > MOST_FALSE_ALARMS {
                break;
            }
            rank += 1 + rank / 10;
        }
        Self {
            false_alarms,
            sessions: oddities.len(),
            levels,
            counts,
        }
    }

    /// The lowest thresholds that keep within `rate` or, if none do, the highest.
    pub(crate) fn level(&self, rate: f64) -> Level {
        let within = self.levels.iter().rfind(|level| level.rate <= rate);
        *within.unwrap_or(&self.levels[0])
    }

    /// Fails on what a file may hold, and learning never makes.
    pub(crate) fn check(&self, width: usize) -> Result<()> {
        ensure!(
            !self.levels.is_empty() && self.levels.is_sorted_by(|a, b| a.rate < b.rate),
            "the detector has no levels, or their rates are out of order"
        );
        self.counts.check(width)
    }
}
