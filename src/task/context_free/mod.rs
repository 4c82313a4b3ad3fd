//! Context-free languages as tasks: their rules, a parser, and words drawn by length or by depth.

mod counts;
mod dataset;
mod earley;
mod language;
mod rules;
mod sampler;
#[cfg(test)]
mod tests;

pub(crate) use dataset::ContextFreeDataset;
pub(crate) use language::{ContextFree, StoredGrammar};
pub(crate) use sampler::{LONGEST, Nester, WordSampler};
