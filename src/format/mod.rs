//! Machines and words in files: one module per format.

pub(crate) mod dot;

pub(crate) mod att;
mod automata_lib;
pub(crate) mod csv_text;
mod epsilon;
pub(crate) mod file;
mod fst;
pub(crate) mod graphviz;
mod guess;
pub(crate) mod jflap;
pub(crate) mod json;
mod kiss2;
pub(crate) mod log;
pub(crate) mod markup;
mod options;
pub(crate) mod pairs;
mod parsed;
pub(crate) mod probabilistic;
pub(crate) mod pushdown;
mod ring;
mod signature;
mod source;
mod spelling;
pub(crate) mod suite;
pub(crate) mod symbol_table;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod text;
pub(crate) mod transducer;
mod version;
pub(crate) mod words;

use std::path::Path;

pub(crate) use options::ReadOptions;
pub(crate) use parsed::Parsed;
pub(crate) use signature::Signature;
pub use source::InputFormat;
pub(crate) use version::check_version;

use crate::error::Result;
use crate::machine::{Kind, Machine, ParsedMachine};
use crate::word::Alphabet;
use fst::SymbolTables;
use pairs::Pairs;
use symbol_table::SymbolTable;
use words::{Examples, Words};

impl Machine {
    /// Reads DOT, JSON, JFLAP, AT&T text or KISS2. Missing transitions go to an added sink, and a
    /// nondeterministic acceptor is determinised.
    ///
    /// ```
    /// let machine = nerode::Machine::load("dfa_out/tomita4.dot")?;
    /// assert_eq!(machine.state_count(), 4);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let parsed = read_machine(path.as_ref(), ReadOptions::default())?;
        let reading = parsed
            .finite()
            .map_err(|error| error.in_file(path.as_ref()));
        Ok(reading?.machine)
    }

    /// Reads a machine from text in memory. Its format is told from its content.
    ///
    /// ```
    /// use nerode::{Machine, OutputFormat};
    ///
    /// let machine = Machine::from_regex("(ab)*", None)?;
    /// let json = String::from_utf8(machine.to_bytes(OutputFormat::Json)?).unwrap();
    /// assert_eq!(Machine::parse(&json)?, machine);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let text = file::with_line_feeds(text);
        let format = InputFormat::guess(Path::new(""), &text);
        Ok(parse_machine(&text, format, None)?.machine)
    }
}

/// What a file holds.
pub(crate) enum Contents {
    Machine(Box<Parsed>),
    Words(Box<Words>),
    Pairs(Box<Pairs>),
}

impl ReadOptions<'_> {
    fn machine(&self, path: &Path, text: &str, format: InputFormat) -> Result<Parsed> {
        let beside = Some(symbol_table::beside(path))
            .filter(|table| format == InputFormat::Att && table.is_file());
        let load = |inputs| {
            Ok([
                SymbolTable::load(inputs)?.serving(path),
                SymbolTable::load(self.output_symbols.unwrap_or(inputs))?.serving(path),
            ])
        };
        let tables: Result<SymbolTables> = self
            .input_symbols
            .or(beside.as_deref())
            .map(load)
            .transpose();
        let mut parsed = Parsed::new(text, format, self.kind, &tables?)?;
        if let Parsed::Finite(reading) = &mut parsed
            && self.input_symbols.is_some()
            && !matches!(format, InputFormat::Att | InputFormat::Dot)
        {
            reading
                .notes
                .push("--symbols is for OpenFst's files, and is ignored for this one".into());
        }
        Ok(parsed)
    }
}

/// A machine, words or pairs, with whatever files beside `path` belong to it. `alphabet` is that of
/// words.
pub(crate) fn read(
    path: &Path,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
) -> Result<(InputFormat, Contents)> {
    file::parse_lines(path, |text| read_text(path, text, options, alphabet))
}

/// Reads a machine, words or pairs from `text`. `path` is the file that held it, or is empty if
/// there is none.
pub(crate) fn read_text(
    path: &Path,
    text: &str,
    options: ReadOptions,
    alphabet: Option<&Alphabet>,
) -> Result<(InputFormat, Contents)> {
    let format = options.format_of(path, text);
    let contents = if format.holds_words() {
        match words::examples(path, text, options, alphabet, true)? {
            Examples::Words(words) => Contents::Words(words.into()),
            Examples::Pairs(pairs) => Contents::Pairs(pairs.into()),
        }
    } else {
        Contents::Machine(options.machine(path, text, format)?.into())
    };
    Ok((format, contents))
}

pub(crate) fn read_machine(path: &Path, options: ReadOptions) -> Result<Parsed> {
    file::parse_lines(path, |text| {
        options.machine(path, text, options.format_of(path, text))
    })
}

/// The finite machine in `text`.
pub(crate) fn parse_machine(
    text: &str,
    format: InputFormat,
    kind: Option<Kind>,
) -> Result<ParsedMachine> {
    Parsed::new(text, format, kind, &None)?.finite()
}

/// Panics if the reader of flat DOT takes `text` otherwise than Graphviz does.
#[cfg(any(test, feature = "fuzz"))]
pub(crate) fn check_flat_dot(text: &str) {
    if let Some(graph) = dot::flat::parse(text) {
        assert_eq!(Ok(graph), graphviz::parse(text), "{text}");
    }
}
