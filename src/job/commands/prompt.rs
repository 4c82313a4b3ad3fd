//! `prompt`: how a pretrained model fares at each length, after a few examples.

use std::path::PathBuf;

use crate::context::Context;
use crate::error::{Result, error};
use crate::evaluate::by_length::ModelUnderTest;
use crate::job::commands::lengths::{LengthsResult, ModelScores};
use crate::job::input::Input;
use crate::job::settings::{DeviceChoice, StyleSettings, TestSettings, check_ranges, settings};
use crate::monitor::Monitor;
use crate::pretrained::{Prompted, Prompting};
use crate::task::Task;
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
        /// The lengths and the style of the examples.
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
        let prompt_format = self.examples.prompt_format(task, Some(Style::Plain))?;
        let prompt_format = prompt_format.ok_or_else(|| {
            error!("a pretrained model writes text, and cannot be prompted in the style tutor")
        })?;
        let lengths = self.examples.lengths(task)?.into_inner();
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
    LengthsResult::check(&settings.out)?;
    let progress = context.progress(&prompting.lm);
    let model = Prompted::new(&prompting, &progress)?;
    let plan = settings.test.plan(settings.seed);
    let scores = ModelUnderTest::generator(&model, prompting.lengths).scores(&plan, &progress)?;
    let result = LengthsResult {
        models: vec![ModelScores {
            model: prompting.lm,
            trained: Some(prompting.lengths),
            scores,
        }],
    };
    result.write(&settings.out)?;
    Ok(result)
}
