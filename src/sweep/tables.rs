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

pub(crate) fn tables(groups: &[Group]) -> Vec<Table> {
    by_length(groups)
        .into_iter()
        .chain(by_token(groups))
        .chain(by_alpha(groups))
        .collect()
}

fn table(caption: &str, header: Vec<String>, rows: Vec<TableRow>, notes: &[&str]) -> Table {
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

fn row(group: &Group, entries: impl IntoIterator<Item = TableEntry>) -> TableRow {
    TableRow {
        label: group.name(|_| true),
        entries: entries.into_iter().collect(),
    }
}

fn by_length(groups: &[Group]) -> Option<Table> {
    groups.first()?;
    let lengths: BTreeSet<usize> = groups.iter().flat_map(Group::lengths).collect();
    let rows = groups.iter().map(|group| {
        let training = training_columns(group).map(TableEntry::text);
        let scores = (lengths.iter()).map(|&length| entry(group, length, group.first_alpha()));
        row(group, training.into_iter().chain(scores))
    });
    let header = ["fitted".to_owned(), "steps".to_owned()]
        .into_iter()
        .chain(lengths.iter().map(usize::to_string));
    let notes = [
        EXACT_MATCH,
        "Fitted counts the seeds that are right at their training lengths; steps are their mean.",
    ];
    Some(table(
        "Accuracy by length",
        header.collect(),
        rows.collect(),
        &notes,
    ))
}

/// The share of tokens that are right, for the models that have one.
fn by_token(groups: &[Group]) -> Option<Table> {
    let share = |score: &Score| score.token_accuracy;
    let has_shares = |group: &&Group| group.all_scores().any(|score| share(score).is_some());
    let groups = Vec::from_iter(groups.iter().filter(has_shares));
    groups.first()?;
    let lengths: BTreeSet<usize> = groups.iter().flat_map(|group| group.lengths()).collect();
    let rows = groups.iter().map(|group| {
        let entries = lengths.iter().map(|&length| {
            let spread = Spread::of(group.scores(length, group.first_alpha()).filter_map(share));
            match spread {
                Some(spread) => TableEntry {
                    share: Some(spread.mean),
                    ..TableEntry::text(figure(&spread))
                },
                None => entry(group, length, group.first_alpha()),
            }
        });
        row(group, entries)
    });
    let header = lengths.iter().map(usize::to_string).collect();
    let note = "The share of an answer's tokens that are right, as a mean over seeds. A guess gets \
                some of them: half, if there are two tokens.";
    Some(table("Tokens by length", header, rows.collect(), &[note]))
}

/// Accuracy for each α, at the longest training length that was tested and at the next length.
fn by_alpha(groups: &[Group]) -> Option<Table> {
    let first = groups.iter().find(|group| group.first_alpha().is_some())?;
    let alphas = &first.records[0].tests.as_ref()?.alpha;
    let lengths = Vec::from_iter(first.lengths());
    let next = lengths.partition_point(|&length| length <= first.longest_trained());
    let lengths = lengths.iter().skip(next.saturating_sub(1)).take(2);
    let columns: Vec<_> = lengths
        .flat_map(|&length| alphas.iter().map(move |&alpha| (length, alpha)))
        .collect();
    let rows = groups.iter().map(|group| {
        let entries = columns.iter();
        row(
            group,
            entries.map(|&(length, alpha)| entry(group, length, Some(alpha))),
        )
    });
    let header = columns
        .iter()
        .map(|(length, alpha)| format!("{length}, α {alpha}"));
    let notes = [
        EXACT_MATCH,
        "α is the chance that a digit repeats the last.",
    ];
    (alphas.len() > 1).then(|| table("Accuracy by α", header.collect(), rows.collect(), &notes))
}

fn figure(spread: &Spread) -> String {
    let mean = percent(spread.mean);
    match spread.deviation {
        Some(deviation) => format!("{mean} ± {:.1}", deviation * 100.0),
        None => mean,
    }
}

fn entry(group: &Group, length: usize, alpha: Option<f64>) -> TableEntry {
    let scores = || group.scores(length, alpha);
    let Some(spread) = Spread::of(scores().filter_map(|score| score.accuracy)) else {
        let reason = scores().find_map(|score| score.beyond.clone());
        let text = if reason.is_some() { BEYOND } else { UNTESTED };
        return TableEntry {
            note: reason.unwrap_or_default(),
            ..TableEntry::text(text.into())
        };
    };
    let was_picked_here = length > group.longest_trained() && Some(length) <= group.validated();
    let seeds = scores().map(|score| format!("{} of {}", score.right, score.count));
    TableEntry {
        text: figure(&spread) + if was_picked_here { " ‡" } else { "" },
        note: seeds.collect::<Vec<_>>().join("; "),
        share: Some(spread.mean),
    }
}

/// How many of its networks fitted their training words, and their mean number of steps.
fn training_columns(group: &Group) -> [String; 2] {
    let Some(steps) = Spread::of(group.trainings().map(|training| training.steps as f64)) else {
        return ["prompted".to_owned(), UNTESTED.to_owned()];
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
