//! Languages: built in, or from a user's regex, grammar file or machine file.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::context_free::ContextFree;
use super::suites::{self, SUITES};
use crate::algorithms::ALGORITHMS;
use crate::error::{Error, Result, ensure, error};
use crate::format::{check_version, file};
use crate::machine::{Machine, Sampler};
use crate::random::stream;
use crate::tutor::Tutor;
use crate::word::{Alphabet, Word};

/// Version 2 added `rules`.
const VERSION: u32 = 2;

macro_rules! compiled_in {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../grammars/", $folder, $name, ".toml")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = compiled_in!["":
    "tomita1",
    "tomita2",
    "tomita3",
    "tomita4",
    "tomita5",
    "tomita6",
    "tomita7",
    "tomita3-anywhere",
    "tomita5-overlapping",
    "parity",
    "mod3",
    "mod5",
    "multiple-of-3",
    "dyck-1-depth-2",
    "dyck-1-depth-3",
    "aa",
    "abab",
    "second-last",
    "third-last",
    "even-pairs"
];

const CONTEXT_FREE: &[(&str, &str)] = compiled_in!["context-free/":
    "anbn",
    "anb2n",
    "anbmcnm",
    "dyck-1",
    "dyck-2",
    "dyck-4",
    "marked-reversal",
    "palindromes",
    "majority",
    "nested-tags",
    "small-json",
    "vpa-l2",
    "vpa-l3",
    "vpa-l9",
    "vpa-l10",
    "vpa-l11",
    "vpa-l12",
    "vpa-odd"
];

/// What a grammar file defines.
pub(super) enum Language {
    Regular(Box<Grammar>),
    ContextFree(Arc<ContextFree>),
}

/// A named regular language, held as its minimal DFA.
///
/// ```
/// let grammar = nerode::Grammar::builtin("tomita4")?;
/// for (word, accepted) in grammar.generate(10, 20..=30, 0)? {
///     assert_eq!(accepted, !word.windows(3).any(|three| three == [0, 0, 0]));
/// }
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grammar {
    name: String,
    machine: Machine,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GrammarFile {
    version: Option<u32>,
    name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    alphabet: Option<toml::Spanned<Symbols>>,
    regex: Option<toml::Spanned<String>>,
    rules: Option<toml::Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of symbols, such as [\"a\", \"b\"]"
)]
enum Symbols {
    Names(Vec<String>),
    Numbers(Vec<i64>),
    Commas(String),
}

impl Grammar {
    /// The language of a DFA.
    pub fn new(name: impl Into<String>, machine: &Machine) -> Result<Self> {
        machine.require_dfa()?;
        Ok(Self {
            name: name.into(),
            machine: machine.minimised(),
        })
    }

    /// A grammar that comes with nerode, such as `tomita4`.
    pub fn builtin(name: &str) -> Result<Self> {
        if let Some(language) = Language::builtin(name) {
            return language?.regular();
        }
        if let Some(machine) = suites::machine(&name.to_lowercase()) {
            return Self::new(name.to_lowercase(), &machine);
        }
        if let Some((suite, tasks)) = SUITES
            .iter()
            .find(|(suite, _)| suite.eq_ignore_ascii_case(name))
        {
            return Err(
                error!("{suite} is a suite of tasks, and one is needed here")
                    .with_help(format!("it has {}", tasks.join(", "))),
            );
        }
        let distance = |known: &&str| strsim::damerau_levenshtein(known, &name.to_lowercase());
        let names = || {
            (BUILT_IN.iter().chain(CONTEXT_FREE))
                .map(|(known, _)| *known)
                .chain(
                    SUITES[1..5]
                        .iter()
                        .flat_map(|(_, tasks)| tasks.iter().copied()),
                )
                .chain(ALGORITHMS.iter().map(|task| task.name))
                .chain(Tutor::NAMES)
        };
        let help = match names()
            .chain(SUITES.map(|(suite, _)| suite))
            .min_by_key(distance)
            .filter(|known| distance(known) <= known.len() / 2)
        {
            Some(nearest) => format!("did you mean {nearest}?"),
            None => format!(
                "the built-in tasks are {}",
                names().collect::<Vec<_>>().join(", ")
            ),
        };
        Err(error!("there is no grammar called {name:?}").with_help(help))
    }

    /// Reads a grammar file (`.toml`) or a machine file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if file::extension(path) == "toml" {
            return file::parse_text(path, |text| Self::parse(text, &stem));
        }
        Self::new(stem, &Machine::load(path)?).map_err(|error| error.in_file(path))
    }

    /// The grammar's name, after which its result files are called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The minimal DFA.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Words with their labels. The labels alternate wherever `lengths` holds both, and up to half
    /// of the words are near misses: one edit from the other label.
    pub fn generate(
        &self,
        count: usize,
        lengths: RangeInclusive<usize>,
        seed: u64,
    ) -> Result<Vec<(Word, bool)>> {
        let mut examples = Vec::new();
        self.generate_each(count, lengths, seed, |word, label| {
            examples.push((word, label));
            Ok(())
        })?;
        Ok(examples)
    }

    pub(crate) fn generate_each(
        &self,
        count: usize,
        lengths: RangeInclusive<usize>,
        seed: u64,
        mut take: impl FnMut(Word, bool) -> Result<()>,
    ) -> Result<()> {
        ensure!(!lengths.is_empty(), "the range of lengths is empty");
        let sampler = Sampler::new(&self.machine, *lengths.end())?;
        let mut rng = stream(seed, "generate");
        for word in sampler.balanced(count, lengths, &mut rng) {
            let label = self.machine.label(&word) == 1;
            take(word, label)?;
        }
        Ok(())
    }

    pub(crate) fn parse(text: &str, default_name: &str) -> Result<Self> {
        Language::parse(text, default_name)?.regular()
    }
}

