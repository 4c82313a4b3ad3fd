//! The conformance suite of a machine for a bound on the states, by the method of harmonised state
//! identifiers (Luo, Petrenko and Bochmann, 1994). Its tests are made only as they are taken.

use super::identifiers::Identifiers;
use crate::error::Result;
use crate::machine::{Kind, Machine, State};
use crate::monitor::Progress;
use crate::word::Word;

pub(super) const LARGEST_BATCH: usize = 1024;

/// The sizes of the batches in which tests are run. They double, so that a slow program fails early.
pub(super) fn batch_sizes() -> impl Iterator<Item = usize> {
    std::iter::successors(Some(16), |size| Some(LARGEST_BATCH.min(2 * size)))
}

/// The most states that a program is taken to have.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Bound {
    States(usize),
    /// So many more than the machine has.
    Extra(usize),
}

impl Bound {
    /// How many more that is than `states`, if it is no fewer.
    pub(crate) fn extra_states(self, states: usize) -> Option<usize> {
        match self {
            Self::States(bound) => bound.checked_sub(states),
            Self::Extra(extra) => Some(extra),
        }
    }
}

pub(crate) struct Suite {
    /// The minimal machine.
    pub(crate) machine: Machine,
    identifiers: Identifiers,
    /// A shortest word to each state.
    access: Vec<Word>,
    /// The words of one more symbol that are not among those.
    fringe: Vec<Word>,
}

impl Suite {
    /// If a test `sees_traces`, it shows a Mealy machine's output after every input.
    pub(crate) fn new(machine: &Machine, sees_traces: bool, progress: &Progress) -> Result<Self> {
        let machine = machine.minimised();
        let sees_traces = sees_traces && machine.kind() == Kind::Mealy;
        let identifiers = Identifiers::new(&machine, sees_traces, progress)?;
        let table = machine.access_words();
        let access = Vec::from_iter(machine.states().map(|state| table.word(state)));
        let fringe = machine
            .transitions()
            .filter(|&(from, input, to)| table.origin(to) != Some((from, input)))
            .map(|(from, input, _)| [&access[from as usize][..], &[input]].concat())
            .collect();
        Ok(Self {
            machine,
            identifiers,
            access,
            fringe,
        })
    }

    pub(crate) fn identifier(&self, state: State, rank: usize) -> Option<&Word> {
        self.identifiers.of(state).nth(rank)
    }

    /// The tests that show that each state is there, and differs from all others.
    pub(crate) fn state_tests(&self) -> impl Iterator<Item = Word> {
        let tests = self.access.iter().cloned();
        tests
            .flat_map(|stem| self.identified(stem))
            .filter(|word| self.machine.has_output_on(word))
    }

    /// The tests that expose any program that differs from the machine and has at most `extra`
    /// more states. Those for fewer come first.
    pub(crate) fn tests(&self, extra: usize) -> impl Iterator<Item = Word> {
        let middles = self.machine.alphabet().words();
        let stems = middles
            .take_while(move |middle| middle.len() <= extra)
            .flat_map(|middle| (self.fringe.iter()).map(move |word| [&word[..], &middle].concat()));
        self.state_tests()
            .chain(stems.flat_map(|stem| self.identified(stem)))
    }

    fn identified(&self, stem: Word) -> impl Iterator<Item = Word> {
        let suffixes = self.identifiers.of(self.end_of(&stem));
        suffixes.map(move |suffix| [&stem[..], suffix].concat())
    }

    fn end_of(&self, word: &Word) -> State {
        self.machine.walk(self.machine.start(), word)
    }

