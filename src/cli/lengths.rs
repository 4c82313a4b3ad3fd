use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::json;

use super::flags::{self, SeedFlag};
use super::output::{Output, percent};
use crate::error::{Result, ensure, error};
use crate::experiment::lengths::{Score, score};
use crate::format::{file, graphviz};
use crate::report::plot::{Curve, accuracy_by_length};
use crate::task::Grammar;
use crate::train::Model;

/// Test networks on balanced words of each length
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  nerode lengths dfa_out/tomita5.safetensors --at 10,100,1000 --out lengths.svg"
)]
pub(super) struct Lengths {
    /// Checkpoints
    #[arg(required = true)]
    model: Vec<PathBuf>,
    /// The lengths to test
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "10,30,100,300,1000", value_parser = flags::length)]
    at: Vec<usize>,
    /// Words at each length
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// The ground truth [default: the task that each model was trained on]
    #[arg(long)]
    task: Option<String>,
    /// A plot to write: .svg or .png
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    seed: SeedFlag,
}

impl Lengths {
    pub(super) fn execute(mut self, output: &mut Output) -> Result<bool> {
        if let Some(path) = &self.out {
            ensure!(
                matches!(&*file::extension(path), "svg" | "png"),
                "a plot is .svg or .png, not {}",
                path.display()
            );
            file::check_writable(path)?;
        }
        self.at.sort_unstable();
        self.at.dedup();
        let task = self.task.as_deref().map(Grammar::find).transpose()?;
        let models = self
            .model
            .iter()
            .map(Model::load)
            .collect::<Result<Vec<_>>>()?;
        let scores: Vec<_> = models
            .par_iter()
            .map(|model| self.scores(model, task.as_ref()))
            .collect();

        let (mut rows, mut curves) = (Vec::new(), Vec::new());
        for (path, scores) in self.model.iter().zip(scores) {
            let mut curve = Curve {
                name: path.display().to_string(),
                points: Vec::new(),
            };
            for (&length, Score { accuracy, by_label }) in
                self.at.iter().zip(scores.map_err(|e| e.in_file(path))?)
            {
                let (members, others) = (by_label.on_label(1), by_label.on_label(0));
                output.json(&json!({
                    "model": curve.name,
                    "length": length,
                    "accuracy": accuracy,
                    "count": self.count,
                    "accuracy_accepted": members,
                    "accuracy_rejected": others,
                }))?;
                let rates =
                    [Some(accuracy), members, others].map(|rate| rate.map_or("-".into(), percent));
                rows.push(
                    [
                        &[
                            curve.name.clone(),
                            length.to_string(),
                            self.count.to_string(),
                        ][..],
                        &rates,
                    ]
                    .concat(),
                );
                curve.points.push((length, accuracy));
            }
            curves.push(curve);
        }
        output.table(
            &[
                "model",
                "length",
                "words",
                "accuracy",
                "in the language",
                "outside it",
            ],
            rows,
        )?;
        if let Some(path) = &self.out {
            let trained_to = models
                .iter()
                .filter_map(|model| Some(model.training.as_ref()?.lengths.1))
                .min();
            let svg = accuracy_by_length(&curves, trained_to)?;
            file::write(
                path,
                if file::extension(path) == "png" {
                    graphviz::png(&svg)?
                } else {
                    svg.into_bytes()
                },
            )?;
        }
        Ok(true)
    }

    fn scores(&self, model: &Model, task: Option<&Grammar>) -> Result<Vec<Score>> {
        let truth = task
            .map(Grammar::machine)
            .or(model.training.as_ref().map(|training| &training.machine));
        let truth = truth.ok_or_else(|| {
            error!("this model does not know its task").with_help("name it with --task")
        })?;
        let score = |&length| {
            score(
                model.network(),
                truth,
                length,
                self.count as usize,
                self.seed.seed,
            )
        };
        self.at.par_iter().map(score).collect()
    }
}
