//! Logs: a session on each line, or an event on each row, in a table or in JSON Lines.

mod gather;
mod json_lines;
mod layout;
mod lines;
mod options;
mod source;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

pub(crate) use options::LogOptions;
pub(crate) use source::Source;

use super::InputFormat;
pub(crate) use super::words::events::Session;
use super::words::sorted;
use crate::error::{Result, ensure, error};
use crate::monitor::Progress;
use crate::sample::{Log, Sample};
use crate::word::{Alphabet, Symbol, Word};
use gather::Gatherer;
use table::Header;

/// Hands over each session once it is whole, with the names of the events so far, which begin with
/// those that are `known`. Returns all the names, and notes on what had to be guessed.
pub(crate) fn each_session(
    source: Source,
    options: LogOptions,
    known: Option<&Alphabet>,
    progress: &Progress,
    mut take: impl FnMut(Session<Symbol>, &Alphabet) -> Result<()>,
) -> Result<(Alphabet, Vec<String>)> {
    let mut gatherer = Gatherer::new(options, known, source.is_live, progress, &mut take);
    let is_ours = source.opening.contains("\"format\": \"nerode-");
    ensure!(
        !is_ours && !source.opening.starts_with("digraph "),
        "this is a machine, and a log is needed"
    );
    let is_json = match options.format {
        None => json_lines::resembles(&source.opening),
        Some(InputFormat::Jsonl | InputFormat::Json) => true,
        Some(format) if format.holds_words() => false,
        Some(_) => {
            return Err(error!(
                "a log is a table, JSON Lines, or a session on each line"
            ));
        }
    };
    let is_known = |name: &str| known.is_some_and(|known| known.symbol(name).is_some());
    if source.opening.trim().is_empty() {
        // There is nothing to read.
    } else if is_json {
        json_lines::read(source, &mut gatherer)?;
    } else if let Some(header) = Header::find(&source.opening, &options, &is_known)? {
        header.read(source, &mut gatherer)?;
    } else {
        lines::read(source, &mut gatherer)?;
    }
    gatherer.finish()
}

/// A whole log, and notes on what had to be guessed.
pub(crate) fn read(
    source: Source,
    options: LogOptions,
    progress: &Progress,
) -> Result<(Log, Vec<String>)> {
    let mut log = Log::default();
    let (names, notes) = each_session(source, options, None, progress, |session, _| {
        log.events.extend(session.events);
        log.end_session()
    })?;
    log.alphabet = names;
    log.sort_alphabet();
    Ok((log, notes))
}

/// The traces in a log of inputs and outputs, and notes on what had to be guessed.
pub(crate) fn read_traces(
    source: Source,
    options: LogOptions,
    progress: &Progress,
) -> Result<(Sample, Vec<String>)> {
    let options = LogOptions {
        wants_traces: true,
        ..options
    };
    let mut sessions = Vec::new();
    let (names, notes) = each_session(source, options, None, progress, |session, _| {
        sessions.push(session);
        Ok(())
    })?;
    ensure!(!sessions.is_empty(), "the log has no event");
    let side = |side: usize| -> Result<(Alphabet, Vec<Word>)> {
        let own = |events: &[Symbol]| Word::from_iter(events.iter().skip(side).step_by(2).copied());
        let mut words = Vec::from_iter(sessions.iter().map(|session| own(&session.events)));
        let alphabet = sorted(words.iter().flatten().map(|&own| names.name(own)).collect())?;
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
    /// Reads a log whose columns have their usual names, or one with a session on each line.
    /// [`job::learn`](crate::job::learn) takes the names of other columns.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let source = Source::open(path.as_ref(), false);
        let log =
            source.and_then(|source| read(source, LogOptions::default(), &Progress::silent()));
        Ok(log.map_err(|error| error.in_file(path))?.0)
    }

    /// As [`Log::load`], for text in memory.
    ///
    /// ```
    /// let log = nerode::Log::parse("session,time,event\n1,2,close\n2,1,open\n1,1,open")?;
    /// assert_eq!(log, nerode::Log::parse("open close\nopen")?);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let source = Source::new(text.as_bytes(), false)?;
        Ok(read(source, LogOptions::default(), &Progress::silent())?.0)
    }
}
