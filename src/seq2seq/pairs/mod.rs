//! A Transformer or a recurrent network that learns from inputs and their answers alone, in the
//! task's own tokens.

mod course;
mod metadata;
mod model;
mod plan;
mod seen;

pub(crate) use course::train;
pub(crate) use metadata::{Design, PairMetadata};
pub(crate) use model::{PairModel, Written};
pub(crate) use plan::PairPlan;
pub(crate) use seen::Seen;
