//! Models that are trained and run outside nerode, such as a user's PyTorch module. They get the
//! batches and the learning rates of the ordinary recipe, as our own networks do.

use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::{History, StepRecord, TrainSettings};
use crate::choice::Choice;
use crate::context::Context;
use crate::dataset::{Labels, UNLABELLED};
use crate::error::{Result, ensure, error};
use crate::job::input::Input;
use crate::job::plan::{Plan, Planner};
use crate::job::settings::check_ranges;
use crate::machine::{Kind, Machine};
use crate::monitor::{Monitor, Progress};
use crate::oracle::{BlackBox, Function, Oracle, Reply};
use crate::report::check_exports;
use crate::task::Task;
use crate::train::{Recipe, TrainConfig, Trainer, ordinary_rate};
use crate::word::{Alphabet, Symbol, Word};
use crate::wording::percent;

/// The most words that an external model is asked at once.
const ASKED_AT_ONCE: usize = 1024;

/// The words of one training step.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Batch {
    /// The words, whose lengths differ.
    pub words: Vec<Word>,
    /// For each word, the class after each of its symbols, where training may see that.
    pub labels: Vec<Vec<Option<Symbol>>>,
    /// The learning rate of this step.
    pub rate: f64,
}

/// The batches that the ordinary recipe draws from a grammar or a machine.
///
/// ```
/// use nerode::job::{Batches, Settings, TrainSettings};
///
/// let mut settings = TrainSettings::default();
/// settings.set("steps", "3")?;
/// let mut words = 0;
/// Batches::new("parity", &settings, &())?.each(|batch| Ok(words += batch.words.len()))?;
/// assert_eq!(words, 3 * 64);
/// # Ok::<(), nerode::Error>(())
/// ```
pub struct Batches {
    pub(crate) task: Task,
    pub(crate) config: TrainConfig,
}

impl Batches {
    /// Reads the task, and checks that `settings` suit the ordinary recipe.
    pub fn new(
        task: impl Into<Input>,
        settings: &TrainSettings,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        check_ranges(settings)?;
        Self::planned(settings.planner(&Context::new(monitor)), &task.into())?
    }

    /// The errors are nested as those of [`Planner::plan`] are.
    pub(crate) fn planned(planner: Planner, input: &Input) -> Result<Result<Self>> {
        let mut training = planner.training.clone();
        let recipe = *training.recipe.get_or_insert(Recipe::Ordinary);
        // A grid may shape our networks with these. They say nothing of another model.
        (training.hidden, training.layers, training.window) = (None, None, None);
        (training.centroids, training.delta_steps) = (None, None);
        training.negative_eigenvalues = false;
        let training = &training;
        let plan = Planner {
            training,
            ..planner
        }
        .plan(input)?;
        Ok(plan.and_then(|plan| {
            ensure!(
                recipe == Recipe::Ordinary,
                "a model of your own is trained only by --recipe ordinary"
            );
            match plan {
                Plan::Network(task, config, _) if task.regular().is_some() => {
                    ensure!(
                        matches!(config.labels, Labels::Prefix | Labels::Word),
                        "a model of your own takes only --labels prefix or word"
                    );
                    let config = config.settled();
                    Ok(Self { task, config })
                }
                _ => Err(error!(
                    "a model of your own needs a regular grammar or a machine as its task, and no --style"
                )),
            }
        }))
    }

    pub(crate) fn truth(&self) -> &Machine {
        self.task.regular().expect("the plan has checked it")
    }

    /// The symbols of the words.
    pub fn alphabet(&self) -> &Alphabet {
        self.truth().alphabet()
    }

    /// The names of the labels.
    pub fn classes(&self) -> &Alphabet {
        self.truth().outputs()
    }

    /// The number of batches, which is that of the steps.
    pub fn count(&self) -> usize {
        self.config.steps
    }

    /// Hands over each batch in turn.
    pub fn each(&self, take: impl FnMut(&Batch) -> Result<()>) -> Result<()> {
        self.each_of(&self.trainer()?, take)
    }

