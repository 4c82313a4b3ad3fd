//! `prompt`: how a pretrained model fares at each length, after a few examples.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::context::Context;
use crate::error::{Result, ensure, error};
use crate::evaluate::accuracy::Score;
use crate::evaluate::{Evaluator, TestPlan};
use crate::job::commands::lengths::{LengthsResult, ModelScores};
use crate::job::input::Input;
use crate::job::settings::{
    DeviceChoice, LONGEST_WORD, StyleSettings, TestSettings, check_ranges, lengths_for, settings,
};
use crate::monitor::{Monitor, Progress};
use crate::pretrained::Prompted;
use crate::report::check_exports;
use crate::seq2seq::Prompting;
use crate::task::Task;
use crate::task::pairs::PairTask;
use crate::task::text::Style;
use crate::tutor::Level;

settings! {
    /// Settings for [`prompt`]. The model, `lm`, must be given.
    pub struct PromptSettings {
        /// A T5 or a Llama: a name on the Hugging Face hub, or a folder.
        lm: Option<String> => value("NAME_OR_DIR");
        /// The examples in the prompt, whose lengths are spread over --length.
        shots: usize = 4 => range(0, 255);
        /// A file to write: a plot as .svg or .png, or the table as .csv. May be repeated.
        out: Vec<PathBuf> => value("FILE");
        /// The digits in the examples' longer operand, both ends included [default: 1..5].
        length: Option<RangeInclusive<usize>> => heading("Task"), range(0, LONGEST_WORD);
        /// The style of the examples.
        examples: StyleSettings;
        /// The lengths to test, and what is asked at each.
        test: TestSettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
        /// auto, cpu, cuda, cuda:N or metal [default: auto].
        device: DeviceChoice => heading("General");
    }
}

impl PromptSettings {
    /// Fails if the settings do not go together.
    pub(super) fn prompting(&self, task: &Task, context: &Context) -> Result<Prompting> {
        let lm = self.lm.clone();
        let lm = lm.ok_or_else(|| error!("name a pretrained model with --lm"))?;
        let style = self.examples.style.unwrap_or(Style::Plain);
        ensure!(
            style != Style::Tutor,
            "a pretrained model writes text, and cannot be prompted in the style tutor"
        );
        let prompt_format = self.examples.prompt_format(task, style)?;
        let lengths = lengths_for(task, &self.length)?.into_inner();
        prompt_format.check_lengths(lengths)?;
        Ok(Prompting {
            lm,
            prompt_format,
            shots: self.shots,
            lengths,
            seed: self.seed,
            device: self.device.for_work(usize::MAX, context)?,
        })
    }
}

/// Shows a pretrained model a few examples of `copy`, `reverse` or `add`, and tests it by length.
pub fn prompt(
    task: impl Into<Input>,
    settings: &PromptSettings,
    monitor: &dyn Monitor,
) -> Result<LengthsResult> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let task = task.into().task(Level::default(), None, &context)?;
    let prompting = settings.prompting(&task, &context)?;
    check_exports(&settings.out, None)?;
    let progress = context.progress(&prompting.lm);
    let tests = settings.test.plan(settings.seed);
    let model = ModelScores {
        scores: prompted_scores(&prompting, &tests, &progress, &context)?,
        trained: Some(prompting.lengths),
        recipe: None,
        model: prompting.lm,
    };
    LengthsResult::saved(vec![model], &settings.out)
}

pub(crate) fn prompted_scores(
    prompting: &Prompting,
    tests: &TestPlan,
    progress: &Progress,
    context: &Context,
) -> Result<Vec<Score>> {
    let model = Prompted::new(prompting, progress)?;
    let task = PairTask::in_style(prompting.prompt_format);
    Evaluator::of_writer(model.as_writer(), prompting.lengths, &task, context)?
        .scores(tests, progress)
}
