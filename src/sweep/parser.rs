//! A sweep file's TOML, with its keys spelled as flags are and the line of every value.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::de::{DeTable, DeValue, ValueDeserializer};
use toml::{Spanned, Value};

use crate::error::{Error, Result, error};
use crate::format::file::toml_fault;

pub(crate) type Keys = BTreeMap<String, Item>;

#[derive(Clone)]
pub(crate) struct Item {
    pub(crate) line: usize,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    /// Text, a number or a truth value, as a command line would have it.
    Text(String),
    List(Vec<Item>),
    Table(Keys),
}

impl Item {
    pub(crate) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).on_line(self.line)
    }

    pub(crate) fn text(&self, key: &str) -> Result<&str> {
        match &self.content {
            Content::Text(text) => Ok(text),
            _ => Err(self.fault(format_args!("{key} should hold text or a number here"))),
        }
    }

    /// A lone value counts as a list of one.
    pub(crate) fn items(&self) -> &[Self] {
        match &self.content {
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

pub(crate) fn parse(text: &str) -> Result<Keys> {
    let table = DeTable::parse(text).map_err(|cause| toml_fault(text, &cause))?;
    let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
    Parser { text, line_ends }.keys(table.into_inner())
}

struct Parser<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
}

impl Parser<'_> {
    fn keys(&self, table: DeTable) -> Result<Keys> {
        let mut keys = Keys::new();
        for (key, value) in table {
            let key = key.get_ref().to_lowercase().replace('_', "-");
            let item = self.item(value)?;
            if let Some(other) = keys.get(&key) {
                return Err(error!("{key} is set twice").on_line(item.line.max(other.line)));
            }
            keys.insert(key, item);
        }
        Ok(keys)
    }

    fn item(&self, value: Spanned<DeValue>) -> Result<Item> {
        let span = value.span();
        let line = 1 + self.line_ends.partition_point(|&end| end < span.start);
        let content = match value.into_inner() {
            DeValue::Table(table) => Content::Table(self.keys(table)?),
            DeValue::Array(items) => Content::List(
                items
                    .into_iter()
                    .map(|item| self.item(item))
                    .collect::<Result<_>>()?,
            ),
            single => {
                let value = Value::deserialize(ValueDeserializer::from(Spanned::new(span, single)));
                Content::Text(
                    match value.map_err(|cause| toml_fault(self.text, &cause))? {
                        Value::String(text) => text,
                        // Cells are named by this text, and 1.0 is 1.
                        Value::Float(number) => number.to_string(),
                        other => other.to_string(),
                    },
                )
            }
        };
        Ok(Item { line, content })
    }
}
