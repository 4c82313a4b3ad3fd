//! Which of a table's first rows are titles, and which is its header.

use rustc_hash::FxHashSet;

use super::names::{ANSWER, EVENT, EVENTS, INPUT, REQUEST, RESPONSE, SESSION, TIME, label, plain};
use crate::word::Alphabet;

/// A header is looked for in so many rows.
const MOST_TITLES: usize = 20;

/// What the reader of a table wants of it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose<'a> {
    /// Labelled words, traces or pairs.
    Examples,
    Pairs,
    Log {
        /// The columns that the user has named.
        columns: &'a [&'a str],
        /// The events of the automaton that is to judge the log.
        events: Option<&'a Alphabet>,
    },
}

/// How many of the columns that are needed a header names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Named {
    None,
    Some,
    All,
}

impl Purpose<'_> {
    pub(super) fn is_log(self) -> bool {
        matches!(self, Self::Log { .. })
    }

    fn named(self, row: &[String]) -> Named {
        let has_events = EVENT.is_in(row) || REQUEST.is_in(row) && RESPONSE.is_in(row);
        let (all, some) = match self {
            Self::Log {
                events: Some(events),
                ..
            } if row.iter().all(|cell| events.symbol(cell).is_some()) => return Named::None,
            Self::Log { columns, .. } => (
                row.iter().any(|cell| {
                    columns
                        .iter()
                        .any(|name| plain(name) == plain(cell) && !cell.is_empty())
                }) && row.len() > 1,
                has_events || SESSION.is_in(row) || EVENTS.is_in(row),
            ),
            _ => (INPUT.is_in(row) && ANSWER.is_in(row), false),
        };
        match (all || has_events && SESSION.is_in(row), some) {
            (true, _) => Named::All,
            (_, true) => Named::Some,
            _ => Named::None,
        }
    }
}

pub(crate) fn cells(rows: &[Vec<String>], column: usize) -> impl Iterator<Item = &str> + Clone {
    let cells = rows.iter().filter_map(move |row| row.get(column));
    cells.map(String::as_str).filter(|cell| !cell.is_empty())
}

/// The number of cells in `row`, less the empty ones at its end. An empty answer counts.
pub(super) fn width(row: &[String]) -> usize {
    let filled = row.iter().rposition(|cell| !cell.is_empty());
    filled.map_or(0, |last| last + 1).max(row.len().min(2))
}

fn filled(row: &[String]) -> impl Iterator<Item = &String> + Clone {
    row.iter().filter(|cell| !cell.is_empty())
}

/// The cells of `rows`, but for those of rows that repeat `header`.
fn others<'a>(header: &[String], rows: &'a [Vec<String>]) -> FxHashSet<&'a String> {
    rows.iter().filter(|row| *row != header).flatten().collect()
}

fn has_only_names(row: &[String]) -> bool {
    filled(row).all(|cell| cell.starts_with(|c: char| c.is_alphabetic() || "#@_".contains(c)))
        && filled(row).count() + usize::from(row[0].is_empty()) > 1
}

/// Whether `cell` has a character that is in none of `cells`.
fn is_foreign<'a>(cell: &str, cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let used = FxHashSet::from_iter(cells.flat_map(str::chars));
    cell.chars().any(|c| !used.contains(&c))
}

