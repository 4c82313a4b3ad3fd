//! A whole session in each line or cell, perhaps after its name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::delimiter::{Delimiter, unquoted};
use super::gather::Gatherer;
use super::options::LogOptions;
use super::time::is_time;
use crate::error::{Result, error};
use crate::format::spelling::hardly_recur;
use crate::format::table::Separator;
use crate::word::composed;

/// What may stand between the parts of a line.
const GAPS: [char; 4] = [' ', '\t', ',', ';'];
/// The fewest lines from which a part that differs in all of them is taken for a name.
const FEWEST_NAMES: usize = 4;

pub(super) struct Lines {
    delimiter: Delimiter,
    /// Whether the next line is a title, or holds the counts with which the file opens.
    has_title: bool,
    has_comments: bool,
}

impl Lines {
    /// A reader for the cells of a table. `texts` are its first cells, or none for JSON's strings.
    pub(super) fn of_cells(texts: Option<&[&str]>, gatherer: &mut Gatherer) -> Result<Self> {
        let delimiter = match texts {
            _ if gatherer.known.is_some() => Delimiter::Known,
            Some(texts) => Delimiter::of(texts, &mut gatherer.notes)?,
            None => Delimiter::Spaces,
        };
        Ok(Self {
            delimiter,
            has_title: false,
            has_comments: false,
        })
    }

    /// A reader for a file that opens with `lines`.
    pub(super) fn new(
        mut lines: Vec<&str>,
        options: LogOptions,
        gatherer: &mut Gatherer,
    ) -> Result<Self> {
        let known = gatherer.known;
        let is_event = |name: &str| known.is_some_and(|known| known.symbol(name).is_some());
        let has_comments = !is_event("#");
        lines.retain(|line| !(has_comments && line.starts_with("# ") || is_padding(line)));
        if let Some(delimiter) = Delimiter::counted(&lines).filter(|_| options.separator.is_none())
        {
            let note = "the first line is read as counts, and each other as a length and a \
                        session; any label is left out";
            gatherer.notes.push(note.to_owned());
            return Ok(Self {
                delimiter,
                has_title: true,
                has_comments,
            });
        }
        let earlier = options.earlier.cloned().unwrap_or_default();
        let separator = options.separator.or(earlier.separator.as_deref());
        let names = |mark: &&str, line: &str| {
            line.split_once(mark)
                .is_some_and(|(name, _)| !is_event(name))
        };
        let mut mark = earlier.name_separator.as_deref();
        mark = mark.filter(|mark| lines.iter().all(|line| names(mark, line)));
        let mut has_title = false;
        if separator.is_none() && mark.is_none() {
            check_untimed(&lines)?;
            let has_stranger = opens_with_stranger(&lines) && known.is_none();
            mark = name_mark(&lines[has_stranger.into()..], known.is_some(), is_event)?;
            has_title = has_stranger && mark.is_some();
            lines.drain(..usize::from(has_title));
            let note = match has_title {
                true => "the first line is taken for a title",
                false => {
                    "the first line has no event that another has; if it is a title, remove it"
                }
            };
            gatherer.notes.extend(has_stranger.then(|| note.to_owned()));
        }
        if let Some(mark) = mark {
            for line in &mut lines {
                *line = split_name(line, mark).1;
            }
            gatherer.notes.push(format!(
                "what comes before the first `{}` on each line is read as the name of its session",
                Separator::named(mark).name()
            ));
        }
        let delimiter = match separator.map(Separator::named) {
            Some(Separator::Nothing) => Delimiter::Nothing,
            Some(separator) if separator.is_space() => Delimiter::Spaces,
            Some(separator) => Delimiter::Mark(separator.text()),
            None => Self::of_cells(Some(&lines), gatherer)?.delimiter,
        };
        let separator = separator.or((delimiter == Delimiter::Nothing).then_some("none"));
        gatherer.reading.separator = separator.map(str::to_owned);
        gatherer.reading.name_separator = mark.map(str::to_owned);
        Ok(Self {
            delimiter,
            has_title,
            has_comments,
        })
    }

    /// Hands the session in `text` to `gatherer`.
    pub(super) fn read(
        &mut self,
        text: &str,
        name: &str,
        line: usize,
        gatherer: &mut Gatherer,
    ) -> Result<()> {
        let is_comment = self.has_comments && text.starts_with("# ");
        let is_empty = self.delimiter != Delimiter::Nothing && is_padding(text);
        if is_comment || is_empty || std::mem::take(&mut self.has_title) {
            return Ok(());
        }
        let (name, text) = match gatherer.reading.name_separator.as_deref() {
            Some(mark) => split_name(text, mark),
            None => (name, text),
        };
        // An automaton finds its events in either form, and may have an accent for an event.
        let text = if self.delimiter == Delimiter::Known {
            text.into()
        } else {
            composed(text)
        };
        let events = self.delimiter.events(text.trim(), gatherer.known)?;
        gatherer.session(name, line, events)
    }
}

