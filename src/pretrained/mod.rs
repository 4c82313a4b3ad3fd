//! Pretrained language models: prompted with examples, or fine-tuned.

#[cfg(feature = "download")]
mod download;
#[cfg(feature = "pretrained")]
mod files;
#[cfg(feature = "pretrained")]
mod hub;
#[cfg(feature = "pretrained")]
mod hub_settings;
#[cfg(feature = "pretrained")]
mod language_model;
#[cfg(feature = "pretrained")]
mod llama;
#[cfg(feature = "pretrained")]
mod prompted;
#[cfg(feature = "pretrained")]
mod rope;
#[cfg(feature = "pretrained")]
mod t5;
#[cfg(all(test, feature = "pretrained"))]
mod tests;
#[cfg(feature = "pretrained")]
mod text;
#[cfg(feature = "pretrained")]
mod tuned;
#[cfg(not(feature = "pretrained"))]
mod unavailable;
#[cfg(feature = "pretrained")]
mod weights;

#[cfg(feature = "pretrained")]
pub(crate) use prompted::Prompted;
#[cfg(feature = "pretrained")]
pub(crate) use tuned::{FineTunedT5, T5Metadata};
#[cfg(not(feature = "pretrained"))]
pub(crate) use unavailable::{FineTunedT5, Prompted, T5Metadata};
