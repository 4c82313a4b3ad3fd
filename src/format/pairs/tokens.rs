//! Where one token of a file's pairs ends and the next begins.

use rustc_hash::FxHashSet;

use crate::error::{Result, error};
use crate::format::words::{Field, sorted};
use crate::word::{Alphabet, Word};

/// A column with no more answers than this, such as `yes` and `no`, has a token for each.
const MOST_CLASSES: usize = 20;
/// And so many rows for each answer, or they are just a few short strings.
const ROWS_FOR_A_CLASS: usize = 4;

/// An input and its output, as a file gives them.
pub(super) struct Cells {
    pub(super) line: usize,
    pub(super) fields: [Field<'static>; 2],
}

/// All the inputs, or all the outputs.
pub(super) struct Column {
    pub(super) alphabet: Alphabet,
    pub(super) words: Vec<Word>,
}

fn texts(cells: &[Cells], side: usize) -> impl Iterator<Item = &str> + Clone {
    cells.iter().filter_map(move |row| match &row.fields[side] {
        Field::Text(text) => Some(text.trim()).filter(|text| !text.is_empty()),
        Field::Symbols(_) => None,
    })
}

fn is_long(token: &str) -> bool {
    token.chars().nth(1).is_some()
}

/// Whether the spaces say more than that each character is a token: `12 3` is not `1 23`, but
/// `12 + 3` is `12+3`.
fn are_words<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let parts_two = |text: &str| {
        let words = text.split_whitespace();
        words.clone().zip(words.skip(1)).any(|(left, right)| {
            left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
        })
    };
    let mut spaced = texts.filter(|text| text.contains(char::is_whitespace));
    spaced.clone().any(parts_two) && spaced.any(|text| text.split_whitespace().any(is_long))
}

/// Whether the outputs are a few words that come again and again.
fn are_classes<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> bool {
    let classes: FxHashSet<&str> = texts.clone().collect();
    classes.len() <= MOST_CLASSES.min(texts.count() / ROWS_FOR_A_CLASS)
        && classes
            .iter()
            .all(|class| class.chars().all(char::is_alphabetic))
}

impl Column {
    pub(super) fn of_inputs(cells: &[Cells]) -> Result<Self> {
        Self::new(cells, 0, are_words(texts(cells, 0)))
    }

    /// An output with no space, such as the largest of some numbers, may be a token of `inputs`.
    pub(super) fn of_outputs(cells: &[Cells], inputs: &Alphabet) -> Result<Self> {
        let texts = texts(cells, 1);
        let is_spaced = are_words(texts.clone())
            || are_classes(texts.clone())
            || texts.clone().all(|text| inputs.find(text).is_some());
        Self::new(cells, 1, is_spaced)
    }

    fn new(cells: &[Cells], side: usize, is_spaced: bool) -> Result<Self> {
        let mut names = FxHashSet::default();
        for row in cells {
            for token in tokens(&row.fields[side], is_spaced) {
                if token.trim().is_empty() || token.contains(char::is_control) {
                    let error = error!("the token {token:?} is blank or holds a control character");
                    return Err(error.on_line(row.line));
                }
                names.insert(token);
            }
        }
        let alphabet = sorted(names)?;
        let word = |row: &Cells| {
            let tokens = tokens(&row.fields[side], is_spaced);
            tokens.filter_map(|token| alphabet.find(token)).collect()
        };
        let words = cells.iter().map(word).collect();
        Ok(Self { alphabet, words })
    }
}

fn tokens<'a>(field: &'a Field, is_spaced: bool) -> Box<dyn Iterator<Item = &'a str> + 'a> {
    match field {
        Field::Symbols(names) => Box::new(names.iter().map(String::as_str)),
        Field::Text(text) if is_spaced => Box::new(text.split_whitespace()),
        Field::Text(text) => Box::new(text.matches(|c: char| !c.is_whitespace())),
    }
}
