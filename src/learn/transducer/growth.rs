//! Tells a machine that has found a rule from one that only counts as far as its pairs go.
//!
//! Short inputs of any function fit some finite machine. If no finite machine computes the
//! function, that one needs new rules for each greater length, or for each longer run of a symbol.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::corpus::Pair;
use crate::transducer::Transducer;
use crate::word::Symbol;

/// So many of the greatest sizes are looked at.
const SIZES: usize = 3;
/// Fewer pairs may be wrong together by chance.
const FEWEST_PAIRS: usize = 12;

fn longest_run(input: &[Symbol]) -> usize {
    input
        .chunk_by(|a, b| a == b)
        .map(<[_]>::len)
        .max()
        .unwrap_or(0)
}

/// Whether the rules that smaller inputs use fail on the largest, by length or by longest run.
/// `wrong` has the places of the pairs that `transducer` gets wrong.
pub(super) fn never_settles(transducer: &Transducer, pairs: &[Pair], wrong: &[usize]) -> bool {
    let by = |size_of, fewest| {
        errs_by_size(pairs, wrong, size_of) || grows_with(transducer, pairs, size_of, fewest)
    };
    by(<[_]>::len, SIZES) || by(longest_run, SIZES - 1) || sees_whole_inputs(transducer, pairs)
}

/// Whether the rules look so far to both sides that they span every input. They can then tell each
/// place in each length from all others.
fn sees_whole_inputs(transducer: &Transducer, pairs: &[Pair]) -> bool {
    let offsets = || {
        transducer
            .rules()
            .flat_map(|rule| &rule.context)
            .map(|it| it.offset)
    };
    let (behind, ahead) = (
        -offsets().fold(0, isize::min),
        offsets().fold(0, isize::max),
    );
    let lengths = BTreeSet::from_iter(pairs.iter().map(|(input, _)| input.len() as isize));
    behind.min(ahead) > 2 && lengths.len() > SIZES && lengths.last() <= Some(&(behind + 1 + ahead))
}

/// Whether the wrong pairs gather as typos would not: they are over half of the pairs of one size,
/// or over a quarter of the largest twentieth.
fn errs_by_size(pairs: &[Pair], wrong: &[usize], size_of: fn(&[Symbol]) -> usize) -> bool {
    let mut counts = BTreeMap::<usize, (usize, usize)>::new();
    for (index, (input, _)) in pairs.iter().enumerate() {
        let (all, missed) = counts.entry(size_of(input)).or_default();
        *all += 1;
        *missed += usize::from(wrong.binary_search(&index).is_ok());
    }
    let mut largest = (0, 0);
    for &(all, missed) in counts.values().rev() {
        if largest.0 < FEWEST_PAIRS.max(pairs.len() / 20) {
            largest = (largest.0 + all, largest.1 + missed);
        }
    }
    // A rare size may be special, as single letters are in a dictionary.
    let common = FEWEST_PAIRS.max(pairs.len() / 50);
    let is_failed = |&(all, missed): &(usize, usize)| all >= common && 2 * missed > all;
    4 * largest.1 > largest.0 || counts.values().any(is_failed)
}

/// Whether at each of the greatest sizes, of which there are `fewest` or more, most pairs are wrong
/// or need a rule that no smaller input uses.
fn grows_with(
    transducer: &Transducer,
    pairs: &[Pair],
    size_of: fn(&[Symbol]) -> usize,
    fewest: usize,
) -> bool {
    let mut by_size = BTreeMap::<usize, Vec<&Pair>>::new();
    pairs
        .iter()
        .for_each(|pair| by_size.entry(size_of(&pair.0)).or_default().push(pair));
    // For each rule, the size of the smallest input that uses it.
    let mut first_use = FxHashMap::default();
    let mut needs_more = Vec::new();
    for (&size, pairs) in &by_size {
        let mut is_foreseen = |(input, answer): &Pair| {
            let mut is_old = true;
            let given = transducer.watch(input, |visit| {
                is_old &= *first_use.entry((visit.state, visit.rule)).or_insert(size) < size;
            });
            is_old && given.as_ref() == Ok(answer)
        };
        let foreseen = pairs.iter().filter(|pair| is_foreseen(pair)).count();
        needs_more.push(2 * foreseen < pairs.len());
    }
    let greatest = &needs_more[needs_more.len().saturating_sub(SIZES).max(1)..];
    greatest.len() >= fewest && greatest.iter().all(|&it| it)
}
