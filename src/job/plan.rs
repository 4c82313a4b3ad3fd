//! What a task and its settings train.
//!
//! The *style* is `--style` or, where `--markers`, `--positions`, `--blanks` or `--lm` is given
//! without it, `plain`. With the task, it decides:
//!
//! | style | task | model |
//! | --- | --- | --- |
//! | none, or `tutor` | a machine, a tutor, labelled words | an acceptor or a controller |
//! | none, or `plain` | pairs, a generator | writes answers in the task's own tokens |
//! | any but `tutor` | a tutor that copies, reverses or adds | writes answers in that style |
//! | `plain` | any other | writes answers in the task's own tokens |

use std::ops::RangeInclusive;

use super::input::{Identity, Input, Object};
use super::settings::{Seq2SeqSettings, TapeSettings, TaskSettings, TrainingSettings, lengths_for};
use crate::choice::Choice;
use crate::context::Context;
use crate::dataset::Labels;
use crate::error::{Result, ensure, error};
use crate::format::{Contents, InputFormat, ReadOptions};
use crate::network::Positions;
use crate::seq2seq::{Design, FitConfig, Seq2SeqPlan};
use crate::task::Task;
use crate::task::pairs::{PairSource, PairTask, Rule};
use crate::task::text::{Markers, Operation, Style};
use crate::train::{Architecture, Recipe, TrainConfig};
use crate::tutor::{Level, Supervision, TapeSupervision, Tutor};

/// All that is settled before training.
pub(crate) enum Plan {
    /// An acceptor or a controller.
    Network(Task, Box<TrainConfig>, TapeSupervision),
    Seq2Seq(Box<Seq2SeqPlan>),
}

/// The groups of settings that say what to train.
pub(crate) struct Planner<'a> {
    pub(crate) task: &'a TaskSettings,
    pub(crate) training: &'a TrainingSettings,
    pub(crate) seq2seq: &'a Seq2SeqSettings,
    pub(crate) tape: &'a TapeSettings,
    pub(crate) seed: u64,
    pub(crate) context: &'a Context<'a>,
}

