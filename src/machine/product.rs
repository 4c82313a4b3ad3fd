//! Two machines run side by side.

use super::{BreadthFirst, Kind, Machine, State};
use crate::word::{Alphabet, Symbol};

/// A bound on the product's transitions, and so on time and memory.
const MOST_TRANSITIONS: usize = 1_000_000;

/// The pairs of states to which one word leads in two machines.
pub(super) struct Product {
    /// The product machine. Its states are the pairs, and then a sink for those past the limit. Its
    /// output is 1 where the two machines' outputs differ.
    pub(super) machine: Machine,
    /// The pairs of states, nearest to the start first.
    pub(super) pairs: Vec<[State; 2]>,
    /// Whether no pair is past the limit.
    pub(super) is_whole: bool,
}

impl Product {
    /// The two must number their inputs and outputs alike, and be both Mealy machines or neither.
    pub(super) fn new(first: &Machine, second: &Machine) -> Self {
        let width = first.inputs.len();
        let most = (MOST_TRANSITIONS / width.max(1)).max(1);
        let mut search = BreadthFirst::new([first.start, second.start]);
        let mut pairs = Vec::new();
        let mut next = Vec::new();
        let mut emit = Vec::new();
        while pairs.len() < most
            && let Some([ours, theirs]) = search.pop()
        {
            pairs.push([ours, theirs]);
            let outputs = first.emissions(ours).iter().zip(second.emissions(theirs));
            emit.extend(outputs.map(|(ours, theirs)| Symbol::from(ours != theirs)));
            for input in first.inputs.symbols() {
                let target = search.number([first.next(ours, input), second.next(theirs, input)]);
                next.push(target.min(most as State));
            }
        }
        next.resize(next.len() + width, pairs.len() as State);
        emit.resize(emit.len() + first.emissions(first.start).len(), 0);
        let inputs = first.inputs.clone();
        Self {
            machine: Machine::from_table(first.kind, inputs, Alphabet::binary(), next, emit),
            is_whole: search.state_count() == pairs.len(),
            pairs,
        }
    }

    /// The numbers of the pairs.
    pub(super) fn numbers(&self) -> std::ops::Range<State> {
        0..self.pairs.len() as State
    }

    /// The inputs on which the pair's outputs differ, or `None` for its states' own outputs.
    pub(super) fn disagreements(&self, pair: State) -> impl Iterator<Item = Option<Symbol>> {
        let is_mealy = self.machine.kind == Kind::Mealy;
        let outputs = (0..).zip(self.machine.emissions(pair));
        outputs
            .filter(|&(_, &differs)| differs == 1)
            .map(move |(input, _)| is_mealy.then_some(input))
    }

    /// The pair to which each input leads.
    pub(super) fn targets(&self, pair: State) -> impl Iterator<Item = State> {
        let inputs = self.machine.inputs.symbols();
        inputs.map(move |input| self.machine.next(pair, input))
    }
}
