//! The tables of one grid.

use std::collections::BTreeSet;

use super::groups::{Group, Spread};
use crate::evaluate::accuracy::Score;
use crate::report::page::{Table, TableEntry, TableRow};
use crate::wording::{counted, percent};

/// Each mark that a table may hold, and the note that it then gets.
const MARKS: [(&str, &str); 8] = [
    (
        " ± ",
        "± is the standard deviation over seeds, in percentage points.",
    ),
    (">99.9%", "Only a perfect score is shown as 100%."),
    (
        " †",
        "† Some model in this row did not fit its training lengths, so it says nothing about \
         longer ones.",
    ),
    (
        " ‡",
        "‡ Validation reached this length, so it helped to pick the network.",
    ),
    (
        ", hardened",
        "A hardened network was trained with noise on its state or with shrinking weights, and \
         may generalise as an ordinary one does not.",
    ),
    (
        "prompted",
        "A prompted model was shown examples, and not trained.",
    ),
    (
        BEYOND,
        "Beyond: the model has no position or marker for such a length.",
    ),
    (UNTESTED, "n/a: not tested, or does not apply."),
];
const BEYOND: &str = "beyond";
const UNTESTED: &str = "n/a";
const EXACT_MATCH: &str = "Accuracy is the share of whole answers that are right, as a mean over \
                           seeds. It is sampled, and shows nothing of other lengths.";

const EVERY_PREFIX: &str = "The share of words on which the label of every prefix is right, as a \
                            mean over seeds.";
const TOKENS: &str = "The share of an answer's tokens that are right, as a mean over seeds. A guess \
                      gets some of them: half, if there are two tokens.";
pub(super) const MAJORITY: &str = "majority";
pub(super) const MAJORITY_NOTE: &str =
    "Majority is the accuracy of always giving the commonest whole answer.";

pub(crate) fn tables(groups: &[Group]) -> Vec<Table> {
    let groups = &Vec::from_iter(groups);
    by_length(groups)
        .into_iter()
        .chain(by_share(
            groups,
            "Every prefix right",
            EVERY_PREFIX,
            |score| score.prefix_accuracy,
        ))
        .chain(by_share(groups, "Tokens by length", TOKENS, |score| {
            score.token_accuracy
        }))
        .chain(by_alpha(groups))
        .collect()
}

pub(super) fn table(
    caption: &str,
    header: Vec<String>,
    rows: Vec<TableRow>,
    notes: &[&str],
) -> Table {
    let has = |mark| {
        rows.iter().any(|row| {
            row.label.contains(mark) || row.entries.iter().any(|entry| entry.text.contains(mark))
        })
    };
    let marks = MARKS.iter().filter(|(mark, _)| has(*mark));
    let notes = notes.iter().chain(marks.map(|(_, note)| note));
    Table {
        caption: caption.to_owned(),
        subject: "model".to_owned(),
        header,
        notes: notes.map(|&note| note.to_owned()).collect(),
        rows,
    }
}

/// A row for each group, and after those of a task, a row for its majority answer. `columns` are
/// lengths with their α, if that is not each group's first. `lead` gives the entries before those.
fn rows(
    groups: &[&Group],
    columns: &[(usize, Option<f64>)],
    lead: impl Fn(&Group) -> Vec<TableEntry>,
    entry: impl Fn(&Group, usize, Option<f64>) -> TableEntry,
) -> Vec<TableRow> {
    let mut rows = Vec::new();
    for task in groups.chunk_by(|a, b| a.task() == b.task()) {
        for &group in task {
            let entry = |&(length, alpha): &(usize, Option<f64>)| {
                entry(group, length, alpha.or(group.first_alpha()))
            };
            rows.push(TableRow {
                label: group.name(|_| true),
                entries: lead(group)
                    .into_iter()
                    .chain(columns.iter().map(entry))
                    .collect(),
            });
        }
        let first = task[0];
        let blanks = lead(first).into_iter().map(|_| blank());
        let majority = |&(length, alpha): &(usize, Option<f64>)| {
            majority(task.iter().copied(), length, alpha.or(first.first_alpha()))
        };
        rows.push(TableRow {
            label: format!("{}, {MAJORITY}", first.task()),
            entries: blanks.chain(columns.iter().map(majority)).collect(),
        });
    }
    rows
}

/// The lengths at which any of `groups` was tested, as columns and as their titles.
fn length_columns(groups: &[&Group]) -> (Vec<(usize, Option<f64>)>, Vec<String>) {
    let lengths = BTreeSet::from_iter(groups.iter().flat_map(|group| group.lengths()));
    let column = |length: usize| ((length, None), length.to_string());
    lengths.into_iter().map(column).unzip()
}

fn by_length(groups: &[&Group]) -> Option<Table> {
    groups.first()?;
    let (columns, titles) = length_columns(groups);
    let training = |group: &Group| {
        let [fitted, steps] = fitted_and_steps(group);
        let texts = [
            fitted,
            steps,
            group.recipe().to_owned(),
            (group.records[0].lengths_seen())
                .map_or(UNTESTED.to_owned(), |_| group.trained_to().span()),
        ];
        texts.map(TableEntry::text).into()
    };
    let header = ["fitted", "steps", "recipe", "trained to"].map(String::from);
    let header = header.into_iter().chain(titles).collect();
    let notes = [
        EXACT_MATCH,
        "Fitted counts the seeds that are right at the training lengths that were asked for; steps \
         are their mean. Trained to is the length that training reached.",
        MAJORITY_NOTE,
    ];
    let rows = rows(groups, &columns, training, entry);
    Some(table(
        &format!("Accuracy by {}", groups[0].axis()),
        header,
        rows,
        &notes,
    ))
}

