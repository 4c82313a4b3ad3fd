//! What people call the columns of a table, and how they write its labels.

use rustc_hash::FxHashMap;

use crate::error::{Result, error};
use crate::format::guess::best;

/// What a column is for.
pub(crate) struct Role {
    /// What such a column holds, as a message says it.
    holds: &'static str,
    /// The names of such a column, with `>` after those that win over the rest.
    names: &'static str,
    /// What else may stand at the end of a name.
    endings: &'static [&'static str],
}

const fn role(holds: &'static str, endings: &'static [&'static str], names: &'static str) -> Role {
    Role {
        holds,
        names,
        endings,
    }
}

pub(crate) const INPUT: Role = role(
    "inputs",
    &["s", "text"],
    "word > input > string sequence seq problem prompt question expression grapheme spelling lemma \
     > trace text > source src command in sample x",
);
/// The names of inputs that go with answers to write, and not with traces.
pub(crate) const PROBLEM: Role = role(
    "inputs",
    &["s", "text"],
    "problem prompt question expression source src command in",
);
pub(crate) const ANSWER: Role = role(
    "answers",
    &["s", "text"],
    "label > output > accepted accept class target member valid isvalid > answer tgt completion \
     phoneme pronunciation form > solution result response > action out match ok y",
);
pub(crate) const CLASS: Role = role(
    "labels",
    &["s"],
    "label class accepted accept member valid isvalid anomalous anomaly",
);
/// The names of answers that may be the outputs of traces.
pub(crate) const TRACE_OUTPUT: Role = role("outputs", &["s", "text"], "output > target response");
pub(crate) const ROW_NUMBER: Role = role("row numbers", &[], "id index idx row unnamed0");
pub(crate) const SESSION: Role = role(
    "sessions",
    &["id"],
    "caseconceptname case session > trace episode run sequence > id",
);
pub(crate) const EVENT: Role = role(
    "events",
    &[],
    "event conceptname activity activityname action eventtype eventname > eventid activityid \
     actionid eventtypeid > eventtemplate template templateid operation operationid symbol \
     > message msg > messageid msgid",
);
/// The names of a column in which each cell is a whole session.
pub(crate) const EVENTS: Role = role(
    "whole sessions",
    &[],
    "events eventsequence > word > sequence > trace > input",
);
pub(crate) const REQUEST: Role = role("inputs", &["id"], "input > request");
pub(crate) const RESPONSE: Role = role("outputs", &["id"], "output > response");
pub(crate) const TIME: Role = role(
    "times",
    &[],
    "timetimestamp timestamp > datetime eventtime > createdat ts > time timeofday > date eventdate \
     > starttimestamp starttime > completetimestamp completetime > endtimestamp endtime \
     > eventtimestamp logtime",
);

/// A column's name in lower case, without its punctuation.
pub(crate) fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric(), "")
        .to_lowercase()
}

impl Role {
    /// How strongly `name` speaks for this role, if it does at all. 0 is the strongest.
    pub(crate) fn rank(&self, name: &str) -> Option<usize> {
        let name = plain(name);
        let is = |prefix| {
            name.strip_prefix(prefix)
                .is_some_and(|end| end.is_empty() || self.endings.contains(&end))
        };
        self.names
            .split(" > ")
            .position(|names| names.split(' ').any(is))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.rank(name).is_some()
    }

    pub(crate) fn is_in(&self, header: &[String]) -> bool {
        header.iter().any(|name| self.has(name))
    }

    /// The column for this role. `fit` says how well a column's cells suit it, which counts for
    /// more than its name, or `None` if they do not. `help` says how to choose between two names.
    pub(crate) fn column(
        &self,
        header: &[String],
        rows: &[Vec<String>],
        fit: impl Fn(usize) -> Option<usize>,
        help: impl Fn(&str, &str) -> String,
    ) -> Result<Option<usize>> {
        let reading = |(column, name): (usize, &String)| {
            let rank = std::cmp::Reverse(self.rank(name)?);
            Some(((fit(column)?, rank), column))
        };
        // Exports often hold one thing twice, as a name and as a number.
        let groups = |column: usize, other: usize| {
            let mut firsts = FxHashMap::default();
            let is_filled = |row: &&Vec<String>| {
                [column, other]
                    .iter()
                    .all(|&column| row.get(column).is_some_and(|cell| !cell.is_empty()))
            };
            let cells = rows
                .iter()
                .filter(is_filled)
                .map(|row| &row[column])
                .zip(0..);
            Vec::from_iter(cells.map(|(cell, row)| *firsts.entry(cell).or_insert(row)))
        };
        let readings = header.iter().enumerate().filter_map(reading);
        best(readings, |&a, &b| groups(a, b) != groups(b, a)).map_err(|columns| {
            let [first, second] = columns.map(|column| &header[column]);
            error!(
                "either the column {first:?} or {second:?} may hold the {}",
                self.holds
            )
            .with_help(help(first, second))
        })
    }
}

const YES: &str = "1 true + +1 t yes y accept accepted pos positive valid wahr vrai verdadero ＋";
const NO: &str = "0 false - -1 f no n reject rejected neg negative invalid falsch faux falso −";

/// Whether `text` says that a word is accepted, or `None` if it is no label.
pub(crate) fn label(text: &str) -> Option<bool> {
    let text = text.trim();
    // The lists are searched side by side, since the commonest spellings head both.
    for (yes, no) in YES
        .split_ascii_whitespace()
        .zip(NO.split_ascii_whitespace())
    {
        if yes.eq_ignore_ascii_case(text) || no.eq_ignore_ascii_case(text) {
            return Some(yes.eq_ignore_ascii_case(text));
        }
    }
    // Without a point or an exponent, digits such as 01 are a word.
    if !text.contains(['.', ',', 'e', 'E']) {
        return None;
    }
    let number: f64 = text.replace(',', ".").parse().ok()?;
    [1.0, 0.0, -1.0].contains(&number).then_some(number > 0.0)
}
