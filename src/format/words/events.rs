//! Event logs: one event on each row, and columns that say of which session it is, and when.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::columns::{Columns, label};
use super::entry::{Entry, Field};
use crate::error::{Result, error};
use crate::format::time::{Clock, Time};

/// What people call the session's column. In each list, an earlier name wins over a later.
const CASE_NAMES: [&str; 8] = [
    "caseconceptname",
    "case",
    "session",
    "trace",
    "episode",
    "run",
    "sequence",
    "",
];
const TIME_NAMES: [&str; 8] = [
    "timetimestamp",
    "timestamp",
    "datetime",
    "eventtime",
    "createdat",
    "ts",
    "time",
    "date",
];

/// The column with the first of `names`, whatever its letter case, its punctuation and any `id` at
/// its end. It is none of those that are `taken`.
pub(in crate::format) fn column_among(
    header: &[String],
    names: &[&str],
    taken: &[usize],
) -> Option<usize> {
    let plain = |name: &String| {
        name.replace(|c: char| !c.is_alphanumeric(), "")
            .to_lowercase()
    };
    let header = Vec::from_iter(header.iter().map(plain));
    let is = |name: &str, wanted: &str| {
        !name.is_empty() && name.strip_suffix("id").unwrap_or(name) == wanted
    };
    let free = || (0..header.len()).filter(|column| !taken.contains(column));
    names
        .iter()
        .find_map(|name| free().find(|&column| is(&header[column], name)))
}

/// The column that says which session an event is of.
pub(in crate::format) fn case_column(header: &[String], taken: &[usize]) -> Option<usize> {
    column_among(header, &CASE_NAMES, taken)
}

/// The columns that together say when an event was: none, one, or a date and a time of day.
pub(in crate::format) fn time_columns(header: &[String], taken: &[usize]) -> Vec<usize> {
    let named = |names: &[&str]| column_among(header, names, taken);
    let column = named(&TIME_NAMES);
    let date = named(&["date"]).filter(|_| column.is_some() && column == named(&["time"]));
    date.into_iter().chain(column).collect()
}

/// A JSON field, as a table would hold it.
pub(in crate::format) fn cell_text(value: Option<&Value>) -> Cow<'_, str> {
    match value {
        None | Some(Value::Null) => "".into(),
        Some(Value::String(text)) => text.trim().into(),
        Some(other) => other.to_string().into(),
    }
}

/// The events of one session, in order.
pub(crate) struct Session<T> {
    /// Empty if the log does not name it.
    pub(crate) name: String,
    /// The line of its first event.
    pub(crate) line: usize,
    pub(crate) events: Vec<T>,
}

struct Stamped<T> {
    time: Time,
    event: T,
    line: usize,
}

/// Sessions that are still gathering their events, which may interleave and be out of order.
pub(in crate::format) struct Sessions<T> {
    open: FxHashMap<String, Vec<Stamped<T>>>,
    /// A pause of more seconds than this parts two sessions of one name.
    gap: f64,
}

impl<T: Copy> Sessions<T> {
    pub(in crate::format) fn new(gap: Option<f64>) -> Self {
        Self {
            open: FxHashMap::default(),
            gap: gap.unwrap_or(f64::INFINITY),
        }
    }

    pub(in crate::format) fn add(&mut self, session: &str, time: Time, line: usize, event: T) {
        let stamped = Stamped { time, event, line };
        match self.open.get_mut(session) {
            Some(events) => events.push(stamped),
            None => _ = self.open.insert(session.to_owned(), vec![stamped]),
        }
    }

    /// Takes the sessions that have paused too long by `now` or, with no such time, all of them.
    /// Events of the same time keep the file's order.
    pub(in crate::format) fn close(
        &mut self,
        now: Option<Time>,
    ) -> impl Iterator<Item = Session<T>> + use<T> {
        let gap = self.gap;
        let is_over = |_: &String, events: &mut Vec<Stamped<T>>| {
            now.is_none_or(|now| now.since(events[events.len() - 1].time) > gap)
        };
        let mut over = Vec::from_iter(self.open.extract_if(is_over));
        over.sort_by_cached_key(|(_, events)| events[0].line);
        over.into_iter().flat_map(move |(name, mut events)| {
            events.sort_by_key(|stamped| stamped.time);
            let runs = events.chunk_by(|a, b| b.time.since(a.time) <= gap);
            Vec::from_iter(runs.map(|run| Session {
                name: name.clone(),
                line: run[0].line,
                events: run.iter().map(|stamped| stamped.event).collect(),
            }))
        })
    }
}

