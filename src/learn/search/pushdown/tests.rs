use std::fmt::Arguments;
use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::learn::{PassiveConfig, Stack};
use crate::monitor::Monitor;
use crate::random::{Rng, stream};
use crate::word::{Alphabet, Word};

/// Symbols 0 and 2 open brackets, and 1 and 3 close them. No word may nest deeper than `deepest`.
fn is_balanced(word: &[u32], deepest: usize) -> bool {
    let mut open = Vec::new();
    let fits = |&symbol: &u32| match symbol % 2 {
        0 => {
            open.push(symbol);
            open.len() <= deepest
        }
        _ => open.pop() == Some(symbol - 1),
    };
    word.iter().all(fits) && open.is_empty()
}

/// Balanced words of so many pairs, and as many with one symbol replaced.
fn brackets(count: usize, pairs: usize, deepest: usize, rng: &mut Rng) -> Vec<(Word, bool)> {
    let draw = |number: usize| {
        let (mut word, mut open, mut left) = (Word::new(), Vec::new(), rng.random_range(1..=pairs));
        while left > 0 || !open.is_empty() {
            if left > 0 && (open.is_empty() || open.len() < deepest && rng.random_bool(0.6)) {
                word.push(2 * rng.random_range(0..2));
                open.push(word[word.len() - 1] + 1);
                left -= 1;
            } else {
                word.extend(open.pop());
            }
        }
        if number % 2 == 1 {
            let at = rng.random_range(0..word.len());
            word[at] = (word[at] + rng.random_range(1..4)) % 4;
        }
        let is_accepted = is_balanced(&word, deepest);
        (word, is_accepted)
    };
    (0..count).map(draw).collect()
}

fn learned(words: Vec<(Word, bool)>) -> Option<Pushdown> {
    learned_under(words, &())
}

fn learned_under(words: Vec<(Word, bool)>, monitor: &dyn Monitor) -> Option<Pushdown> {
    let sample = Sample::new(Alphabet::new(["(", ")", "[", "]"]).unwrap(), words).unwrap();
    let config = PassiveConfig {
        stack: Stack::IfShorter,
        ..PassiveConfig::default()
    };
    let progress = Progress::new(monitor, "learning");
    config.fit(&sample, &progress).unwrap().pushdown
}

#[test]
fn brackets_are_found_and_hold_at_any_depth_despite_a_few_wrong_labels() {
    let rng = &mut stream(0, "words");
    for wrong in [0, 6] {
        let mut words = brackets(600, 10, usize::MAX, rng);
        words[..wrong].iter_mut().for_each(|word| word.1 ^= true);
        let pushdown = learned(words).unwrap();
        assert_eq!(
            (pushdown.state_count(), pushdown.stack_symbol_count()),
            (1, 2)
        );
        for (word, is_accepted) in brackets(100, 300, usize::MAX, rng) {
            assert_eq!(pushdown.accepts(&word), is_accepted, "{word:?}");
        }
    }
}

#[test]
fn shallow_brackets_stay_a_dfa() {
    assert_eq!(learned(brackets(600, 10, 2, &mut stream(0, "words"))), None);
}

#[test]
fn no_stack_is_sought_where_the_dfa_changes_state_too_seldom_to_hold_one() {
    struct StackRounds(AtomicUsize);

    impl Monitor for StackRounds {
        fn progress(&self, _: &str, status: Arguments) {
            let is_stack = status.to_string().contains("with a stack");
            self.0.fetch_add(is_stack.into(), Ordering::Relaxed);
        }
    }

    // The same DFA fits both, but only in the longer words could a stack get deep.
    let [short, long] = [4, 10].map(|pairs| {
        let rounds = StackRounds(AtomicUsize::new(0));
        learned_under(brackets(600, pairs, 2, &mut stream(0, "words")), &rounds);
        rounds.0.into_inner()
    });
    assert!(short == 0 && long > 0, "{short} and {long}");
}

proptest! {
    #![proptest_config(crate::machine::testing::seeded(64))]

    /// The search counts errors on its table, and users get the automaton.
    #[test]
    fn an_automaton_errs_as_often_as_its_table(cells in prop::collection::vec((0..3_u8, 0..4_u8), 4 * table::MODES)) {
        let cell = |(to, action)| table::Cell::new(to, if action == 3 { table::POP } else { action });
        let table = Table { width: 4, cells: cells.into_iter().map(cell).collect() };
        let words = brackets(80, 5, usize::MAX, &mut stream(0, "words"));
        let [rejected, accepted] = [false, true].map(|label| {
            let labelled = words.iter().filter(|word| word.1 == label);
            Vec::from_iter(labelled.map(|word| Vec::from_iter(word.0.iter().map(|&it| it as u8))))
        });
        let (mut scored, coded) = (Scored::new(table), Words::new(&accepted, &rejected, 4));
        let bits = scored.score(&coded, &Scored::default(), GOAL, &mut coded.stack()).unwrap();
        let pushdown = scored.pushdown(&Alphabet::new(["a", "b", "c", "d"]).unwrap(), &[0, 1, 2, 3]);
        let wrong = words.iter().filter(|(word, label)| pushdown.accepts(word) != *label);
        prop_assert_eq!(wrong.count(), bits.errors as usize);
    }
}
