//! The minimal DFA of a regular expression, by way of regex-automata.

use std::collections::BTreeSet;

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::Hir;

use super::{BreadthFirst, Machine};
use crate::error::{Error, ErrorKind, Result, error};
use crate::word::{Alphabet, Symbol};

/// The most states that a regex may reach before minimisation.
pub(super) const MOST_STATES: usize = 100_000;
const MOST_BYTES: usize = 64 << 20;
/// Symbols of several characters are matched as one character each, from this private-use plane.
const FIRST_STAND_IN: u32 = 0xF_0000;

impl Machine {
    /// The minimal DFA of the words that `pattern` matches whole.
    ///
    /// The syntax is the `regex` crate's, except that white space is ignored and a symbol of
    /// several characters counts as one atom. The alphabet defaults to the pattern's literals.
    ///
    /// ```
    /// use nerode::{Alphabet, Machine};
    /// let calls = Alphabet::new(["open", "read", "close"])?;
    /// let machine = Machine::from_regex("(open read* close)*", Some(&calls))?;
    /// assert!(machine.accepts(&calls.parse("open read read close")?)?);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn from_regex(pattern: &str, alphabet: Option<&Alphabet>) -> Result<Self> {
        let bad = |cause: &dyn std::fmt::Display| error!("bad regex {pattern:?}: {cause}");
        let plain = with_stand_ins(pattern, alphabet.unwrap_or(&Alphabet::default()));
        let tree = ast::parse::Parser::new()
            .parse(&plain)
            .map_err(|e| bad(e.kind()))?;
        let mut translator = regex_syntax::hir::translate::Translator::new();
        let hir = translator
            .translate(&plain, &tree)
            .map_err(|e| bad(e.kind()))?;
        if hir.properties().look_set().contains_word() {
            return Err(bad(&"word boundaries have no meaning over an alphabet"));
        }
        let Ok(literals) = ast::visit(&tree, Literals::default());
        let alphabet = match alphabet {
            Some(alphabet) => literals.within(alphabet).map_err(|e| bad(&e))?,
            None => literals.alphabet()?,
        };
        let Some(machine) = Self::from_hir(&hir, alphabet) else {
            let megabytes = MOST_BYTES >> 20;
            let error = error!(
                "the DFA of {pattern:?} passes the limit of {MOST_STATES} states or {megabytes} MB"
            );
            return Err(error.of_kind(ErrorKind::Limit));
        };
        Ok(machine)
    }

    /// The minimal DFA of an expression in which each symbol is its [`character`]. `None` past a
    /// limit.
    pub(super) fn from_hir(hir: &Hir, alphabet: Alphabet) -> Option<Self> {
        let config = thompson::Config::new()
            .which_captures(thompson::WhichCaptures::None)
            .nfa_size_limit(Some(MOST_BYTES));
        let nfa = thompson::Compiler::new()
            .configure(config)
            .build_from_hir(hir);
        Some(determinise(nfa.ok()?, alphabet)?.minimised())
    }
}

/// Determinises lazily, so that only states reached over `alphabet` count. `None` past a limit.
fn determinise(nfa: thompson::NFA, alphabet: Alphabet) -> Option<Machine> {
    // Clearing a full cache would renumber the states, so it is made an error instead.
    let config = DFA::config()
        .match_kind(MatchKind::All)
        .cache_capacity(MOST_BYTES)
        .minimum_cache_clear_count(Some(0));
    let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
    let mut cache = dfa.create_cache();
    let anchored = start::Config::new().anchored(Anchored::Yes);
    let mut search = BreadthFirst::new(dfa.start_state(&mut cache, &anchored).ok()?);
    let spellings: Vec<_> = alphabet
        .symbols()
        .map(|a| character(&alphabet, a).to_string())
        .collect();
    let mut next = Vec::new();
    let mut labels = Vec::new();
    while let Some(state) = search.pop() {
        let at_end = dfa.next_eoi_state(&mut cache, state).ok()?;
        labels.push(Symbol::from(at_end.is_match()));
        for spelling in &spellings {
            let mut bytes = spelling.bytes();
            let target = bytes
                .try_fold(state, |at, byte| dfa.next_state(&mut cache, at, byte))
                .ok()?;
            next.push(search.number(target));
        }
        if search.state_count() > MOST_STATES || size_of_val(&next[..]) > MOST_BYTES {
            return None;
        }
    }
    Some(Machine::dfa(alphabet, next, labels))
}

/// The character that stands for `symbol` in a pattern.
pub(super) fn character(alphabet: &Alphabet, symbol: Symbol) -> char {
    let stand_in = || char::from_u32(FIRST_STAND_IN + symbol).unwrap_or(char::MAX);
    alphabet.name(symbol).parse().unwrap_or_else(|_| stand_in())
}

/// Follows the flag `x`, under which `#` opens a comment.
#[derive(Default)]
struct VerboseFlag {
    is_on: bool,
    /// The value of the flag outside each open group.
    outer: Vec<bool>,
    open_classes: usize,
}

impl VerboseFlag {
    /// Takes note of the first character of `rest`, which is not escaped.
    fn note(&mut self, rest: &str) {
        match (rest.as_bytes()[0], self.open_classes) {
            (b'[', _) => self.open_classes += 1,
            (b']', 1..) => self.open_classes -= 1,
            (b')', 0) => self.is_on = self.outer.pop().unwrap_or(self.is_on),
            (b'(', 0) => {
                let inside = rest.strip_prefix("(?").unwrap_or_default();
                let after = inside.trim_start_matches(|c| "imsRUux-".contains(c));
                let flags = &inside[..inside.len() - after.len()];
                let wanted = flags
                    .find('x')
                    .map_or(self.is_on, |at| !flags[..at].contains('-'));
                // Flags in brackets of their own hold to the end of the group around them.
                let after_group = if after.starts_with(')') {
                    wanted
                } else {
                    self.is_on
                };
                self.outer.push(after_group);
                self.is_on = wanted;
            }
            _ => {}
        }
    }
}

