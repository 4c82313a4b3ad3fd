//! The name and version with which each of our JSON documents opens.

use serde::{Deserialize, Serialize};

use super::error::located;
use crate::error::{Result, ensure};
use crate::format::check_version;

/// The fields by which each of our JSON documents says what it is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Stamp {
    format: String,
    version: u32,
}

impl Stamp {
    pub(crate) fn new(format: &str, version: u32) -> Self {
        Self {
            format: format.to_owned(),
            version,
        }
    }

    /// Whether `text` is of this format, in any version.
    pub(crate) fn is_on(&self, text: &str) -> bool {
        serde_json::from_str(text).is_ok_and(|found: Self| found.format == self.format)
    }

    /// Whether `text` is valid JSON, but not of this format.
    pub(crate) fn is_foreign(&self, text: &str) -> bool {
        !self.is_on(text) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
    }

    /// A document with this stamp and the fields of `contents`.
    pub(crate) fn write(self, contents: &impl Serialize) -> String {
        #[derive(Serialize)]
        struct Document<T> {
            #[serde(flatten)]
            stamp: Stamp,
            #[serde(flatten)]
            contents: T,
        }
        let document = Document {
            stamp: self,
            contents,
        };
        serde_json::to_string_pretty(&document).expect("plain data") + "\n"
    }

    /// Parses `text` if it bears this stamp, or that of an earlier version.
    pub(crate) fn parse<T: serde::de::DeserializeOwned>(&self, text: &str) -> Result<T> {
        let found: Self = serde_json::from_str(text).map_err(located)?;
        ensure!(
            found.format == self.format,
            "this is a {} file, not a {} file",
            found.format,
            self.format
        );
        check_version(found.version, self.version)?;
        serde_json::from_str(text).map_err(located)
    }
}
