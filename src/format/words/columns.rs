//! Which column of a table holds the inputs, and which their answers.

use rustc_hash::FxHashSet;

use super::entry::{Answers, Entries, Entry};
use crate::error::{Error, Result, ensure, error};
use crate::format::ReadOptions;
use crate::format::table::names::{
    ANSWER, CLASS, EVENT, INPUT, PROBLEM, REQUEST, RESPONSE, ROW_NUMBER, Role, SESSION,
    TRACE_OUTPUT, label,
};
use crate::format::table::{Field, Purpose, Row, Separator, Shape, Table, cells, unpack_lists};

pub(super) fn no_columns(options: &ReadOptions, purpose: Purpose) -> Error {
    let help = "write a word, a tab and its answer on each line; or name two columns word and \
                label, or input and output";
    match purpose {
        Purpose::Pairs => {
            error!("no column of inputs with one of outputs was found").with_help(help)
        }
        _ => error!("no column of labels was found").with_help(options.advice_or_log(help, "")),
    }
}

pub(super) fn is_a_log() -> Error {
    error!("this is a log of events, and has no labels")
        .with_help("`nerode learn` and `nerode info` read a log if you pass --unlabelled")
}

pub(super) fn no_words() -> Error {
    error!("there are labels, but the column of words is missing or empty")
        .with_help("write a word and its label on each line, under the header word,label")
}

/// The column of the inputs and that of the answers.
fn find(table: &Table, options: &ReadOptions, purpose: Purpose) -> Result<[usize; 2]> {
    let Shape {
        header,
        rows,
        separator,
        width,
        ..
    } = &table.shape;
    let help = |first: &str, second: &str| format!("rename or remove {first} or {second}");
    let named = |role: &Role| role.column(header, rows, |_| Some(0), help);
    let output = named(&TRACE_OUTPUT)
        .ok()
        .flatten()
        .filter(|_| purpose == Purpose::Pairs);
    let (input, answer) = (
        named(&INPUT)?,
        output.map_or_else(|| named(&ANSWER), |own| Ok(Some(own)))?,
    );
    if let (Some(input), Some(answer)) = (input, answer) {
        return Ok([input, answer]);
    }
    if SESSION.is_in(header) && EVENT.is_in(header) && answer.is_none() {
        return Err(is_a_log());
    }
    let is_filled = |&column: &usize| *width == 2 || cells(rows, column).next().is_some();
    let counts_rows = |&column: &usize| {
        header
            .get(column)
            .is_some_and(|name| name.is_empty() || ROW_NUMBER.has(name))
            && cells(rows, column).all(|cell| cell.parse::<u64>().is_ok())
    };
    let used = Vec::from_iter(
        (0..*width)
            .filter(is_filled)
            .filter(|column| !counts_rows(column)),
    );
    let [first, second] = used[..] else {
        return Err(match used.len() {
            1 if answer.is_some() => no_words(),
            count @ 3.. if header.is_empty() => {
                let error = error!(
                    "the rows have {count} cells, parted by `{}`, and no header says which two \
                     to read",
                    separator.name()
                );
                let help = "put a header above them that calls one column input and one output";
                error.with_help(options.advice_or_log(help, ""))
            }
            _ => no_columns(options, purpose),
        });
    };
    let distinct = |column| FxHashSet::from_iter(cells(rows, column)).len();
    let is_answer_first = match (table.shape.labels_in(first), table.shape.labels_in(second)) {
        _ if input.or(answer).is_some() => input == Some(second) || answer == Some(first),
        _ if separator.is_arrow() || table.is_json => false,
        (0, 0) => purpose != Purpose::Pairs && 4 * distinct(first) <= 3 * distinct(second),
        (before, after) => *separator == Separator::FirstSpace || before > after,
    };
    Ok(if is_answer_first {
        [second, first]
    } else {
        [first, second]
    })
}

