//! `lengths`: how models fare at each length.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::checkpoint::{Checkpoint, Seq2SeqModel};
use crate::choice::Choice;
use crate::context::Context;
use crate::error::{Error, Result, ensure, error};
use crate::evaluate::accuracy::{Score, curves};
use crate::evaluate::{Evaluator, OwnedTruth, Truth, black_box_scores};
use crate::job::black_box::asking::BlackBoxSettings;
use crate::job::commands::train::warn_if_unfitted;
use crate::job::input::Input;
use crate::job::settings::{DeviceChoice, TestSettings, check_ranges, settings};
use crate::monitor::{Monitor, Progress};
use crate::oracle::BlackBox;
use crate::report::plot::{Chart, INTERVAL};
use crate::report::{Export, Figure, check_exports};
use crate::task::pairs::{PairSource, PairTask, Rule, StoredTask};
use crate::task::text::{Markers, Style};
use crate::train::Recipe;
use crate::tutor::{Environment, Level};

settings! {
    /// Settings for [`lengths`].
    pub struct LengthsSettings {
        /// The ground truth, or a file of pairs [default: the task that each model was trained on].
        task: Option<Input>;
        /// A file to write: a plot as .svg or .png, or the table as .csv. May be repeated.
        out: Vec<PathBuf> => value("FILE");
        /// The lengths, and what is asked at each.
        test: TestSettings;
        /// A model that can only be asked.
        black_box: BlackBoxSettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
        /// auto, cpu, cuda, cuda:N or metal [default: auto].
        device: DeviceChoice => heading("General");
    }
}

/// One model's scores.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ModelScores {
    /// The name of its [`Input`].
    pub model: String,
    /// The lengths that it was trained on or shown, if they are known.
    pub trained: Option<(usize, usize)>,
    /// The name of the [`Recipe`] by which it was trained, if that is known.
    pub recipe: Option<String>,
    /// One for each α and, within it, each length.
    pub scores: Vec<Score>,
}

/// What [`lengths`] or [`prompt`](super::prompt()) found. It serialises as a row for each score.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LengthsResult {
    /// In the order given.
    pub models: Vec<ModelScores>,
}

impl LengthsResult {
    /// A plot of accuracy against length.
    pub fn svg(&self) -> Result<String> {
        Ok(self.figure()?.svg())
    }

    /// Writes the plot as `.svg` or `.png`, or the table as `.csv`, as the extension says.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.export(path.as_ref())
    }

    /// Fails now if [`Self::save`] could not write each of `paths`, after the work is done.
    pub fn check(paths: &[PathBuf]) -> Result<()> {
        check_exports(paths, None)
    }

    /// The result for these `models`, once it is written to each of `paths`.
    pub(crate) fn saved(models: Vec<ModelScores>, paths: &[PathBuf]) -> Result<Self> {
        let result = Self { models };
        paths.iter().try_for_each(|path| result.save(path))?;
        Ok(result)
    }
}

impl Export for LengthsResult {
    fn figure(&self) -> Result<Figure> {
        let trained = Vec::from_iter(self.models.iter().filter_map(|model| model.trained));
        let differ = trained.iter().any(|lengths| lengths.1 != trained[0].1);
        let curves = self.models.iter().flat_map(|model| {
            let name = match model.trained.filter(|_| differ) {
                Some((_, longest)) => format!("{}, trained to {longest}", model.model),
                None => model.model.clone(),
            };
            curves(&name, &model.scores)
        });
        let chart = Chart {
            curves: &Vec::from_iter(curves),
            band: INTERVAL,
            trained,
            ..Chart::default()
        };
        chart.figure()
    }

    fn rows(&self) -> Vec<Value> {
        #[derive(Serialize)]
        struct Row<'a> {
            model: &'a str,
            #[serde(flatten)]
            score: &'a Score,
            recipe: Option<&'a str>,
            longest_trained: Option<usize>,
        }

        let mut rows = Vec::new();
        for model in &self.models {
            rows.extend(model.scores.iter().map(|score| {
                json!(Row {
                    model: &model.model,
                    score,
                    recipe: model.recipe.as_deref(),
                    longest_trained: model.trained.map(|(_, longest)| longest),
                })
            }));
        }
        rows
    }
}

impl Serialize for LengthsResult {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.rows().serialize(to)
    }
}

/// Tests models at each length: on balanced words, in closed loop, or by free generation. With
/// the setting `exec`, it tests a program too, whose scores come last.
pub fn lengths(
    models: impl IntoIterator<Item = impl Into<Input>>,
    settings: &LengthsSettings,
    monitor: &dyn Monitor,
) -> Result<LengthsResult> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let inputs = models.into_iter().map(Into::<Input>::into);
    let mut loaded = Vec::new();
    for input in inputs.filter(|input| !input.is_nothing()) {
        let checkpoint = settings.device.load(&input, &context)?;
        if let Checkpoint::Seq2Seq(model) = &checkpoint {
            warn_if_unfitted(&input.to_string(), &model.record, &context);
        }
        loaded.push((input, checkpoint));
    }
    let mut tested = Vec::new();
    for (input, checkpoint) in &loaded {
        let evaluator = evaluator(checkpoint, settings.task.as_ref(), &context);
        let evaluator = evaluator.map_err(|error| error.in_file(input.place()))?;
        tested.push((input, recipe(checkpoint), evaluator));
    }
    check_exports(&settings.out, None)?;
    let plan = settings.test.plan(settings.seed);

    let mut program = None;
    if let Some(command) = &settings.black_box.exec {
        let truth = settings.black_box_truth(&context)?;
        let truth = truth.as_truth();
        let progress = context.progress("program");
        let test =
            |model: &mut dyn BlackBox| settings.score_black_box("program", model, truth, &progress);
        let black_box = &settings.black_box;
        program = Some(black_box.with_program(command, truth, &progress, &context, test)?);
    } else {
        ensure!(!tested.is_empty(), "name a model to test");
        settings.black_box.warn_if_given(&context);
        if !tested.iter().any(|(.., evaluator)| evaluator.has_digits()) {
            settings.warn_of_alpha(&context);
        }
    }
    let score = |(input, recipe, evaluator): &(&Input, Option<Recipe>, Evaluator)| {
        let scores = evaluator.scores(&plan, &context.progress(input));
        Ok(ModelScores {
            model: input.to_string(),
            trained: evaluator.trained,
            recipe: recipe.map(|recipe| recipe.name().to_owned()),
            scores: scores.map_err(|error: Error| error.in_file(input.place()))?,
        })
    };
    let models = tested.par_iter().with_max_len(1).map(score);
    let mut models = models.collect::<Result<Vec<_>>>()?;
    models.extend(program);
    LengthsResult::saved(models, &settings.out)
}

