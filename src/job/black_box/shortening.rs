//! The search for a shorter word that a black box gets, put to one of our own networks.

use crate::error::Result;
use crate::learn::active::{QueryBudget, shorten_fault};
use crate::machine::{Kind, Machine};
use crate::monitor::Progress;
use crate::network::Network;
use crate::oracle::{Function, Reply};
use crate::word::Word;

const BUDGET: QueryBudget = QueryBudget {
    words: 50_000,
    symbols: 1_000_000,
    longest: 2000,
};

/// The prover only deletes pieces of a counterexample; this also changes them. `machine` is in the
/// network's symbols. A controller's word is left as it is, since a change may leave its protocol.
pub(in crate::job) fn shortened(
    network: &Network,
    machine: &Machine,
    word: Word,
    seed: u64,
    progress: &Progress,
) -> Result<Word> {
    if network.protocol().is_some() || word.len() > BUDGET.longest {
        return Ok(word);
    }
    let ask = |words: &[&Word]| {
        let mut traces = vec![Vec::new(); words.len()];
        network.scan_with(words, progress, |index, read, runner, lane| {
            if read > 0 || words[index].is_empty() {
                traces[index].push(network.outputs().name(runner.output(lane)).to_owned());
            }
        })?;
        Ok(traces.into_iter().map(Reply::Trace).collect())
    };
    let inputs = network.alphabet().clone();
    let mut function = Function::new(ask, usize::MAX, 1, inputs, Some(Kind::Moore))?;
    let found = shorten_fault(&mut function, machine, word.clone(), BUDGET, seed, progress)?;
    let shorter = found.fault.filter(|fault| fault.word.len() < word.len());
    Ok(shorter.map_or(word, |fault| fault.word))
}
