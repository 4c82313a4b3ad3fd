//! How a table is laid out: its separator, its titles and its header.

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::{self, Named, Purpose, cells, width};
use super::names::{ANSWER, label};
use super::separator::Separator::{self, Csv, FirstSpace, LastSpace, Nothing, Plain};
use super::separator::unquoted;
use crate::error::{Error, Result, error};
use crate::format::ReadOptions;
use crate::format::guess::best;
use crate::format::text::Text;

/// The layout is decided on this many rows. Every later row must fit it too.
pub(super) const LOOK_AHEAD: usize = 1000;

/// One way to read a table.
pub(crate) struct Shape<'a> {
    pub(crate) separator: Separator<'a>,
    /// Empty if the table has none.
    pub(crate) header: Vec<String>,
    /// The first rows below the header.
    pub(crate) rows: Vec<Vec<String>>,
    /// The number of cells in a row.
    pub(crate) width: usize,
    /// The first line of the last title, or of the header. It is 0 if there is neither.
    pub(super) skipped: usize,
    /// What a user should know of this reading.
    pub(crate) notes: Vec<String>,
}

/// What speaks for a separator. An earlier field counts for more than all the later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    /// A space is the least sure of separators, since words and titles hold spaces too.
    header_with_mark: Named,
    header: Named,
    is_tab: bool,
    labels_after_mark: bool,
    is_arrow: bool,
    suits_extension: bool,
    is_one_named_column: bool,
    labels_after_space: (usize, bool),
    is_mark: bool,
    fits_every_row: bool,
}

impl<'a> Shape<'a> {
    /// All of the first rows, with the line of each.
    fn cut(text: &str, separator: Separator<'a>) -> (Self, Vec<usize>) {
        let (mut rows, mut lines) = (Vec::new(), Vec::new());
        // A fault is met again, and reported, when the table is read.
        _ = separator.each_row(Text::in_memory(text), |record, line| {
            rows.push(Vec::from_iter(
                record.iter().map(|cell| unquoted(cell).to_owned()),
            ));
            lines.push(line);
            Ok(rows.len() < LOOK_AHEAD)
        });
        let shape = Self {
            separator,
            header: Vec::new(),
            rows,
            width: 1,
            skipped: 0,
            notes: Vec::new(),
        };
        (shape, lines)
    }

    /// `None` if `separator` does not make a table of `text` that could serve the purpose.
    fn new(text: &str, separator: Separator<'a>, purpose: Purpose) -> Option<(Named, Self)> {
        let (mut shape, lines) = Self::cut(text, separator);
        let rows = &mut shape.rows;
        let known = header::known(rows, purpose).filter(|_| separator != Nothing);
        let (named, titles) = known.unwrap_or_else(|| (Named::None, header::titles(rows)));
        let has_header = match separator {
            Nothing => header::heads_words(rows, purpose),
            _ => known.is_some() || header::is_unlike_the_rest(&rows[titles..], purpose),
        };
        let mut above = Vec::from_iter(rows.drain(..titles + usize::from(has_header)));
        shape.skipped = lines[..above.len()].last().copied().unwrap_or(0);
        if has_header {
            shape.header = above.pop()?;
        }
        if named == Named::None && (has_header || above.iter().any(|row| !row[0].starts_with('#')))
        {
            let what = if has_header { "a header" } else { "a title" };
            shape
                .notes
                .push(format!("line {} is taken for {what}", shape.skipped));
        }
        let mut counts = FxHashMap::<usize, usize>::default();
        for row in shape.body() {
            *counts
                .entry(if has_header {
                    row.len().min(shape.header.len())
                } else {
                    width(row)
                })
                .or_default() += 1;
        }
        let (usual, count) = counts
            .into_iter()
            .max_by_key(|&(width, count)| (count, width))
            .unwrap_or((2, 1));
        shape.width = if has_header {
            shape.header.len()
        } else {
            usual
        };
        let splits = usual > 1
            && 2 * count > shape.body().count()
            && (has_header || cells(&shape.rows, 1).count() > 0);
        let is_table = match separator {
            Nothing => has_header || purpose.is_log(),
            _ if separator.is_space() && purpose.is_log() => {
                separator == Csv(b' ') && named == Named::All && splits
            }
            _ if purpose.is_log() => {
                !separator.is_arrow()
                    && (known.is_some() || has_header && splits && shape.fits_every_row())
            }
            Csv(b' ') => named == Named::All && splits && shape.width > 2,
            LastSpace | FirstSpace => {
                let is_pair = |row: &Vec<String>| {
                    row.len() == 2
                        && row
                            .iter()
                            .all(|cell| !cell.is_empty() && !cell.contains(' '))
                };
                splits && (shape.labels() > 0 || named == Named::All || shape.body().all(is_pair))
            }
            _ => known.is_some() || splits && (shape.width == 2 || !separator.is_arrow()),
        };
        is_table.then_some((named, shape))
    }

