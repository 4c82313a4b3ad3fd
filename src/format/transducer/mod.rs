//! Transducers in files: our JSON, and AT&T text for OpenFst.

pub(crate) mod att;
pub(crate) mod json;

use std::path::Path;

use super::file;
use crate::error::Result;
use crate::transducer::Transducer;

impl Transducer {
    /// Reads the JSON that [`Transducer::save`] writes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_lines(path.as_ref(), json::parse)
    }

    /// Reads that JSON from text in memory.
    pub fn parse(text: &str) -> Result<Self> {
        json::parse(text)
    }
}
