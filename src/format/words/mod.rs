//! Files of examples: labelled words, traces and pairs. Each reader yields entries, and one piece
//! of code decides what they are, and makes symbols of them.

pub(super) mod abbadingo;
mod answers;
mod columns;
mod entry;
mod flare;
mod inputs;
mod memory;
mod read;
mod sample;
#[cfg(test)]
mod tests;

pub(crate) use super::spelling::one_each;
pub(crate) use super::table::names::label;
pub(super) use entry::Entry;
pub use memory::sample_over_names;
pub(super) use read::examples;
pub(crate) use read::{parse, read, read_pairs};
pub(crate) use sample::{Examples, Words};