    fn trainer(&self) -> Result<Trainer<'_>> {
        Trainer::new(
            &self.task,
            &self.config,
            &Default::default(),
            &Progress::silent(),
        )
    }

    fn each_of(&self, trainer: &Trainer, mut take: impl FnMut(&Batch) -> Result<()>) -> Result<()> {
        let label = |&target: &Symbol| (target != UNLABELLED).then_some(target);
        for (step, examples) in trainer.ordinary_batches().take(self.count()).enumerate() {
            let (words, labels) = (examples?.into_iter())
                .map(|example| {
                    (
                        example.inputs,
                        example.targets[1..].iter().map(label).collect(),
                    )
                })
                .unzip();
            let rate = ordinary_rate(self.config.peak_rate(), step, self.count());
            take(&Batch {
                words,
                labels,
                rate,
            })?;
        }
        Ok(())
    }
}

/// A model that nerode trains and tests, but cannot see into.
pub trait ExternalModel {
    /// Takes one training step, and returns its loss, or `None` if the step was skipped.
    fn step(&mut self, batch: &Batch) -> Result<Option<f32>>;

    /// Is called after the last step.
    fn finish(&mut self) -> Result<()>;

    /// The answer to each word. A [`Reply::Trace`] answers all its prefixes too.
    fn answer(&mut self, words: &[&Word]) -> Result<Vec<Reply>>;

    /// The length of its longest input, if it has one.
    fn longest(&self) -> Option<usize>;

    /// Whether it answers the empty word. If not, it is neither asked that nor scored on it.
    fn takes_empty_word(&self) -> bool;
}

/// All that an [`ExternalModel`] is told of its task.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ExternalTask<'a> {
    /// The kind of the task's machine.
    pub kind: Kind,
    /// The symbols of the words.
    pub alphabet: &'a Alphabet,
    /// The names of the labels.
    pub classes: &'a Alphabet,
    /// The seed for its first weights.
    pub seed: u64,
}

type MakeModel = dyn Fn(ExternalTask) -> Result<Box<dyn ExternalModel>> + Send + Sync;

/// A maker of [`ExternalModel`]s, which stands where an architecture does.
#[derive(Clone)]
pub struct ExternalArch {
    pub(crate) name: String,
    pub(crate) is_trainable: bool,
    make: Arc<MakeModel>,
}

impl ExternalArch {
    /// `make` gives a fresh model for each task and seed. One that is not trainable is only tested.
    pub fn new(
        name: impl Into<String>,
        is_trainable: bool,
        make: impl Fn(ExternalTask) -> Result<Box<dyn ExternalModel>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            is_trainable,
            make: Arc::new(make),
        }
    }

    pub(crate) fn model(&self, batches: &Batches) -> Result<Box<dyn ExternalModel>> {
        (self.make)(ExternalTask {
            kind: batches.truth().kind(),
            alphabet: batches.alphabet(),
            classes: batches.classes(),
            seed: batches.config.seed,
        })
    }

    /// Trains a fresh model on all the batches, and validates it.
    pub(crate) fn train(
        &self,
        batches: &Batches,
        progress: &Progress,
    ) -> Result<(Box<dyn ExternalModel>, ExternalResult)> {
        let started = Instant::now();
        let (config, trainer) = (&batches.config, batches.trainer()?);
        let mut model = self.model(batches)?;
        let mut steps = Vec::new();
        batches.each_of(&trainer, |batch| {
            progress.check()?;
            let (step, loss) = (steps.len() + 1, model.step(batch)?);
            match loss {
                Some(loss) => progress.status(format_args!("step {step}, loss {loss:.4}")),
                None => progress.skipped(step),
            }
            steps.push(StepRecord {
                step,
                attempt: 1,
                phase: "learning",
                length: *config.lengths.end(),
                loss,
                accuracy: None,
                validation_accuracy: None,
            });
            Ok(())
        })?;
        model.finish()?;

        let (examples, validation_length) = trainer.validation()?;
        let words = Vec::from_iter(examples.into_iter().map(|example| example.inputs));
        let accuracy = accuracy(&mut *model, batches, words)?;
        if let Some(last) = steps.last_mut() {
            last.validation_accuracy = Some(accuracy);
        }
        let result = ExternalResult {
            task: batches.task.name().to_owned(),
            arch: self.name.clone(),
            recipe: config.recipe.name(),
            labels: config.labels.name(),
            seed: config.seed,
            lengths: config.lengths.clone().into_inner(),
            steps: steps.len(),
            restarts: 0,
            validation_accuracy: accuracy,
            validation_length,
            seconds: started.elapsed().as_secs_f64(),
            truth: batches.truth().clone(),
            history: History {
                steps,
                machines: Vec::new(),
            },
        };
        Ok((model, result))
    }
}

