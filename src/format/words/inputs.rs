//! The symbols of a file's words.

use rustc_hash::FxHashSet;

use super::entry::Entry;
use crate::error::{Error, Result, error};
use crate::format::epsilon;
use crate::format::spelling::{characters, is_long, mixed, sorted};
use crate::format::table::Field;
use crate::word::{Alphabet, Word};

fn ambiguous((text, line): (&str, usize)) -> Error {
    let error = error!(
        "other words have spaces between their symbols, so {text:?} may be one symbol or several"
    );
    error
        .on_line(line)
        .with_help("list the symbols with --alphabet; a space that is a symbol is ␣")
}

/// The words that have spaces show what the symbols are. If none has, each character is one.
fn infer_alphabet(entries: &[&Entry]) -> Result<Alphabet> {
    let mut names = FxHashSet::default();
    let mut texts = Vec::new();
    for Entry { input, line, .. } in entries {
        let check = |text: &str| match text.contains(|c: char| c.is_control() && c != '\t') {
            true => Err(error!("the word {text:?} holds a control character").on_line(*line)),
            false => Ok(()),
        };
        if let Field::Symbols(symbols) = input {
            symbols.iter().try_for_each(|name| check(name))?;
            names.extend(symbols.iter().map(String::as_str));
        } else if let Some(text) = input
            .text()
            .filter(|text| !text.is_empty() && !epsilon::is_spelling(text))
        {
            check(text)?;
            texts.push((text, *line));
        }
    }
    let (spaced, unspaced): (Vec<(&str, usize)>, Vec<_>) = texts
        .iter()
        .partition(|(text, _)| text.contains(char::is_whitespace));
    names.extend(spaced.iter().flat_map(|(text, _)| text.split_whitespace()));
    let has_spaced = !names.is_empty();
    let has_long = names.iter().any(|name| is_long(name));
    if has_long && let Some([_, word]) = mixed(texts.iter().copied()) {
        return Err(ambiguous(word));
    }
    // Among long symbols, a word without spaces is one symbol.
    names.extend(
        unspaced
            .iter()
            .map(|&(text, _)| text)
            .filter(|text| has_long || !is_long(text)),
    );
    for &(text, line) in unspaced.iter().filter(|_| !has_long) {
        if has_spaced && !characters(text).all(|name| names.contains(name)) {
            return Err(ambiguous((text, line)));
        }
        names.extend(characters(text));
    }
    sorted(names)
}

/// The alphabet, which is inferred if none is given, and the word of each entry.
pub(super) fn words(
    entries: &[&Entry],
    alphabet: Option<&Alphabet>,
) -> Result<(Alphabet, Vec<Word>)> {
    let alphabet = alphabet.map_or_else(|| infer_alphabet(entries), |given| Ok(given.clone()))?;
    let symbol = |name: &String| {
        alphabet
            .find(name)
            .ok_or_else(|| error!("{name:?} is not in the alphabet {alphabet}"))
    };
    let word = |entry: &&Entry| {
        let text = entry.input.text().unwrap_or_default();
        let word = match &entry.input {
            Field::Symbols(symbols) => symbols.iter().map(symbol).collect(),
            _ => alphabet
                .parse(text)
                .or_else(|error| epsilon::is_spelling(text).then(Word::new).ok_or(error)),
        };
        word.map_err(|error| error.on_line(entry.line))
    };
    let words = entries.iter().map(word).collect::<Result<_>>()?;
    Ok((alphabet, words))
}
