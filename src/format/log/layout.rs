//! Which column of a log holds what.

use rustc_hash::FxHashSet;

use super::options::LogOptions;
use super::time::{Time, is_time};
use crate::error::{Error, Result, error};
use crate::format::guess::best;
use crate::format::table::names::{self, EVENT, EVENTS, Role, SESSION, plain};
use crate::format::table::{Shape, cells};
use crate::sample::LogReading;
use crate::word::{Alphabet, composed};

/// The fewest rows from which a column with no repeated cell is taken to number the rows.
const FEWEST_TO_RECUR: usize = 5;

pub(super) enum LogLayout {
    Events(EventColumns),
    /// A session on each row: the column of its name, if there is one, and that of its events.
    Sessions(Option<usize>, usize),
}

/// The columns of a log with an event on each row.
pub(super) struct EventColumns {
    pub(super) session: usize,
    pub(super) event: Vec<usize>,
    /// Whether `event` is an input and an output, and not parts of one name.
    pub(super) is_exchange: bool,
    /// The columns that are joined to make an event's time.
    pub(super) time: Vec<usize>,
    /// The column that orders events of equal times.
    pub(super) tie: Option<usize>,
}

fn lacks(what: &str, header: &[String], help: &str) -> Error {
    const MOST_SHOWN: usize = 20;
    let shown = |name| format!("{name:.40}").escape_debug().to_string();
    let mut names = Vec::from_iter(header.iter().take(MOST_SHOWN).map(shown));
    names.extend((header.len() > MOST_SHOWN).then(|| "…".to_owned()));
    error!("no column {what}; the columns are {}", names.join(", ")).with_help(help)
}

pub(super) fn named(header: &[String], name: &str) -> Result<usize> {
    let exact = header.iter().position(|title| title == name);
    let folded = |name| composed(name).to_lowercase();
    let alike = || {
        header
            .iter()
            .position(|title| folded(title) == folded(name))
    };
    let help = "a table's header, or the keys of JSON objects, name the columns";
    (exact.or_else(alike)).ok_or_else(|| lacks(&format!("is called {name:?}"), header, help))
}

/// A table's columns, of which those that are `taken` have their role.
struct Columns<'a> {
    header: &'a [String],
    rows: &'a [Vec<String>],
    taken: Vec<usize>,
}

impl<'a> Columns<'a> {
    fn first(&self, column: usize) -> &'a str {
        cells(self.rows, column).next().unwrap_or_default()
    }

    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.header.len()).filter(|column| !self.taken.contains(column))
    }

    fn recurs(&self, column: usize) -> bool {
        let count = cells(self.rows, column).count();
        count < FEWEST_TO_RECUR || FxHashSet::from_iter(cells(self.rows, column)).len() < count
    }

    fn numbers_rows(&self, column: usize) -> bool {
        plain(&self.header[column]).ends_with("id") && !self.recurs(column)
    }

    /// The free column for `role`, which `flag` would name. `fit` is as for [`Role::column`].
    fn find(
        &self,
        role: &Role,
        flag: &str,
        fit: impl Fn(usize) -> Option<usize>,
    ) -> Result<Option<usize>> {
        let fit = |column| fit(column).filter(|_| !self.taken.contains(&column));
        let help = |a: &str, b: &str| format!("pass {flag} '{a}' or {flag} '{b}'");
        role.column(self.header, self.rows, fit, help)
    }

    /// The column of the times, after that of their dates if they have one.
    fn time(&self, pattern: Option<&str>) -> Result<Vec<usize>> {
        let name = |column: usize| plain(&self.header[column]);
        let partner = |time| name(time).replace("stamp", "").replace("time", "date");
        let has_date = |&time: &usize| {
            self.free()
                .any(|column| column != time && name(column) == partner(time))
        };
        let usual = self.find(&names::TIME, "--time", |_| Some(0))?;
        let Some(time) = usual.or_else(|| self.free().find(has_date)) else {
            return Ok(Vec::new());
        };
        let reading = |date| {
            let is_named = name(date).contains("date") || name(date).contains("day");
            let evidence = (name(date) == partner(time), name(date) == "date", is_named);
            let joined = format!("{} {}", self.first(date), self.first(time));
            let is_date = date != time && (is_named || is_time(self.first(date), None));
            (is_date && is_time(&joined, pattern)).then_some((evidence, date))
        };
        let differ = |&a: &usize, &b: &usize| !cells(self.rows, a).eq(cells(self.rows, b));
        let date = best(self.free().filter_map(reading), differ).map_err(|[a, b]| {
            let [a, b, time] = [a, b, time].map(|column| &self.header[column]);
            error!("either the column {a:?} or {b:?} may hold the date of {time:?}").with_help(
                format!("pass --time '{a}' --time '{time}', or --time '{b}' --time '{time}'"),
            )
        })?;
        Ok(Vec::from_iter(date.into_iter().chain([time])))
    }

    /// Takes the last of several columns of `time`, if it holds numbers that are no part of a time.
    fn tie(&self, time: &mut Vec<usize>, options: &LogOptions) -> Option<usize> {
        let is_number = |column| Time::of_number(self.first(column), 1).is_some();
        let joined = Vec::from_iter(time.iter().map(|&column| self.first(column))).join(" ");
        let earlier = options
            .earlier
            .and_then(|reading| reading.time_format.as_deref());
        let is_whole = || match options.time_format {
            None => is_number(time[0]) && (is_time(&joined, None) || is_time(&joined, earlier)),
            told => is_time(&joined, told),
        };
        let has_tie = time.len() > 1 && !is_whole();
        time.pop_if(|last| has_tie && is_number(*last))
    }
}

