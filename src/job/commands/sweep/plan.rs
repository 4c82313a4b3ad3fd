//! A cell's keys, read as the settings that other jobs take.

use crate::checkpoint::Seq2SeqPlan;
use crate::context::Context;
use crate::error::{Error, Result, error};
use crate::evaluate::by_length::TestPlan;
use crate::job::commands::prompt::PromptSettings;
use crate::job::commands::run::RunSettings;
use crate::job::commands::run::pipeline::Pipeline;
use crate::job::input::Input;
use crate::job::plan::AnyTask;
use crate::job::settings::{DeviceChoice, Plan, Settings, TestSettings};
use crate::pretrained::Prompting;
use crate::sweep::grid::GridCell;

/// Settings of `run` that are about many runs, and so are not a cell's to set.
const NOT_OF_A_CELL: [&str; 4] = ["out", "seeds", "require-proof", "population"];

/// What a cell's settings ask for.
pub(super) enum Work {
    Automaton(Pipeline),
    Seq2Seq(Seq2SeqPlan),
    Prompt(Prompting),
}

/// A cell whose every setting makes sense by itself.
pub(super) struct CellSettings {
    run: RunSettings,
    /// If the cell has `shots`, its model is prompted and nothing is trained.
    prompt: Option<PromptSettings>,
    pub(super) task: AnyTask,
    pub(super) tests: TestPlan,
}

impl CellSettings {
    /// `device` counts where the cell names none. The key `task` may name one of `tasks`.
    pub(crate) fn new(
        cell: &GridCell,
        tasks: &[Input],
        device: DeviceChoice,
        context: &Context,
    ) -> Result<Self> {
        let mut run = RunSettings::default();
        let mut prompt = None;
        let mut input = Input::default();
        let mut test = TestSettings::default();
        // To set a key to false is to leave it out.
        let keys = cell.settings.iter().filter(|(_, value)| *value != "false");
        for (key, value) in keys {
            let assigned = match key.as_str() {
                "task" => {
                    let given = tasks.iter().find(|task| task.to_string() == *value);
                    input = given.cloned().unwrap_or_else(|| value.as_str().into());
                    Ok(())
                }
                "shots" => prompt
                    .insert(PromptSettings::default())
                    .set(key, value)
                    .map(drop),
                _ if NOT_OF_A_CELL.contains(&key.as_str()) => {
                    Err(error!("{key} is no key of a sweep"))
                }
                _ => run.set(key, value).map(drop),
            };
            assigned.map_err(|error| cell.blame(key, error))?;
        }
        for (key, value) in cell.test.iter().filter(|(_, value)| *value != "false") {
            let assigned = test.set(key.trim_start_matches("test-"), value);
            assigned.map_err(|error| cell.blame(key, error))?;
        }

        let training = &mut run.training;
        let device = training.device.or(device);
        training.device = device.map_err(|error| cell.blame("device", error))?;
        training
            .check_for_pretrained()
            .map_err(|error| cell.blame("lm", error))?;
        if let Some(prompt) = &mut prompt {
            let lm = training.lm.clone();
            prompt.lm = Some(lm.ok_or_else(|| cell.blame("shots", Error::new("shots needs lm")))?);
            prompt.examples = training.examples.clone();
            prompt.device = training.device;
            prompt.seed = run.seed;
        }
        let task = AnyTask::new(&input, &run.task, &run.training, &run.tape, context);
        Ok(Self {
            task: task.map_err(|error| cell.blame("regex", cell.blame("task", error)))?,
            // All seeds of training meet the same test problems.
            tests: test.plan(0),
            run,
            prompt,
        })
    }

    /// Fails if the settings do not go together.
    pub(super) fn work(&self, context: &Context) -> Result<Work> {
        if let Some(prompt) = &self.prompt {
            return prompt
                .prompting(self.task.task()?, context)
                .map(Work::Prompt);
        }
        let run = &self.run;
        Ok(
            match self
                .task
                .plan(&run.training, &run.tape, run.seed, context)?
            {
                Plan::Seq2Seq(plan) => Work::Seq2Seq(plan),
                // A report names a cell by its settings, so no attempt may change them.
                Plan::Network(config, supervision) => {
                    Work::Automaton(run.pipeline(config.settled(), supervision, context)?)
                }
            },
        )
    }
}
