//! A program's answers on disk, so that a later run need not ask again.
//!
//! The first line is a stamp, and each other a JSON pair of a word and its answer. In version 1
//! both are text, as the program reads and writes them. Version 2 is for a program that takes a
//! step at a time, and has a list of inputs and a list of outputs. It is only ever added to, and a
//! last line that was cut short is dropped.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::lines;
use super::source::Said;
use crate::error::{Error, Result, ensure, error};
use crate::format::file;
use crate::format::json::{Stamp, located};
use crate::machine::Kind;
use crate::word::{Alphabet, Symbol, Word};

pub(super) struct Journal {
    pub(super) path: PathBuf,
    file: File,
    is_stepwise: bool,
}

impl Journal {
    /// Gives `take` what the journal holds so far.
    pub(super) fn open(
        path: &Path,
        is_stepwise: bool,
        inputs: &Alphabet,
        mut kind: Option<Kind>,
        mut take: impl FnMut(&[Symbol], &Said) -> Result<()>,
    ) -> Result<Self> {
        let stamp = Stamp::new("nerode-queries", if is_stepwise { 2 } else { 1 });
        if !path.exists() {
            file::write(path, format!("{}\n", json!(stamp)))?;
        }
        let entry = if is_stepwise { steps } else { whole_word };
        let whole = file::parse_own_bytes(path, |bytes| {
            let whole = bytes
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map_or(0, |end| end + 1);
            let text = String::from_utf8_lossy(&bytes[..whole]);
            stamp.parse::<Stamp>(text.lines().next().unwrap_or_default())?;
            for (number, line) in (1..).zip(text.lines()).skip(1) {
                let taken = entry(line, inputs, kind).and_then(|(word, said)| {
                    kind = Some(said.kind);
                    take(&word, &said)
                });
                let help = "delete this file to start afresh";
                taken.map_err(|error| error.on_line(number).with_help(help))?;
            }
            Ok(whole)
        })?;
        let file = File::options()
            .write(true)
            .open(path)
            .and_then(|file| file.set_len(whole as u64))
            .and_then(|()| File::options().append(true).open(path));
        Ok(Self {
            path: path.to_owned(),
            file: file.map_err(|cause| Error::io("cannot write it", &cause).in_file(path))?,
            is_stepwise,
        })
    }

    pub(super) fn add(&mut self, inputs: &Alphabet, word: &[Symbol], said: &Said) -> Result<()> {
        let entry = if self.is_stepwise {
            let names = Vec::from_iter(word.iter().map(|&input| inputs.name(input)));
            json!([names, said.names])
        } else {
            json!([inputs.spell(word), lines::as_line(said)])
        };
        self.file
            .write_all(format!("{entry}\n").as_bytes())
            .map_err(|cause| Error::io("cannot write it", &cause).in_file(&self.path))
    }
}

fn whole_word(line: &str, inputs: &Alphabet, kind: Option<Kind>) -> Result<(Word, Said)> {
    let (word, answer): (String, String) = serde_json::from_str(line).map_err(located)?;
    let word = inputs.parse(&word)?;
    let said = lines::of_word(&answer, inputs, &word, kind)?;
    Ok((word, said))
}

fn steps(line: &str, inputs: &Alphabet, kind: Option<Kind>) -> Result<(Word, Said)> {
    let (names, mut outputs): (Vec<String>, Vec<_>) =
        serde_json::from_str(line).map_err(located)?;
    let input = |name: &String| {
        let unknown = || error!("{name:?} is not in the alphabet {inputs}");
        inputs.find(name).ok_or_else(unknown)
    };
    let word = names.iter().map(input).collect::<Result<Word>>()?;
    if outputs.len() == word.len() && kind.is_none_or(|kind| kind == Kind::Mealy) {
        // A Mealy machine's answer to the reset is not saved.
        outputs.insert(0, String::new());
    }
    ensure!(
        outputs.len() == word.len() + 1,
        "the outputs do not match the inputs"
    );
    let said = lines::of_steps(&outputs, inputs, &word, kind)?;
    Ok((word, said))
}
