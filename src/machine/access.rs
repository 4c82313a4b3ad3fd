//! Access words: a shortest word to each state, from one breadth-first search.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Machine, State};
use crate::word::{Symbol, Word};

/// A shortest word to each state that a search met; of several, the first in the alphabet's order.
pub(crate) struct AccessWords<S = State> {
    /// The states that were met, nearest to the start first.
    reached: Vec<S>,
    /// The last step of each word. The empty word has none.
    origins: FxHashMap<S, Option<(S, Symbol)>>,
}

impl<S: Copy + Eq + Hash> AccessWords<S> {
    /// Follows `steps` from `start`. Also returns the nearest goal, at which the search ends.
    pub(crate) fn search<I: Iterator<Item = (Symbol, S)>>(
        start: S,
        steps: impl Fn(S) -> I,
        mut is_goal: impl FnMut(S) -> bool,
    ) -> (Self, Option<S>) {
        let mut table = Self {
            reached: vec![start],
            origins: FxHashMap::from_iter([(start, None)]),
        };
        let mut explored = 0;
        while let Some(&state) = table.reached.get(explored) {
            if is_goal(state) {
                return (table, Some(state));
            }
            for (input, target) in steps(state) {
                if let Entry::Vacant(entry) = table.origins.entry(target) {
                    entry.insert(Some((state, input)));
                    table.reached.push(target);
                }
            }
            explored += 1;
        }
        (table, None)
    }

    /// The states that have a word, nearest first.
    pub(crate) fn reached(&self) -> &[S] {
        &self.reached
    }

    /// The last step of the word to `state`, as source and input. The start has none.
    ///
    /// # Panics
    /// If `state` was not reached.
    pub(crate) fn origin(&self, state: S) -> Option<(S, Symbol)> {
        self.origins[&state]
    }

    /// # Panics
    /// If `state` was not reached.
    pub(crate) fn word(&self, state: S) -> Word {
        let steps = std::iter::successors(self.origin(state), |&(source, _)| self.origin(source));
        let mut word: Word = steps.map(|(_, input)| input).collect();
        word.reverse();
        word
    }
}

impl Machine {
    /// A shortest word to each state that can be reached within the protocol.
    pub(crate) fn access_words(&self) -> AccessWords {
        AccessWords::search(self.start, |state| self.steps(state), |_| false).0
    }

    /// A shortest word that leads from one state to another, within the protocol.
    pub(crate) fn shortest_path(&self, from: State, to: State) -> Option<Word> {
        let (table, goal) = AccessWords::search(from, |state| self.steps(state), |at| at == to);
        Some(table.word(goal?))
    }

    /// The inputs that `state` allows, each with its target.
    fn steps(&self, state: State) -> impl Iterator<Item = (Symbol, State)> {
        let inputs = self.allowed(state);
        inputs.map(move |input| (input, self.next(state, input)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::machine::testing::{any_machine, seeded};

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn each_state_gets_the_first_word_that_reaches_it(machine in any_machine(6)) {
            let access = machine.access_words();
            for state in machine.states() {
                let mut words = machine.inputs.words().take_while(|word| word.len() < 6);
                let first = words.find(|word| machine.walk(machine.start, word) == state);
                let listed = access.reached().contains(&state).then(|| access.word(state));
                prop_assert_eq!(&listed, &first);
                prop_assert_eq!(machine.shortest_path(machine.start, state), first);
            }
        }
    }
}
