//! The metadata with which version 1 of the checkpoint stored a Transformer in a style.

use serde::Deserialize;

use super::metadata::{Metadata, longest_in};
use super::seen::Seen;
use crate::choice::Choice;
use crate::dataset::Labels;
use crate::error::{Result, ensure};
use crate::network::Shape;
use crate::task::text::PromptFormat;
use crate::word::Alphabet;

#[derive(Deserialize)]
pub(crate) struct MetadataV1 {
    notation: PromptFormat,
    /// The style's tokens, and last the end mark.
    vocabulary: Vec<String>,
    shape: Shape,
}

impl MetadataV1 {
    /// Today's metadata for the same weights.
    pub(crate) fn upgraded(mut self) -> Result<Metadata> {
        self.notation.check()?;
        ensure!(
            self.vocabulary.pop().is_some_and(|last| last == "<end>"),
            "the model's vocabulary has no end mark"
        );
        let tokens = Alphabet::new(&self.vocabulary)?;
        Ok(Metadata {
            task: self.notation.operation.name().to_owned(),
            address: None,
            prompt_format: Some(self.notation),
            inputs: tokens.clone(),
            outputs: tokens,
            blanks: false,
            labels: Labels::Word,
            longest: longest_in(&self.notation, 1),
            shape: self.shape,
            seen: Seen::ControllersProblems,
        })
    }
}
