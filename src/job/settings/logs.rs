//! How logs are read, and how probabilistic automata are written.

use std::path::{Path, PathBuf};

use super::files::WriteSettings;
use super::table::settings;
use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::format::log::LogOptions;
use crate::format::{InputFormat, file};
use crate::probabilistic::ProbabilisticAutomaton;
use crate::report::{OutputFormat, USUALLY_HIDDEN};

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

settings! {
    /// What a picture of a probabilistic automaton leaves out.
    pub struct RaritySettings under "Files" {
        /// In a picture of a probabilistic automaton, hide the transitions that a session takes
        /// less often than this, on average.
        hide_rare: f64 = USUALLY_HIDDEN => value("RATE"), range(0, 1);
    }
}

impl WriteSettings {
    /// The format for a probabilistic automaton in `out` or, with no file, in the result.
    pub(crate) fn automaton_format(&self, out: Option<&Path>) -> Result<OutputFormat> {
        let own = || out.map_or(Ok(OutputFormat::Dot), OutputFormat::of);
        let format = self.to.map_or_else(own, Ok)?;
        format.check_for_automaton().map(|()| format)
    }

    /// Returns the path written.
    pub(crate) fn write_automaton(
        &self,
        automaton: &ProbabilisticAutomaton,
        rarity: &RaritySettings,
        out: Option<&Path>,
        context: &Context,
    ) -> Result<Option<PathBuf>> {
        if let Some(path) = out {
            let format = self.automaton_format(out)?;
            file::write(path, format.render_automaton(automaton, rarity.hide_rare)?)?;
            let is_ignored = !format.is_picture() && rarity.hide_rare != USUALLY_HIDDEN;
            context.warn_of_ignored("--hide-rare", is_ignored, "where no picture is drawn");
            if automaton.detector.is_some()
                && matches!(format, OutputFormat::Dot | OutputFormat::Prism)
            {
                let note =
                    error!("only a .json file keeps the thresholds and counts that `score` uses");
                context.note(note.in_file(path));
            }
        }
        Ok(out.map(Path::to_owned))
    }
}
