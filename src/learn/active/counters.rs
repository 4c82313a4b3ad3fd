//! Tests that find a counter, such as a lockout after ten bad logins: a short cycle is repeated
//! often, and then a transition is tested. Ten extra states are beyond any bounded suite.

use rustc_hash::FxHashSet;

use crate::machine::{AccessWords, Machine, State};
use crate::word::{Symbol, Word};

/// Counters are looked for up to this count, unless the user says otherwise.
pub(crate) const USUAL_COUNT: usize = 100;
const LONGEST_CYCLE: usize = 6;
/// The search for a way back gives up after this many states.
const NEARBY_STATES: usize = 200;

/// A test, folded up so that many take little memory.
pub(crate) struct Repeat {
    access: Word,
    cycle: Word,
    turns: usize,
    probe: Word,
}

impl Repeat {
    pub(crate) fn word(&self) -> Word {
        [
            &self.access[..],
            &self.cycle.repeat(self.turns),
            &self.probe,
        ]
        .concat()
    }
}

/// Which tests of counters are wanted.
#[derive(Clone, Copy)]
pub(crate) struct Counters {
    /// Each cycle is repeated once more than this.
    pub(crate) count_to: usize,
    pub(crate) most_tests: usize,
    /// No test has more symbols.
    pub(crate) longest: usize,
}

impl Counters {
    /// Those that are likeliest to fail come first. `identifier` gives a state's first, second and
    /// later suffix.
    pub(crate) fn tests<'a>(
        self,
        machine: &Machine,
        identifier: impl Fn(State, usize) -> Option<&'a Word>,
    ) -> Vec<Repeat> {
        let mut tests = Vec::new();
        if self.count_to == 0 || self.most_tests == 0 {
            return tests;
        }
        let access = machine.access_words();
        let groups = cycles(machine, access.reached(), self.most_tests);
        for rank in 0.. {
            let mut has_rank = false;
            for group in &groups {
                for (place, (state, cycle)) in in_turn(group, machine.alphabet().len()) {
                    let way_in = access.word(*state);
                    let room = self.longest.saturating_sub(way_in.len());
                    let repeat = |turns| machine.walk(*state, &cycle.repeat(turns));
                    let fitting = |probe: usize| {
                        (room.saturating_sub(probe) / cycle.len()).min(self.count_to + 1)
                    };
                    let end = repeat(fitting(1));
                    let input = probes(machine, end).nth(place).expect("one for each input");
                    let Some(suffix) = identifier(machine.next(end, input), rank) else {
                        continue;
                    };
                    has_rank = true;
                    let turns = fitting(1 + suffix.len());
                    if turns > 1 {
                        tests.push(Repeat {
                            access: way_in,
                            cycle: cycle.clone(),
                            turns,
                            probe: [&[input], &suffix[..]].concat(),
                        });
                    }
                    if tests.len() == self.most_tests {
                        return tests;
                    }
                }
            }
            if !has_rank {
                break;
            }
        }
        tests
    }
}

/// Each cycle with the place of each of its probes. Repeating one of three inputs costs three times
/// as much as repeating one input, so its turn comes a third as often.
fn in_turn(
    cycles: &[(State, Word)],
    probes: usize,
) -> impl Iterator<Item = (usize, &(State, Word))> {
    (1..=probes * LONGEST_CYCLE).flat_map(move |cost| {
        let due = cycles.iter().filter(move |it| cost % it.1.len() == 0);
        let placed = due.map(move |it| (cost / it.1.len() - 1, it));
        placed.filter(move |&(place, _)| place < probes)
    })
}

/// Every input. Those that leave `state` come first, since a lockout bars the way on.
fn probes(machine: &Machine, state: State) -> impl Iterator<Item = Symbol> {
    let those = move |stays| {
        let inputs = machine.alphabet().symbols();
        inputs.filter(move |&input| (machine.next(state, input) == state) == stays)
    };
    those(false).chain(those(true))
}

/// Words to repeat, each with the state to begin in. The first group has each input, and a
/// shortest cycle through each transition. The second has all other cycles of two inputs.
fn cycles(machine: &Machine, states: &[State], most: usize) -> [Vec<(State, Word)>; 2] {
    let inputs = || machine.alphabet().symbols();
    let transitions = || {
        let all = states.iter();
        all.flat_map(|&state| inputs().map(move |input| (state, input)))
            .take(most)
    };
    let mut first = Vec::new();
    for (state, input) in transitions() {
        let target = machine.next(state, input);
        // If it loops in the next state, it is repeated from there.
        if target == state || machine.next(target, input) != target {
            first.push((state, vec![input]));
        }
        if let Some(back) = way_back(machine, target, state)
            && back.iter().any(|&other| other != input)
        {
            first.push((state, [&[input], &back[..]].concat()));
        }
    }
    let listed = FxHashSet::from_iter(first.iter().cloned());
    let second = transitions()
        .flat_map(|(state, one)| inputs().map(move |other| (state, vec![one, other])))
        .filter(|(state, pair)| pair[0] != pair[1] && machine.walk(*state, pair) == *state)
        .filter(|cycle| !listed.contains(cycle))
        .take(most)
        .collect();
    [first, second]
}

fn way_back(machine: &Machine, from: State, to: State) -> Option<Word> {
    let steps = |state| {
        let inputs = machine.alphabet().symbols();
        inputs.map(move |input| (input, machine.next(state, input)))
    };
    let mut seen = 0;
    let (table, end) = AccessWords::search(from, steps, |state| {
        seen += 1;
        state == to || seen > NEARBY_STATES
    });
    let word = table.word(end.filter(|&end| end == to)?);
    (word.len() < LONGEST_CYCLE).then_some(word)
}
