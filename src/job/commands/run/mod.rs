//! `run`: for each task, train a network, extract its machine, check it, prove it and draw it.

mod context_free;
mod outcomes;
pub(super) mod pipeline;
mod result;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use rayon::prelude::*;

use crate::backend::{Member, as_population};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::evaluate::wrong_transitions::{Miss, wrong_transitions};
use crate::job::commands::compare::Difference;
use crate::job::commands::extract::ExtractionReport;
use crate::job::commands::prove::{ProofReport, Verdict};
use crate::job::commands::train::TrainingReport;
use crate::job::input::Input;
use crate::job::plan::read_task;
use crate::job::settings::{
    ExtractionSettings, ProofSettings, TapeSettings, TaskSettings, TrainingSettings, check_ranges,
    lengths_for, settings,
};
use crate::machine::Machine;
use crate::monitor::Monitor;
use crate::report::check_drawable;
use crate::task::Task;
use crate::train::TrainConfig;
use crate::tutor::TapeSupervision;
use pipeline::{Check, Outcome, Pipeline, RunFiles};
pub use result::{DataScore, FailedRun, RunPaths, RunResult, Runs, WrongTransition};

settings! {
    /// Settings for [`run`].
    pub struct RunSettings {
        /// The folder for machines, pictures and models.
        out: Option<PathBuf> => value("DIR");
        /// Run this many seeds of each task, from --seed up, as NAME-seedN.
        seeds: u64 = 1 => range(1, 10_000);
        /// Pass only if every network is also proved equal to its machine.
        require_proof: bool;
        /// A regex, in place of a task.
        task: TaskSettings;
        /// The network and its training.
        training: TrainingSettings;
        /// For a task on a tape.
        tape: TapeSettings;
        /// How the machine is extracted.
        extraction: ExtractionSettings;
        /// How far the prover searches.
        proof: ProofSettings;
        /// The same seed gives the same result.
        seed: u64 => heading("General");
    }
}

impl RunSettings {
    pub(super) fn pipeline(
        &self,
        train: TrainConfig,
        supervision: TapeSupervision,
        context: &Context,
    ) -> Result<Pipeline> {
        let has_centroids = train.is_recurrent() && train.architecture.has_centroids();
        Ok(Pipeline {
            extract: self.extraction.config(train.seed, has_centroids, context)?,
            prove: self.proof.config(train.seed),
            train,
            supervision,
        })
    }
}

/// Trains a network on each task, extracts its machine, checks that against the ground truth, and
/// tries to prove the network equal to it. A suite's name, such as `tomita`, stands for its tasks.
///
/// On a context-free task the network is a controller with a stack, and learns from a pushdown
/// automaton that is found from labelled words. Its machine is only tested against the grammar.
///
/// ```
/// use nerode::job::{self, RunSettings, Verdict};
///
/// let result = &job::run(["tomita4"], &RunSettings::default(), &())?.results[0];
/// assert_eq!((result.equivalent, result.proof.verdict), (Some(true), Verdict::Proved));
/// assert_eq!(result.machine.state_count(), 4);
/// # Ok::<(), nerode::Error>(())
/// ```
pub fn run(
    tasks: impl IntoIterator<Item = impl Into<Input>>,
    settings: &RunSettings,
    monitor: &dyn Monitor,
) -> Result<Runs> {
    check_ranges(settings)?;
    let context = Context::new(monitor);
    let mut inputs = Vec::from_iter(tasks.into_iter().flat_map(|task| task.into().expanded()));
    if inputs.is_empty() {
        inputs.push(Input::default());
    }
    let read = |input| read_task(input, &settings.task, &settings.tape, &context);
    let tasks = inputs.iter().map(read).collect::<Result<Vec<_>>>()?;
    let planned = plan(&tasks, settings, &context)?;

    let execute = |run: &PlannedRun, member| {
        context.guarded(|| run.execute(member, settings.require_proof, &context))
    };
    let results = match planned[0].pipeline.train.population_device() {
        Some(device) => as_population(&planned, device, |run, member| execute(run, Some(member)))?,
        None => planned
            .par_iter()
            .with_max_len(1)
            .map(|run| execute(run, None))
            .collect(),
    };
    let mut runs = Runs {
        results: Vec::new(),
        errors: Vec::new(),
        failures: Vec::new(),
    };
    for (place, (run, result)) in planned.iter().zip(results).enumerate() {
        match result {
            Ok(result) => runs.results.push(result),
            Err(error) => {
                if !runs.errors.contains(&error) {
                    runs.errors.push(error.clone());
                }
                runs.failures.push(FailedRun {
                    place,
                    task: run.task.name().to_owned(),
                    seed: run.pipeline.train.seed,
                    error,
                });
            }
        }
    }
    Ok(runs)
}

struct PlannedRun<'a> {
    name: String,
    task: &'a Task,
    /// On a context-free task, the tutor that was learned from its words, and teaches the network.
    learned: Option<Task>,
    pipeline: Pipeline,
    files: Option<RunFiles>,
}

