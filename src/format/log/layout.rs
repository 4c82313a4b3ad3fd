//! Which column of a log holds what.

use rustc_hash::FxHashSet;

use super::options::LogOptions;
use super::time::{Time, is_time};
use crate::error::{Error, Result, error};
use crate::format::table::names::{
    CLASS, EVENT, EVENTS, REQUEST, RESPONSE, Role, SESSION, TIME, plain,
};
use crate::format::table::{Shape, cells};
use crate::sample::LogReading;
use crate::word::{Alphabet, composed};

pub(super) enum Layout {
    Events(EventColumns),
    /// A session on each row.
    Sessions {
        name: Option<usize>,
        events: usize,
    },
}

/// The columns of a log with an event on each row.
pub(super) struct EventColumns {
    pub(super) session: usize,
    pub(super) event: Vec<usize>,
    /// Whether `event` is an input and an output, and not parts of one name.
    pub(super) is_exchange: bool,
    /// These are joined to make one time.
    pub(super) time: Vec<usize>,
    /// This one orders events of equal times.
    pub(super) tie: Option<usize>,
}

fn lacks(what: &str, header: &[String], help: &str) -> Error {
    const MOST_SHOWN: usize = 20;
    let shown = header.iter().take(MOST_SHOWN);
    let shown = Vec::from_iter(shown.map(|name| format!("{name:.40}").escape_debug().to_string()));
    let more = if header.len() > MOST_SHOWN {
        ", …"
    } else {
        ""
    };
    error!(
        "no column {what}; the columns are {}{more}",
        shown.join(", ")
    )
    .with_help(help)
}

pub(super) fn named(header: &[String], name: &str) -> Result<usize> {
    let exact = header.iter().position(|own| own == name);
    let folded = |name| composed(name).to_lowercase();
    let alike = || header.iter().position(|own| folded(own) == folded(name));
    let help = "a table's header, or the keys of JSON objects, name the columns";
    (exact.or_else(alike)).ok_or_else(|| lacks(&format!("is called {name:?}"), header, help))
}

/// The columns of a table that have no role yet.
struct Free<'a> {
    shape: &'a Shape<'a>,
    taken: Vec<usize>,
}

