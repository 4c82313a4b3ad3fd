//! Cells that differ only in their seed, and the names that tell such groups apart.

use std::collections::BTreeSet;

use super::grid::Settings;
use super::record::{Record, TrainingSummary};
use crate::choice::Choice;
use crate::evaluate::accuracy::Score;

/// The settings that say how much a model is given, and not what kind it is.
const BUDGETS: [&str; 3] = ["steps", "rate", "hidden"];

pub(crate) struct Group<'a> {
    /// Its task, and the settings that tell it from the other groups of its section.
    pub(crate) shown: Settings,
    pub(crate) records: Vec<&'a Record>,
}

/// A name for a cell: its task, and then its other settings, of those that are to be shown.
pub(crate) fn label(settings: &Settings, is_shown: impl Fn(&str) -> bool) -> String {
    let mut shown = Vec::from_iter(settings.iter().filter(|(key, _)| is_shown(key)));
    shown.sort_by_key(|(key, _)| (*key != "task", *key != "arch"));
    let named = |(key, value): (&String, &String)| match value.as_str() {
        _ if key == "task" => Some(value.clone()),
        "true" => Some(key.clone()),
        "false" => None,
        _ => Some(format!("{key} {value}")),
    };
    shown
        .into_iter()
        .filter_map(named)
        .collect::<Vec<_>>()
        .join(", ")
}

/// A suffix for the name of a hardened network, so that it is not taken for one trained in the
/// ordinary way.
pub(crate) fn hardening(record: &Record) -> &'static str {
    let is_hardened = record
        .training
        .as_ref()
        .is_some_and(|training| training.hardened);
    if is_hardened { ", hardened" } else { "" }
}

/// Whether some two of `all` differ in `key`.
pub(crate) fn varies<'a>(all: impl IntoIterator<Item = &'a Settings>, key: &str) -> bool {
    let mut values = all.into_iter().map(|settings| settings.get(key));
    values
        .next()
        .is_some_and(|first| values.any(|value| value != first))
}

/// The groups of `records`, with those of one task together.
pub(crate) fn groups<'a>(records: &[&'a Record]) -> Vec<Group<'a>> {
    // The steps have a column, so a label needs their budget only to tell two rows apart.
    let exact = grouped(records, &["seed"]);
    let brief = grouped(records, &["seed", "steps"]);
    let mut groups = if brief.len() == exact.len() {
        brief
    } else {
        exact
    };
    groups.sort_by_cached_key(|group| {
        records
            .iter()
            .position(|record| record.task() == group.task())
    });
    groups
}

/// Groups the records that differ only in the `ignored` settings.
fn grouped<'a>(records: &[&'a Record], ignored: &[&str]) -> Vec<Group<'a>> {
    let all = || records.iter().map(|record| &record.settings);
    let mut keys = BTreeSet::from_iter(all().flat_map(Settings::keys));
    keys.retain(|key| !ignored.contains(&key.as_str()) && varies(all(), key));
    let mut groups: Vec<Group> = Vec::new();
    for &record in records {
        let mut shown = record.settings.clone();
        shown.retain(|key, _| keys.contains(key));
        shown.insert("task".into(), record.task().into());
        // A regex's name, or else the regex, has just become its task.
        shown.retain(|key, value| key == "task" || !is_name_of(record, key, value));
        match groups.iter_mut().find(|group| group.shown == shown) {
            Some(group) => group.records.push(record),
            None => groups.push(Group {
                shown,
                records: vec![record],
            }),
        }
    }
    groups
}

/// The groups of each task.
pub(super) fn by_task<'a, 'b>(groups: &'a [Group<'b>]) -> impl Iterator<Item = &'a [Group<'b>]> {
    groups.chunk_by(|a, b| a.task() == b.task())
}

