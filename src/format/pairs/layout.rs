//! Where on each line of a file the input and the output stand.

use serde_json::Value;

use super::tokens::Cells;
use crate::error::{Result, error};
use crate::format::words::{Field, csv_rows, each_json_value, json_field, unpack_lists};

/// The layout is decided on this many rows.
const LOOK_AHEAD: usize = 200;
/// The most rows of titles above pairs whose columns have no name that we know.
const MOST_TITLES: usize = 5;
/// In each list, an earlier name wins over a later.
const INPUT_NAMES: [&str; 15] = [
    "problem",
    "source",
    "src",
    "prompt",
    "question",
    "command",
    "expression",
    "in",
    "word",
    "string",
    "sequence",
    "seq",
    "trace",
    "text",
    "x",
];
/// Those that no file of labelled words has. `input`, which both kinds have, wins over all.
const OWN_INPUT_NAMES: &[&str] = INPUT_NAMES.split_at(8).0;
const OUTPUT_NAMES: [&str; 13] = [
    "output",
    "answer",
    "target",
    "tgt",
    "completion",
    "solution",
    "result",
    "response",
    "action",
    "out",
    "label",
    "class",
    "y",
];

/// What a file's layout says of whether it holds pairs, or labelled words or traces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// An arrow on each line.
    Arrows,
    /// `=` on each line, or a column such as `problem`.
    Own,
    /// It could be either.
    Shared,
    /// A column called `label` or `class`.
    Labelled,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Byte(u8),
    Arrow(&'static str),
    Equals,
    Space,
}

/// An earlier group wins over a later. Within one, only a header can decide.
const SEPARATORS: [&[Separator]; 6] = [
    &[Separator::Byte(b'\t')],
    // The second is the SCAN benchmark's, whose lines begin with `IN:`.
    &[Separator::Arrow("-->"), Separator::Arrow(" OUT:")],
    &[Separator::Arrow("->"), Separator::Arrow("→")],
    &[Separator::Arrow("=>")],
    &[
        Separator::Byte(b','),
        Separator::Byte(b';'),
        Separator::Byte(b'|'),
        Separator::Equals,
    ],
    &[Separator::Space],
];

/// The line on which a row begins, and its cells.
type Row = (usize, Vec<String>);

impl Separator {
    /// Each row that is not empty.
    fn rows(self, text: &str) -> impl Iterator<Item = Row> {
        let cells = move |line: &str| {
            let cells: Vec<&str> = match self {
                Self::Arrow(" OUT:") => line.trim_start_matches("IN:").split(" OUT:").collect(),
                Self::Arrow(arrow) => line.split(arrow).collect(),
                Self::Equals => line.split('=').collect(),
                _ => line.split_whitespace().collect(),
            };
            cells.iter().map(|cell| cell.trim().to_owned()).collect()
        };
        let all: Box<dyn Iterator<Item = Row>> = match self {
            Self::Byte(byte) => Box::new(csv_rows(text, byte)),
            _ => Box::new((1..).zip(text.lines().map(cells))),
        };
        all.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
    }

    fn name(self) -> String {
        match self {
            Self::Byte(b'\t') => "a tab".to_owned(),
            Self::Byte(byte) => format!("`{}`", char::from(byte)),
            Self::Arrow(arrow) => format!("`{}`", arrow.trim()),
            Self::Equals => "`=`".to_owned(),
            Self::Space => "a space".to_owned(),
        }
    }

    fn form(self) -> Form {
        match self {
            Self::Arrow(_) => Form::Arrows,
            Self::Equals => Form::Own,
            _ => Form::Shared,
        }
    }
}

/// The columns of the inputs and the outputs, if `header` names both.
fn named(header: &[impl AsRef<str>]) -> Option<([usize; 2], Form)> {
    let plain = |name: &str| {
        let name = name.trim_matches(|c: char| !c.is_alphanumeric());
        let name = name.to_lowercase();
        let name = name.strip_suffix("_text").unwrap_or(&name);
        name.strip_suffix('s').unwrap_or(name).to_owned()
    };
    let header = Vec::from_iter(header.iter().map(|name| plain(name.as_ref())));
    let find = |name: &&str| header.iter().position(|found| *found == plain(name));
    let input = find(&"input").or_else(|| INPUT_NAMES.iter().find_map(find))?;
    let output = OUTPUT_NAMES.iter().find_map(find)?;
    let form = if OWN_INPUT_NAMES.contains(&&*header[input]) {
        Form::Own
    } else if ["label", "class"].iter().find_map(find) == Some(output) {
        Form::Labelled
    } else {
        Form::Shared
    };
    Some(([input, output], form))
}

struct Layout {
    separator: Separator,
    columns: [usize; 2],
    /// The rows before the pairs.
    skipped: usize,
    width: usize,
    form: Form,
}

fn is_pair(cells: &[String]) -> bool {
    cells.len() >= 2 && cells[2..].iter().all(String::is_empty)
}

fn is_comment(cells: &[String]) -> bool {
    cells.len() == 1 && cells[0].starts_with('#')
}

fn with_header(separator: Separator, text: &str) -> Option<Layout> {
    let mut follows_pairs = false;
    for (index, (_, cells)) in separator.rows(text).take(LOOK_AHEAD).enumerate() {
        if let Some((columns, form)) = named(&cells) {
            // Below other pairs, `x` and `y` are tokens. A title in words is no header either.
            let is_token = follows_pairs && cells[columns[0]].len() <= 2;
            if is_token || (separator == Separator::Space && cells.len() > 2) {
                return None;
            }
            return Some(Layout {
                separator,
                columns,
                skipped: index + 1,
                width: cells.len(),
                form: Some(separator.form())
                    .filter(|&form| form != Form::Shared)
                    .unwrap_or(form),
            });
        }
        follows_pairs |= is_pair(&cells) && !cells[1].is_empty();
    }
    None
}

