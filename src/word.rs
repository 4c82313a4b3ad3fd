//! Alphabets, and words over them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::{Error, Result, ensure, error};

/// The index of a symbol in its [`Alphabet`].
pub type Symbol = u32;

/// A sequence of symbols.
pub type Word = Vec<Symbol>;

/// The symbol that stands for a space, in words whose symbols are their characters.
pub(crate) const SPACE: &str = "␣";

/// `text` in Unicode's normal form C, in which a letter and its accent are one character if they
/// can be.
#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// The text that was cut into the characters which `spelled` has spaces between.
pub(crate) fn uncut(spelled: &str) -> String {
    spelled.replace(' ', "").replace(SPACE, " ")
}

/// An ordered set of named symbols. A name is found whether its accents are composed or not.
///
/// ```
/// let alphabet = nerode::Alphabet::new(["a", "b"])?;
/// assert_eq!(alphabet.parse("abb")?, [0, 1, 1]);
/// assert_eq!(alphabet.spell(&[0, 1, 1]), "a b b");
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Alphabet {
    names: Vec<String>,
    /// Each name, and also its composed form, unless that is another name.
    index: FxHashMap<String, Symbol>,
    /// The most space-separated parts in any name.
    most_parts: usize,
    /// Whether any name has more than one character.
    has_long_name: bool,
}

impl Alphabet {
    /// An alphabet of the given symbols, in that order. None may be blank or repeated.
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        let mut alphabet = Self::default();
        for name in names {
            alphabet.push(name.as_ref())?;
        }
        Ok(alphabet)
    }

    /// Adds a symbol, which must be new.
    pub(crate) fn push(&mut self, name: &str) -> Result<()> {
        let known = self.len();
        ensure!(
            self.intern(name)? as usize == known,
            "the alphabet lists {name:?} twice"
        );
        Ok(())
    }

    /// `0` and `1`: what an acceptor answers.
    pub(crate) fn binary() -> Self {
        Self::new(["0", "1"]).expect("two distinct symbols")
    }

    /// The symbol called `name`, added if it is new.
    pub(crate) fn intern(&mut self, name: &str) -> Result<Symbol> {
        let name = single_spaced(name);
        if let Some(&symbol) = self
            .index
            .get(&*name)
            .filter(|&&symbol| self.name(symbol) == name)
        {
            return Ok(symbol);
        }
        ensure!(!name.is_empty(), "a symbol is empty");
        ensure!(
            !name.contains(char::is_control),
            "the symbol {name:?} holds a control character"
        );
        let symbol = self.len() as Symbol;
        self.most_parts = self.most_parts.max(name.split(' ').count());
        self.has_long_name |= name.chars().count() > 1;
        self.index.insert(name.to_string(), symbol);
        if let Cow::Owned(other) = composed(&name) {
            self.index.entry(other).or_insert(symbol);
        }
        self.names.push(name.into_owned());
        Ok(symbol)
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is no symbol, so that the empty word is the only word.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The symbols' names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether any symbol has more than one character.
    pub(crate) fn has_long_name(&self) -> bool {
        self.has_long_name
    }

    pub(crate) fn symbols(&self) -> std::ops::Range<Symbol> {
        0..self.len() as Symbol
    }

    pub(crate) fn name(&self, symbol: Symbol) -> &str {
        &self.names[symbol as usize]
    }

    pub(crate) fn symbol(&self, name: &str) -> Option<Symbol> {
        let other_form = || (!name.is_ascii()).then(|| self.index.get(&*composed(name)))?;
        self.index.get(name).or_else(other_form).copied()
    }

    /// The symbol called `name`. Any run of white space in a name counts as one space.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.symbol(&single_spaced(name))
    }

    /// Our symbols, and then those that only `other` has.
    pub(crate) fn union(&self, other: &Self) -> Self {
        let new = other
            .names
            .iter()
            .filter(|name| self.symbol(name).is_none());
        Self::new(self.names.iter().chain(new)).expect("distinct symbols")
    }

    /// A word as a message shows it: in quotes, and cut short if it is long.
    pub(crate) fn shown(&self, word: &[Symbol]) -> String {
        const MOST_SYMBOLS: usize = 60;
        match word.len() {
            0 => "the empty word".to_owned(),
            1..=MOST_SYMBOLS => format!("\"{}\"", self.spell(word)),
            length => format!(
                "\"{} …\" ({length} symbols)",
                self.spell(&word[..MOST_SYMBOLS / 2])
            ),
        }
    }

    /// For each of our symbols, the one of that name in `other`, which must hold the same names.
    pub(crate) fn matched_with(&self, other: &Self) -> Result<Vec<Symbol>> {
        let matched: Option<Vec<_>> = self.names.iter().map(|name| other.symbol(name)).collect();
        matched
            .filter(|_| self.len() == other.len())
            .ok_or_else(|| error!("the alphabets differ: {self} and {other}"))
    }

    /// Reads symbols separated by spaces. Where every symbol is one character, the spaces may be
    /// left out; and if `␣` is one of them, it is what a space then stands for.
    pub fn parse(&self, text: &str) -> Result<Word> {
        // An accent may be part of a symbol, or a symbol of its own.
        self.parse_as_it_is(text).or_else(|error| {
            let forms = [text.nfc().collect::<String>(), text.nfd().collect()];
            forms
                .iter()
                .find_map(|form| self.parse_as_it_is(form).ok())
                .ok_or(error)
        })
    }

    fn parse_as_it_is(&self, text: &str) -> Result<Word> {
        let unknown = |name: &str| error!("{name:?} is not in the alphabet {self}");
        if !self.has_long_name {
            let keeps_spaces = self.index.contains_key(SPACE)
                && !text.contains(SPACE)
                && text.split_whitespace().any(|part| part.chars().count() > 1);
            let characters = text
                .trim()
                .matches(|c: char| keeps_spaces || !c.is_whitespace());
            return characters
                .map(|name| {
                    if keeps_spaces && name.trim().is_empty() {
                        SPACE
                    } else {
                        name
                    }
                })
                .map(|name| self.symbol(name).ok_or_else(|| unknown(name)))
                .collect();
        }
        let parts: Vec<&str> = text.split_whitespace().collect();
        let mut rest = &parts[..];
        let mut word = Word::new();
        while let Some(first) = rest.first() {
            // A name may hold spaces, so the longest run of parts that is a name wins.
            let (taken, symbol) = (1..=self.most_parts.min(rest.len()))
                .rev()
                .find_map(|taken| Some((taken, self.symbol(&rest[..taken].join(" "))?)))
                .ok_or_else(|| unknown(first).with_help("separate symbols with spaces"))?;
            word.push(symbol);
            rest = &rest[taken..];
        }
        Ok(word)
    }

    /// Writes a word with spaces between its symbols.
    ///
    /// # Panics
    /// If a symbol is not of this alphabet.
    pub fn spell(&self, word: &[Symbol]) -> String {
        let names: Vec<&str> = word.iter().map(|&symbol| self.name(symbol)).collect();
        names.join(" ")
    }

    /// Fails if `word` has a symbol that is not of this alphabet.
    pub(crate) fn check(&self, word: &[Symbol]) -> Result<()> {
        // The largest is found in vector instructions, as the first that is too large would not be.
        let largest = word.iter().copied().reduce(Symbol::max);
        match largest.filter(|&symbol| symbol as usize >= self.len()) {
            Some(symbol) => Err(error!("the alphabet {self} has no symbol number {symbol}")),
            None => Ok(()),
        }
    }

    /// Every word, shortest first, then in the alphabet's order.
    pub(crate) fn words(&self) -> impl Iterator<Item = Word> + use<> {
        let size = self.len() as Symbol;
        std::iter::successors(Some(Word::new()), move |word| {
            let mut next = word.clone();
            match next.iter().rposition(|&symbol| symbol + 1 < size) {
                Some(place) => {
                    next[place] += 1;
                    next[place + 1..].fill(0);
                }
                None => next = vec![0; word.len() + 1],
            }
            (size > 0).then_some(next)
        })
    }
}

