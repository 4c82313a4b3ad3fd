//! Whether a cell's results are about the task that its settings name today.

use std::path::Path;

use super::record::Record;
use crate::checkpoint::Checkpoint;
use crate::format::json::Embedded;
use crate::machine::{BreadthFirst, Kind, Machine};
use crate::random::fingerprint;
use crate::sample::Sample;
use crate::seq2seq::Seq2SeqPlan;
use crate::task::Task;
use crate::task::pairs::{PairSource, Rule};

/// How the digest of a set of pairs begins.
const OF_PAIRS: &str = "pairs-";

/// A digest of the task's ground truth. It is the same for two tasks with one behaviour or one set
/// of rows, however their files are written.
pub(crate) fn of_task(task: &Task) -> Option<String> {
    match task {
        Task::ContextFree(language) => Some(of_lines(language.declaration())),
        Task::Data(data) => Some(of_sample(&data.sample)),
        Task::Tutor(tutor) if tutor.tapes().is_some() || !tutor.pairs.is_empty() => {
            let machine = of_machine(&tutor.machine);
            Some(of_lines(tutor.declaration().chain([machine])))
        }
        _ => task.machine().map(of_machine),
    }
}

/// A digest of what a model learns to write. Where there is a ground truth, it is [`of_task`].
pub(crate) fn of_pairs(plan: &Seq2SeqPlan) -> Option<String> {
    match &plan.task.source {
        PairSource::Rule(Rule::Machine(machine)) => Some(of_machine(machine)),
        PairSource::Rule(Rule::ContextFree(language)) => Some(of_lines(language.declaration())),
        PairSource::Rule(Rule::Tutor(tutor)) => of_task(&Task::Tutor(tutor.clone())),
        _ => plan.digest.map(|digest| format!("{OF_PAIRS}{digest:016x}")),
    }
}

fn of_lines(lines: impl IntoIterator<Item = String>) -> String {
    let bytes = lines
        .into_iter()
        .flat_map(|line| line.into_bytes().into_iter().chain([0]));
    format!("{:016x}", fingerprint(bytes))
}

fn of_sample(sample: &Sample) -> String {
    of_lines(sample.rows.iter().flat_map(|row| {
        [
            sample.inputs.spell(&row.word),
            sample.outputs.spell(&Vec::from_iter(row.outputs())),
        ]
    }))
}

/// A digest of the minimal machine, with its symbols sorted and its states numbered breadth-first.
fn of_machine(machine: &Machine) -> String {
    let machine = machine.minimised();
    let mut inputs = Vec::from_iter(machine.alphabet().symbols());
    inputs.sort_by_key(|&input| machine.alphabet().name(input));
    let mut lines = Vec::new();
    if machine.kind() != Kind::Mealy {
        lines.push(machine.answer(&[]));
    }
    let mut search = BreadthFirst::new(machine.start());
    while let Some(state) = search.pop() {
        for &input in &inputs {
            let number = search.number(machine.next(state, input));
            let output = machine.outputs().name(machine.step_output(state, input));
            lines.push(format!(
                "{}\t{output}\t{number}",
                machine.alphabet().name(input)
            ));
        }
    }
    of_lines(lines)
}

/// The digest of the ground truth in the checkpoint beside the record at `path`.
fn of_checkpoint(path: &Path) -> Option<String> {
    let model = Checkpoint::load(path.with_extension("safetensors"))
        .and_then(Checkpoint::into_model)
        .ok()?;
    let Embedded(machine) = model.training.as_ref()?.machine.as_ref()?;
    Some(of_machine(machine))
}

/// Whether the task's file is newer than the record at `path`, and the record's machine does not
/// fit the `sample` that it now holds.
fn has_new_rows(record: &Record, path: &Path, sample: &Sample) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let task_file = record.settings.get("task").map(Path::new);
    task_file.and_then(modified) > modified(path)
        && Machine::load(path.with_extension("dot"))
            .and_then(|machine| sample.verdicts(&machine))
            .is_ok_and(|verdicts| verdicts.contains(&false))
}

/// Whether `task` is no longer the one that `record`, stored at `path`, was made for.
pub(crate) fn has_changed(record: &Record, path: &Path, task: &Task) -> bool {
    match (&record.task_digest, task) {
        // A model that learned from a task file's pairs owes nothing to its tutor.
        (Some(digest), Task::Tutor(_)) if digest.starts_with(OF_PAIRS) => false,
        (Some(digest), _) => of_task(task).as_ref() != Some(digest),
        // A record without a digest is judged by the files beside it.
        _ if record.machine.is_none() => false,
        (None, Task::Data(data)) => has_new_rows(record, path, &data.sample),
        (None, _) => of_checkpoint(path).is_some_and(|digest| of_task(task) != Some(digest)),
    }
}
