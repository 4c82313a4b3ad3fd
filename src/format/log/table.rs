//! A log in a table: an event on each row, or a session on each row or line.

use serde_json::Value;

use super::gather::{EventRows, Gatherer};
use super::layout::{EventColumns, Layout, named};
use super::lines::{Joint, check_untimed, name_mark};
use super::options::LogOptions;
use super::sessions::Sessions;
use super::time::Clock;
use crate::error::{Result, error};
use crate::format::ReadOptions;
use crate::format::table::{Field, Purpose, Row, Separator, Table, cells};
use crate::format::text::Text;
use crate::sample::LogReading;
use crate::word::composed;

pub(super) fn read(text: Text, options: LogOptions, gatherer: &mut Gatherer) -> Result<LogReading> {
    let (is_live, known) = (text.is_live, gatherer.known);
    let columns = options.with_earlier_columns(|_| true).columns();
    let told = ReadOptions {
        format: options.format,
        separator: options.separator,
        takes_flags: true,
        ..ReadOptions::default()
    };
    let table = Table::open(
        text,
        "",
        &told,
        Purpose::Log {
            columns: &columns,
            events: known,
        },
    )?;
    let table = table.ok_or_else(|| error!("no row of this log can be read"))?;
    let header = &table.shape.header;
    let mut reading = LogReading {
        gap: options.gap,
        ..LogReading::default()
    };
    if header.is_empty() {
        if options.names_columns() || options.wants_traces {
            let help = "put a header such as session,time,event above the rows";
            return Err(error!("no row names the columns").with_help(help));
        }
        return read_sessions(table, None, options, gatherer, reading);
    }
    let options = options.with_earlier_columns(|name| named(header, name).is_ok());
    let layout = Layout::new(&table.shape, &options, known)?;
    gatherer.notes.extend(layout.describe(header, &mut reading));
    match layout {
        Layout::Sessions { name, events } => {
            read_sessions(table, Some((name, events)), options, gatherer, reading)
        }
        Layout::Events(columns) => read_events(table, columns, options, is_live, gatherer, reading),
    }
}

fn read_events(
    table: Table,
    columns: EventColumns,
    options: LogOptions,
    is_live: bool,
    gatherer: &mut Gatherer,
    mut reading: LogReading,
) -> Result<LogReading> {
    let usual = options
        .earlier
        .and_then(|earlier| earlier.time_format.as_deref());
    let mut open = Sessions::new(Clock::new(options.time_format, usual));
    open.gap = options
        .gap
        .or(options.earlier.and_then(|earlier| earlier.gap));
    let wants_traces = options.wants_traces;
    let mut rows = EventRows {
        columns,
        open,
        wants_traces,
        is_live,
        swept: None,
        waiting: 0,
        strays: None,
    };
    table.each_row(|row, line| rows.add(row, line, gatherer))?;
    rows.close(None, gatherer)?;
    gatherer.notes.extend(rows.strays.map(|(count, line)| {
        format!("rows with no session are left out: {count} of them, the first on line {line}")
    }));
    if rows.open.has_turned_ties {
        let time = reading.time.join(",");
        gatherer.notes.push(format!("the rows are newest first, so events of equal times are read from the bottom up; --time '{time},COLUMN' orders them by a column of numbers"));
    }
    reading.time_format = rows.open.clock.pattern().map(str::to_owned);
    if options.time == ["none"] {
        reading.time = options.time.to_vec();
    }
    Ok(reading)
}

