//! `train`: a model for a task.

mod external;
mod history;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde::{Serialize, Serializer};

pub use crate::job::settings::Seq2SeqSettings;

use crate::checkpoint::{Checkpoint, Seq2SeqModel};
use crate::choice::Choice;
use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::format::file;
use crate::job::input::Input;
use crate::job::json;
use crate::job::plan::{Plan, Planner};
use crate::job::settings::{TapeSettings, TaskSettings, TrainingSettings, check_ranges, settings};
use crate::monitor::Monitor;
use crate::report::check_exports;
use crate::seq2seq::Seq2SeqRecord;
use crate::train::{Model, Recipe, Recorder, Trainer, TrainingRecord};
use crate::wording::percent;
pub use external::*;
pub use history::*;

/// The steps between validations, where a history is to be written.
const ACCURACY_EVERY: usize = 25;

settings! {
    /// Settings for [`train`].
    pub struct TrainSettings {
        /// The checkpoint to write.
        out: Option<PathBuf> => value("MODEL");
        /// Train on after validation until the network can be proved equal to its own machine, as
        /// `run` does.
        until_proved: bool;
        /// Write the loss and accuracy by step, as a plot (.svg, .png) or as numbers (.csv); may be
        /// repeated.
        history: Vec<PathBuf> => value("FILE"), heading("History");
        /// Measure the validation accuracy every N steps, as well as when training needs it
        /// [default: 25 with --history].
        accuracy_every: Option<usize> => heading("History"), range(1, u32::MAX);
        /// Extract a machine every N steps; the history's plot shows them side by side.
        machine_every: Option<usize> => heading("History"), range(1, u32::MAX);
        /// A regex, in place of a task.
        task: TaskSettings;
        /// The model and its training.
        training: TrainingSettings;
        /// For a model that writes its answers.
        seq2seq: Seq2SeqSettings;
        /// For a task on a tape.
        tape: TapeSettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
    }
}

impl TrainSettings {
    fn planner<'a>(&'a self, context: &'a Context<'a>) -> Planner<'a> {
        Planner {
            task: &self.task,
            training: &self.training,
            seq2seq: &self.seq2seq,
            tape: &self.tape,
            seed: self.seed,
            context,
        }
    }
}

/// What was trained, with what teaching, and how it validated.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TrainingReport {
    /// The kind of network, as the setting `arch` spells it, or `t5`.
    pub arch: String,
    /// Of an acceptor or a controller, the hidden units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<usize>,
    /// Its centroids; 0 in a plain network.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub centroids: Option<usize>,
    /// The labels that it saw or, on a tape, the supervision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<&'static str>,
    /// Of a model that writes in a style, the number of weights.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<usize>,
    /// How it was trained. A model that writes its answers has the ordinary recipe.
    pub recipe: Recipe,
    /// The greatest length that it was trained on, which a curriculum that stalls leaves below the
    /// one that was asked for.
    pub longest_trained: usize,
    /// The seed.
    pub seed: u64,
    /// The steps of all attempts.
    pub steps: usize,
    /// The attempts after the first.
    pub restarts: usize,
    /// The share of validation examples on which the model is right.
    pub validation_accuracy: f64,
    /// The longest of those examples.
    pub validation_length: usize,
    /// Whether a model that writes in a style is right on 99% of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fitted: Option<bool>,
    /// The time of the job.
    pub seconds: f64,
}

impl TrainingReport {
    /// `model` was trained here. Warns unless it validated, or the job was stopped.
    pub(super) fn of_network(model: &Model, name: &str, seconds: f64, context: &Context) -> Self {
        let record = model.training.as_ref().expect("it was trained here");
        let shape = model.network().shape();
        if !model.is_validated() && !context.should_stop() {
            let warning = error!(
                "{name}: the best network is right on only {} of validation examples",
                percent(record.validation_accuracy)
            );
            let is_from_file = record.machine.is_none() && record.supervision.is_none();
            context.warn(warning.with_help(if shape.cell.is_linear() {
                "a linear recurrence may need --negative-eigenvalues, or more --delta-steps, \
                 --layers or --steps"
            } else if record.recipe == Recipe::Ordinary || record.grammar.is_some() {
                "it may need more --steps or another --rate, if this --arch can do the task at all"
            } else if is_from_file {
                "a network may need more words than these; `nerode learn` needs fewer, and lists \
                 the labels that seem wrong"
            } else {
                "a large machine may need --arch sr-second-order, --labels lookahead, or more \
                 --hidden, --length or --restarts"
            }));
        }
        Self {
            arch: shape.architecture(),
            hidden: Some(shape.hidden),
            centroids: Some(shape.centroids),
            labels: Some(labels(record)),
            parameters: None,
            recipe: record.recipe,
            longest_trained: record.lengths.1,
            seed: record.seed,
            steps: record.steps,
            restarts: record.restarts,
            validation_accuracy: record.validation_accuracy,
            validation_length: record.validation_length,
            fitted: None,
            seconds,
        }
    }