/// The row that names the columns by names that we know, unless it, or a row above it, looks like
/// the rows below.
pub(super) fn known(rows: &[Vec<String>], purpose: Purpose) -> Option<(Named, usize)> {
    let heads = |&(named, index): &(Named, usize)| {
        let (above, row, below) = (&rows[..index], &rows[index], &rows[index + 1..]);
        let later = others(row, below);
        let recurs = |row: &Vec<String>| filled(row).all(|cell| later.contains(cell));
        let is_short = row.iter().all(|cell| cell.len() <= 2);
        let is_data = |row: &Vec<String>| filled(row).count() > 1 && (is_short || recurs(row));
        let fitting = below.iter().filter(|other| other.len() == row.len());
        let shared = |other: &Vec<String>| {
            filled(other)
                .filter(|cell| other != row && row.contains(cell))
                .count()
        };
        let sharing = |cells| below.iter().filter(|other| shared(other) >= cells).count();
        !recurs(row)
            && !above.iter().any(is_data)
            && 2 * sharing(2) <= below.len()
            && (named == Named::All
                || has_only_names(row)
                    && 2 * fitting.count() >= below.len()
                    && 10 * sharing(1) <= below.len())
    };
    let candidates = rows
        .iter()
        .take(MOST_TITLES)
        .map(|row| purpose.named(row))
        .zip(0..);
    let candidates = candidates.filter(|(named, _)| *named > Named::None);
    candidates
        .filter(heads)
        .min_by_key(|&(named, _)| named != Named::All)
}

/// Whether the first row is the name of a table's only column, and that holds words or sessions.
pub(super) fn heads_words(rows: &[Vec<String>], purpose: Purpose) -> bool {
    rows.split_first().is_some_and(|(row, below)| {
        let names_words = INPUT.rank(&row[0]).is_some_and(|rank| rank < 3);
        (names_words || purpose.named(row) > Named::None)
            && !below.iter().any(|other| other[0].split([' ', ',']).any(|part| part == row[0]))
            && !matches!(purpose, Purpose::Log { events: Some(events), .. } if events.symbol(&row[0]).is_some())
    })
}

/// How many of the first rows are titles: comments, or one cell with characters of its own.
pub(super) fn titles(rows: &[Vec<String>]) -> usize {
    let words = cells(rows, 0).filter(|cell| !cell.starts_with("# "));
    let is_comment = |row: &[String]| {
        row[0]
            .strip_prefix("# ")
            .is_some_and(|rest| is_foreign(rest, words.clone()))
            && row.iter().all(|cell| label(cell).is_none())
    };
    let full = rows
        .iter()
        .position(|row| filled(row).count() > 1 && !is_comment(row));
    let (above, below) = rows.split_at(full.unwrap_or(0));
    let has_no_gap = below
        .iter()
        .all(|row| row.get(1).is_none_or(|cell| !cell.is_empty()));
    let is_title = |row: &&Vec<String>| {
        row[0].starts_with('#')
            || (row.len() == 1 || has_no_gap)
                && label(&row[0]).is_none()
                && is_foreign(&row[0], cells(below, 0))
    };
    above.iter().take_while(is_title).count()
}

/// Whether the first row is a header whose names we do not know. None of its cells comes again,
/// and it breaks a pattern that some column keeps in all the other rows.
pub(super) fn is_unlike_the_rest(rows: &[Vec<String>], purpose: Purpose) -> bool {
    let Some((row, below)) = rows.split_first().filter(|(_, below)| below.len() > 1) else {
        return false;
    };
    let later = others(row, below);
    let is_known =
        |cell: &String| cell.len() > 1 && [INPUT, ANSWER, TIME].iter().any(|role| role.has(cell));
    let is_data = |cell: &String| {
        later.contains(cell)
            || label(cell).is_some() && !is_known(cell)
            || matches!(purpose, Purpose::Log { events: Some(events), .. } if events.symbol(cell).is_some())
    };
    let columns = || (0..row.len()).filter(|&column| !row[column].is_empty());
    let has_no_name = |column| {
        let mut cells = cells(below, column).peekable();
        cells.peek().is_some() && cells.all(|cell| !cell.starts_with(char::is_alphabetic))
    };
    let repeats = |column| {
        let distinct = FxHashSet::from_iter(cells(below, column)).len();
        3 * distinct <= below.len() || cells(below, column).all(|cell| label(cell).is_some())
    };
    let is_odd = |column: usize| {
        is_known(&row[column]) || !repeats(column) && is_foreign(&row[column], cells(below, column))
    };
    has_only_names(row)
        && !filled(row).any(is_data)
        && (columns().any(has_no_name)
            || columns().all(repeats)
            || columns().any(repeats) && columns().any(is_odd))
}
