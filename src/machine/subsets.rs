//! The DFA of a nondeterministic acceptor, by the subset construction.

use rustc_hash::FxHashMap;

use super::{Machine, State};
use crate::error::{Result, ensure};
use crate::word::{Alphabet, Symbol};

const MOST_STATES: usize = 1_000_000;
/// A bound on the members of all sets that are formed, and so on time and memory.
const MOST_WORK: usize = 100_000_000;

pub(super) struct Nfa {
    pub(super) inputs: Alphabet,
    pub(super) labels: Vec<Symbol>,
    /// For each state, its moves. `None` reads nothing, and comes first.
    pub(super) moves: Vec<Vec<(Option<Symbol>, State)>>,
}

impl Nfa {
    pub(super) fn determinised(self, starts: &[State]) -> Result<Machine> {
        let mut is_member = vec![false; self.labels.len()];
        let mut sets = vec![self.closure(starts.to_vec(), &mut is_member)];
        let mut numbers = FxHashMap::from_iter([(sets[0].clone(), 0)]);
        let (mut next, mut labels, mut work) = (Vec::new(), Vec::new(), 0);
        while let Some(set) = sets.get_mut(labels.len()).map(std::mem::take) {
            labels.push(
                set.iter()
                    .map(|&state| self.labels[state as usize])
                    .max()
                    .unwrap_or(0),
            );
            let mut targets = vec![Vec::new(); self.inputs.len()];
            for &(input, target) in set.iter().flat_map(|&state| &self.moves[state as usize]) {
                input.inspect(|&input| targets[input as usize].push(target));
                work += 1;
            }
            for targets in targets {
                let set = self.closure(targets, &mut is_member);
                work += set.len() + 2;
                next.push(*numbers.entry(set).or_insert_with_key(|set| {
                    sets.push(set.clone());
                    sets.len() as State - 1
                }));
            }
            ensure!(
                sets.len() <= MOST_STATES && work <= MOST_WORK,
                "this acceptor is nondeterministic, and its DFA passes the limit of {MOST_STATES} states or {MOST_WORK} steps"
            );
        }
        Ok(Machine::dfa(self.inputs, next, labels))
    }

    /// `open` and all that it reaches by reading nothing, in order. `is_member` is left all false.
    fn closure(&self, mut open: Vec<State>, is_member: &mut [bool]) -> Vec<State> {
        let mut set = Vec::new();
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut is_member[state as usize], true) {
                set.push(state);
                let silent = self.moves[state as usize]
                    .iter()
                    .take_while(|(input, _)| input.is_none());
                open.extend(silent.map(|&(_, target)| target));
            }
        }
        set.iter()
            .for_each(|&state| is_member[state as usize] = false);
        set.sort_unstable();
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use crate::machine::testing::seeded;
    use crate::machine::{Draft, Kind};
    use crate::word::Alphabet;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn the_dfa_accepts_what_some_path_does(edges in prop::collection::vec((0..4u32, 0..3u32, 0..4u32), 0..10), second in 0..4u32) {
            let mut draft = Draft::new(Kind::Dfa, Alphabet::binary());
            for state in 0..4 {
                draft.add_state(&state.to_string(), Some(if state == 3 { "1" } else { "0" })).unwrap();
            }
            for &(from, input, to) in &edges {
                match input {
                    2 => draft.add_empty_edge(from, to).unwrap(),
                    _ => draft.add_edge(from, &input.to_string(), to, None).unwrap(),
                }
            }
            let machine = draft.finish(&[0, second]).unwrap().machine;
            let after = |set: &BTreeSet<u32>, symbol| edges.iter().filter(|edge| edge.1 == symbol && set.contains(&edge.0)).map(|edge| edge.2).collect();
            let close = |set| (0..4).fold(set, |set: BTreeSet<u32>, _| &set | &after(&set, 2));
            for word in machine.alphabet().words().take(63) {
                let reached = word.iter().fold(close([0, second].into()), |set, &symbol| close(after(&set, symbol)));
                prop_assert_eq!(machine.label(&word) == 1, reached.contains(&3));
            }
        }
    }
}
