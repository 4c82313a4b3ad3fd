use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use rayon::prelude::*;
use serde_json::json;

use super::flags::{
    ExtractFlags, PopulationFlag, ProveFlags, RegexFlags, SeedFlag, TapeFlags, TrainFlags,
};
use super::learn::{held_out_fields, report_held_out};
use super::output::{Output, counted, merged, percent, remark};
use super::progress::{Progress, interrupted};
use super::{compare, extract, prove, train};
use crate::error::{Result, ensure};
use crate::experiment::run::{Check, Files, Outcome, RunConfig, run};

use crate::prove::Proof;
use crate::task::Task;
use crate::task::tape::Level;
use crate::train::as_population;

/// Train a network on each task, extract its machine, check it, prove it and draw it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nerode run tomita\n  nerode run add\n  nerode run --regex '(ab|ba)*' --name swaps --out swaps"
)]
pub(super) struct Run {
    /// Built-in names, grammar files, machine files, or files of words or traces; `tomita` means all seven
    task: Vec<String>,
    /// The folder for machines, pictures and models
    #[arg(long, value_name = "DIR", default_value = "dfa_out")]
    out: PathBuf,
    /// Run this many seeds of each task, from --seed up, as NAME-seedN
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    /// Exit with 1 unless every network is also proved equal to its machine
    #[arg(long)]
    require_proof: bool,
    #[command(flatten)]
    regex: RegexFlags,
    #[command(flatten)]
    train: TrainFlags,
    #[command(flatten)]
    tape: TapeFlags,
    #[command(flatten)]
    extract: ExtractFlags,
    #[command(flatten)]
    prove: ProveFlags,
    #[command(flatten)]
    seed: SeedFlag,
    #[command(flatten)]
    population: PopulationFlag,
}

struct Job<'a> {
    name: String,
    task: &'a Task,
    config: RunConfig,
    files: Files,
}

impl Run {
    pub(super) fn execute(self, output: &mut Output) -> Result<bool> {
        let tasks = self.tasks()?;
        let jobs = self.jobs(&tasks)?;
        let progress = Progress::start()?;
        let execute = |job: &Job, member| {
            let started = Instant::now();
            let outcome = run(
                job.task,
                &job.config,
                &job.files,
                member,
                &progress.line(&job.name),
            )?;
            Ok((outcome, started.elapsed().as_secs_f64()))
        };
        let execute = |job: &Job, member| (!interrupted()).then(|| execute(job, member));
        let results: Vec<Option<Result<_>>> = match self.population.device(&jobs[0].config.train) {
            Some(device) => as_population(&jobs, device, |job, member| execute(job, Some(member)))?,
            None => jobs
                .par_iter()
                .with_max_len(1)
                .map(|job| execute(job, None))
                .collect(),
        };

        let (mut done, mut failures) = (Vec::new(), Vec::new());
        for (job, result) in jobs.iter().zip(results) {
            match result {
                Some(Ok((outcome, seconds))) => done.push((job, outcome, seconds)),
                Some(Err(error)) if !failures.contains(&error) => failures.push(error),
                _ => {}
            }
        }
        if !done.is_empty() {
            self.report(&done, output)?;
        }
        let passes = |outcome: &Outcome| {
            outcome.check.passes() && (outcome.proof.is_proved() || !self.require_proof)
        };
        let passed = done
            .iter()
            .filter(|(_, outcome, _)| passes(outcome))
            .count();
        output.flush()?;
        let last = failures.pop();
        failures.iter().for_each(|error| remark("error", error));
        last.map_or(Ok(passed == jobs.len()), Err)
    }

    fn tasks(&self) -> Result<Vec<Task>> {
        if self.task.is_empty() {
            return Ok(vec![self.regex.task(None, self.tape.level)?]);
        }
        self.task
            .iter()
            .flat_map(|task| Task::expand(task))
            .map(|task| self.regex.task(Some(&task), self.tape.level))
            .collect()
    }

