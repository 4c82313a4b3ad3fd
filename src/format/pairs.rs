//! Files of pairs: an input and its output, of any two lengths.

#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{self, SPACE_NOTE, compose, hardly_recur, is_long, keep_spaces, mixed};
use super::table::Field;
use super::words::Entry;
use crate::error::{Result, ensure, error};
use crate::sample::Sample;
use crate::word::{Alphabet, Word};

/// A column with no more answers than this, such as `yes` and `no`, has a token for each.
const MOST_CLASSES: usize = 20;
/// The fewest rows for each answer at which answers are single tokens, and not a few short strings.
const ROWS_FOR_A_CLASS: usize = 4;
/// A model could not read one input in so many, if each of those had a token of its own.
const ROWS_FOR_A_RARE_TOKEN: usize = 10;

/// Inputs with their outputs, such as problems with their answers.
///
/// If a space stands between two letters or digits anywhere among the inputs, their tokens are the
/// words between spaces, unless those hardly ever recur. Otherwise each character is a token. The
/// same goes for the outputs.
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
    /// The pairs in the file's order, with its repeats.
    pub(crate) rows: Vec<Pair>,
    /// What the reader had to guess.
    pub(crate) notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pair {
    pub(crate) input: Word,
    pub(crate) output: Word,
    pub(crate) line: usize,
}

impl Pairs {
    /// Each input and output is written as in a cell of a file, but a space is never a token.
    pub fn new(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let (inputs, outputs): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let rows = (1..).zip(fields(&inputs).zip(fields(&outputs)));
        let entries = rows.map(|(line, (input, answer))| Entry {
            line,
            input,
            answer,
        });
        Self::of_entries(entries.collect(), Vec::new())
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
        }
    }

    pub(super) fn of_entries(entries: Vec<Entry>, mut notes: Vec<String>) -> Result<Self> {
        ensure!(!entries.is_empty(), "there is no input with an output");
        let lines = Vec::from_iter(entries.iter().map(|entry| entry.line));
        let (inputs, outputs) = entries
            .into_iter()
            .map(|entry| (entry.input, entry.answer))
            .unzip();
        let (inputs, problems) = tokens(inputs, &lines, None, &mut notes)?;
        let (outputs, answers) = tokens(outputs, &lines, Some(&inputs), &mut notes)?;
        ensure!(!inputs.is_empty(), "every input is empty");
        ensure!(!outputs.is_empty(), "every output is empty");
        let words = problems.into_iter().zip(answers).zip(lines);
        let rows = words.map(|((input, output), line)| Pair {
            input,
            output,
            line,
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
            inputs,
            outputs,
            rows,
            notes,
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

/// Whether the spaces say more than that each character is a token: `12 3` is not `1 23`, but
/// `12 + 3` is `12+3`.
fn have_words<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let parts_two = |text: &str| {
        let words = text.split_whitespace();
        words.clone().zip(words.skip(1)).any(|(left, right)| {
            left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
        })
    };
    let mut spaced = texts.filter(|text| text.contains(char::is_whitespace));
    spaced.clone().any(parts_two) && spaced.any(|text| text.split_whitespace().any(is_long))
}

/// One column of pairs that a program has made, in which any words between spaces are tokens.
fn fields(texts: &[impl AsRef<str>]) -> impl Iterator<Item = Field<'_>> {
    let texts = texts.iter().map(AsRef::as_ref);
    let is_spaced = have_words(texts.clone());
    texts.map(move |text| match is_spaced {
        true => Field::Symbols(text.split_whitespace().map(str::to_owned).collect()),
        false => Field::Text(text.into()),
    })
}

/// Whether the outputs are a few words that come again and again.
fn are_classes<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let classes: FxHashSet<&str> = texts.clone().collect();
    classes.len() <= MOST_CLASSES.min(texts.count() / ROWS_FOR_A_CLASS)
        && classes
            .iter()
            .all(|class| class.chars().all(|c| c.is_alphabetic() || c == ' '))
        && classes.iter().any(|class| !class.contains(' '))
}

/// The tokens of one column, and its words. For the outputs, `inputs` are the tokens of the inputs:
/// an output with no space, such as the largest of some numbers, may be one of them.
fn tokens(
    mut fields: Vec<Field>,
    lines: &[usize],
    inputs: Option<&Alphabet>,
    notes: &mut Vec<String>,
) -> Result<(Alphabet, Vec<Word>)> {
    if let Some(row) = fields
        .iter()
        .position(|field| matches!(field, Field::Missing))
    {
        let error = error!("this row lacks its input or its output").on_line(lines[row]);
        return Err(
            error.with_help("write both, as the other rows do; in JSON, an empty one is \"\"")
        );
    }
    fields.iter_mut().for_each(compose);
    let placed = fields
        .iter()
        .zip(lines)
        .filter_map(|(field, &line)| Some((field.text()?, line)));
    let placed = placed.filter(|(text, _)| !text.is_empty());
    let texts = placed.clone().map(|(text, _)| text);
    let mut is_spaced = inputs.is_some_and(|inputs| {
        are_classes(texts.clone()) || texts.clone().all(|text| inputs.symbol(text).is_some())
    });
    if !is_spaced && have_words(texts.clone()) {
        is_spaced = !hardly_recur(texts, &[' '], ROWS_FOR_A_RARE_TOKEN);
        if !is_spaced {
            keep_spaces(fields.iter_mut());
            notes.push(SPACE_NOTE.to_owned());
        } else if let Some([(spaced, line), (other, _)]) = mixed(placed) {
            let error = error!(
                "{spaced:?} has a space and most of its column has none, so {other:?} may be one \
                 token or several"
            );
            let help = "if each character is a token, write the space as ␣; if not, write each \
                        cell as a list, such as ['ab', 'c']";
            return Err(error.on_line(line).with_help(help));
        }
    }
    spelling::words(fields.iter().zip(lines.iter().copied()), is_spaced)
}
