//! The search of a machine's runs, beside an automaton that watches their steps.

use crate::error::{Result, ensure, ensure_limit};
use crate::machine::{AccessWords, Kind, Machine, NO_OUTPUT, State};
use crate::monitor::Progress;
use crate::word::{Symbol, Word};

/// A bound on the pairs of states that are searched, and so on memory.
const MOST_PAIRS: usize = 10_000_000;

impl Machine {
    /// A shortest run that leaves the watcher in a state that `is_wanted`. The watcher begins in
    /// `start`, and `follow` gives its state after a step.
    pub(super) fn first_run(
        &self,
        start: State,
        follow: impl Fn(State, [Symbol; 2]) -> State,
        is_wanted: impl Fn(State) -> bool,
        progress: &Progress,
    ) -> Result<Option<Word>> {
        let missing = self.outputs.symbol(NO_OUTPUT);
        let follow = &follow;
        let steps = |(state, watcher)| {
            self.inputs.symbols().filter_map(move |input| {
                let output = self.step_output(state, input);
                let pair = (self.next(state, input), follow(watcher, [input, output]));
                (Some(output) != missing).then_some((input, pair))
            })
        };
        let mut count = 0;
        let (access, end) = AccessWords::search((self.start, start), steps, |(state, watcher)| {
            count += 1;
            let ends_run = self.kind != Kind::Dfa || self.state_output(state) == 1;
            (ends_run && is_wanted(watcher)) || count > MOST_PAIRS || progress.should_stop()
        });
        progress.check()?;
        ensure_limit!(
            count <= MOST_PAIRS,
            "the search passes the limit of {MOST_PAIRS} pairs of states"
        );
        Ok(end.map(|end| access.word(end)))
    }

    /// A shortest run of this machine that is no run of `other`. Symbols are matched by name.
    pub(crate) fn run_outside(&self, other: &Self, progress: &Progress) -> Result<Option<Word>> {
        let is_dfa = self.kind == Kind::Dfa;
        ensure!(
            is_dfa == (other.kind == Kind::Dfa),
            "a {} cannot be within a {}",
            self.kind,
            other.kind
        );
        let are_moore = self.kind == Kind::Moore && other.kind == Kind::Moore;
        if are_moore && self.answer(&[]) != other.answer(&[]) {
            return Ok(Some(Word::new()));
        }
        let [inputs, outputs] = [
            (&self.inputs, &other.inputs),
            (&self.outputs, &other.outputs),
        ]
        .map(|(ours, theirs)| Vec::from_iter(ours.names().iter().map(|n| theirs.symbol(n))));
        let lost = other.states as State;
        let follow = |state, [input, output]: [Symbol; 2]| {
            let agrees = |&input: &Symbol| {
                is_dfa || outputs[output as usize] == Some(other.step_output(state, input))
            };
            let input = inputs[input as usize].filter(|_| state != lost);
            let input = input.filter(agrees);
            input.map_or(lost, |input| other.next(state, input))
        };
        let is_outside = |state| state == lost || (is_dfa && other.state_output(state) == 0);
        self.first_run(other.start, follow, is_outside, progress)
    }
}
