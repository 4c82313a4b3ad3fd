//! Reads a regular expression over steps. A name is looked up as it is read, since only the
//! machine's symbols say where `ACK+PSH(V,V,1)` ends and the operators begin.

use super::syntax::{Half, Pattern, Test};
use crate::error::{Error, Result, ensure_limit, error};
use crate::word::Alphabet;

const OPERATORS: &str = "()[]{}|*+?.^$!/\"'";
/// The most brackets, negations and repetitions, one inside another.
const MOST_DEPTH: usize = 50;
const MOST_BYTES: usize = 10_000;

/// A pattern, and what its parts say of the machine.
pub(super) struct Parsed {
    pub(super) pattern: Pattern,
    /// The symbols that each name stands for.
    pub(super) names: Vec<(Half, Vec<bool>)>,
    /// Why each name that stands for no symbol is wrong.
    pub(super) unknown: Vec<Error>,
    /// Each `input/output`, as it was written.
    pub(super) pairs: Vec<(String, Test)>,
}

/// `alphabets` are the inputs and the outputs.
pub(super) fn parse(text: &str, alphabets: [&Alphabet; 2]) -> Result<Parsed> {
    ensure_limit!(
        text.len() <= MOST_BYTES,
        "it passes the limit of {MOST_BYTES} bytes"
    );
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let mut parser = Parser {
        rest: &text,
        alphabets,
        depth: 0,
        names: Vec::new(),
        unknown: Vec::new(),
        pairs: Vec::new(),
    };
    let pattern = parser.whole();
    // A wrong name often makes what follows it look wrong too.
    let pattern = pattern.map_err(|error| parser.unknown.first().cloned().unwrap_or(error))?;
    Ok(Parsed {
        pattern,
        names: parser.names,
        unknown: parser.unknown,
        pairs: parser.pairs,
    })
}

