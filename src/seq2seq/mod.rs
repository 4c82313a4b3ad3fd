//! Sequence-to-sequence models, which read a whole input and write its answer.
//!
//! Every task reaches them as pairs of an input and a target: a file's rows, or what a rule draws.
//! A written style, such as a scratchpad, is one more rule.

mod batch;
mod decode;
mod fit;
mod metadata;
mod model;
mod plan;
mod seen;
mod train;
mod version_1;
mod writer;

pub(crate) use fit::{FitConfig, Seq2SeqRecord, Trainable, fit};
pub(crate) use metadata::{Design, Metadata};
pub(crate) use model::ScratchModel;
pub(crate) use plan::{InitialWeights, Prompting, Seq2SeqPlan};
pub(crate) use seen::Seen;
pub(crate) use train::train;
pub(crate) use version_1::MetadataV1;
pub(crate) use writer::{Attempt, Writer};

use crate::error::{Error, error};
use crate::format::json::Stamp;

pub(crate) fn stamp() -> Stamp {
    Stamp::new("nerode-solver", 3)
}

/// The error for a caller that needs an acceptor or a controller.
pub(crate) fn has_no_automaton() -> Error {
    error!("this model writes out its answers, and so has no automaton")
        .with_help("test it with `nerode lengths`, or train one with --style tutor")
}
