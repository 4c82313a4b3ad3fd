//! From the bytes of a file or a pipe to text, which can be read as it arrives.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::Signature;
use crate::error::{Error, ErrorKind, Result, error};

/// How a stream is laid out is decided on this much of it.
const OPENING_BYTES: usize = 1 << 16;
const MOST_LINE_BYTES: usize = 1 << 28;

/// UTF-8 with no byte order mark, from UTF-8 or from UTF-16 that has one.
pub(super) fn decoded(bytes: impl Read) -> impl Read {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(bytes)
}

/// What [`decoded`] gave, unless it is no text.
pub(super) fn checked(bytes: &[u8]) -> Result<&str> {
    check_not_binary(bytes)?;
    str::from_utf8(bytes).map_err(|cause| not_text(1 + line_ends(&bytes[..cause.valid_up_to()])))
}

fn check_not_binary(bytes: &[u8]) -> Result<()> {
    if let Some(signature) = Signature::of(bytes) {
        return Err(signature.is_not_text());
    }
    let head = &bytes[..bytes.len().min(OPENING_BYTES)];
    if 10 * head.iter().filter(|&&byte| byte < b'\t').count() > head.len().max(20) {
        let error = error!("this is a binary file, or UTF-16 with no byte order mark");
        return Err(error.with_help("save it as UTF-8 text"));
    }
    Ok(())
}

/// Whether `text` is XML or HTML. Words may have tags such as `<s>` for symbols.
pub(super) fn is_markup(text: &str) -> bool {
    let text = text.trim_start();
    let (tag, rest) = text.split_once('>').unwrap_or_default();
    let is_element = tag
        .strip_prefix('<')
        .is_some_and(|name| name.starts_with(char::is_alphabetic));
    // A word may itself be an element. Its row then ends in a separator and a label.
    let first_line = text.lines().next().unwrap_or_default().trim_end();
    let after_tags = first_line.rsplit('>').next().unwrap_or_default();
    let is_row = after_tags.contains(['\t', ',', ';']) && !after_tags.contains('<');
    let has_end = !is_row && (rest.contains("</") || rest.contains("/>"));
    tag.starts_with("<?xml")
        || tag.starts_with("<!--")
        || tag.to_lowercase().starts_with("<!doctype")
        || is_element && has_end && (tag.contains('=') || rest.starts_with(['\n', '<']))
}

pub(super) fn line_ends(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

pub(super) fn not_text(line: usize) -> Error {
    let help = "save it as UTF-8; a spreadsheet calls that \"CSV UTF-8\"";
    error!("this is not UTF-8 text")
        .on_line(line)
        .with_help(help)
}

pub(crate) fn unreadable(cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::FileTooLarge => Error::new(cause).of_kind(ErrorKind::Limit),
        _ => Error::io("cannot read it", cause),
    }
}

/// Ends each line in LF, whether it ended in LF, in CRLF or in CR.
struct LineFeeds<R> {
    bytes: R,
    follows_cr: bool,
    line_bytes: usize,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.bytes.read(buffer)?;
        let mut kept = size;
        if self.follows_cr || buffer[..size].contains(&b'\r') {
            kept = 0;
            for index in 0..size {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(byte != b'\n' || !self.follows_cr);
                self.follows_cr = byte == b'\r';
            }
        }
        let last_end = buffer[..kept].iter().rposition(|&byte| byte == b'\n');
        self.line_bytes = last_end.map_or(self.line_bytes + kept, |end| kept - end);
        if self.line_bytes > MOST_LINE_BYTES {
            let cause = "a line passes the limit of 256 MiB";
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        // Giving nothing would mean that the text has ended.
        if kept == 0 && size > 0 {
            self.read(buffer)
        } else {
            Ok(kept)
        }
    }
}

/// Text whose lines end in LF. Its opening can be studied before all of it is read, once.
pub(crate) struct Text<'a> {
    /// The first whole lines, or all of a text that is in memory.
    pub(super) opening: Cow<'a, str>,
    /// Whether more may be a long time coming, so that nothing should wait for it.
    pub(super) is_live: bool,
    /// All of the text, the opening included.
    pub(super) bytes: Box<dyn BufRead + 'a>,
}

impl<'a> Text<'a> {
    /// The lines of `text` must end in LF.
    pub(super) fn in_memory(text: &'a str) -> Self {
        Self {
            opening: text.into(),
            is_live: false,
            bytes: Box::new(text.as_bytes()),
        }
    }

    /// If `is_live`, the opening is only what has arrived so far.
    pub(crate) fn stream(bytes: impl Read + 'a, is_live: bool) -> Result<Self> {
        let lines = LineFeeds {
            bytes: decoded(bytes),
            follows_cr: false,
            line_bytes: 0,
        };
        let mut reader = BufReader::with_capacity(OPENING_BYTES, lines);
        let mut opening = Vec::new();
        while opening.len() < OPENING_BYTES {
            let size = reader.read_until(b'\n', &mut opening);
            let would_wait = is_live && !reader.buffer().contains(&b'\n');
            if size.map_err(|cause| unreadable(&cause))? == 0
                || would_wait && !opening.trim_ascii().is_empty()
            {
                break;
            }
        }
        Ok(Self {
            opening: checked(&opening)?.to_owned().into(),
            is_live,
            bytes: Box::new(Cursor::new(opening).chain(reader)),
        })
    }

    /// Hands over each line that is not blank, with its number, while `take` returns `true`.
    pub(super) fn each_line(
        mut self,
        mut take: impl FnMut(&str, usize) -> Result<bool>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        for line in 1.. {
            bytes.clear();
            let size = self.bytes.read_until(b'\n', &mut bytes);
            let text = str::from_utf8(&bytes).map_err(|_| not_text(line))?;
            if size.map_err(|cause| unreadable(&cause))? == 0
                || !text.trim_start().is_empty() && !take(text.trim_end_matches('\n'), line)?
            {
                break;
            }
        }
        Ok(())
    }
}
