//! What a file's answers are: labels, classes, the outputs of traces, or answers to write.

use rustc_hash::FxHashMap;

use super::entry::{Answers, Entry};
use crate::error::{Error, Result, error};
use crate::format::ReadOptions;
use crate::format::spelling::{one_each, sorted};
use crate::format::table::Field;
use crate::format::table::names::label;
use crate::machine::Kind;
use crate::word::{Alphabet, Symbol, Word};

/// What programs and people write where they have no label.
const MISSING: [&str; 9] = [
    "na", "n/a", "#n/a", "nan", "null", "none", "?", "unknown", "<na>",
];
/// Up to this many different answers are classes, however seldom each comes.
pub(super) const FEW_CLASSES: usize = 20;
/// More different answers than this are classes only if their column says so.
const MOST_CLASSES: usize = 500;

/// The name of an entry's class. pandas saves whole numbers as `2.0` if their column has a gap, so
/// that ending is dropped.
fn class<'a>(entry: &'a Entry) -> Option<&'a str> {
    let text = entry.answer.text()?;
    let whole = text.strip_suffix(".0");
    Some(
        whole
            .filter(|whole| whole.parse::<i64>().is_ok())
            .unwrap_or(text),
    )
}

/// Whether the answers other than accept and reject are meant as classes. A few of them among
/// ordinary labels are mistakes, and so are scores and the names of rows.
fn are_classes(entries: &[&Entry], answers: Answers) -> bool {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for entry in entries {
        let Some(name) = class(entry) else {
            return false;
        };
        *counts.entry(name).or_default() += 1;
    }
    let (kinds, rows) = (counts.len(), entries.len());
    let is_missing = |name: &str| MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(name));
    let others = counts
        .iter()
        .filter(|(name, _)| label(name).is_none() && !is_missing(name));
    let others: usize = others.map(|(_, count)| count).sum();
    let are_numbered = counts
        .keys()
        .all(|name| name.parse().is_ok_and(|number: usize| number <= kinds));
    let is_score = |name: &&str| {
        name.replace(',', ".")
            .parse()
            .is_ok_and(|number: f64| number.fract().abs() > 0.0)
    };
    let are_few = match answers {
        Answers::Labels => kinds < rows || rows <= FEW_CLASSES,
        _ if 2 * counts.keys().filter(|name| name.contains(' ')).count() > kinds => {
            kinds <= FEW_CLASSES.min(rows / 4)
        }
        Answers::OfProblems | Answers::AfterArrows => kinds <= FEW_CLASSES.min(rows / 2),
        _ => 3 * kinds <= 2 * rows && kinds <= (rows / 2).clamp(FEW_CLASSES, MOST_CLASSES),
    };
    kinds > 1
        && others > 1
        && are_few
        && (are_numbered || 20 * others >= rows)
        && !counts.keys().any(is_score)
}

fn outputs<'a>(entry: &'a Entry, count: usize) -> Option<Vec<&'a str>> {
    match &entry.answer {
        Field::Symbols(symbols) => {
            (symbols.len() == count).then(|| symbols.iter().map(String::as_str).collect())
        }
        other => one_each(other.text()?, count),
    }
}

/// Whether each entry has an output for each symbol of its word.
pub(super) fn are_traces(entries: &[&Entry], words: &[Word]) -> bool {
    let mut all = entries.iter().zip(words);
    all.all(|(entry, word)| outputs(entry, word.len()).is_some())
}

/// The kind of machine that these entries give, or `None` if they are pairs. `words` are their
/// inputs, if those could be read as words. A few slips do not change the kind: they are to get
/// the message for that kind.
pub(super) fn kind(entries: &[&Entry], words: Option<&[Word]>, answers: Answers) -> Option<Kind> {
    let labels = entries
        .iter()
        .filter(|entry| entry.label().is_some())
        .count();
    if let Some(words) = words.filter(|_| answers == Answers::Outputs) {
        let long = || {
            entries
                .iter()
                .zip(words)
                .filter(|(_, word)| word.len() != 1)
        };
        let fitting = || long().filter(|(entry, word)| outputs(entry, word.len()).is_some());
        if long().next().is_none()
            || labels < entries.len() && 5 * fitting().count() > 4 * long().count()
        {
            return Some(Kind::Mealy);
        }
    }
    if labels < entries.len() && are_classes(entries, answers) {
        return Some(Kind::Moore);
    }
    (answers == Answers::Labels || 2 * labels > entries.len()).then_some(Kind::Dfa)
}

/// A trace's earlier outputs, and its last. A word has only the last.
type Outputs = (Box<[Symbol]>, Symbol);

/// The alphabet of the answers for a machine of this `kind`, and the outputs of each entry.
pub(super) fn numbered(
    entries: &[&Entry],
    words: &[Word],
    kind: Kind,
    options: &ReadOptions,
) -> Result<(Alphabet, Vec<Outputs>)> {
    if kind == Kind::Dfa {
        check_two_labels(entries, options)?;
        let answer_of = |entry: &&Entry| {
            entry
                .label()
                .map(|yes| (Box::default(), yes.into()))
                .ok_or_else(|| no_label(entry, options))
        };
        return Ok((
            Alphabet::binary(),
            entries.iter().map(answer_of).collect::<Result<_>>()?,
        ));
    }
    let mut traces = Vec::new();
    for (entry, word) in entries.iter().zip(words) {
        let miscount = || {
            error!("there are {} inputs, but not as many outputs", word.len()).with_help(
                "a trace has one output for each input, with spaces between them; if each output \
                 answers a whole input, train with --style plain",
            )
        };
        let names = match kind {
            Kind::Mealy => outputs(entry, word.len()).ok_or_else(miscount),
            _ => class(entry)
                .map(|name| vec![name])
                .ok_or_else(|| error!("a list is no class")),
        };
        traces.push(names.map_err(|error| error.on_line(entry.line))?);
    }
    let alphabet = sorted(traces.iter().flatten().copied().collect())?;
    let to_symbols = |names: &Vec<&str>| {
        let mut outputs = Word::from_iter(names.iter().filter_map(|name| alphabet.find(name)));
        let last = outputs.pop().unwrap_or_default();
        (outputs.into(), last)
    };
    let traces = traces.iter().map(to_symbols).collect();
    Ok((alphabet, traces))
}

fn check_two_labels(entries: &[&Entry], options: &ReadOptions) -> Result<()> {
    let line_of = |wanted| {
        Some(
            entries
                .iter()
                .find(|entry| entry.answer.text() == Some(wanted))?
                .line,
        )
    };
    if let Some(minus) = line_of("-1")
        && let Some(zero) = line_of("0")
    {
        let error = error!("the label is -1 here and 0 on line {zero}, so there are three labels");
        let help = "use 1 and 0, and leave a word of unknown label without one; if these are \
                    three classes, number them from 0";
        return Err(error
            .on_line(minus)
            .with_help(options.advice(help, "or pass --kind moore")));
    }
    Ok(())
}

fn no_label(entry: &Entry, options: &ReadOptions) -> Error {
    let shown = entry.answer.text().map_or("a list".to_owned(), |text| {
        format!("{:?}", format!("{text:.40}"))
    });
    let help = "write 1 or 0, true or false; if this is a header, name the columns word and label";
    let flags = "if it is a class, pass --kind moore";
    error!("{shown} is no label")
        .on_line(entry.line)
        .with_help(options.advice_or_log(help, flags))
}
