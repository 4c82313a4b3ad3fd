use super::command::{Invocation, MACHINE, Subcommand, argument};
use super::flags;
use super::output::Output;
use crate::error::Result;
use crate::job::{self, Change, ChangeKind, CompareResult, CompareSettings, Comparison};
use crate::machine::{Kind, Machine, Side};
use crate::word::{Alphabet, Symbol};
use crate::wording::counted;

/// So many changes are printed, each with so many of its differences.
const MOST_CHANGES: usize = 10;
const MOST_DIFFERENCES: usize = 4;
/// Of a longer word, only the end is printed.
const MOST_CHARACTERS: usize = 200;

pub(super) const COMMAND: Subcommand = Subcommand {
    name: "compare",
    about: "Decide exactly whether two machines are equivalent, and list their differences",
    examples: &["nerode compare dfa_out/tomita3.dot tomita3-anywhere"],
    common_flags: "out hide-loops",
    arguments: |command| {
        command
            .args([argument("FIRST", MACHINE), argument("SECOND", "Another")])
            .args(flags::of::<CompareSettings>())
    },
    execute,
};

fn execute(call: Invocation, output: &mut Output) -> Result<bool> {
    let [first, second] = ["FIRST", "SECOND"].map(|name| call.input(name));
    let result = job::compare(first, second, &call.settings()?, call.terminal)?;
    output.result(&result, verdict(&result))?;
    for (name, side) in result.names.iter().zip(result.sides.iter().flatten()) {
        output.text(format_args!(
            "  only in {name}: {}",
            listed(side, &result.alphabet)
        ))?;
    }
    for (name, lacked) in result.names.iter().zip(&result.lacked) {
        if !lacked.is_empty() && !result.comparison.under_protocol {
            output.text(format_args!(
                "compared over the union of the two alphabets: {name} lacks {lacked}, which leads \
                 to a sink in it"
            ))?;
        }
    }
    if result.skips_empty_word {
        output.text(
            "compared by the output after each symbol, since a Mealy machine has none on the \
             empty word",
        )?;
    }
    for line in listing(&result) {
        output.text(line)?;
    }
    Ok(result.equivalent)
}

/// The first changes, each above the first differences that it makes.
fn listing(result: &CompareResult) -> Vec<String> {
    if result.changes.is_empty() {
        let note = "the machines are too large to list more differences".to_owned();
        return Vec::from_iter((!result.differences_complete).then_some(note));
    }
    let [first, second] = &result.names;
    let mut lines = vec![format!(
        "\n{}{} from {} ({first} → {second})",
        ["at least ", ""][usize::from(result.differences_complete)],
        counted(result.differences.len(), "difference"),
        counted(result.changes.len(), "change"),
    )];
    let is_dfa = result
        .comparison
        .machines
        .iter()
        .all(|m| m.kind() == Kind::Dfa);
    let mut is_cut = result.changes.len() > MOST_CHANGES;
    for (number, change) in result.changes.iter().enumerate().take(MOST_CHANGES) {
        lines.push(format!("{}. {}", number + 1, described(change)));
        let all = result.differences.iter();
        let made = Vec::from_iter(all.filter(|found| found.change == Some(number)));
        for difference in made.iter().take(MOST_DIFFERENCES) {
            let [ours, theirs] = difference.outputs.each_ref().map(|output| match &**output {
                "1" if is_dfa => "accepted",
                "0" if is_dfa => "rejected",
                other => other,
            });
            lines.push(format!(
                "     {}: {ours} → {theirs}",
                quoted(&difference.word)
            ));
        }
        if made.len() > MOST_DIFFERENCES {
            lines.push(format!("     … and {} more", made.len() - MOST_DIFFERENCES));
            is_cut = true;
        }
    }
    if let Some(more @ 1..) = result.changes.len().checked_sub(MOST_CHANGES) {
        lines.push(format!("… and {}", counted(more, "more change")));
    }
    lines.extend(is_cut.then(|| "--json lists the rest".to_owned()));
    lines
}

fn described(change: &Change) -> String {
    let state = match &change.states {
        [ours, theirs] if ours == theirs => ours.clone(),
        [ours, theirs] => format!("{ours} → {theirs}"),
    };
    let [ours, theirs] = &change.values;
    match (&change.input, change.kind) {
        (None, _) => format!("state {state} has another output"),
        (Some(input), ChangeKind::Output) => format!("state {state}: {input} has another output"),
        (Some(input), ChangeKind::Target) => {
            format!("state {state}: {input} has another target, {ours} → {theirs}")
        }
    }
}

fn quoted(word: &str) -> String {
    match word.char_indices().nth_back(MOST_CHARACTERS) {
        _ if word.is_empty() => "the empty word".to_owned(),
        Some((start, _)) => format!("\"…{}\"", &word[start..]),
        None => format!("\"{word}\""),
    }
}

fn verdict(result: &CompareResult) -> String {
    let comparison = &result.comparison;
    if let Some(reason) = &result.reason {
        return format!("not equivalent: {reason}");
    }
    match &comparison.word {
        None if comparison.under_protocol => {
            "equivalent on everything that the tape can show".to_owned()
        }
        None => "equivalent".to_owned(),
        Some(word) => {
            let [first, second] = &result.names;
            let machines = comparison.machines.each_ref();
            let [ours, theirs] = machines.map(|machine| response(machine, word));
            let place = place(comparison, word);
            format!("not equivalent: on {place}, {first} {ours} and {second} {theirs}")
        }
    }
}

fn listed(side: &Side, alphabet: &Alphabet) -> String {
    let words: Vec<_> = side.words.iter().map(|word| alphabet.shown(word)).collect();
    match (words.len(), side.is_complete) {
        (0, true) => "no word".to_owned(),
        (0, false) => "no word was found within the search's limit".to_owned(),
        (_, true) => words.join(", "),
        (_, false) => words.join(", ") + ", …",
    }
}

/// Where the two differ, in words.
pub(super) fn place(comparison: &Comparison, word: &[Symbol]) -> String {
    let word = comparison.machines[0].alphabet().shown(word);
    match &comparison.problem {
        Some(problem) => format!("\"{problem}\", after seeing {word}"),
        None if comparison.under_protocol => {
            format!("{word}, which the protocol allows but no tape was found to give")
        }
        None => word,
    }
}

fn response(machine: &Machine, word: &[Symbol]) -> String {
    match (machine.kind(), machine.label(word)) {
        (Kind::Dfa, 1) => "accepts".to_owned(),
        (Kind::Dfa, _) => "rejects".to_owned(),
        (_, output) => format!("gives \"{}\"", machine.outputs().name(output)),
    }
}
