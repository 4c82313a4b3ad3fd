//! Where one symbol of a word ends and the next begins.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::guess::commonest;
use super::table::Field;
use crate::error::{Result, ensure_limit, error};
use crate::sample::alphabetical;
use crate::word::{Alphabet, SPACE, Word, composed};

pub(super) const MOST_SYMBOLS: usize = 65_536;
pub(super) const SPACE_NOTE: &str = "what stands between the spaces hardly ever recurs, so each character is read as a symbol, \
      and a space as ␣";

/// The characters of `text`, less its spaces.
pub(super) fn characters(text: &str) -> impl Iterator<Item = &str> {
    text.matches(|c: char| !c.is_whitespace())
}

pub(super) fn is_long(symbol: &str) -> bool {
    symbol.chars().nth(1).is_some()
}

/// The alphabet of `names`: first the numbers, in numerical order, and then the rest.
pub(super) fn sorted(names: FxHashSet<&str>) -> Result<Alphabet> {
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

/// Whether the pieces between the `marks` of `texts` are too rare to be symbols, as those of names
/// and telephone numbers are. The texts have few pieces each, and at least one text in
/// `texts_for_a_rare` has a piece of three characters or more that no other has.
pub(super) fn hardly_recur<'a>(
    texts: impl Iterator<Item = &'a str> + Clone,
    marks: &[char],
    texts_for_a_rare: usize,
) -> bool {
    const FEWEST_RARE: usize = 16;
    const SAMPLE: usize = 1000;
    let mut counts = FxHashMap::<&str, usize>::default();
    let mut sizes = Vec::new();
    // Anything recurs in a file that is long enough, so only a sample counts. A hash draws it, so
    // that the order of the rows changes nothing.
    let stride = texts.clone().count().div_ceil(SAMPLE).max(1) as u64;
    let is_drawn = |text: &&str| (FxBuildHasher.hash_one(text) >> 8).is_multiple_of(stride);
    for text in texts.filter(is_drawn) {
        sizes.push(text.split(marks).count());
        for piece in text.split(marks) {
            if piece.chars().nth(2).is_some() {
                *counts.entry(piece).or_default() += 1;
            }
        }
    }
    counts.retain(|_, count| *count == 1);
    let with_digits = counts
        .keys()
        .filter(|piece| piece.contains(|c: char| c.is_ascii_digit()));
    let (rows, pieces) = (sizes.len(), sizes.iter().sum::<usize>());
    let is_regular = commonest(sizes.into_iter()).is_some_and(|(_, count)| 2 * count >= rows);
    // Sentences and lists of numbers have rare pieces too, but more of them, in no fixed shape.
    let are_codes = is_regular && 2 * with_digits.count() > counts.len() && pieces < 6 * rows;
    counts.len() >= FEWEST_RARE.max(rows / texts_for_a_rare) && (pieces < 3 * rows || are_codes)
}

/// Makes a symbol of each space in `fields`.
pub(super) fn keep_spaces<'a, 'b: 'a>(fields: impl Iterator<Item = &'a mut Field<'b>>) {
    for field in fields {
        if let Some(text) = field
            .text()
            .filter(|text| text.contains(char::is_whitespace))
        {
            *field = Field::Text(text.replace(char::is_whitespace, SPACE).into());
        }
    }
}

/// Gives each accent in `field` its composed form, so that it has one spelling.
pub(super) fn compose(field: &mut Field) {
    match field {
        Field::Text(text) if !text.is_ascii() => *text = composed(text).into_owned().into(),
        Field::Symbols(names) if !names.iter().all(|name| name.is_ascii()) => {
            *names = names
                .iter()
                .map(|name| composed(name).into_owned())
                .collect();
        }
        _ => {}
    }
}

/// The line of a text with spaces and that of one without, if the texts without would add more
/// symbols than those with spaces have. They are then as likely to be spelled letter by letter.
pub(super) fn mixed<'a>(
    texts: impl Iterator<Item = (&'a str, usize)> + Clone,
) -> Option<[(&'a str, usize); 2]> {
    let mut spaced = texts
        .clone()
        .filter(|(text, _)| text.contains(char::is_whitespace));
    let names = FxHashSet::from_iter(spaced.clone().flat_map(|(text, _)| text.split_whitespace()));
    let mut new =
        texts.filter(|(text, _)| !text.contains(char::is_whitespace) && !names.contains(text));
    let count = FxHashSet::from_iter(new.clone().map(|(text, _)| text)).len();
    Some([spaced.next()?, new.next()?]).filter(|_| count > names.len())
}

/// The alphabet of these fields, and the word that each is. If `is_spaced`, spaces part the symbols
/// of a text, and otherwise each character is one.
pub(super) fn words<'a>(
    fields: impl Iterator<Item = (&'a Field<'a>, usize)> + Clone,
    is_spaced: bool,
) -> Result<(Alphabet, Vec<Word>)> {
    let each = |field: &'a Field, take: &mut dyn FnMut(&'a str)| match field {
        Field::Missing => {}
        Field::Symbols(names) => names.iter().for_each(|name| take(name)),
        Field::Text(text) if is_spaced => text.split_whitespace().for_each(take),
        Field::Text(text) => characters(text).for_each(take),
    };
    // Symbols are numbered as they are met, and renumbered once all are known.
    let mut numbers = FxHashMap::<&str, u32>::default();
    let mut words = Vec::new();
    for (field, line) in fields {
        let (mut word, mut fault) = (Word::new(), None);
        each(field, &mut |name| {
            let next = numbers.len() as u32;
            word.push(*numbers.entry(name).or_insert_with(|| {
                if name.trim().is_empty() || name.contains(|c: char| c.is_control() && c != '\t') {
                    fault = Some(name);
                }
                next
            }));
        });
        if let Some(name) = fault {
            return Err(
                error!("the symbol {name:?} is blank or holds a control character").on_line(line),
            );
        }
        words.push(word);
    }
    let alphabet = sorted(numbers.keys().copied().collect())?;
    let mut symbols = vec![0; numbers.len()];
    for (name, number) in numbers {
        symbols[number as usize] = alphabet.find(name).expect("it is in its own alphabet");
    }
    for symbol in words.iter_mut().flatten() {
        *symbol = symbols[*symbol as usize];
    }
    Ok((alphabet, words))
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
