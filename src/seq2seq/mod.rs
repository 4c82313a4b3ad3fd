//! Sequence-to-sequence models, which read a whole problem and write its answer.

mod fit;
mod generate;
mod generator;
pub(crate) mod pairs;
pub(crate) mod scratch;
mod tokens;

pub(crate) use fit::{FitConfig, Seq2SeqConfig, Seq2SeqRecord, Trainable, fit};
pub(crate) use generator::{Generator, Question};
pub(crate) use scratch::TransformerConfig;

use crate::error::{Error, error};
use crate::format::json::Stamp;

pub(crate) fn stamp() -> Stamp {
    Stamp::new("nerode-solver", 1)
}

/// For a caller that needs an acceptor or a controller.
pub(crate) fn has_no_automaton() -> Error {
    error!("this model writes out its answers, and so has no automaton")
        .with_help("test it with `nerode lengths`, or train one with --style tutor")
}