    fn body(&self) -> impl Iterator<Item = &Vec<String>> {
        self.rows
            .iter()
            .filter(|row| row.len() > 1 || !row[0].starts_with('#'))
    }

    fn fits_every_row(&self) -> bool {
        self.body()
            .all(|row| width(row) <= self.width && row.len() >= self.width)
    }

    /// How many rows have a label in `column`, if at least half do.
    pub(crate) fn labels_in(&self, column: usize) -> usize {
        let count = cells(&self.rows, column)
            .filter(|cell| label(cell).is_some())
            .count();
        if 2 * count >= self.body().count() {
            count
        } else {
            0
        }
    }

    fn labels(&self) -> usize {
        match self.separator {
            _ if self.width != 2 => 0,
            LastSpace => self.labels_in(1),
            FirstSpace => self.labels_in(0),
            _ => self.labels_in(0).max(self.labels_in(1)),
        }
    }

    /// Whether the labels beside a space could not be symbols of the words: a header names them,
    /// a wider gap sets them apart, or no word holds one.
    fn sets_labels_apart(&self, text: &str) -> bool {
        let column = usize::from(self.separator == LastSpace);
        if let Some(name) = self.header.get(column) {
            return ANSWER.has(name);
        }
        let has_gap = |line: &str| match self.separator {
            LastSpace => line
                .rsplit_once(' ')
                .is_none_or(|(word, _)| word.ends_with(' ')),
            _ => line
                .split_once(' ')
                .is_none_or(|(_, word)| word.starts_with(' ')),
        };
        let labels = FxHashSet::from_iter(cells(&self.rows, column));
        let spaced = cells(&self.rows, 1 - column).filter(|word| word.contains(' '));
        text.lines().take(LOOK_AHEAD).map(str::trim).all(has_gap)
            || !spaced
                .flat_map(str::split_whitespace)
                .any(|symbol| labels.contains(symbol))
    }

    fn evidence(&self, named: Named, text: &str, extension: &str, purpose: Purpose) -> Evidence {
        let is_space = self.separator.is_space();
        let is_mark = !is_space && self.separator != Nothing;
        let labels = self.labels();
        Evidence {
            header_with_mark: if is_mark { named } else { Named::None },
            header: named,
            is_tab: self.separator.name() == "tab",
            labels_after_mark: is_mark && labels > 0,
            is_arrow: self.separator.is_arrow() && self.separator != Plain("="),
            suits_extension: matches!(
                (extension, self.separator),
                ("csv", Csv(b',' | b';')) | ("psv", Csv(b'|'))
            ),
            is_one_named_column: self.separator == Nothing && !self.header.is_empty(),
            labels_after_space: match is_space && (purpose != Purpose::Pairs || named == Named::All)
            {
                true => (
                    labels,
                    (labels > 0 || named == Named::All) && self.sets_labels_apart(text),
                ),
                false => (0, false),
            },
            is_mark,
            fits_every_row: self.fits_every_row(),
        }
    }