/// A table of another `share` than the accuracy, for the models in which the two differ.
fn by_share(
    groups: &[&Group],
    caption: &str,
    note: &str,
    share: fn(&Score) -> Option<f64>,
) -> Option<Table> {
    let differs = |score: &Score| share(score).is_some() && share(score) != score.accuracy;
    let groups = groups.iter().copied();
    groups
        .clone()
        .find(|group| group.all_scores().any(differs))?;
    let groups = Vec::from_iter(groups.filter(|it| it.all_scores().any(|it| share(it).is_some())));
    let (columns, header) = length_columns(&groups);
    let rows = rows(
        &groups,
        &columns,
        |_| Vec::new(),
        |group, length, alpha| match Spread::of(group.scores(length, alpha).filter_map(share)) {
            Some(spread) => TableEntry {
                share: Some(spread.mean),
                ..TableEntry::text(figure(&spread))
            },
            None => untested(),
        },
    );
    Some(table(caption, header, rows, &[note, MAJORITY_NOTE]))
}

/// Accuracy for each α, at the longest training length that was tested and at the next length.
fn by_alpha(groups: &[&Group]) -> Option<Table> {
    let first = groups.iter().find(|group| group.first_alpha().is_some())?;
    let alphas = &first.records[0].tests.as_ref()?.alpha;
    let lengths = Vec::from_iter(first.lengths());
    let next = lengths.partition_point(|&length| length <= first.longest_trained());
    let lengths = lengths.iter().skip(next.saturating_sub(1)).take(2);
    let columns = lengths.flat_map(|&length| alphas.iter().map(move |&alpha| (length, alpha)));
    let column = |(length, alpha)| ((length, Some(alpha)), format!("{length}, α {alpha}"));
    let (columns, header): (Vec<_>, _) = columns.map(column).unzip();
    let notes = [
        EXACT_MATCH,
        "α is the chance that a digit repeats the last.",
        MAJORITY_NOTE,
    ];
    let rows = rows(groups, &columns, |_| Vec::new(), entry);
    (alphas.len() > 1).then(|| table("Accuracy by α", header, rows, &notes))
}

pub(super) fn blank() -> TableEntry {
    TableEntry::text(String::new())
}

pub(super) fn untested() -> TableEntry {
    TableEntry::text(UNTESTED.into())
}

/// The accuracy of the majority answer in the tests of one task's `groups`.
pub(super) fn majority<'a>(
    groups: impl IntoIterator<Item = &'a Group<'a>>,
    length: usize,
    alpha: Option<f64>,
) -> TableEntry {
    let scores = groups.into_iter().flat_map(|it| it.scores(length, alpha));
    let spread = Spread::of(scores.filter_map(|score| score.majority_accuracy));
    spread.map_or_else(untested, |spread| TableEntry::text(percent(spread.mean)))
}

fn figure(spread: &Spread) -> String {
    let mean = percent(spread.mean);
    match spread.deviation {
        Some(deviation) => format!("{mean} ± {:.1}", deviation * 100.0),
        None => mean,
    }
}

pub(super) fn entry(group: &Group, length: usize, alpha: Option<f64>) -> TableEntry {
    let scores = || group.scores(length, alpha);
    let Some(spread) = Spread::of(scores().filter_map(|score| score.accuracy)) else {
        let reason = scores().find_map(|score| score.beyond.clone());
        let text = if reason.is_some() { BEYOND } else { UNTESTED };
        return TableEntry {
            note: reason.unwrap_or_default(),
            ..TableEntry::text(text.into())
        };
    };
    let was_picked_here = group.axis() == "length"
        && length > group.longest_trained()
        && Some(length) <= group.validated();
    let seeds = scores().map(|score| format!("{} of {}", score.right, score.count));
    TableEntry {
        text: figure(&spread) + if was_picked_here { " ‡" } else { "" },
        note: seeds.collect::<Vec<_>>().join("; "),
        share: Some(spread.mean),
    }
}

/// How many of its networks fitted their training words, and their mean number of steps.
fn fitted_and_steps(group: &Group) -> [String; 2] {
    let Some(steps) = Spread::of(group.trainings().map(|training| training.steps as f64)) else {
        let fitted = group.records[0]
            .lengths_seen()
            .map_or(UNTESTED, |_| "prompted");
        return [fitted.to_owned(), UNTESTED.to_owned()];
    };
    let fitted = group.trainings().filter(|training| training.fitted).count();
    let restarts = match group.trainings().map(|training| training.restarts).sum() {
        0 => String::new(),
        restarts => format!(" ({})", counted(restarts, "restart")),
    };
    [
        format!("{fitted} of {}", group.trainings().count()),
        format!("{}{restarts}", steps.mean.round()),
    ]
}