impl Planner<'_> {
    /// The outer error says that the task cannot be read. The inner one says that the settings do
    /// not suit it or each other, for which a sweep only leaves the cell out.
    pub(crate) fn plan(&self, input: &Input) -> Result<Result<Plan>> {
        let style = self.style();
        let is_bare = style == Some(Style::Plain)
            && self.seq2seq.examples.markers.unwrap_or_default() == Markers::None
            && self.seq2seq.lm.is_none();
        if let Some(pairs) = self.read_pairs(input, is_bare)? {
            let name = &pairs.name;
            return Ok(match style {
                Some(_) if !is_bare => Err(error!(
                    "{name} is written only in the style plain, with no --markers and no --lm"
                )),
                _ => self.seq2seq(pairs),
            });
        }
        let task = read_task(input, self.task, self.tape, self.context)?;
        Ok(match style {
            None | Some(Style::Tutor) => self.network(task),
            Some(_) if is_bare && Operation::of(&task).is_err() => {
                self.seq2seq(input.plainly(task)?)
            }
            Some(style) => self.in_style(&task, style),
        })
    }

    fn style(&self) -> Option<Style> {
        let settings = self.seq2seq;
        let implies_plain =
            settings.positions.is_some() || settings.blanks || settings.lm.is_some();
        (settings.examples.style()).or(implies_plain.then_some(Style::Plain))
    }

    /// The pairs or the generator that `input` gives. If `is_bare`, any file of examples is pairs.
    fn read_pairs(&self, input: &Input, is_bare: bool) -> Result<Option<PairTask>> {
        let task = self.task;
        if is_bare && task.pairs.is_some() {
            let error = error!("--pairs is for a controller on its tapes");
            return Err(error.with_help("in the style plain, name that file in place of the task"));
        }
        let is_described = task.regex.is_some()
            || task.alphabet.is_some()
            || task.name.is_some()
            || task.pairs.is_some();
        let wants_machine = self.style() == Some(Style::Tutor)
            || self.training.arch.is_some_and(Architecture::has_centroids)
            || self.tape.demos.is_some()
            || self.tape.supervision != Supervision::Demonstrations;
        if input.is_nothing() || is_described || (wants_machine && !is_bare) {
            return Ok(None);
        }
        input.pair_task(is_bare, self.context)
    }

    fn network(&self, task: Task) -> Result<Plan> {
        let settings = self.seq2seq;
        let has_others = settings.examples.markers.unwrap_or_default() != Markers::None
            || settings.positions.is_some()
            || settings.lm.is_some()
            || settings.reach.is_some()
            || settings.batch.is_some();
        ensure!(
            !has_others && !settings.blanks && !settings.all_steps,
            "--markers, --positions, --blanks, --lm, --reach, --batch and --all-steps need a \
             --style other than tutor"
        );
        let supervision = self.tape.for_task(&task)?;
        let config = (self.training).config(&task, &supervision, self.seed, self.context)?;
        Ok(Plan::Network(task, Box::new(config), supervision))
    }

    fn in_style(&self, task: &Task, mut style: Style) -> Result<Plan> {
        let settings = self.seq2seq;
        // Coupled positions need a sum's digits in the order in which they are worked out.
        if self.is_coupled()
            && settings.examples.style.is_none()
            && Operation::of(task)? == Operation::Add
        {
            style = Style::Reversed;
        }
        let mut format = settings.examples.prompt_format(task, style)?;
        let lengths = lengths_for(task, &self.training.length)?;
        format.check_lengths(lengths.clone().into_inner())?;
        if settings.lm.is_none() {
            let usual = usual_reach(&lengths).min(format.most_digits());
            format.reach = Some(settings.reach.unwrap_or(usual));
            format.check()?;
        }
        self.seq2seq(PairTask {
            name: task.name().to_owned(),
            lengths,
            ..PairTask::in_style(format)
        })
    }

    fn is_coupled(&self) -> bool {
        self.seq2seq.positions == Some(Positions::Coupled)
    }

    fn seq2seq(&self, task: PairTask) -> Result<Plan> {
        let (training, settings, context) = (self.training, self.seq2seq, self.context);
        self.check_for_writing(&task)?;
        let lengths = training.length.clone().unwrap_or(task.lengths.clone());
        ensure!(!lengths.is_empty(), "the shorter length comes first");
        let design = self.design(&task)?;
        let is_transformer = design.cell.is_transformer();
        let scale = if is_transformer { 0.128 } else { 0.64 };
        let (steps, batch, rate) = match settings.lm {
            Some(_) => (300, 16, 0.0005),
            None => (20_000, 32, (scale / design.hidden as f64).min(0.01)),
        };
        let fit = FitConfig {
            lengths: lengths.clone().into_inner(),
            alpha: self.tape.alpha,
            steps: training.steps.unwrap_or(steps),
            batch: settings.batch.unwrap_or(batch),
            rate: training.rate.unwrap_or(rate),
            all_steps: settings.all_steps || self.is_coupled(),
            seed: self.seed,
            device: Default::default(),
        };
        let format = task.source.prompt_format().copied();
        let mut plan = match settings.lm.as_ref().zip(format) {
            Some((lm, format)) => Seq2SeqPlan::fine_tuning(lm, format, fit)?,
            None => {
                let reach = format.map_or(settings.reach, |format| format.reach);
                let reach = reach.unwrap_or(usual_reach(&lengths));
                let progress = context.progress(&task.name);
                Seq2SeqPlan::from_scratch(task, design, reach, fit, &progress)?
            }
        };
        // A recurrent network's positions wait for each other, so a GPU would gain little.
        let work = plan.work()? * usize::from(is_transformer);
        plan.fit.device = training.device.for_work(work, context)?;
        Ok(Plan::Seq2Seq(Box::new(plan)))
    }

    /// Refuses or warns of the settings that only acceptors and controllers have.
    fn check_for_writing(&self, task: &PairTask) -> Result<()> {
        let (training, tape) = (self.training, self.tape);
        let is_for_tape = tape.level == Level::Actions
            || tape.demos.is_some()
            || tape.ask
            || tape.supervision != Supervision::Demonstrations;
        ensure!(
            training.validation_length.is_none() && !is_for_tape,
            "--level, --demos, --ask, --supervision and --validation-length are not for a model \
             that writes in a style"
        );
        ensure!(
            training.recipe != Some(Recipe::Curriculum),
            "a model that writes in a style has only --recipe ordinary"
        );
        self.check_for_pretrained()?;
        let place = "on a model that writes in a style";
        training.warn_of_curriculum(place, self.context);
        (self.context).warn_of_ignored("--centroids", training.centroids.is_some(), place);
        let has_digits = matches!(&task.source, PairSource::Rule(rule) if Rule::has_digits(rule));
        let is_idle = tape.is_given("alpha") && !has_digits;
        (self.context).warn_of_ignored("--alpha", is_idle, "on a task that has no digits");
        Ok(())
    }

    /// Refuses to shape a pretrained model, which has its own architecture.
    pub(crate) fn check_for_pretrained(&self) -> Result<()> {
        let (training, settings) = (self.training, self.seq2seq);
        let sizes = [
            training.hidden,
            training.layers,
            training.window,
            settings.reach,
        ];
        let is_shaped = sizes.iter().any(Option::is_some)
            || training.arch.is_some()
            || settings.positions.is_some()
            || settings.blanks;
        ensure!(
            settings.lm.is_none() || !is_shaped,
            "--lm cannot be used with --arch, --hidden, --layers, --window, --positions, --blanks \
             or --reach"
        );
        Ok(())
    }

    fn design(&self, task: &PairTask) -> Result<Design> {
        let (training, settings) = (self.training, self.seq2seq);
        let arch = training.arch.unwrap_or(Architecture::Transformer);
        let (cell, is_transformer) = (arch.cell(), arch.cell().is_transformer());
        if arch.has_centroids() || !cell.writes_answers() {
            let error = error!("--arch {} writes no answers", arch.name());
            return Err(error.with_help("transformer, lstm, gru and rnn do"));
        }
        ensure!(
            is_transformer || (settings.positions.is_none() && training.window.is_none()),
            "--positions and --window are for --arch transformer"
        );
        ensure!(
            training.delta_steps.is_none() && !training.negative_eigenvalues,
            "--delta-steps and --negative-eigenvalues are for linear recurrences, which write no \
             answers"
        );
        ensure!(
            training.window != Some(0),
            "a window holds at least one position"
        );
        // A position scheme alone must not change what a grammar teaches.
        let has_prefixes = task.source.classifier().is_some();
        let labels = match training.labels {
            None if has_prefixes && settings.examples.style.is_none() => Labels::Prefix,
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
        let usual_layers = if is_transformer && !self.is_coupled() {
            2
        } else {
            1
        };
        let usual_positions = is_transformer.then_some(Positions::Rotary);
        Ok(Design {
            cell,
            hidden: training.hidden.unwrap_or(64),
            layers: training.layers.unwrap_or(usual_layers),
            window: training.window.unwrap_or(0),
            positions: settings.positions.or(usual_positions).unwrap_or_default(),
            blanks: settings.blanks,
            labels,
        })
    }
}

