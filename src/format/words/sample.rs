//! From a file's entries to a sample, or to pairs.

use super::answers::{self, FEW_CLASSES};
use super::columns::no_words;
use super::entry::{Answers, Entries, Entry};
use super::inputs;
use crate::error::{Result, ensure, error};
use crate::format::ReadOptions;
use crate::format::pairs::Pairs;
use crate::format::spelling::{SPACE_NOTE, compose, hardly_recur, is_long, keep_spaces};
use crate::machine::Kind;
use crate::sample::{Row, Sample, sort_rows};
use crate::word::{Alphabet, SPACE};

/// A sample, and what a user should know of how it was read.
pub(crate) struct Words {
    pub(crate) sample: Sample,
    pub(crate) notes: Vec<String>,
}

pub(crate) enum Examples {
    Words(Words),
    Pairs(Pairs),
}

pub(super) fn examples(
    all: Entries,
    options: &ReadOptions,
    alphabet: Option<&Alphabet>,
    may_be_pairs: bool,
) -> Result<Examples> {
    let Entries {
        mut entries,
        answers,
        mut notes,
        ..
    } = all;
    if may_be_pairs && answers == Answers::AfterArrows {
        return Pairs::of_entries(entries, notes).map(Examples::Pairs);
    }
    for entry in &mut entries {
        compose(&mut entry.answer);
        // An alphabet that is given finds its symbols in either form.
        if alphabet.is_none() {
            compose(&mut entry.input);
        }
    }
    let labelled = with_answers(&entries);
    ensure!(!labelled.is_empty(), "the file has no word with a label");
    if labelled.len() > 1 && labelled.iter().all(|entry| entry.input.is_blank()) {
        return Err(no_words());
    }
    let mut spelled = inputs::words(&labelled, alphabet);
    let words = spelled.as_ref().ok().map(|(_, words)| &words[..]);
    let apparent = || answers::kind(&labelled, words, answers);
    let kind = match options
        .kind
        .filter(|&told| told != Kind::Mealy || answers != Answers::Labels)
        .or_else(apparent)
    {
        Some(kind) => kind,
        None if may_be_pairs => return Pairs::of_entries(entries, notes).map(Examples::Pairs),
        None if answers == Answers::Outputs => Kind::Mealy,
        None => {
            let error = error!(
                "no column of labels was found: the answers are not yes and no, nor classes that \
                 recur"
            );
            let help = "if each is the answer to write for its input, `nerode train` learns from \
                        such pairs";
            let fit = words.is_some_and(|words| answers::are_traces(&labelled, words));
            let flags = match fit {
                true => "if they are classes, pass --kind moore; if they are traces, --kind mealy",
                false => "if they are classes, pass --kind moore",
            };
            return Err(error.with_help(options.advice_or_log(help, flags)));
        }
    };
    if kind != Kind::Mealy && have_space_as_symbol(&labelled, alphabet) {
        keep_spaces(entries.iter_mut().map(|entry| &mut entry.input));
        notes.extend(alphabet.is_none().then(|| SPACE_NOTE.to_owned()));
        spelled = inputs::words(&with_answers(&entries), alphabet);
    }
    let ((inputs, words), labelled) = (spelled?, with_answers(&entries));
    let (outputs, numbered) = answers::numbered(&labelled, &words, kind, options)?;
    let rows = words.into_iter().zip(numbered).zip(labelled);
    let mut rows = Vec::from_iter(rows.map(|((word, (earlier, label)), entry)| Row {
        word,
        label,
        earlier,
        line: entry.line,
    }));
    sort_rows(&mut rows);
    let sample = Sample {
        kind,
        inputs,
        outputs,
        rows,
    };
    let mut left_out = entries
        .iter()
        .filter(|entry| entry.answer.is_blank() && !entry.input.is_blank());
    if let Some(Entry { line, .. }) = left_out.next() {
        let count = 1 + left_out.count();
        notes.push(format!(
            "rows with no label are left out: {count} of them, the first on line {line}"
        ));
    }
    notes.extend(
        doubt(&sample, answers, options)
            .into_iter()
            .chain(stray(&sample)),
    );
    Ok(Examples::Words(Words { sample, notes }))
}

fn with_answers<'a>(entries: &'a [Entry<'a>]) -> Vec<&'a Entry<'a>> {
    Vec::from_iter(entries.iter().filter(|entry| !entry.answer.is_blank()))
}

fn have_space_as_symbol(entries: &[&Entry], alphabet: Option<&Alphabet>) -> bool {
    let texts = entries.iter().filter_map(|entry| entry.input.text());
    let has_long_piece = |text: &str| text.contains(' ') && text.split(' ').any(is_long);
    let is_listed = |alphabet: &Alphabet| alphabet.symbol(SPACE).is_some();
    alphabet.map_or_else(|| hardly_recur(texts.clone(), &[' '], 2), is_listed)
        && texts.clone().any(has_long_piece)
}

/// A note of the kind that the answers were taken for, where they could be of another.
fn doubt(sample: &Sample, answers: Answers, options: &ReadOptions) -> Option<String> {
    let Sample { outputs, rows, .. } = sample;
    let is_function = || {
        sample
            .distinct()
            .all(|rows| rows.iter().all(|row| row.outputs().eq(rows[0].outputs())))
    };
    match sample.kind {
        Kind::Moore if options.kind.is_none() => {
            let note = format!(
                "the labels are read as the {} classes {outputs}",
                outputs.len()
            );
            Some(match answers {
                Answers::Labels => note,
                // A log's two columns, of sessions and of events, pass for words and their classes.
                _ if !is_function() => options.advice_or_log(note, ""),
                _ if outputs.len() > FEW_CLASSES => {
                    note + "; to have a model write them, train with --style plain"
                }
                _ => note,
            })
        }
        Kind::Mealy if rows.len() > sample.inputs.len() && sample.lengths().1 == 1 => Some(
            "each row is read as a trace of one step; if the rows are events, name the column of \
             their trace case or session"
                .to_owned(),
        ),
        Kind::Mealy if sample.check_consistent().is_err() && is_function() => Some(
            "the rows are taken for traces, with an output for each symbol; if each output is \
             the answer to a whole input, train with --style plain"
                .to_owned(),
        ),
        _ => None,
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
