//! Whether a model is to learn from inputs and answers alone, and what the settings then come to.

use super::input::Input;
use super::settings::{Plan, TapeSettings, TaskSettings, TrainingSettings};
use crate::checkpoint::Seq2SeqPlan;
use crate::choice::Choice;
use crate::context::Context;
use crate::dataset::Labels;
use crate::error::{Error, Result, ensure, error};
use crate::network::{Cell, Positions};
use crate::seq2seq::pairs::{Design, PairPlan};
use crate::task::Task;
use crate::task::pairs::{PairTask, Rule, Source};
use crate::task::text::{Operation, Style};
use crate::train::Architecture;
use crate::tutor::TapeSupervision;

/// A task in the form in which a model is to learn it.
#[derive(Clone)]
pub(crate) enum AnyTask {
    /// For an acceptor, a controller, or one of the styles of copy, reverse and add.
    Task(Task),
    Pairs(PairTask),
}

impl AnyTask {
    pub(crate) fn new(
        input: &Input,
        task: &TaskSettings,
        training: &TrainingSettings,
        tape: &TapeSettings,
        context: &Context,
    ) -> Result<Self> {
        let is_plain = training.is_plain();
        if is_plain && task.pairs.is_some() {
            let error = error!("--pairs is for a controller on its tapes");
            return Err(error.with_help("in the style plain, name that file in place of the task"));
        }
        let is_as_given = task.regex.is_none()
            && task.alphabet.is_none()
            && task.name.is_none()
            && task.pairs.is_none();
        let is_for_tape = tape.demos.is_some() || tape.supervision != Default::default();
        let may_be_pairs = is_plain || (training.may_write() && !is_for_tape);
        if is_as_given
            && may_be_pairs
            && !input.is_nothing()
            && let Some(pairs) = input.pair_task(is_plain, context)?
        {
            return Ok(Self::Pairs(pairs));
        }
        let task = task.task(&tape.on_tapes(input, context)?, tape.level, context)?;
        let has_styles = is_plain && Operation::of(&task).is_ok();
        let is_transformer = (training.arch).is_none_or(|arch| arch == Architecture::Transformer);
        if !is_plain || (has_styles && is_transformer && !training.blanks) {
            return Ok(Self::Task(task));
        }
        input.plainly(task).map(Self::Pairs)
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Task(task) => task.name(),
            Self::Pairs(task) => &task.name,
        }
    }

    /// Fails if it is pairs, which only a model that writes its answers can learn.
    pub(crate) fn task(&self) -> Result<&Task> {
        match self {
            Self::Task(task) => Ok(task),
            Self::Pairs(task) => Err(has_no_styles(task)),
        }
    }

    /// Fails if the settings do not go together.
    pub(crate) fn plan(
        &self,
        training: &TrainingSettings,
        tape: &TapeSettings,
        seed: u64,
        context: &Context,
    ) -> Result<Plan> {
        let task = match self {
            Self::Task(task) => return training.plan(task, tape, seed, context),
            Self::Pairs(task) => task,
        };
        if training.is_styled() {
            return Err(has_no_styles(task));
        }
        training.check_for_writing(tape, context)?;
        let has_digits = matches!(task.source, Source::Rule(Rule::Tutor(_)));
        let is_idle = !has_digits && tape.alpha != TapeSupervision::default().alpha;
        context.warn_of_ignored("--alpha", is_idle, "on a task that has no digits");

        let design = design(training, task)?;
        let lengths = training.examples.length.as_ref().unwrap_or(&task.lengths);
        ensure!(!lengths.is_empty(), "the shorter length comes first");
        let reach = training.reach.unwrap_or((4 * lengths.end()).max(40));
        let scale = match design.cell {
            Cell::Attention => 0.128,
            _ => 0.64,
        };
        let rate = (scale / design.hidden as f64).min(0.01);
        let lengths = lengths.clone().into_inner();
        let fit = training.fit(lengths, tape.alpha, seed, (20_000, 32, rate));
        let progress = context.progress(&task.name);
        let mut plan = PairPlan::new(task.clone(), design, reach, fit, &progress)?;
        let work = plan.work()?;
        // A recurrent network's positions wait for each other, so a GPU would gain little.
        let is_parallel = design.cell == Cell::Attention;
        plan.fit.device = (training.device).for_work(work * usize::from(is_parallel), context)?;
        Ok(Plan::Seq2Seq(Seq2SeqPlan::Pairs(Box::new(plan))))
    }
}

fn has_no_styles(task: &PairTask) -> Error {
    error!(
        "{} is written only in the style plain, with no --markers and no --lm",
        task.name
    )
}

fn design(training: &TrainingSettings, task: &PairTask) -> Result<Design> {
    let cell = match training.arch.unwrap_or(Architecture::Transformer) {
        Architecture::Transformer => Cell::Attention,
        Architecture::Lstm => Cell::Lstm,
        Architecture::Gru => Cell::Gru,
        Architecture::Rnn => Cell::Tanh,
        other => {
            let error = error!("--arch {} writes no answers", other.name());
            return Err(error.with_help("transformer, lstm, gru and rnn do"));
        }
    };
    let is_transformer = cell == Cell::Attention;
    ensure!(
        is_transformer || (training.positions.is_none() && training.window.is_none()),
        "--positions and --window are for --arch transformer"
    );
    // A position scheme alone must not change what a grammar teaches.
    let has_prefixes = task.source.classifier().is_some();
    let keeps_prefixes = has_prefixes && training.examples.style != Some(Style::Plain);
    let labels = match training.labels {
        None if keeps_prefixes => Labels::Prefix,
        None | Some(Labels::Word) => Labels::Word,
        Some(Labels::Prefix) if has_prefixes => Labels::Prefix,
        Some(other) => {
            let error = error!(
                "a model that writes its answers to {} cannot have --labels {}",
                task.name,
                other.name()
            );
            return Err(error.with_help("it can have word and, on a grammar, prefix"));
        }
    };
    let usual_positions = is_transformer.then_some(Positions::Rotary);
    Ok(Design {
        cell,
        hidden: training.hidden.unwrap_or(64),
        layers: (training.layers).unwrap_or(if is_transformer { 2 } else { 1 }),
        window: training.window.unwrap_or(0),
        positions: training.positions.or(usual_positions).unwrap_or_default(),
        blanks: training.blanks,
        labels,
    })
}
