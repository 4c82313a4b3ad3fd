//! Whole jobs, made of the steps in the other modules.

pub(crate) mod comparison;
pub(crate) mod lengths;
pub(crate) mod run;
