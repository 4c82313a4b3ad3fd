//! Classes of symbols that occur in like surroundings, such as the digits in a file of dates.
//!
//! A symbol's surroundings are the classes of the two symbols before it and of the two after it.
//! Symbols share a class where one distribution of surroundings describes them in fewer bits than
//! two do. Classes depend on classes, so this is repeated until they stay the same.

use std::cmp::Reverse;

use super::code::LabelCode;
use crate::machine::{Kind, numbered};
use crate::probabilistic::{Branch, ProbabilisticAutomaton};
use crate::sample::{Row, Sample};
use crate::word::{Alphabet, Symbol, Word};

/// A smaller alphabet has little to gain, and a larger one would take too long.
const SYMBOLS: std::ops::RangeInclusive<usize> = 8..=256;
/// Classes are of use only if each has so many symbols, on average.
const LEAST_SIZE: f64 = 1.5;
/// Of a larger sample, words of about so many symbols in all are read.
const MOST_SYMBOLS: usize = 100_000;
const MOST_SWEEPS: usize = 5;
/// The places of a symbol's neighbours.
const OFFSETS: [isize; 4] = [-2, -1, 1, 2];

pub(crate) struct Classes {
    /// The class of each symbol.
    pub(super) of: Vec<Symbol>,
    count: usize,
}

/// The classes of a log's events, if they have any.
pub(crate) fn of_sessions(sessions: &[&[Symbol]], events: usize) -> Option<Classes> {
    of_words(sessions.iter().copied(), events)
}

/// The classes of a sample's symbols, if they have any. The accepted words of a DFA show them best.
pub(super) fn of_sample(sample: &Sample) -> Option<Classes> {
    let rows = sample
        .rows
        .iter()
        .filter(|row| sample.kind != Kind::Dfa || row.label == 1);
    of_words(rows.map(|row| &row.word[..]), sample.inputs.len())
}

/// The classes of the symbols in `words`, if they have any.
pub(super) fn of_words<'a>(
    words: impl Iterator<Item = &'a [Symbol]> + Clone,
    symbols: usize,
) -> Option<Classes> {
    if !SYMBOLS.contains(&symbols) {
        return None;
    }
    let all: usize = words.clone().map(<[Symbol]>::len).sum();
    let some = words.step_by(all / MOST_SYMBOLS + 1);
    let words = Vec::from_iter(some.map(|word| &word[..word.len().min(MOST_SYMBOLS)]));
    let mut classes = Classes {
        of: (0..symbols as Symbol).collect(),
        count: symbols,
    };
    for _ in 0..MOST_SWEEPS {
        let next = classes.regrouped(&words);
        if next.of == classes.of {
            break;
        }
        classes = next;
    }
    (classes.count as f64 * LEAST_SIZE <= symbols as f64).then_some(classes)
}

impl Classes {
    /// Groups the symbols anew, the commonest first, by their surroundings under these classes.
    fn regrouped(&self, words: &[&[Symbol]]) -> Self {
        // The last kind of neighbour is the edge of the word.
        let kinds = self.count + 1;
        let mut surroundings = vec![vec![0_u32; OFFSETS.len() * kinds]; self.of.len()];
        for word in words {
            for (at, &symbol) in word.iter().enumerate() {
                for (side, offset) in OFFSETS.into_iter().enumerate() {
                    let neighbour = word.get(at.wrapping_add_signed(offset));
                    let kind =
                        neighbour.map_or(self.count, |&other| self.of[other as usize] as usize);
                    surroundings[symbol as usize][side * kinds + kind] += 1;
                }
            }
        }
        let total = |counts: &[u32]| counts[..kinds].iter().sum::<u32>();
        let all = surroundings
            .iter()
            .map(|counts| total(counts) as usize)
            .sum();
        let code = LabelCode::new(kinds, all, (kinds as f64).sqrt());
        let bits = |counts: &[u32]| code.of(counts.chunks(kinds)).bits;
        let sum = |a: &[u32], b: &[u32]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a + b));

        let mut order = Vec::from_iter(0..self.of.len());
        order.sort_by_key(|&symbol| Reverse(total(&surroundings[symbol])));
        let mut groups: Vec<Vec<u32>> = Vec::new();
        // Symbols that never occur stay together, apart from the rest.
        let mut group_of = vec![usize::MAX; self.of.len()];
        for symbol in order
            .into_iter()
            .filter(|&symbol| total(&surroundings[symbol]) > 0)
        {
            let counts = &surroundings[symbol];
            let savings = groups
                .iter()
                .map(|group| bits(group) + bits(counts) - bits(&sum(group, counts)));
            match savings.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((best, saving)) if saving > 0.0 => {
                    groups[best] = sum(&groups[best], counts);
                    group_of[symbol] = best;
                }
                _ => {
                    group_of[symbol] = groups.len();
                    groups.push(counts.clone());
                }
            }
        }
        let (of, count) = numbered(group_of.into_iter());
        Self { of, count }
    }

    pub(super) fn alphabet(&self) -> Alphabet {
        Alphabet::new((0..self.count).map(|class| class.to_string())).expect("distinct symbols")
    }

    pub(super) fn word(&self, word: &[Symbol]) -> Word {
        word.iter()
            .map(|&symbol| self.of[symbol as usize])
            .collect()
    }

    /// The sample with each symbol replaced by its class.
    pub(super) fn sample(&self, sample: &Sample) -> Sample {
        let row = |row: &Row| Row {
            word: self.word(&row.word),
            earlier: row.earlier.clone(),
            ..*row
        };
        Sample {
            inputs: self.alphabet(),
            ..sample.with_rows(sample.rows.iter().map(row).collect())
        }
    }

    /// From an automaton over these classes, one over the `events`. Each event gets the share of
    /// its class that it has in `sessions`.
    pub(super) fn automaton(
        &self,
        of_classes: ProbabilisticAutomaton,
        sessions: &[&[Symbol]],
        events: &Alphabet,
    ) -> ProbabilisticAutomaton {
        let (mut counts, mut totals) = (vec![0.0; self.of.len()], vec![0.0; self.count]);
        for &event in sessions.iter().copied().flatten() {
            counts[event as usize] += 1.0;
            totals[self.of[event as usize] as usize] += 1.0;
        }
        let mut rows = of_classes.rows;
        for row in &mut rows {
            let branch = |event: Symbol| {
                let class = self.of[event as usize];
                let Branch {
                    target,
                    probability,
                    ..
                } = row.branches[row.place_of(class)?];
                let probability = probability * counts[event as usize] / totals[class as usize];
                Some(Branch {
                    event,
                    target,
                    probability,
                })
            };
            row.branches = events.symbols().filter_map(branch).collect();
        }
        ProbabilisticAutomaton::of_rows(events.clone(), rows, 0)
    }
}
