//! Transducers in files: our JSON, and AT&T text for OpenFst.

pub(crate) mod att;
pub(crate) mod json;

use std::io::Read;
use std::path::Path;

use super::{file, text};
use crate::error::Result;
use crate::transducer::Transducer;

/// How many bytes of a file show whether it holds a transducer.
const HEAD_BYTES: usize = 1 << 20;

/// Whether the plain file `path` holds a transducer.
pub(crate) fn is_in(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = text::decoded(&file::head(path, HEAD_BYTES)[..]).read_to_end(&mut head);
    read.is_ok() && json::resembles(&String::from_utf8_lossy(&head))
}

impl Transducer {
    /// Reads the JSON that [`Transducer::save`] writes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_lines(path.as_ref(), json::parse)
    }

    /// Reads that JSON from text in memory.
    pub fn from_json(text: &str) -> Result<Self> {
        json::parse(text)
    }
}
