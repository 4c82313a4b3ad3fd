use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::json;

use super::flags::{self, AlphaFlag, SeedFlag};
use super::output::{Output, percent};
use crate::error::{Result, ensure, error};
use crate::experiment::lengths::{Score, Test, score};
use crate::format::{file, graphviz};
use crate::report::plot::{Curve, accuracy_by_length};
use crate::task::Task;
use crate::task::tape::Rig;
use crate::train::Model;

/// Test networks at each length: on balanced words, or on problems in closed loop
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
    /// Inputs at each length
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    count: u32,
    /// The ground truth [default: the task that each model was trained on]
    #[arg(long)]
    task: Option<String>,
    /// A plot to write: .svg or .png
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    alpha: AlphaFlag,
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

        let models = self
            .model
            .iter()
            .map(Model::load)
            .collect::<Result<Vec<_>>>()?;
        let scores: Vec<_> = models.par_iter().map(|model| self.scores(model)).collect();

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
        let header = [
            "model",
            "length",
            "inputs",
            "accuracy",
            "in the language",
            "outside it",
        ];
        let columns = if models
            .iter()
            .all(|model| model.network().protocol().is_some())
        {
            4
        } else {
            header.len()
        };
        rows.iter_mut().for_each(|row| row.truncate(columns));
        output.table(&header[..columns], rows)?;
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

    fn scores(&self, model: &Model) -> Result<Vec<Score>> {
        let network = model.network();
        let task = match (&self.task, &model.training) {
            (Some(name), _) => {
                let rig = Rig::of(network.alphabet(), network.outputs());
                Task::find(name, rig.map(|rig| rig.level).unwrap_or_default())?
            }
            (None, Some(training)) => Task::new(&training.task, &training.machine)?,
            (None, None) => {
                return Err(
                    error!("this model does not know its task").with_help("name it with --task")
                );
            }
        };
        let test = |&length| Test {
            length,
            count: self.count as usize,
            alpha: self.alpha.alpha,
            seed: self.seed.seed,
        };
        self.at
            .par_iter()
            .map(|length| score(network, &task, &test(length)))
            .collect()
    }
}
