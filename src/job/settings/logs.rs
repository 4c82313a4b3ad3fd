//! How logs are read.

use super::table::settings;
use crate::error::{Result, ensure};
use crate::format::InputFormat;
use crate::format::log::LogOptions;

settings! {
    /// Which column of a log holds what. A field within a JSON field is `outer.inner`.
    pub struct LogSettings under "Logs" {
        /// The column that says which session an event is of [default: one called session, case or
        /// the like].
        session: Option<String> => value("COLUMN");
        /// The column that names the event; several are joined [default: one called event, activity
        /// or the like].
        event: Vec<String> => value("COLUMN");
        /// The column of each event's input [default: one called input or request].
        input_column: Option<String> => value("COLUMN");
        /// The column of its output [default: one called output or response].
        output_column: Option<String> => value("COLUMN");
        /// The column by which events are ordered, or none; several are joined, and a last one of
        /// numbers orders equal times [default: one called time, timestamp or the like].
        time: Vec<String> => value("COLUMN");
        /// How times are written, as in '%d/%m/%Y %H:%M' [default: numbers, ISO 8601 and the usual
        /// forms of logs].
        time_format: Option<String> => value("PATTERN");
        /// A longer pause ends a session, and a later event of its name begins another.
        gap: Option<f64> => value("SECONDS"), range(0, u32::MAX);
    }
}

impl LogSettings {
    pub(crate) fn options(&self, format: Option<InputFormat>) -> Result<LogOptions<'_>> {
        ensure!(
            self.event.is_empty() || self.input_column.is_none() && self.output_column.is_none(),
            "give --event, or --input-column and --output-column, not both"
        );
        Ok(LogOptions {
            format,
            session: self.session.as_deref(),
            event: &self.event,
            input: self.input_column.as_deref(),
            output: self.output_column.as_deref(),
            time: &self.time,
            time_format: self.time_format.as_deref(),
            gap: self.gap,
            ..LogOptions::default()
        })
    }

    pub(crate) fn is_any_given(&self) -> bool {
        !self
            .options(None)
            .is_ok_and(|options| !options.names_columns())
    }
}
