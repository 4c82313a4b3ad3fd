//! Words that cover a machine: a random path to a transition, the transition, and a suffix that
//! tells its target from another state.
//!
//! Words drawn by their label alone miss most transitions of a large machine, and seldom go on in
//! a way that would show a wrong one.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::separators::Separators;
use super::{Machine, State};
use crate::error::{Result, ensure};
use crate::random::Rng;
use crate::word::{Symbol, Word};

/// All the transitions from one state to another.
struct MergedEdge {
    source: State,
    inputs: Vec<Symbol>,
}

/// Draws words that each test one transition of a machine.
pub(crate) struct Coverage<'a> {
    machine: &'a Machine,
    pub(crate) separators: Separators<'a>,
    /// The length of the shortest word to each state. These ascend, as states are breadth-first.
    depths: Vec<usize>,
    /// All edges, in order of their source.
    edges: Vec<MergedEdge>,
    /// For each state, the edges that end in it, in order of their source.
    incoming: Vec<Vec<usize>>,
}

impl<'a> Coverage<'a> {
    /// `machine` must be numbered as [`Machine::minimised`] does it.
    pub(crate) fn new(machine: &'a Machine) -> Result<Self> {
        ensure!(!machine.inputs.is_empty(), "the alphabet is empty");
        let mut depths = vec![0];
        let mut edges = Vec::<MergedEdge>::new();
        let mut incoming = vec![Vec::<usize>::new(); machine.states];
        for (source, input, target) in machine.transitions() {
            if target as usize == depths.len() {
                depths.push(depths[source as usize] + 1);
            }
            let into = &mut incoming[target as usize];
            match into.last().filter(|&&last| edges[last].source == source) {
                Some(&last) => edges[last].inputs.push(input),
                None => {
                    into.push(edges.len());
                    let inputs = vec![input];
                    edges.push(MergedEdge { source, inputs });
                }
            }
        }
        assert_eq!(depths.len(), machine.states, "it is numbered breadth-first");
        Ok(Self {
            separators: Separators::new(machine),
            machine,
            depths,
            edges,
            incoming,
        })
    }

    /// A length that has room for any transition and any suffix.
    pub(crate) fn length_needed(&self) -> usize {
        self.depths[self.depths.len() - 1] + 1 + self.separators.longest()
    }

    /// A word through a random transition. Half of the time, parallel ones count as one.
    pub(crate) fn word(&self, lengths: &RangeInclusive<usize>, rng: &mut Rng) -> Word {
        let reachable = self.depths.partition_point(|depth| depth < lengths.end()) as State;
        if reachable == 0 {
            return Word::new();
        }
        let (source, input) = if rng.random() {
            let input = rng.random_range(self.machine.inputs.symbols());
            (rng.random_range(0..reachable), input)
        } else {
            let count = self.edges.partition_point(|edge| edge.source < reachable);
            self.edges[rng.random_range(0..count)].pick(rng)
        };
        self.through(source, input, lengths, rng)
    }

    /// A word within `lengths` that takes this transition, if one so short can.
    pub(crate) fn through(
        &self,
        source: State,
        input: Symbol,
        lengths: &RangeInclusive<usize>,
        rng: &mut Rng,
    ) -> Word {
        let suffix = self.suffix(source, input, rng);
        let prefix_length = |total: &usize| {
            total
                .saturating_sub(1 + suffix.len())
                .max(self.depths[source as usize])
        };
        let length =
            rng.random_range(prefix_length(lengths.start())..=prefix_length(lengths.end()));
        let mut word = self.path_to(source, length, rng);
        word.push(input);
        word.extend(suffix);
        let padding = || rng.random_range(self.machine.inputs.symbols());
        word.resize_with(word.len().clamp(*lengths.start(), *lengths.end()), padding);
        word
    }

    /// A suffix that tells the transition's target from a state that a model might enter instead.
    /// A model that errs tends to stay where it was, or to go where another symbol leads.
    fn suffix(&self, source: State, input: Symbol, rng: &mut Rng) -> Word {
        let machine = self.machine;
        let target = machine.next(source, input);
        let other_state = match rng.random_range(0..4) {
            0 => source,
            1 => machine.next(source, rng.random_range(machine.inputs.symbols())),
            _ => target,
        };
        let other_state = if other_state == target {
            rng.random_range(machine.states())
        } else {
            other_state
        };
        self.separators
            .between(target, other_state, rng)
            .unwrap_or_default()
    }

    /// A random word that leads to `state`, found by walking backwards. It is shorter than `length`
    /// only if the walk comes to the start state and cannot go on.
    fn path_to(&self, mut state: State, length: usize, rng: &mut Rng) -> Word {
        let mut word = Word::with_capacity(length + 1 + self.separators.longest());
        for left in (0..length).rev() {
            let edges = &self.incoming[state as usize];
            let is_near = |&edge: &usize| self.depths[self.edges[edge].source as usize] <= left;
            let Some(&edge) = edges[..edges.partition_point(is_near)].choose(rng) else {
                break;
            };
            let (source, input) = self.edges[edge].pick(rng);
            word.push(input);
            state = source;
        }
        word.reverse();
        word
    }
}

impl MergedEdge {
    /// The source and input of one of its transitions, at random.
    fn pick(&self, rng: &mut Rng) -> (State, Symbol) {
        let input = self.inputs.choose(rng).expect("an edge has a transition");
        (self.source, *input)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::{any_machine, seeded};
    use crate::random::stream;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn words_keep_to_their_lengths(
            machine in any_machine(12),
            shortest in 0..6usize,
            more in 0..6usize,
        ) {
            let machine = machine.minimised();
            let lengths = shortest..=shortest + more;
            let mut rng = stream(0, "");
            let coverage = Coverage::new(&machine).unwrap();
            for _ in 0..50 {
                prop_assert!(lengths.contains(&coverage.word(&lengths, &mut rng).len()));
            }
        }

        #[test]
        fn words_of_the_needed_length_show_any_one_wrong_transition(
            machine in any_machine(12),
            edge: usize,
            target: usize,
        ) {
            let machine = machine.minimised();
            let mut rng = stream(0, "");
            let mut faulty = machine.clone();
            let edge = edge % machine.next.len();
            faulty.next[edge] = (target % machine.states) as State;
            let coverage = Coverage::new(&machine).unwrap();
            let (source, input, _) = machine.transitions().nth(edge).unwrap();
            let mut words = (0..500).map(|_| {
                coverage.through(source, input, &(0..=coverage.length_needed()), &mut rng)
            });
            prop_assert_eq!(
                words.any(|word| machine.label(&word) != faulty.label(&word)),
                faulty != machine
            );
        }
    }
}
