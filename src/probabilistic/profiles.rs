//! A session's counts taken together, and how far they lie from those of any session seen.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::tally::{Bag, OddCount};
use crate::word::Symbol;

const MOST_PROFILES: usize = 2000;

/// Each event that occurs, in order, with its count.
type Counts = Vec<(Symbol, u32)>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Profile {
    pub(super) counts: Counts,
    /// How many sessions had just these counts.
    pub(super) sessions: u32,
}

fn write_counts(bag: &Bag, counts: &mut Counts) {
    counts.clear();
    counts.extend(bag.present.iter().map(|&event| (event, bag.count(event))));
    counts.sort_unstable();
}

/// The profiles of `sessions`, the commonest first, and at most `MOST_PROFILES`.
pub(super) fn commonest(sessions: &[&[Symbol]], width: usize) -> Vec<Profile> {
    let mut bag = Bag::new(width);
    let mut counts = Counts::new();
    let mut seen = FxHashMap::<Counts, u32>::default();
    for run in sessions.chunk_by(|a, b| a == b) {
        bag.fill(run[0]);
        write_counts(&bag, &mut counts);
        match seen.get_mut(&counts) {
            Some(sessions) => *sessions += run.len() as u32,
            None => _ = seen.insert(counts.clone(), run.len() as u32),
        }
    }
    let profiles = seen.into_iter();
    let mut profiles =
        Vec::from_iter(profiles.map(|(counts, sessions)| Profile { counts, sessions }));
    profiles.sort_unstable_by(|a, b| {
        (Reverse(a.sessions), &a.counts).cmp(&(Reverse(b.sessions), &b.counts))
    });
    profiles.truncate(MOST_PROFILES);
    profiles
}

/// Finds the nearest profile. Rare events weigh more.
pub(super) struct Neighbours<'a> {
    profiles: &'a [Profile],
    known: FxHashSet<&'a [(Symbol, u32)]>,
    weights: Vec<f64>,
    /// The weighted length of each profile.
    sizes: Vec<f64>,
    counts: Counts,
}

impl<'a> Neighbours<'a> {
    pub(super) fn new(profiles: &'a [Profile], width: usize) -> Self {
        let mut holders = vec![1.0; width];
        let mut total = 1.0;
        for profile in profiles {
            total += f64::from(profile.sessions);
            for &(event, _) in &profile.counts {
                holders[event as usize] += f64::from(profile.sessions);
            }
        }
        let weights = Vec::from_iter(holders.iter().map(|holders| 1.0 + (total / holders).ln()));
        Self {
            profiles,
            known: profiles.iter().map(|profile| &profile.counts[..]).collect(),
            sizes: (profiles
                .iter()
                .map(|profile| size(&profile.counts, &weights)))
            .collect(),
            weights,
            counts: Counts::new(),
        }
    }

    /// The nearest profile, and the percentage of the two's weighted events that they do not share.
    /// `None` if these counts were seen, or there are no profiles.
    pub(super) fn nearest(&mut self, bag: &Bag) -> Option<(&'a Profile, f64)> {
        if self.profiles.is_empty() {
            return None;
        }
        write_counts(bag, &mut self.counts);
        if self.known.contains(&self.counts[..]) {
            return None;
        }
        let own_size = size(&self.counts, &self.weights);
        let distances = self
            .profiles
            .iter()
            .zip(&self.sizes)
            .map(|(profile, size)| {
                let shared = profile.counts.iter().map(|&(event, count)| {
                    self.weights[event as usize] * f64::from(count.min(bag.count(event)))
                });
                let shared: f64 = shared.sum();
                (profile, 100.0 * (1.0 - shared / (own_size + size - shared)))
            });
        distances.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The count that adds most to the distance from `profile`.
    pub(super) fn explain(&self, bag: &Bag, profile: &Profile) -> Option<OddCount> {
        let is_listed = |event| profile.counts.iter().any(|&(listed, _)| listed == event);
        let unlisted = bag.present.iter().filter(|&&event| !is_listed(event));
        let events = (profile.counts.iter().copied()).chain(unlisted.map(|&event| (event, 0)));
        let gap = |&(event, expected): &(Symbol, u32)| {
            self.weights[event as usize] * f64::from(bag.count(event).abs_diff(expected))
        };
        let (event, expected) = events.max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        Some(OddCount {
            event: Some(event),
            count: bag.count(event),
            expected,
            beside: None,
        })
    }
}

fn size(counts: &[(Symbol, u32)], weights: &[f64]) -> f64 {
    let weighted = |&(event, count): &(Symbol, u32)| weights[event as usize] * f64::from(count);
    counts.iter().map(weighted).sum()
}