fn recipe(checkpoint: &Checkpoint) -> Option<Recipe> {
    match checkpoint {
        Checkpoint::Model(model) => model.training.as_ref().map(|training| training.recipe),
        Checkpoint::Seq2Seq(_) => Some(Recipe::Ordinary),
    }
}

/// `task` is the ground truth, where that is not what the model was trained on.
fn evaluator<'a>(
    checkpoint: &'a Checkpoint,
    task: Option<&Input>,
    context: &Context,
) -> Result<Evaluator<'a>> {
    match checkpoint {
        Checkpoint::Model(model) => {
            let tapes = Environment::of_network(model.network());
            let level = tapes.map(|tapes| tapes.level()).unwrap_or_default();
            let task = task.map(|task| task.task(level, None, context));
            Evaluator::of_network(model, task.transpose()?)
        }
        Checkpoint::Seq2Seq(model) => {
            let task = pair_task(model, task, context)?;
            Evaluator::of_writer(model.as_writer(), model.record.lengths, &task, context)
        }
    }
}

/// The task that `input` gives or, with none, the one that the model was trained on.
fn pair_task(model: &Seq2SeqModel, input: Option<&Input>, context: &Context) -> Result<PairTask> {
    let read = |input: &Input| match input.pair_task(true, context)? {
        Some(task) => Ok(task),
        None => input.plainly(input.task(Level::default(), None, context)?),
    };
    let task = input.map(read).transpose()?;
    if let Some(&format) = model.as_writer().prompt_format() {
        let is_own = |task: &PairTask| match &task.source {
            PairSource::Rule(Rule::Tutor(tutor)) => tutor.operation() == Some(format.operation),
            _ => false,
        };
        let other = task.filter(|task| !is_own(task));
        ensure!(
            other.is_none() || (format.style == Style::Plain && format.markers == Markers::None),
            "a model that writes in this style is tested on its own task: leave out --task"
        );
        return Ok(other.unwrap_or_else(|| PairTask::in_style(format)));
    }
    let metadata = model.metadata().expect("a pretrained model has a style");
    let help = "name the task or a file of pairs with --task";
    match (task, &metadata.address) {
        (Some(task), _) => Ok(task),
        (None, Some(StoredTask::Name(name))) => {
            read(&name.as_str().into()).map_err(|error| error.with_help(help))
        }
        (None, Some(StoredTask::Machine(machine))) => Ok(PairTask::of_machine(
            metadata.task.clone(),
            machine.0.clone(),
        )),
        (None, Some(StoredTask::Grammar(grammar))) => Ok(PairTask::of_language(
            grammar.restored(&metadata.task)?.into(),
        )),
        (None, None) => Err(error!("this model does not know its task").with_help(help)),
    }
}

impl LengthsSettings {
    /// Reads the task of a black box. It also checks the settings, so that no error
    /// waits for the work.
    pub(crate) fn black_box_truth(&self, context: &Context) -> Result<OwnedTruth> {
        check_ranges(self)?;
        self.device.require_cpu(context)?;
        let Some(task) = &self.task else {
            let error = error!("a black box does not know its task");
            return Err(error.with_help("name it with --task"));
        };
        let task = task.task(Level::default(), None, context)?;
        let truth = match (task.context_free(), task.regular()) {
            (Some(language), _) => OwnedTruth::ContextFree(language.clone()),
            (_, Some(machine)) => OwnedTruth::Machine(machine.clone().into()),
            _ => {
                return Err(error!(
                    "a black box is tested against a machine or a grammar, and {} is a tape or a file \
                     of words",
                    task.name()
                ));
            }
        };
        check_exports(&self.out, None)?;
        self.warn_of_alpha(context);
        Ok(truth)
    }

    pub(crate) fn test_black_box(
        &self,
        name: &str,
        model: &mut dyn BlackBox,
        truth: Truth,
        progress: &Progress,
    ) -> Result<LengthsResult> {
        let scores = self.score_black_box(name, model, truth, progress)?;
        LengthsResult::saved(vec![scores], &self.out)
    }

    fn score_black_box(
        &self,
        name: &str,
        model: &mut dyn BlackBox,
        truth: Truth,
        progress: &Progress,
    ) -> Result<ModelScores> {
        let plan = self.test.plan(self.seed);
        Ok(ModelScores {
            model: name.to_owned(),
            trained: None,
            recipe: None,
            scores: black_box_scores(model, truth, self.black_box.longest, &plan, progress)?,
        })
    }

    fn warn_of_alpha(&self, context: &Context) {
        let is_given = !self.test.alpha.is_empty();
        context.warn_of_ignored("--alpha", is_given, "on a task that has no digits");
    }
}