    /// The one way to read `text`, or `None` if it is no table.
    pub(super) fn settle(
        text: &str,
        extension: &str,
        options: &ReadOptions<'a>,
        purpose: Purpose,
    ) -> Result<Option<Self>> {
        let given = options.separator.map(Separator::named);
        let is_tried = |own: &Separator| match given {
            Some(Csv(b' ')) => own.is_space(),
            Some(_) => false,
            None => own.is_space() || text.contains(&own.text()),
        };
        let mut separators = Vec::from_iter(Separator::USUAL.into_iter().filter(is_tried));
        separators.extend(
            given
                .into_iter()
                .chain([Nothing])
                .filter(|own| !is_tried(own)),
        );
        separators.retain(|&own| own != Plain("->") || given.is_some() || !text.contains("-->"));
        if separators[0] == Csv(b'\t') && has_bare_quotes(text) {
            separators[0] = Plain("\t");
        }
        let shapes = separators
            .into_iter()
            .filter_map(|separator| Self::new(text, separator, purpose));
        // A log's separator may be that of its events, so only names that we know make it a table.
        let is_wanted = |(named, shape): &(Named, Self)| {
            given.is_none()
                || !purpose.is_log()
                || *named > Named::None
                || shape.separator == Nothing
        };
        let weighed = |(named, shape): (Named, Self)| {
            (shape.evidence(named, text, extension, purpose), shape)
        };
        let mut readings = Vec::from_iter(shapes.filter(is_wanted).map(weighed));
        readings.sort_by(|a, b| b.0.cmp(&a.0));
        // Labels beside a space do no better than a mark that is once in every row.
        let rival = readings
            .iter()
            .find(|(own, shape)| own.is_mark && own.fits_every_row && shape.width == 2);
        if let Some((((_, first), (_, second)), true)) = readings.first().zip(rival).map(|pair| {
            (
                pair,
                pair.0.1.separator.is_space() && pair.0.0.header == Named::None,
            )
        }) {
            return Err(ambiguous([first.separator, second.separator], options));
        }
        let mut shape = best(readings, |a, b| a.rows != b.rows)
            .map_err(|shapes| ambiguous(shapes.map(|shape| shape.separator), options))?;
        if let Some(shape) = shape
            .as_mut()
            .filter(|shape| matches!(shape.separator, LastSpace | FirstSpace))
            && given.is_none()
            && shape.labels() > 0
            && !shape.sets_labels_apart(text)
        {
            let end = if shape.separator == LastSpace {
                "last"
            } else {
                "first"
            };
            let note = format!("the {end} symbol on each line is taken for its label");
            let flags = "if the labels are in another file, name it with --label-file; if there are none, pass --unlabelled";
            shape.notes.push(options.advice(note, flags));
        }
        Ok(shape)
    }
}

fn ambiguous(separators: [Separator; 2], options: &ReadOptions) -> Error {
    let [first, second] = separators.map(Separator::name);
    let [first_header, second_header] = separators.map(|separator| match separator {
        LastSpace => "word label".to_owned(),
        FirstSpace => "label word".to_owned(),
        _ => format!("input{}output", separator.text()),
    });
    let flags = format!(
        "or pass --separator='{first}' or --separator='{second}'; if this is a log, and has no labels, pass --unlabelled"
    );
    let error = error!("either `{first}` or `{second}` may part the cells of each row");
    error.with_help(options.advice(
        format!("put the header `{first_header}` or `{second_header}` above the rows"),
        &flags,
    ))
}

/// Most programs quote nothing between tabs, so a word may begin with `"`. That is so if some cell
/// does not end in the quote that it opens with, and no line is only part of a row.
fn has_bare_quotes(text: &str) -> bool {
    let is_open = |cell: &str| {
        cell.strip_prefix('"')
            .is_some_and(|rest| !rest.ends_with('"'))
    };
    let tabs = |line: &str| line.matches('\t').count();
    let mut rows = text
        .lines()
        .filter(|line| !line.is_empty())
        .skip_while(|line| tabs(line) == 0);
    let first = rows.clone().next().map(tabs);
    text.contains('"')
        && text.split(['\t', '\n']).any(is_open)
        && rows.all(|line| Some(tabs(line)) == first)
}
