use std::path::PathBuf;

use super::flags::{DeviceFlag, SeedFlag, TestFlags};
use super::output::Output;
use super::scores::{ScoreFiles, Scored};
use super::train::warn_if_unfitted;
use crate::error::Result;
use crate::experiment::lengths::Examinee;
use crate::train::Checkpoint;

/// Test models at each length: on balanced words, in closed loop, or by free generation
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  nerode lengths dfa_out/tomita5.safetensors --at 10,100,1000 --out lengths.svg"
)]
pub(super) struct Lengths {
    /// Checkpoints
    #[arg(required = true)]
    model: Vec<PathBuf>,
    /// The ground truth [default: the task that each model was trained on]
    #[arg(long)]
    task: Option<String>,
    #[command(flatten)]
    files: ScoreFiles,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Lengths {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        self.files.check()?;
        let tests = self.test.tests(self.seed.seed)?;
        let checkpoints = self
            .model
            .iter()
            .map(|path| self.device.load(path))
            .collect::<Result<Vec<_>>>()?;
        let mut models = Vec::new();
        for (path, checkpoint) in self.model.iter().zip(&checkpoints) {
            let model = path.display().to_string();
            if let Checkpoint::Solver(solver) = checkpoint {
                warn_if_unfitted(&model, &solver.fit);
            }
            let examinee = Examinee::new(checkpoint, self.task.as_deref())
                .map_err(|error| error.in_file(path))?;
            let scores = examinee
                .scores(&tests)
                .map_err(|error| error.in_file(path))?;
            models.push(Scored {
                model,
                trained: examinee.trained,
                scores,
            });
        }
        self.files.report(&models, output).map(|()| true)
    }
}
