//! Context-free rules, in the notation of NLTK's `CFG.fromstring`.

use crate::error::{Error, Result, ensure_limit, error};
use crate::word::{Alphabet, Symbol};

/// The most symbols in all the rules together.
const MOST_SYMBOLS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Terminal(Symbol),
    Nonterminal(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rule {
    pub(super) left: usize,
    pub(super) right: Vec<Part>,
}

impl Rule {
    pub(super) fn nonterminals(&self) -> impl Iterator<Item = usize> {
        self.right.iter().filter_map(|part| match *part {
            Part::Nonterminal(nonterminal) => Some(nonterminal),
            Part::Terminal(_) => None,
        })
    }

    /// Whether the rule must be remembered after its first `read` parts: it is begun, and more is
    /// left of it than one last nonterminal.
    pub(super) fn is_open(&self, read: usize) -> bool {
        read > 0 && !matches!(self.right[read..], [] | [Part::Nonterminal(_)])
    }
}

/// A grammar in which every rule can finish.
#[derive(Debug, Clone)]
pub(super) struct Rules {
    pub(super) rules: Vec<Rule>,
    pub(super) start: usize,
    /// For each nonterminal, whether it derives the empty word.
    pub(super) is_nullable: Vec<bool>,
    pub(super) terminals: Alphabet,
}

/// For each of `count` nonterminals, whether it has a derivation by these rules alone.
pub(super) fn derivable<'a>(
    count: usize,
    rules: impl Iterator<Item = &'a Rule> + Clone,
) -> Vec<bool> {
    let mut found = vec![false; count];
    loop {
        let is_new = |rule: &&Rule| !found[rule.left] && rule.nonterminals().all(|it| found[it]);
        let new = Vec::from_iter(rules.clone().filter(is_new).map(|rule| rule.left));
        if new.is_empty() {
            return found;
        }
        new.into_iter().for_each(|left| found[left] = true);
    }
}

impl Rules {
    /// Reads `text`, which begins on `first_line` of its file. Without an `alphabet`, the terminals
    /// are numbered as they come.
    pub(super) fn parse(text: &str, first_line: usize, alphabet: Option<Alphabet>) -> Result<Self> {
        let mut reader = Reader {
            has_alphabet: alphabet.is_some(),
            terminals: alphabet.unwrap_or_default(),
            ..Reader::default()
        };
        for (number, line) in (first_line..).zip(text.lines()) {
            (reader.read(line.trim(), number)).map_err(|error| error.on_line(number))?;
        }
        reader
            .finish()
            .map_err(|error| error.or_on_line(first_line))
    }
}

#[derive(Default)]
struct Reader<'a> {
    rules: Vec<Rule>,
    /// Each nonterminal's name, and the line on which it first stands.
    names: Vec<(&'a str, usize)>,
    start: Option<usize>,
    terminals: Alphabet,
    has_alphabet: bool,
    symbols: usize,
    /// Whether the last line ended in a backslash.
    continues: bool,
}

impl<'a> Reader<'a> {
    fn nonterminal(&mut self, name: &'a str, line: usize) -> usize {
        let known = self.names.iter().position(|(known, _)| *known == name);
        known.unwrap_or_else(|| {
            self.names.push((name, line));
            self.names.len() - 1
        })
    }

