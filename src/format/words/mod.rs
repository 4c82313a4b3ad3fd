//! Files of labelled words and of traces. Each reader yields entries, and one piece of code makes
//! symbols and labels of them.

pub(super) mod abbadingo;
mod classes;
mod columns;
mod entry;
pub(super) mod events;
mod flare;
mod json_lines;
mod lists;
mod memory;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::{InputFormat, ReadOptions, file};
use crate::error::{Result, ensure, error};
use crate::machine::Kind;
use crate::sample::{Row, Sample, sort_rows};
use crate::word::{Alphabet, Word};
pub(crate) use columns::label;
pub(crate) use entry::{Entries, Entry, Field, MOST_SYMBOLS};
pub(super) use json_lines::{each_value as each_json_value, field as json_field};
pub(super) use lists::unpack as unpack_lists;
pub use memory::sample_over_names;
use spelling::Speller;
pub(crate) use spelling::one_each;
pub(super) use spelling::sorted;
pub(super) use table::csv_rows;

/// A sample, and what a user should know of how it was read.
pub(crate) struct Words {
    pub(crate) sample: Sample,
    pub(crate) notes: Vec<String>,
}

pub(crate) fn read(
    path: &Path,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
) -> Result<Words> {
    file::parse_lines(path, |text| {
        of_file(path, text, options.format_of(path, text), options, alphabet)
    })
}

/// `text` is that of the file `path`.
pub(super) fn of_file(
    path: &Path,
    text: &str,
    format: InputFormat,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
) -> Result<Words> {
    match format {
        InputFormat::Flare => spell(
            flare::entries(path, text, options.labels)?,
            options.kind,
            alphabet,
        ),
        _ => parse_as(text, format, options.kind, alphabet),
    }
}

pub(crate) fn parse(text: &str, format: InputFormat, alphabet: Option<&Alphabet>) -> Result<Words> {
    parse_as(text, format, None, alphabet)
}

/// `kind` is that of the machine which the words are to give, if the user has said.
pub(super) fn parse_as(
    text: &str,
    format: InputFormat,
    kind: Option<Kind>,
    alphabet: Option<&Alphabet>,
) -> Result<Words> {
    let entries = match format {
        InputFormat::Table => table::entries(text)?,
        InputFormat::Jsonl => json_lines::entries(text)?,
        InputFormat::Abbadingo => abbadingo::entries(text)?,
        InputFormat::Flare => return Err(flare::missing_labels()),
        _ => {
            return Err(error!(
                "this is a machine, and words with labels are needed"
            ));
        }
    };
    spell(entries, kind, alphabet)
}

fn spell(entries: Entries, told: Option<Kind>, alphabet: Option<&Alphabet>) -> Result<Words> {
    let Entries {
        mut entries,
        may_be_traces,
        mut notes,
    } = entries;
    let unlabelled: Vec<usize> = entries
        .iter()
        .filter(|entry| entry.answer.is_blank() && !entry.input.is_blank())
        .map(|entry| entry.line)
        .collect();
    entries.retain(|entry| !entry.answer.is_blank());
    ensure!(!entries.is_empty(), "the file has no word with a label");
    if entries.len() > 1 && entries.iter().all(|entry| entry.input.is_blank()) {
        return Err(columns::no_words());
    }
    notes.extend(unlabelled.first().map(|line| {
        format!(
            "rows with no label are left out: {} of them, the first on line {line}",
            unlabelled.len()
        )
    }));

    let speller = Speller::new(&entries, alphabet)?;
    let words = entries.iter().map(|entry| {
        speller
            .word(&entry.input)
            .map_err(|error| error.on_line(entry.line))
    });
    let words = words.collect::<Result<Vec<_>>>()?;
    let kind = match told {
        Some(Kind::Moore) => Kind::Moore,
        _ => apparent_kind(&entries, &words, may_be_traces, told.is_none()),
    };
    let (outputs, answers) = match kind {
        Kind::Dfa => (Alphabet::binary(), columns::labels(&entries)?),
        Kind::Moore => classes::outputs(&entries)?,
        Kind::Mealy => spelling::outputs(&entries, &words)?,
    };
    let classes = (kind == Kind::Moore && told.is_none()).then(|| {
        format!(
            "the labels are read as the {} classes {outputs}",
            outputs.len()
        )
    });
    let row = |((word, (earlier, label)), entry): ((_, (_, _)), &Entry)| Row {
        word,
        label,
        earlier,
        line: entry.line,
    };
    let mut rows: Vec<Row> = words
        .into_iter()
        .zip(answers)
        .zip(&entries)
        .map(row)
        .collect();
    sort_rows(&mut rows);
    let sample = Sample {
        kind,
        inputs: speller.alphabet,
        outputs,
        rows,
    };
    let are_single =
        kind == Kind::Mealy && sample.rows.len() > sample.inputs.len() && sample.lengths().1 == 1;
    let events = are_single.then(|| {
        "each row is read as a trace of one step; if the rows are events, name the column of \
         their trace case or session"
            .to_owned()
    });
    notes.extend(classes.into_iter().chain(events).chain(stray(&sample)));
    Ok(Words { sample, notes })
}

fn apparent_kind(
    entries: &[Entry],
    words: &[Word],
    may_be_traces: bool,
    may_be_classes: bool,
) -> Kind {
    let are_classes = || may_be_classes && classes::are_meant(entries);
    if entries.iter().all(|entry| entry.answer.label().is_some()) {
        let is_traces = may_be_traces && words.iter().all(|word| word.len() == 1);
        return if is_traces { Kind::Mealy } else { Kind::Dfa };
    }
    if !may_be_traces {
        return if are_classes() {
            Kind::Moore
        } else {
            Kind::Dfa
        };
    }
    // Traces with a few slips must get the message for those.
    let (mut long, mut fitting) = (0, 0);
    for (entry, word) in entries.iter().zip(words).filter(|(_, word)| word.len() > 1) {
        long += 1;
        fitting += usize::from(match &entry.answer {
            Field::Text(text) => text.trim().contains(' ') || one_each(text, word.len()).is_some(),
            Field::Symbols(_) => true,
        });
    }
    if 2 * fitting < long && are_classes() {
        Kind::Moore
    } else {
        Kind::Mealy
    }
}

/// A symbol that one word alone has, where the others are common, is often a stray row or a slip.
fn stray(sample: &Sample) -> Option<String> {
    let mut lines = vec![(usize::MAX, 0); sample.inputs.len()];
    for row in &sample.rows {
        for &symbol in &row.word {
            let (first, last) = &mut lines[symbol as usize];
            (*first, *last) = (row.line.min(*first), row.line.max(*last));
        }
    }
    let (symbol, (line, _)) = (0..).zip(&lines).find(|(_, (first, last))| first == last)?;
    let common = lines.iter().filter(|(first, last)| first < last).count();
    (sample.rows.len() >= 5 * common.max(2)).then(|| {
        format!(
            "the symbol {:?} is only on line {line}: check that this is a word",
            sample.inputs.name(symbol)
        )
    })
}
