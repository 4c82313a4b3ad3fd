//! How often events occur in normal sessions, whatever their order.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::profiles::{self, Profile};
use super::tally::{Bag, Tally};
use crate::error::{Result, ensure};
use crate::word::Symbol;

/// What is worth counting is decided on about so many sessions.
const SAMPLE: usize = 2000;
/// Among so many of the commonest events, pairs are looked for whose counts go together.
const MOST_PAIRED: usize = 64;
/// They do if their difference has less than this share of the variance of either.
const TIGHT: f64 = 0.2;
/// Profiles are kept if there are no more than these, or than one for so many sessions.
const FEW_PROFILES: usize = 30;
const SESSIONS_FOR_A_PROFILE: usize = 6;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CountModel {
    pub(super) tallies: Vec<Tally>,
    /// Empty if sessions seldom have the same counts.
    pub(super) profiles: Vec<Profile>,
}

impl CountModel {
    /// There are `width` kinds of event.
    pub(crate) fn new(sessions: &[&[Symbol]], width: usize) -> Self {
        let sample = sessions.iter().step_by(sessions.len().div_ceil(SAMPLE));
        let sample = Vec::from_iter(sample.copied());
        let singles = (0..width as Symbol).map(|event| (Some(event), None));
        let pairs = tight_pairs(&sample, width).into_iter();
        let numbers = [(None, None)]
            .into_iter()
            .chain(singles)
            .chain(pairs.map(|(event, less)| (Some(event), Some(less))));
        let distinct = profiles::commonest(&sample, width).len();
        let has_profiles = distinct <= FEW_PROFILES.max(sample.len() / SESSIONS_FOR_A_PROFILE);
        Self::count(numbers, has_profiles, sessions, width)
    }

    /// Counts the same events and differences of events in other sessions.
    pub(crate) fn recounted(&self, sessions: &[&[Symbol]], width: usize) -> Self {
        let numbers = self.tallies.iter().map(|tally| (tally.event, tally.less));
        Self::count(numbers, !self.profiles.is_empty(), sessions, width)
    }

    fn count(
        numbers: impl Iterator<Item = (Option<Symbol>, Option<Symbol>)>,
        has_profiles: bool,
        sessions: &[&[Symbol]],
        width: usize,
    ) -> Self {
        let tallies = numbers.map(|(event, less)| Tally {
            event,
            less,
            seen: Vec::new(),
        });
        let mut model = Self {
            tallies: tallies.collect(),
            profiles: Vec::new(),
        };
        // For each tally, the sessions with each value: first those above 0, then those below.
        let mut histograms = vec![[Vec::<u32>::new(), Vec::new()]; model.tallies.len()];
        let index = TallyIndex::new(&model, width);
        let mut bag = Bag::new(width);
        for run in sessions.chunk_by(|a, b| a == b) {
            bag.fill(run[0]);
            index.each_touched(&bag, |place| {
                let value = model.tallies[place].value(&bag);
                let side = &mut histograms[place][usize::from(value < 0)];
                let size = value.unsigned_abs() as usize;
                if side.len() <= size {
                    side.resize(size + 1, 0);
                }
                side[size] += run.len() as u32;
            });
        }
        for (tally, [above, below]) in model.tallies.iter_mut().zip(histograms) {
            let values = (0..).zip(above).chain((0..).map(|size| -size).zip(below));
            tally.seen = Vec::from_iter(values.filter(|&(value, _)| value != 0));
            let others: u32 = tally.seen.iter().map(|&(_, sessions)| sessions).sum();
            tally.seen.push((0, sessions.len() as u32 - others));
            tally.seen.retain(|&(_, sessions)| sessions > 0);
            tally.seen.sort_unstable();
        }
        if has_profiles {
            model.profiles = profiles::commonest(sessions, width);
        }
        model
    }

