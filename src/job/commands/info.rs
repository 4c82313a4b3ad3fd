//! `info`: what an input holds.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::any_machine::AnyMachine;
#[cfg(feature = "train")]
use crate::checkpoint::Checkpoint;
use crate::choice::Choice;
use crate::context::Context;
use crate::error::Result;
use crate::format::log::LogOptions;
use crate::format::{Contents, Parsed, Signature, file};
use crate::job::input::{Identity, Input, Object};
use crate::job::settings::{LogSettings, ReadSettings, Symbols, settings};
use crate::machine::{Kind, NO_OUTPUT, ParsedMachine};
use crate::monitor::Monitor;
use crate::network::Network;
use crate::prove::Certificate;
use crate::sample::{Log, Sample};
use crate::tutor::Level;

settings! {
    /// Settings for [`info`].
    pub struct InfoSettings {
        /// The words' symbols: a comma-separated list, or @FILE with one a line [default: those in
        /// the file].
        alphabet: Option<Symbols>;
        /// How the file is read.
        read: ReadSettings;
        /// The file is a log, with no labels.
        unlabelled: bool => alias("unlabeled"), heading("Logs");
        /// Which column of a log holds what.
        log: LogSettings;
    }
}

/// Named facts, in order. Which there are depends on the input; `format` and `kind` come first.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Facts(pub(crate) Map<String, Value>);

impl Facts {
    /// The fact called `name`, if there is one.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// The fields of a JSON object.
    fn of(fields: Value) -> Self {
        Self::default().with(fields)
    }

    /// Adds the fields of a JSON object.
    fn with(mut self, fields: Value) -> Self {
        if let Value::Object(fields) = fields {
            self.0.extend(fields);
        }
        self
    }
}

/// Says what a file holds, as nerode reads it. The `format` of an object is `memory`.
pub fn info(
    input: impl Into<Input>,
    settings: &InfoSettings,
    monitor: &dyn Monitor,
) -> Result<Facts> {
    let context = Context::new(monitor);
    let input = input.into();
    let options = settings.read.options()?;
    let of_parsed = |parsed| match parsed {
        Parsed::Other(machine, _) if options.kind.is_none() => Ok(of_other(&machine)),
        parsed => {
            let reading = parsed
                .finite()
                .map_err(|error| error.in_file(input.place()))?;
            context.note_all(&reading.notes, input.place());
            Ok(of_machine(&reading))
        }
    };
    let machine = || input.parsed(options).and_then(of_parsed);
    let (format, facts) = match input.identify(Level::default(), options)? {
        Identity::BuiltIn(_) => ("built-in", machine()?),
        Identity::GrammarFile(_) => ("grammar", machine()?),
        Identity::Tutor(_) => ("task", machine()?),
        Identity::WeightsFile(path) => ("safetensors", of_weights(path)?),
        Identity::Text if settings.unlabelled || settings.log.is_any_given() => {
            let options = LogOptions {
                separator: options.separator,
                ..settings.log.options(options.format)?
            };
            let log = input.log(options, &context)?;
            ("log", of_log(&log))
        }
        Identity::Text => {
            let path = input.place();
            let alphabet = Symbols::given(&settings.alphabet)?;
            match input.contents(options, alphabet.as_ref())? {
                (format, Contents::Machine(parsed)) => (format.name(), of_parsed(*parsed)?),
                (format, Contents::Words(words)) => {
                    context.note_all(&words.notes, path);
                    (format.name(), of_sample(&words.sample, path, &context))
                }
                (_, Contents::Pairs(pairs)) => {
                    context.note_all(&pairs.notes, path);
                    ("pairs", of_pairs(&pairs))
                }
            }
        }
        Identity::Memory(object) => {
            let facts = match object {
                Object::Grammar(_) | Object::Machine(_) => machine()?,
                Object::Sample(sample) => of_sample(sample, input.place(), &context),
                Object::Log(log) => of_log(log),
                Object::Pairs(pairs) => of_pairs(pairs),
                Object::Generator(_) => Facts::of(json!({ "kind": "generator" })),
                Object::Certificate(certificate) => of_certificate(certificate),
                #[cfg(feature = "train")]
                Object::Checkpoint(checkpoint) => of_checkpoint(checkpoint),
            };
            ("memory", facts)
        }
    };
    let is_idle = settings.alphabet.is_some() && facts.get("words").is_none();
    context.warn_of_ignored("--alphabet", is_idle, "on anything but a file of words");
    let first = Facts::of(json!({ "format": format }));
    Ok(first.with(facts.0.into()))
}

fn of_machine(reading: &ParsedMachine) -> Facts {
    let machine = &reading.machine;
    let minimal = machine.minimised();
    let is_dfa = machine.kind() == Kind::Dfa;
    let accepts = |&state: &_| minimal.output_of(state) == Some(1);
    let outputs = machine.outputs().names().iter();
    let outputs: Vec<_> = outputs.filter(|name| *name != NO_OUTPUT).collect();
    Facts::of(json!({
        "kind": if reading.is_nondeterministic { "nfa" } else { machine.kind().name() },
        "states": reading.states,
        "partial": reading.is_partial,
        "minimal": minimal.state_count(),
        "minimal_accepting": is_dfa.then(|| minimal.states().filter(accepts).count()),
        "symbols": machine.alphabet().len(),
        "alphabet": machine.alphabet(),
        "outputs": (!is_dfa).then_some(outputs),
    }))
}

