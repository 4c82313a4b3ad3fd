//! The work of one cell, and the files by which it goes on after a kill.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::plan::Work;
use crate::backend::{Device, Member};
use crate::checkpoint::{Checkpoint, Seq2SeqModel, Seq2SeqPlan, Writer};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::evaluate::accuracy::Score;
use crate::evaluate::by_length::{ModelUnderTest, TestPlan};
use crate::format::file;
use crate::job::commands::run::pipeline::RunFiles;
use crate::job::plan::AnyTask;
use crate::monitor::Progress;
use crate::pretrained::Prompted;
use crate::sweep::grid::GridCell;
use crate::sweep::identity;
use crate::sweep::record::{MachineSummary, Record, Stored, TrainingSummary};
use crate::sweep::result::CellStatus;

pub(super) struct PlannedCell {
    pub(super) cell: GridCell,
    pub(super) task: AnyTask,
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
        let mut record = match self.earlier_record(&path, &files)? {
            Some(record) if record.tests.as_ref() == Some(&self.tests) => {
                return Ok((CellStatus::Found, Some(record)));
            }
            Some(record) if files.model.exists() => record,
            _ => {
                let mut record = Record {
                    cell: name.clone(),
                    settings: self.cell.settings.clone(),
                    task_digest: self.digest(),
                    ..self.train(&files, member, &progress)?
                };
                record.complete_from(&files.model)?;
                record.save(&path)?;
                record
            }
        };
        record.scores = self.test(&files.model, &progress, context)?;
        record.tests = Some(self.tests.clone());
        record.save(&path)?;
        Ok((CellStatus::Ran, Some(record)))
    }

    fn digest(&self) -> Option<String> {
        match &self.work {
            Work::Seq2Seq(Seq2SeqPlan::Pairs(plan)) => identity::of_pairs(plan),
            _ => identity::of_task(self.task.task().ok()?),
        }
    }

    /// `None` if there is none, or the task's file has changed since.
    fn earlier_record(&self, path: &Path, files: &RunFiles) -> Result<Option<Record>> {
        let Some(mut record) = Record::load(path)? else {
            return Ok(None);
        };
        let has_changed = match &self.task {
            AnyTask::Task(task) => identity::has_changed(&record, path, task),
            AnyTask::Pairs(_) => record.task_digest != self.digest(),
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
        let summary = |steps, restarts, validation_accuracy, fitted| TrainingSummary {
            steps,
            restarts,
            seconds: started.elapsed().as_secs_f64(),
            validation_accuracy,
            fitted,
            validation_length: None,
            hardened: false,
        };
        let mut record = Record::default();
        match &self.work {
            Work::Prompt(prompting) => record.lengths = prompting.lengths,
            Work::Seq2Seq(plan) => {
                let model = Arc::new(Seq2SeqModel::train(plan, progress)?);
                // A model that was cut short must not pass for the cell's.
                progress.check()?;
                Checkpoint::Seq2Seq(model.clone()).save(&files.model)?;
                let training = &model.record;
                let accuracy = training.validation_accuracy;
                record.lengths = training.lengths;
                record.training = Some(summary(training.steps, 0, accuracy, training.is_fitted()));
            }
            Work::Automaton(pipeline) => {
                let outcome = pipeline.run(self.task.task()?, Some(files), member, progress)?;
                let training = outcome.model.training.expect("it was trained here");
                let accuracy = training.validation_accuracy;
                record.lengths = training.lengths;
                record.training = Some(summary(
                    training.steps,
                    training.restarts,
                    accuracy,
                    accuracy == 1.0,
                ));
                record.machine = Some(MachineSummary {
                    states: outcome.extraction.machine.state_count(),
                    equivalent: outcome.check.is_equivalent(),
                    proof: outcome.proof.proof.verdict().to_owned(),
                });
            }
        }
        Ok(record)
    }

    fn test(&self, model: &Path, progress: &Progress, context: &Context) -> Result<Vec<Score>> {
        let device = match &self.work {
            Work::Prompt(prompting) => {
                let model = Prompted::new(prompting, progress)?;
                let tested = ModelUnderTest::generator(&model, prompting.lengths);
                return tested.scores(&self.tests, progress);
            }
            // A generator has no name by which the model could find it again.
            Work::Seq2Seq(Seq2SeqPlan::Pairs(plan)) => {
                if let Checkpoint::Seq2Seq(trained) = Checkpoint::load(model)?
                    && let Writer::Pairs(model) = trained.writer()
                {
                    let tested =
                        ModelUnderTest::on_pairs(model, plan.fit.lengths, &plan.task, context)?;
                    return tested.scores(&self.tests, progress);
                }
                return Err(Error::new("this is not the cell's model").in_file(model));
            }
            // Data has no ground truth at other lengths, and nor have pairs on tapes with no tutor.
            _ if self.task.task().is_ok_and(|task| task.machine().is_none()) => {
                return Ok(Vec::new());
            }
            Work::Seq2Seq(Seq2SeqPlan::Styled(_, config)) => config.fit.device,
            Work::Automaton(_) => Device::Cpu,
        };
        let checkpoint = Checkpoint::load_on(model, &|| Ok(device))?;
        ModelUnderTest::new(&checkpoint, None, context)?.scores(&self.tests, progress)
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
