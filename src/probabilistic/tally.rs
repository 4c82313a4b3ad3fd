//! One number about a session, such as how often an event occurs, and the values that it has had.

use serde::{Deserialize, Serialize};

use crate::word::Symbol;

/// How often each event occurs in one session.
pub(super) struct Bag {
    counts: Vec<u32>,
    /// The events whose count is not 0.
    pub(super) present: Vec<Symbol>,
    length: usize,
}

impl Bag {
    pub(super) fn new(width: usize) -> Self {
        Self {
            counts: vec![0; width],
            present: Vec::new(),
            length: 0,
        }
    }

    /// An event beyond the alphabet counts only towards the length.
    pub(super) fn fill(&mut self, session: &[Symbol]) {
        for event in self.present.drain(..) {
            self.counts[event as usize] = 0;
        }
        for &event in session {
            if let Some(count) = self.counts.get_mut(event as usize) {
                if *count == 0 {
                    self.present.push(event);
                }
                *count += 1;
            }
        }
        self.length = session.len();
    }

    pub(super) fn count(&self, event: Symbol) -> u32 {
        self.counts[event as usize]
    }
}

/// The count of `event`, less that of `less`. With no event, the session's length.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tally {
    pub(super) event: Option<Symbol>,
    pub(super) less: Option<Symbol>,
    /// Each value that was seen, in order, and in how many sessions.
    pub(super) seen: Vec<(i32, u32)>,
}

/// A count that is odd.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OddCount {
    /// `None` for the session's length.
    pub(crate) event: Option<Symbol>,
    pub(crate) count: u32,
    /// The nearest count that is usual.
    pub(crate) expected: u32,
    /// The event beside whose count this one is odd, and that count.
    pub(crate) beside: Option<(Symbol, u32)>,
}

impl Tally {
    pub(super) fn value(&self, bag: &Bag) -> i32 {
        let count = |event| bag.count(event) as i32;
        self.event.map_or(bag.length as i32, count) - self.less.map_or(0, count)
    }

    pub(super) fn explain(&self, bag: &Bag) -> OddCount {
        /// A value is usual if it has at least one in so many of the commonest's sessions.
        const RAREST: u32 = 10;
        let value = self.value(bag);
        let most = self.seen.iter().map(|&(_, sessions)| sessions).max();
        let usual = self.seen.iter().filter(|&&(seen_value, sessions)| {
            seen_value != value && sessions >= most.unwrap_or(0).div_ceil(RAREST)
        });
        let nearest = usual.min_by_key(|(seen_value, _)| seen_value.abs_diff(value));
        let beside = self.less.map(|less| (less, bag.count(less)));
        let base = beside.map_or(0, |(_, count)| count);
        OddCount {
            event: self.event,
            count: base.saturating_add_signed(value),
            expected: base
                .saturating_add_signed(nearest.map_or(value, |&(seen_value, _)| seen_value)),
            beside,
        }
    }
}

/// How surprising each value of a tally is: minus the logarithm of the share of sessions whose
/// value was no more common.
pub(super) struct Surprises<'a> {
    pub(super) tally: &'a Tally,
    of_seen: Vec<f64>,
    of_unseen: f64,
    /// The standard deviation, by which the distance of an unseen value is measured.
    spread: f64,
}

impl<'a> Surprises<'a> {
    pub(super) fn new(tally: &'a Tally) -> Self {
        let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
            let terms = tally.seen.iter();
            terms
                .map(|&(value, sessions)| term(value.into()) * f64::from(sessions))
                .sum()
        };
        let total = sum(&|_| 1.0);
        let mean = sum(&|value| value) / total;
        let mut sizes = Vec::from_iter(tally.seen.iter().map(|&(_, sessions)| sessions));
        sizes.sort_unstable();
        let mut running = vec![0.5];
        for &size in &sizes {
            running.push(running[running.len() - 1] + f64::from(size));
        }
        let surprise = |sessions: u32| {
            let no_more_common = running[sizes.partition_point(|&size| size <= sessions)];
            ((total + 0.5) / no_more_common).ln()
        };
        Self {
            tally,
            of_seen: Vec::from_iter(tally.seen.iter().map(|&(_, sessions)| surprise(sessions))),
            of_unseen: surprise(1),
            spread: (sum(&|value| (value - mean).powi(2)) / total).sqrt() + 0.1,
        }
    }

    pub(super) fn of(&self, value: i32) -> f64 {
        let seen = &self.tally.seen;
        match seen.binary_search_by_key(&value, |&(seen_value, _)| seen_value) {
            Ok(place) => self.of_seen[place],
            Err(place) => {
                let neighbours = &seen[place.saturating_sub(1)..seen.len().min(place + 1)];
                let gaps = neighbours
                    .iter()
                    .map(|&(seen_value, sessions)| (seen_value.abs_diff(value), sessions));
                let (gap, sessions) = gaps.min().unwrap_or((0, 1));
                // The more sessions stop just short of a value, the surer it is that none reach it.
                self.of_unseen + f64::from(sessions).ln() + (f64::from(gap) / self.spread).ln_1p()
            }
        }
    }
}
