//! Pretrained language models: prompted with examples, or fine-tuned.

#[cfg(feature = "download")]
mod download;
mod files;
mod hub;
mod hub_settings;
mod language_model;
mod llama;
mod prompted;
mod rope;
mod t5;
#[cfg(test)]
mod tests;
mod text;
mod tuned;
mod weights;

pub(crate) use prompted::{Prompted, Prompting};
pub(crate) use tuned::{FineTunedT5, T5Metadata};
