//! Every distinct difference between two machines, and the edits that account for them.
//!
//! A difference is a pair of states to which one word leads, and there an output that differs. One
//! redirected transition makes many. So each is laid to an edit: the place where its word last
//! leaves two states that are counterparts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::alignment::Alignment;
use super::product::Product;
use super::{Machine, State};
use crate::error::Result;
use crate::monitor::Progress;
use crate::word::{Symbol, Word};

/// Larger machines are not searched, so that deciding their equivalence stays quick.
const MOST_TRANSITIONS: usize = 250_000;
/// The most edits, and the most differences, and the most symbols in the words of either.
const MOST_WORDS: usize = 10_000;
const MOST_SYMBOLS: usize = 2_000_000;

/// An output or a target that differs between two counterparts.
#[derive(Debug, Clone)]
pub(crate) struct Edit {
    /// A shortest word to the two.
    pub(crate) after: Word,
    /// The input of the changed transition, or `None` if the states' own outputs differ.
    pub(crate) input: Option<Symbol>,
    pub(crate) is_of_target: bool,
    /// The words of the differences that it makes, shortest first. There is at least one.
    pub(crate) words: Vec<Word>,
}

/// All that sets two machines apart.
#[derive(Debug, Clone, Default)]
pub(crate) struct Edits {
    /// The edits, ordered by the length of their shortest words.
    pub(crate) list: Vec<Edit>,
    /// Whether no limit was met.
    pub(crate) is_complete: bool,
}

impl Edits {
    /// Joins what is at one place in two Mealy machines. This is for edits that were found between
    /// their restrictions to a protocol, where each state has a copy for each of the protocol's.
    pub(crate) fn joined_in(self, machines: &[Machine; 2]) -> Self {
        let pair = |word: &[Symbol]| machines.each_ref().map(|one| one.walk(one.start, word));
        let mut list = Vec::<Edit>::new();
        let mut numbers = FxHashMap::default();
        for edit in self.list {
            let place = (pair(&edit.after), edit.input, edit.is_of_target);
            let number = *numbers.entry(place).or_insert(list.len());
            match list.get_mut(number) {
                Some(first) => first.words.extend(edit.words),
                None => list.push(edit),
            }
        }
        for edit in &mut list {
            let mut seen = FxHashSet::default();
            edit.words.sort_by(|a, b| shortlex(a).cmp(&shortlex(b)));
            edit.words.retain(|word| {
                let place = word.split_last().map(|(&last, rest)| (pair(rest), last));
                seen.insert(place)
            });
        }
        Self { list, ..self }
    }
}

/// Counts words against the limits.
#[derive(Default)]
struct Budget {
    words: usize,
    symbols: usize,
}

impl Budget {
    fn admits(&mut self, word: &[Symbol]) -> bool {
        self.words += 1;
        self.symbols += word.len();
        self.holds()
    }

    fn holds(&self) -> bool {
        self.words <= MOST_WORDS && self.symbols <= MOST_SYMBOLS
    }
}

/// An aligned pair, an input, and whether it is the target that differs.
type Place = (State, Option<Symbol>, bool);

impl Machine {
    /// Both machines must have the same alphabet, in the same order, and be both Mealy machines or
    /// neither. States that behave alike count as one.
    pub(crate) fn edits(&self, other: &Self, progress: &Progress) -> Result<Edits> {
        if self.next.len().max(other.next.len()) > MOST_TRANSITIONS {
            return Ok(Edits::default());
        }
        let second = other.with_outputs(&self.outputs)?.minimised();
        let product = Product::new(&self.minimised(), &second);
        let alignment = Alignment::best(&product, progress)?;
        let access = product.machine.access_words();

        let places = alignment.pairs().flat_map(|pair| {
            let outputs = product.disagreements(pair).map(move |at| (pair, at, false));
            let targets = alignment.departures(pair);
            outputs.chain(targets.map(move |input| (pair, Some(input), true)))
        });
        let mut list = Vec::new();
        let mut numbers = FxHashMap::<Place, usize>::default();
        let mut budget = Budget::default();
        for place @ (pair, input, is_of_target) in places {
            let after = access.word(pair);
            let rest = match input {
                Some(input) if is_of_target => alignment.witness(pair, input),
                _ => Word::from_iter(input),
            };
            let word = [&after[..], &rest].concat();
            if !budget.admits(&word) {
                break;
            }
            numbers.insert(place, list.len());
            list.push(Edit {
                after,
                input,
                is_of_target,
                words: vec![word],
            });
        }
        let has_all_edits = budget.holds();
        progress.check()?;

        // An aligned pair's differences are edits themselves. Any other pair's are laid to the
        // departure by which its access word came.
        let mut departures = vec![None; product.pairs.len()];
        let mut budget = Budget::default();
        'pairs: for pair in product.numbers().filter(|&p| !alignment.is_aligned(p)) {
            let (source, input) = access.origin(pair).expect("the start is aligned");
            let departure = departures[source as usize].unwrap_or((source, Some(input), true));
            departures[pair as usize] = Some(departure);
            let Some(&number) = numbers.get(&departure) else {
                continue;
            };
            for input in product.disagreements(pair) {
                let mut word = access.word(pair);
                word.extend(input);
                if !budget.admits(&word) {
                    break 'pairs;
                }
                list[number].words.push(word);
            }
        }
        for edit in &mut list {
            // The first word is needed only where other edits have taken the nearest differences.
            if edit.words.get(1).map(Vec::len) == Some(edit.words[0].len()) {
                edit.words.remove(0);
            }
        }
        list.sort_by(|a, b| shortlex(&a.words[0]).cmp(&shortlex(&b.words[0])));
        Ok(Edits {
            list,
            is_complete: product.is_whole && has_all_edits && budget.holds(),
        })
    }
}

