//! A machine inside another JSON document, for use with `#[serde(with)]`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::JsonMachine;
use crate::machine::Machine;

pub(crate) fn serialize<S: Serializer>(machine: &Machine, to: S) -> Result<S::Ok, S::Error> {
    JsonMachine::of(machine, None).serialize(to)
}

pub(crate) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Machine, D::Error> {
    JsonMachine::deserialize(from)?
        .read()
        .map(|reading| reading.machine)
        .map_err(serde::de::Error::custom)
}