/// Drops white space and comments, and writes each long symbol as its stand-in. The longest symbol
/// wins.
fn with_stand_ins(pattern: &str, alphabet: &Alphabet) -> String {
    let mut plain = String::new();
    let mut rest = pattern;
    let mut verbose = VerboseFlag::default();
    while let Some(first) = rest.chars().next() {
        let long_symbol = alphabet
            .symbols()
            .filter(|&a| {
                alphabet.name(a).len() > first.len_utf8() && rest.starts_with(alphabet.name(a))
            })
            .max_by_key(|&a| alphabet.name(a).len());
        if let Some(symbol) = long_symbol {
            plain.push(character(alphabet, symbol));
            rest = &rest[alphabet.name(symbol).len()..];
            continue;
        }
        if first == '#' && verbose.is_on {
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
            continue;
        }
        verbose.note(rest);
        // Escapes and repetition counts are syntax, whatever symbols they resemble.
        let length = match first {
            '\\' => rest.chars().take(2).map(char::len_utf8).sum(),
            '{' => rest.find('}').map_or(1, |end| end + 1),
            _ => first.len_utf8(),
        };
        plain.extend(
            rest[..length]
                .chars()
                .filter(|c| first == '\\' || !c.is_whitespace()),
        );
        rest = &rest[length..];
    }
    plain
}

/// The characters that a pattern names, one by one or in a range.
#[derive(Default)]
struct Literals {
    single: BTreeSet<char>,
    ranged: BTreeSet<char>,
}

impl Literals {
    fn alphabet(self) -> Result<Alphabet> {
        let alphabet = Alphabet::new(self.single.union(&self.ranged).map(char::to_string))?;
        if alphabet.is_empty() {
            return Err(Error::new("the regex names no symbol").with_help("give its alphabet"));
        }
        Ok(alphabet)
    }

    fn within(mut self, alphabet: &Alphabet) -> Result<Alphabet> {
        for symbol in alphabet.symbols() {
            self.single.remove(&character(alphabet, symbol));
        }
        if let Some(stray) = self.single.first() {
            return Err(error!("{stray:?} is not in the alphabet {alphabet}"));
        }
        Ok(alphabet.clone())
    }
}

impl ast::Visitor for Literals {
    type Output = Self;
    type Err = std::convert::Infallible;

    fn finish(self) -> Result<Self, Self::Err> {
        Ok(self)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Self::Err> {
        if let Ast::Literal(literal) = node {
            self.single.insert(literal.c);
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Self::Err> {
        match item {
            ClassSetItem::Literal(literal) => self.single.extend([literal.c]),
            ClassSetItem::Range(range) => self.ranged.extend(range.start.c..=range.end.c),
            _ => {}
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(pattern: &str, symbols: &[&str], word: &str) -> bool {
        let alphabet = Alphabet::new(symbols).unwrap();
        let machine = Machine::from_regex(pattern, Some(&alphabet)).unwrap();
        machine.accepts(&alphabet.parse(word).unwrap()).unwrap()
    }

    #[test]
    fn matches_whole_words_by_any_alternative() {
        assert!(accepts("a|ab", &["a", "b"], "ab"));
        assert!(accepts("^a*?$", &["a", "b"], "aaa"));
        assert!(!accepts("a", &["a", "b"], "ab"));
        assert!(!accepts("a", &["a", "b"], "ba"));
    }

    #[test]
    fn a_long_symbol_is_one_atom() {
        let symbols = ["0", "1", "10", "f(x)"];
        assert!(accepts("10{2} . [^10]", &symbols, "10 10 f(x) 1"));
        assert!(!accepts("10", &symbols, "1 0"));
        assert!(accepts("1 0{10}|f(x)+", &symbols, "f(x) f(x)"));
    }

    #[test]
    fn a_comment_ends_with_its_line() {
        for (pattern, meaning) in [
            ("(?x)\na+ # first (of two\nb", "a+b"),
            ("(?x: a # one\n \\# ) #b", "a##b"),
            ("(?ix)1#\n(?-x)#", "1#"),
            ("[(?x)]#a", "[(?x)][#]a"),
        ] {
            assert_eq!(
                Machine::from_regex(pattern, None),
                Machine::from_regex(meaning, None),
                "{pattern}"
            );
        }
    }

    #[test]
    fn the_alphabet_defaults_to_the_literals() {
        let machine = Machine::from_regex(r"é [a-c]{2} \(", None).unwrap();
        assert_eq!(machine.alphabet().names(), ["(", "a", "b", "c", "é"]);
    }

    #[test]
    fn faults_are_named() {
        let fault = |pattern| Machine::from_regex(pattern, Some(&Alphabet::binary())).unwrap_err();
        assert!(fault("(01").to_string().contains("unclosed group"));
        assert!(
            fault("012")
                .to_string()
                .contains("'2' is not in the alphabet")
        );
        assert!(
            fault(".*1.{30}")
                .to_string()
                .contains("limit of 100000 states")
        );
        assert!(fault("((0{999}){999}){999}").to_string().contains("limit"));
    }
}
