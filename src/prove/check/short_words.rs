//! Running every word up to some length, which is what `unknown` can still promise.
//!
//! The words are run as nerode runs them, so this makes no allowance for other rounding.

use super::claim::start_output;
use crate::error::Result;
use crate::machine::{Machine, State};
use crate::monitor::Progress;
use crate::network::{Network, Point};
use crate::word::Word;

/// The most steps of the network, and the most multiplications that they may take in all.
const MAX_STEPS: usize = 1 << 19;
const MAX_WORK: usize = 1 << 32;
/// Only a machine that allows very few words gets this far.
const MAX_LENGTH: usize = 1000;
/// About this many successors are computed together.
const SUCCESSORS_AT_ONCE: usize = 256;

pub(crate) enum ShortWords {
    /// The network and the machine agree on every word of at most this length.
    RightTo(usize),
    /// They differ on this word, and on none that is shorter.
    Wrong(Word),
}

/// Runs every word of at most `max_length` symbols, or to the length that the budget reaches.
pub(crate) fn check(
    network: &Network,
    machine: &Machine,
    max_length: usize,
    progress: &Progress,
) -> Result<ShortWords> {
    let start = network.start();
    if start_output(machine).is_some_and(|claimed| start.output != claimed) {
        return Ok(ShortWords::Wrong(Word::new()));
    }
    let mut length = affordable_length(network, machine, max_length.min(MAX_LENGTH));
    progress.status(format_args!("running every word of up to {length} symbols"));
    let symbols = network.alphabet().len();
    let mut wrong = None;
    // Depth first, since the words of one length may not fit in memory.
    let mut stack: Vec<(Word, State, Point)> = vec![(Word::new(), machine.start(), start)];
    while !stack.is_empty() {
        let count = SUCCESSORS_AT_ONCE.div_ceil(symbols);
        let mut batch = stack.split_off(stack.len().saturating_sub(count));
        batch.retain(|(word, ..)| word.len() < length);
        let successors = network.successors_with(batch.iter().map(|entry| &entry.2), progress)?;
        for (index, point) in successors.into_iter().enumerate() {
            let (prefix, state, _) = &batch[index / symbols];
            let symbol = (index % symbols) as u32;
            let Some(claimed) = machine.claim(*state, symbol) else {
                continue;
            };
            let word = || [prefix, &[symbol][..]].concat();
            if point.output != claimed && prefix.len() < length {
                length = prefix.len();
                wrong = Some(word());
            } else if prefix.len() + 1 < length {
                stack.push((word(), machine.next(*state, symbol), point));
            }
        }
    }
    Ok(wrong.map_or(ShortWords::RightTo(length), ShortWords::Wrong))
}

/// The greatest length, up to `max_length`, to which all words can be run within the budget.
fn affordable_length(network: &Network, machine: &Machine, max_length: usize) -> usize {
    let shape = network.shape();
    let budget = MAX_STEPS
        .min(MAX_WORK / shape.step_cost())
        .max(shape.symbols);
    let mut words_at = vec![0; machine.state_count()];
    words_at[machine.start() as usize] = 1;
    let mut steps = 0;
    for length in 0..max_length {
        steps += shape.symbols * words_at.iter().sum::<usize>();
        if steps > budget {
            return length;
        }
        let mut longer = vec![0; words_at.len()];
        for state in machine.states() {
            for symbol in machine.allowed(state) {
                longer[machine.next(state, symbol) as usize] += words_at[state as usize];
            }
        }
        words_at = longer;
    }
    max_length
}
