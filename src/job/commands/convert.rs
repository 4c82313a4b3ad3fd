//! `convert`: a machine in another format, or as a picture.

use std::path::PathBuf;

use serde::Serialize;

use crate::any_machine::{AnyMachine, MachineClass};
use crate::context::Context;
use crate::error::Result;
use crate::format::{InputFormat, Parsed, file};
use crate::job::input::Input;
use crate::job::json;
use crate::job::settings::{RaritySettings, ReadSettings, WriteSettings, settings};
use crate::machine::{Kind, Machine};
use crate::monitor::Monitor;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::report::OutputFormat;

settings! {
    /// Settings for [`convert`].
    pub struct ConvertSettings {
        /// The file to write: .dot, .json, .jff, .att, .mmd, .tex, .regex, .prism, .toml, .svg,
        /// .png or .pdf.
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
    /// The machine as it was written, of whichever kind it is.
    #[serde(skip)]
    pub converted: AnyMachine,
    /// That machine if it is finite, and otherwise the nearest DFA, as in
    /// [`LearnResult::machine`](super::learn::LearnResult::machine).
    #[serde(skip)]
    pub machine: Machine,
    /// That machine, if it is a probabilistic automaton.
    #[serde(skip)]
    pub automaton: Option<ProbabilisticAutomaton>,
    /// The file that was written.
    #[serde(rename = "machine", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// The kind of `machine`.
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

/// Writes a machine in another format, or draws it. It replaces the file that it reads only with
/// one from which the same machine can be read again.
pub fn convert(
    machine: impl Into<Input>,
    settings: &ConvertSettings,
    monitor: &dyn Monitor,
) -> Result<ConvertResult> {
    let context = Context::new(monitor);
    let input = machine.into();
    let ConvertSettings { write, rarity, .. } = settings;
    let (options, out) = (settings.read.options()?, settings.out.as_deref());
    let to = write.format(out)?;
    let (converted, loses_nothing) = match input.parsed(options)? {
        // A kind, or a format that holds no probabilities, asks for the DFA of the sessions.
        parsed @ Parsed::Other(AnyMachine::Probabilistic(_), _)
            if options.kind.is_some()
                || write.check_for(MachineClass::Probabilistic, out).is_err() =>
        {
            (
                input.finite(parsed, &context)?.machine.minimised().into(),
                false,
            )
        }
        Parsed::Other(machine, from) => {
            let is_same_chain = machine.class() == MachineClass::Probabilistic
                && matches!(
                    (from, to),
                    (InputFormat::Dot, Some(OutputFormat::Dot))
                        | (InputFormat::Prism, Some(OutputFormat::Prism))
                );
            (machine, is_same_chain || to == Some(OutputFormat::Json))
        }
        Parsed::Finite(reading) => {
            context.note_reading(&reading, input.place());
            let has_more = reading.weights.is_some() || file::extension(input.place()) == "toml";
            let is_readable = to.is_some_and(OutputFormat::is_readable);
            (reading.machine.into(), is_readable && !has_more)
        }
    };
    if loses_nothing {
        file::release_input(input.place());
    }
    let converted = match &converted {
        AnyMachine::Finite(machine) if settings.minimise => machine.minimised().into(),
        AnyMachine::Probabilistic(it) if settings.minimise => it.minimised()?.into(),
        other => {
            let place = format_args!("on a {}", other.class().noun());
            context.warn_of_ignored("--minimise", settings.minimise, place);
            converted
        }
    };
    let path = write.write(&converted, rarity, out, &context)?;
    let render = || write.render(&converted, rarity, &context);
    let machine = converted.nearest_finite()?;
    Ok(ConvertResult {
        bytes: path.is_none().then(render).transpose()?,
        path,
        kind: machine.kind(),
        machine,
        automaton: converted.probabilistic().cloned(),
        kind_name: converted.kind(),
        states: converted.state_count(),
        converted,
    })
}
