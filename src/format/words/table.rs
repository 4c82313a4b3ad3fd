//! Words in a table: CSV with any usual separator, or a word and its label with a space between.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::columns::{Columns, label, names_rows, names_words, no_words};
use super::events::Stamps;
use super::{Entries, Entry, Field, lists};
use crate::error::{Result, error};

/// The layout is decided on this many rows.
const LOOK_AHEAD: usize = 200;

#[derive(Clone, Copy)]
enum Separator {
    Byte(u8),
    LastSpace,
    FirstSpace,
}

/// In each list, an earlier separator wins over a later.
const CSV_SEPARATORS: [Separator; 4] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b','),
    Separator::Byte(b';'),
    Separator::Byte(b'|'),
];
const SPACE_SEPARATORS: [Separator; 2] = [Separator::LastSpace, Separator::FirstSpace];

/// The line on which a row begins, and its cells.
type NumberedRow = (usize, Vec<String>);

/// `nerode generate` quotes nothing, so a word may begin with the symbol `"`.
fn has_bare_quotes(text: &str) -> bool {
    text.starts_with("input\tlabel\n") && (text.contains("\n\" ") || text.contains("\n\"\t"))
}

/// Each row that is not empty.
fn rows(text: &str, separator: Separator) -> impl Iterator<Item = NumberedRow> {
    let all: Box<dyn Iterator<Item = NumberedRow>> = match separator {
        Separator::Byte(byte) => Box::new(csv_rows(text, byte)),
        Separator::LastSpace => Box::new(spaced_rows(text, true)),
        Separator::FirstSpace => Box::new(spaced_rows(text, false)),
    };
    all.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

pub(crate) fn csv_rows(text: &str, delimiter: u8) -> impl Iterator<Item = NumberedRow> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .quoting(delimiter != b'\t' || !has_bare_quotes(text))
        .from_reader(text.as_bytes());
    // Text that is already in memory cannot fail to be read.
    reader.into_records().flatten().filter_map(|record| {
        // The position is where reading began: before any blank lines.
        let position = record.position()?;
        let rest = text.bytes().skip(position.byte() as usize);
        let blank_lines = rest.take_while(|&byte| byte == b'\n').count();
        let cells = record.iter().map(unquoted).collect();
        Some((position.line() as usize + blank_lines, cells))
    })
}

/// Each line as two cells, split at its last space or its first.
fn spaced_rows(text: &str, is_label_last: bool) -> impl Iterator<Item = NumberedRow> {
    (1..).zip(text.lines()).map(move |(number, line)| {
        let line = line.trim();
        let cells = if is_label_last {
            line.rsplit_once(char::is_whitespace)
        } else {
            line.split_once(char::is_whitespace)
        };
        // A line with no space is the label of the empty word, or else a word with no label.
        let alone = if is_label_last == label(line).is_some() {
            ("", line)
        } else {
            (line, "")
        };
        let (first, second) = cells.unwrap_or(alone);
        (number, vec![unquoted(first), unquoted(second)])
    })
}

/// Drops the quotes that the CSV reader leaves: those after a space, and those of `="0011"`, which
/// tells a spreadsheet that digits are text.
fn unquoted(cell: &str) -> String {
    let quoted = cell
        .strip_prefix("=\"")
        .or_else(|| cell.strip_prefix(" \""));
    quoted
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
        .trim()
        .to_owned()
}

fn cell(cells: &[String], column: usize) -> &str {
    cells.get(column).map_or("", String::as_str)
}

/// How a table is laid out.
struct TableLayout {
    separator: Separator,
    columns: Columns,
    /// The rows before the words.
    skipped: usize,
    /// The number of columns in the header, or 0 if no header names the columns.
    width: usize,
}

impl TableLayout {
    fn has_header(&self) -> bool {
        self.width > 0
    }
}

/// The layout of a table in which one of `rows` names the columns.
fn with_header(separator: Separator, rows: &[NumberedRow]) -> Option<TableLayout> {
    let (index, columns) = rows
        .iter()
        .enumerate()
        .find_map(|(index, (_, cells))| Some((index, Columns::named(cells)?)))?;
    // Words such as `x` and labels such as `y` make no header, if rows of words come before them.
    let follows_words = rows[..index]
        .iter()
        .any(|(_, cells)| label(cell(cells, columns.answer)).is_some());
    (!follows_words).then(|| TableLayout {
        separator,
        columns,
        skipped: index + 1,
        width: rows[index].1.len(),
    })
}