impl Language {
    pub(super) fn builtin(name: &str) -> Option<Result<Self>> {
        let mut all = BUILT_IN.iter().chain(CONTEXT_FREE);
        let (name, text) = all.find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self::parse(text, name))
    }

    /// The names of the built-in context-free languages.
    pub(super) fn context_free_names() -> impl Iterator<Item = &'static str> {
        CONTEXT_FREE.iter().map(|(name, _)| *name)
    }

    fn regular(self) -> Result<Grammar> {
        match self {
            Self::Regular(grammar) => Ok(*grammar),
            Self::ContextFree(language) => Err(has_no_machine(&language)),
        }
    }

    pub(super) fn parse(text: &str, default_name: &str) -> Result<Self> {
        let at = |error: Error, span: std::ops::Range<usize>| {
            error.on_line(file::line_at(text, span.start))
        };
        let file: GrammarFile = file::toml(text)?;
        check_version(file.version.unwrap_or(1), VERSION)?;
        let alphabet = file.alphabet.map(|symbols| {
            match symbols.get_ref() {
                Symbols::Names(names) => Alphabet::new(names),
                Symbols::Numbers(numbers) => Alphabet::new(numbers.iter().map(i64::to_string)),
                Symbols::Commas(list) => Alphabet::new(list.split(',')),
            }
            .map_err(|error| at(error, symbols.span()))
        });
        let alphabet = alphabet.transpose()?;
        let name = file.name.unwrap_or_else(|| default_name.to_owned());
        match (file.regex, file.rules) {
            (Some(regex), None) => {
                let machine = Machine::from_regex(regex.get_ref(), alphabet.as_ref());
                let machine = machine.map_err(|error| at(error, regex.span()))?;
                Ok(Self::Regular(Box::new(Grammar { name, machine })))
            }
            (None, Some(rules)) => {
                // TOML drops a line break that follows the opening quotes.
                let inside = text[rules.span()].trim_start_matches(['"', '\'']);
                let skipped = usize::from(inside.starts_with(['\r', '\n']));
                let first_line = file::line_at(text, rules.span().start) + skipped;
                let language = ContextFree::parse(&name, rules.get_ref(), first_line, alphabet)?;
                Ok(Self::ContextFree(Arc::new(language)))
            }
            (Some(_), Some(rules)) => {
                Err(at(error!("give a regex or rules, not both"), rules.span()))
            }
            (None, None) => Err(error!(
                "a grammar file needs a `regex`, or context-free `rules`"
            )),
        }
    }
}

