//! Random machines for property tests, and a monitor that interrupts.

use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::{Kind, Machine};
use crate::monitor::Monitor;
use crate::random::{Rng, stream};
use crate::word::Alphabet;

/// Says to stop from the question numbered `limit` on.
pub(crate) struct StopAt {
    limit: usize,
    pub(crate) asked: AtomicUsize,
}

impl StopAt {
    pub(crate) fn new(limit: usize) -> Self {
        let asked = AtomicUsize::new(0);
        Self { limit, asked }
    }
}

impl Monitor for StopAt {
    fn should_stop(&self) -> bool {
        self.asked.fetch_add(1, Ordering::Relaxed) >= self.limit
    }
}

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn random_machine(
    kind: Kind,
    inputs: Alphabet,
    outputs: Alphabet,
    states: usize,
    rng: &mut Rng,
) -> Machine {
    let mut draw = |count, below| {
        (0..count)
            .map(|_| rng.random_range(0..below as u32))
            .collect()
    };
    let cells = states * inputs.len();
    let next = draw(cells, states);
    let emit = draw(
        if kind == Kind::Mealy { cells } else { states },
        outputs.len(),
    );
    Machine::from_table(kind, inputs, outputs, next, emit)
}

/// A machine of any kind, over up to three symbols.
pub(crate) fn any_machine(most_states: usize) -> impl Strategy<Value = Machine> {
    let kinds = prop::sample::select(vec![Kind::Dfa, Kind::Moore, Kind::Mealy]);
    (kinds, 1..=3usize, 1..=most_states, any::<u64>()).prop_map(|(kind, symbols, states, seed)| {
        let inputs = Alphabet::new(&["a", "b", "c"][..symbols]).unwrap();
        random_machine(
            kind,
            inputs,
            Alphabet::binary(),
            states,
            &mut stream(seed, "machine"),
        )
    })
}

pub(super) fn any_dfa(most_states: usize) -> impl Strategy<Value = Machine> {
    any_machine(most_states).prop_filter("a DFA", |machine| machine.kind == Kind::Dfa)
}
