//! Files of pairs: an input and its output, of any two lengths.

mod layout;
#[cfg(test)]
mod tests;
mod tokens;

use std::path::Path;

use rustc_hash::FxHashMap;

pub(crate) use layout::Form;

use super::words::Field;
use super::{InputFormat, file};
use crate::error::{Result, ensure, error};
use crate::sample::Sample;
use crate::word::{Alphabet, Word};
use tokens::{Cells, Column};

/// Inputs with their outputs, such as problems with their answers.
///
/// If a space stands between two letters or digits anywhere among the inputs, their tokens are the
/// words between spaces. Otherwise each character is a token. The same goes for the outputs.
///
/// ```
/// let sums = nerode::Pairs::parse("12+3=15\n7+8=15")?;
/// assert_eq!(sums.len(), 2);
/// assert_eq!(sums.outputs().names(), ["1", "5"]);
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Pairs {
    pub(crate) inputs: Alphabet,
    pub(crate) outputs: Alphabet,
    /// In the file's order, with its repeats.
    pub(crate) rows: Vec<Pair>,
    /// What the reader had to guess.
    pub(crate) notes: Vec<String>,
    pub(crate) form: Form,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pair {
    pub(crate) input: Word,
    pub(crate) output: Word,
    pub(crate) line: usize,
}

impl Pairs {
    /// Each input and output is written as in a cell of a file.
    pub fn new(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let field = |text: &str| Field::Text(text.to_owned().into());
        let cells = (1..).zip(pairs).map(|(line, (input, output))| Cells {
            line,
            fields: [field(input.as_ref()), field(output.as_ref())],
        });
        Self::of_cells(cells.collect(), Form::Own, Vec::new())
    }

    /// Reads CSV, TSV, JSON Lines, or lines such as `12+3=15` and `a b c -> c b a`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        file::parse_lines(path, |text| {
            Self::read(text, InputFormat::guess(path, text))
        })
    }

    /// As [`Pairs::load`], for text in memory.
    pub fn parse(text: &str) -> Result<Self> {
        let text = file::with_line_feeds(text);
        Self::read(&text, InputFormat::guess(Path::new(""), &text))
    }

    /// Each word with its label or class, or each trace with its outputs.
    pub(crate) fn of_sample(sample: &Sample) -> Self {
        let rows = sample.rows.iter().map(|row| Pair {
            input: row.word.clone(),
            output: row.outputs().collect(),
            line: row.line,
        });
        Self {
            inputs: sample.inputs.clone(),
            outputs: sample.outputs.clone(),
            rows: rows.collect(),
            notes: Vec::new(),
            form: Form::Labelled,
        }
    }

    /// Every line of `text` ends in LF alone.
    pub(crate) fn read(text: &str, format: InputFormat) -> Result<Self> {
        let mut notes = Vec::new();
        let (cells, form) = match format {
            InputFormat::Jsonl => layout::of_json(text)?,
            InputFormat::Dot | InputFormat::Json | InputFormat::Jflap | InputFormat::Kiss2 => {
                return Err(error!(
                    "this is a machine, and inputs with their outputs are needed"
                ));
            }
            _ => layout::of_lines(text, &mut notes)?,
        };
        Self::of_cells(cells, form, notes)
    }

    fn of_cells(cells: Vec<Cells>, form: Form, mut notes: Vec<String>) -> Result<Self> {
        ensure!(!cells.is_empty(), "there is no input with an output");
        let inputs = Column::of_inputs(&cells)?;
        let outputs = Column::of_outputs(&cells, &inputs.alphabet)?;
        ensure!(!inputs.alphabet.is_empty(), "every input is empty");
        ensure!(!outputs.alphabet.is_empty(), "every output is empty");
        let words = inputs.words.into_iter().zip(outputs.words);
        let rows = words.zip(&cells).map(|((input, output), cells)| Pair {
            input,
            output,
            line: cells.line,
        });
        let rows: Vec<Pair> = rows.collect();
        let mut empty = rows.iter().filter(|pair| pair.output.is_empty());
        if let Some(first) = empty.next() {
            notes.push(format!(
                "an empty output is taken as the answer: {} of them, the first on line {}",
                1 + empty.count(),
                first.line
            ));
        }
        Ok(Self {
            inputs: inputs.alphabet,
            outputs: outputs.alphabet,
            rows,
            notes,
            form,
        })
    }

    /// The number of pairs, repeats included.
    #[expect(clippy::len_without_is_empty, reason = "there is always a pair")]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The tokens of the inputs.
    pub fn inputs(&self) -> &Alphabet {
        &self.inputs
    }

    /// The tokens of the outputs.
    pub fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    /// Each input and its output, with spaces between their tokens.
    pub fn iter(&self) -> impl Iterator<Item = (String, String)> {
        let spell = |pair: &Pair| {
            let input = self.inputs.spell(&pair.input);
            (input, self.outputs.spell(&pair.output))
        };
        self.rows.iter().map(spell)
    }

    #[allow(dead_code, reason = "for tapes")]
    pub(crate) fn input(&self, pair: &Pair) -> Vec<&str> {
        Vec::from_iter(pair.input.iter().map(|&token| self.inputs.name(token)))
    }

    pub(crate) fn output(&self, pair: &Pair) -> Vec<&str> {
        Vec::from_iter(pair.output.iter().map(|&token| self.outputs.name(token)))
    }

    /// Fails if one input has two outputs.
    pub fn check_consistent(&self) -> Result<()> {
        let mut firsts = FxHashMap::default();
        for pair in &self.rows {
            let first = *firsts.entry(&pair.input).or_insert(pair);
            if first.output != pair.output {
                let error = error!(
                    "{} has the output {} here, and {} on line {}",
                    self.inputs.shown(&pair.input),
                    self.outputs.shown(&pair.output),
                    self.outputs.shown(&first.output),
                    first.line
                );
                return Err(error.on_line(pair.line).with_help("remove the wrong one"));
            }
        }
        Ok(())
    }
}
