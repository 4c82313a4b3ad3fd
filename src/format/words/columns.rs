//! Which column of a table holds the inputs, and which their answers.

use rustc_hash::FxHashSet;

use super::entry::{Answers, Entries, Entry};
use crate::error::{Error, Result, error};
use crate::format::ReadOptions;
use crate::format::table::names::{
    ANSWER, CLASS, EVENT, INPUT, PROBLEM, ROW_NUMBER, Role, SESSION, TRACE_OUTPUT, label,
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
        output.map_or_else(|| named(&ANSWER), |column| Ok(Some(column)))?,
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

/// The input and the answer in `row`. Objects may differ in what they call the two, so each has a
/// list of columns, of which the first that the row has counts.
fn entry(row: Row, line: usize, columns: &[Vec<usize>; 2]) -> Result<Entry<'static>> {
    let field = |side: usize| {
        let column = match row {
            Row::Json(list, []) => list.get(2).is_none().then_some(side),
            Row::Json(..) => columns[side]
                .iter()
                .copied()
                .find(|&column| row.has(column)),
            Row::Cells(_) => Some(columns[side][0]),
        };
        let lack = || error!("expected the fields word and label, or input and output");
        row.field(column.ok_or_else(lack)?).map(Field::into_owned)
    };
    let (input, answer) = (field(0)?, field(1)?);
    let has_break = |field: &Field| field.text().is_some_and(|text| text.contains('\n'));
    match row {
        Row::Cells(_) if has_break(&input) || has_break(&answer) => {
            Err(error!("a quote opens here and does not close on this line"))
        }
        Row::Json(..) if matches!(input, Field::Missing) && !answer.is_blank() => {
            Err(error!("the word is null").with_help("the empty word is \"\""))
        }
        _ => Ok(Entry {
            line,
            input,
            answer,
        }),
    }
}

pub(super) fn entries(
    table: Table,
    options: &ReadOptions,
    purpose: Purpose,
) -> Result<Entries<'static>> {
    let columns = find(&table, options, purpose)?;
    let (header, is_json) = (table.shape.header.clone(), table.is_json);
    let [input, answer] = columns.map(|column| header.get(column).map_or("", String::as_str));
    let mut answers = match table.shape.separator.is_arrow() {
        true => Answers::AfterArrows,
        _ if CLASS.has(answer) => Answers::Labels,
        _ if PROBLEM.has(input) => Answers::OfProblems,
        _ if TRACE_OUTPUT.has(answer) => Answers::Outputs,
        _ => Answers::Unknown,
    };
    let others = || (0..header.len()).filter(|column| !columns.contains(column));
    let ranked = others().filter_map(|column| Some((SESSION.rank(&header[column])?, column)));
    let session = ranked.min().filter(|_| answers == Answers::Outputs);
    let columns = [(columns[0], INPUT), (columns[1], ANSWER)].map(|(column, role)| {
        let alike = others().filter(|&column| role.has(&header[column]));
        Vec::from_iter([column].into_iter().chain(alike))
    });
    let notes = table.shape.notes.clone();
    let (mut entries, mut sessions) = (Vec::new(), FxHashSet::default());
    table.each_row(|row, line| {
        let entry = entry(row, line, &columns)?;
        if let (Row::Json(_, []), Field::Symbols(_)) = (row, &entry.answer) {
            answers = Answers::Outputs;
        }
        sessions.extend(session.map(|(_, column)| row.text(column).into_owned()));
        entries.push(entry);
        Ok(())
    })?;
    // Among labelled words, a comment that holds the separator has no label.
    let is_comment = |entry: &Entry| {
        let is_prose = |text: &str| label(text).is_none() && text.parse::<f64>().is_err();
        let is_marked = |text: &str| text == "#" || text.starts_with("# ");
        entry.input.text().is_some_and(is_marked) && entry.answer.text().is_some_and(is_prose)
    };
    let labels = |entries: &[Entry]| entries.iter().filter_map(Entry::label).count();
    if entries.iter().any(is_comment) && 2 * labels(&entries) > entries.len() {
        entries.retain(|entry| !is_comment(entry));
    }
    if !is_json {
        let answered = entries.iter_mut().filter(|entry| !entry.answer.is_blank());
        unpack_lists(answered.map(|entry| &mut entry.input));
        unpack_lists(entries.iter_mut().map(|entry| &mut entry.answer));
    }
    let has_steps = (1..entries.len()).contains(&sessions.len()) && are_steps(&entries);
    let steps = has_steps.then(|| [input, answer].map(str::to_owned));
    Ok(Entries {
        entries,
        answers,
        steps,
        notes,
    })
}

/// Whether each of these entries is one step of a trace, and not a whole trace or a word.
fn are_steps(entries: &[Entry]) -> bool {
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