impl Free<'_> {
    /// Takes the column for `role`, which `flag` would name. `fit` is as for [`Role::column`].
    fn take(
        &mut self,
        role: &Role,
        flag: &str,
        fit: impl Fn(usize) -> Option<usize>,
    ) -> Result<Option<usize>> {
        let fit = |column| fit(column).filter(|_| !self.taken.contains(&column));
        let help =
            |first: &str, second: &str| format!("pass {flag} '{first}' or {flag} '{second}'");
        let column = role.column(&self.shape.header, &self.shape.rows, fit, help)?;
        self.taken.extend(column);
        Ok(column)
    }

    /// The column of the date that goes with the times of day in the column `time`.
    fn date_for(&self, time: usize) -> Result<Option<usize>> {
        let Shape { header, rows, .. } = self.shape;
        let first = |column| cells(rows, column).next().unwrap_or_default();
        let partner = plain(&header[time])
            .replace("timestamp", "date")
            .replace("time", "date");
        let reading = |column: usize| {
            let name = plain(&header[column]);
            let is_named = name.contains("date") || name.contains("day");
            let makes_a_time = is_time(&format!("{} {}", first(column), first(time)));
            (!self.taken.contains(&column) && makes_a_time && (is_named || is_time(first(column))))
                .then_some(((name == partner, name == "date", is_named), column))
        };
        let differ = |&a: &usize, &b: &usize| !cells(rows, a).eq(cells(rows, b));
        crate::format::guess::best((0..header.len()).filter_map(reading), differ).map_err(
            |columns| {
                let ([first, second], time) =
                    (columns.map(|column| &header[column]), &header[time]);
                error!("either the column {first:?} or {second:?} may hold the date of {time:?}")
                    .with_help(format_args!(
                        "pass --time '{first},{time}' or --time '{second},{time}'"
                    ))
            },
        )
    }

    /// The columns that make a time, and the one that breaks ties.
    fn time(
        &mut self,
        mut time: Vec<usize>,
        options: &LogOptions,
    ) -> Result<(Vec<usize>, Option<usize>)> {
        let Shape { header, rows, .. } = self.shape;
        let first = |&column: &usize| cells(rows, column).next().unwrap_or_default();
        if options.time.is_empty() {
            time.extend(self.take(&TIME, "--time", |_| Some(0))?);
        }
        if let [only] = time[..]
            && options.time.is_empty()
        {
            let is_clock = |&column: &usize| {
                let name = plain(&header[column]);
                name != plain(&header[only]) && name == plain(&header[only]).replace("date", "time")
            };
            let clock = (0..header.len()).find(is_clock);
            let has_format = options
                .time_format
                .is_some_and(|pattern| pattern.contains("%d"));
            let date = match named(header, "date") {
                // Only the user's pattern can tell how these two are written.
                Ok(date)
                    if has_format
                        && plain(&header[only]) == "time"
                        && !first(&only).contains(first(&date)) =>
                {
                    Some(date)
                }
                _ => self.date_for(only)?,
            };
            time = Vec::from_iter(date.into_iter().chain([only]).chain(clock));
        }
        let joined = Vec::from_iter(time.iter().map(first)).join(" ");
        let is_one_time = match options.time_format {
            Some(pattern) => pattern.split(' ').count() >= joined.split(' ').count(),
            None => {
                time.len() == 2
                    && joined.len() == "yymmdd HHMMSS".len()
                    && is_time(&joined)
                    && !joined.contains(['-', '/', '.'])
            }
        };
        let is_number =
            |column: &mut usize| !is_one_time && Time::of_number(first(column), 1).is_some();
        let tie = if time.len() > 1 {
            time.pop_if(is_number)
        } else {
            None
        };
        self.taken.extend(time.iter().chain(&tie));
        Ok((time, tie))
    }
}

