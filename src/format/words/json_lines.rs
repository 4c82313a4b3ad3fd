//! Words in JSON: an object or a pair for each, one after another or in one list of objects.

use serde_json::{Deserializer, Value};

use super::columns::Columns;
use super::events::{Stamps, cell_text};
use super::{Entries, Entry, Field};
use crate::error::{Result, error};
use crate::format::json::located;

pub(super) fn entries(text: &str) -> Result<Entries<'_>> {
    let mut all = Entries::of_words(Vec::new());
    let mut stamps = None;
    each_value(text, |value, line| {
        if let Some(fields) = value.as_object().filter(|_| all.entries.is_empty()) {
            stamps = Stamps::of_keys(&Vec::from_iter(fields.keys().cloned()));
        }
        if let Some(stamps) = &mut stamps {
            stamps.add(|_, name| cell_text(value.get(name)).into_owned());
        }
        let (entry, is_trace) = entry(value, line)?;
        all.entries.push(entry);
        all.may_be_traces |= is_trace;
        Ok(())
    })?;
    if let Some(stamps) = stamps {
        all.notes.extend(stamps.regroup(&mut all.entries)?);
    }
    Ok(all)
}

/// Hands over each value with its line, which any error then names.
pub(crate) fn each_value(
    text: &str,
    mut take: impl FnMut(Value, usize) -> Result<()>,
) -> Result<()> {
    let is_in_list = text
        .trim()
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with('{'));
    // The brackets of a list of objects are skipped as white space is, so that each object has a
    // line.
    let mut brackets = if is_in_list { "[]" } else { "" };
    let mut rest = text;
    let mut line = 1;
    loop {
        let start = rest
            .trim_start_matches(|c: char| c.is_whitespace() || c == ',' || brackets.contains(c));
        line += rest[..rest.len() - start.len()].matches('\n').count();
        brackets = brackets.trim_start_matches('[');
        let mut values = Deserializer::from_str(start).into_iter::<Value>();
        let Some(value) = values.next() else {
            return Ok(());
        };
        let value = value.map_err(|cause| {
            let within = cause.line().saturating_sub(1);
            located(cause).on_line(line + within)
        })?;
        take(value, line).map_err(|error| error.on_line(line))?;
        let (read, unread) = start.split_at(values.byte_offset());
        rest = unread;
        line += read.matches('\n').count();
    }
}

/// The entry, and whether its form is one that traces have.
fn entry(value: Value, line: usize) -> Result<(Entry<'static>, bool)> {
    let (mut values, columns): (Vec<Value>, _) = match value {
        Value::Array(pair) if pair.len() == 2 => {
            let columns = Columns {
                input: 0,
                answer: 1,
                may_be_traces: pair[1].is_array(),
            };
            (pair, Some(columns))
        }
        Value::Object(fields) => {
            let columns = Columns::named(&fields.keys().map(String::as_str).collect::<Vec<_>>());
            (fields.into_values().collect(), columns)
        }
        _ => (Vec::new(), None),
    };
    let columns =
        columns.ok_or_else(|| error!("expected the fields word and label, or input and output"))?;
    let [input, answer] = [columns.input, columns.answer].map(|column| values[column].take());
    if input.is_null() && !answer.is_null() {
        return Err(error!("the word is null").with_help("the empty word is \"\""));
    }
    let entry = Entry {
        line,
        input: field(input)?,
        answer: field(answer)?,
    };
    Ok((entry, columns.may_be_traces))
}

pub(crate) fn field(value: Value) -> Result<Field<'static>> {
    let text = |value| match value {
        Value::String(text) => Ok(text),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(error!("expected text or a list of symbols, not {value}")),
    };
    match value {
        Value::Null => Ok(Field::Text("".into())),
        Value::Array(symbols) => symbols
            .into_iter()
            .map(text)
            .collect::<Result<_>>()
            .map(Field::Symbols),
        _ => Ok(Field::Text(text(value)?.into())),
    }
}
