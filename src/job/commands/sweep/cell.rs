//! The work of one cell, and the files by which it goes on after a kill.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::plan::Work;
use crate::backend::Member;
use crate::checkpoint::{Checkpoint, Seq2SeqModel};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::evaluate::accuracy::Score;
use crate::evaluate::{Evaluator, TestPlan, refute_network};
use crate::format::file;
use crate::job::commands::prompt::prompted_scores;
use crate::job::commands::run::pipeline::RunFiles;
use crate::monitor::Progress;
use crate::sweep::grid::GridCell;
use crate::sweep::identity;
use crate::sweep::record::{MachineSummary, Record, Stored, TrainingSummary};
use crate::sweep::result::CellStatus;
use crate::train::Recipe;

pub(super) struct PlannedCell {
    pub(super) cell: GridCell,
    pub(super) work: Work,
    pub(super) tests: TestPlan,
}

impl PlannedCell {
    /// Does whatever part of it is not yet in `folder`. A busy cell has no record.
    pub(super) fn complete(
        &self,
        folder: &Path,
        member: Option<Member>,
        context: &Context,
    ) -> Result<(CellStatus, Option<Record>)> {
        let name = &self.cell.name;
        let progress = context.progress(name);
        progress.check()?;
        let Some(_lock) = lock(folder, name)? else {
            return Ok((CellStatus::Busy, None));
        };
        let files = RunFiles::new(folder, name)?;
        let path = folder.join(format!("{name}.json"));
        let is_tested = |record: &Record| {
            record.tests.as_ref() == Some(&self.tests)
                && !(record.has_old_scores() && files.model.exists())
        };
        let mut record = match self.earlier_record(&path, &files)? {
            Some(record) if is_tested(&record) => {
                return Ok((CellStatus::Found, Some(record)));
            }
            Some(record) if files.model.exists() => record,
            _ => {
                let record = Record {
                    cell: name.clone(),
                    settings: self.cell.settings.clone(),
                    task_digest: self.digest(),
                    ..self.train(&files, member, &progress)?
                };
                record.save(&path)?;
                record
            }
        };
        if !is_tested(&record) {
            record.scores = self.test(&files.model, &progress, context)?;
            record.tests = Some(self.tests.clone());
            record.save(&path)?;
        }
        Ok((CellStatus::Ran, Some(record)))
    }

    fn digest(&self) -> Option<String> {
        match &self.work {
            Work::Network(task, _) => identity::of_task(task),
            Work::Seq2Seq(plan) => identity::of_pairs(plan),
            Work::External(work) => identity::of_task(&work.batches.task),
            Work::Prompt(_) => None,
        }
    }

    /// `None` if there is none, or the task's file has changed since.
    fn earlier_record(&self, path: &Path, files: &RunFiles) -> Result<Option<Record>> {
        let Some(mut record) = Record::load(path)? else {
            return Ok(None);
        };
        let has_changed = match &self.work {
            Work::Network(task, _) => identity::has_changed(&record, path, task),
            // Nothing shows that the user's code is the same as it was.
            Work::External(_) => true,
            _ => (self.digest()).is_some_and(|digest| record.task_digest != Some(digest)),
        };
        if has_changed {
            // A kill must not leave the old record beside the new model.
            file::remove_stale(path)?;
            return Ok(None);
        }
        record.complete_from(&files.model)?;
        Ok(Some(record))
    }

    fn train(
        &self,
        files: &RunFiles,
        member: Option<Member>,
        progress: &Progress,
    ) -> Result<Record> {
        let started = Instant::now();
        let mut record = Record::default();
        match &self.work {
            Work::External(work) => return work.run(&self.tests, progress),
            Work::Prompt(prompting) => record.lengths = prompting.lengths,
            Work::Seq2Seq(plan) => {
                let model = Arc::new(Seq2SeqModel::train(plan, progress)?);
                // A model that was cut short must not pass for the cell's.
                progress.check()?;
                Checkpoint::Seq2Seq(model.clone()).save(&files.model)?;
                let training = &model.record;
                record.lengths = training.lengths;
                record.recipe = Some(Recipe::Ordinary);
                record.training = Some(TrainingSummary {
                    steps: training.steps,
                    validation_accuracy: training.validation_accuracy,
                    fitted: training.is_fitted(),
                    ..TrainingSummary::default()
                });
            }
            Work::Network(task, pipeline) => {
                let trained = pipeline.train(task, Some(files), member, progress)?;
                record.describe(&trained.model, progress)?;
                // Tests show where a network that has not fitted fails, and its machine would add
                // nothing. A task with no ground truth has no tests.
                let is_unfitted = record.is_fitted() == Some(false);
                if let Some(language) = task.context_free() {
                    files.write_alone(&trained.model)?;
                    if !is_unfitted {
                        let (network, config) = (trained.model.network(), &pipeline.prove);
                        let found = refute_network(
                            network,
                            language,
                            config.max_length,
                            config.seed,
                            progress,
                        )?;
                        record.refuted_at = found.failure.map(|(word, _)| word.len());
                    }
                } else if is_unfitted && task.machine().is_some() {
                    files.write_alone(&trained.model)?;
                } else {
                    let outcome = pipeline.examine(trained, task, Some(files), progress)?;
                    record.refuted_at = pipeline.failure(&outcome, task, progress)?;
                    record.machine = Some(MachineSummary {
                        states: outcome.extraction.machine.state_count(),
                        equivalent: outcome.check.is_equivalent(),
                        proof: outcome.proof.proof.verdict().to_owned(),
                    });
                }
            }
        }
        if let Some(training) = &mut record.training {
            training.seconds = started.elapsed().as_secs_f64();
        }
        Ok(record)
    }

    fn test(&self, path: &Path, progress: &Progress, context: &Context) -> Result<Vec<Score>> {
        match &self.work {
            Work::External(_) => unreachable!("it is tested as it is trained"),
            Work::Prompt(prompting) => prompted_scores(prompting, &self.tests, progress, context),
            Work::Seq2Seq(plan) => {
                let checkpoint = Checkpoint::load_on(path, &|| Ok(plan.fit.device))?;
                let Checkpoint::Seq2Seq(model) = checkpoint else {
                    return Err(Error::new("this is not the cell's model").in_file(path));
                };
                let (writer, lengths) = (model.as_writer(), plan.fit.lengths);
                let evaluator = Evaluator::of_writer(writer, lengths, &plan.task, context)?;
                evaluator.scores(&self.tests, progress)
            }
            // Data has no ground truth at other lengths, and nor have pairs on tapes with no tutor.
            Work::Network(task, _) if task.machine().is_none() && task.context_free().is_none() => {
                Ok(Vec::new())
            }
            Work::Network(..) => {
                let model = Checkpoint::load(path)?.into_model()?;
                Evaluator::of_network(&model, None)?.scores(&self.tests, progress)
            }
        }
    }
}

/// `None` if another process holds the cell. The system frees the lock however its holder ends.
fn lock(folder: &Path, name: &str) -> Result<Option<File>> {
    let locks = folder.join(".locks");
    let file = std::fs::create_dir_all(&locks).and_then(|()| File::create(locks.join(name)));
    let file = file.map_err(|cause| Error::io("cannot write in it", &cause).in_file(folder))?;
    // Some clusters' file systems have no locks. Shards do not need them.
    Ok((!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(file))
}