impl LogLayout {
    /// `known` are the events of the automaton that is to judge the log.
    pub(super) fn new(
        shape: &Shape,
        options: &LogOptions,
        known: Option<&Alphabet>,
    ) -> Result<Self> {
        let Shape { header, rows, .. } = shape;
        let one = |name: Option<&str>| name.map(|name| named(header, name)).transpose();
        let all =
            |names: &[String]| Result::from_iter(names.iter().map(|name| named(header, name)));
        let mut time: Vec<usize> = all(options.time_columns())?;
        let (session, mut event): (_, Vec<usize>) = (one(options.session)?, all(options.event)?);
        let taken = Vec::from_iter(session.iter().chain(&time).copied());
        let mut columns = Columns {
            header,
            rows,
            taken,
        };
        let any = |_| Some(0);
        let is_known = |cell| known.is_some_and(|known| known.symbol(cell).is_some());
        let as_events = |column| match cells(rows, column).any(is_known) {
            true => Some(2),
            false => (!columns.numbers_rows(column)).then(|| columns.recurs(column).into()),
        };
        let needs_exchange = options.wants_traces || options.input.or(options.output).is_some();
        if event.is_empty() && !needs_exchange {
            event.extend(columns.find(&EVENT, "--event", as_events)?);
        }
        let side = |name, role, flag| {
            one(name)?.map_or_else(|| columns.find(role, flag, any), |column| Ok(Some(column)))
        };
        let mut is_exchange = false;
        if event.is_empty()
            && let Some(input) = side(options.input, &names::REQUEST, "--input-column")?
            && let Some(output) = side(options.output, &names::RESPONSE, "--output-column")?
        {
            (event, is_exchange) = (vec![input, output], true);
        } else if needs_exchange {
            let help = "name them with --input-column and --output-column; or pass --unlabelled, \
                        to learn which events are likely";
            return Err(lacks("holds inputs, or none holds outputs", header, help));
        }
        let is_list = |cell: &str| cell.starts_with('[') && cell.contains([',', '"', '\'']);
        let has_lists = |&column: &usize| {
            columns.first(column).starts_with('[') && cells(rows, column).take(20).any(is_list)
        };
        let whole = match event[..] {
            [] => columns
                .find(&EVENTS, "--event", any)?
                .or(columns.free().find(has_lists)),
            [column] => {
                (EVENTS.rank(&header[column]) == Some(0) || has_lists(&column)).then_some(column)
            }
            _ => None,
        };
        columns.taken.extend(event.iter().chain(&whole));
        let is_count =
            |column: usize| plain(&header[column]) == "id" && columns.numbers_rows(column);
        let as_sessions = |column| (whole.is_some() || !is_count(column)).then_some(0);
        let session = match session {
            None => columns.find(&SESSION, "--session", as_sessions)?,
            given => given,
        };
        if let Some(events) = whole {
            return Ok(Self::Sessions(session, events));
        }
        let help = "name it with --session; if each row is a whole session, call its column events";
        let what = "says which session an event is of";
        let session = session.ok_or_else(|| lacks(what, header, help))?;
        columns.taken.push(session);
        if options.time.is_empty() {
            time = columns.time(options.time_format)?;
            columns.taken.extend(&time);
        }
        if time.is_empty() && (options.gap.is_some() || options.time_format.is_some()) {
            return Err(lacks("holds times", header, "name it with --time"));
        }
        if event.is_empty() {
            let is_left =
                |&column: &usize| !header[column].is_empty() && !columns.numbers_rows(column);
            event.extend(columns.free().filter(is_left));
            if event.len() != 1 {
                let what = "is known to hold the events";
                return Err(lacks(what, header, "name it with --event"));
            }
        }
        let tie = columns.tie(&mut time, options);
        Ok(Self::Events(EventColumns {
            session,
            event,
            is_exchange,
            time,
            tie,
        }))
    }
}

impl EventColumns {
    /// Records the names of the columns in `reading`, and returns a note of them.
    pub(super) fn describe(&self, header: &[String], reading: &mut LogReading) -> String {
        let name = |&column: &usize| header[column].clone();
        let (session, mut event) = (
            name(&self.session),
            Vec::from_iter(self.event.iter().map(name)),
        );
        let time = Vec::from_iter(self.time.iter().chain(&self.tie).map(name));
        let order = match time.is_empty() {
            true => "in the file's order".to_owned(),
            false => format!("ordered by {}", time.join(" and ")),
        };
        let note = format!(
            "each row is read as one event, named by {}; those of one {session} make a session, \
             {order}",
            event.join(" and ")
        );
        if self.is_exchange {
            (reading.output_column, reading.input_column) = (event.pop(), event.pop());
        }
        (reading.session, reading.event) = (Some(session), event);
        reading.time.extend(time);
        note
    }
}