    fn read(&mut self, mut rest: &'a str, line: usize) -> Result<()> {
        if rest.is_empty() || rest.starts_with('#') {
            return Ok(());
        }
        if let Some(name) = rest.strip_prefix("%start") {
            self.start = Some(self.nonterminal(name.trim(), line));
            return Ok(());
        }
        let goes_on = std::mem::take(&mut self.continues) || rest.starts_with('|');
        if !goes_on || self.rules.is_empty() {
            let sides = ["->", "→"].iter().filter_map(|it| rest.split_once(it));
            let sides = sides.min_by_key(|(left, _)| left.len());
            let is_name = |text: &str| !text.is_empty() && text.chars().all(is_in_name);
            let Some((left, right)) = sides.filter(|(left, _)| is_name(left.trim())) else {
                let error = error!("a rule begins with one nonterminal and an arrow");
                return Err(error.with_help("write it as S -> 'a' S 'b' | 'c'"));
            };
            let left = self.nonterminal(left.trim(), line);
            self.begin(left);
            rest = right.trim_start();
        }
        while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
            rest = self.read_part(first, rest, line)?.trim_start();
            self.symbols += 1;
            ensure_limit!(
                self.symbols <= MOST_SYMBOLS,
                "a grammar has at most {MOST_SYMBOLS} symbols in its rules"
            );
        }
        Ok(())
    }

    fn begin(&mut self, left: usize) {
        let right = Vec::new();
        self.rules.push(Rule { left, right });
    }

    /// Reads the symbol or the bar with which `text` begins, and returns what follows it.
    fn read_part(&mut self, first: char, text: &'a str, line: usize) -> Result<&'a str> {
        let last = self.rules.len() - 1;
        let (part, rest) = match first {
            '|' => {
                self.begin(self.rules[last].left);
                (None, &text[1..])
            }
            '\\' if text.len() == 1 => {
                self.continues = true;
                (None, "")
            }
            '\'' | '"' => {
                let quoted = text[1..].split_once(first);
                let (name, rest) = quoted.ok_or_else(|| error!("a quote is not closed"))?;
                let terminal = (!name.is_empty()).then(|| self.terminal(name));
                (terminal.transpose()?.map(Part::Terminal), rest)
            }
            _ if is_in_name(first) && !"^<>-".contains(first) => {
                let (name, rest) =
                    text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()));
                let nonterminal = (name != "ε").then(|| self.nonterminal(name, line));
                (nonterminal.map(Part::Nonterminal), rest)
            }
            _ => {
                return Err(unquoted(
                    error!("{first:?} cannot stand here"),
                    &first.to_string(),
                ));
            }
        };
        self.rules[last].right.extend(part);
        Ok(rest)
    }

    fn terminal(&mut self, name: &str) -> Result<Symbol> {
        if !self.has_alphabet {
            return self.terminals.intern(name);
        }
        let terminals = &self.terminals;
        (terminals.find(name)).ok_or_else(|| error!("{name:?} is not in the alphabet {terminals}"))
    }

    fn finish(mut self) -> Result<Rules> {
        let first = self
            .rules
            .first()
            .ok_or_else(|| error!("there is no rule"))?;
        let start = self.start.unwrap_or(first.left);
        for (nonterminal, &(name, line)) in self.names.iter().enumerate() {
            if !self.rules.iter().any(|rule| rule.left == nonterminal) {
                let error = error!("the nonterminal {name} has no rule");
                return Err(unquoted(error, name).on_line(line));
            }
        }
        let count = self.names.len();
        let finishes = derivable(count, self.rules.iter());
        let (name, line) = self.names[start];
        if !finishes[start] {
            let error = error!("the grammar has no words, since no derivation from {name} ends");
            let help = "some alternative must have only terminals, or be empty";
            return Err(error.with_help(help).on_line(line));
        }
        if self.terminals.is_empty() {
            return Err(error!("the grammar has no terminal").with_help("put terminals in quotes"));
        }
        (self.rules).retain(|rule| rule.nonterminals().all(|it| finishes[it]));
        self.rules.sort();
        self.rules.dedup();
        let is_silent = |rule: &&Rule| rule.nonterminals().count() == rule.right.len();
        Ok(Rules {
            is_nullable: derivable(count, self.rules.iter().filter(is_silent)),
            rules: self.rules,
            start,
            terminals: self.terminals,
        })
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "_/^<>-".contains(c)
}

fn unquoted(error: Error, name: &str) -> Error {
    error.with_help(format_args!("a terminal stands in quotes, as in '{name}'"))
}
