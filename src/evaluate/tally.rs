//! The running count of one model's test at one length.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::accuracy::{Failure, Score};
use crate::error::Result;
use crate::monitor::Progress;
use crate::random::{Rng, stream};

const FAILURES_KEPT: usize = 3;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// How a model did on one input.
#[derive(Default)]
pub(super) struct Verdict {
    /// The length of the input.
    pub(super) length: usize,
    /// Whether the whole answer is right.
    pub(super) is_right: bool,
    /// The share of the answer's tokens that are right.
    pub(super) token_share: f64,
    /// Whether it is certain that training did not see the input.
    pub(super) is_new: bool,
    /// For an acceptor, whether the word is in the language.
    pub(super) is_member: Option<bool>,
    /// Whether the label of every prefix is right, if the model shows them all.
    pub(super) are_prefixes_right: Option<bool>,
    /// The length of the shortest prefix whose label is wrong, if any is known to be.
    pub(super) wrong_at: Option<usize>,
}

pub(super) struct Tally<'a> {
    /// The length under test or, in a test by depth, the depth.
    pub(super) length: usize,
    pub(super) alpha: Option<f64>,
    /// Draws the inputs. It depends on the seed and the length alone, so all models get the same.
    pub(super) rng: Rng,
    pub(super) progress: &'a Progress<'a>,
    /// How many inputs are to be tried.
    wanted: usize,
    score: Score,
    token_shares: f64,
    /// How often each right answer occurred, by its hash.
    answers: FxHashMap<u64, usize>,
    /// Among the words whose prefixes were all shown, and among an acceptor's words of each label.
    prefixes: Share,
    by_label: [Share; 2],
}

#[derive(Default, Clone, Copy)]
struct Share {
    right: usize,
    all: usize,
}

impl Share {
    fn add(&mut self, is_right: bool) {
        self.right += usize::from(is_right);
        self.all += 1;
    }

    fn get(self) -> Option<f64> {
        (self.all > 0).then(|| self.right as f64 / self.all as f64)
    }
}

impl<'a> Tally<'a> {
    pub(super) fn new(
        (length, alpha): (usize, Option<f64>),
        wanted: usize,
        by_depth: bool,
        seed: u64,
        progress: &'a Progress<'a>,
    ) -> Self {
        Self {
            length,
            alpha,
            rng: stream(seed, &format!("test at {length}")),
            progress,
            wanted,
            score: Score {
                held_out: true,
                length: if by_depth { 0 } else { length },
                depth: by_depth.then_some(length),
                alpha,
                ..Score::default()
            },
            token_shares: 0.0,
            answers: FxHashMap::default(),
            prefixes: Share::default(),
            by_label: Default::default(),
        }
    }

    pub(super) fn is_by_depth(&self) -> bool {
        self.score.depth.is_some()
    }

    /// How many inputs to draw and answer next, or `None` at the end. It bounds memory, and is a
    /// multiple of four, which keeps labels and near misses balanced.
    pub(super) fn next_chunk(&self) -> Result<Option<usize>> {
        let (count, length, axis) = (self.score.count, self.length, self.score.axis());
        (self.progress).status(format_args!("{count} inputs tested at {axis} {length}"));
        self.progress.check()?;
        let most = 4 * ((1 << 22) / (length + 1)).clamp(1, 256);
        Ok((count < self.wanted).then(|| most.min(self.wanted - count)))
    }

    /// Counts an input whose right answer is `expected`. `failure` gives the input, that answer and
    /// the model's, as text.
    pub(super) fn add(
        &mut self,
        expected: impl Hash,
        verdict: Verdict,
        failure: impl FnOnce() -> [String; 3],
    ) {
        let score = &mut self.score;
        if !verdict.is_right && score.failures.len() < FAILURES_KEPT {
            let [input, expected, output] = failure();
            let failure = Failure {
                input,
                expected,
                output,
            };
            if !score.failures.contains(&failure) {
                score.failures.push(failure);
            }
        }
        score.right += usize::from(verdict.is_right);
        score.count += 1;
        score.held_out &= verdict.is_new;
        if score.depth.is_some() {
            score.length = verdict.length.max(score.length);
        }
        let wrong_at = (verdict.wrong_at).or((!verdict.is_right).then_some(verdict.length));
        score.shortest_failure = wrong_at.into_iter().chain(score.shortest_failure).min();
        self.token_shares += verdict.token_share;
        let hash = FxBuildHasher.hash_one(expected);
        *self.answers.entry(hash).or_default() += 1;
        if let Some(are_right) = verdict.are_prefixes_right {
            self.prefixes.add(are_right);
        }
        if let Some(is_member) = verdict.is_member {
            self.by_label[usize::from(is_member)].add(verdict.is_right);
        }
    }

    /// The score of a length that the model cannot represent, for this reason.
    pub(super) fn beyond(self, reason: String) -> Score {
        Score {
            beyond: Some(reason),
            length: self.score.length,
            depth: self.score.depth,
            alpha: self.alpha,
            ..Score::default()
        }
    }

    pub(super) fn finish(self) -> Score {
        if self.score.count == 0 {
            let reason = format!("the language has no word of that {}", self.score.axis());
            return self.beyond(reason);
        }
        let count = self.score.count as f64;
        let share = self.score.right as f64 / count;
        let spread = Z * (count * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        let end = |sign: f64| (count * share + Z * Z / 2.0 + sign * spread) / (count + Z * Z);
        let commonest = self.answers.values().max();
        let shows_prefixes = self.prefixes.all == self.score.count;
        Score {
            accuracy: Some(share),
            // Rounding must not put an end on the wrong side of a perfect score.
            ci_low: Some(end(-1.0).clamp(0.0, share)),
            ci_high: Some(end(1.0).clamp(share, 1.0)),
            accuracy_rejected: self.by_label[0].get(),
            accuracy_accepted: self.by_label[1].get(),
            token_accuracy: Some(self.token_shares / count),
            prefix_accuracy: self.prefixes.get().filter(|_| shows_prefixes),
            majority_accuracy: commonest.map(|&times| times as f64 / count),
            ..self.score
        }
    }
}

/// The share of the places of `truth` at which `ours` has the same token.
pub(super) fn share_alike<T: PartialEq>(ours: &[T], truth: &[T]) -> f64 {
    let alike = ours.iter().zip(truth).filter(|(a, b)| a == b).count();
    match truth.len() {
        0 => f64::from(ours.is_empty()),
        places => alike as f64 / places as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_wilsons() {
        // Newcombe (1998), table II, method 3.
        for (right, count, expected) in [
            (81, 263, [0.2553, 0.3662]),
            (0, 20, [0.0, 0.1611]),
            (1, 29, [0.0061, 0.1718]),
        ] {
            let progress = Progress::silent();
            let mut tally = Tally::new((1, None), count, false, 0, &progress);
            for index in 0..count {
                let verdict = Verdict {
                    is_right: index < right,
                    ..Verdict::default()
                };
                // Each failure comes twice, and is kept once.
                tally.add(index, verdict, || {
                    [index / 2, 0, 1].map(|it| it.to_string())
                });
            }
            let score = tally.finish();
            assert_eq!(
                [score.ci_low, score.ci_high].map(|end| (end.unwrap() * 1e4).round() / 1e4),
                expected
            );
            assert_eq!(score.failures.len(), FAILURES_KEPT);
            assert!(score.failures.array_windows().all(|[a, b]| a != b));
        }
    }
}
