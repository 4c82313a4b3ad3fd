//! What a sweep says of each cell.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::record::Record;
use crate::error::Error;
use crate::evaluate::accuracy::Score;

/// What became of a cell.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CellStatus {
    /// It was only listed, in a dry run.
    Planned,
    /// It was trained or tested just now.
    Ran,
    /// An earlier run left all of it.
    Found,
    /// Another process is at work on it.
    Busy,
    /// It could not be completed. The other cells go on.
    Failed(Error),
}

impl CellStatus {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Planned => "planned",
            Self::Ran => "ran",
            Self::Found => "found",
            Self::Busy => "busy",
            Self::Failed(_) => "failed",
        }
    }
}

/// One cell of a sweep. It serialises with all that the cell's record holds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CellResult {
    /// The name of its files, which is made from its settings.
    pub cell: String,
    /// Its keys and their values.
    pub settings: BTreeMap<String, String>,
    /// What became of it.
    pub status: CellStatus,
    /// The cells of this shard that had yet to end when it did. 0 in a dry run.
    pub left: usize,
    pub(crate) record: Option<Record>,
}

impl CellResult {
    /// Its accuracy at each length, if it ran or was found.
    pub fn scores(&self) -> &[Score] {
        self.record.as_ref().map_or(&[], |record| &record.scores)
    }

    /// Whether its model is right at its training lengths. `None` if it has no trained model.
    pub fn is_fitted(&self) -> Option<bool> {
        self.record.as_ref()?.is_fitted()
    }
}

impl Serialize for CellResult {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = Map::from_iter([("cell".into(), json!(self.cell))]);
        match self.status {
            CellStatus::Planned => fields.insert("settings".into(), json!(self.settings)),
            _ => fields.insert("status".into(), self.status.name().into()),
        };
        if self.status != CellStatus::Planned {
            fields.insert("left".into(), self.left.into());
        }
        if let Value::Object(record) = json!(self.record) {
            fields.extend(record);
        }
        fields.serialize(to)
    }
}
