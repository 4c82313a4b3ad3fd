//! Which column of a log holds what.

use super::options::LogOptions;
use crate::error::{Error, Result, error};
use crate::format::words::events::{case_column, column_among, order, time_columns};

/// What people call a column of single events. In each list, an earlier name wins over a later.
const EVENT_NAMES: [&str; 12] = [
    "event",
    "conceptname",
    "activity",
    "action",
    "eventtype",
    "eventname",
    "eventtemplate",
    "template",
    "operation",
    "symbol",
    "message",
    "msg",
];
/// And a column in which each cell is a whole session.
const WHOLE_NAMES: [&str; 6] = [
    "events",
    "eventsequence",
    "word",
    "sequence",
    "trace",
    "input",
];
/// Where no column has a plain name for the time, as in the exports of process-mining tools.
const FURTHER_TIME_NAMES: [&str; 8] = [
    "starttimestamp",
    "starttime",
    "completetimestamp",
    "completetime",
    "endtimestamp",
    "endtime",
    "eventtimestamp",
    "logtime",
];
const LABEL_NAMES: [&str; 4] = ["label", "anomalous", "anomaly", "accepted"];

pub(super) enum Layout {
    /// An event on each row.
    Events {
        session: usize,
        event: Vec<usize>,
        /// Whether `event` is an input and an output, and not parts of one name.
        is_exchange: bool,
        time: Vec<usize>,
    },
    /// A session on each row.
    Sessions { name: Option<usize>, events: usize },
}

fn listed(header: &[String]) -> String {
    const MOST_SHOWN: usize = 20;
    let shown = header.iter().take(MOST_SHOWN);
    let shown = Vec::from_iter(shown.map(|name| format!("{name:.40}").escape_debug().to_string()));
    let more = if header.len() > MOST_SHOWN {
        ", …"
    } else {
        ""
    };
    format!("{}{more}", shown.join(", "))
}

fn lacks(what: &str, header: &[String], help: &str) -> Error {
    error!("no column {what}; the columns are {}", listed(header)).with_help(help)
}

fn named(header: &[String], name: &str) -> Result<usize> {
    let exact = header.iter().position(|own| own == name);
    let alike = || (header.iter()).position(|own| own.to_lowercase() == name.to_lowercase());
    let help = "a table's header, or the keys of JSON objects, name the columns";
    (exact.or_else(alike)).ok_or_else(|| lacks(&format!("is called {name:?}"), header, help))
}

/// Whether any of these cells is a name that only a header would have.
pub(super) fn is_header(cells: &[String], options: &LogOptions) -> bool {
    let given = options.session.into_iter().chain(options.input);
    let mut given = given.chain(options.event.iter().map(String::as_str));
    given.any(|name| named(cells, name).is_ok())
        || case_column(cells, &[]).is_some()
        || column_among(cells, &EVENT_NAMES, &[]).is_some()
        || column_among(cells, &WHOLE_NAMES, &[]).is_some()
}

/// Whether these cells name both the sessions and the events, and so head even rows that misfit.
pub(super) fn is_surely_header(cells: &[String]) -> bool {
    case_column(cells, &[]).is_some() && column_among(cells, &EVENT_NAMES, &[]).is_some()
}

impl Layout {
    /// `list` is the first column whose cells are lists, if any is.
    pub(super) fn new(
        header: &[String],
        list: Option<usize>,
        options: &LogOptions,
    ) -> Result<Self> {
        let one = |name: Option<&str>| name.map(|name| named(header, name)).transpose();
        let all = |names: &[String]| -> Result<Vec<usize>> {
            names.iter().map(|name| named(header, name)).collect()
        };
        let session = one(options.session)?;
        let is_untimed = options.time == ["none"];
        let mut time = if is_untimed {
            Vec::new()
        } else {
            all(options.time)?
        };
        let mut event = all(options.event)?;
        let taken = Vec::from_iter(session.iter().chain(&time).copied());
        let usual = |names: &[&str]| column_among(header, names, &taken);
        let input = one(options.input)?.or_else(|| usual(&["input", "request"]));
        let output = one(options.output)?.or_else(|| usual(&["output", "response"]));

        let needs_exchange = options.wants_traces || options.input.or(options.output).is_some();
        if event.is_empty() && !needs_exchange {
            event.extend(usual(&EVENT_NAMES));
        }
        let exchange = input.zip(output).filter(|_| event.is_empty());
        if needs_exchange && exchange.is_none() {
            let help = "name them with --input-column and --output-column; or pass --unlabelled, \
                        to learn which events are likely";
            return Err(lacks("holds inputs, or none holds outputs", header, help));
        }
        event.extend(exchange.into_iter().flat_map(<[usize; 2]>::from));
        let whole = match event[..] {
            [] => usual(&WHOLE_NAMES).or(list),
            [own] => [usual(&WHOLE_NAMES[..2]), list]
                .contains(&Some(own))
                .then_some(own),
            _ => None,
        };
        if let Some(events) = whole {
            let name = session.or_else(|| case_column(header, &[events]));
            return Ok(Self::Sessions { name, events });
        }

        let mut taken = [&taken[..], &event].concat();
        let help = "name it with --session; if each row is a whole session, call its column events";
        let session = (session.or_else(|| case_column(header, &taken)))
            .ok_or_else(|| lacks("says which session an event is of", header, help))?;
        taken.push(session);
        if time.is_empty() && !is_untimed {
            time = time_columns(header, &taken);
            if time.is_empty() {
                time.extend(column_among(header, &FURTHER_TIME_NAMES, &taken));
            }
            taken.extend(&time);
        }
        if time.is_empty() && (options.gap.is_some() || options.time_format.is_some()) {
            return Err(lacks("holds times", header, "name it with --time"));
        }
        if event.is_empty() {
            event.extend(
                (0..header.len()).filter(|own| !taken.contains(own) && !header[*own].is_empty()),
            );
            if event.len() != 1 {
                return Err(lacks(
                    "is known to hold the events",
                    header,
                    "name it with --event",
                ));
            }
        }
        Ok(Self::Events {
            session,
            event,
            is_exchange: exchange.is_some(),
            time,
        })
    }

    /// What a user should know of how the columns are read.
    pub(super) fn notes(&self, header: &[String]) -> Vec<String> {
        let mut notes = Vec::new();
        let mut used = Vec::new();
        if let Self::Events {
            session,
            event,
            time,
            ..
        } = self
        {
            let names = Vec::from_iter(event.iter().map(|&column| header[column].as_str()));
            notes.push(format!(
                "each row is read as one event, named by {}; those of one {} make a session, {}",
                names.join(" and "),
                header[*session],
                order(header, time)
            ));
            used.clone_from(event);
        }
        let labels = column_among(header, &LABEL_NAMES, &used);
        notes.extend(labels.map(|column| {
            format!(
                "the column {} may hold labels, and is not read",
                header[column]
            )
        }));
        notes
    }
}
