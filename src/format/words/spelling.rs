//! Where one symbol of a file's words ends and the next begins.

use rustc_hash::FxHashSet;

use super::{Entry, Field, MOST_SYMBOLS};
use crate::error::{Error, Result, ensure_limit, error};
use crate::format::epsilon;
use crate::sample::alphabetical;
use crate::word::{Alphabet, Symbol, Word};

/// Splits a file's words into symbols.
pub(super) struct Speller {
    pub(super) alphabet: Alphabet,
}

fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.matches(|c: char| !c.is_whitespace())
}

/// The alphabet of `names`: first the numbers, in numerical order, and then the rest.
pub(crate) fn sorted(names: FxHashSet<&str>) -> Result<Alphabet> {
    ensure_limit!(
        names.len() <= MOST_SYMBOLS,
        "the words have {} different symbols, and the limit is {MOST_SYMBOLS}",
        names.len()
    );
    let mut names = Vec::from_iter(names);
    names.sort_unstable_by_key(|name| alphabetical(name));
    let mut alphabet = Alphabet::default();
    for name in names {
        alphabet.intern(name)?;
    }
    Ok(alphabet)
}

fn check_printable(text: &str, line: usize) -> Result<()> {
    if text.contains(|c: char| c.is_control() && c != '\t') {
        return Err(error!("the word {text:?} holds a control character").on_line(line));
    }
    Ok(())
}

fn ambiguous(text: &str, line: usize) -> Error {
    let error = error!(
        "other words have spaces between their symbols, so {text:?} may be one symbol or several"
    );
    error
        .on_line(line)
        .with_help("list the symbols with --alphabet")
}

/// The words that have spaces show what the symbols are. If none has, each character is one.
fn infer_alphabet(entries: &[Entry]) -> Result<Alphabet> {
    let mut names = FxHashSet::default();
    let mut unspaced = Vec::new();
    for Entry { input, line, .. } in entries {
        match input {
            Field::Symbols(symbols) => {
                for name in symbols {
                    check_printable(name, *line)?;
                    names.insert(name.as_str());
                }
            }
            Field::Text(text) if text.trim().contains(char::is_whitespace) => {
                check_printable(text, *line)?;
                names.extend(text.split_whitespace());
            }
            Field::Text(text) if epsilon::is_spelling(text.trim()) => {}
            Field::Text(text) => {
                check_printable(text, *line)?;
                unspaced.push((text.trim(), *line));
            }
        }
    }
    let has_spaced = !names.is_empty();
    let texts = unspaced.iter().map(|&(text, _)| text);
    if names.iter().any(|name| name.chars().count() > 1) {
        // Among long symbols, a word without spaces is one symbol. But if that would make more new
        // symbols than are known, these are more likely words whose spaces were left out.
        let new: FxHashSet<&str> = texts.clone().filter(|text| !names.contains(text)).collect();
        if new.len() > names.len()
            && let Some(&(text, line)) = unspaced.iter().find(|(text, _)| new.contains(text))
        {
            return Err(ambiguous(text, line));
        }
        names.extend(texts.filter(|text| !text.is_empty()));
    } else {
        names.extend(texts.filter(|text| text.chars().count() == 1));
        for &(text, line) in &unspaced {
            if has_spaced && !characters(text).all(|name| names.contains(name)) {
                return Err(ambiguous(text, line));
            }
            names.extend(characters(text));
        }
    }
    sorted(names)
}

impl Speller {
    /// Without an `alphabet`, one is inferred from the words.
    pub(super) fn new(entries: &[Entry], alphabet: Option<&Alphabet>) -> Result<Self> {
        let alphabet = match alphabet {
            Some(alphabet) => alphabet.clone(),
            None => infer_alphabet(entries)?,
        };
        Ok(Self { alphabet })
    }

    pub(super) fn word(&self, field: &Field) -> Result<Word> {
        let alphabet = &self.alphabet;
        match field {
            Field::Text(text) => match alphabet.parse(text) {
                Err(_) if epsilon::is_spelling(text.trim()) => Ok(Word::new()),
                parsed => parsed,
            },
            Field::Symbols(symbols) => {
                let symbol = |name: &String| {
                    alphabet
                        .find(name)
                        .ok_or_else(|| error!("{name:?} is not in the alphabet {alphabet}"))
                };
                symbols.iter().map(symbol).collect()
            }
        }
    }
}

/// The outputs in `text`, if it has one for each of `count` inputs. They stand between spaces or,
/// if there is no space, each character is one.
pub(crate) fn one_each(text: &str, count: usize) -> Option<Vec<&str>> {
    let spaced: Vec<&str> = text.split_whitespace().collect();
    let outputs = if spaced.len() == 1 && count > 1 {
        characters(text).collect()
    } else {
        spaced
    };
    (outputs.len() == count).then_some(outputs)
}

/// A trace's earlier outputs, and its last.
pub(super) type Outputs = (Box<[Symbol]>, Symbol);

/// The output alphabet of traces whose inputs are `words`, and the outputs of each.
pub(super) fn outputs(entries: &[Entry], words: &[Word]) -> Result<(Alphabet, Vec<Outputs>)> {
    let mut traces = Vec::new();
    for (Entry { answer, line, .. }, word) in entries.iter().zip(words) {
        let outputs = match answer {
            Field::Text(text) => one_each(text, word.len()),
            Field::Symbols(symbols) if symbols.len() != word.len() => None,
            Field::Symbols(symbols) => Some(symbols.iter().map(String::as_str).collect()),
        };
        let miscount = || {
            error!("there are {} inputs, but not as many outputs", word.len())
                .on_line(*line)
                .with_help("a trace has one output for each input, with spaces between them")
        };
        traces.push(outputs.ok_or_else(miscount)?);
    }
    let alphabet = sorted(traces.iter().flatten().copied().collect())?;
    let numbered = |trace: &Vec<&str>| {
        let mut outputs: Word = trace
            .iter()
            .filter_map(|name| alphabet.find(name))
            .collect();
        let last = outputs.pop().unwrap_or_default();
        (outputs.into(), last)
    };
    let traces = traces.iter().map(numbered).collect();
    Ok((alphabet, traces))
}
