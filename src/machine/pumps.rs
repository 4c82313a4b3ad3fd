//! Words that repeat a cycle many times. A state that drifts a little on each turn shows on these,
//! and seldom on random words, whose drifts cancel.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rustc_hash::FxHashMap;

use super::{AccessWords, Machine, Separators, State};
use crate::error::Result;
use crate::monitor::Progress;
use crate::random::Rng;
use crate::word::{Symbol, Word};

/// The random part of a cycle has one symbol, and on average this many more.
const MEAN_DETOUR: u32 = 2;
const LONGEST_RANDOM_SUFFIX: usize = 6;
const LONGEST_WORD: usize = 256;

/// The infinite word `prefix cycle cycle …`, where each turn ends in the state in which it began.
#[derive(PartialEq)]
pub(crate) struct Lasso {
    prefix: Word,
    pub(crate) cycle: Word,
}

impl Lasso {
    pub(crate) fn symbol(&self, position: usize) -> Symbol {
        let in_cycle = || self.cycle[(position - self.prefix.len()) % self.cycle.len()];
        self.prefix.get(position).copied().unwrap_or_else(in_cycle)
    }

    /// The first `length` symbols.
    pub(crate) fn word(&self, length: usize) -> Word {
        (0..length).map(|position| self.symbol(position)).collect()
    }
}

/// A number from 1 to `most`, whose logarithm is uniform.
fn small_number(most: usize, rng: &mut Rng) -> usize {
    (((most + 1) as f64).powf(rng.random()) as usize).clamp(1, most)
}

/// Draws pumped words: a way to a state, a cycle repeated, and a short suffix.
pub(crate) struct Pumps<'a> {
    machine: &'a Machine,
    separators: Separators<'a>,
    access: AccessWords,
    /// Whether each state is one that no symbol leaves.
    sinks: Vec<bool>,
}

impl<'a> Pumps<'a> {
    pub(crate) fn new(machine: &'a Machine) -> Self {
        let is_sink = |state| {
            machine
                .allowed(state)
                .all(|input| machine.next(state, input) == state)
        };
        Self {
            sinks: machine.states().map(is_sink).collect(),
            machine,
            separators: Separators::new(machine),
            access: machine.access_words(),
        }
    }

    /// `count` words of up to `longest` symbols, or [`LONGEST_WORD`] if that is less. Each doubling
    /// of the length gets as many.
    pub(crate) fn words(&self, count: usize, longest: usize, rng: &mut Rng) -> Vec<Word> {
        let longest = longest.min(LONGEST_WORD);
        let shortest = longest.clamp(1, 8) as f64;
        let word = |_| {
            let length = shortest * ((longest + 1) as f64 / shortest).powf(rng.random());
            self.word((length as usize).min(longest), rng)
        };
        (0..count).map(word).collect()
    }

    /// A word of `length` symbols, or a few less. One in four pumps two cycles in turn.
    pub(crate) fn word(&self, length: usize, rng: &mut Rng) -> Word {
        let mut word = self.access.word(self.any_state(rng));
        if rng.random_ratio(1, 4) {
            self.pump(&mut word, rng.random_range(0..=length), rng);
        }
        if rng.random() {
            self.pump(&mut word, length, rng);
        } else {
            let room = rng.random_range(1..=LONGEST_RANDOM_SUFFIX.max(self.separators.longest()));
            self.pump(&mut word, length.saturating_sub(room), rng);
            word.extend(self.suffix(self.end_of(&word), room, rng));
        }
        word.truncate(length);
        word
    }