impl Layout {
    /// `known` are the events of the automaton that is to judge the log.
    pub(super) fn new(
        shape: &Shape,
        options: &LogOptions,
        known: Option<&Alphabet>,
    ) -> Result<Self> {
        let Shape { header, rows, .. } = shape;
        let one = |name: Option<&str>| name.map(|name| named(header, name)).transpose();
        let all = |names: &[String]| -> Result<Vec<usize>> {
            names.iter().map(|name| named(header, name)).collect()
        };
        let time = if options.time == ["none"] {
            Vec::new()
        } else {
            all(options.time)?
        };
        let (session, mut event) = (one(options.session)?, all(options.event)?);
        let taken = Vec::from_iter(session.iter().chain(&time).chain(&event).copied());
        let mut free = Free { shape, taken };
        // A column in which nothing recurs numbers the rows.
        let recurs =
            |column| FxHashSet::from_iter(cells(rows, column)).len() < cells(rows, column).count();
        let is_known = |column| {
            known.is_some_and(|known| cells(rows, column).any(|cell| known.symbol(cell).is_some()))
        };
        let numbers_rows = |column: usize| {
            rows.len() > 4 && plain(&header[column]).ends_with("id") && !recurs(column)
        };
        let as_events = |column| {
            (!numbers_rows(column) || is_known(column)).then(|| {
                2 * usize::from(is_known(column)) + usize::from(recurs(column) || rows.len() <= 4)
            })
        };

        let needs_exchange = options.wants_traces || options.input.or(options.output).is_some();
        if event.is_empty() && !needs_exchange {
            event.extend(free.take(&EVENT, "--event", as_events)?);
        }
        let mut exchange = None;
        if event.is_empty() {
            let mut side = |name, role, flag| match one(name)? {
                None => free.take(role, flag, |_| Some(0)),
                given => Ok(given),
            };
            let input = side(options.input, &REQUEST, "--input-column")?;
            exchange = input.zip(side(options.output, &RESPONSE, "--output-column")?);
            free.taken.retain(|&column| Some(column) != input);
        }
        if needs_exchange && exchange.is_none() {
            let help = "name them with --input-column and --output-column; or pass --unlabelled, to learn which events are likely";
            return Err(lacks("holds inputs, or none holds outputs", header, help));
        }
        event.extend(exchange.into_iter().flat_map(<[usize; 2]>::from));
        free.taken.extend(&event);
        let has_lists = |column| {
            cells(rows, column).all(|cell| cell.starts_with('[') && cell.ends_with(']'))
                && cells(rows, column).any(|cell| cell.contains(',') || cell.contains('"'))
        };
        let list = (0..header.len()).find(|&column| has_lists(column));
        let list = list.or((0..header.len()).find(|&column| {
            cells(rows, column)
                .next()
                .is_some_and(|cell| cell.starts_with("[\""))
        }));
        let whole = match event[..] {
            [] => free.take(&EVENTS, "--event", |_| Some(0))?.or(list),
            [own] => (EVENTS.rank(&header[own]) == Some(0)
                || list == Some(own)
                || options.earlier.is_some_and(|earlier| {
                    earlier.has_whole_sessions && earlier.event == options.event
                }))
            .then_some(own),
            _ => None,
        };
        let as_sessions = |column: usize| {
            (whole.is_some() || plain(&header[column]) != "id" || !numbers_rows(column))
                .then_some(0)
        };
        let session = match (session, free.take(&SESSION, "--session", as_sessions)) {
            (None, found) => found?,
            (given, found) => {
                free.taken.retain(|&column| Ok(Some(column)) != found);
                given
            }
        };
        if let Some(events) = whole {
            return Ok(Self::Sessions {
                name: session,
                events,
            });
        }
        let help = "name it with --session; if each row is a whole session, call its column events";
        let session =
            session.ok_or_else(|| lacks("says which session an event is of", header, help))?;
        let (time, tie) = free.time(time, options)?;
        if time.is_empty() && (options.gap.is_some() || options.time_format.is_some()) {
            return Err(lacks("holds times", header, "name it with --time"));
        }
        if event.is_empty() {
            event.extend((0..header.len()).filter(|own| {
                !free.taken.contains(own) && !header[*own].is_empty() && !numbers_rows(*own)
            }));
            if event.len() != 1 {
                return Err(lacks(
                    "is known to hold the events",
                    header,
                    "name it with --event",
                ));
            }
        }
        Ok(Self::Events(EventColumns {
            session,
            event,
            is_exchange: exchange.is_some(),
            time,
            tie,
        }))
    }

    /// Records the names of the columns in `reading`, and returns what a user should know of them.
    pub(super) fn describe(&self, header: &[String], reading: &mut LogReading) -> Vec<String> {
        let names = |columns: &[usize]| {
            Vec::from_iter(columns.iter().map(|&column| header[column].clone()))
        };
        let mut notes = Vec::new();
        match self {
            Self::Sessions { name, events } => {
                (reading.session, reading.event) =
                    (names(name.as_slice()).pop(), names(&[*events]));
                reading.has_whole_sessions = true;
            }
            Self::Events(EventColumns {
                session,
                event,
                is_exchange,
                time,
                tie,
            }) => {
                let (event, time) = (names(event), names(&[time, tie.as_slice()].concat()));
                let order = match time.is_empty() {
                    true => "in the file's order".to_owned(),
                    false => format!("ordered by {}", time.join(" and ")),
                };
                let (name, session) = (event.join(" and "), &header[*session]);
                notes.push(format!("each row is read as one event, named by {name}; those of one {session} make a session, {order}"));
                reading.session = Some(session.clone());
                reading.time.extend(time);
                match &event[..] {
                    [input, output] if *is_exchange => {
                        (reading.input_column, reading.output_column) =
                            (Some(input.clone()), Some(output.clone()))
                    }
                    _ => reading.event = event,
                }
            }
        }
        let labels = header
            .iter()
            .find(|name| CLASS.has(name) && !reading.event.contains(name));
        notes.extend(
            labels.map(|name| format!("the column {name} may hold labels, and is not read")),
        );
        notes
    }
}
