//! The bits that a DFA saves on the words themselves.
//!
//! If one word in a thousand of some length is accepted, then knowing that a word is accepted saves
//! ten bits in writing it down. Without this saving, the search would stop at the first part of a
//! pattern that happens to separate the sample.

use std::ops::Range;

use super::table::Table;
use super::words::Example;

/// A longer word counts as one of this length.
const LONGEST: usize = 64;
/// Rejected words are often near misses, which a machine could save on by accepting whatever is
/// further off. So the first few bits that a rejected word saves do not count.
const DOUBTFUL_BITS: [f64; 2] = [5.0, 0.0];
/// So many accepted words show which lengths the language has.
const WORDS_TO_SHOW_LENGTHS: f64 = 20.0;

/// For one state, the share of all words that lead from it to a rejecting state, to an accepting
/// state, and to a state with no label. The fourth number fills the vector.
type Shares = [f64; 4];

pub(super) struct Tightness {
    /// For each length, how many words are rejected and how many accepted.
    lengths: Vec<[f64; 2]>,
    /// The rejected and the accepted words of all lengths together.
    totals: [f64; 2],
    /// The lengths at which the sample would have an accepted word, if the language had one.
    telling: Range<usize>,
    shares: Box<[[Shares; 256]; 2]>,
    weights: Vec<f64>,
}

/// What [`Tightness::saving`] found.
#[derive(Clone, Copy, Default)]
pub(super) struct Saving {
    pub(super) bits: f64,
    /// The label that saves the most, for the states in which no word ends.
    pub(super) other_label: u8,
}

impl Tightness {
    /// `words` has the length and the label of each word.
    pub(super) fn new(words: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut lengths = Vec::new();
        for (length, label) in words {
            let length = length.min(LONGEST);
            lengths.resize(lengths.len().max(length + 1), [0.0; 2]);
            lengths[length][label] += 1.0;
        }
        let telling = telling_lengths(&lengths);
        lengths.resize(lengths.len().max(telling.end), [0.0; 2]);
        Self {
            totals: [0, 1].map(|label| lengths.iter().map(|words| words[label]).sum()),
            lengths,
            telling,
            shares: Box::new([[[0.0; 4]; 256]; 2]),
            weights: Vec::new(),
        }
    }

    /// The saving on the words that the tidy `table` labels rightly, or a little less.
    #[inline(always)]
    pub(super) fn saving<'a>(
        &mut self,
        table: &Table,
        sites: impl Iterator<Item = &'a [u32]>,
    ) -> Saving {
        let [mut shorter, mut longer] = self.shares.each_mut();
        let mut wrong = [0.0; 2];
        for (shares, counts) in shorter.iter_mut().zip(sites) {
            let label = usize::from(counts[1] > counts[0]);
            wrong[1 - label] += f64::from(counts[1 - label]);
            *shares = [0.0; 4];
            shares[if counts[label] == 0 { 2 } else { label }] = 1.0;
        }
        let each = (table.class_of.len() as f64).recip();
        self.weights.clear();
        self.weights
            .extend(table.sizes.iter().map(|&size| f64::from(size) * each));
        // The four lanes are the two labels without the unlabelled states, and then with them.
        let (mut saved, mut most) = ([0.0; 4], [0.0_f64; 4]);
        let (mut seen_lengths, mut spare_lengths) = (0.0_f64, 0.0);
        for (length, words) in self.lengths.iter().enumerate() {
            if length > 0 {
                for (shares, row) in longer
                    .iter_mut()
                    .zip(table.next.chunks_exact(table.classes()))
                {
                    let mut sum = [0.0; 4];
                    for (&target, weight) in row.iter().zip(&self.weights) {
                        let theirs = shorter[usize::from(target)];
                        sum = std::array::from_fn(|at| sum[at] + weight * theirs[at]);
                    }
                    *shares = sum;
                }
                std::mem::swap(&mut shorter, &mut longer);
            }
            seen_lengths += f64::from(words[1] > 0.0);
            spare_lengths +=
                f64::from(words[1] == 0.0 && shorter[0][1] > 0.0 && self.telling.contains(&length));
            if *words != [0.0; 2] {
                let [rejected, accepted, open, _] = shorter[0];
                let shares = [rejected, accepted, rejected + open, accepted + open];
                for at in 0..4 {
                    let is_used = shares[at] > 0.0 && words[at % 2] > 0.0;
                    let bits = if is_used {
                        (-log2(shares[at]) - DOUBTFUL_BITS[at % 2]).max(0.0)
                    } else {
                        0.0
                    };
                    saved[at] += words[at % 2] * bits;
                    most[at] = if bits > most[at] { bits } else { most[at] };
                }
            }
        }
        // The lengths of the wrong words are not known, so each gives back the most that any saves.
        // It must also be said which words are the wrong ones.
        let which = [0, 1].map(|label| {
            let (all, wrong) = (self.totals[label], wrong[label]);
            times_log(all) - times_log(wrong) - times_log(all - wrong)
        });
        let net = |at: usize| (saved[at] - wrong[at % 2] * most[at] - which[at % 2]).max(0.0);
        let [if_rejecting, if_accepting] = [net(2) + net(1), net(0) + net(3)];
        // Each accepted word also pays to say which of the machine's lengths it has.
        Saving {
            bits: if_rejecting.max(if_accepting)
                - self.totals[1] * log2(1.0 + spare_lengths / seen_lengths.max(1.0)),
            other_label: u8::from(if_accepting > if_rejecting),
        }
    }
}