/// `columns` are those of the sessions' names and of their events, if the table has a header.
fn read_sessions(
    table: Table,
    columns: Option<(Option<usize>, usize)>,
    options: LogOptions,
    gatherer: &mut Gatherer,
    mut reading: LogReading,
) -> Result<LogReading> {
    let (known, (name, column)) = (gatherer.known, columns.unwrap_or((None, 0)));
    let is_lines = table.shape.separator == Separator::Nothing && !table.is_json;
    let is_comment = |text: &str| {
        is_lines && text.starts_with("# ") && known.is_none_or(|known| known.symbol("#").is_none())
    };
    let mut lines =
        Vec::from_iter(cells(&table.shape.rows, column).filter(|line| !is_comment(line)));
    let given = options.separator.filter(|_| is_lines);
    let counted = Joint::counted(&lines).filter(|_| is_lines && given.is_none());
    let mut has_counts = counted.is_some();
    if is_lines && given.is_none() && !has_counts {
        let earlier = options
            .earlier
            .and_then(|earlier| earlier.name_separator.as_deref());
        let is_event = |name: &str| known.is_some_and(|known| known.symbol(name).is_some());
        let has_names = |mark: &&str| {
            lines.iter().all(|line| {
                line.split_once(mark)
                    .is_some_and(|(name, _)| !is_event(name))
            })
        };
        check_untimed(&lines)?;
        reading.name_separator = earlier
            .filter(has_names)
            .map_or_else(|| name_mark(&lines, known), |mark| Ok(Some(mark)))?
            .map(str::to_owned);
    }
    let name_mark = reading.name_separator.as_deref();
    if let Some(mark) = name_mark {
        lines
            .iter_mut()
            .for_each(|line| *line = line.split_once(mark).unwrap_or_default().1.trim());
        gatherer.notes.push(format!(
            "what comes before the first `{}` on each line is read as the name of its session",
            Separator::named(mark).name()
        ));
    }
    let earlier = options
        .earlier
        .and_then(|earlier| earlier.separator.as_deref())
        .filter(|_| is_lines);
    let joint = match (counted, given.or(earlier).map(Separator::named)) {
        (Some(joint), _) => {
            gatherer.notes.push("the first line is read as counts, and each other as a length and a session; any label is left out".to_owned());
            joint
        }
        (_, Some(Separator::Nothing)) => Joint::Nothing,
        (_, Some(separator)) if separator.is_space() => Joint::Spaces,
        (_, Some(separator)) => Joint::Mark(separator.text()),
        _ if known.is_some() => Joint::Known,
        _ if table.is_json => Joint::Spaces,
        _ => Joint::of(&lines, &mut gatherer.notes)?,
    };
    reading.separator = given
        .or((joint == Joint::Nothing).then_some("none"))
        .map(str::to_owned);
    table.each_row(|row, line| {
        let field = match row {
            Row::Json(Value::Array(lists), _) if lists.first().is_some_and(Value::is_array) => {
                return lists.iter().try_for_each(|list| {
                    session(Field::of_json(Some(list))?, "", line, &joint, gatherer)
                });
            }
            Row::Json(list, []) => Field::of_json(Some(list))?,
            _ => row.field(column)?,
        };
        match (field.text(), name_mark) {
            (Some(text), _) if is_comment(text) || std::mem::take(&mut has_counts) => Ok(()),
            (Some(text), Some(mark)) => {
                let (name, events) = text
                    .split_once(mark)
                    .unwrap_or((text.trim_end_matches(mark.trim()), ""));
                session(
                    Field::Text(events.into()),
                    name.trim(),
                    line,
                    &joint,
                    gatherer,
                )
            }
            _ => session(
                field,
                &name.map(|name| row.text(name)).unwrap_or_default(),
                line,
                &joint,
                gatherer,
            ),
        }
    })?;
    Ok(reading)
}

fn session(
    field: Field,
    name: &str,
    line: usize,
    joint: &Joint,
    gatherer: &mut Gatherer,
) -> Result<()> {
    match &field {
        Field::Missing => Err(error!("this row has no events")),
        Field::Symbols(events) => gatherer.session(name, line, events),
        // An automaton finds its events in either form, and may have an accent for an event.
        Field::Text(text) if *joint == Joint::Known => {
            gatherer.session(name, line, joint.events(text.trim(), gatherer.known)?)
        }
        Field::Text(text) => gatherer.session(
            name,
            line,
            joint.events(&composed(text.trim()), gatherer.known)?,
        ),
    }
}