    fn of_seq2seq(model: &Seq2SeqModel, name: &str, seconds: f64, context: &Context) -> Self {
        let record = &model.record;
        if !context.should_stop() {
            warn_if_unfitted(name, record, context);
        }
        Self {
            arch: model.architecture(),
            hidden: None,
            centroids: None,
            labels: (model.metadata())
                .filter(|metadata| metadata.prompt_format.is_none())
                .map(|metadata| metadata.labels.name()),
            parameters: Some(model.parameters()),
            recipe: Recipe::Ordinary,
            longest_trained: record.lengths.1,
            seed: record.seed,
            steps: record.steps,
            restarts: 0,
            validation_accuracy: record.validation_accuracy,
            validation_length: record.lengths.1,
            fitted: Some(record.is_fitted()),
            seconds,
        }
    }
}

/// What [`train`] made.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TrainResult {
    /// The task's name.
    pub task: String,
    /// The best model that training found.
    #[serde(skip)]
    pub model: Checkpoint,
    /// The file that was written.
    #[serde(rename = "model", serialize_with = "json::path")]
    pub path: Option<PathBuf>,
    /// How it was trained.
    #[serde(flatten)]
    pub training: TrainingReport,
    /// The loss and accuracy by step. JSON has only its `machines`, if any were asked for.
    #[serde(
        rename = "machines",
        serialize_with = "machines",
        skip_serializing_if = "has_no_machines"
    )]
    pub history: History,
    /// Whether the monitor stopped training early.
    #[serde(skip)]
    pub is_interrupted: bool,
}

fn machines<S: Serializer>(history: &History, to: S) -> Result<S::Ok, S::Error> {
    history.machines().serialize(to)
}

fn has_no_machines(history: &History) -> bool {
    history.machines().is_empty()
}

impl TrainResult {
    /// Whether training ran to its end, and the model passed validation.
    pub fn passed(&self) -> bool {
        let is_perfect = self.training.validation_accuracy == 1.0;
        self.training.fitted.unwrap_or(is_perfect) && !self.is_interrupted
    }
}

/// Trains a model. If the monitor stops it, the result holds the best so far.
pub fn train(
    task: impl Into<Input>,
    settings: &TrainSettings,
    monitor: &dyn Monitor,
) -> Result<TrainResult> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let plan = settings.planner(&context).plan(&task.into())??;
    settings
        .out
        .as_deref()
        .map(file::check_writable)
        .transpose()?;
    check_exports(&settings.history, settings.out.as_deref())?;

    let name = &match &plan {
        Plan::Network(task, ..) => task.name().to_owned(),
        Plan::Seq2Seq(plan) => plan.task.name.clone(),
    };
    let progress = context.progress(name);
    let started = Instant::now();
    let seconds = || started.elapsed().as_secs_f64();
    let usual_every = (!settings.history.is_empty()).then_some(ACCURACY_EVERY);
    let mut recorder = Recorder {
        accuracy_every: settings.accuracy_every.or(usual_every),
        machine_every: settings.machine_every,
        ..Default::default()
    };
    let (training, model) = match plan {
        Plan::Network(task, mut config, supervision) => {
            if settings.until_proved && task.context_free().is_some() {
                task.require_machine()?;
            }
            config.until_proved = settings.until_proved;
            let trainer = Trainer::new(&task, &config, &supervision, &progress)?;
            let model = trainer.train_alone(&mut recorder, &progress)?;
            let report = TrainingReport::of_network(&model, name, seconds(), &context);
            (report, model.into())
        }
        Plan::Seq2Seq(plan) => {
            ensure!(
                !settings.until_proved,
                "a model that writes in a style cannot be proved: leave out --until-proved"
            );
            ensure!(
                settings.machine_every.is_none(),
                "a model that writes in a style has no machine: leave out --machine-every"
            );
            context.warn_of_ignored(
                "--accuracy-every",
                settings.accuracy_every.is_some(),
                "on a model that writes in a style, which is validated at fixed intervals",
            );
            let mut model = Seq2SeqModel::train(&plan, &progress)?;
            recorder.steps = std::mem::take(&mut model.record.history);
            let report = TrainingReport::of_seq2seq(&model, name, seconds(), &context);
            (report, Checkpoint::Seq2Seq(Arc::new(model)))
        }
    };

    let is_interrupted = context.should_stop();
    // An interrupted run must not replace files that may be better.
    let destination = |out: &Path| match is_interrupted {
        true => file::sparing(out, "interrupted"),
        false => out.to_owned(),
    };
    let path = settings.out.as_deref().map(destination);
    if let Some(path) = &path {
        model.save(path)?;
        if is_interrupted {
            context.note(error!("interrupted; the best network so far is kept"));
        }
    }
    let history = History {
        steps: recorder.steps,
        machines: recorder.machines,
    };
    for path in &settings.history {
        history.save(destination(path))?;
    }
    Ok(TrainResult {
        task: name.to_owned(),
        model,
        path,
        training,
        history,
        is_interrupted,
    })
}

/// On a tape, the labels are a tutor's actions, or were found from the answers.
pub(super) fn labels(record: &TrainingRecord) -> &'static str {
    match &record.supervision {
        Some(supervision) => supervision.kind.name(),
        None => record.labels.name(),
    }
}

pub(super) fn warn_if_unfitted(name: &str, record: &Seq2SeqRecord, context: &Context) {
    if !record.is_fitted() {
        let warning = error!(
            "{name}: the model is right on only {} of its training lengths' problems, so it says \
             nothing about longer ones",
            percent(record.validation_accuracy)
        );
        context.warn(warning.with_help("give it more --steps, another --rate or a larger model"));
    }
}
