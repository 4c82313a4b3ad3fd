//! How a table is laid out: its separator, its titles and its header.

use rustc_hash::FxHashSet;

use super::header::{self, Named, Purpose, cells};
use super::names::{ANSWER, label};
use super::separator::Separator::{self, Csv, FirstSpace, LastSpace, Nothing, Plain};
use super::separator::unquoted;
use crate::error::{Error, Result, error};
use crate::format::ReadOptions;
use crate::format::guess::{best, commonest};
use crate::format::text::Text;

/// The layout is decided on this many rows. Every later row must fit it too.
pub(super) const LOOK_AHEAD: usize = 1000;

/// One way to read a table.
#[derive(Default)]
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

/// What speaks for a separator. An earlier field counts for more than all the later ones. A mark
/// is any separator but a space, which words and titles hold too.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    header_with_mark: Option<Named>,
    header: Named,
    is_tab: bool,
    labels_after_mark: bool,
    is_arrow: bool,
    labels_before_mark: bool,
    suits_extension: bool,
    is_one_named_column: bool,
    /// How many there are, and whether they are set apart from the symbols.
    labels_beside_space: Option<(usize, bool)>,
    is_mark: bool,
    fits_every_row: bool,
}

/// The number of cells in `row`, less the empty ones at its end. An empty answer counts.
fn width(row: &[String]) -> usize {
    let last = row.iter().rposition(|cell| !cell.is_empty());
    last.map_or(0, |last| last + 1).max(row.len().min(2))
}

impl<'a> Shape<'a> {
    /// `None` if `separator` does not make a table of `text` that could serve the purpose.
    fn new(text: &str, separator: Separator<'a>, purpose: Purpose) -> Option<(Named, Self)> {
        let (mut rows, mut lines) = (Vec::<Vec<_>>::new(), vec![0]);
        // A fault is met again, and reported, when the table is read.
        _ = separator.each_row(Text::in_memory(text), |record, line| {
            rows.push(record.iter().map(unquoted).map(str::to_owned).collect());
            lines.push(line);
            Ok(rows.len() < LOOK_AHEAD)
        });
        let known = header::known(&rows, purpose).filter(|_| separator != Nothing);
        let (named, titles) = known.unwrap_or_else(|| (Named::None, header::titles(&rows)));
        let has_header = match separator {
            Nothing => header::heads_words(&rows, purpose),
            _ => known.is_some() || header::is_unlike_the_rest(&rows[titles..], purpose),
        };
        let mut above = Vec::from_iter(rows.drain(..titles + usize::from(has_header)));
        let skipped = lines[above.len()];
        let has_title = has_header || above.iter().any(|row| !row[0].starts_with('#'));
        let what = if has_header { "a header" } else { "a title" };
        let note =
            (has_title && known.is_none()).then(|| format!("line {skipped} is taken for {what}"));
        let header = above.pop_if(|_| has_header).unwrap_or_default();
        let mut shape = Self {
            separator,
            header,
            rows,
            width: 0,
            skipped,
            notes: Vec::from_iter(note),
        };
        let (usual, count) = commonest(shape.body().map(|row| width(row))).unwrap_or((1, 0));
        shape.width = if has_header {
            shape.header.len()
        } else {
            usual
        };
        let has_second = has_header || cells(&shape.rows, 1).count() > 0;
        let splits = usual > 1 && 2 * count > shape.body().count() && has_second;
        let is_pair = |row: &Vec<String>| {
            row.len() == 2
                && row
                    .iter()
                    .all(|cell| !cell.is_empty() && !cell.contains(' '))
        };
        let is_table = match separator {
            Nothing => has_header || purpose.is_log(),
            Csv(b' ') => named == Named::All && splits && (purpose.is_log() || shape.width > 2),
            LastSpace | FirstSpace | Plain(_) if purpose.is_log() => {
                separator == Plain("\t") && known.is_some()
            }
            LastSpace | FirstSpace => {
                splits
                    && (shape.labels_beside_space() > 0
                        || known.is_some()
                        || shape.body().all(is_pair))
            }
            _ if known.is_some() => true,
            _ if purpose.is_log() => has_header && splits && shape.fits_every_row(),
            _ => splits && (shape.width == 2 || !separator.is_arrow()),
        };
        is_table.then_some((named, shape))
    }

    fn body(&self) -> impl Iterator<Item = &Vec<String>> {
        let is_row = |row: &&Vec<String>| row.len() > 1 || !row[0].starts_with('#');
        self.rows.iter().filter(is_row)
    }

    fn fits_every_row(&self) -> bool {
        let fits = |row: &Vec<String>| (width(row)..=row.len()).contains(&self.width);
        self.body().all(fits)
    }

