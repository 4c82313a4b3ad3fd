//! A log in JSON: an object for each event or session, or a list for each session.

use std::io::Read;

use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use super::gather::Gatherer;
use super::layout::Layout;
use super::source::{Source, unreadable};
use crate::error::{Result, ensure, ensure_limit, error};
use crate::format::json::located;
use crate::format::words::each_json_value;
use crate::format::words::events::cell_text as text;

/// The keys are gathered from so many objects.
const LOOK_AHEAD: usize = 200;
const MOST_DOCUMENT_BYTES: u64 = 1 << 30;

pub(super) fn resembles(opening: &str) -> bool {
    let text = opening.trim_start();
    let after = |bracket| text.strip_prefix(bracket).map(str::trim_start);
    after('{').is_some_and(|rest| rest.starts_with('"'))
        || after('[').is_some_and(|rest| rest.starts_with(['{', '"']))
}

/// The keys of the first objects. That of a field within a field has a dot between the two.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    seen: FxHashSet<String>,
    /// The first whose value is a list.
    list: Option<usize>,
}

impl Keys {
    fn add(&mut self, fields: &Map<String, Value>, prefix: &str) {
        for (key, value) in fields {
            let name = format!("{prefix}{key}");
            if let Value::Object(inner) = value {
                self.add(inner, &format!("{name}."));
            } else if self.seen.insert(name.clone()) {
                self.list = self.list.or(value.is_array().then_some(self.names.len()));
                self.names.push(name);
            }
        }
    }
}

fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    let within = |(at, _)| field(object.get(&name[..at])?, &name[at + 1..]);
    object
        .get(name)
        .or_else(|| name.match_indices('.').find_map(within))
}

pub(super) fn read(source: Source, gatherer: &mut Gatherer) -> Result<()> {
    let mut keys = Keys::default();
    let mut objects = 0;
    // A fault here is met again, and reported, when its line is read.
    _ = each_json_value(&source.opening, |value, _| {
        objects += 1;
        ensure!(objects <= LOOK_AHEAD, "enough");
        value.as_object().inspect(|fields| keys.add(fields, ""));
        Ok(())
    });
    let layout = (!keys.names.is_empty() || gatherer.options.names_columns())
        .then(|| Layout::new(&keys.names, keys.list, &gatherer.options))
        .transpose()?;
    gatherer
        .notes
        .extend(layout.iter().flat_map(|layout| layout.notes(&keys.names)));
    let mut take = |value: Value, line: usize| {
        let cell = |column: usize| field(&value, &keys.names[column]);
        let (name, events) = match (&value, &layout) {
            (Value::Array(events), None) => (None, events),
            (Value::Object(_), Some(Layout::Sessions { name, events })) => match cell(*events) {
                Some(Value::Array(events)) => (name.and_then(cell), events),
                None => return Err(error!("this object has no field {}", keys.names[*events])),
                other => return gatherer.spelled(&text(name.and_then(cell)), line, &text(other)),
            },
            (Value::Object(_), Some(layout)) => {
                return gatherer.row(layout, line, |column| text(cell(column)));
            }
            (_, None) => {
                return Err(error!(
                    "expected a list of events, or an object with fields"
                ));
            }
            (_, Some(_)) => return Err(error!("expected an object, as on the lines before")),
        };
        ensure!(
            !events
                .iter()
                .any(|event| event.is_array() || event.is_object()),
            "expected the names of events in this list"
        );
        gatherer.session(
            &text(name),
            line,
            events.iter().map(|event| text(Some(event))),
        )
    };

    let first = source
        .opening
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default();
    let is_whole = |value: Value| !value.get(0).is_some_and(Value::is_object);
    if serde_json::from_str(first).is_ok_and(is_whole) {
        return source.each_line(|text, line| {
            let value = serde_json::from_str(text).map_err(|cause| located(cause).on_line(line));
            take(value?, line)
        });
    }
    let mut document = String::new();
    let mut reader = source.into_reader().take(MOST_DOCUMENT_BYTES);
    reader.read_to_string(&mut document).map_err(unreadable)?;
    ensure_limit!(
        reader.limit() > 0,
        "JSON passes the limit of 1 GiB, unless each value is on a line of its own"
    );
    each_json_value(&document, take)
}
