//! A task's tapes, as it declares them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, ensure, ensure_limit, error};
use crate::word::Alphabet;

/// A cell that holds nothing. Any other holds the number of one of its tape's symbols or marks.
pub(crate) const BLANK: u8 = u8::MAX;
const BLANK_NAME: &str = "_";
const MOST_HEADS: usize = 16;

/// Where a head starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Head {
    /// On the leftmost symbol.
    #[default]
    Left,
    /// On the rightmost symbol.
    Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Holds {
    Input,
    Work,
    Output,
    #[serde(rename = "input and output")]
    Both,
}

/// The names of symbols.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "NamesInFile", into = "Vec<String>")]
struct Names {
    plain: Vec<String>,
    /// As actions and observations write them. A character that those have a use for is written as
    /// in a URL: the comma is `%2C`.
    escaped: Vec<String>,
}

impl From<Names> for Vec<String> {
    fn from(names: Names) -> Self {
        names.plain
    }
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected symbols, such as \"01\" or [\"push\", \"pop\"]"
)]
enum NamesInFile {
    Text(String),
    List(Vec<String>),
    Numbers(Vec<i64>),
}

impl From<NamesInFile> for Names {
    fn from(written: NamesInFile) -> Self {
        match written {
            NamesInFile::Text(text) => Self::of(&text),
            NamesInFile::List(names) => Self::new(names),
            NamesInFile::Numbers(numbers) => {
                Self::new(numbers.iter().map(i64::to_string).collect())
            }
        }
    }
}

impl Names {
    fn new(plain: Vec<String>) -> Self {
        let escaped = |name: &String| {
            let character = |c: char| match c {
                '<' | '>' | '?' | ',' => format!("%{:02X}", c as u8),
                _ if name == BLANK_NAME => format!("%{:02X}", c as u8),
                _ => c.to_string(),
            };
            name.chars().map(character).collect()
        };
        Self {
            escaped: plain.iter().map(escaped).collect(),
            plain,
        }
    }

    /// A comma parts names if it stands between letters or digits, or before a space. Any other is
    /// a symbol.
    fn of(text: &str) -> Self {
        let is_word = |name: &str| !name.is_empty() && name.chars().all(is_in_name);
        let names = if text.contains(char::is_whitespace) {
            let parts = |word| {
                if word == "," {
                    vec![word]
                } else {
                    Vec::from_iter(str::split_terminator(word, ','))
                }
            };
            text.split_whitespace().flat_map(parts).collect()
        } else if text.contains(',') && text.split(',').all(is_word) {
            text.split(',').collect()
        } else {
            Vec::from_iter(text.matches(|_| true))
        };
        Self::new(names.into_iter().map(str::to_owned).collect())
    }

    fn is_empty(&self) -> bool {
        self.plain.is_empty()
    }
}

/// One tape, endless both ways, with a head that has the tape's name.
///
/// Symbols are given as characters (`"01"`), or with spaces between them (`"push pop"`). Every tape
/// also has the blank, `_`. In actions and observations, `,`, `<`, `>`, `?` and a symbol `_` are
/// written `%2C`, `%3C`, `%3E`, `%3F` and `%5F`. [`Tapes::new`] checks the declaration.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tape {
    pub(crate) name: String,
    holds: Holds,
    symbols: Names,
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    marks: Names,
    #[serde(default)]
    head: Head,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pattern: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) trim: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    more_heads: BTreeMap<String, Head>,
}

impl Tape {
    fn new(name: &str, holds: Holds, symbols: &str) -> Self {
        Self {
            name: name.to_owned(),
            holds,
            symbols: Names::of(symbols),
            marks: Names::default(),
            head: Head::default(),
            pattern: None,
            trim: None,
            more_heads: BTreeMap::new(),
        }
    }

    /// A tape that starts with one operand of the problem.
    pub fn input(name: &str, symbols: &str) -> Self {
        Self::new(name, Holds::Input, symbols)
    }

    /// A tape that starts blank, for the controller's own use.
    pub fn work(name: &str, symbols: &str) -> Self {
        Self::new(name, Holds::Work, symbols)
    }

    /// A tape that starts blank. The answer is its symbols, from left to right.
    pub fn output(name: &str, symbols: &str) -> Self {
        Self::new(name, Holds::Output, symbols)
    }

    /// Makes this input tape hold the answer at the end, in place of its operand.
    #[must_use]
    pub fn also_output(mut self) -> Self {
        self.holds = Holds::Both;
        self
    }

    /// Says where the head starts.
    #[must_use]
    pub fn head(mut self, start: Head) -> Self {
        self.head = start;
        self
    }