fn usual_reach(lengths: &RangeInclusive<usize>) -> usize {
    (4 * lengths.end()).max(40)
}

/// The task of an acceptor or a controller. Under outcome supervision, a file of pairs is a task on
/// tapes.
pub(crate) fn read_task(
    input: &Input,
    task: &TaskSettings,
    tape: &TapeSettings,
    context: &Context,
) -> Result<Task> {
    if tape.supervision != Supervision::Outcome || input.is_nothing() || !has_pairs(input, tape)? {
        return task.task(input, tape.level, context);
    }
    let name = input.place().file_stem().unwrap_or_default();
    let tutor = Tutor::of_pairs(&name.to_string_lossy(), &*input.pairs(context)?);
    let tutor = tutor.map_err(|error| error.in_file(input.place()))?;
    task.task(&tutor.into(), tape.level, context)
}

fn has_pairs(input: &Input, tape: &TapeSettings) -> Result<bool> {
    let options = ReadOptions::default();
    Ok(match input.identify(tape.level, options)? {
        Identity::Memory(Object::Pairs(_)) => true,
        Identity::Text => match input.contents(options, None) {
            Ok((_, contents)) => !matches!(contents, Contents::Machine(_)),
            // A tutor's file that cannot be read keeps its own error.
            Err(_) => InputFormat::guess(input.place(), "").holds_words(),
        },
        _ => false,
    })
}
