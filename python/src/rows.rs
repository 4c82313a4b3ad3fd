//! A table's rows on their way to Python, of which there may be millions.
//!
//! They wait as JSON, which is compact. Each piece of it is freed once it is read, and rows share
//! their keys and short values, so the peak is little more than the table that Python keeps.

use std::collections::HashMap;
use std::fmt;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyType};
use serde::Serialize;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

const PIECE_BYTES: usize = 1 << 20;
/// How many distinct values are shared between rows, and the most bytes in one.
const MOST_SHARED: usize = 1024;
const LONGEST_SHARED: usize = 8;

/// Pieces of text, each of which holds some rows and the number of them.
#[derive(Default)]
pub(crate) struct Rows(Vec<(Vec<u8>, usize)>);

impl Rows {
    pub(crate) fn push(&mut self, row: &impl Serialize) {
        if self
            .0
            .last()
            .is_none_or(|(text, _)| text.len() >= PIECE_BYTES)
        {
            self.0.push(Default::default());
        }
        let (text, count) = self.0.last_mut().expect("there is a piece");
        serde_json::to_writer(text, row).expect("results serialise");
        *count += 1;
    }

    /// Adds the rows to `table`. Each JSON object becomes a `result`, which is a class of dict.
    pub(crate) fn append_to<'py>(
        self,
        table: &Bound<'py, PyList>,
        result: Bound<'py, PyType>,
    ) -> PyResult<()> {
        let mut objects = Objects {
            result,
            keys: Vec::new(),
            shared: HashMap::new(),
        };
        for (text, count) in self.0 {
            table.py().check_signals()?;
            let mut json = serde_json::Deserializer::from_slice(&text);
            for _ in 0..count {
                let row = objects.deserialize(&mut json);
                table.append(row.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?)?;
            }
        }
        Ok(())
    }
}

impl<T: Serialize> FromIterator<T> for Rows {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut rows = Self::default();
        all.into_iter().for_each(|row| rows.push(&row));
        rows
    }
}

/// Makes Python's objects of JSON values.
struct Objects<'py> {
    result: Bound<'py, PyType>,
    /// The fields met so far. A kind of result has few, so they are searched in turn.
    keys: Vec<(String, Bound<'py, PyString>)>,
    shared: HashMap<String, Bound<'py, PyString>>,
}

impl<'py> Objects<'py> {
    fn scalar<E: de::Error>(&self, value: impl IntoPyObject<'py>) -> Result<Bound<'py, PyAny>, E> {
        value.into_bound_py_any(self.result.py()).map_err(E::custom)
    }

    fn key(&mut self, name: &str) -> Bound<'py, PyString> {
        if let Some((_, key)) = self.keys.iter().find(|(known, _)| known == name) {
            return key.clone();
        }
        let key = PyString::intern(self.result.py(), name);
        self.keys.push((name.to_owned(), key.clone()));
        key
    }
}

impl<'de, 'py> DeserializeSeed<'de> for &mut Objects<'py> {
    type Value = Bound<'py, PyAny>;

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de, 'py> Visitor<'de> for &mut Objects<'py> {
    type Value = Bound<'py, PyAny>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        self.scalar(None::<bool>)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self::Value, E> {
        self.scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        self.scalar(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
        self.scalar(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        self.scalar(value)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        // Python itself shares the strings of one letter.
        if !(2..=LONGEST_SHARED).contains(&text.len()) {
            return self.scalar(text);
        }
        if let Some(known) = self.shared.get(text) {
            return self.scalar(known);
        }
        let value = PyString::new(self.result.py(), text);
        if self.shared.len() < MOST_SHARED {
            self.shared.insert(text.to_owned(), value.clone());
        }
        Ok(value.into_any())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let list = PyList::empty(self.result.py());
        while let Some(item) = items.next_element_seed(&mut *self)? {
            list.append(item).map_err(de::Error::custom)?;
        }
        Ok(list.into_any())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let object = self.result.call0().map_err(de::Error::custom)?;
        let dict = object.cast::<PyDict>().map_err(de::Error::custom)?;
        // A field's name needs no escape, so it can be borrowed.
        while let Some(name) = fields.next_key()? {
            let key = self.key(name);
            let value = fields.next_value_seed(&mut *self)?;
            dict.set_item(key, value).map_err(de::Error::custom)?;
        }
        Ok(object)
    }
}
