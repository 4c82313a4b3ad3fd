use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use super::flags::{RegexFlags, SeedFlag, TapeFlags, TrainFlags};
use super::output::{Output, counted, merged, percent, remark};
use super::progress::{Progress, interrupted};
use crate::error::{Result, error};
use crate::format::file;
use crate::train::{Course, Training};

/// Train a network and save it; Ctrl-C keeps the best so far
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nerode train tomita4 --arch gru --out tomita4.safetensors")]
pub(super) struct Train {
    /// A built-in name, a grammar file or a machine file
    task: Option<String>,
    /// The checkpoint to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    regex: RegexFlags,
    #[command(flatten)]
    train: TrainFlags,
    #[command(flatten)]
    tape: TapeFlags,
    #[command(flatten)]
    seed: SeedFlag,
}

impl Train {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let task = self.regex.task(self.task.as_deref(), self.tape.level)?;
        let (config, teaching) = (
            self.train.config(&task, self.seed.seed)?,
            self.tape.teaching(&task)?,
        );
        let progress = Progress::start()?;
        file::check_writable(&self.out)?;
        let started = Instant::now();
        let model = Course::new(&task, &config, &teaching)?
            .train(&progress.line(task.name()), &mut |_| Ok(true))?;
        let seconds = started.elapsed().as_secs_f64();
        model.save(&self.out)?;

        let training = model.training.as_ref().expect("it was trained here");
        if interrupted() {
            remark(
                "note",
                &error!("interrupted; the best network so far is kept"),
            );
        } else {
            warn_if_unvalidated(task.name(), training);
        }
        let architecture = model.network().shape().architecture();
        let own = json!({ "task": task.name(), "model": self.out.to_string_lossy(), "arch": architecture });
        output.result(
            || merged([own, fields(training, seconds)]),
            format_args!(
                "{}: {architecture}, {} and {} in {seconds:.1} s; right on {} of validation examples up to length {}",
                self.out.display(),
                counted(training.steps, "step"),
                counted(training.restarts, "restart"),
                percent(training.validation_accuracy),
                training.validation_length
            ),
        )?;
        Ok(model.is_validated() && !interrupted())
    }
}

pub(super) fn fields(training: &Training, seconds: f64) -> Value {
    json!({
        "seed": training.seed,
        "steps": training.steps,
        "restarts": training.restarts,
        "validation_accuracy": training.validation_accuracy,
        "validation_length": training.validation_length,
        "seconds": seconds,
    })
}

pub(super) fn warn_if_unvalidated(name: &str, training: &Training) {
    if training.validation_accuracy < 1.0 {
        let warning = error!(
            "{name}: the best network is right on only {} of validation examples",
            percent(training.validation_accuracy)
        );
        remark(
            "warning",
            &warning.with_help(
                "a language with many states needs more --centroids, --hidden, --length or --steps",
            ),
        );
    }
}
