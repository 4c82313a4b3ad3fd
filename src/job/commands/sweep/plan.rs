//! A cell's keys, read as the settings that other jobs take.

use super::external::ExternalWork;
use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::evaluate::TestPlan;
use crate::job::commands::prompt::PromptSettings;
use crate::job::commands::run::RunSettings;
use crate::job::commands::run::pipeline::Pipeline;
use crate::job::commands::train::{Batches, ExternalArch};
use crate::job::input::Input;
use crate::job::plan::{Plan, Planner, read_task};
use crate::job::settings::{DeviceChoice, Seq2SeqSettings, Settings, TestSettings, settings};
use crate::seq2seq::{Prompting, Seq2SeqPlan};
use crate::sweep::grid::GridCell;
use crate::task::Task;

/// Settings of `run` that are about many runs, and so are not a cell's to set.
const NOT_OF_A_CELL: [&str; 3] = ["out", "seeds", "require-proof"];

/// What a cell's settings ask for.
pub(super) enum Work {
    Network(Task, Box<Pipeline>),
    Seq2Seq(Box<Seq2SeqPlan>),
    Prompt(Prompting),
    External(Box<ExternalWork>),
}

settings! {
    /// The keys of a cell that say what to train.
    #[expect(unreachable_pub, reason = "the macro declares only public groups")]
    pub struct ModelKeys {
        /// For any model.
        run: RunSettings;
        /// For one that writes its answers.
        seq2seq: Seq2SeqSettings;
    }
}

/// A cell whose every setting makes sense by itself.
pub(super) struct CellSettings<'a> {
    cell: &'a GridCell,
    input: Input,
    model: ModelKeys,
    /// If the cell has `shots`, its model is prompted and nothing is trained.
    prompt: Option<PromptSettings>,
    /// The user's own model, if the key `arch` names one.
    external: Option<ExternalArch>,
    pub(super) tests: TestPlan,
}

impl<'a> CellSettings<'a> {
    /// `device` counts where the cell names none. The key `task` may name one of `tasks`, and the
    /// key `arch` one of `archs`.
    pub(super) fn new(
        cell: &'a GridCell,
        tasks: &[Input],
        archs: &[ExternalArch],
        device: DeviceChoice,
    ) -> Result<Self> {
        let mut model = ModelKeys::default();
        let mut prompt = None;
        let mut input = Input::default();
        let mut test = TestSettings::default();
        let is_named = |arch: &&ExternalArch| cell.settings.get("arch") == Some(&arch.name);
        let external = archs.iter().find(is_named).cloned();
        // To set a key to false is to leave it out.
        let keys = cell.settings.iter().filter(|(_, value)| *value != "false");
        for (key, value) in keys {
            let assigned = match key.as_str() {
                "task" => {
                    let given = tasks.iter().find(|task| task.to_string() == *value);
                    input = given.cloned().unwrap_or_else(|| value.as_str().into());
                    Ok(())
                }
                "arch" if external.is_some() => Ok(()),
                "shots" => prompt
                    .insert(PromptSettings::default())
                    .set(key, value)
                    .map(drop),
                _ if NOT_OF_A_CELL.contains(&key.as_str()) => {
                    Err(error!("{key} is no key of a sweep"))
                }
                _ => model.set(key, value).map(drop),
            };
            assigned.map_err(|error| cell.blame(key, error))?;
        }
        for (key, value) in cell.test.iter().filter(|(_, value)| *value != "false") {
            let assigned = test.set(key.trim_start_matches("test-"), value);
            assigned.map_err(|error| cell.blame(key, error))?;
        }

        let training = &mut model.run.training;
        let device = training.device.or(device);
        training.device = device.map_err(|error| cell.blame("device", error))?;
        if let Some(prompt) = &mut prompt {
            let lm = model.seq2seq.lm.clone();
            prompt.lm = Some(lm.ok_or_else(|| cell.blame("shots", Error::new("shots needs lm")))?);
            prompt.length = training.length.clone();
            prompt.examples = model.seq2seq.examples.clone();
            prompt.device = training.device;
            prompt.seed = model.run.seed;
        }
        Ok(Self {
            cell,
            input,
            model,
            prompt,
            external,
            // All seeds of training meet the same test problems.
            tests: test.plan(0),
        })
    }

    /// The outer error is a fault in the file. The inner one says that the settings do not go
    /// together.
    pub(super) fn work(&self, context: &Context) -> Result<Result<Work>> {
        let (cell, run) = (self.cell, &self.model.run);
        let planner = Planner {
            task: &run.task,
            training: &run.training,
            seq2seq: &self.model.seq2seq,
            tape: &run.tape,
            seed: run.seed,
            context,
        };
        (planner.check_for_pretrained()).map_err(|error| cell.blame("lm", error))?;
        let blame = |error| cell.blame("regex", cell.blame("task", error));
        if let Some(arch) = self.external.clone() {
            // A black box is only tested, so no setting of training can fail to suit it.
            let untrained = Default::default();
            let training = if arch.is_trainable {
                planner.training
            } else {
                &untrained
            };
            let planner = Planner {
                training,
                ..planner
            };
            let batches = Batches::planned(planner, &self.input).map_err(blame)?;
            let max_length = run.proof.max_length;
            let work = |batches| ExternalWork {
                arch,
                batches,
                max_length,
            };
            return Ok(batches.map(|batches| Work::External(Box::new(work(batches)))));
        }
        if let Some(prompt) = &self.prompt {
            let task = read_task(&self.input, &run.task, &run.tape, context).map_err(blame)?;
            return Ok(prompt.prompting(&task, context).map(Work::Prompt));
        }
        let plan = planner.plan(&self.input).map_err(blame)?;
        Ok(plan.and_then(|plan| match plan {
            Plan::Seq2Seq(plan) => Ok(Work::Seq2Seq(plan)),
            // A report names a cell by its settings, so no attempt may change them.
            Plan::Network(task, config, supervision) => {
                let pipeline = run.pipeline(config.settled(), supervision, context)?;
                Ok(Work::Network(task, Box::new(pipeline)))
            }
        }))
    }
}
