//! How a log is to be read.

use crate::format::InputFormat;
use crate::sample::LogReading;

/// What the user says of a log. Columns are given by their names.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LogOptions<'a> {
    pub(crate) format: Option<InputFormat>,
    pub(crate) separator: Option<&'a str>,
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
    /// How an earlier log was read. It settles what the user does not, as far as it fits this log.
    pub(crate) earlier: Option<&'a LogReading>,
}

impl<'a> LogOptions<'a> {
    /// Whether the log must have columns.
    pub(crate) fn names_columns(&self) -> bool {
        self.session.or(self.input).or(self.output).is_some()
            || self.time_format.is_some()
            || self.gap.is_some()
            || !(self.event.is_empty() && self.time.is_empty())
    }

    /// Fills in the earlier log's columns where the user has named none. `has` says whether this
    /// log has a column.
    pub(super) fn with_earlier_columns(mut self, has: impl Fn(&str) -> bool) -> Self {
        let Some(earlier) = self.earlier else {
            return self;
        };
        let one = |name: &'a Option<String>| name.as_deref().filter(|name| has(name));
        let all =
            |names: &'a [String]| Some(names).filter(|names| names.iter().all(|name| has(name)));
        self.session = self.session.or(one(&earlier.session));
        if self.event.is_empty() && self.input.or(self.output).is_none() {
            self.event = all(&earlier.event).unwrap_or_default();
            (self.input, self.output) = one(&earlier.input_column)
                .zip(one(&earlier.output_column))
                .unzip();
        }
        if self.time.is_empty() && (earlier.time == ["none"] || all(&earlier.time).is_some()) {
            self.time = &earlier.time;
        }
        self
    }

    /// The columns of the times, of which there are none for `--time none`.
    pub(super) fn time_columns(&self) -> &'a [String] {
        if self.time == ["none"] {
            &[]
        } else {
            self.time
        }
    }

    /// What these options say of the columns, for the next log to be read by.
    pub(super) fn told(&self) -> LogReading {
        LogReading {
            session: self.session.map(str::to_owned),
            event: self.event.to_vec(),
            input_column: self.input.map(str::to_owned),
            output_column: self.output.map(str::to_owned),
            time: self.time.to_vec(),
            gap: self.gap,
            ..LogReading::default()
        }
    }

    /// The columns that these options name.
    pub(super) fn columns(&self) -> Vec<&'a str> {
        let several = self.event.iter().map(String::as_str);
        Vec::from_iter(
            [self.session, self.input, self.output]
                .into_iter()
                .flatten()
                .chain(several),
        )
    }
}