    fn jobs<'a>(&self, tasks: &'a [Task]) -> Result<Vec<Job<'a>>> {
        let (mut jobs, mut taken) = (Vec::new(), HashSet::new());
        for task in tasks {
            let name = task.name();
            ensure!(
                taken.insert(name.to_lowercase()),
                "two tasks are called {name:?}, and would share their files"
            );
            for seed in (0..self.seeds).map(|offset| self.seed.seed.wrapping_add(offset)) {
                let name = if self.seeds == 1 {
                    name.to_owned()
                } else {
                    format!("{name}-seed{seed}")
                };
                let (train, teaching) = self.train.network(task, &self.tape, seed)?;
                let config = RunConfig {
                    train,
                    extract: self.extract.config(seed)?,
                    prove: self.prove.config(seed),
                    teaching,
                };
                jobs.push(Job {
                    files: Files::new(&self.out, &name)?,
                    name,
                    task,
                    config,
                });
            }
        }
        Ok(jobs)
    }

    fn report(&self, done: &[(&Job, Outcome, f64)], output: &mut Output) -> Result<()> {
        let mut rows = Vec::new();
        for (job, outcome, seconds) in done {
            let Outcome {
                training,
                extraction,
                check,
                merging_equivalent,
                proof,
                undrawn,
            } = outcome;
            let alphabet = extraction.machine.alphabet();
            train::warn_if_unvalidated(&job.name, training);
            extract::warn_if_unconverged(&job.name, extraction);
            undrawn
                .iter()
                .for_each(|reason| remark("note", &reason.clone().in_file(&job.files.dot)));
            let own = json!({
                "task": job.task.name(),
                "model": job.files.model.to_string_lossy(),
                "dot": job.files.dot.to_string_lossy(),
                "svg": undrawn.is_none().then(|| job.files.svg.to_string_lossy()),
                "certificate": proof.is_proved().then(|| job.files.certificate.to_string_lossy()),
                "merging_equivalent": merging_equivalent,
            });
            output.json(&merged([
                own,
                match check {
                    Check::Exact(comparison) => compare::fields(comparison),
                    Check::OnData { wrong, held_out } => merged([
                        json!({ "equivalent": null, "wrong_words": wrong }),
                        held_out_fields(*held_out),
                    ]),
                },
                prove::fields(proof, alphabet, "proof_counterexample"),
                extract::fields(extraction),
                train::fields(training, *seconds),
            ]))?;
            rows.push(vec![
                job.name.clone(),
                training.steps.to_string(),
                training.restarts.to_string(),
                format!(
                    "{} to {}",
                    percent(training.validation_accuracy),
                    training.validation_length
                ),
                format!(
                    "{} → {}",
                    extraction.raw_states,
                    extraction.machine.state_count()
                ),
                percent(extraction.fidelity.balanced()),
                match check {
                    Check::Exact(comparison) => {
                        comparison.word.as_ref().map_or("yes".into(), |word| {
                            format!("no: {}", compare::place(comparison, word))
                        })
                    }
                    Check::OnData { wrong: 0, .. } => "unknown; fits the data".into(),
                    Check::OnData { wrong, .. } => {
                        format!("no: wrong on {}", counted(*wrong, "word"))
                    }
                },
                match proof {
                    Proof::Proved(_) => "proved".into(),
                    Proof::Refuted(word) => format!("refuted at length {}", word.len()),
                    Proof::Unknown { sampled_to, .. } => format!("unknown; tested to {sampled_to}"),
                },
            ]);
        }
        output.table(
            &[
                "task",
                "steps",
                "restarts",
                "validation",
                "states",
                "fidelity",
                "machine = truth",
                "network = machine",
            ],
            rows,
        )?;
        for (job, outcome, _) in done {
            if let Check::OnData { held_out, .. } = outcome.check {
                report_held_out(&job.name, held_out, "", output)?;
            }
            if let Some(equivalent) = outcome.merging_equivalent {
                let result = if equivalent { "gives" } else { "does not give" };
                output.text(format_args!(
                    "{}: state merging on the same demonstrations {result} the tutor's machine",
                    job.name
                ))?;
            }
        }
        if done.iter().any(
            |(job, ..)| matches!(job.task, Task::Tutor(tutor) if tutor.rig.level == Level::Actions),
        ) {
            output
                .text("At level actions the tape does the arithmetic; the network only steers.")?;
        }
        let equal = || {
            done.iter()
                .filter(|(_, outcome, _)| outcome.check.is_equivalent() == Some(true))
        };
        let first_tries = equal()
            .filter(|(_, outcome, _)| outcome.training.restarts == 0)
            .count();
        let proved = equal()
            .filter(|(_, outcome, _)| outcome.proof.is_proved())
            .count();
        let total = done
            .iter()
            .filter(|(job, ..)| job.task.machine().is_some())
            .count();
        let (equal, folder) = (equal().count(), self.out.display());
        if total == 0 {
            return output.text(format_args!("\nFiles: {folder}"));
        }
        output.text(format_args!(
            "\nMachines equal to the ground truth: {equal} of {total} ({first_tries} at the first try)\n\
             Networks proved right at every length: {proved} of {total}\n\
             Files: {folder}"
        ))
    }
}
