//! Mealy machines under a protocol: a DFA that accepts the input sequences that matter, and every
//! prefix of them.

use rustc_hash::FxHashSet;

use super::{BreadthFirst, Kind, Machine, NO_OUTPUT, OUTSIDE, State};
use crate::error::{Result, ensure};
use crate::word::{Alphabet, Symbol};

impl Machine {
    /// The machine that agrees with this one inside `protocol`, and says [`OUTSIDE`] beyond it.
    ///
    /// Certificates refer to its states, so their numbering is fixed: breadth-first, in the order
    /// of this machine's alphabet.
    pub(crate) fn within(&self, protocol: &Machine) -> Result<Self> {
        ensure!(
            self.kind == Kind::Mealy,
            "this is a {}, and a controller is a Mealy machine",
            self.kind
        );
        ensure!(self.outside.is_none(), "the output {OUTSIDE} is reserved");
        let protocol = protocol.reordered(&self.inputs)?;
        let mut outputs = self.outputs.clone();
        let outside = outputs.intern(OUTSIDE)?;
        // A state is a pair of this machine's and the protocol's, or `None` beyond the protocol.
        let mut search = BreadthFirst::new(Some((self.start, protocol.start)));
        let mut next = Vec::new();
        let mut emit = Vec::new();
        while let Some(pair) = search.pop() {
            for input in self.inputs.symbols() {
                let allowed = pair.filter(|&(_, stage)| protocol.step_output(stage, input) == 1);
                let target = allowed
                    .map(|(state, stage)| (self.next(state, input), protocol.next(stage, input)));
                emit.push(allowed.map_or(outside, |(state, _)| self.step_output(state, input)));
                next.push(search.number(target));
            }
        }
        Ok(Self::from_table(
            Kind::Mealy,
            self.inputs.clone(),
            outputs,
            next,
            emit,
        ))
    }

    /// The minimal machine that has no output beyond `protocol` or where this one says [`OUTSIDE`],
    /// nor at any time after.
    pub(crate) fn idle_outside(&self, protocol: &Machine) -> Result<Self> {
        let protocol = protocol.reordered(&self.inputs)?;
        let mut outputs = Alphabet::new([NO_OUTPUT])?;
        let mut search = BreadthFirst::new(Some((self.start, protocol.start)));
        let mut next = Vec::new();
        let mut emit = Vec::new();
        while let Some(pair) = search.pop() {
            for input in self.inputs.symbols() {
                let allowed = pair.filter(|&(_, stage)| protocol.step_output(stage, input) == 1);
                let output = allowed.and_then(|(state, _)| self.claim(state, input));
                let target = (output.and(allowed))
                    .map(|(state, stage)| (self.next(state, input), protocol.next(stage, input)));
                emit.push(outputs.intern(output.map_or(NO_OUTPUT, |it| self.outputs.name(it)))?);
                next.push(search.number(target));
            }
        }
        Ok(Self::from_table(Kind::Mealy, self.inputs.clone(), outputs, next, emit).minimised())
    }

    /// Whether this protocol allows all that `other` does.
    pub(crate) fn covers(&self, other: &Machine) -> Result<bool> {
        let other = other.reordered(&self.inputs)?;
        let mut open = vec![(self.start, other.start)];
        let mut seen = FxHashSet::from_iter(open.clone());
        while let Some((ours, theirs)) = open.pop() {
            for input in self.inputs.symbols() {
                if other.step_output(theirs, input) != 1 {
                    continue;
                }
                if self.step_output(ours, input) == 0 {
                    return Ok(false);
                }
                let pair = (self.next(ours, input), other.next(theirs, input));
                if seen.insert(pair) {
                    open.push(pair);
                }
            }
        }
        Ok(true)
    }

    /// The output on a transition, unless it leaves the protocol.
    pub(crate) fn claim(&self, state: State, input: Symbol) -> Option<Symbol> {
        Some(self.step_output(state, input)).filter(|&output| Some(output) != self.outside)
    }

    /// The inputs that keep within the protocol.
    pub(crate) fn allowed(&self, state: State) -> impl Iterator<Item = Symbol> {
        self.inputs
            .symbols()
            .filter(move |&input| self.claim(state, input).is_some())
    }
}
