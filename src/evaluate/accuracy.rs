//! What a test at one length found.

use serde::{Deserialize, Serialize};

use crate::report::plot::{Curve, Mark};

const FAILURES_KEPT: usize = 3;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// A model's accuracy at one length.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The symbols in a word, or the digits in the longer operand.
    pub length: usize,
    /// For problems of digits, the chance that one repeats the last.
    pub alpha: Option<f64>,
    /// `None` if the length is beyond the model.
    pub accuracy: Option<f64>,
    /// The inputs that were tried.
    pub count: usize,
    /// Those on which the model is right.
    pub right: usize,
    /// The lower end of Wilson's 95% interval.
    pub ci_low: Option<f64>,
    /// Its upper end.
    pub ci_high: Option<f64>,
    /// An acceptor's accuracy on words in the language.
    pub accuracy_accepted: Option<f64>,
    /// The same on words outside it.
    pub accuracy_rejected: Option<f64>,
    /// Whether it is certain that training saw none of these inputs.
    pub held_out: bool,
    /// Why the model cannot represent this length.
    pub beyond: Option<String>,
    /// Among the lengths tested at this α.
    pub first_failing_length: Option<usize>,
    /// For a model of pairs, the mean share of an answer's tokens that are right.
    pub token_accuracy: Option<f64>,
    /// The first few inputs on which it is wrong.
    pub failures: Vec<Failure>,
}

/// An input on which a model is wrong.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// With spaces between its symbols.
    pub input: String,
    /// The right answer.
    pub expected: String,
    /// The model's.
    pub output: String,
}

impl Score {
    pub(crate) fn new(length: usize, alpha: Option<f64>) -> Self {
        Self {
            length,
            alpha,
            ..Self::default()
        }
    }

    /// `failure` gives the input, what was expected and the output.
    pub(crate) fn add(&mut self, is_right: bool, failure: impl FnOnce() -> [String; 3]) {
        if !is_right && self.failures.len() < FAILURES_KEPT {
            let [input, expected, output] = failure();
            self.failures.push(Failure {
                input,
                expected,
                output,
            });
        }
        self.right += usize::from(is_right);
        self.count += 1;
        let count = self.count as f64;
        let share = self.right as f64 / count;
        let spread = Z * (count * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        let end = |sign: f64| (count * share + Z * Z / 2.0 + sign * spread) / (count + Z * Z);
        // Rounding must not put an end on the wrong side of a perfect score.
        self.ci_low = Some(end(-1.0).clamp(0.0, share));
        self.ci_high = Some(end(1.0).clamp(share, 1.0));
        self.accuracy = Some(share);
    }

    pub(crate) fn mark(&self) -> Option<Mark> {
        Some(Mark {
            length: self.length,
            accuracy: self.accuracy?,
            range: (self.ci_low?, self.ci_high?),
        })
    }
}

/// `scores`, cut into one run for each α.
pub(crate) fn by_alpha(scores: &[Score]) -> impl Iterator<Item = &[Score]> {
    scores.chunk_by(|a, b| a.alpha == b.alpha)
}

/// `name`, with the α of `run` if `all` has several.
pub(crate) fn title(name: &str, run: &[Score], all: &[Score]) -> String {
    match run[0].alpha {
        Some(alpha) if run.len() < all.len() => format!("{name}, α = {alpha}"),
        _ => name.to_owned(),
    }
}

pub(crate) fn curves(name: &str, scores: &[Score]) -> Vec<Curve> {
    let curve = |run: &[Score]| Curve {
        name: title(name, run, scores),
        marks: run.iter().filter_map(Score::mark).collect(),
    };
    by_alpha(scores).map(curve).collect()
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
            let mut score = Score::default();
            (0..count).for_each(|index| score.add(index < right, Default::default));
            assert_eq!(
                [score.ci_low, score.ci_high].map(|end| (end.unwrap() * 1e4).round() / 1e4),
                expected
            );
            assert_eq!(score.failures.len(), FAILURES_KEPT);
        }
    }
}