/// The entries of `table`, and whether a column of sessions repeats a name, so that its rows may be events.
pub(super) fn entries(
    table: Table,
    options: &ReadOptions,
    purpose: Purpose,
) -> Result<(Entries<'static>, bool)> {
    let columns = find(&table, options, purpose)?;
    let Shape {
        header,
        separator,
        notes,
        ..
    } = &table.shape;
    let [input, answer] = columns.map(|column| header.get(column).map_or("", String::as_str));
    let answers = match () {
        () if separator.is_arrow() => Answers::AfterArrows,
        () if CLASS.has(answer) => Answers::Labels,
        () if PROBLEM.has(input) => Answers::OfProblems,
        () if TRACE_OUTPUT.has(answer) => Answers::Outputs,
        () => Answers::Unknown,
    };
    let sessions = SESSION.column(
        header,
        &[],
        |own| (own != columns[0]).then_some(0),
        |_, _| String::new(),
    )?;
    let sessions = sessions
        .filter(|_| answers == Answers::Outputs && REQUEST.has(input) && RESPONSE.has(answer));
    let mut names = FxHashSet::default();
    // Objects may differ in what they call the input and the answer.
    let [inputs, outputs] = [(columns[0], INPUT), (columns[1], ANSWER)].map(|(column, role)| {
        let others = (0..header.len()).filter(|&own| table.is_json && role.has(&header[own]));
        Vec::from_iter([column].into_iter().chain(others))
    });
    let mut all = Entries {
        notes: notes.clone(),
        ..Entries::new(Vec::new(), answers)
    };
    let is_json = table.is_json;
    table.each_row(|row, line| {
        let field = |columns: &[usize]| -> Result<Field<'static>> {
            let field = row.field(
                *columns
                    .iter()
                    .find(|&&column| row.has(column))
                    .unwrap_or(&columns[0]),
            )?;
            let has_break = !is_json && field.text().is_some_and(|text| text.contains('\n'));
            ensure!(
                !has_break,
                "a quote opens here and does not close on this line"
            );
            Ok(field.into_owned())
        };
        let (input, answer) = match row {
            Row::Json(_, []) => (field(&[0])?, field(&[1])?),
            _ => (field(&inputs)?, field(&outputs)?),
        };
        if let Row::Json(value, _) = row {
            ensure!(
                value
                    .as_array()
                    .map_or(outputs.iter().any(|&column| row.has(column)), |pair| pair
                        .len()
                        == 2),
                "expected the fields word and label, or input and output, or a list of the two"
            );
            if matches!(input, Field::Missing) && !answer.is_blank() {
                return Err(error!("the word is null").with_help("the empty word is \"\""));
            }
            if value.is_array() && matches!(answer, Field::Symbols(_)) {
                all.answers = Answers::Outputs;
            }
        }
        names.extend(sessions.map(|column| row.text(column).into_owned()));
        all.entries.push(Entry {
            line,
            input,
            answer,
        });
        Ok(())
    })?;
    let entries = &mut all.entries;
    // Among labelled words, a comment that holds the separator has no label.
    if 2 * entries
        .iter()
        .take(100)
        .filter(|entry| entry.label().is_some())
        .count()
        > entries.len().min(100)
    {
        let is_comment = |entry: &Entry| {
            entry
                .input
                .text()
                .is_some_and(|text| text == "#" || text.starts_with("# "))
                && entry
                    .answer
                    .text()
                    .is_some_and(|text| label(text).is_none() && text.parse::<f64>().is_err())
        };
        entries.retain(|entry| !is_comment(entry));
    }
    if !is_json {
        let answered = entries.iter_mut().filter(|entry| !entry.answer.is_blank());
        unpack_lists(answered.map(|entry| &mut entry.input));
        unpack_lists(entries.iter_mut().map(|entry| &mut entry.answer));
    }
    let may_be_events = (1..entries.len()).contains(&names.len());
    Ok((all, may_be_events))
}

/// Whether each of these entries is one step of a trace, and not a whole trace or a word.
pub(super) fn are_steps(entries: &[Entry]) -> bool {
    let texts = entries
        .iter()
        .map(|entry| Some([entry.input.text()?, entry.answer.text().unwrap_or("")]));
    let Some(steps) = texts.collect::<Option<Vec<_>>>() else {
        return false;
    };
    let counts = |count: fn(&str) -> usize| steps.iter().map(move |step| step.map(count));
    // Whole traces have as many outputs as inputs in nine rows of ten, and some have several.
    let are_whole = |count| {
        let fitting = counts(count).filter(|[inputs, outputs]| inputs == outputs);
        10 * fitting.count() >= 9 * steps.len() && counts(count).any(|[inputs, _]| inputs > 1)
    };
    let are_labels = steps.iter().all(|[_, output]| label(output).is_some())
        && counts(|text| text.chars().count()).any(|[inputs, _]| inputs > 1);
    !are_labels
        && !are_whole(|text| text.split_whitespace().count())
        && !are_whole(|text| text.chars().count())
}