/// How many rows of titles there are, if most of the rest are two cells. A title has two letters
/// that no pair has.
fn titles(separator: Separator, text: &str) -> Option<usize> {
    let rows = separator.rows(text).map(|(_, cells)| cells);
    let rows = Vec::from_iter(rows.take(LOOK_AHEAD));
    let is_title = |&index: &usize| {
        let later = rows[index + 1..].concat().concat();
        let mut letters = Vec::from_iter(rows[index].concat().chars());
        letters.retain(|&letter| letter.is_alphabetic() && !later.contains(letter));
        letters.dedup();
        is_comment(&rows[index]) || (letters.len() >= 2 && rows.len() > index + 2 * MOST_TITLES)
    };
    let last = (0..rows.len().min(MOST_TITLES)).rfind(is_title);
    let first_pair = rows.iter().position(|cells| is_pair(cells))?;
    let skipped = last.map_or(0, |last| last + 1).max(first_pair);
    let body = || rows[skipped..].iter().filter(|cells| !is_comment(cells));
    let pairs = body().filter(|cells| is_pair(cells));
    let is_filled = pairs.clone().any(|cells| !cells[1].is_empty());
    (is_filled && skipped <= LOOK_AHEAD / 4 && 2 * pairs.count() > body().count())
        .then_some(skipped)
}

fn guess(text: &str, notes: &mut Vec<String>) -> Result<Layout> {
    let mut all = SEPARATORS.into_iter().flatten();
    if let Some(layout) = all.find_map(|&separator| with_header(separator, text)) {
        return Ok(layout);
    }
    let help = "name the columns input and output in a header, or put a tab between the two";
    for group in SEPARATORS {
        let fit = |&separator: &Separator| Some((separator, titles(separator, text)?));
        let (separator, skipped) = match group.iter().filter_map(fit).collect::<Vec<_>>()[..] {
            [] => continue,
            [only] => only,
            [(first, _), (second, _), ..] => {
                let [first, second] = [first, second].map(Separator::name);
                let error = error!("either {first} or {second} may end the input on each line");
                return Err(error.with_help(help));
            }
        };
        let titles = separator.rows(text).take(skipped);
        if let Some((line, _)) = titles.filter(|(_, cells)| !is_comment(cells)).last() {
            notes.push(format!(
                "the pairs begin below line {line}, which is taken for a title"
            ));
        }
        return Ok(Layout {
            separator,
            columns: [0, 1],
            skipped,
            width: 2,
            form: separator.form(),
        });
    }
    Err(error!("no column of inputs with one of outputs was found").with_help(help))
}

impl Layout {
    fn check(&self, cells: &[String]) -> Result<()> {
        let separator = self.separator.name();
        let has_break = |&column: &usize| cells.get(column).is_some_and(|cell| cell.contains('\n'));
        if self.columns.iter().any(has_break) {
            return Err(error!("a quote opens here and does not close on this line"));
        }
        if self.columns.iter().any(|&column| column >= cells.len()) {
            let error = error!("this row lacks its input or its output");
            return Err(error.with_help(format_args!("put {separator} between the two")));
        }
        if cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            let error = error!("this row has {separator} more often than the others");
            return Err(error.with_help("save it as CSV, with quotes round a cell that holds one"));
        }
        Ok(())
    }
}

pub(super) fn of_lines(text: &str, notes: &mut Vec<String>) -> Result<(Vec<Cells>, Form)> {
    let layout = guess(text, notes)?;
    let mut rows = Vec::new();
    for (line, mut cells) in layout.separator.rows(text).skip(layout.skipped) {
        if is_comment(&cells) {
            continue;
        }
        layout.check(&cells).map_err(|error| error.on_line(line))?;
        let take = |column: usize| Field::Text(std::mem::take(&mut cells[column]).into());
        let fields = layout.columns.map(take);
        rows.push(Cells { line, fields });
    }
    for side in [0, 1] {
        unpack_lists(rows.iter_mut().map(|row| &mut row.fields[side]));
    }
    Ok((rows, layout.form))
}

pub(super) fn of_json(text: &str) -> Result<(Vec<Cells>, Form)> {
    let mut rows = Vec::new();
    let mut form = Form::Shared;
    each_json_value(text, |value, line| {
        let (layout, mut values): (_, Vec<Value>) = match value {
            Value::Array(pair) if pair.len() == 2 => (Some(([0, 1], Form::Shared)), pair),
            Value::Object(fields) => {
                let layout = named(&Vec::from_iter(fields.keys()));
                (layout, fields.into_values().collect())
            }
            _ => (None, Vec::new()),
        };
        let Some((columns, own_form)) = layout else {
            let help = "problem and answer, source and target, or prompt and completion also do";
            return Err(error!("expected the fields input and output").with_help(help));
        };
        let [input, output] = columns.map(|column| values[column].take());
        if input.is_null() || output.is_null() {
            let error = error!("the input or the output is null");
            return Err(error.with_help("an empty one is \"\""));
        }
        let fields = [json_field(input)?, json_field(output)?];
        rows.push(Cells { line, fields });
        form = own_form;
        Ok(())
    })?;
    Ok((rows, form))
}
