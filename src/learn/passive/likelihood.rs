//! The likelihood score of a merge: a Bayes factor, with a Dirichlet prior on each state's events.

use std::f64::consts::LN_2;

use super::partial::PartialMachine;
use crate::word::Symbol;

/// The prior is as strong as this many visits.
const CONCENTRATION: f64 = 3.0;
/// Evidence of so many nats is beyond doubt, and no more is looked for.
const CERTAIN: f64 = 20.0;
/// A branch is followed to this depth, or to `DEEPEST` while it has `MANY_VISITS`.
const DEPTH: usize = 3;
const DEEPEST: usize = 64;
const MANY_VISITS: u32 = 16;
/// No branch is followed that has less than one in so many of the blue node's visits.
const THINNEST: u32 = 64;
/// Up to this many factors are multiplied out, which is quicker than the gamma function.
const FEW: u32 = 12;

/// What the counts say of merging two nodes, as logarithms of Bayes factors.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    /// For the two being different states. Each two nodes below them may differ too, with even
    /// odds, so that a tree of nodes that agree cannot outvote one that does not.
    pub(super) difference: f64,
    /// For the whole tree below the blue node having come from the red one.
    pub(super) fit: f64,
}

pub(super) struct Likelihood {
    /// The prior's visits for each event, and last for the end of a session.
    prior: Vec<f64>,
    /// A greater difference forbids a merge.
    pub(super) threshold: f64,
}

impl Likelihood {
    /// By Markov's inequality, two nodes of one state are kept apart with a chance of at most
    /// `significance`, if the prior is right.
    pub(super) fn new(sessions: &[&[Symbol]], width: usize, significance: f64) -> Self {
        let mut counts = vec![0_usize; width];
        for &event in sessions.iter().copied().flatten() {
            counts[event as usize] += 1;
        }
        counts.push(sessions.len());
        let total = counts.iter().sum::<usize>() as f64;
        let prior = counts
            .iter()
            .map(|&count| CONCENTRATION * count as f64 / total);
        Self {
            prior: prior.collect(),
            threshold: -significance.ln(),
        }
    }

    pub(super) fn weigh(&self, tree: &PartialMachine, red: u32, blue: u32) -> Weight {
        self.weigh_below(tree, (red, blue), 0, tree.visits(blue) / THINNEST)
    }

    fn weigh_below(
        &self,
        tree: &PartialMachine,
        (one, other): (u32, u32),
        depth: usize,
        fewest: u32,
    ) -> Weight {
        let (here, degree) = self.difference(tree, one, other);
        let mut weight = Weight {
            difference: here,
            fit: -here,
        };
        // No branch takes more than ln 2 from the difference.
        let enough = if depth == 0 { self.threshold } else { CERTAIN } + degree * LN_2;
        let fewest_here = match depth {
            ..DEPTH => fewest,
            DEPTH..DEEPEST => fewest.max(MANY_VISITS),
            _ => u32::MAX,
        };
        for edge in tree.edges_of(other) {
            if weight.difference > enough {
                break;
            }
            if edge.count() >= fewest_here
                && let Some(known) = tree.edge(one, edge.input)
            {
                let pair = (tree.find(known.target), edge.target);
                let below = self.weigh_below(tree, pair, depth + 1, fewest);
                weight.fit += below.fit;
                weight.difference += at_even_odds(below.difference);
            }
        }
        weight
    }

    /// The evidence that the next events of the two nodes have different distributions, and how
    /// many edges `other` has.
    fn difference(&self, tree: &PartialMachine, one: u32, other: u32) -> (f64, f64) {
        let mut ratio = Ratio::ONE;
        let seen = f64::from(tree.visits(one));
        ratio.rise(CONCENTRATION + seen, CONCENTRATION, tree.visits(other));
        let end = self.prior[self.prior.len() - 1];
        ratio.rise(end, end + f64::from(tree.ends(one)), tree.ends(other));
        let mut degree = 0.0;
        for edge in tree.edges_of(other) {
            let prior = self.prior[edge.input as usize];
            let known = tree.edge(one, edge.input).map_or(0, |known| known.count());
            ratio.rise(prior, prior + f64::from(known), edge.count());
            degree += 1.0;
        }
        (ratio.ln(), degree)
    }
}

/// The logarithm of the mean of 1 and `e` to the `evidence`.
fn at_even_odds(evidence: f64) -> f64 {
    evidence.max(0.0) + (1.0 + (-evidence.abs()).exp()).ln() - LN_2
}

/// A positive number that may lie far outside the range of `f64`.
struct Ratio {
    factor: f64,
    exponent: f64,
}

impl Ratio {
    const ONE: Self = Self {
        factor: 1.0,
        exponent: 0.0,
    };

    /// Multiplies by `(above + i) / (below + i)` for each `i` below `count`.
    fn rise(&mut self, above: f64, below: f64, count: u32) {
        let first = count.min(FEW);
        let (mut numerator, mut denominator) = (1.0, 1.0);
        for step in (0..first).map(f64::from) {
            numerator *= above + step;
            denominator *= below + step;
        }
        self.factor *= numerator / denominator;
        if !(1e-100..1e100).contains(&self.factor) {
            self.exponent += self.factor.ln();
            self.factor = 1.0;
        }
        if count > first {
            let rest = |start: f64| {
                stirling(start + f64::from(count)) - stirling(start + f64::from(first))
            };
            self.exponent += rest(above) - rest(below);
        }
    }

    fn ln(&self) -> f64 {
        self.exponent + self.factor.ln()
    }
}

/// The logarithm of the gamma function, less a constant, for arguments of `FEW` or more.
fn stirling(x: f64) -> f64 {
    (x - 0.5) * x.ln() - x + 1.0 / (12.0 * x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_of_rising_factorials_equals_its_product() {
        for (above, below, count) in [(0.001, 5e6, 3), (2.5, 0.3, 13), (7e4, 1e-6, 5000)] {
            let mut ratio = Ratio::ONE;
            ratio.rise(above, below, count);
            let terms = (0..count).map(|i| ((above + f64::from(i)) / (below + f64::from(i))).ln());
            assert!((ratio.ln() - terms.sum::<f64>()).abs() < 1e-5);
        }
    }
}
