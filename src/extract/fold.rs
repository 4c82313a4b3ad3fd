//! A small Mealy machine that agrees with a partial one: blue-fringe merging, best evidence first.

use std::collections::BTreeMap;

use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::word::{Alphabet, Symbol};

/// A Mealy machine that starts in state 0 and may lack any transition.
pub(crate) struct Partial {
    edges: Vec<BTreeMap<Symbol, (usize, Symbol)>>,
    /// The state into which each has been merged, or itself.
    parents: Vec<usize>,
    /// The states of the result so far.
    red: Vec<usize>,
}

/// What a trial merge did, so that it can be undone.
enum Change {
    Merged(usize),
    Added(usize, Symbol),
}

impl Partial {
    fn new(edges: Vec<BTreeMap<Symbol, (usize, Symbol)>>) -> Self {
        Self {
            parents: (0..edges.len()).collect(),
            edges,
            red: vec![0],
        }
    }

    /// The transitions of a minimised `machine` that keep within its protocol.
    pub(super) fn of_machine(machine: &Machine) -> Self {
        let edge = |state, input| {
            (
                input,
                (
                    machine.next(state, input) as usize,
                    machine.step_output(state, input),
                ),
            )
        };
        Self::new(
            machine
                .states()
                .map(|state| {
                    machine
                        .allowed(state)
                        .map(|input| edge(state, input))
                        .collect()
                })
                .collect(),
        )
    }

    /// The tree of `traces`: inputs, and one output for each. They must not contradict each other.
    pub(crate) fn of_traces<'a>(
        traces: impl Iterator<Item = (&'a [Symbol], &'a [Symbol])>,
    ) -> Self {
        let mut edges = vec![BTreeMap::new()];
        for (inputs, outputs) in traces {
            let mut state = 0;
            for (&input, &output) in inputs.iter().zip(outputs) {
                let fresh = edges.len();
                state = edges[state].entry(input).or_insert((fresh, output)).0;
                edges.resize(fresh.max(state + 1), BTreeMap::new());
            }
        }
        Self::new(edges)
    }

    /// `None` if that takes more than `most_states`. Unknown transitions are silent self-loops.
    pub(crate) fn fold(
        mut self,
        inputs: &Alphabet,
        outputs: &Alphabet,
        most_states: usize,
    ) -> Option<Machine> {
        loop {
            let targets = self.red.iter().flat_map(|&red| self.edges[red].values());
            let mut blue: Vec<usize> = targets.map(|&(target, _)| self.find(target)).collect();
            blue.retain(|state| !self.red.contains(state));
            blue.sort_unstable();
            blue.dedup();
            let mut best: Option<(usize, usize, usize)> = None;
            for &state in &blue {
                let scores = (0..self.red.len())
                    .rev()
                    .filter_map(|index| Some((self.try_merge(self.red[index], state)?, index)));
                let Some((score, index)) = scores.max_by_key(|&(score, _)| score) else {
                    self.red.push(state);
                    best = None;
                    break;
                };
                if best.is_none_or(|(most, _, _)| score > most) {
                    best = Some((score, self.red[index], state));
                }
            }
            match best {
                Some((_, red, state)) => drop(self.merge(red, state, &mut Vec::new())),
                None if blue.is_empty() => return Some(self.machine(inputs, outputs)),
                None if self.red.len() > most_states => return None,
                None => {}
            }
        }
    }

    fn find(&self, mut state: usize) -> usize {
        while self.parents[state] != state {
            state = self.parents[state];
        }
        state
    }

    /// The number of transitions that the merge would confirm, or `None` if one conflicts.
    fn try_merge(&mut self, red: usize, blue: usize) -> Option<usize> {
        let mut changes = Vec::new();
        let score = self.merge(red, blue, &mut changes);
        for change in changes {
            match change {
                Change::Merged(state) => self.parents[state] = state,
                Change::Added(state, input) => drop(self.edges[state].remove(&input)),
            }
        }
        score
    }

    fn merge(&mut self, red: usize, blue: usize, changes: &mut Vec<Change>) -> Option<usize> {
        let (mut pairs, mut score) = (vec![(red, blue)], 0);
        while let Some((one, other)) = pairs.pop() {
            let (one, other) = (self.find(one), self.find(other));
            let (kept, gone) = if self.red.contains(&other) {
                (other, one)
            } else {
                (one, other)
            };
            let Ok([into, from]) = self.edges.get_disjoint_mut([kept, gone]) else {
                continue;
            };
            self.parents[gone] = kept;
            changes.push(Change::Merged(gone));
            for (&input, &(target, output)) in from.iter() {
                match into.get(&input) {
                    Some(&(_, known)) if known != output => return None,
                    Some(&(known, _)) => {
                        pairs.push((known, target));
                        score += 1;
                    }
                    None => {
                        into.insert(input, (target, output));
                        changes.push(Change::Added(kept, input));
                    }
                }
            }
        }
        Some(score)
    }

    fn machine(&self, inputs: &Alphabet, outputs: &Alphabet) -> Machine {
        let mut outputs = outputs.clone();
        let silence = outputs.intern(NO_OUTPUT).expect("a valid symbol");
        let number = |state| {
            self.red
                .iter()
                .position(|&red| red == self.find(state))
                .expect("no blue is left") as State
        };
        let cell = |red: usize, input| {
            self.edges[red]
                .get(&input)
                .copied()
                .unwrap_or((red, silence))
        };
        let cells = self
            .red
            .iter()
            .flat_map(|&red| inputs.symbols().map(move |input| cell(red, input)));
        let (next, emit) = cells
            .map(|(target, output)| (number(target), output))
            .unzip();
        Machine::from_table(Kind::Mealy, inputs.clone(), outputs, next, emit).minimised()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::{random_machine, seeded};
    use crate::random::stream;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_result_agrees_with_every_trace(seed: u64, words in prop::collection::vec(prop::collection::vec(0..2u32, 0..9), 1..20)) {
            let bits = Alphabet::binary();
            let source = random_machine(Kind::Mealy, bits.clone(), bits.clone(), 5, &mut stream(seed, ""));
            let traces: Vec<Vec<_>> = words.iter().map(|word| source.trace(word).collect()).collect();
            let pairs = words.iter().zip(&traces).map(|(word, trace)| (&word[..], &trace[..]));
            let folded = Partial::of_traces(pairs).fold(&bits, &bits, 200).unwrap();
            for (word, trace) in words.iter().zip(&traces) {
                prop_assert_eq!(&folded.trace(word).collect::<Vec<_>>(), trace);
            }
        }

        #[test]
        fn folding_keeps_all_behaviour_within_a_protocol(seed: u64, states in 1..8usize) {
            let (bits, protocol) = (Alphabet::binary(), Machine::from_regex("(1|01)*0?", None).unwrap());
            let source = random_machine(Kind::Mealy, bits.clone(), bits.clone(), states, &mut stream(seed, ""));
            let confined = source.within(&protocol).unwrap().minimised();
            let folded = Partial::of_machine(&confined).fold(&bits, &bits, 200).unwrap();
            prop_assert_eq!(folded.within(&protocol).unwrap().counterexample(&confined).unwrap(), None);
        }
    }
}
