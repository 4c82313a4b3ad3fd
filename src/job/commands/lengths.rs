//! `lengths`: how models fare at each length.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::checkpoint::Checkpoint;
use crate::context::Context;
use crate::error::{Error, Result, ensure, error};
use crate::evaluate::accuracy::{Score, curves};
use crate::evaluate::by_length::{ModelUnderTest, black_box_scores};
use crate::format::{csv_text, file, graphviz};
use crate::job::black_box::asking::BlackBoxSettings;
use crate::job::commands::train::warn_if_unfitted;
use crate::job::input::Input;
use crate::job::settings::{DeviceChoice, TestSettings, check_ranges, settings};
use crate::machine::Machine;
use crate::monitor::{Monitor, Progress};
use crate::oracle::BlackBox;
use crate::report::plot::accuracy_by_length;
use crate::tutor::Level;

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
        let models = self.models.iter();
        let trained = models.clone().filter_map(|model| model.trained);
        let curves = models.flat_map(|model| curves(&model.model, &model.scores));
        accuracy_by_length(&Vec::from_iter(curves), trained, None)
    }

    pub(crate) fn rows(&self) -> Vec<Value> {
        #[derive(Serialize)]
        struct Row<'a> {
            model: &'a str,
            #[serde(flatten)]
            score: &'a Score,
        }

        let mut rows = Vec::new();
        for ModelScores { model, scores, .. } in &self.models {
            rows.extend(scores.iter().map(|score| json!(Row { model, score })));
        }
        rows
    }

    /// Fails now if [`Self::write`] could not, after the work is done.
    pub(super) fn check(paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            ensure!(
                matches!(&*file::extension(path), "svg" | "png" | "csv"),
                "a plot is .svg or .png and a table .csv, not {}",
                path.display()
            );
            file::check_writable(path)?;
        }
        Ok(())
    }

    pub(super) fn write(&self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            match &*file::extension(path) {
                "csv" => file::write(path, csv_text::write(&self.rows())?)?,
                "png" => file::write(path, graphviz::png(&self.svg()?)?)?,
                _ => file::write(path, self.svg()?)?,
            }
        }
        Ok(())
    }
}

impl Serialize for LengthsResult {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.rows().serialize(to)
    }
}

/// Tests models at each length: on balanced words, in closed loop, or by free generation. With
/// the setting `exec` and no model, it tests a program.
pub fn lengths(
    models: impl IntoIterator<Item = impl Into<Input>>,
    settings: &LengthsSettings,
    monitor: &dyn Monitor,
) -> Result<LengthsResult> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let inputs: Vec<Input> = models.into_iter().map(Into::into).collect();
    if let Some(command) = &settings.black_box.exec {
        ensure!(
            inputs.iter().all(Input::is_nothing),
            "give models or --exec, not both"
        );
        let truth = settings.black_box_truth(&context)?;
        let progress = context.progress("program");
        let test =
            |model: &mut dyn BlackBox| settings.test_black_box("program", model, &truth, &progress);
        return settings
            .black_box
            .with_program(command, &truth, &progress, &context, test);
    }
    settings.black_box.warn_if_given(&context);
    let mut loaded = Vec::new();
    for input in inputs {
        let checkpoint = settings.device.load(&input, &context)?;
        if let Checkpoint::Seq2Seq(model) = &checkpoint {
            warn_if_unfitted(&input.to_string(), &model.record, &context);
        }
        loaded.push((input, checkpoint));
    }
    ensure!(!loaded.is_empty(), "name a model to test");
    let mut tested = Vec::new();
    for (input, checkpoint) in &loaded {
        let model = ModelUnderTest::new(checkpoint, settings.task.as_ref(), &context);
        tested.push((input, model.map_err(|error| error.in_file(input.place()))?));
    }
    LengthsResult::check(&settings.out)?;

    let plan = settings.test.plan(settings.seed);
    let score = |(input, model): &(&Input, ModelUnderTest)| {
        let scores = model.scores(&plan, &context.progress(input));
        Ok(ModelScores {
            model: input.to_string(),
            trained: model.trained,
            scores: scores.map_err(|error: Error| error.in_file(input.place()))?,
        })
    };
    let models: Vec<_> = tested
        .par_iter()
        .with_max_len(1)
        .map(score)
        .collect::<Result<_>>()?;

    let mut scores = models.iter().flat_map(|model| &model.scores);
    let has_digits = scores.any(|score| score.alpha.is_some());
    let is_given = plan.alpha != TestSettings::default().plan(0).alpha;
    context.warn_of_ignored(
        "--alpha",
        is_given && !has_digits,
        "on a task that has no digits",
    );
    let result = LengthsResult { models };
    result.write(&settings.out)?;
    Ok(result)
}

impl LengthsSettings {
    /// Also checks the settings, so that no error waits for the work.
    pub(crate) fn black_box_truth(&self, context: &Context) -> Result<Machine> {
        check_ranges(self)?;
        self.device.require_cpu(context)?;
        let Some(task) = &self.task else {
            let error = error!("a black box does not know its task");
            return Err(error.with_help("name it with --task"));
        };
        let task = task.task(Level::default(), None, context)?;
        let Some(truth) = task.regular() else {
            return Err(error!(
                "a black box is tested against a machine, and {} is a tape or a file of words",
                task.name()
            ));
        };
        LengthsResult::check(&self.out)?;
        let is_given = !self.test.alpha.is_empty();
        context.warn_of_ignored("--alpha", is_given, "on a task that has no digits");
        Ok(match self.black_box.exec {
            Some(_) => truth.clone().silent_where_missing(),
            None => truth.clone(),
        })
    }

    pub(crate) fn test_black_box(
        &self,
        name: &str,
        model: &mut dyn BlackBox,
        truth: &Machine,
        progress: &Progress,
    ) -> Result<LengthsResult> {
        let plan = self.test.plan(self.seed);
        let models = vec![ModelScores {
            model: name.to_owned(),
            trained: None,
            scores: black_box_scores(model, truth, self.black_box.longest, &plan, progress)?,
        }];
        let result = LengthsResult { models };
        result.write(&self.out)?;
        Ok(result)
    }
}
