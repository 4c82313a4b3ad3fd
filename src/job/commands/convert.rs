//! `convert`: a machine in another format, or as a picture.

use std::path::PathBuf;

use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::format::{InputFormat, file};
use crate::job::input::Input;
use crate::job::json;
use crate::job::settings::{RaritySettings, ReadSettings, WriteSettings, settings};
use crate::machine::{Kind, Machine};
use crate::monitor::Monitor;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::pushdown::Pushdown;
use crate::report::OutputFormat;
use crate::transducer::Transducer;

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
    /// The transducer, if it was one. `machine` is then the DFA of all words over its input symbols.
    #[serde(skip)]
    pub transducer: Option<Transducer>,
    /// The pushdown automaton, if it was one. `machine` is then the DFA of its shallow runs.
    #[serde(skip)]
    pub pushdown: Option<Pushdown>,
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

/// Writes a machine in another format, or draws it. It replaces the file that it reads only with
/// one from which the same machine can be read again.
pub fn convert(
    machine: impl Into<Input>,
    settings: &ConvertSettings,
    monitor: &dyn Monitor,
) -> Result<ConvertResult> {
    let context = Context::new(monitor);
    let input = machine.into();
    let out = settings.out.as_deref();
    let to = out.map_or(settings.write.to, |out| settings.write.format(out).ok());
    if let Some(transducer) = input.transducer()? {
        if to == Some(OutputFormat::Json) {
            file::release_input(input.place());
        }
        return convert_transducer(&transducer, settings, &context);
    }
    if let Some(pushdown) = input.pushdown()? {
        return convert_pushdown(&pushdown, settings, &context);
    }
    let from = input.automaton_format_unless(settings.read.options()?.kind);
    if let Some(from) = from.filter(|_| to.is_none_or(OutputFormat::holds_automata)) {
        let loses_nothing = matches!(
            (from, to),
            (_, Some(OutputFormat::Json))
                | (InputFormat::Dot, Some(OutputFormat::Dot))
                | (InputFormat::Prism, Some(OutputFormat::Prism))
        );
        let automaton = input.automaton()?;
        if loses_nothing {
            file::release_input(input.place());
        }
        return convert_automaton(&automaton, settings, &context);
    }
    let reading = input.reading(settings.read.options()?)?;
    context.note_reading(&reading, input.place());
    let is_automaton = input.is_automaton();
    let has_more =
        is_automaton || reading.weights.is_some() || file::extension(input.place()) == "toml";
    if to.is_some_and(OutputFormat::is_readable) && !has_more {
        file::release_input(input.place());
    }
    let mut machine = reading.machine;
    if settings.minimise || is_automaton {
        machine = machine.minimised();
    }
    let write = &settings.write;
    let path = write.write(&machine, out, &context)?;
    let render = || write.render(&machine, &context);
    Ok(ConvertResult {
        bytes: path.is_none().then(render).transpose()?,
        path,
        kind: machine.kind(),
        kind_name: machine.kind().name(),
        automaton: None,
        transducer: None,
        pushdown: None,
        states: machine.state_count(),
        machine,
    })
}

fn convert_transducer(
    transducer: &Transducer,
    settings: &ConvertSettings,
    context: &Context,
) -> Result<ConvertResult> {
    context.warn_of_ignored("--minimise", settings.minimise, "on a transducer");
    let write = &settings.write;
    let path = write.write_transducer(transducer, settings.out.as_deref(), context)?;
    let render = || transducer.to_bytes(write.to.unwrap_or(OutputFormat::Json));
    Ok(ConvertResult {
        bytes: path.is_none().then(render).transpose()?,
        path,
        machine: Machine::universal(transducer.alphabet()),
        kind: Kind::Dfa,
        kind_name: Transducer::KIND,
        states: transducer.state_count(),
        automaton: None,
        transducer: Some(transducer.clone()),
        pushdown: None,
    })
}

fn convert_pushdown(
    pushdown: &Pushdown,
    settings: &ConvertSettings,
    context: &Context,
) -> Result<ConvertResult> {
    context.warn_of_ignored("--minimise", settings.minimise, "on a pushdown automaton");
    let write = &settings.write;
    let path = write.write_pushdown(pushdown, settings.out.as_deref(), context)?;
    let render = || pushdown.to_bytes(write.to.unwrap_or(OutputFormat::Json));
    Ok(ConvertResult {
        bytes: path.is_none().then(render).transpose()?,
        path,
        machine: pushdown.shallow_dfa(),
        kind: Kind::Dfa,
        kind_name: Pushdown::KIND,
        states: pushdown.state_count(),
        automaton: None,
        transducer: None,
        pushdown: Some(pushdown.clone()),
    })
}

fn convert_automaton(
    automaton: &ProbabilisticAutomaton,
    settings: &ConvertSettings,
    context: &Context,
) -> Result<ConvertResult> {
    let ConvertSettings { write, rarity, .. } = settings;
    let mut automaton = automaton.clone();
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
        transducer: None,
        pushdown: None,
    })
}