/// Whether `line` is an empty row, as a spreadsheet saves one.
fn is_padding(line: &str) -> bool {
    !line.is_empty() && line.bytes().all(|byte| matches!(byte, b',' | b';'))
}

/// The name of a session, and its events.
fn split_name<'a>(line: &'a str, mark: &str) -> (&'a str, &'a str) {
    let (name, events) = line.split_once(mark).unwrap_or((line, ""));
    (
        unquoted(name).trim(),
        unquoted(events.trim_end_matches(mark)).trim(),
    )
}

/// Whether the first line shares no part with the others, though each of those does with the rest.
fn opens_with_stranger(lines: &[&str]) -> bool {
    let parts = |line| str::split(line, GAPS).filter(|part| !part.is_empty());
    let mut counts = FxHashMap::<&str, usize>::default();
    for part in lines
        .iter()
        .flat_map(|line| FxHashSet::from_iter(parts(line)))
    {
        *counts.entry(part).or_default() += 1;
    }
    let mut strangers = lines
        .iter()
        .map(|line| parts(line).all(|part| counts[part] == 1));
    lines.len() > 2 && strangers.next() == Some(true) && !strangers.any(|is_one| is_one)
}

/// The mark after the name with which each of these lines opens, if they have names. A name is no
/// event, and comes once, where the events after it recur. In lines that are `to_judge`, an event
/// that was never seen must not pass for a name.
fn name_mark(
    lines: &[&str],
    to_judge: bool,
    is_event: impl Fn(&str) -> bool,
) -> Result<Option<&'static str>> {
    let has_digit = |text: &&str| text.contains(|c: char| c.is_ascii_digit());
    for mark in ["\t", ",", ";", ": ", " "] {
        if !lines.iter().all(|line| line.contains(mark)) {
            continue;
        }
        let rows = Vec::from_iter(lines.iter().map(|line| split_name(line, mark)));
        let names = FxHashSet::from_iter(rows.iter().map(|row| row.0));
        let rests = || rows.iter().map(|row| row.1);
        let events = Vec::from_iter(rests().flat_map(|rest| rest.split(GAPS)));
        let kinds = FxHashSet::from_iter(events.iter().copied());
        let is_no_name =
            |name: &&str| name.contains([' ', '(', '[']) || kinds.contains(name) || is_event(name);
        if names.len() < 2 || names.iter().any(is_no_name) || hardly_recur(rests(), &GAPS, 2) {
            continue;
        }
        let marks = FxHashSet::from_iter(rests().map(|rest| rest.matches(mark).count()));
        let is_once = marks.iter().eq([&0]) && rests().any(|rest| rest.contains(' '));
        let are_numbered = rows.len() >= FEWEST_NAMES && names.iter().all(has_digit);
        let have_several = 2 * events.len() > 3 * rows.len() && events.len() > 2 * kinds.len();
        if names.len() == rows.len() && (is_once || are_numbered && have_several && !to_judge) {
            return Ok(Some(mark));
        }
        let is_table = marks.len() == 1 && mark != " " && (is_once || !kinds.iter().all(has_digit));
        if names.len() < rows.len() && are_numbered && is_table {
            let name = Separator::named(mark).name();
            let error =
                error!("either each line is a session, or its first cell names a longer one");
            return Err(error.with_help(format!(
                "pass --separator='{name}' for the first; for the second, put a header such as \
                 `session{mark}event` above the rows"
            )));
        }
    }
    Ok(None)
}

/// Fails if each line has a time and something more, as a line that is one event does.
fn check_untimed(lines: &[&str]) -> Result<()> {
    let is_timed = |line: &&str| {
        let is_stamp = |part: &str| part.contains(['-', ':']) && is_time(part, None);
        line.split(GAPS).take(4).any(is_stamp) && !is_time(line, None)
    };
    if !lines.is_empty() && lines.iter().all(is_timed) {
        let help = "make a table of it, under a header such as session,time,event; if each line \
                    is a word, pass --separator none";
        let error = error!("each line has a time, so it is an event and not a session");
        return Err(error.with_help(help));
    }
    Ok(())
}
