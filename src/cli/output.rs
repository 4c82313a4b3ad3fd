//! Results on stdout, as text or JSON; remarks on stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};
use std::path::{Path, PathBuf};

use comfy_table::{Table, presets};
use serde::Serialize;

use crate::error::{Error, Result};

pub(super) struct Output {
    json: bool,
    stdout: BufWriter<Stdout>,
}

impl Output {
    pub(super) fn new(json: bool) -> Self {
        Self {
            json,
            stdout: BufWriter::new(io::stdout()),
        }
    }

    pub(super) fn is_json(&self) -> bool {
        self.json
    }

    /// One result, in the form that was asked for.
    pub(super) fn result(&mut self, json: &impl Serialize, text: impl Display) -> Result<()> {
        self.json(json)?;
        self.text(text)
    }

    /// A line that only programs get.
    pub(super) fn json(&mut self, value: &impl Serialize) -> Result<()> {
        if !self.json {
            return Ok(());
        }
        match serde_json::to_writer(&mut self.stdout, value) {
            Err(cause) if !cause.is_io() => Err(Error::new(cause)),
            written => checked(
                written
                    .map_err(Into::into)
                    .and_then(|()| writeln!(self.stdout)),
            ),
        }
    }

    /// A line that only people get.
    pub(super) fn text(&mut self, text: impl Display) -> Result<()> {
        if self.json {
            Ok(())
        } else {
            checked(writeln!(self.stdout, "{text}"))
        }
    }

    /// A file's contents, which only people get.
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        if self.json {
            Ok(())
        } else {
            checked(self.stdout.write_all(bytes))
        }
    }

    pub(super) fn table(&mut self, header: &[&str], rows: Vec<Vec<String>>) -> Result<()> {
        let mut table = Table::new();
        table
            .load_style(presets::NOTHING)
            .set_header(header)
            .add_rows(rows);
        for column in table.column_iter_mut() {
            column.set_padding((0, 2));
        }
        self.text(table.trim_fmt())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        checked(self.stdout.flush())
    }
}

fn checked(written: io::Result<()>) -> Result<()> {
    written.map_err(|cause| match cause.kind() {
        // The reader has all it wants. This is the status that a shell gives for SIGPIPE.
        ErrorKind::BrokenPipe => std::process::exit(141),
        _ => Error::io("cannot write the output", &cause),
    })
}

/// An error, warning or note. If stderr is closed there is nobody to tell.
pub(super) fn tell(level: &str, text: impl Display, help: Option<&str>) {
    let help = help.map_or(String::new(), |help| format!("help: {help}\n"));
    let _ = write!(io::stderr(), "{level}: {text}\n{help}");
}

pub(super) fn tell_error(error: &Error) {
    tell("error", error, error.help());
}

/// `text` as a cell between tabs. A spreadsheet runs a cell that begins as a formula does, also
/// within quotes, so such a cell gets a space before it, which nerode's readers drop.
pub(super) fn cell(text: &str) -> impl Display {
    let is_formula = text
        .trim_start_matches('"')
        .starts_with(['=', '+', '-', '@']);
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    let guard = if is_formula && !is_number() { " " } else { "" };
    std::fmt::from_fn(move |f| write!(f, "{guard}{text}"))
}

/// A file that the command was bound to write.
pub(super) fn shown(path: &Option<PathBuf>) -> impl Display {
    path.as_deref().unwrap_or(Path::new("")).display()
}
