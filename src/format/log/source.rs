//! The text of a log, which is read as it arrives and never held whole.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crate::error::{Error, Result, ensure, ensure_limit, error};
use crate::format::{Signature, file};

/// The layout is decided on this much.
const OPENING_BYTES: usize = 1 << 16;
const MOST_LINE_BYTES: u64 = 1 << 28;

pub(crate) struct Source<'a> {
    rest: Box<dyn BufRead + 'a>,
    /// The first whole lines.
    pub(super) opening: String,
    /// Whether more may be a long time coming, so that nothing should wait for it.
    pub(super) is_live: bool,
}

pub(super) fn unreadable(cause: std::io::Error) -> Error {
    Error::io("cannot read it", &cause)
}

pub(super) fn not_text() -> Error {
    error!("this is not UTF-8 text")
        .with_help("save it as UTF-8; a spreadsheet calls that \"CSV UTF-8\"")
}

/// Adds a line to `bytes`, and returns whether there was one.
fn read_line(reader: &mut impl BufRead, bytes: &mut Vec<u8>) -> Result<bool> {
    let size = reader.take(MOST_LINE_BYTES).read_until(b'\n', bytes);
    let size = size.map_err(unreadable)? as u64;
    ensure_limit!(size < MOST_LINE_BYTES, "a line passes the limit of 256 MiB");
    Ok(size > 0)
}

impl<'a> Source<'a> {
    /// `-` is standard input. If `may_be_live`, a pipe's layout is decided on what it holds so far.
    pub(crate) fn open(path: &Path, may_be_live: bool) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new(std::io::stdin(), may_be_live);
        }
        file::note_input(path);
        let head = file::head(path, OPENING_BYTES);
        let has_other_line_ends = head.contains(&b'\r') && !head.contains(&b'\n');
        if has_other_line_ends || matches!(head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            let text = file::parse_lines(path, |text| Ok(text.to_owned()))?;
            return Self::new(Cursor::new(text), false);
        }
        let opened = File::open(path).map_err(unreadable)?;
        Self::new(opened, may_be_live && !path.is_file())
    }

    pub(crate) fn new(reader: impl Read + 'a, is_live: bool) -> Result<Self> {
        let mut reader = BufReader::with_capacity(OPENING_BYTES, reader);
        let mut bytes = Vec::new();
        while bytes.len() < OPENING_BYTES && read_line(&mut reader, &mut bytes)? {
            if is_live && !reader.buffer().contains(&b'\n') && !bytes.trim_ascii().is_empty() {
                break;
            }
        }
        if let Some(signature) = Signature::of(&bytes) {
            return Err(signature.is_not_text());
        }
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        let opening = String::from_utf8_lossy(&bytes).into_owned();
        ensure!(
            opening.contains('\n') || !opening.trim().contains('\r'),
            "a line ends in CR alone; use LF or CRLF"
        );
        Ok(Self {
            rest: Box::new(Cursor::new(bytes).chain(reader)),
            opening,
            is_live,
        })
    }

    /// All of the text, the opening included.
    pub(super) fn into_reader(self) -> impl BufRead + 'a {
        self.rest
    }

    /// Hands over each line that is not blank, trimmed, with its number, which any error names.
    pub(super) fn each_line(
        mut self,
        mut take: impl FnMut(&str, usize) -> Result<()>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        let mut line = 0;
        while read_line(&mut self.rest, &mut bytes)? {
            line += 1;
            let text = str::from_utf8(&bytes).map_err(|_| not_text().on_line(line))?;
            if !text.trim().is_empty() {
                take(text.trim(), line).map_err(|error| error.or_on_line(line))?;
            }
            bytes.clear();
        }
        Ok(())
    }
}
