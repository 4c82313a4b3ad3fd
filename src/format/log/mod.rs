//! Logs: a session on each line, an event on each row of a table or of JSON Lines, or XES.

mod delimiter;
mod gather;
mod layout;
mod lines;
mod options;
mod sessions;
mod table;
#[cfg(test)]
mod tests;
mod time;
mod xes;

use std::fs::File;
use std::path::Path;

pub(crate) use options::LogOptions;
pub(crate) use sessions::Session;

use super::spelling::sorted;
use super::text::{Text, unreadable};
use super::{InputFormat, file};
use crate::error::{Result, ensure, error};
use crate::monitor::Progress;
use crate::sample::{Log, LogReading, Sample};
use crate::word::{Alphabet, Symbol, Word};
use gather::Gatherer;

/// `-` is standard input. If `may_be_live`, a pipe's layout is decided on what it holds so far.
pub(crate) fn open(path: &Path, may_be_live: bool) -> Result<Text<'static>> {
    if path == Path::new("-") {
        return Text::stream(std::io::stdin(), may_be_live);
    }
    file::note_input(path);
    let opened = File::open(path).map_err(|cause| unreadable(&cause))?;
    Text::stream(opened, may_be_live && !path.is_file())
}

/// Hands over each session once it is whole, with the names of the events so far, which begin with
/// those that are `known`. Returns all the names, how the log was read, and notes on what had to
/// be guessed.
pub(crate) fn each_session(
    text: Text,
    options: LogOptions,
    known: Option<&Alphabet>,
    progress: &Progress,
    mut take: impl FnMut(Session<Symbol>, &Alphabet) -> Result<()>,
) -> Result<((Alphabet, LogReading), Vec<String>)> {
    let mut gatherer = Gatherer::new(known, progress, &mut take);
    let opening = &text.opening;
    let format = options
        .format
        .unwrap_or_else(|| InputFormat::guess(Path::new(""), opening));
    let is_machine = opening.contains("\"format\": \"nerode-") || opening.starts_with("digraph ");
    ensure!(
        !is_machine && format != InputFormat::Jflap,
        "this is a machine, and a log is needed"
    );
    match format {
        _ if opening.trim().is_empty() => {}
        InputFormat::Xes => xes::read(text, options, &mut gatherer)?,
        _ if options.format.is_some() && !format.holds_words() && format != InputFormat::Json => {
            return Err(error!(
                "a log is a table, JSON Lines, XES, or a session on each line"
            ));
        }
        _ => table::read(text, options, &mut gatherer)?,
    }
    Ok(((gatherer.names, gatherer.reading), gatherer.notes))
}

/// A whole log, and notes on what had to be guessed.
pub(crate) fn read(
    text: Text,
    options: LogOptions,
    progress: &Progress,
) -> Result<(Log, Vec<String>)> {
    let mut log = Log::default();
    let ((names, reading), notes) = each_session(text, options, None, progress, |session, _| {
        log.events.extend(session.events);
        log.end_session()
    })?;
    (log.alphabet, log.reading) = (names, reading);
    log.sort_alphabet();
    Ok((log, notes))
}

/// The traces in a log of inputs and outputs, and notes on what had to be guessed.
pub(crate) fn read_traces(
    text: Text,
    options: LogOptions,
    progress: &Progress,
) -> Result<(Sample, Vec<String>)> {
    let options = LogOptions {
        wants_traces: true,
        ..options
    };
    let mut sessions = Vec::new();
    let ((names, _), notes) = each_session(text, options, None, progress, |session, _| {
        sessions.push(session);
        Ok(())
    })?;
    ensure!(!sessions.is_empty(), "the log has no event");
    let side = |side: usize| -> Result<(Alphabet, Vec<Word>)> {
        let of_side =
            |events: &[Symbol]| Word::from_iter(events.iter().skip(side).step_by(2).copied());
        let mut words = Vec::from_iter(sessions.iter().map(|session| of_side(&session.events)));
        let alphabet = sorted(
            words
                .iter()
                .flatten()
                .map(|&event| names.name(event))
                .collect(),
        )?;
        let symbols = Vec::from_iter(names.names().iter().map(|name| alphabet.symbol(name)));
        for symbol in words.iter_mut().flatten() {
            *symbol = symbols[*symbol as usize].expect("it is in its own alphabet");
        }
        Ok((alphabet, words))
    };
    let ((inputs, words), (outputs, answers)) = (side(0)?, side(1)?);
    let mut sample = Sample::of_traces(inputs, outputs, words.into_iter().zip(answers))?;
    for row in &mut sample.rows {
        row.line = sessions[row.line - 1].line;
    }
    Ok((sample, notes))
}

impl Log {
    /// Reads a log whose columns have their usual names, one with a session on each line, or XES.
    /// [`job::learn`](crate::job::learn) takes the names of other columns.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let text = open(path.as_ref(), false);
        let log = text.and_then(|text| read(text, LogOptions::default(), &Progress::silent()));
        Ok(log.map_err(|error| error.in_file(path))?.0)
    }

    /// Reads a log from text in memory, in any form that [`Log::load`] takes.
    ///
    /// ```
    /// let log = nerode::Log::parse("session,time,event\n1,2,close\n2,1,open\n1,1,open")?;
    /// assert_eq!(log, nerode::Log::parse("open close\nopen")?);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let text = Text::stream(text.as_bytes(), false)?;
        Ok(read(text, LogOptions::default(), &Progress::silent())?.0)
    }
}