struct Parser<'a> {
    rest: &'a str,
    alphabets: [&'a Alphabet; 2],
    depth: usize,
    names: Vec<(Half, Vec<bool>)>,
    unknown: Vec<Error>,
    pairs: Vec<(String, Test)>,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<Pattern> {
        let pattern = self.choice(Half::Input)?;
        if !self.rest.is_empty() {
            return Err(self.expected("a step"));
        }
        Ok(pattern)
    }

    fn expected(&self, what: &str) -> Error {
        let error = match self.rest {
            "" => error!("{what} is missing at the end"),
            rest => error!("{what} is expected at `{rest}`"),
        };
        error.with_help(
            "a step is INPUT or INPUT/OUTPUT; * is any symbol, and a name with a wildcard goes in \
             quotes, as in */\"ERR*\"",
        )
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    /// Takes `operator`, unless a longer symbol begins here.
    fn eat(&mut self, operator: char, half: Half) -> bool {
        let is_next = self.rest.starts_with(operator) && self.symbol_here(half).is_none();
        if is_next {
            self.advance(1);
        }
        is_next
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        ensure_limit!(
            self.depth <= MOST_DEPTH,
            "it is nested past the limit of {MOST_DEPTH}"
        );
        Ok(())
    }

    fn choice(&mut self, half: Half) -> Result<Pattern> {
        let mut choices = vec![self.sequence(half)?];
        while self.eat('|', half) {
            choices.push(self.sequence(half)?);
        }
        Ok(Pattern::Choice(choices))
    }

    fn sequence(&mut self, half: Half) -> Result<Pattern> {
        let mut parts = Vec::new();
        let ends = |rest: &str| rest.is_empty() || rest.starts_with(['|', ')']);
        while !ends(self.rest) || self.symbol_here(half).is_some() {
            parts.push(self.repeated(half)?);
        }
        Ok(Pattern::Sequence(parts))
    }

    fn repeated(&mut self, half: Half) -> Result<Pattern> {
        let (depth, before) = (self.depth, self.rest);
        let mut pattern = self.step(half)?;
        loop {
            // A star after a space or an anchor begins the next step, as in `login */ERR`.
            let is_apart = before[..before.len() - self.rest.len()].ends_with([' ', '^']);
            let (least, most) = if !is_apart && self.eat('*', half) {
                (0, None)
            } else if self.eat('+', half) {
                (1, None)
            } else if self.eat('?', half) {
                (0, Some(1))
            } else if self.eat('{', half) {
                self.counts()?
            } else {
                self.depth = depth;
                return Ok(pattern);
            };
            self.deepen()?;
            pattern = Pattern::Repeat(Box::new(pattern), least, most);
        }
    }

    /// Parses a repetition's counts, after its `{`.
    fn counts(&mut self) -> Result<(u32, Option<u32>)> {
        let read = |inside: &str| {
            let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
            let least = least.trim().parse().ok()?;
            if most.trim().is_empty() {
                return Some((least, None));
            }
            let most = most.trim().parse().ok().filter(|&most| most >= least)?;
            Some((least, Some(most)))
        };
        let end = self.rest.find('}');
        let (end, counts) = end
            .and_then(|end| Some((end, read(&self.rest[..end])?)))
            .ok_or_else(|| error!("a count is written {{3}}, {{3,}} or {{3,5}}"))?;
        self.advance(end + 1);
        Ok(counts)
    }

    fn step(&mut self, half: Half) -> Result<Pattern> {
        self.deepen()?;
        let before = self.rest;
        let pattern = if self.eat('!', half) {
            Pattern::Step(Test::Not(Box::new(self.test(half)?)))
        } else {
            let pattern = self.atom(half)?;
            if half == Half::Input && self.eat('/', half) {
                let both = Test::All(vec![single(&pattern)?, self.test(Half::Output)?]);
                let text = before[..before.len() - self.rest.len()].trim_end();
                self.pairs.push((text.to_owned(), both.clone()));
                Pattern::Step(both)
            } else {
                pattern
            }
        };
        self.depth -= 1;
        Ok(pattern)
    }

    fn test(&mut self, half: Half) -> Result<Test> {
        single(&self.step(half)?)
    }

    fn atom(&mut self, half: Half) -> Result<Pattern> {
        let before = self.rest;
        if self.eat('(', half) {
            let inner = self.choice(half)?;
            if !self.eat(')', half) {
                return Err(self.expected("`)`"));
            }
            Ok(inner)
        } else if self.eat('[', half) {
            self.class(half).map(Pattern::Step)
        } else if self.eat('^', half) {
            Ok(Pattern::Start)
        } else if self.eat('$', half) {
            Ok(Pattern::End)
        } else if self.eat('.', half) {
            Ok(Pattern::Step(Test::All(Vec::new())))
        } else if self.eat('*', half) {
            // Alone, it could be taken for any step or for any number of them.
            let is_misplaced = before[1..].starts_with(is_in_word)
                || (half == Half::Input && !self.rest.starts_with('/'));
            if is_misplaced {
                self.rest = before;
                let error = self.expected("a step");
                return Err(error.with_help(
                    ". is any step, and .* any number of them; a name with a wildcard goes in \
                     quotes, as in */\"*Closed*\"",
                ));
            }
            Ok(Pattern::Step(Test::All(Vec::new())))
        } else {
            self.name(half).map(Pattern::Step)
        }
    }

    /// Parses a set of steps, after its `[`.
    fn class(&mut self, half: Half) -> Result<Test> {
        let is_negated = self.eat('^', half);
        let mut members = vec![self.test(half)?];
        while !self.eat(']', half) {
            if self.rest.is_empty() {
                return Err(self.expected("`]`"));
            }
            members.push(self.test(half)?);
        }
        let any = Test::Any(members);
        Ok(if is_negated {
            Test::Not(Box::new(any))
        } else {
            any
        })
    }

    /// The length of the longest symbol that the text goes on with, and that is no operator.
    fn symbol_here(&self, half: Half) -> Option<usize> {
        let names = self.alphabets[half as usize].names();
        let needs_spaces = || names.iter().any(|name| name.chars().count() > 1);
        let is_here = |name: &&String| {
            let Some(after) = self.rest.strip_prefix(name.as_str()) else {
                return false;
            };
            let splits_word = name.ends_with(is_in_word) && after.starts_with(is_in_word);
            let is_operator = name.chars().all(|c| OPERATORS.contains(c));
            !(is_operator || (splits_word && needs_spaces()))
        };
        names.iter().filter(is_here).map(String::len).max()
    }

    fn name(&mut self, half: Half) -> Result<Test> {
        let name = if let Some(length) = self.symbol_here(half) {
            self.advance(length)
        } else if let Some(quote) = self.rest.chars().next().filter(|c| "\"'".contains(*c)) {
            let length = self.rest[1..].find(quote);
            let length = length.ok_or_else(|| error!("the quote at `{}` is open", self.rest))?;
            &self.advance(length + 2)[1..=length]
        } else {
            match self.rest.find(|c| c == ' ' || OPERATORS.contains(c)) {
                Some(length @ 1..) => self.advance(length),
                None if !self.rest.is_empty() => self.advance(self.rest.len()),
                _ => return Err(self.expected(&format!("an {}", half.name()))),
            }
        };
        let symbols = self.alphabets[half as usize].named_by(name);
        if !symbols.contains(&true) {
            self.unknown.push(self.unknown_name(name, half));
        }
        self.names.push((half, symbols.clone()));
        Ok(Test::Named(half, symbols))
    }

    fn unknown_name(&self, name: &str, half: Half) -> Error {
        let error = error!("the machine has no {} {name:?}", half.name());
        let is_of = |half: Half| self.alphabets[half as usize].named_by(name).contains(&true);
        error.with_help(if is_of(Half::Output) {
            format!("that is an output: write */{name}, or INPUT/(ONE|OTHER) for several")
        } else if is_of(Half::Input) {
            "that is an input: it goes before the slash".to_owned()
        } else {
            self.alphabets[half as usize].advice(name, half.name())
        })
    }
}

fn single(pattern: &Pattern) -> Result<Test> {
    let error = || error!("only single steps can stand after !, beside / and within [ ]");
    pattern.as_test().ok_or_else(error)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