    /// Fails on what a file may hold, and learning never makes.
    pub(super) fn check(&self, width: usize) -> Result<()> {
        let is_event = |event: &Symbol| (*event as usize) < width;
        for Tally { event, less, seen } in &self.tallies {
            ensure!(
                event.iter().chain(less).all(is_event)
                    && !seen.is_empty()
                    && seen.is_sorted_by(|a, b| a.0 < b.0)
                    && seen.iter().all(|&(_, sessions)| sessions > 0),
                "a tally has an event that is not in the alphabet, or values out of order"
            );
        }
        for Profile { counts, .. } in &self.profiles {
            ensure!(
                counts.is_sorted_by(|a, b| a.0 < b.0)
                    && (counts.iter()).all(|(event, count)| is_event(event) && *count > 0),
                "a profile has an event that is not in the alphabet, or events out of order"
            );
        }
        Ok(())
    }
}

/// Finds the tallies of a session's events, without a look at those of all the others.
pub(super) struct TallyIndex {
    of_length: Vec<usize>,
    /// For each event, its tallies. With each is the event that reaches it first, if another does.
    of_event: Vec<Vec<(usize, Option<Symbol>)>>,
}

impl TallyIndex {
    pub(super) fn new(model: &CountModel, width: usize) -> Self {
        let mut index = Self {
            of_length: Vec::new(),
            of_event: vec![Vec::new(); width],
        };
        for (place, tally) in model.tallies.iter().enumerate() {
            let Some(event) = tally.event else {
                index.of_length.push(place);
                continue;
            };
            index.of_event[event as usize].push((place, None));
            if let Some(less) = tally.less {
                index.of_event[less as usize].push((place, Some(event)));
            }
        }
        index
    }

    /// Visits each tally once, but for those whose events `bag` lacks, which are 0.
    pub(super) fn each_touched(&self, bag: &Bag, mut visit: impl FnMut(usize)) {
        self.of_length.iter().copied().for_each(&mut visit);
        for &event in &bag.present {
            for &(place, first) in &self.of_event[event as usize] {
                if first.is_none_or(|first| bag.count(first) == 0) {
                    visit(place);
                }
            }
        }
    }
}

/// For each common event, the other whose count follows its own most closely, if any does.
fn tight_pairs(sessions: &[&[Symbol]], width: usize) -> Vec<(Symbol, Symbol)> {
    let mut totals = vec![0_usize; width];
    for &event in sessions.iter().copied().flatten() {
        totals[event as usize] += 1;
    }
    let mut common = Vec::from_iter(0..width as Symbol);
    common.sort_by_key(|&event| Reverse(totals[event as usize]));
    common.truncate(MOST_PAIRED);
    let mut products = vec![[0.0; MOST_PAIRED]; common.len()];
    let mut bag = Bag::new(width);
    let mut counts = Vec::new();
    for session in sessions {
        bag.fill(session);
        counts.clear();
        counts.extend(common.iter().map(|&event| f64::from(bag.count(event))));
        for (row, &factor) in products
            .iter_mut()
            .zip(&counts)
            .filter(|(_, factor)| **factor > 0.0)
        {
            for (product, other) in row.iter_mut().zip(&counts) {
                *product += factor * other;
            }
        }
    }
    let size = sessions.len() as f64;
    let mean = |place: usize| totals[common[place] as usize] as f64 / size;
    let covariance = |a: usize, b: usize| products[a][b] / size - mean(a) * mean(b);
    let spread = |a: usize, b: usize| covariance(a, a) + covariance(b, b) - 2.0 * covariance(a, b);
    let pair = |a: usize| {
        let b = (0..a).min_by(|&b, &c| spread(a, b).total_cmp(&spread(a, c)))?;
        let is_tight = spread(a, b) < TIGHT * covariance(a, a).min(covariance(b, b)) - 1e-9;
        is_tight.then_some((common[a], common[b]))
    };
    (0..common.len()).filter_map(pair).collect()
}