/// Whether the rejected words look like the accepted ones, and not like any words at all: their
/// symbols are far from evenly spread, and the accepted words' frequencies explain most of that.
pub(super) fn has_near_misses(examples: &[Example]) -> bool {
    /// Fewer bits a symbol than this may be chance.
    const LEAST_BITS: f64 = 0.1;
    let mut counts = [[0.0; 2]; 256];
    for Example { word, outputs } in examples {
        for &symbol in word {
            counts[usize::from(symbol)][usize::from(outputs[0])] += 1.0;
        }
    }
    let seen = Vec::from_iter(counts.into_iter().filter(|counts| *counts != [0.0; 2]));
    let [rejected, accepted] =
        [0, 1].map(|label| seen.iter().map(|counts| counts[label]).sum::<f64>());
    let even = (seen.len() as f64).recip();
    // The bits that a rejected word's symbol saves under such frequencies, beside even ones.
    let saving = |frequency: &dyn Fn(&[f64; 2]) -> f64| {
        let terms = seen.iter().filter(|counts| counts[0] > 0.0);
        terms
            .map(|counts| counts[0] / rejected * (frequency(counts) / even).log2())
            .sum::<f64>()
    };
    let by_own = saving(&|counts| counts[0] / rejected);
    // A near miss may have any symbol, so a part of its frequencies stays even.
    let by_accepted = saving(&|counts| 0.8 * counts[1] / accepted + 0.2 * even);
    by_own > LEAST_BITS && by_accepted > by_own / 2.0
}

/// The lengths from the shortest accepted word to the longest or, if those are one, all up to twice
/// that. There are none if whoever drew the words seems to have chosen their lengths.
fn telling_lengths(lengths: &[[f64; 2]]) -> Range<usize> {
    let with =
        |label: usize| (0..lengths.len()).filter(move |&length| lengths[length][label] > 0.0);
    let is_chosen = with(0).count() > 0 && with(0).all(|length| lengths[length][1] > 0.0);
    let accepted: f64 = lengths.iter().map(|words| words[1]).sum();
    match with(1).min().zip(with(1).max()) {
        Some(_) if is_chosen || accepted < WORDS_TO_SHOW_LENGTHS => 0..0,
        Some((only, longest)) if only == longest && only < LONGEST / 2 => 0..2 * only + 1,
        Some((shortest, longest)) => shortest..longest,
        None => 0..0,
    }
}

#[inline(always)]
fn times_log(count: f64) -> f64 {
    count * log2(count.max(1.0))
}

/// The logarithm of a positive number, to within 10⁻⁶, in operations that vectorise.
#[inline(always)]
fn log2(number: f64) -> f64 {
    const FRACTION_BITS: u32 = 52;
    let low = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let exponent = (number.to_bits().wrapping_sub(low) as i64) >> FRACTION_BITS;
    let near_one = f64::from_bits(
        number
            .to_bits()
            .wrapping_sub((exponent << FRACTION_BITS) as u64),
    );
    // The series of the inverse hyperbolic tangent.
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    let series = 1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0)));
    f64::from(exponent as i32) + 2.0 * std::f64::consts::LOG2_E * ratio * series
}