/// The error for a context-free language where a regular one is needed.
pub(super) fn has_no_machine(language: &ContextFree) -> Error {
    let name = language.name();
    error!("{name} has context-free rules, and a finite machine is needed here")
        .with_help("generate, train, run, lengths, sweep and prove take such a task")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(word: &[u32], symbol: u32) -> usize {
        word.iter().filter(|&&a| a == symbol).count()
    }

    /// The symbol of each maximal run, and whether its length is odd.
    fn runs(word: &[u32]) -> Vec<(u32, bool)> {
        word.chunk_by(|a, b| a == b)
            .map(|run| (run[0], run.len() % 2 == 1))
            .collect()
    }

    fn occurrences(word: &[u32], factor: &[u32]) -> usize {
        word.windows(factor.len())
            .filter(|window| *window == factor)
            .count()
    }

    fn balanced(word: &[u32], deepest: i32) -> bool {
        let step = |depth: i32, &a: &u32| {
            Some(depth + 1 - 2 * a as i32).filter(|d| (0..=deepest).contains(d))
        };
        word.iter().try_fold(0, step) == Some(0)
    }

    /// The number of states, and membership straight from the definition.
    fn definition(name: &str, w: &[u32]) -> (usize, bool) {
        let even = |n: usize| n.is_multiple_of(2);
        match name {
            "tomita1" => (2, count(w, 0) == 0),
            "tomita2" => (3, w.chunks(2).all(|pair| pair == [1, 0])),
            "tomita3" => (
                5,
                !runs(w)
                    .windows(2)
                    .any(|pair| pair == [(1, true), (0, true)]),
            ),
            "tomita3-anywhere" => (
                5,
                !runs(w)
                    .iter()
                    .skip_while(|&&run| run != (1, true))
                    .any(|&run| run == (0, true)),
            ),
            "tomita4" => (4, occurrences(w, &[0, 0, 0]) == 0),
            "tomita5" => (
                4,
                even(w.len()) && even(w.chunks(2).filter(|pair| pair[0] != pair[1]).count()),
            ),
            "tomita5-overlapping" => (
                9,
                even(occurrences(w, &[0, 1])) && even(occurrences(w, &[1, 0])),
            ),
            "tomita6" => (3, count(w, 0) % 3 == count(w, 1) % 3),
            "tomita7" => (5, occurrences(w, &[1, 0]) <= 1),
            "parity" => (2, even(count(w, 1))),
            "mod3" => (3, count(w, 1).is_multiple_of(3)),
            "mod5" => (5, count(w, 1).is_multiple_of(5)),
            "multiple-of-3" => (3, w.iter().fold(0, |value, bit| 2 * value + bit) % 3 == 0),
            "dyck-1-depth-2" => (4, balanced(w, 2)),
            "dyck-1-depth-3" => (5, balanced(w, 3)),
            "aa" => (2, even(w.len())),
            "abab" => (5, w.chunks(4).all(|four| four == [0, 1, 0, 1])),
            "second-last" => (4, w.iter().rev().nth(1) == Some(&1)),
            "third-last" => (8, w.iter().rev().nth(2) == Some(&1)),
            "even-pairs" => (
                5,
                even(w.windows(2).filter(|pair| pair[0] != pair[1]).count()),
            ),
            _ => panic!("{name} has no definition to be tested against"),
        }
    }

    #[test]
    fn each_regex_matches_its_definition_on_all_short_words() {
        assert_eq!(
            std::fs::read_dir("grammars").unwrap().count(),
            BUILT_IN.len() + 1
        );
        let files = std::fs::read_dir("grammars/context-free").unwrap();
        assert_eq!(files.count(), CONTEXT_FREE.len());
        for (name, _) in BUILT_IN {
            let grammar = Grammar::builtin(name).unwrap();
            let machine = grammar.machine();
            assert_eq!(grammar.name(), *name);
            for word in machine
                .alphabet()
                .words()
                .take_while(|word| word.len() <= 14)
            {
                let found = (machine.state_count(), machine.accepts(&word).unwrap());
                assert_eq!(found, definition(name, &word), "{name} on {word:?}");
            }
        }
    }

    #[test]
    fn an_alphabet_may_be_typed_in_several_ways() {
        for alphabet in ["[0, 1]", "['0', '1']", "'0, 1'"] {
            let grammar =
                Grammar::parse(&format!("alphabet = {alphabet}\nregex = '1*'"), "tomita1");
            assert_eq!(grammar.unwrap(), Grammar::builtin("tomita1").unwrap());
        }
    }

    #[test]
    fn faults_name_their_line() {
        let fault = |text| Grammar::parse(text, "").unwrap_err().to_string();
        assert!(fault("name = 'x'\n\nregex = '(a'").starts_with("line 3: bad regex"));
        assert!(
            fault("regex = 'a'\nalphabet = ['a', 'a']").starts_with("line 2: the alphabet lists")
        );
        assert!(fault("regex = 'a'\nregexp = 'a'").starts_with("line 2: unknown field `regexp`"));
    }
}