    /// How many [`Self::tests`] there are for 0 extra states, for 1 and so on, until that is more
    /// than a `usize` holds.
    pub(crate) fn sizes(&self) -> impl Iterator<Item = usize> {
        let machine = &self.machine;
        let each = Vec::from_iter(machine.states().map(|at| self.identifiers.of(at).count()));
        let mut stems = vec![0usize; each.len()];
        for word in &self.fringe {
            stems[self.end_of(word) as usize] += 1;
        }
        let layers = std::iter::successors(Some(stems), |stems| {
            let mut next = vec![0usize; stems.len()];
            for (from, _, to) in machine.transitions() {
                next[to as usize] = next[to as usize].checked_add(stems[from as usize])?;
            }
            Some(next)
        });
        // The start of a Mealy machine may have the empty suffix, which is no test there.
        let is_void = |word: &&Word| !machine.has_output_on(word);
        let void = self.identifiers.of(machine.start()).filter(is_void).count();
        let first = each.iter().sum::<usize>() - void;
        layers.scan(first, move |total, stems| {
            for (stems, &each) in stems.iter().zip(&each) {
                *total = total.checked_add(stems.checked_mul(each)?)?;
            }
            Some(*total)
        })
    }

    /// A length that none of [`Self::tests`] exceeds.
    pub(crate) fn longest(&self, extra: usize) -> usize {
        let suffixes = self.machine.states().flat_map(|at| self.identifiers.of(at));
        let stem = self.fringe.iter().map(Vec::len).fold(0, usize::max);
        stem + extra + suffixes.map(Vec::len).fold(0, usize::max)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::machine::testing::{any_machine, seeded};
    use crate::random::{Rng, stream};

    /// `machine` with `extra` copies of states, each of which is led to by the one before, and then
    /// with one output or one target changed. That is the fault which is hardest to find.
    fn mutant(machine: &Machine, extra: usize, rng: &mut Rng) -> Machine {
        let width = machine.alphabet().len();
        let is_mealy = machine.kind() == Kind::Mealy;
        let mut next = Vec::from_iter(machine.transitions().map(|(.., to)| to));
        let mut emit = Vec::from_iter(machine.transitions().filter_map(|(from, input, _)| {
            if is_mealy {
                return Some(machine.step_output(from, input));
            }
            (input == 0).then(|| machine.state_output(from))
        }));
        let outputs = if is_mealy { width } else { 1 };
        let mut last = rng.random_range(0..machine.state_count());
        for added in (machine.state_count()..).take(extra) {
            let way_in = last * width + rng.random_range(0..width);
            let model = next[way_in] as usize;
            next.extend_from_within(model * width..(model + 1) * width);
            emit.extend_from_within(model * outputs..(model + 1) * outputs);
            next[way_in] = added as State;
            last = added;
        }
        if rng.random() {
            emit[last * outputs + rng.random_range(0..outputs)] ^= 1;
        } else {
            let states = (machine.state_count() + extra) as State;
            next[last * width + rng.random_range(0..width)] = rng.random_range(0..states);
        }
        let (inputs, names) = (machine.alphabet().clone(), machine.outputs().clone());
        Machine::from_table(machine.kind(), inputs, names, next, emit)
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_suite_has_its_stated_size_and_catches_every_fault_within_its_bound(
            machine in any_machine(8),
            extra in 0..3usize,
            sees_traces: bool,
        ) {
            let suite = Suite::new(&machine, sees_traces, &Progress::silent()).unwrap();
            let tests = Vec::from_iter(suite.tests(extra));
            prop_assert_eq!(Some(tests.len()), suite.sizes().nth(extra));
            prop_assert!(tests.iter().all(|word| word.len() <= suite.longest(extra)));
            let rng = &mut stream(0, "mutants");
            for _ in 0..30 {
                let mutant = mutant(&suite.machine, extra, rng);
                let is_caught = tests.iter().any(|word| match sees_traces {
                    true => mutant.answer(word) != machine.answer(word),
                    false => mutant.label(word) != machine.label(word),
                });
                prop_assert_eq!(is_caught, mutant.counterexample(&machine).unwrap().is_some());
            }
        }
    }

    #[test]
    fn sizes_end_where_they_can_no_longer_be_counted() {
        let machine = Machine::from_regex("(ab)*", None).unwrap();
        let suite = Suite::new(&machine, false, &Progress::silent()).unwrap();
        assert!(suite.sizes().last() > Some(usize::MAX / 4));
    }
}
