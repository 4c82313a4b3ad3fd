//! A conformance suite as a file of words with their answers, which the readers of words take back.
//! It is written a line at a time, so it may be larger than memory.

use std::io::{self, Cursor, Read};
use std::path::Path;

use serde_json::{Value, json};

use super::file;
use crate::error::{Error, Result, error};
use crate::machine::{Kind, Machine};
use crate::word::{Alphabet, Symbol, Word};

#[derive(Clone, Copy)]
pub(crate) enum SuiteFormat {
    JsonLines,
    /// A table, with this byte between its columns.
    Table(u8),
}

impl SuiteFormat {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        match &*file::extension(path) {
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "csv" => Ok(Self::Table(b',')),
            "tsv" => Ok(Self::Table(b'\t')),
            _ => Err(error!("a suite is written as .jsonl, .csv or .tsv").in_file(path)),
        }
    }

    /// If `tests` gives an error, no file is written.
    pub(crate) fn write(
        self,
        path: &Path,
        machine: &Machine,
        tests: impl Iterator<Item = Result<Word>>,
    ) -> Result<()> {
        let columns = match machine.kind() {
            Kind::Dfa => ["word", "label"],
            Kind::Moore => ["word", "class"],
            Kind::Mealy => ["input", "output"],
        };
        let are_lists = [machine.alphabet(), machine.outputs()].map(needs_lists);
        let line = |word: Word| {
            let input = names(machine.alphabet(), word.iter().copied());
            let output = match machine.kind() {
                Kind::Dfa => json!(machine.label(&word)),
                Kind::Moore => json!(machine.answer(&word)),
                Kind::Mealy => names(machine.outputs(), machine.trace(&word)),
            };
            match self {
                Self::JsonLines => {
                    let object = json!({columns[0]: input, columns[1]: output});
                    Ok(format!("{object}\n").into_bytes())
                }
                Self::Table(between) => {
                    let cells = [cell(&input, are_lists[0]), cell(&output, are_lists[1])];
                    row(cells, between)
                }
            }
        };
        let header = match self {
            Self::JsonLines => Vec::new(),
            Self::Table(between) => row(columns.map(str::to_owned), between)?,
        };
        let mut lines = Lines {
            current: Cursor::new(header),
            rest: tests.map(|word| word.and_then(line)),
            failure: None,
        };
        let written = file::write_from(path, &mut lines);
        lines.failure.map_or(written, Err)
    }
}

fn names(alphabet: &Alphabet, word: impl Iterator<Item = Symbol>) -> Value {
    word.map(|symbol| alphabet.name(symbol)).collect()
}

/// Whether spaces cannot separate these symbols, or a spreadsheet would take one for a formula.
fn needs_lists(alphabet: &Alphabet) -> bool {
    let mut names = alphabet.names().iter();
    names.any(|name| name.contains(' ') || name.starts_with(FORMULA_SIGNS))
}

const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

fn cell(value: &Value, is_list: bool) -> String {
    match value {
        Value::Array(names) if !is_list => {
            Vec::from_iter(names.iter().filter_map(Value::as_str)).join(" ")
        }
        // Readers drop the space, and a spreadsheet then sees text.
        Value::String(class) if class.starts_with(FORMULA_SIGNS) => format!(" {class}"),
        Value::String(class) => class.clone(),
        _ => value.to_string(),
    }
}

fn row(cells: [String; 2], between: u8) -> Result<Vec<u8>> {
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(between).buffer_capacity(256);
    let mut writer = builder.from_writer(Vec::new());
    writer.write_record(cells).map_err(Error::new)?;
    writer.into_inner().map_err(Error::new)
}

struct Lines<I> {
    current: Cursor<Vec<u8>>,
    rest: I,
    failure: Option<Error>,
}

impl<I: Iterator<Item = Result<Vec<u8>>>> Read for Lines<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = self.current.read(buffer)?;
        while filled < buffer.len()
            && let Some(line) = self.rest.next()
        {
            let line = line.map_err(|error| io::Error::other(self.failure.insert(error).clone()));
            self.current = Cursor::new(line?);
            filled += self.current.read(&mut buffer[filled..])?;
        }
        Ok(filled)
    }
}
