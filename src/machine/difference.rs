//! The shortest words that one DFA accepts and another does not.

use rustc_hash::FxHashMap;

use super::Machine;
use crate::word::Word;

/// The search stops after this many steps.
const MOST_VISITS: usize = 4_000_000;

/// The words on one side of a difference, shortest first.
#[derive(Default)]
pub(crate) struct Side {
    pub(crate) words: Vec<Word>,
    /// Whether it is certain that there is no other.
    pub(crate) is_complete: bool,
}

impl Machine {
    /// Up to `count` words that only this DFA accepts, and as many that only `other` does. Both
    /// must have the same alphabet, in the same order.
    pub(crate) fn shortest_differences(&self, other: &Self, count: usize) -> [Side; 2] {
        // Each of the first words into a pair of states extends one of the first into another.
        let mut visits = vec![((self.start, other.start), 0, 0)];
        let mut entries = FxHashMap::from_iter([(visits[0].0, 1)]);
        let (mut sides, mut index) = (<[Side; 2]>::default(), 0);
        while let Some(&((ours, theirs), ..)) = visits.get(index) {
            let labels = [self.state_output(ours), other.state_output(theirs)];
            let words = &mut sides[labels[1] as usize].words;
            if labels[0] != labels[1] && words.len() < count {
                let steps = std::iter::successors(Some(index), |&at| Some(visits[at].1))
                    .take_while(|&at| at > 0);
                let mut word: Word = steps.map(|at| visits[at].2).collect();
                word.reverse();
                words.push(word);
            }
            if visits.len() > MOST_VISITS || sides.iter().all(|side| side.words.len() == count) {
                return sides;
            }
            for input in self.inputs.symbols() {
                let pair = (self.next(ours, input), other.next(theirs, input));
                let entered = entries.entry(pair).or_insert(0);
                visits.extend((*entered < count).then_some((pair, index, input)));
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
            let machines = [2, 3].map(|states| random_machine(Kind::Dfa, Alphabet::binary(), Alphabet::binary(), states, &mut rng));
            for (side, found) in machines[0].shortest_differences(&machines[1], 3).into_iter().enumerate() {
                let words = Alphabet::binary().words().take(8191);
                let expected: Vec<_> = words.filter(|word| machines[side].label(word) > machines[1 - side].label(word)).take(3).collect();
                prop_assert_eq!(found.is_complete, expected.len() < 3);
                prop_assert_eq!(found.words, expected);
            }
        }
    }
}
