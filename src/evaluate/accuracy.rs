//! What a test at one length found.

use serde::{Deserialize, Serialize};

use crate::report::plot::{Curve, Mark};

/// A model's accuracy at one length.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The symbols in a word, or the digits in the longer operand.
    pub length: usize,
    /// For problems of digits, the chance that one repeats the last.
    pub alpha: Option<f64>,
    /// The share of whole answers that are right. A word's answer is its last label or, from a
    /// Mealy machine, all its outputs. `None` if the length is beyond the model.
    pub accuracy: Option<f64>,
    /// The inputs that were tried.
    pub count: usize,
    /// The inputs on which the model is right.
    pub right: usize,
    /// The lower end of Wilson's 95% interval.
    pub ci_low: Option<f64>,
    /// The upper end of that interval.
    pub ci_high: Option<f64>,
    /// An acceptor's accuracy on words in the language.
    pub accuracy_accepted: Option<f64>,
    /// An acceptor's accuracy on words outside the language.
    pub accuracy_rejected: Option<f64>,
    /// Whether it is certain that training saw none of these inputs.
    pub held_out: bool,
    /// Why the model cannot represent this length.
    pub beyond: Option<String>,
    /// The first length, of those tested at this α, whose accuracy is below the mark for a pass.
    pub first_failing_length: Option<usize>,
    /// The mean share of an answer's tokens that are right, place by place. Where the answer is one
    /// label, that is the accuracy.
    pub token_accuracy: Option<f64>,
    /// The share of words on which the label of every prefix is right, but for the empty prefix.
    /// `None` unless the model shows them all.
    pub prefix_accuracy: Option<f64>,
    /// The accuracy of always giving the commonest answer among these inputs.
    pub majority_accuracy: Option<f64>,
    /// The length of the shortest of these inputs, or of their prefixes, on which it is wrong.
    pub shortest_failure: Option<usize>,
    /// In a test by depth, how deeply the words are nested. `length` is then that of the longest.
    pub depth: Option<usize>,
    /// In such a test, the first depth whose accuracy is below the mark for a pass.
    pub first_failing_depth: Option<usize>,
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
    /// Its place on the axis of its test: its depth if it has one, and otherwise its length.
    pub(crate) fn position(&self) -> usize {
        self.depth.unwrap_or(self.length)
    }

    /// What that axis measures.
    pub(crate) fn axis(&self) -> &'static str {
        self.depth.map_or("length", |_| "depth")
    }

    pub(crate) fn is_first_failure(&self) -> bool {
        self.first_failing_depth.or(self.first_failing_length) == Some(self.position())
    }

    pub(crate) fn mark(&self) -> Option<Mark> {
        Some(Mark {
            length: self.position(),
            is_depth: self.depth.is_some(),
            accuracy: self.accuracy?,
            range: (self.ci_low?, self.ci_high?),
            majority: self.majority_accuracy,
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
