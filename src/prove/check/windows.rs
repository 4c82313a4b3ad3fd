//! The check for a Transformer with a finite receptive field: run every reachable window of tokens
//! on intervals.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::claim::start_output;
use super::hidden::certain_output_of;
use super::interval::{Interval, Sum, drift};
use super::mixture::softmax_error;
use crate::error::{Error, ErrorKind};
use crate::machine::{Machine, State};
use crate::monitor::Progress;
use crate::network::Network;
use crate::network::transformer::step::{Arithmetic, Token, step};
use crate::word::{Symbol, Word};

const MAX_CONTEXTS: usize = 100_000;

/// Contexts are expanded a few at a time, since neighbours find mostly the same successors.
const CONTEXTS_AT_ONCE: usize = 32;

/// Why the check did not end in a proof.
pub(crate) enum Unsettled {
    /// The output at the end of this word is wrong, or too close to call.
    Doubt(Word),
    /// The method does not apply to this network.
    Unprovable(Error),
    /// The check could not be finished, as when it is interrupted.
    Failed(Error),
}

/// All that the future depends on: the machine's state, the tokens still in the receptive field,
/// and a controller's last action.
type Context = (State, Vec<Token>, Option<Symbol>);

/// Checks that the network gives the machine's output in every reachable window. It must have passed
/// `assumptions::check`.
pub(super) fn check(
    network: &Network,
    machine: &Machine,
    progress: &Progress,
) -> Result<(), Unsettled> {
    let shape = network.shape();
    let remembered = shape.layers * (shape.window - 1);
    let remember = |tokens: &[Token]| tokens[tokens.len().saturating_sub(remembered)..].to_vec();
    let mut cache = Vec::new();
    let first = certain_output_of(network, &step(network, &mut cache, Token::FIRST, &[]));
    if start_output(machine).is_some_and(|claimed| first != Some(claimed)) {
        return Err(Unsettled::Doubt(Word::new()));
    }

    let start: Context = (machine.start(), remember(&[Token::FIRST]), None);
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut frontier = vec![(start, cache, Word::new())];
    while !frontier.is_empty() {
        progress.status(format_args!("checking windows: {} found", seen.len()));
        let expand = |((state, tokens, action), cache, word): &(Context, Vec<Interval>, Word)| {
            let mut found = Vec::new();
            for symbol in machine.allowed(*state) {
                progress.check().map_err(Unsettled::Failed)?;
                let token = Token {
                    symbol: Some(symbol),
                    action: *action,
                };
                let output = machine.step_output(*state, symbol);
                let word = [word, &[symbol][..]].concat();
                let mut cache = cache.clone();
                let features = step(network, &mut cache, token, &[]);
                if certain_output_of(network, &features) != Some(output) {
                    return Err(Unsettled::Doubt(word));
                }
                let tokens = remember(&[tokens, &[token][..]].concat());
                let context = (
                    machine.next(*state, symbol),
                    tokens,
                    shape.controller.then_some(output),
                );
                if !seen.contains(&context) {
                    found.push((context, cache, word));
                }
            }
            Ok(found)
        };
        let count = frontier.len().min(CONTEXTS_AT_ONCE);
        let batch: Vec<_> = frontier.drain(..count).collect();
        for found in batch.par_iter().map(expand).collect::<Vec<_>>() {
            for (context, cache, word) in found? {
                if seen.insert(context.clone()) {
                    frontier.push((context, cache, word));
                }
            }
        }
        if seen.len() > MAX_CONTEXTS {
            let error = Error::new("this Transformer has too many reachable windows");
            return Err(Unsettled::Unprovable(error.of_kind(ErrorKind::Limit)));
        }
    }
    Ok(())
}

/// A result that may have overflowed. Every operation below passes it on, and no output is certain.
const UNKNOWN: Interval = Interval {
    low: f64::NAN,
    high: f64::NAN,
};

impl Arithmetic for Interval {
    fn of(value: f32) -> Self {
        Self::point(value)
    }

    fn add(self, other: Self) -> Self {
        Sum::of(self.plus(other)).rounded().unwrap_or(UNKNOWN)
    }

    fn mul(self, other: Self) -> Self {
        Sum::of(self.times(other)).rounded().unwrap_or(UNKNOWN)
    }

    fn relu(self) -> Self {
        self.clamped(0.0, f64::MAX)
    }

    fn inverse_root(self) -> Self {
        let exact = Self {
            low: self.high.sqrt().recip(),
            high: self.low.sqrt().recip(),
        };
        if self.low > 0.0 {
            exact.stretched(drift(2))
        } else {
            UNKNOWN
        }
    }

    fn weighted_sum(weights: &[f32], values: &[Self]) -> Self {
        Sum::dot(weights, values).rounded().unwrap_or(UNKNOWN)
    }

    fn sum_of_products(pairs: impl Iterator<Item = (Self, Self)>) -> Self {
        pairs
            .map(|(a, b)| Sum::of(a.times(b)))
            .reduce(Sum::plus)
            .and_then(Sum::rounded)
            .unwrap_or(UNKNOWN)
    }

    fn softmax(scores: &mut [Self]) {
        // Subtracting the largest score rounds once. This bounds that error for any two scores.
        let slack = drift(4) * scores.iter().map(|score| score.magnitude()).sum::<f64>();
        let before = scores.to_vec();
        for (index, weight) in scores.iter_mut().enumerate() {
            let others = before
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != index);
            let leads = others.map(|(_, other)| other.plus(weight.scaled(-1.0)).padded(slack));
            let total = leads.fold(Self::point(1), |total, lead| total.plus(lead.exp()));
            *weight = if slack.is_finite() {
                total.recip().stretched(softmax_error(before.len()))
            } else {
                UNKNOWN
            };
        }
    }
}