/// The session and the time of each row of a file of traces, in case its rows are events.
pub(super) struct Stamps {
    header: Vec<String>,
    case: usize,
    time: Vec<usize>,
    rows: Vec<[String; 2]>,
}

impl Stamps {
    /// `None` if no column but those that are `taken` names sessions.
    pub(super) fn new(header: &[String], taken: [usize; 2]) -> Option<Self> {
        Some(Self {
            header: header.to_vec(),
            case: case_column(header, &taken)?,
            time: time_columns(header, &taken),
            rows: Vec::new(),
        })
    }

    /// As [`Self::new`], for the keys of a JSON object.
    pub(super) fn of_keys(keys: &[String]) -> Option<Self> {
        let columns = Columns::named(keys).filter(|columns| columns.may_be_traces)?;
        Self::new(keys, [columns.input, columns.answer])
    }

    /// `cell` gives the row's text in a column, by its number and its name.
    pub(super) fn add(&mut self, cell: impl Fn(usize, &str) -> String) {
        let cell = |&column: &usize| cell(column, &self.header[column]);
        let time = Vec::from_iter(self.time.iter().map(cell)).join(" ");
        self.rows.push([cell(&self.case), time]);
    }

    /// If the rows are events, replaces them with their traces, and returns a note of that.
    pub(super) fn regroup(&self, entries: &mut Vec<Entry>) -> Result<Option<String>> {
        let Some(traces) = traces(entries, &self.rows, !self.time.is_empty())? else {
            return Ok(None);
        };
        *entries = traces;
        Ok(Some(format!(
            "each row is read as one event, and those of one {} make a trace, {}",
            self.header[self.case],
            order(&self.header, &self.time)
        )))
    }
}

/// How events are ordered by these columns of times, as a note says it.
pub(in crate::format) fn order(header: &[String], time: &[usize]) -> String {
    let names = Vec::from_iter(time.iter().map(|&column| header[column].as_str()));
    if names.is_empty() {
        return "in the file's order".to_owned();
    }
    format!("ordered by {}", names.join(" and "))
}

/// The traces that the events make, where `stamps` has the case and the time of each entry. `None`
/// if the rows are not events, but whole traces or words.
fn traces(
    entries: &[Entry],
    stamps: &[[String; 2]],
    is_timed: bool,
) -> Result<Option<Vec<Entry<'static>>>> {
    let steps: Option<Vec<[&str; 2]>> = entries
        .iter()
        .map(|entry| match (&entry.input, &entry.answer) {
            (Field::Text(input), Field::Text(output)) => Some([&**input, &**output]),
            _ => None,
        })
        .collect();
    let Some(steps) = steps else {
        return Ok(None);
    };
    let counts = |count: fn(&str) -> usize| steps.iter().map(move |step| step.map(count));
    // Whole traces have as many outputs as inputs in nine rows of ten, and some have several.
    let are_whole = |count| {
        let fitting = counts(count)
            .filter(|[inputs, outputs]| inputs == outputs)
            .count();
        10 * fitting >= 9 * steps.len() && counts(count).any(|[inputs, _]| inputs > 1)
    };
    let are_labels = steps.iter().all(|[_, output]| label(output).is_some())
        && counts(|text| text.chars().count()).any(|[inputs, _]| inputs > 1);
    let cases: FxHashSet<&String> = stamps.iter().map(|[case, _]| case).collect();
    if cases.len() == entries.len()
        || are_labels
        || are_whole(|text| text.split_whitespace().count())
        || are_whole(|text| text.chars().count())
    {
        return Ok(None);
    }
    let mut sessions = Sessions::new(None);
    let mut clock = Clock::new(None);
    for ((step, [case, time]), &Entry { line, .. }) in steps.iter().zip(stamps).zip(entries) {
        if step.contains(&"") || case.is_empty() {
            let error = error!("this event lacks its trace, its input or its output");
            return Err(error.on_line(line));
        }
        let time = is_timed.then(|| clock.read(time)).transpose();
        let time = time.map_err(|error| error.on_line(line))?;
        sessions.add(case, time.unwrap_or_default(), line, step);
    }
    let trace = |session: Session<&[&str; 2]>| {
        let [input, answer] = [0, 1].map(|side| {
            let steps = session.events.iter();
            Field::Symbols(steps.map(|step| step[side].to_owned()).collect())
        });
        Entry {
            line: session.line,
            input,
            answer,
        }
    };
    Ok(Some(sessions.close(None).map(trace).collect()))
}
