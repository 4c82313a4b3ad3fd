//! Hopcroft's minimisation, and canonical numbering.

use super::numbering::Numbers;
use super::{BreadthFirst, Machine, State, numbered};

impl Machine {
    /// The smallest equivalent machine, its states numbered breadth-first in the alphabet's order.
    ///
    /// So DFAs of one language and alphabet minimise to the same table. Takes O(k n log n) time
    /// for n states and k symbols.
    ///
    /// ```
    /// let one = nerode::Machine::from_regex("a(ba)*", None)?;
    /// let other = nerode::Machine::from_regex("(ab)*a", None)?;
    /// assert_eq!(one.minimised(), other.minimised());
    /// # Ok::<(), nerode::Error>(())
    /// ```
    #[must_use]
    pub fn minimised(&self) -> Self {
        let numbers = BlockNumbers {
            block_of: self.equivalence_classes(),
            numbers: vec![UNNUMBERED; self.states],
        };
        let mut search = BreadthFirst::with_numbers(self.start, numbers);
        let mut next = Vec::new();
        let mut emit = Vec::new();
        while let Some(state) = search.pop() {
            emit.extend_from_slice(self.emissions(state));
            for input in self.inputs.symbols() {
                next.push(search.number(self.next(state, input)));
            }
        }
        Self::from_table(
            self.kind,
            self.inputs.clone(),
            self.outputs.clone(),
            next,
            emit,
        )
    }

    /// A block number for each state, shared by exactly the states that behave alike.
    fn equivalence_classes(&self) -> Vec<u32> {
        let (initial, _) = numbered(self.states().map(|state| self.emissions(state)));
        let mut partition = Partition::new(initial);
        let predecessors = Predecessors::new(self);
        // A split leaves the smaller half in a new block, so each block is a splitter just once.
        let mut splitter = 0;
        while splitter < partition.blocks.len() {
            let members = partition.members(splitter).to_vec();
            for input in 0..self.inputs.len() {
                for &target in &members {
                    for &source in predecessors.of(target as usize * self.inputs.len() + input) {
                        partition.mark(source);
                    }
                }
                partition.split_marked();
            }
            splitter += 1;
        }
        partition.block_of
    }
}

const UNNUMBERED: State = State::MAX;

/// One number for all the states of a block, so that only the first to be met is explored.
struct BlockNumbers {
    block_of: Vec<u32>,
    numbers: Vec<State>,
}

impl Numbers<State> for BlockNumbers {
    fn get_or_assign(&mut self, state: State, assign: impl FnOnce(&State) -> State) -> State {
        let number = &mut self.numbers[self.block_of[state as usize] as usize];
        if *number == UNNUMBERED {
            *number = assign(&state);
        }
        *number
    }
}

/// The transition table reversed: the states that lead to each target on each input.
pub(super) struct Predecessors {
    /// For each cell of the table, where its predecessors begin in `states`.
    starts: Vec<u32>,
    states: Vec<State>,
}

impl Predecessors {
    pub(super) fn new(machine: &Machine) -> Self {
        let cell = |target: State, input| target as usize * machine.inputs.len() + input as usize;
        let mut starts = vec![0u32; machine.next.len() + 1];
        for (_, input, target) in machine.transitions() {
            starts[cell(target, input)] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut states = vec![0; machine.next.len()];
        for (source, input, target) in machine.transitions() {
            let end = &mut starts[cell(target, input)];
            *end -= 1;
            states[*end as usize] = source;
        }
        Self { starts, states }
    }

    pub(super) fn of(&self, cell: usize) -> &[State] {
        &self.states[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}

/// States ordered so that each block is a range, with its marked states at the front.
struct Partition {
    order: Vec<State>,
    position_of: Vec<u32>,
    block_of: Vec<u32>,
    blocks: Vec<Block>,
    /// The blocks that have a marked state.
    touched: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Block {
    start: usize,
    end: usize,
    marked: usize,
}

impl Partition {
    fn new(block_of: Vec<u32>) -> Self {
        let mut order: Vec<State> = (0..block_of.len() as State).collect();
        order.sort_by_key(|&state| block_of[state as usize]);
        let mut position_of = vec![0; order.len()];
        for (position, &state) in order.iter().enumerate() {
            position_of[state as usize] = position as u32;
        }
        let mut end = 0;
        let blocks = order
            .chunk_by(|&a, &b| block_of[a as usize] == block_of[b as usize])
            .map(|members| {
                let start = end;
                end += members.len();
                Block {
                    start,
                    end,
                    marked: 0,
                }
            })
            .collect();
        Self {
            order,
            position_of,
            block_of,
            blocks,
            touched: Vec::new(),
        }
    }

    fn members(&self, block: usize) -> &[State] {
        &self.order[self.blocks[block].start..self.blocks[block].end]
    }

    /// A state has one successor per input, so it is never marked twice between splits.
    fn mark(&mut self, state: State) {
        let index = self.block_of[state as usize];
        let block = &mut self.blocks[index as usize];
        if block.marked == 0 {
            self.touched.push(index);
        }
        let from = self.position_of[state as usize];
        let to = block.start + block.marked;
        block.marked += 1;
        self.position_of[self.order[to] as usize] = from;
        self.position_of[state as usize] = to as u32;
        self.order.swap(from as usize, to);
    }

    /// Splits each block into its marked and unmarked states. The smaller part is the new block.
    fn split_marked(&mut self) {
        while let Some(index) = self.touched.pop() {
            let fresh = self.blocks.len() as u32;
            let block = &mut self.blocks[index as usize];
            let cut = block.start + std::mem::take(&mut block.marked);
            if cut == block.end {
                continue;
            }
            let (start, end) = if cut - block.start <= block.end - cut {
                (std::mem::replace(&mut block.start, cut), cut)
            } else {
                (cut, std::mem::replace(&mut block.end, cut))
            };
            for &state in &self.order[start..end] {
                self.block_of[state as usize] = fresh;
            }
            self.blocks.push(Block {
                start,
                end,
                marked: 0,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;

    use crate::machine::testing::{any_machine, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn keeps_behaviour_and_one_state_per_behaviour(machine in any_machine(6)) {
            let minimal = machine.minimised();
            let words: Vec<_> = machine
                .alphabet()
                .words()
                .take_while(|w| w.len() <= 6)
                .collect();
            let table = |m: &super::Machine, state| {
                words
                    .iter()
                    .map(|w| m.output_after(state, w))
                    .collect::<Vec<_>>()
            };
            prop_assert_eq!(table(&minimal, 0), table(&machine, machine.start()));
            let reached: HashSet<_> = words
                .iter()
                .map(|w| machine.walk(machine.start(), w))
                .collect();
            let distinct: HashSet<_> = reached
                .iter()
                .map(|&state| table(&machine, state))
                .collect();
            prop_assert_eq!(minimal.state_count(), distinct.len());
            prop_assert_eq!(minimal.minimised(), minimal);
        }
    }
}
