//! How a log was read, so that the next one can be read in the same way.

use serde::{Deserialize, Serialize};

/// The columns and forms that a log was found, or said, to have. An automaton's file keeps them
/// under the names of the flags that would give them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LogReading {
    pub(crate) session: Option<String>,
    pub(crate) event: Vec<String>,
    pub(crate) input_column: Option<String>,
    pub(crate) output_column: Option<String>,
    pub(crate) time: Vec<String>,
    pub(crate) time_format: Option<String>,
    pub(crate) gap: Option<f64>,
    /// What stands between the events of a line, where the events' names could not tell.
    pub(crate) separator: Option<String>,
    /// What follows the name of its session, with which each line opens.
    pub(crate) name_separator: Option<String>,
}
