//! Cells that differ only in their seed, and the names that tell such groups apart.

use std::collections::BTreeSet;

use super::grid::Settings;
use super::record::{Record, TrainingSummary};
use crate::evaluate::accuracy::Score;

pub(crate) struct Group<'a> {
    /// Its task, and the settings that tell it from the other groups of its section.
    pub(crate) shown: Settings,
    pub(crate) records: Vec<&'a Record>,
}

/// A name for a cell: its task, and then its other settings, of those that are to be shown.
pub(crate) fn label(settings: &Settings, is_shown: impl Fn(&str) -> bool) -> String {
    let mut shown = Vec::from_iter(settings.iter().filter(|(key, _)| is_shown(key)));
    shown.sort_by_key(|(key, _)| *key != "task");
    let named = |(key, value): (&String, &String)| {
        if key == "task" {
            value.clone()
        } else {
            format!("{key} {value}")
        }
    };
    shown.into_iter().map(named).collect::<Vec<_>>().join(", ")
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

    /// The lengths at which some seed was tested.
    pub(crate) fn lengths(&self) -> BTreeSet<usize> {
        self.all_scores().map(|score| score.length).collect()
    }

    pub(crate) fn all_scores(&self) -> impl Iterator<Item = &Score> {
        self.records.iter().flat_map(|record| &record.scores)
    }

    /// One for each seed.
    pub(crate) fn scores(&self, length: usize, alpha: Option<f64>) -> impl Iterator<Item = &Score> {
        self.all_scores()
            .filter(move |score| (score.length, score.alpha) == (length, alpha))
    }

    pub(crate) fn trainings(&self) -> impl Iterator<Item = &TrainingSummary> {
        self.records
            .iter()
            .filter_map(|record| record.training.as_ref())
    }

    pub(crate) fn longest_trained(&self) -> usize {
        let (_, longest) = self.records[0].lengths;
        longest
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