/// The settings that tell the models of one task apart, as opposed to those that go with a task.
pub(super) fn model_keys<'a>(groups: &'a [Group]) -> BTreeSet<&'a str> {
    let keys = groups.iter().flat_map(|group| group.shown.keys());
    let mut keys = BTreeSet::from_iter(keys.map(String::as_str));
    keys.retain(|key| by_task(groups).any(|task| varies(task.iter().map(|it| &it.shown), key)));
    // A budget that is tuned for each model and task names no row, unless it alone parts two.
    for budget in BUDGETS {
        let has_twins = |task: &[Group]| {
            let name = |it: &Group| it.unmarked_name(|key| key != budget && keys.contains(key));
            BTreeSet::from_iter(task.iter().map(name)).len() < task.len()
        };
        let is_tuned = |group: &Group| {
            let name =
                |it: &Group| it.unmarked_name(|key| !BUDGETS.contains(&key) && keys.contains(key));
            let alike = groups.iter().filter(|other| name(other) == name(group));
            varies(alike.map(|other| &other.shown), budget)
        };
        if !by_task(groups).any(has_twins) && groups.iter().any(is_tuned) {
            keys.remove(budget);
        }
    }
    keys
}

fn is_name_of(record: &Record, key: &str, value: &str) -> bool {
    ["name", "regex"].contains(&key) && value == record.task()
}

impl Group<'_> {
    pub(crate) fn task(&self) -> &str {
        self.records[0].task()
    }

    /// Its settings that `is_shown`, with its marks.
    pub(crate) fn name(&self, is_shown: impl Fn(&str) -> bool) -> String {
        let mark = if self.is_unfitted() { " †" } else { "" };
        self.unmarked_name(is_shown) + mark
    }

    pub(crate) fn unmarked_name(&self, is_shown: impl Fn(&str) -> bool) -> String {
        let label = label(&self.shown, is_shown);
        let label = if label.is_empty() { "default" } else { &label };
        format!("{label}{}", hardening(self.records[0]))
    }

    pub(crate) fn first_alpha(&self) -> Option<f64> {
        self.records[0].scores[0].alpha
    }

    /// What its tests went by: length or depth.
    pub(super) fn axis(&self) -> &'static str {
        self.records[0].scores[0].axis()
    }

    /// The lengths, or the depths, at which some seed was tested.
    pub(crate) fn lengths(&self) -> BTreeSet<usize> {
        self.all_scores().map(Score::position).collect()
    }

    pub(crate) fn all_scores(&self) -> impl Iterator<Item = &Score> {
        self.records.iter().flat_map(|record| &record.scores)
    }

    /// One for each seed.
    pub(crate) fn scores(&self, length: usize, alpha: Option<f64>) -> impl Iterator<Item = &Score> {
        self.all_scores()
            .filter(move |score| (score.position(), score.alpha) == (length, alpha))
    }

    pub(crate) fn trainings(&self) -> impl Iterator<Item = &TrainingSummary> {
        self.records
            .iter()
            .filter_map(|record| record.training.as_ref())
    }

    /// The greatest length that each seed was trained on.
    pub(super) fn trained_to(&self) -> Spread {
        let lengths = self.records.iter().map(|record| record.lengths.1 as f64);
        Spread::of(lengths).expect("a group has a record")
    }

    /// The greatest length that every seed was trained on.
    pub(super) fn longest_trained(&self) -> usize {
        self.trained_to().range.0 as usize
    }

    pub(super) fn recipe(&self) -> &'static str {
        self.records[0].recipe().map_or("untrained", Choice::name)
    }

    pub(crate) fn is_unfitted(&self) -> bool {
        self.trainings().any(|training| !training.fitted)
    }

    /// The longest word that helped to pick one of its networks.
    pub(crate) fn validated(&self) -> Option<usize> {
        self.trainings()
            .filter_map(|training| training.validation_length)
            .max()
    }
}

/// A figure of several seeds.
pub(crate) struct Spread {
    pub(crate) mean: f64,
    /// The sample standard deviation, which one seed does not have.
    pub(crate) deviation: Option<f64>,
    /// The lowest and the highest.
    pub(crate) range: (f64, f64),
}

impl Spread {
    /// Its range, as `8` or `8 to 12`.
    pub(super) fn span(&self) -> String {
        match self.range {
            (low, high) if low == high => low.to_string(),
            (low, high) => format!("{low} to {high}"),
        }
    }

    pub(crate) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values = Vec::from_iter(values);
        let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick);
        let range = extreme(f64::min).zip(extreme(f64::max))?;
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Some(Self {
            mean,
            deviation: (values.len() > 1).then(|| (squares / (count - 1.0)).sqrt()),
            range,
        })
    }
}
