//! What stands between the cells of a row, and the rows that it gives.

use std::io::Read;

use csv::StringRecord;

use super::names::label;
use crate::error::{Result, error};
use crate::format::text::{Text, line_ends, not_text, unreadable};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Separator<'a> {
    /// As in CSV: a cell in quotes may hold this byte, or a line end.
    Csv(u8),
    /// Quotes mean nothing.
    Plain(&'a str),
    /// A word, which may have spaces, and then its label.
    LastSpace,
    /// A label, and then its word.
    FirstSpace,
    /// Each line is one cell.
    #[default]
    Nothing,
}

use Separator::{Csv, FirstSpace, LastSpace, Nothing, Plain};

/// As in the SCAN benchmark, whose lines begin with `IN:`.
const SCAN: &str = " OUT:";

impl<'a> Separator<'a> {
    /// The separators that are tried, unless the user names one.
    const USUAL: [Self; 14] = [
        Csv(b'\t'),
        Csv(b','),
        Csv(b';'),
        Csv(b'|'),
        Plain("-->"),
        Plain("->"),
        Plain("→"),
        Plain("=>"),
        Plain(SCAN),
        Plain("="),
        LastSpace,
        FirstSpace,
        Csv(b' '),
        Nothing,
    ];

    /// The separators that may split the cells of `text`. `given` is the one that the user has
    /// named.
    pub(super) fn to_try(text: &str, given: Option<&'a str>) -> Vec<Self> {
        let mut all = match given.map(Self::named) {
            None => Self::USUAL.to_vec(),
            Some(Csv(b' ')) => vec![LastSpace, FirstSpace, Csv(b' '), Nothing],
            Some(given) => vec![given, Nothing],
        };
        if all[0] == Csv(b'\t') && has_bare_quotes(text) {
            all[0] = Plain("\t");
        }
        let is_part = |mark| mark == Plain("->") && given.is_none() && text.contains("-->");
        all.retain(|&mark| !is_part(mark) && (mark.is_space() || text.contains(&mark.text())));
        all
    }

    /// The separator that `--separator` calls `name`.
    pub(crate) fn named(name: &'a str) -> Self {
        let usual = Self::USUAL.into_iter().find(|mark| mark.name() == name);
        usual.unwrap_or(match name.as_bytes() {
            [] => Nothing,
            b"\\t" => Csv(b'\t'),
            &[byte] => Csv(byte),
            _ => Plain(name),
        })
    }

    pub(crate) fn name(self) -> String {
        match self {
            Csv(b'\t') | Plain("\t") => "tab".to_owned(),
            Csv(b' ') => "space".to_owned(),
            LastSpace => "last-space".to_owned(),
            FirstSpace => "first-space".to_owned(),
            Nothing => "none".to_owned(),
            _ => self.text(),
        }
    }

    /// The separator as it is written in a file.
    pub(crate) fn text(self) -> String {
        match self {
            Csv(byte) => char::from(byte).to_string(),
            Plain(mark) => mark.to_owned(),
            LastSpace | FirstSpace => " ".to_owned(),
            Nothing => String::new(),
        }
    }

    pub(crate) fn is_space(self) -> bool {
        matches!(self, Csv(b' ') | LastSpace | FirstSpace)
    }

    /// Whether this is an arrow or `=`, which stand only between an input and its output.
    pub(crate) fn is_arrow(self) -> bool {
        matches!(self, Plain(mark) if mark != "\t")
    }

    fn split(self, line: &str, record: &mut StringRecord) {
        let spaced = match self {
            Plain(SCAN) => return record.extend(line.trim_start_matches("IN:").split(SCAN)),
            Plain(mark) => return record.extend(line.split(mark)),
            LastSpace => line.trim().rsplit_once(char::is_whitespace),
            FirstSpace => line.trim().split_once(char::is_whitespace),
            _ => return record.push_field(line),
        };
        match spaced {
            Some((first, second)) => record.extend([first, second]),
            // A label that stands alone is that of the empty word.
            None if (self == LastSpace) == label(line).is_some() => record.extend(["", line]),
            None => record.push_field(line),
        }
    }

    /// Hands over each row that is not blank, with its first line, for as long as `take` returns
    /// `true`.
    pub(super) fn each_row(
        self,
        text: Text,
        mut take: impl FnMut(&StringRecord, usize) -> Result<bool>,
    ) -> Result<()> {
        // Markdown puts fences round a table, and `sep=;` tells a spreadsheet its separator.
        let mut take = |record: &StringRecord, line| {
            let is_blank = record.iter().all(|cell| cell.trim_start().is_empty());
            let first = record.get(0).unwrap_or_default();
            let is_fence = record.len() == 1 && first.starts_with("```");
            let is_hint = line == 1 && first.starts_with("sep=") && first.len() <= 5;
            Ok(is_blank || is_fence || is_hint || take(record, line)?)
        };
        let mut record = StringRecord::new();
        let Csv(delimiter) = self else {
            return text.each_line(|text, line| {
                record.clear();
                self.split(text, &mut record);
                take(&record, line)
            });
        };
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            // The first LF ends the last row. Only a quote that is still open takes the second.
            .from_reader(text.bytes.chain(&b"\n"[..]).chain(&b"\n"[..]));
        loop {
            let before = reader.position().line() as usize;
            let found = reader.read_record(&mut record);
            let mut line = (reader.position().line() as usize - 1).max(before);
            match found.map_err(csv::Error::into_kind) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(csv::ErrorKind::Io(cause)) => return Err(unreadable(&cause)),
                Err(_) => return Err(not_text(line)),
            }
            // The reader counts blank lines as part of the row after them.
            if line > before {
                line -= line_ends(record.as_slice().as_bytes()).min(line - before + 1);
                if reader.get_ref().get_ref().1.is_empty() {
                    return Err(error!("a quote opens here and does not close").on_line(line + 1));
                }
            }
            if delimiter == b' ' {
                record = record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            if !take(&record, line)? {
                return Ok(());
            }
        }
    }
}

/// A cell without its padding, and without the quotes that the CSV reader leaves: those after a
/// space, and those of `="0011"`, which tells a spreadsheet that digits are text.
#[inline]
pub(super) fn unquoted(cell: &str) -> &str {
    let quoted = cell
        .strip_prefix(['=', ' '])
        .and_then(|rest| rest.strip_prefix('"'));
    let inside = quoted.and_then(|rest| rest.trim_end().strip_suffix('"'));
    inside.unwrap_or(cell).trim()
}

/// Most programs quote nothing between tabs, so a word may begin with `"`. That is so if some cell
/// does not end in the quote that it opens with, and no line is only part of a row.
fn has_bare_quotes(text: &str) -> bool {
    let is_open = |cell: &str| cell == "\"" || cell.starts_with('"') && !cell.ends_with('"');
    let lines = text.lines().filter(|line| !line.is_empty());
    let tabs = lines.map(|line| line.matches('\t').count());
    let mut tabs = tabs.skip_while(|&count| count == 0);
    let first = tabs.next();
    text.contains('"')
        && text.split(['\t', '\n']).any(is_open)
        && tabs.all(|count| Some(count) == first)
}