fn plan<'a>(
    tasks: &'a [Task],
    settings: &RunSettings,
    context: &Context,
) -> Result<Vec<PlannedRun<'a>>> {
    let mut planned = Vec::new();
    let mut taken = HashSet::new();
    for task in tasks {
        let name = task.name();
        ensure!(
            taken.insert(name.to_lowercase()) || settings.out.is_none(),
            "two tasks are called {name:?}, and would share their files"
        );
        for offset in 0..settings.seeds {
            let seed = settings.seed.wrapping_add(offset);
            let name = match settings.seeds {
                1 => name.to_owned(),
                _ => format!("{name}-seed{seed}"),
            };
            let supervision = settings.tape.for_task(task)?;
            let mut learned = None;
            if let Some(language) = task.context_free() {
                let lengths = lengths_for(task, &settings.training.length)?;
                let progress = context.progress(&name);
                let tutor = context_free::learned_tutor(language, &lengths, seed, &progress)?;
                learned = Some(Task::Tutor(Box::new(tutor)));
            }
            let taught = learned.as_ref().unwrap_or(task);
            let mut config = (settings.training).config(taught, &supervision, seed, context)?;
            if learned.is_some() {
                // A problem on a tape is never empty.
                config.lengths = *config.lengths.start().max(&1)..=*config.lengths.end().max(&1);
            }
            let pipeline = settings.pipeline(config, supervision, context)?;
            let files = settings
                .out
                .as_ref()
                .map(|folder| RunFiles::new(folder, &name));
            planned.push(PlannedRun {
                name,
                task,
                learned,
                pipeline,
                files: files.transpose()?,
            });
        }
    }
    Ok(planned)
}

impl PlannedRun<'_> {
    fn execute(
        &self,
        member: Option<Member>,
        requires_proof: bool,
        context: &Context,
    ) -> Result<RunResult> {
        let progress = context.progress(&self.name);
        progress.check()?;
        let started = Instant::now();
        let (pipeline, files) = (&self.pipeline, self.files.as_ref());
        let taught = self.learned.as_ref().unwrap_or(self.task);
        let mut trained = pipeline.train(taught, files, member, &progress)?;
        // The ground truth is the grammar, and not the automaton that taught the network.
        if let Some((language, record)) = self
            .task
            .context_free()
            .zip(trained.model.training.as_mut())
        {
            record.grammar = Some(language.stored());
        }
        let mut outcome = pipeline.examine(trained, taught, files, &progress)?;
        if let (Some(language), Task::Tutor(tutor)) = (self.task.context_free(), taught) {
            let (machine, seed) = (&outcome.extraction.machine, pipeline.train.seed);
            outcome.check = context_free::test(machine, tutor, language, seed, &progress)?;
        }
        let misses = match (&outcome.check, self.task.regular()) {
            (Check::Exact(comparison), Some(truth)) if !outcome.check.passes() => {
                let word = comparison.word.as_ref();
                wrong_transitions(outcome.model.network(), truth, word, &progress)?
            }
            _ => Vec::new(),
        };
        let proof = ProofReport::from(outcome.proof.clone()).sharpened(
            outcome.model.network(),
            &outcome.extraction.machine,
            &self.pipeline.prove,
            &progress,
        )?;
        let mut result = self.result(
            outcome,
            proof,
            &misses,
            started.elapsed().as_secs_f64(),
            context,
        );
        result.passed &= match result.proof.verdict {
            Verdict::Proved => true,
            Verdict::Unknown => !requires_proof,
            Verdict::Refuted => false,
        };
        Ok(result)
    }

    fn result(
        &self,
        outcome: Outcome,
        proof: ProofReport,
        misses: &[Miss],
        seconds: f64,
        context: &Context,
    ) -> RunResult {
        let name = &self.name;
        let mut training = TrainingReport::of_network(&outcome.model, name, seconds, context);
        if self.learned.is_some() {
            training.labels = Some(context_free::LABELS);
        }
        let extraction =
            ExtractionReport::new(&outcome.extraction, &outcome.fidelity, name, context);
        let machine = outcome.extraction.machine;
        let alphabet = machine.alphabet();
        let equivalent = outcome.check.is_equivalent();
        let passed = outcome.check.passes();
        let (comparison, data) = match outcome.check {
            Check::Exact(comparison) => (Some(comparison), None),
            Check::OnData {
                wrong: wrong_words,
                held_out,
            } => {
                held_out.warn(name, context);
                (
                    None,
                    Some(DataScore {
                        wrong_words,
                        held_out,
                    }),
                )
            }
        };
        let wrong_transitions = misses.iter().map(|wrong| WrongTransition {
            after: alphabet.spell(&wrong.after),
            input: alphabet.name(wrong.input).to_owned(),
            word: alphabet.spell(&wrong.word),
        });
        RunResult {
            task: self.task.name().to_owned(),
            name: name.clone(),
            files: self.paths(&machine, &proof, context),
            merging_equivalent: outcome.merging_equivalent,
            wrong_transitions: wrong_transitions.collect(),
            equivalent,
            difference: comparison.as_deref().map(Difference::of),
            data,
            proof_counterexample: proof.word.as_ref().map(|word| alphabet.spell(word)),
            proof,
            extraction,
            training,
            passed,
            comparison,
            model: outcome.model,
            machine,
        }
    }

    fn paths(&self, machine: &Machine, proof: &ProofReport, context: &Context) -> RunPaths {
        let Some(files) = &self.files else {
            return RunPaths::default();
        };
        let drawn =
            check_drawable(machine).map_err(|reason| context.note(reason.in_file(&files.dot)));
        RunPaths {
            model: Some(files.model.clone()),
            dot: Some(files.dot.clone()),
            svg: drawn.is_ok().then(|| files.svg.clone()),
            certificate: proof
                .certificate
                .is_some()
                .then(|| files.certificate.clone()),
        }
    }
}
