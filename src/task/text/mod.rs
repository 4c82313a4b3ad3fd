//! Problems written out as text, for a model that sees the whole number and writes the answer.

mod calls;
mod draw;
mod names;
mod number;
mod prompt_format;
mod steps;
mod style;
#[cfg(test)]
mod tests;

pub(crate) use prompt_format::{EQUALS, PromptFormat, TextExample};
pub(crate) use style::Operation;
pub use style::{Markers, Style};