/// The layout with the most labels in one column, and their number.
fn without_header(separator: Separator, rows: &[NumberedRow]) -> Option<(usize, TableLayout)> {
    let labels = |column| {
        rows.iter()
            .filter(|(_, cells)| cells.len() > 1 && label(cell(cells, column)).is_some())
            .count()
    };
    let widest = rows
        .iter()
        .map(|(_, cells)| cells.len())
        .max()?
        .min(LOOK_AHEAD);
    let answer = (0..widest).max_by_key(|&column| labels(column))?;
    let skipped = rows
        .iter()
        .position(|(_, cells)| label(cell(cells, answer)).is_some())?;
    let filled = |column| {
        rows[skipped..]
            .iter()
            .filter(|(_, cells)| !cell(cells, column).is_empty())
            .count()
    };
    let input = (0..widest)
        .rev()
        .filter(|&column| column != answer)
        .max_by_key(|&column| filled(column))?;
    let columns = Columns {
        input,
        answer,
        may_be_traces: false,
    };
    let label_count = labels(answer);
    let layout = TableLayout {
        separator,
        columns,
        skipped,
        width: 0,
    };
    (label_count > 0 && 2 * label_count >= rows.len() - skipped).then_some((label_count, layout))
}

/// The layout of a table of words and classes with no known header. It has two columns, and the one
/// with fewer distinct cells repeats something that is no label.
fn with_classes(separator: Separator, rows: &[NumberedRow]) -> Option<TableLayout> {
    let is_pair = |(_, cells): &NumberedRow| cells.len() == 2;
    let titles = rows.iter().position(is_pair)?;
    let body = || rows[titles..].iter().filter(|row| is_pair(row));
    let column = |index: usize| body().map(move |(_, cells)| cells[index].as_str());
    let answer = [1, 0]
        .into_iter()
        .min_by_key(|&index| column(index).collect::<FxHashSet<_>>().len())?;
    let input = 1 - answer;
    let mut seen = FxHashSet::default();
    let repeats = column(answer)
        .filter(|class| !class.is_empty() && !class.contains(' ') && label(class).is_none())
        .any(|class| !seen.insert(class));
    // A header has a class of its own, and letters that no word has.
    let is_header = |(_, cells): &&NumberedRow| {
        let is_alone = |c: char| column(input).filter(|word| word.contains(c)).count() == 1;
        cells.len() != 2
            || (column(answer)
                .filter(|class| *class == cells[answer])
                .count()
                == 1
                && cells[input].chars().any(is_alone))
    };
    (repeats && 2 * body().count() > rows.len()).then(|| TableLayout {
        separator,
        columns: Columns {
            input,
            answer,
            may_be_traces: false,
        },
        skipped: rows.iter().take_while(is_header).count(),
        width: 0,
    })
}

/// Whether what stands where the labels would, on lines split at spaces, also stands inside words.
fn labels_are_symbols(separator: Separator, text: &str) -> bool {
    let is_last = match separator {
        Separator::Byte(_) => return false,
        _ => matches!(separator, Separator::LastSpace),
    };
    let lines = || {
        text.lines()
            .take(LOOK_AHEAD)
            .map(str::trim)
            .filter(|line| line.contains(' '))
    };
    // A wider gap sets a label apart.
    if lines().all(|line| line.contains("  ")) {
        return false;
    }
    let mut labels = FxHashSet::default();
    let mut inner = FxHashSet::default();
    for line in lines() {
        let parts: Vec<&str> = line.split_whitespace().collect();
        labels.insert(parts[if is_last { parts.len() - 1 } else { 0 }]);
        inner.extend(&parts[1..parts.len() - 1]);
    }
    !labels.is_disjoint(&inner)
}

/// Tries each separator on the first rows: with a header, then with classes, then with labels.
fn guess_layout(text: &str) -> Option<TableLayout> {
    let opening = |separator| {
        (
            separator,
            Vec::from_iter(rows(text, separator).take(LOOK_AHEAD)),
        )
    };
    let as_csv = CSV_SEPARATORS.map(opening);
    let as_spaced = SPACE_SEPARATORS.map(opening);
    let with_most_labels = |openings: &[(Separator, Vec<NumberedRow>)]| {
        let (_, layout) = openings
            .iter()
            .rev()
            .filter_map(|(separator, rows)| without_header(*separator, rows))
            .max_by_key(|(labels, layout)| {
                (*labels, !labels_are_symbols(layout.separator, text))
            })?;
        Some(layout)
    };
    let layout = (as_csv.iter().chain(&as_spaced))
        .find_map(|(separator, rows)| with_header(*separator, rows))
        .or_else(|| {
            as_csv
                .iter()
                .find_map(|(separator, rows)| with_classes(*separator, rows))
        })
        .or_else(|| with_most_labels(&as_csv));
    // Splitting at spaces finds labels in almost any text, so it comes last. Under a header that
    // names only words, the last symbol of a word is no label.
    if layout.is_some() || text.lines().take(LOOK_AHEAD).any(names_words) {
        return layout;
    }
    with_most_labels(&as_spaced)
}