fn single_spaced(name: &str) -> Cow<'_, str> {
    if name.contains(char::is_whitespace) {
        name.split_whitespace().collect::<Vec<_>>().join(" ").into()
    } else {
        name.into()
    }
}

impl std::fmt::Display for Alphabet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const SHOWN: usize = 12;
        let more = if self.len() > SHOWN { ", …" } else { "" };
        let shown = self.names[..self.len().min(SHOWN)].join(", ");
        write!(f, "{{{shown}{more}}}")
    }
}

impl TryFrom<Vec<String>> for Alphabet {
    type Error = Error;

    fn try_from(names: Vec<String>) -> Result<Self> {
        Self::new(names)
    }
}

impl From<Alphabet> for Vec<String> {
    fn from(alphabet: Alphabet) -> Self {
        alphabet.names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_symbols_need_spaces_and_may_hold_them() {
        let alphabet = Alphabet::new(["ACK", "ACK PSH", "é"]).unwrap();
        assert_eq!(alphabet.parse(" ACK\tPSH é ACK ").unwrap(), [1, 2, 0]);
        let error = alphabet.parse("ACKé").unwrap_err().to_string();
        assert!(error.contains("\"ACKé\" is not in the alphabet"), "{error}");
    }

    #[test]
    fn an_accent_is_found_in_either_form() {
        for names in [&["é", "x"][..], &["e\u{301}", "x"], &["e", "x", "\u{301}"]] {
            let alphabet = Alphabet::new(names).unwrap();
            let word = alphabet.parse("é x").unwrap();
            assert_eq!(alphabet.parse("e\u{301} x").unwrap(), word);
            assert_eq!(alphabet.names(), names);
        }
        let both = Alphabet::new(["e\u{301}", "é"]).unwrap();
        assert_eq!(both.parse("é e\u{301}").unwrap(), [1, 0]);
    }

    #[test]
    fn a_space_is_a_symbol_only_among_characters_that_have_none_between_them() {
        let alphabet = Alphabet::new(["a", SPACE]).unwrap();
        assert_eq!(alphabet.parse(" aa a ").unwrap(), [0, 0, 1, 0]);
        assert_eq!(alphabet.parse("a a ␣ a").unwrap(), [0, 0, 1, 0]);
        assert_eq!(alphabet.parse("a a").unwrap(), [0, 0]);
    }

    #[test]
    fn blank_and_repeated_symbols_are_refused() {
        assert!(Alphabet::new(["a", " "]).is_err());
        assert!(Alphabet::new(["a", "a "]).is_err());
    }

    #[test]
    fn words_come_shortest_first() {
        let words: Vec<Word> = Alphabet::binary().words().take(5).collect();
        assert_eq!(words, [&[][..], &[0], &[1], &[0, 0], &[0, 1]]);
        assert_eq!(Alphabet::default().words().count(), 1);
    }
}