    /// Up to `most` lassos: the shortest cycle through each transition that is on one, and then
    /// random cycles.
    pub(crate) fn lassos(
        &self,
        most: usize,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Result<Vec<Lasso>> {
        let machine = self.machine;
        let edges = self.access.reached().iter().flat_map(|&state| {
            let inputs = machine.allowed(state);
            inputs.map(move |input| (state, vec![input]))
        });
        let walks = (0..4 * most).map(|_| {
            let state = self.any_state(rng);
            (state, self.walk(state, rng.random_range(2..8), rng))
        });
        let mut lassos = Vec::new();
        for (state, detour) in edges.take(4 * most).chain(walks) {
            progress.check()?;
            let Some(back) = machine.shortest_path(machine.walk(state, &detour), state) else {
                continue;
            };
            let lasso = Lasso {
                prefix: self.access.word(state),
                cycle: [detour, back].concat(),
            };
            if !lasso.cycle.is_empty() && !lassos.contains(&lasso) {
                lassos.push(lasso);
            }
            if lassos.len() == most {
                break;
            }
        }
        Ok(lassos)
    }

    /// `count` words of up to `length` symbols that go from cycle to cycle, and turn each a random
    /// number of times. A state that one cycle has made drift may fail only in another.
    pub(crate) fn chains(
        &self,
        lassos: &[Lasso],
        count: usize,
        length: usize,
        rng: &mut Rng,
        progress: &Progress,
    ) -> Result<Vec<Word>> {
        if lassos.is_empty() {
            return Ok(Vec::new());
        }
        let mut by_length = Vec::from_iter(lassos);
        by_length.sort_by_key(|lasso| lasso.cycle.len());
        let mut paths = FxHashMap::default();
        let mut path = |from, to| {
            let known = paths.entry((from, to));
            known
                .or_insert_with(|| self.machine.shortest_path(from, to))
                .clone()
        };
        let mut chains = Vec::new();
        for _ in 0..count {
            progress.check()?;
            let mut word = Word::new();
            let mut state = self.machine.start();
            // A word keeps to a few cycles, so that what they do can add up.
            let mut chosen = Vec::new();
            let variety = 1 + small_number(16, rng);
            let most_turns = small_number(length, rng);
            for _ in 0..length {
                let lasso = match chosen.get(rng.random_range(0..variety)) {
                    Some(&lasso) => lasso,
                    None => by_length[small_number(lassos.len(), rng) - 1],
                };
                let target = self.end_of(&lasso.prefix);
                // A way with no return is seldom taken, or every word would soon be in a sink.
                let is_taken = path(target, state).is_some() || rng.random_ratio(1, 8);
                let Some(way) = path(state, target).filter(|_| is_taken) else {
                    chosen.pop();
                    continue;
                };
                chosen.push(lasso);
                word.extend(way);
                word.extend(lasso.cycle.repeat(small_number(most_turns, rng)));
                state = target;
                if word.len() >= length {
                    break;
                }
            }
            word.truncate(length);
            chains.push(word);
        }
        Ok(chains)
    }

    fn any_state(&self, rng: &mut Rng) -> State {
        let reachable = self.access.reached();
        *reachable.choose(rng).expect("the start is reachable")
    }

    fn end_of(&self, word: &[Symbol]) -> State {
        self.machine.walk(self.machine.start(), word)
    }

    /// Repeats a random cycle until `word` has `length` symbols.
    fn pump(&self, word: &mut Word, length: usize, rng: &mut Rng) {
        let mut state = self.end_of(word);
        let cycle = self.cycle(state, rng);
        let missing = length.saturating_sub(word.len());
        for &input in cycle.iter().cycle().take(missing) {
            if self.machine.claim(state, input).is_none() {
                break;
            }
            word.push(input);
            state = self.machine.next(state, input);
        }
    }

    /// A short walk. Any word comes to a cycle if it is repeated, but most come to a sink where
    /// there is one. So half of the walks keep out of sinks, and take the shortest way back.
    fn cycle(&self, state: State, rng: &mut Rng) -> Word {
        let mut length = 1;
        while rng.random_ratio(MEAN_DETOUR, MEAN_DETOUR + 1) {
            length += 1;
        }
        if rng.random() {
            return self.walk(state, length, rng);
        }
        let mut cycle = Word::new();
        let mut end = state;
        for _ in 0..length {
            let inputs = self.machine.allowed(end);
            let avoids_sinks =
                |&input: &Symbol| !self.sinks[self.machine.next(end, input) as usize];
            let Some(input) = inputs.filter(avoids_sinks).choose(rng) else {
                break;
            };
            cycle.push(input);
            end = self.machine.next(end, input);
        }
        if cycle.is_empty() {
            return self.walk(state, length, rng);
        }
        cycle.extend(self.machine.shortest_path(end, state).unwrap_or_default());
        cycle
    }

    /// Drift may not show in a state's own output. This tells `state` from some other, or is a
    /// random walk of `length` symbols.
    fn suffix(&self, state: State, length: usize, rng: &mut Rng) -> Word {
        let separator = self.separators.between(state, self.any_state(rng), rng);
        separator
            .filter(|_| rng.random())
            .unwrap_or_else(|| self.walk(state, length, rng))
    }

    fn walk(&self, mut state: State, length: usize, rng: &mut Rng) -> Word {
        let step = |_| {
            let input = self.machine.allowed(state).choose(rng)?;
            state = self.machine.next(state, input);
            Some(input)
        };
        (0..length).map_while(step).collect()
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
        fn no_word_is_too_long(machine in any_machine(8), longest in 0..40usize) {
            let words = Pumps::new(&machine).words(20, longest, &mut stream(0, ""));
            prop_assert!(words.iter().all(|word| word.len() <= longest));
        }
    }

    #[test]
    fn a_cycle_that_random_words_would_leave_is_pumped() {
        let machine = Machine::from_regex("(abcdefg)*", None).unwrap();
        let words = Pumps::new(&machine).words(200, 256, &mut stream(0, ""));
        let live = machine.live_states();
        let stays = |word: &Word| live[machine.walk(machine.start(), word) as usize];
        assert!(words.iter().any(|word| word.len() > 50 && stays(word)));
    }
}
