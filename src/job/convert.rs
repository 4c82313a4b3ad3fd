//! `convert`: a machine in another format, or as a picture.

use std::path::PathBuf;

use serde::Serialize;

use super::context::Context;
use super::input::Input;
use super::json;
use super::settings::{RaritySettings, ReadSettings, WriteSettings, settings};
use crate::error::Result;
use crate::machine::{Kind, Machine};
use crate::monitor::Monitor;
use crate::probabilistic::ProbabilisticAutomaton;

settings! {
    /// Settings for [`convert`].
    pub struct ConvertSettings {
        /// The file to write: .dot, .json, .jff, .att, .mmd, .tex, .regex, .prism, .svg, .png or
        /// .pdf.
        out: Option<PathBuf>;
        /// Minimise and renumber the states.
        minimise: bool => alias("minimize");
        /// How the file is read.
        read: ReadSettings;
        /// How the machine is written.
        write: WriteSettings;
        /// What a picture of a probabilistic automaton leaves out.
        rarity: RaritySettings;
    }
}

/// What [`convert`] made.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ConvertResult {
    /// The machine as it was written. With an `automaton`, it is the DFA of the sessions that this
    /// can draw.
    #[serde(skip)]
    pub machine: Machine,
    /// The probabilistic automaton as it was written, if it was one.
    #[serde(skip)]
    pub automaton: Option<ProbabilisticAutomaton>,
    /// The file that was written.
    #[serde(rename = "machine", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// The kind of machine.
    #[serde(skip)]
    pub kind: Kind,
    #[serde(rename = "kind")]
    kind_name: &'static str,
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
    let input = machine.into();
    if input.automaton_format_unless(settings.read.kind).is_some() {
        return convert_automaton(&input, settings, &context);
    }
    let mut machine = input.machine(settings.read.options()?, &context)?;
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
        kind_name: machine.kind().name(),
        automaton: None,
        states: machine.state_count(),
        machine,
    })
}

fn convert_automaton(
    input: &Input,
    settings: &ConvertSettings,
    context: &Context,
) -> Result<ConvertResult> {
    let ConvertSettings { write, rarity, .. } = settings;
    let mut automaton = ProbabilisticAutomaton::clone(&*input.automaton()?);
    if settings.minimise {
        automaton = automaton.minimised()?;
    }
    let path = write.write_automaton(&automaton, rarity, settings.out.as_deref(), context)?;
    let render = || {
        write
            .automaton_format(None)?
            .render_automaton(&automaton, rarity.hide_rare)
    };
    Ok(ConvertResult {
        bytes: path.is_none().then(render).transpose()?,
        path,
        machine: automaton.support()?,
        kind: Kind::Dfa,
        kind_name: ProbabilisticAutomaton::KIND,
        states: automaton.state_count(),
        automaton: Some(automaton),
    })
}