/// `model` as a black box that can be compared with `truth`.
pub(crate) fn as_black_box<'a>(
    model: &'a mut dyn ExternalModel,
    truth: &'a Machine,
) -> Result<impl BlackBox + 'a> {
    let ask = |words: &[&Word]| {
        if model.takes_empty_word() {
            return model.answer(words);
        }
        // A model must not be refuted on an answer that it never gave.
        let asked = Vec::from_iter(words.iter().copied().filter(|word| !word.is_empty()));
        let mut replies = model.answer(&asked)?.into_iter();
        let reply = |word: &&Word| match word.is_empty() {
            true => Some(Reply::Output(truth.answer(&[]))),
            false => replies.next(),
        };
        Ok(words.iter().map_while(reply).collect())
    };
    let inputs = truth.alphabet().clone();
    Function::new(ask, ASKED_AT_ONCE, 1, inputs, Some(truth.kind()))
}

/// The share of `words` on which every label that training sees is right.
fn accuracy(model: &mut dyn ExternalModel, batches: &Batches, mut words: Vec<Word>) -> Result<f64> {
    let truth = batches.truth();
    words.retain(|word| !word.is_empty());
    ensure!(
        !words.is_empty(),
        "a model of your own needs a --length above 0"
    );
    let mut model = as_black_box(model, truth)?;
    let answers = model.ask_in_batches(&words)?;
    let is_right = |&(word, &answer): &(&Word, &Symbol)| match batches.config.labels {
        Labels::Word => model.outputs().name(answer) == truth.outputs().name(truth.label(word)),
        _ => model.first_fault(truth, word).is_none(),
    };
    Ok(words.iter().zip(&answers).filter(is_right).count() as f64 / words.len() as f64)
}

/// How an [`ExternalModel`] was trained. The model itself stays with its owner.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ExternalResult {
    /// The task's name.
    pub task: String,
    /// The name of the [`ExternalArch`].
    pub arch: String,
    /// The recipe, which is always `ordinary`.
    pub recipe: &'static str,
    /// The labels that it saw.
    pub labels: &'static str,
    /// The seed.
    pub seed: u64,
    /// The shortest and the longest training length.
    pub lengths: (usize, usize),
    /// The steps of training.
    pub steps: usize,
    /// The attempts after the first, of which this recipe has none.
    pub restarts: usize,
    /// The share of validation words on which the model is right.
    pub validation_accuracy: f64,
    /// The longest of those words.
    pub validation_length: usize,
    /// The time of training.
    pub seconds: f64,
    /// The task's machine, against which the model can be tested.
    #[serde(skip)]
    pub truth: Machine,
    /// The loss by step.
    #[serde(skip)]
    pub history: History,
}

/// Trains a model of `arch` by the ordinary recipe. The settings that shape a network have no
/// effect, and nothing is saved but the history.
pub fn train_external(
    task: impl Into<Input>,
    arch: &ExternalArch,
    settings: &TrainSettings,
    monitor: &dyn Monitor,
) -> Result<ExternalResult> {
    ensure!(arch.is_trainable, "a black box cannot be trained");
    ensure!(
        settings.out.is_none() && settings.machine_every.is_none() && !settings.until_proved,
        "nerode cannot save, extract or prove a model of your own while it trains: leave out --out, \
         --machine-every and --until-proved"
    );
    check_exports(&settings.history, None)?;
    let batches = Batches::new(task, settings, monitor)?;
    let context = Context::new(monitor);
    let training = &settings.training;
    for (flag, is_given) in [
        ("--hidden", training.hidden.is_some()),
        ("--layers", training.layers.is_some()),
        ("--window", training.window.is_some()),
        ("--centroids", training.centroids.is_some()),
        ("--delta-steps", training.delta_steps.is_some()),
        ("--negative-eigenvalues", training.negative_eigenvalues),
        ("--accuracy-every", settings.accuracy_every.is_some()),
    ] {
        context.warn_of_ignored(flag, is_given, "on a model of your own");
    }
    let (_, result) = arch.train(&batches, &context.progress(batches.task.name()))?;
    if result.validation_accuracy < 1.0 {
        let accuracy = percent(result.validation_accuracy);
        let warning = error!(
            "{}: {} is right on only {accuracy} of validation examples",
            result.task, arch.name
        );
        context.warn(warning.with_help("give it more --steps or another --rate"));
    }
    for path in &settings.history {
        result.history.save(path)?;
    }
    Ok(result)
}
