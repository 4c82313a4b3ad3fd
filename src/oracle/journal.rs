//! A program's answers on disk, so that a later run need not ask again.
//!
//! The first line is a stamp, and each other a JSON pair of a word and its answer. In version 1
//! both are text, as the program reads and writes them. Version 2 is for a program that takes a
//! step at a time, and has a list of inputs and a list of outputs. It is only ever added to, and a
//! last line that was cut short is dropped. It holds a system's replies, so only its owner may read
//! it.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::lines;
use super::source::Response;
use crate::error::{Error, Result, ensure, error};
use crate::format::file;
use crate::format::json::{Stamp, located};
use crate::machine::Kind;
use crate::word::{Alphabet, Symbol, Word};

pub(super) struct Journal {
    pub(super) path: PathBuf,
    file: File,
    is_stepwise: bool,
    /// The latest entry of each copy of the program. A program that dies may say why in place of an
    /// answer, so an entry is written only once its copy has answered again.
    held: Vec<String>,
}

/// Opens the file for adding to it, and makes it if it is not there.
fn open_private(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).append(true).open(path)?;
    // An earlier release made it for all to read. Not every file system has modes.
    #[cfg(unix)]
    let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
    Ok(file)
}

impl Journal {
    /// Gives `take` what the journal holds so far.
    pub(super) fn open(
        path: &Path,
        is_stepwise: bool,
        inputs: &Alphabet,
        mut kind: Option<Kind>,
        mut take: impl FnMut(&[Symbol], &Response) -> Result<()>,
    ) -> Result<Self> {
        let stamp = Stamp::new("nerode-queries", if is_stepwise { 2 } else { 1 });
        let unwritable = |cause| Error::io("cannot write it", &cause).in_file(path);
        let mut file = open_private(path).map_err(unwritable)?;
        if file.metadata().map_err(unwritable)?.len() == 0 {
            (file.write_all(format!("{}\n", json!(stamp)).as_bytes())).map_err(unwritable)?;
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
                let taken = entry(line, inputs, kind).and_then(|(word, response)| {
                    kind = Some(response.kind);
                    take(&word, &response)
                });
                let help = "delete this file to start afresh";
                taken.map_err(|error| error.on_line(number).with_help(help))?;
            }
            Ok(whole)
        })?;
        let cut = File::options().write(true).open(path);
        (cut.and_then(|file| file.set_len(whole as u64))).map_err(unwritable)?;
        Ok(Self {
            path: path.to_owned(),
            file,
            is_stepwise,
            held: Vec::new(),
        })
    }

    /// Moves the file to a name with `.old` at its end, and begins an empty one. Also returns that
    /// name.
    pub(super) fn begun_anew(self, inputs: &Alphabet) -> Result<(Self, PathBuf)> {
        let old = self.path.with_added_extension("old");
        drop(self.file);
        std::fs::rename(&self.path, &old)
            .map_err(|cause| Error::io("cannot write it", &cause).in_file(&old))?;
        let empty = Self::open(&self.path, self.is_stepwise, inputs, None, |_, _| Ok(()))?;
        Ok((empty, old))
    }

    pub(super) fn add(
        &mut self,
        inputs: &Alphabet,
        word: &[Symbol],
        response: &Response,
    ) -> Result<()> {
        let entry = if self.is_stepwise {
            let names = Vec::from_iter(word.iter().map(|&input| inputs.name(input)));
            json!([names, response.names])
        } else {
            json!([inputs.spell(word), lines::as_line(response)])
        };
        if self.held.len() <= response.copy {
            self.held.resize(response.copy + 1, String::new());
        }
        let earlier = std::mem::replace(&mut self.held[response.copy], format!("{entry}\n"));
        self.file
            .write_all(earlier.as_bytes())
            .map_err(|cause| Error::io("cannot write it", &cause).in_file(&self.path))
    }
}

fn whole_word(line: &str, inputs: &Alphabet, kind: Option<Kind>) -> Result<(Word, Response)> {
    let (word, answer): (String, String) = serde_json::from_str(line).map_err(located)?;
    let word = inputs.parse(&word)?;
    let response = lines::of_word(&answer, inputs, &word, kind)?;
    Ok((word, response))
}

fn steps(line: &str, inputs: &Alphabet, kind: Option<Kind>) -> Result<(Word, Response)> {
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
    let response = lines::of_steps(&outputs, inputs, &word, kind)?;
    Ok((word, response))
}
