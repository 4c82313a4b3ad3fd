//! What every sequence-to-sequence model can be asked, whether it is ours or pretrained.

use super::seen::Seen;
use crate::error::Result;
use crate::monitor::Progress;
use crate::task::text::{PromptFormat, TextExample};
use crate::tutor::spell;
use crate::word::Alphabet;

/// What a model wrote for one example, and how that compares with the example's target.
#[derive(Debug, Clone, Default)]
pub(crate) struct Attempt {
    /// All that it wrote, its working included.
    pub(crate) written: String,
    /// The final answer in that, with spaces between its tokens.
    pub(crate) answer: Option<String>,
    pub(crate) is_right: bool,
    /// The share of the answer's tokens that are right, place by place.
    pub(crate) token_share: f64,
}

impl Attempt {
    /// Judges only the final answer in `written`, and not the working before it.
    pub(crate) fn in_style(format: &PromptFormat, written: String, example: &TextExample) -> Self {
        let ours = format.read(&written);
        let truth = format.read(&example.target).unwrap_or_default();
        let places = ours.iter().flatten().zip(&truth);
        let right = places.filter(|(ours, truth)| ours == truth).count();
        Self {
            is_right: ours.as_ref() == Some(&truth),
            token_share: right as f64 / truth.len().max(1) as f64,
            answer: ours.map(|digits| spell(&digits, " ")),
            written,
        }
    }
}

/// A model that answers by greedy generation.
pub(crate) trait Writer: Sync {
    /// The style of its problems. `None` if it reads and writes its task's own tokens.
    fn prompt_format(&self) -> Option<&PromptFormat>;

    /// The tokens of its inputs and of its answers, if it has no style.
    fn own_tokens(&self) -> Option<[&Alphabet; 2]> {
        None
    }

    /// The inputs that it may have been trained on or shown.
    fn seen(&self) -> &Seen;

    /// How many examples of each length it can be asked in reasonable time.
    fn usual_count(&self) -> usize;

    /// Why it cannot represent inputs of this length, or one of these `examples` of it.
    fn why_too_long(&self, length: usize, examples: &[TextExample]) -> Option<String>;

    /// Answers each example, none of which may be too long for it. A target only limits how
    /// much is written. With `scores_end`, the end mark counts as one of an answer's tokens.
    fn attempt(
        &self,
        examples: &[TextExample],
        scores_end: bool,
        progress: &Progress,
    ) -> Result<Vec<Attempt>>;
}
