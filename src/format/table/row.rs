//! One row of a table, whether it came from CSV or from JSON.

use std::borrow::Cow;

use csv::StringRecord;
use serde_json::Value;

use super::json;
use super::separator::unquoted;
use crate::error::{Result, error};

/// A word, a session or an answer, before its symbols are told apart.
pub(crate) enum Field<'a> {
    /// The row has no such cell.
    Missing,
    /// With spaces between the symbols, or perhaps none.
    Text(Cow<'a, str>),
    Symbols(Vec<String>),
}

impl Field<'_> {
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text.trim()),
            _ => None,
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        match self {
            Self::Symbols(symbols) => symbols.is_empty(),
            _ => self.text().is_none_or(str::is_empty),
        }
    }

    pub(crate) fn into_owned(self) -> Field<'static> {
        match self {
            Self::Missing => Field::Missing,
            Self::Text(text) => Field::Text(text.into_owned().into()),
            Self::Symbols(symbols) => Field::Symbols(symbols),
        }
    }

    pub(crate) fn of_json(value: Option<&Value>) -> Result<Field<'_>> {
        let symbol = |item: &Value| match item {
            Value::Array(_) | Value::Object(_) | Value::Null => {
                Err(error!("expected a symbol in this list, not {item}"))
            }
            _ => Ok(text_of(Some(item)).into_owned()),
        };
        Ok(match value {
            None | Some(Value::Null) => Field::Missing,
            Some(Value::Array(items)) => {
                Field::Symbols(items.iter().map(symbol).collect::<Result<_>>()?)
            }
            Some(Value::Object(_)) => return Err(error!("expected text or a list, not an object")),
            _ => Field::Text(text_of(value)),
        })
    }
}

fn text_of(value: Option<&Value>) -> Cow<'_, str> {
    match value {
        None | Some(Value::Null) => "".into(),
        Some(Value::String(text)) => text.trim().into(),
        Some(other) => other.to_string().into(),
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Row<'a> {
    Cells(&'a StringRecord),
    /// An object and the table's keys, or a list and no keys.
    Json(&'a Value, &'a [String]),
}

impl<'a> Row<'a> {
    fn value(value: &'a Value, keys: &[String], column: usize) -> Option<&'a Value> {
        keys.get(column)
            .map_or_else(|| value.get(column), |key| json::field(value, key))
    }

    pub(crate) fn has(self, column: usize) -> bool {
        match self {
            Self::Cells(record) => column < record.len(),
            Self::Json(value, keys) => Self::value(value, keys, column).is_some(),
        }
    }

    /// Empty if the row has no such cell.
    #[inline]
    pub(crate) fn text(self, column: usize) -> Cow<'a, str> {
        match self {
            Self::Cells(record) => record.get(column).map_or("", unquoted).into(),
            Self::Json(value, keys) => text_of(Self::value(value, keys, column)),
        }
    }

    pub(crate) fn field(self, column: usize) -> Result<Field<'a>> {
        match self {
            _ if !self.has(column) => Ok(Field::Missing),
            Self::Cells(_) => Ok(Field::Text(self.text(column))),
            Self::Json(value, keys) => Field::of_json(Self::value(value, keys, column)),
        }
    }
}
