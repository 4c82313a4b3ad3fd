//! The search for a shorter fault than one that is known.
//!
//! Deleting pieces soon comes to a word from which nothing more can go. Faults lie near each other,
//! so the search then wanders among those of about that length, and also draws fresh words below
//! it.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::queries::{BATCH, Queries};
use crate::error::Result;
use crate::learn::active::shrink::shrink;
use crate::machine::Pumps;
use crate::random::Rng;
use crate::word::{Alphabet, Symbol, Word};

/// The faults that are kept to be changed.
const POOL: usize = 256;
/// They are at most this much longer than the shortest.
const SLACK: usize = 2;
/// The most symbols in a piece that is deleted or copied.
const LONGEST_PIECE: usize = 8;
/// A batch takes at most this fraction of what is left, so that long words still get many batches.
const FEWEST_BATCHES: usize = 32;
const SMALLEST_BATCH: usize = 16;
/// Words that are known cost nothing, so the search also ends after this many batches with no gain.
const PATIENCE: usize = 200;

pub(super) fn shorten(queries: &mut Queries, pumps: &Pumps, rng: &mut Rng) -> Result<()> {
    let mut pool: Vec<Word> = Vec::new();
    let mut shrunk = usize::MAX;
    let mut idle = 0;
    while let Some(fault) = queries.fault.clone().filter(|_| idle < PATIENCE) {
        let length = fault.word.len();
        if queries.exhaustible_below(queries.left) >= length {
            return queries.exhaust(queries.left);
        }
        queries.progress.status(format_args!(
            "shortening a counterexample of {length} symbols"
        ));
        if length < shrunk {
            let most_symbols = queries.left.symbols / 4;
            let find = |words| Ok(queries.ask(words)?.into_iter().next());
            let word = shrink(fault.word, most_symbols, find)?;
            shrunk = word.len();
            idle = 0;
            pool.retain(|word| word.len() <= shrunk + SLACK);
            pool.push(word);
            continue;
        }
        let affordable = queries.left.count_at(length);
        if affordable == 0 {
            break;
        }
        let inputs = queries.machine.alphabet();
        let floor = queries.right_below;
        let candidate = |index: usize| match index % 4 {
            0 => pumps.word(just_below(length, floor, rng), rng),
            1 => uniform(inputs, just_below(length, floor, rng), rng),
            _ => neighbour(&pool, inputs, length, rng),
        };
        let size = (affordable / FEWEST_BATCHES).clamp(SMALLEST_BATCH, BATCH);
        let wrong = queries.ask((0..size).map(candidate).collect())?;
        for word in wrong {
            if word.len() <= length + SLACK && !pool.contains(&word) {
                pool.push(word);
            }
        }
        pool.drain(..pool.len().saturating_sub(POOL));
        idle += 1;
    }
    Ok(())
}

/// A length from `floor` to one less than `length`. Faults grow rarer as words get shorter, so it
/// is mostly near the top; but a model may also fail at one length and not at the next.
fn just_below(length: usize, floor: usize, rng: &mut Rng) -> usize {
    let depth = rng.random::<f64>().powi(3) * (length - floor) as f64;
    length - 1 - depth as usize
}

pub(super) fn uniform(inputs: &Alphabet, length: usize, rng: &mut Rng) -> Word {
    let symbol = |_| rng.random_range(inputs.symbols());
    (0..length).map(symbol).collect()
}

/// One of `pool`, changed a little. Half of them are shorter than `length`.
fn neighbour(pool: &[Word], inputs: &Alphabet, length: usize, rng: &mut Rng) -> Word {
    let mut word = pool.choose(rng).expect("it has a fault").clone();
    loop {
        change(&mut word, inputs, rng);
        if rng.random() {
            break;
        }
    }
    let longest = if rng.random() {
        length - 1
    } else {
        length + rng.random_range(0..=SLACK)
    };
    while word.len() > longest {
        let size = rng.random_range(1..=(word.len() - longest).max(2).min(word.len()));
        let start = rng.random_range(0..=word.len() - size);
        word.drain(start..start + size);
    }
    word
}

fn change(word: &mut Word, inputs: &Alphabet, rng: &mut Rng) {
    let symbol: Symbol = rng.random_range(inputs.symbols());
    if word.is_empty() {
        return word.push(symbol);
    }
    let size = rng.random_range(1..=LONGEST_PIECE.min(word.len()));
    let start = rng.random_range(0..=word.len() - size);
    let piece = start..start + size;
    match rng.random_range(0..6) {
        0 => word[start] = symbol,
        1 => word.insert(start, symbol),
        2 => drop(word.drain(piece)),
        // These two keep the count of each symbol, and so often the machine's answer.
        3 => word[piece].rotate_left(1),
        4 => {
            let other = rng.random_range(0..word.len());
            word.swap(start, other);
        }
        // A piece that makes the state drift may do so faster than what it replaces.
        _ => {
            let end = word.len().min(piece.end + size * rng.random_range(1..=4));
            for position in piece.end..end {
                word[position] = word[position - size];
            }
        }
    }
}