/// A key that orders words by length, and then as the alphabet does.
pub(crate) fn shortlex(word: &[Symbol]) -> (usize, &[Symbol]) {
    (word.len(), word)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::machine::Kind;
    use crate::machine::testing::{any_machine, random_machine, seeded};
    use crate::random::stream;
    use crate::word::Alphabet;

    fn edits(first: &Machine, second: &Machine) -> Edits {
        first.edits(second, &Progress::silent()).unwrap()
    }

    /// For each difference that some of `words` show, the length of the shortest that does.
    fn shown(
        machines: &[Machine; 2],
        words: impl Iterator<Item = Word>,
    ) -> BTreeMap<([State; 2], Word), usize> {
        let mut found = BTreeMap::new();
        for word in words.filter(|word| machines[0].label(word) != machines[1].label(word)) {
            let is_mealy = machines[0].kind == Kind::Mealy;
            let (before, last) = word.split_at(word.len() - usize::from(is_mealy));
            let pair = machines.each_ref().map(|machine| machine.walk(0, before));
            let length = found.entry((pair, last.to_vec())).or_insert(word.len());
            *length = word.len().min(*length);
        }
        found
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn every_difference_is_listed_with_a_shortest_word(one in any_machine(3), seed: u64) {
            let (inputs, outputs) = (one.inputs.clone(), one.outputs.clone());
            let other = random_machine(one.kind, inputs, outputs, 2, &mut stream(seed, ""));
            let found = edits(&one, &other);
            prop_assert!(found.is_complete);
            let listed = Vec::from_iter(found.list.into_iter().flat_map(|edit| edit.words));
            prop_assert!(listed.iter().all(|word| one.label(word) != other.label(word)));
            let minimal = [one.minimised(), other.minimised()];
            let all = one.inputs.words().take_while(|word| word.len() <= 6);
            prop_assert_eq!(shown(&minimal, listed.into_iter()), shown(&minimal, all));
        }
    }

    #[test]
    fn a_changed_output_and_a_changed_target_are_two_edits() {
        let symbols = || Alphabet::new(["a", "b", "c", "d", "e"]).unwrap();
        for seed in 0..100 {
            let mut rng = stream(seed, "");
            let one = random_machine(Kind::Mealy, symbols(), symbols(), 20, &mut rng).minimised();
            let mut other = one.clone();
            // Half of the time, both are on one transition.
            let redirected = rng.random_range(0..one.next.len());
            let reworded = [redirected, rng.random_range(0..one.next.len())][seed as usize % 2];
            other.next[redirected] = (one.next[redirected] + 1) % one.states as State;
            other.emit[reworded] = (one.emit[reworded] + 1) % 5;
            if other.minimised().states < one.states {
                continue;
            }
            let place = |edit: &Edit| {
                let cell = one.walk(0, &edit.after) * 5 + edit.input.unwrap();
                (edit.is_of_target, cell as usize)
            };
            let mut places = Vec::from_iter(edits(&one, &other).list.iter().map(place));
            places.sort();
            assert_eq!(places, [(false, reworded), (true, redirected)], "{seed}");
        }
    }

    #[test]
    fn past_a_limit_the_list_says_that_it_is_cut() {
        let bits = Alphabet::binary;
        let [one, other] = [0, 1]
            .map(|seed| random_machine(Kind::Dfa, bits(), bits(), 300, &mut stream(seed, "")));
        let found = edits(&one, &other);
        let count: usize = found.list.iter().map(|edit| edit.words.len()).sum();
        assert!(!found.is_complete && (MOST_WORDS..=2 * MOST_WORDS).contains(&count));
    }
}
