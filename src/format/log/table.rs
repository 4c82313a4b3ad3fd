//! A log in CSV, with any usual separator, under a header.

use std::io::Read;

use rustc_hash::FxHashSet;

use super::gather::Gatherer;
use super::layout::{Layout, is_header, is_surely_header};
use super::options::LogOptions;
use super::source::{Source, not_text, unreadable};
use crate::error::{Result, error};

/// An earlier one wins over a later.
const SEPARATORS: [u8; 5] = *b"\t,;| ";
/// A header is looked for in so many rows.
const MOST_TITLES: usize = 20;
const LOOK_AHEAD: usize = 200;

/// Where a table's header is, and what it says.
pub(super) struct Header {
    separator: u8,
    /// The rows up to and with it, less the empty ones.
    rows: usize,
    names: Vec<String>,
    layout: Layout,
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        // A CR is then trimmed as white space, and a row never waits for the byte after it.
        .terminator(csv::Terminator::Any(b'\n'))
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// Less the quotes that the CSV reader leaves after a space.
fn trimmed(cell: &str) -> &str {
    let quoted = cell.strip_prefix(" \"");
    let inside = quoted.and_then(|rest| rest.trim_end().strip_suffix('"'));
    inside.unwrap_or(cell).trim()
}

fn is_empty(record: &csv::StringRecord) -> bool {
    record.iter().all(|cell| cell.trim().is_empty())
}

fn opening_rows(opening: &str, separator: u8) -> Vec<Vec<String>> {
    let records = reader(opening.as_bytes(), separator)
        .into_records()
        .flatten();
    let rows = records.filter(|record| !is_empty(record)).take(LOOK_AHEAD);
    Vec::from_iter(rows.map(|row| row.iter().map(|cell| trimmed(cell).to_owned()).collect()))
}

/// Whether the first row could head the others: none is wider, and none repeats one of its cells.
fn heads(rows: &[Vec<String>], known: &dyn Fn(&str) -> bool) -> bool {
    let names: FxHashSet<&String> = rows[0].iter().filter(|name| !name.is_empty()).collect();
    let body = || rows[1..].iter().filter(|row| **row != rows[0]);
    let fitting = body().filter(|row| row.len() == rows[0].len()).count();
    (rows.len() == 1 || 2 * fitting > rows.len() - 1)
        && !names.iter().all(|name| known(name))
        && 10
            * body()
                .filter(|row| row.iter().any(|cell| names.contains(cell)))
                .count()
            < rows.len()
}

impl Header {
    /// `None` if there is none, so that each line is a session. `known` tells the names of events.
    pub(super) fn find(
        opening: &str,
        options: &LogOptions,
        known: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Self>> {
        let readings = SEPARATORS.map(|separator| (separator, opening_rows(opening, separator)));
        let mut refusal = None;
        for start in 0..MOST_TITLES {
            for (separator, rows) in &readings {
                let Some(names) = rows.get(start) else {
                    continue;
                };
                let is_split = SEPARATORS.iter().any(|&own| names[0].contains(own as char));
                let is_plausible = if names.len() == 1 {
                    *separator == b',' && !is_split && start == 0
                } else {
                    *separator != b' ' || options.names_columns()
                };
                let is_named = is_header(names, options);
                let is_sure = is_named && options.names_columns()
                    || start == 0
                        && is_surely_header(names)
                        && !names.iter().all(|name| known(name));
                if !is_plausible || !(is_sure || heads(&rows[start..], known)) {
                    continue;
                }
                let first = rows.get(start + 1).map_or(&[][..], Vec::as_slice);
                let list = first
                    .iter()
                    .position(|cell| cell.starts_with('[') && cell.contains(','));
                let heads_lists = list.is_some() && !names.iter().any(|name| name.contains('['));
                let is_table = names.len() > 1
                    && (is_named
                        || options.names_columns()
                        || start == 0 && (rows.len() > MOST_TITLES || heads_lists));
                match Layout::new(names, list, options) {
                    Ok(layout) if is_named || is_table => {
                        return Ok(Some(Self {
                            separator: *separator,
                            rows: start + 1,
                            names: names.clone(),
                            layout,
                        }));
                    }
                    Err(error)
                        if is_table
                            && refusal
                                .as_ref()
                                .is_none_or(|(was_named, _)| is_named && !was_named) =>
                    {
                        refusal = Some((is_named, error));
                    }
                    _ => {}
                }
            }
        }
        match refusal {
            Some((_, error)) => Err(error),
            None if options.names_columns() => {
                let help = "put a header such as session,time,event above the rows";
                Err(error!("no row names the columns").with_help(help))
            }
            None => Ok(None),
        }
    }

    pub(super) fn read(&self, source: Source, gatherer: &mut Gatherer) -> Result<()> {
        gatherer.notes.extend(self.layout.notes(&self.names));
        let mut reader = reader(source.into_reader(), self.separator);
        let mut record = csv::StringRecord::new();
        let mut rows = 0;
        loop {
            let first = reader.position().line() as usize;
            let found = reader.read_record(&mut record);
            // The reader counts blank lines as part of the row after them.
            let line = first.max(reader.position().line() as usize - 1);
            match found.map_err(csv::Error::into_kind) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(csv::ErrorKind::Io(cause)) => return Err(unreadable(cause)),
                Err(_) => return Err(not_text().on_line(line)),
            }
            if is_empty(&record) {
                continue;
            }
            rows += 1;
            if line > first && record.as_slice().ends_with('\n') {
                return Err(error!("a quote opens here and does not close").on_line(first));
            }
            if rows > self.rows {
                let read = self.row(&record, line, gatherer);
                read.map_err(|error| error.or_on_line(line))?;
            }
        }
    }

    fn row(&self, record: &csv::StringRecord, line: usize, gatherer: &mut Gatherer) -> Result<()> {
        let cells = || record.iter().map(trimmed);
        let is_comment = record.len() < self.names.len() && record[0].starts_with('#');
        // Logs that were joined end to end repeat their header.
        if is_comment || cells().eq(&self.names) {
            return Ok(());
        }
        if record.len() > self.names.len()
            && cells().skip(self.names.len()).any(|cell| !cell.is_empty())
        {
            return Err(error!("this row has more cells than the header")
                .with_help("put quotes round a cell that holds the separator"));
        }
        let cell = |column| record.get(column).map_or("", trimmed).into();
        gatherer.row(&self.layout, line, cell)
    }
}
