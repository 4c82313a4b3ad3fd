//! How a log is to be read.

use crate::format::InputFormat;

/// What the user says of a log. Columns are given by their names.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LogOptions<'a> {
    pub(crate) format: Option<InputFormat>,
    pub(crate) session: Option<&'a str>,
    pub(crate) event: &'a [String],
    pub(crate) input: Option<&'a str>,
    pub(crate) output: Option<&'a str>,
    pub(crate) time: &'a [String],
    pub(crate) time_format: Option<&'a str>,
    /// A pause of more seconds than this ends a session.
    pub(crate) gap: Option<f64>,
    /// Whether each event is wanted as two: its input, and then its output.
    pub(crate) wants_traces: bool,
}

impl LogOptions<'_> {
    /// Whether the log must have columns.
    pub(crate) fn names_columns(&self) -> bool {
        self.session.or(self.input).or(self.output).is_some()
            || self.time_format.is_some()
            || self.gap.is_some()
            || !(self.event.is_empty() && self.time.is_empty())
    }
}
