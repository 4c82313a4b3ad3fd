//! A log in a table: an event on each row, or a session on each row or line.

use serde_json::Value;

use super::gather::{EventRows, Gatherer};
use super::layout::{EventColumns, LogLayout, named};
use super::lines::Lines;
use super::options::LogOptions;
use super::sessions::Sessions;
use super::time::Clock;
use crate::error::{Result, ensure, error};
use crate::format::ReadOptions;
use crate::format::table::names::CLASS;
use crate::format::table::{Field, Purpose, Row, Separator, Table, cells};
use crate::format::text::Text;
use crate::sample::LogReading;

pub(super) fn read(text: Text, options: LogOptions, gatherer: &mut Gatherer) -> Result<()> {
    let (is_live, known) = (text.is_live, gatherer.known);
    let columns = options.with_earlier_columns(|_| true).columns();
    let LogOptions {
        format, separator, ..
    } = options;
    let told = ReadOptions {
        format,
        separator,
        takes_flags: true,
        ..ReadOptions::default()
    };
    let table = Table::open(text, "", &told, Purpose::Log(&columns, known))?;
    let table = table.expect("lines are a table of one column");
    let header = &table.shape.header;
    if header.is_empty() {
        if options.names_columns() || options.wants_traces {
            let help = "put a header such as session,time,event above the rows";
            return Err(error!("no row names the columns").with_help(help));
        }
        return read_sessions(table, None, 0, options, gatherer);
    }
    let options = options.with_earlier_columns(|name| named(header, name).is_ok());
    let layout = LogLayout::new(&table.shape, &options, known)?;
    gatherer.reading = options.told();
    if let LogLayout::Events(columns) = &layout {
        gatherer.reading.time.retain(|name| name == "none");
        gatherer
            .notes
            .push(columns.describe(header, &mut gatherer.reading));
    }
    let is_unread = |name: &&String| CLASS.has(name) && !gatherer.reading.event.contains(name);
    if let Some(name) = header.iter().find(is_unread) {
        gatherer.notes.push(format!(
            "the column {name} may hold labels, and is not read"
        ));
    }
    match layout {
        LogLayout::Sessions(name, events) => read_sessions(table, name, events, options, gatherer),
        LogLayout::Events(columns) => read_events(table, columns, options, is_live, gatherer),
    }
}

fn read_events(
    table: Table,
    columns: EventColumns,
    options: LogOptions,
    is_live: bool,
    gatherer: &mut Gatherer,
) -> Result<()> {
    let none = LogReading::default();
    let earlier = options.earlier.unwrap_or(&none);
    let clock = Clock::new(options.time_format, earlier.time_format.as_deref());
    let open = Sessions::new(clock, options.gap.or(earlier.gap));
    let mut rows = EventRows::new(columns, open, options.wants_traces, is_live);
    table.each_row(|row, line| {
        ensure!(
            !matches!(row, Row::Json(_, [])),
            "expected an object, as on the lines before"
        );
        rows.add(row, line, gatherer)
    })?;
    rows.finish(gatherer)
}

/// The sessions' names are in the column `name`, and their events in the column `events`.
fn read_sessions(
    table: Table,
    name: Option<usize>,
    events: usize,
    options: LogOptions,
    gatherer: &mut Gatherer,
) -> Result<()> {
    let texts = Vec::from_iter(cells(&table.shape.rows, events));
    let mut lines = match table.shape.separator {
        _ if table.is_json => Lines::of_cells(None, gatherer)?,
        Separator::Nothing => Lines::new(texts, options, gatherer)?,
        _ => Lines::of_cells(Some(&texts), gatherer)?,
    };
    table.each_row(|row, line| {
        let name = name.map(|name| row.text(name)).unwrap_or_default();
        let mut take = |field| match field {
            Field::Missing => Err(error!("this row has no events")),
            Field::Symbols(events) => gatherer.session(&name, line, events),
            Field::Text(text) => lines.read(text.trim(), &name, line, gatherer),
        };
        match row {
            Row::Json(Value::Array(lists), _) if lists.first().is_some_and(Value::is_array) => {
                lists
                    .iter()
                    .try_for_each(|list| take(Field::of_json(Some(list))?))
            }
            Row::Json(list, []) => take(Field::of_json(Some(list))?),
            _ => take(row.field(events)?),
        }
    })
}