    /// Adds another head, which actions and observations call `name`.
    #[must_use]
    pub fn also_head(mut self, name: &str, start: Head) -> Self {
        self.more_heads.insert(name.to_owned(), start);
        self
    }

    /// Gives the symbols that a controller may write, and that no problem has.
    #[must_use]
    pub fn marks(mut self, marks: &str) -> Self {
        self.marks = Names::of(marks);
        self
    }

    /// Gives a regex that every operand drawn for this input tape matches.
    #[must_use]
    pub fn pattern(mut self, regex: &str) -> Self {
        self.pattern = Some(regex.to_owned());
        self
    }

    /// Names a symbol, such as `0`, that is dropped from the left of the answer, down to the last.
    #[must_use]
    pub fn trim(mut self, symbol: &str) -> Self {
        self.trim = Some(symbol.to_owned());
        self
    }

    /// The symbols that an operand may have. They are the first of [`Self::names`].
    pub(crate) fn symbols(&self) -> &[String] {
        &self.symbols.plain
    }

    /// Its symbols and marks, in the order of their numbers.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.symbols.plain.iter().chain(&self.marks.plain);
        names.map(String::as_str)
    }

    /// Replaces the tape's symbols.
    pub(crate) fn listing(mut self, symbols: Vec<String>) -> Self {
        self.symbols = Names::new(symbols);
        self
    }

    /// All that a cell can hold, the blank last.
    pub(crate) fn cells(&self) -> impl Iterator<Item = u8> + Clone + use<> {
        (0..self.names().count() as u8).chain([BLANK])
    }

    /// What actions and observations call the symbol, mark or blank in `cell`.
    pub(crate) fn name_of(&self, cell: u8) -> &str {
        let mut names = self.symbols.escaped.iter().chain(&self.marks.escaped);
        names.nth(cell.into()).map_or(BLANK_NAME, String::as_str)
    }

    /// The cell that holds the symbol, mark or blank called `name`.
    pub(crate) fn cell(&self, name: &str) -> Result<u8> {
        let cell = self.cells().find(|&cell| self.name_of(cell) == name);
        let cell = cell.or_else(|| Some(self.names().position(|plain| plain == name)? as u8));
        cell.ok_or_else(|| self.lacks(name, self.cells().map(|cell| self.name_of(cell))))
    }

    /// The error for a symbol that is none of `known`.
    pub(crate) fn lacks<'a>(&self, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
        let known = Vec::from_iter(known).join(" ");
        error!("{name:?} is no symbol of the tape {}", self.name)
            .with_help(format!("its symbols are {known}"))
    }

    fn is_input(&self) -> bool {
        matches!(self.holds, Holds::Input | Holds::Both)
    }

    fn is_output(&self) -> bool {
        matches!(self.holds, Holds::Output | Holds::Both)
    }

    /// Fails unless the tape makes sense by itself.
    pub(crate) fn check(&self) -> Result<()> {
        let tape = &self.name;
        for name in self.more_heads.keys().chain([tape]) {
            ensure!(
                name.starts_with(char::is_alphabetic)
                    && name.chars().all(is_in_name)
                    && !["halt", "stay"].contains(&&name[..]),
                "{name:?} cannot name a tape or a head: use letters and digits, and neither halt \
                 nor stay"
            );
        }
        ensure!(!self.symbols.is_empty(), "the tape {tape} has no symbols");
        ensure_limit!(
            self.names().count() <= usize::from(BLANK),
            "the tape {tape} passes the limit of {BLANK} symbols"
        );
        let escaped = Vec::from_iter(self.cells().map(|cell| self.name_of(cell)));
        if let Some(name) = escaped
            .iter()
            .find(|name| name.contains(char::is_whitespace))
        {
            return Err(error!(
                "the symbol {name:?} of the tape {tape} holds white space"
            ));
        }
        let distinct = Alphabet::new(self.names()).and(Alphabet::new(escaped));
        distinct.map_err(|cause| error!("on the tape {tape}, {cause}"))?;
        ensure!(
            self.pattern.is_none() || self.is_input(),
            "a pattern is for an input tape, and {tape} is none"
        );
        if let Some(symbol) = &self.trim {
            ensure!(self.is_output(), "trim is for the output tape, not {tape}");
            self.cell(symbol)?;
        }
        Ok(())
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// One head of a task.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PlacedHead {
    pub(crate) name: String,
    pub(crate) tape: usize,
    pub(crate) start: Head,
}

