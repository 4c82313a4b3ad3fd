//! Which of a table's first rows are titles, and which is its header.

use rustc_hash::FxHashSet;

use super::names::{ANSWER, EVENT, EVENTS, INPUT, REQUEST, RESPONSE, SESSION, TIME, label, plain};
use crate::word::Alphabet;

/// How many of the first rows may be the header.
const MOST_TITLES: usize = 20;

/// What the reader of a table wants of it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose<'a> {
    /// Labelled words, traces or pairs.
    Examples,
    Pairs,
    /// With the columns that the user has named, and the events that are known to occur.
    Log(&'a [&'a str], Option<&'a Alphabet>),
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
        matches!(self, Self::Log(..))
    }

    fn is_event(self, cell: &str) -> bool {
        matches!(self, Self::Log(_, Some(events)) if events.symbol(cell).is_some())
    }

    fn named(self, row: &[String]) -> Named {
        let has_events = EVENT.is_in(row) || REQUEST.is_in(row) && RESPONSE.is_in(row);
        let has = |name: &&str| filled(row).any(|cell| plain(name) == plain(cell));
        match self {
            _ if row.iter().all(|cell| self.is_event(cell)) => Named::None,
            _ if has_events && SESSION.is_in(row) => Named::All,
            Self::Log(columns, _) if row.len() > 1 && columns.iter().any(has) => Named::All,
            Self::Log(..) if has_events || SESSION.is_in(row) || EVENTS.is_in(row) => Named::Some,
            _ if !self.is_log() && INPUT.is_in(row) && ANSWER.is_in(row) => Named::All,
            _ => Named::None,
        }
    }
}

/// The cells of one column that are not empty.
pub(crate) fn cells(rows: &[Vec<String>], column: usize) -> impl Iterator<Item = &str> + Clone {
    let cells = rows.iter().filter_map(move |row| row.get(column));
    cells.map(String::as_str).filter(|cell| !cell.is_empty())
}

fn filled(row: &[String]) -> impl Iterator<Item = &String> {
    row.iter().filter(|cell| !cell.is_empty())
}

/// The cells of `rows`, but for those of rows that repeat `header`.
fn others<'a>(header: &[String], rows: &'a [Vec<String>]) -> FxHashSet<&'a String> {
    rows.iter().filter(|row| *row != header).flatten().collect()
}

fn is_name(cell: &str) -> bool {
    let bare = cell.trim_start_matches(['#', ' ']);
    bare.trim_start_matches(['@', '_'])
        .starts_with(char::is_alphabetic)
}

/// pandas gives its column of row numbers no name.
fn has_only_names(row: &[String]) -> bool {
    let count = filled(row).count() + usize::from(row[0].is_empty());
    count > 1 && filled(row).all(|cell| is_name(cell) || cell == "#")
}

/// Whether `cell` has a character that is in none of `cells`.
fn is_foreign<'a>(cell: &str, cells: impl Iterator<Item = &'a str>) -> bool {
    let used = FxHashSet::from_iter(cells.flat_map(str::chars));
    cell.chars().any(|c| !used.contains(&c))
}

/// The row that names the columns by names that we know, unless it, or a row above it, looks like
/// the rows below.
pub(super) fn known(rows: &[Vec<String>], purpose: Purpose) -> Option<(Named, usize)> {
    let heads = |&(named, index): &(Named, usize)| {
        let (above, row, below) = (&rows[..index], &rows[index], &rows[index + 1..]);
        let later = others(row, below);
        let recurs = |row: &[String]| filled(row).all(|cell| later.contains(cell));
        let shared = |other: &[String]| filled(other).filter(|cell| row.contains(cell)).count();
        // Below other rows, `x` and `y` are symbols.
        let is_short = row.iter().all(|cell| cell.len() <= 2);
        let is_data = |other: &Vec<String>| {
            filled(other).count() > 1 && (is_short || recurs(other) || shared(other) > 1)
        };
        let count = |holds: &dyn Fn(&[String]) -> bool| {
            below
                .iter()
                .filter(|other| *other != row && holds(other))
                .count()
        };
        let is_likely = || {
            has_only_names(row)
                && 2 * count(&|other| other.len() != row.len()) <= below.len()
                && 10 * count(&|other| shared(other) > 0) <= below.len()
        };
        !recurs(row)
            && !above.iter().any(is_data)
            && 2 * count(&|other| shared(other) > 1) <= below.len()
            && (named == Named::All || is_likely())
    };
    let names = rows.iter().take(MOST_TITLES).map(|row| purpose.named(row));
    let named = names.zip(0..).filter(|(named, _)| *named > Named::None);
    named
        .filter(heads)
        .min_by_key(|candidate| candidate.0 != Named::All)
}

/// Whether the first row is the name of a table's only column, and that holds words or sessions.
pub(super) fn heads_words(rows: &[Vec<String>], purpose: Purpose) -> bool {
    let Some((row, below)) = rows.split_first() else {
        return false;
    };
    let names_words = INPUT.rank(&row[0]).is_some_and(|rank| rank < 3);
    let mut parts = cells(below, 0).flat_map(|line| line.split([' ', ',']));
    (names_words || purpose.named(row) > Named::None)
        && !purpose.is_event(&row[0])
        && parts.all(|part| part != row[0])
}

/// How many of the first rows are titles: comments, or one cell with characters of its own.
pub(super) fn titles(rows: &[Vec<String>]) -> usize {
    let words = cells(rows, 0).filter(|cell| !cell.starts_with("# "));
    let is_comment = |row: &[String]| {
        let rest = row[0].strip_prefix("# ");
        rest.is_some_and(|rest| is_foreign(rest, words.clone()))
            && row.iter().all(|cell| label(cell).is_none())
    };
    let is_full = |row: &Vec<String>| filled(row).count() > 1 && !is_comment(row);
    let (above, below) = rows.split_at(rows.iter().position(is_full).unwrap_or(0));
    // A spreadsheet pads a title with empty cells, but an answer may be empty too.
    let has_no_gap = cells(below, 1).count() == below.len();
    let is_title = |row: &&Vec<String>| {
        let is_alone = (row.len() == 1 || has_no_gap) && label(&row[0]).is_none();
        row[0].starts_with('#') || is_alone && is_foreign(&row[0], cells(below, 0))
    };
    above.iter().take(MOST_TITLES).take_while(is_title).count()
}

/// Whether the first row is a header whose names we do not know. None of its cells comes again,
/// and it breaks a pattern that some column keeps in all the other rows.
pub(super) fn is_unlike_the_rest(rows: &[Vec<String>], purpose: Purpose) -> bool {
    let Some((row, below)) = rows.split_first().filter(|(_, below)| below.len() > 1) else {
        return false;
    };
    let later = others(row, below);
    let is_known =
        |cell: &str| cell.len() > 1 && [INPUT, ANSWER, TIME].iter().any(|role| role.has(cell));
    let is_data = |cell: &String| {
        later.contains(cell) || label(cell).is_some() && !is_known(cell) || purpose.is_event(cell)
    };
    let columns = || (0..row.len()).filter(|&column| is_name(&row[column]));
    let has_no_name =
        |column| cells(below, column).count() > 0 && !cells(below, column).any(is_name);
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
