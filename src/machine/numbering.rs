//! Numbering values from 0, in the order in which they are first met.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::State;

/// A breadth-first search that numbers its states as they are first met.
///
/// [`Self::pop`] gives each state once, in the order of their numbers. So a caller that asks for
/// the [`Self::number`] of each successor of each state that it pops writes out a transition table,
/// row by row. Certificates and sweep records refer to these numbers, so the order must not change.
pub(crate) struct BreadthFirst<S, N = FxHashMap<S, State>> {
    numbers: N,
    /// The states that have a number and have not been popped.
    queue: VecDeque<S>,
    count: usize,
}

/// Where a [`BreadthFirst`] search keeps the numbers that it has given.
pub(crate) trait Numbers<S> {
    /// The number of `state`. If it has none yet, it gets the one that `assign` returns.
    fn get_or_assign(&mut self, state: S, assign: impl FnOnce(&S) -> State) -> State;
}

impl<S: Eq + Hash> Numbers<S> for FxHashMap<S, State> {
    fn get_or_assign(&mut self, state: S, assign: impl FnOnce(&S) -> State) -> State {
        *self.entry(state).or_insert_with_key(assign)
    }
}

impl<S: Clone + Eq + Hash> BreadthFirst<S> {
    /// A search in which `start` has the number 0.
    pub(crate) fn new(start: S) -> Self {
        Self::with_numbers(start, FxHashMap::default())
    }
}

impl<S: Clone, N: Numbers<S>> BreadthFirst<S, N> {
    /// Starts a search that keeps its numbers in `numbers`, an empty store, and not in a hash map.
    pub(super) fn with_numbers(start: S, numbers: N) -> Self {
        let mut search = Self {
            numbers,
            queue: VecDeque::new(),
            count: 0,
        };
        search.number(start);
        search
    }

    /// The number of `state`. A new state gets the next number, and joins the queue.
    pub(crate) fn number(&mut self, state: S) -> State {
        self.numbers.get_or_assign(state, |state| {
            self.queue.push_back(state.clone());
            self.count += 1;
            (self.count - 1) as State
        })
    }

    /// The next state to explore, or `None` if all that were met have been explored.
    pub(crate) fn pop(&mut self) -> Option<S> {
        self.queue.pop_front()
    }

    /// How many states have been met so far.
    pub(crate) fn state_count(&self) -> usize {
        self.count
    }
}

/// A number for each key, which equal keys share, and the count of distinct keys.
pub(crate) fn numbered<K: Eq + Hash>(keys: impl Iterator<Item = K>) -> (Vec<u32>, usize) {
    let mut numbers = FxHashMap::default();
    let number = |key| {
        let fresh = numbers.len() as u32;
        *numbers.entry(key).or_insert(fresh)
    };
    (keys.map(number).collect(), numbers.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_are_numbered_and_explored_in_the_order_first_met() {
        let mut search = BreadthFirst::new(1);
        let mut explored = Vec::new();
        let mut table = Vec::new();
        while let Some(value) = search.pop() {
            explored.push(value);
            table.push([3, 2].map(|factor| search.number(value * factor % 7)));
        }
        assert_eq!(explored, [1, 3, 2, 6, 4, 5]);
        assert_eq!(table, [[1, 2], [2, 3], [3, 4], [4, 5], [5, 0], [0, 1]]);
        assert_eq!(search.state_count(), 6);
    }

    #[test]
    fn equal_keys_share_a_number() {
        assert_eq!(numbered("abacb".chars()), (vec![0, 1, 0, 2, 1], 3));
    }
}
