//! How files are read.

use std::path::PathBuf;

use super::table::settings;
use crate::choice::{Choice, choices};
use crate::error::{Result, ensure, error};
use crate::format::{InputFormat, ReadOptions};
use crate::machine::Kind;

choices! {
    /// The value of `--kind`.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum KindChoice {
        /// Each state accepts or rejects
        Dfa = "dfa",
        /// Each state has an output
        Moore = "moore",
        /// Each transition has an output
        Mealy = "mealy",
        /// A DFA with a stack
        Pushdown = "pushdown",
        /// A function from strings to strings
        Transducer = "transducer",
    }
}

settings! {
    /// How a file is read, where that cannot be told or would be guessed wrong.
    pub struct ReadSettings under "Files" {
        /// The format to read, whatever the extension.
        from: Option<InputFormat> => value("FORMAT");
        /// What parts the cells of a row, or the events of a line: a mark, tab, space or none.
        separator: Option<String> => value("MARK");
        /// The kind of machine, where that is ambiguous; pushdown and transducer are for `learn`.
        kind: Option<KindChoice>;
        /// OpenFst's symbol table for an AT&T file [default: FILE.syms, if there is one].
        symbols: Option<PathBuf> => value("TABLE"), alias("isymbols");
        /// The symbol table of its outputs, if they have their own.
        output_symbols: Option<PathBuf> => value("TABLE"), alias("osymbols");
        /// The labels, one on each line, of a file that holds only words.
        label_file: Option<PathBuf> => value("FILE");
    }
}

impl ReadSettings {
    pub(crate) fn options(&self) -> Result<ReadOptions<'_>> {
        ensure!(
            self.output_symbols.is_none() || self.symbols.is_some(),
            "--output-symbols needs --symbols"
        );
        let kind = self.kind.map(|kind| match kind {
            KindChoice::Dfa => Ok(Kind::Dfa),
            KindChoice::Moore => Ok(Kind::Moore),
            KindChoice::Mealy => Ok(Kind::Mealy),
            KindChoice::Pushdown | KindChoice::Transducer => {
                let error = error!(
                    "--kind {} is for learning from labelled words or pairs",
                    kind.name()
                );
                Err(error.with_help("such a machine's file says what it is, so leave it out"))
            }
        });
        Ok(ReadOptions {
            format: self.from,
            kind: kind.transpose()?,
            input_symbols: self.symbols.as_deref(),
            output_symbols: self.output_symbols.as_deref(),
            labels: self.label_file.as_deref(),
            separator: self.separator.as_deref(),
            takes_flags: true,
        })
    }
}