/// Fails on a row with an open quote, whose cell has swallowed the lines after it.
fn check_quotes(cells: &[String], layout: &TableLayout) -> Result<()> {
    let Columns { input, answer, .. } = layout.columns;
    let is_open = |(column, cell): (usize, &String)| {
        cell.contains('\n') && (!layout.has_header() || column == input || column == answer)
    };
    if cells.iter().enumerate().any(is_open) {
        return Err(error!("a quote opens here and does not close on this line"));
    }
    Ok(())
}

fn check_width(cells: &[String], layout: &TableLayout) -> Result<()> {
    let Columns { input, answer, .. } = layout.columns;
    let is_extra = |column: usize| column != input && column != answer && !cells[column].is_empty();
    if (layout.width..cells.len()).any(is_extra) {
        let help =
            "put quotes round a word that holds the separator, or name the columns in a header";
        return Err(error!("this row has more cells than a word and its label").with_help(help));
    }
    Ok(())
}

/// Fails if a row that was skipped as a title looks like a word with a mistyped label.
fn check_titles(titles: &[NumberedRow], entries: &[Entry], columns: Columns) -> Result<()> {
    let is_used = |c: char| {
        entries
            .iter()
            .any(|entry| matches!(&entry.input, Field::Text(word) if word.contains(c)))
    };
    for (line, cells) in titles {
        let answer = cell(cells, columns.answer);
        if !answer.is_empty() && cell(cells, columns.input).chars().all(is_used) {
            return Err(error!("{answer:?} is no label")
                .on_line(*line)
                .with_help("if this is a header, name the columns word and label"));
        }
    }
    Ok(())
}

pub(super) fn entries(text: &str) -> Result<Entries<'_>> {
    let Some(layout) = guess_layout(text) else {
        let help = "write a word and 1 or 0 on each line; or name the columns word and label, or \
            input and output";
        return Err(error!("no column of labels was found").with_help(help));
    };
    let TableLayout {
        separator,
        columns,
        skipped,
        ..
    } = layout;
    let classes = LazyCell::new(|| {
        let words = rows(text, separator).skip(skipped);
        let words = words.filter(|(_, cells)| !cells[0].starts_with('#'));
        words
            .map(|(_, cells)| cell(&cells, columns.answer).to_owned())
            .collect::<FxHashSet<_>>()
    });
    // A row that begins with # is a word, and not a comment, if it has an answer as the others do.
    let is_comment = |cells: &[String]| {
        let answer = cell(cells, columns.answer);
        cells[0].starts_with('#')
            && !columns.may_be_traces
            && label(answer).is_none()
            && (answer.is_empty() || !classes.contains(answer))
    };
    let mut rows = rows(text, separator);
    let titles: Vec<NumberedRow> = rows.by_ref().take(skipped).collect();
    let header = titles.last().map_or(&[][..], |(_, cells)| cells);
    if !layout.has_header()
        && header.len() == 2
        && names_rows(&header[columns.input])
        && Columns::named(&["word", &header[columns.answer]]).is_some()
    {
        return Err(no_words());
    }
    let mut stamps =
        Stamps::new(header, [columns.input, columns.answer]).filter(|_| columns.may_be_traces);

    let mut entries = Vec::new();
    for (line, mut cells) in rows {
        check_quotes(&cells, &layout).map_err(|error| error.on_line(line))?;
        if is_comment(&cells) {
            continue;
        }
        check_width(&cells, &layout).map_err(|error| error.on_line(line))?;
        if let Some(stamps) = &mut stamps {
            stamps.add(|column, _| cell(&cells, column).to_owned());
        }
        let mut take = |column: usize| {
            let text = cells.get_mut(column).map(std::mem::take);
            Field::Text(text.unwrap_or_default().into())
        };
        entries.push(Entry {
            line,
            input: take(columns.input),
            answer: take(columns.answer),
        });
    }

    let mut notes = Vec::new();
    if !layout.has_header() {
        check_titles(&titles, &entries, columns)?;
        if labels_are_symbols(separator, text) {
            let end = if matches!(separator, Separator::LastSpace) {
                "last"
            } else {
                "first"
            };
            notes.push(format!(
                "the {end} symbol on each line is taken for its label; if the labels are in \
                 another file, name it with --label-file; if there are none, pass --unlabelled"
            ));
        }
    }
    let labelled = entries.iter_mut().filter(|entry| !entry.answer.is_blank());
    lists::unpack(labelled.map(|entry| &mut entry.input));
    lists::unpack(entries.iter_mut().map(|entry| &mut entry.answer));
    if let Some(stamps) = stamps {
        notes.extend(stamps.regroup(&mut entries)?);
    }
    Ok(Entries {
        entries,
        notes,
        may_be_traces: columns.may_be_traces,
    })
}