/// The tapes of a task, and how its problems are written.
///
/// ```
/// use nerode::{Head, Tape, Tapes};
/// let bits = |name| Tape::input(name, "01").head(Head::Right);
/// let tapes = Tapes::new([bits("a"), bits("b"), Tape::output("sum", "01")], "a + b")?;
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Declaration")]
pub struct Tapes {
    pub(crate) problem: String,
    #[serde(rename = "tape")]
    pub(crate) tapes: Vec<Tape>,
    #[serde(skip)]
    pub(crate) heads: Vec<PlacedHead>,
    /// The tape of each operand, in the order in which they are written.
    #[serde(skip)]
    pub(crate) operands: Vec<usize>,
    /// What is written before each operand, and after the last.
    #[serde(skip)]
    pub(crate) signs: Vec<String>,
    #[serde(skip)]
    pub(crate) output: usize,
}

#[derive(Deserialize)]
struct Declaration {
    problem: String,
    tape: Vec<Tape>,
}

impl TryFrom<Declaration> for Tapes {
    type Error = Error;

    fn try_from(declaration: Declaration) -> Result<Self> {
        Self::new(declaration.tape, &declaration.problem)
    }
}

impl Tapes {
    /// `problem` names each input tape once, with the signs that stand between the operands, as in
    /// `a + b`. If it is empty, they stand in the tapes' order, with commas between them. Exactly
    /// one tape holds the output.
    pub fn new(tapes: impl IntoIterator<Item = Tape>, problem: &str) -> Result<Self> {
        let tapes = Vec::from_iter(tapes);
        tapes.iter().try_for_each(Tape::check)?;
        let heads = heads(&tapes)?;
        let outputs = Vec::from_iter((0..tapes.len()).filter(|&tape| tapes[tape].is_output()));
        let [output] = outputs[..] else {
            let count = outputs.len();
            return Err(error!("one tape must hold the output, and {count} do"));
        };
        let inputs = tapes.iter().filter(|tape| tape.is_input());
        let inputs = Vec::from_iter(inputs.map(|tape| &tape.name[..]));
        ensure!(!inputs.is_empty(), "no tape holds input");
        let problem = match problem.trim() {
            "" => inputs.join(", "),
            problem => problem.to_owned(),
        };
        let (operands, signs) = operands_and_signs(&tapes, &problem);
        let has = |name: &&str| operands.iter().any(|&tape| tapes[tape].name == *name);
        ensure!(
            operands.len() == inputs.len() && inputs.iter().all(has),
            "the problem {problem:?} must name each input tape once: {}",
            inputs.join(", ")
        );
        for (&tape, sign) in operands.iter().zip(&signs[1..operands.len()]) {
            let name = &tapes[tape].name;
            let is_like = |symbol: &String| symbol.starts_with(sign) || sign.starts_with(symbol);
            ensure!(
                !tapes[tape].symbols().iter().any(is_like),
                "in the problem {problem:?}, {name} must be followed by a sign that is none of its \
                 symbols"
            );
        }
        Ok(Self {
            problem,
            tapes,
            heads,
            operands,
            signs,
            output,
        })
    }

    pub(crate) fn under(&self, head: usize) -> &Tape {
        &self.tapes[self.heads[head].tape]
    }

    /// The heads that are read after an action that names none: all but those of an output tape.
    pub(crate) fn usual_reads(&self) -> Vec<usize> {
        let is_read = |&head: &usize| self.under(head).holds != Holds::Output;
        (0..self.heads.len()).filter(is_read).collect()
    }
}

fn heads(tapes: &[Tape]) -> Result<Vec<PlacedHead>> {
    let mut heads = Vec::<PlacedHead>::new();
    for (tape, declared) in tapes.iter().enumerate() {
        let first = [(&declared.name, &declared.head)];
        for (name, &start) in first.into_iter().chain(&declared.more_heads) {
            ensure!(
                heads.iter().all(|head| head.name != *name),
                "two tapes or heads are called {name}"
            );
            ensure_limit!(
                heads.len() < MOST_HEADS,
                "a task has at most {MOST_HEADS} heads"
            );
            let name = name.clone();
            heads.push(PlacedHead { name, tape, start });
        }
    }
    Ok(heads)
}

fn operands_and_signs(tapes: &[Tape], problem: &str) -> (Vec<usize>, Vec<String>) {
    let characters = Vec::from_iter(problem.chars());
    let mut operands = Vec::new();
    let mut signs = Vec::new();
    let mut sign = String::new();
    for run in characters.chunk_by(|&a, &b| is_in_name(a) && is_in_name(b)) {
        let word = String::from_iter(run);
        match (tapes.iter()).position(|tape| tape.is_input() && tape.name == word) {
            Some(tape) => {
                operands.push(tape);
                signs.push(std::mem::take(&mut sign).trim().to_owned());
            }
            None => sign.push_str(&word),
        }
    }
    signs.push(sign.trim().to_owned());
    (operands, signs)
}