fn of_other(machine: &AnyMachine) -> Facts {
    let first = json!({ "kind": machine.kind(), "states": machine.state_count() });
    let symbols = json!({ "symbols": machine.alphabet().len(), "alphabet": machine.alphabet() });
    let facts = Facts::of(first);
    match machine {
        AnyMachine::Finite(_) => facts.with(symbols),
        AnyMachine::Probabilistic(automaton) => {
            let detector = automaton.detector.as_deref();
            let size = json!({ "transitions": automaton.transitions().count() });
            facts.with(size).with(symbols).with(json!({
                "false_alarms": detector.map(|it| it.level(it.false_alarms).rate),
                "threshold_sessions": detector.map(|it| it.sessions),
            }))
        }
        AnyMachine::Transducer(transducer) => {
            let size = json!({
                "shape": transducer.shape(),
                "rules": transducer.rule_count(),
                "arithmetic": transducer.formula().is_some(),
            });
            let listing = json!({ "listing": transducer.listing().join("\n") });
            facts.with(size).with(symbols).with(listing)
        }
        AnyMachine::Pushdown(pushdown) => {
            let size = json!({
                "stack_symbols": pushdown.stack_symbol_count(),
                "rules": pushdown.rules().count(),
            });
            facts.with(size).with(symbols)
        }
    }
}

fn of_log(log: &Log) -> Facts {
    let lengths = || log.sessions().map(<[_]>::len);
    Facts::of(json!({
        "kind": "sessions",
        "sessions": log.session_count(),
        "distinct": FxHashSet::from_iter(log.sessions()).len(),
        "events": log.event_count(),
        "shortest": lengths().min(),
        "longest": lengths().max(),
        "symbols": log.alphabet().len(),
        "alphabet": log.alphabet(),
    }))
}

fn of_pairs(pairs: &crate::format::pairs::Pairs) -> Facts {
    Facts::of(json!({
        "kind": "pairs",
        "pairs": pairs.len(),
        "alphabet": pairs.inputs(),
        "outputs": pairs.outputs(),
    }))
}

fn of_sample(sample: &Sample, place: &Path, context: &Context) -> Facts {
    if let Err(conflict) = sample.check_consistent() {
        context.warn(conflict.in_file(place));
    }
    let balance = sample.balance();
    let is_dfa = sample.kind == Kind::Dfa;
    let (shortest, longest) = sample.lengths();
    Facts::of(json!({
        "kind": sample.noun(),
        "words": sample.rows.len(),
        "distinct": sample.distinct().count(),
        "positive": is_dfa.then(|| balance[1]),
        "negative": is_dfa.then(|| balance[0]),
        "shortest": shortest,
        "longest": longest,
        "symbols": sample.inputs.len(),
        "alphabet": sample.inputs,
        "class_sizes": (sample.kind == Kind::Moore).then_some(&balance),
        "outputs": (!is_dfa).then_some(&sample.outputs),
    }))
}

fn of_weights(path: &Path) -> Result<Facts> {
    file::parse_bytes(path, |bytes| match Signature::of(bytes) {
        Some(Signature::Certificate) => Ok(of_certificate(&Certificate::from_bytes(bytes)?)),
        #[cfg(feature = "train")]
        _ => Ok(of_checkpoint(&Checkpoint::from_bytes(bytes)?)),
        #[cfg(not(feature = "train"))]
        _ => {
            let error = crate::error::error!("reading a model needs nerode's feature `train`");
            Err(error.of_kind(crate::error::ErrorKind::Unavailable))
        }
    })
}

fn of_network(kind: &str, network: &Network) -> Facts {
    let shape = network.shape();
    Facts::of(json!({
        "kind": kind,
        "arch": shape.architecture(),
        "hidden": shape.hidden,
        "layers": shape.layers,
        "centroids": shape.centroids,
        "parameters": shape.size(),
        "alphabet": network.alphabet(),
        "bases": (shape.bases > 0).then_some(shape.bases),
        "delta_steps": (shape.delta_steps > 0).then_some(shape.delta_steps),
        "negative_eigenvalues": shape.negative_eigenvalues.then_some(true),
        "outputs": (network.kind() != Kind::Dfa).then(|| network.outputs()),
    }))
}

fn of_certificate(certificate: &Certificate) -> Facts {
    let states = certificate.machine().state_count();
    of_network("certificate", certificate.network()).with(json!({ "states": states }))
}

#[cfg(feature = "train")]
fn of_checkpoint(checkpoint: &Checkpoint) -> Facts {
    match checkpoint {
        Checkpoint::Model(model) => {
            let training = model.training.as_ref().map(|training| {
                json!({
                    "task": training.task,
                    "recipe": training.recipe,
                    "lengths": training.lengths,
                    "requested_length": training.requested_length,
                    "labels": crate::job::commands::train::labels(training),
                    "seed": training.seed,
                    "steps": training.steps,
                    "restarts": training.restarts,
                    "validation_accuracy": training.validation_accuracy,
                })
            });
            of_network("model", model.network()).with(json!(training))
        }
        Checkpoint::Seq2Seq(model) => Facts::of(json!({
            "kind": "model",
            "arch": model.architecture(),
            "parameters": model.parameters(),
        }))
        .with(model.task_facts())
        .with(json!(model.record)),
    }
}