    /// How many rows have a label in `column`, if at least half do.
    pub(crate) fn labels_in(&self, column: usize) -> usize {
        let count = cells(&self.rows, column).filter_map(label).count();
        count * usize::from(2 * count >= self.body().count())
    }

    fn labels_beside_space(&self) -> usize {
        match self.separator {
            LastSpace => self.labels_in(1),
            FirstSpace => self.labels_in(0),
            _ => 0,
        }
    }

    /// Whether the labels beside a space could not be symbols of the words: a header names them,
    /// a wider gap sets them apart, or no word holds one.
    fn sets_labels_apart(&self, text: &str) -> bool {
        let column = usize::from(self.separator == LastSpace);
        if let Some(name) = self.header.get(column) {
            return ANSWER.has(name);
        }
        let has_gap = |line: &str| {
            let mut parts = line.trim().split(' ');
            let beside = if column == 1 {
                parts.nth_back(1)
            } else {
                parts.nth(1)
            };
            beside.is_none_or(str::is_empty)
        };
        let labels = FxHashSet::from_iter(cells(&self.rows, column));
        let spaced = cells(&self.rows, 1 - column).filter(|word| word.contains(' '));
        let mut symbols = spaced.flat_map(str::split_whitespace);
        text.lines().take(LOOK_AHEAD).all(has_gap) || symbols.all(|symbol| !labels.contains(symbol))
    }

    fn evidence(&self, named: Named, text: &str, extension: &str, purpose: Purpose) -> Evidence {
        let separator = self.separator;
        let is_mark = !separator.is_space() && separator != Nothing;
        let are_labels = |column| 5 * self.labels_in(column) > 4 * self.body().count();
        let has_labels = |column| is_mark && self.width == 2 && are_labels(column);
        let labels = self.labels_beside_space();
        let may_have_labels =
            labels > 0 && purpose != Purpose::Pairs || !is_mark && named == Named::All;
        Evidence {
            header_with_mark: (is_mark && named > Named::None).then_some(named),
            header: named,
            is_tab: separator.name() == "tab",
            labels_after_mark: has_labels(1),
            is_arrow: separator.is_arrow() && separator != Plain("="),
            labels_before_mark: has_labels(0),
            suits_extension: extension == "csv" && matches!(separator, Csv(b',' | b';')),
            is_one_named_column: separator == Nothing && !self.header.is_empty(),
            labels_beside_space: may_have_labels.then(|| (labels, self.sets_labels_apart(text))),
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
        let is_given = options.separator.is_some();
        let mut readings = Vec::new();
        for separator in Separator::to_try(text, options.separator) {
            // In a log, the separator that is given may be that of the events.
            if let Some((named, shape)) = Self::new(text, separator, purpose)
                && !(is_given && purpose.is_log() && named == Named::None && separator != Nothing)
            {
                readings.push((shape.evidence(named, text, extension, purpose), shape));
            }
        }
        let is_even = |(evidence, shape): &&(Evidence, Self)| {
            evidence.is_mark && evidence.fits_every_row && shape.width == 2
        };
        let even = readings
            .iter()
            .find(is_even)
            .map(|reading| reading.1.separator);
        let taken = best(readings, |a, b| a.rows != b.rows);
        let taken = taken.map_err(|[a, b]| {
            let rival = even.filter(|_| a.separator.is_space());
            ambiguous([a.separator, rival.unwrap_or(b.separator)], options)
        })?;
        let Some(mut shape) = taken else {
            return Ok(None);
        };
        if shape.labels_beside_space() > 0 && shape.header.is_empty() && !is_given {
            // Labels beside a space do no better than a mark that is once in every row.
            if let Some(mark) = even {
                return Err(ambiguous([shape.separator, mark], options));
            }
            let end = shape.separator.name().replace("-space", "");
            let note = format!("the {end} symbol on each line is taken for its label");
            let flags = "if the labels are in another file, name it with --label-file; if there \
                         are none, pass --unlabelled";
            let is_doubtful = !shape.sets_labels_apart(text);
            shape
                .notes
                .extend(is_doubtful.then(|| options.advice(note, flags)));
        }
        Ok(Some(shape))
    }
}

fn ambiguous(separators: [Separator; 2], options: &ReadOptions) -> Error {
    let [first, second] = separators.map(Separator::name);
    let headers = separators.map(|separator| match separator {
        LastSpace => "`word label`".to_owned(),
        FirstSpace => "`label word`".to_owned(),
        _ => format!("`input{}output`", separator.text()),
    });
    let help = format!("put the header {} above the rows", headers.join(" or "));
    let flags = format!("or pass --separator='{first}' or --separator='{second}'");
    let error = error!("either `{first}` or `{second}` may part the cells of each row");
    error.with_help(options.advice_or_log(help, &flags))
}
