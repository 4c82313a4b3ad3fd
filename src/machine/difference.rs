//! The shortest words that one DFA accepts and another does not.

use rustc_hash::FxHashMap;

use super::{Machine, SearchTree};
use crate::word::Word;

/// The search stops after this many steps.
const MOST_VISITS: usize = 4_000_000;

/// The words on one side of a difference, shortest first.
#[derive(Default, Debug, Clone)]
pub(crate) struct Side {
    pub(crate) words: Vec<Word>,
    /// Whether it is certain that there is no other.
    pub(crate) is_complete: bool,
}

impl Machine {
    /// Up to `count` words that only this DFA accepts, and as many that only `other` does. Both
    /// must have the same alphabet, in the same order.
    pub(crate) fn shortest_differences(&self, other: &Self, count: usize) -> [Side; 2] {
        // The first `count` words that reach a pair of states extend only the first `count` that
        // reach other pairs, so no pair is entered more often than that.
        let start = (self.start, other.start);
        let mut prefixes = SearchTree::new(start);
        let mut times_entered = FxHashMap::from_iter([(start, 1)]);
        let mut sides = <[Side; 2]>::default();
        let mut index = 0;
        while let Some(&(ours, theirs)) = prefixes.get(index) {
            let their_label = other.state_output(theirs);
            let words = &mut sides[their_label as usize].words;
            if self.state_output(ours) != their_label && words.len() < count {
                words.push(prefixes.word(index, None));
            }
            if prefixes.len() > MOST_VISITS || sides.iter().all(|side| side.words.len() == count) {
                return sides;
            }
            for input in self.inputs.symbols() {
                let pair = (self.next(ours, input), other.next(theirs, input));
                let entered = times_entered.entry(pair).or_insert(0);
                if *entered < count {
                    prefixes.add(index, input, pair);
                }
                *entered += 1;
            }
            index += 1;
        }
        sides.map(|side| Side {
            is_complete: side.words.len() < count,
            ..side
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::machine::Kind;
    use crate::machine::testing::{random_machine, seeded};
    use crate::random::stream;
    use crate::word::Alphabet;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn each_side_lists_its_first_words(seed: u64) {
            let mut rng = stream(seed, "");
            let machines = [2, 3].map(|states| {
                random_machine(
                    Kind::Dfa,
                    Alphabet::binary(),
                    Alphabet::binary(),
                    states,
                    &mut rng,
                )
            });
            for (side, found) in machines[0]
                .shortest_differences(&machines[1], 3)
                .into_iter()
                .enumerate()
            {
                let words = Alphabet::binary().words().take(8191);
                let expected: Vec<_> = words
                    .filter(|word| machines[side].label(word) > machines[1 - side].label(word))
                    .take(3)
                    .collect();
                prop_assert_eq!(found.is_complete, expected.len() < 3);
                prop_assert_eq!(found.words, expected);
            }
        }
    }
}
