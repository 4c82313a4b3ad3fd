//! `convert`: a machine in another format, or as a picture.

use std::path::PathBuf;

use serde::Serialize;

use super::context::Context;
use super::input::Input;
use super::json;
use super::settings::{ReadSettings, WriteSettings, settings};
use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::monitor::Monitor;

settings! {
    /// Settings for [`convert`].
    pub struct ConvertSettings {
        /// The file to write: .dot, .json, .jff, .att, .mmd, .tex, .regex, .svg, .png or .pdf.
        out: Option<PathBuf>;
        /// Minimise and renumber the states.
        minimise: bool => alias("minimize");
        /// How the file is read.
        read: ReadSettings;
        /// How the machine is written.
        write: WriteSettings;
    }
}

/// What [`convert`] made.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConvertResult {
    /// The machine as it was written.
    #[serde(skip)]
    pub machine: Machine,
    /// The file that was written.
    #[serde(rename = "machine", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// The kind of machine.
    pub kind: Kind,
    /// Its number of states.
    pub states: usize,
    /// Without `out`, what the file would have held: DOT, unless `to` names another format.
    #[serde(rename = "text", serialize_with = "as_text")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Vec<u8>>,
}

fn as_text<S: serde::Serializer>(bytes: &Option<Vec<u8>>, to: S) -> Result<S::Ok, S::Error> {
    let text = bytes.as_ref().and_then(|bytes| str::from_utf8(bytes).ok());
    text.serialize(to)
}

/// Writes a machine in another format, or draws it. It may replace the file that it reads.
pub fn convert(
    machine: impl Into<Input>,
    settings: &ConvertSettings,
    monitor: &dyn Monitor,
) -> Result<ConvertResult> {
    let context = Context::unguarded(monitor);
    let mut machine = machine.into().machine(settings.read.options()?, &context)?;
    if settings.minimise {
        machine = machine.minimised();
    }
    let write = &settings.write;
    let path = write.write(&machine, settings.out.as_deref(), &context)?;
    let render = || write.render(&machine, &context);
    Ok(ConvertResult {
        bytes: path.is_none().then(render).transpose()?,
        path,
        kind: machine.kind(),
        states: machine.state_count(),
        machine,
    })
}
