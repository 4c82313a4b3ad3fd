//! One table of a grid's architectures by its tasks, with what is proved or refuted of each.

use std::collections::BTreeSet;

use super::groups::{Group, Spread, by_task, model_keys};
use super::tables::{self, MAJORITY, MAJORITY_NOTE};
use crate::report::page::{Table, TableEntry, TableRow};

const NOTE: &str = "Each figure is the share of whole answers that are right at the column's \
                    length, as a mean over seeds.";
const VERDICTS: &str = "Proved: the network is right at every length. Fails: it is known to be \
                        wrong on a word of that length, found by a test or by the prover. Of any \
                        other seed, neither is known.";

/// `None` unless the grid has several tasks and several kinds of model.
pub(crate) fn table(groups: &[Group]) -> Option<Table> {
    let tasks = Vec::from_iter(by_task(groups));
    let keys = model_keys(groups);
    if tasks.len() < 2 || keys.is_empty() {
        return None;
    }
    let name = |group: &Group| group.unmarked_name(|key| keys.contains(key));
    let mut models: Vec<&Group> = Vec::new();
    for group in groups {
        if !models.iter().any(|known| name(known) == name(group)) {
            models.push(group);
        }
    }
    let columns = Vec::from_iter(tasks.iter().map(|&task| (task, longest_shared(task))));
    let row = |model: &Group| {
        let is_alike = |group: &&Group| name(group) == name(model);
        let recipes = groups.iter().filter(is_alike).map(Group::recipe);
        let recipes = Vec::from_iter(BTreeSet::from_iter(recipes)).join(", ");
        let entries = columns.iter().map(|&(task, length)| {
            let group = task.iter().find(is_alike);
            group.map_or_else(tables::untested, |group| entry(group, length))
        });
        TableRow {
            label: name(model),
            entries: [TableEntry::text(recipes)]
                .into_iter()
                .chain(entries)
                .collect(),
        }
    };
    let mut rows = Vec::from_iter(models.into_iter().map(row));
    let majorities = (columns.iter())
        .map(|&(task, length)| tables::majority(task, length, task[0].first_alpha()));
    rows.push(TableRow {
        label: MAJORITY.to_owned(),
        entries: [tables::blank()].into_iter().chain(majorities).collect(),
    });
    let header = (columns.iter()).map(|(task, length)| match task[0].axis() {
        "length" => format!("{} at {length}", task[0].task()),
        axis => format!("{} at {axis} {length}", task[0].task()),
    });
    let header = ["recipe".to_owned()].into_iter().chain(header).collect();
    let notes = [NOTE, VERDICTS, MAJORITY_NOTE];
    Some(tables::table("Models by task", header, rows, &notes))
}

/// The greatest length at which all these were tested or, if there is none, any of them.
fn longest_shared(groups: &[Group]) -> usize {
    let all = BTreeSet::from_iter(groups.iter().flat_map(Group::lengths));
    let is_shared = |length: &&usize| groups.iter().all(|it| it.lengths().contains(length));
    let longest = all.iter().rfind(is_shared).or(all.last());
    *longest.expect("a group has scores")
}

fn entry(group: &Group, length: usize) -> TableEntry {
    let mut entry = tables::entry(group, length, group.first_alpha());
    if group.is_unfitted() {
        entry.text += " †";
    }
    let seeds = group.records.len();
    let share = |count| match seeds {
        1 => String::new(),
        _ => format!(" ({count} of {seeds})"),
    };
    let proved = group.records.iter().filter(|it| it.is_proved()).count();
    if proved > 0 {
        entry.text += &format!("; proved{}", share(proved));
    }
    let failures = Vec::from_iter(group.records.iter().filter_map(|it| it.fails_at()));
    if let Some(lengths) = Spread::of(failures.iter().map(|&length| length as f64)) {
        entry.text += &format!("; fails at {}{}", lengths.span(), share(failures.len()));
    }
    entry
}
