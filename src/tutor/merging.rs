//! A controller from a few demonstrations, by state merging.

use crate::dataset::Example;
use crate::error::Result;
use crate::learn::PartialMachine;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::word::Alphabet;

/// A tutor has few states, so merging that needs more than these has made a wrong merge.
const MOST_MERGED_STATES: usize = 12;

/// `None` if merging finds no small machine.
pub(super) fn merge(
    examples: &[Example],
    inputs: &Alphabet,
    outputs: &Alphabet,
    progress: &Progress,
) -> Result<Option<Machine>> {
    let traces = examples
        .iter()
        .map(|example| (&example.inputs[..], &example.targets[1..]));
    PartialMachine::of_traces(inputs.len(), traces).merged(
        inputs,
        outputs,
        MOST_MERGED_STATES,
        progress,
    )
}
