//! Reading and writing whole files.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::ErrorKind::NotADirectory;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::text;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_limit, error};

const MOST_BYTES: u64 = 1 << 30;
/// The most symbolic links that are followed in a row, as in Linux.
const MOST_LINKS: usize = 40;

thread_local! {
    /// The inputs of the job for which this thread is working.
    static INPUTS: RefCell<Option<Inputs>> = const { RefCell::new(None) };
}

/// The files that one job has read, on any of its threads. Jobs may run side by side, so each has
/// its own.
#[derive(Clone, Default)]
pub(crate) struct Inputs(Arc<Mutex<BTreeSet<PathBuf>>>);

/// While a guard lasts, its thread adds the files that it reads to some [`Inputs`], and refuses to
/// replace or remove those.
pub(crate) struct InputGuard {
    /// The inputs of the enclosing guard.
    outer: Option<Inputs>,
}

impl InputGuard {
    /// With no `inputs`, this suspends an enclosing guard.
    pub(crate) fn new(inputs: Option<Inputs>) -> Self {
        let outer = INPUTS.replace(inputs);
        Self { outer }
    }
}

impl Drop for InputGuard {
    fn drop(&mut self) {
        INPUTS.set(self.outer.take());
    }
}

/// Calls `work` with the job's inputs and the real name of `path`, if there are both.
fn with_inputs<T>(
    path: &Path,
    work: impl FnOnce(&mut BTreeSet<PathBuf>, PathBuf) -> T,
) -> Option<T> {
    let Inputs(inputs) = INPUTS.with_borrow(Clone::clone)?;
    let real = path.canonicalize().ok()?;
    let mut inputs = inputs.lock().unwrap_or_else(PoisonError::into_inner);
    Some(work(&mut inputs, real))
}

/// Records a file as an input of the job, if it was read before the job began or not through this
/// module.
pub(crate) fn note_input(path: &Path) {
    with_inputs(path, BTreeSet::insert);
}

/// Lets the job replace an input, with a file that holds all that it did.
pub(crate) fn release_input(path: &Path) {
    with_inputs(path, |inputs, real| inputs.remove(&real));
}

/// Whether the shell has given the file at `path` as standard input.
#[cfg(unix)]
fn is_standard_input(path: &Path) -> std::io::Result<bool> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let stdin = std::fs::File::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let [ours, theirs] = [stdin.metadata()?, path.metadata()?];
    Ok(ours.is_file() && (ours.dev(), ours.ino()) == (theirs.dev(), theirs.ino()))
}

#[cfg(not(unix))]
fn is_standard_input(_: &Path) -> std::io::Result<bool> {
    Ok(false)
}

fn check_not_input(path: &Path) -> Result<()> {
    let is_input = |inputs: &mut BTreeSet<_>, real| {
        inputs.contains(&real) || is_standard_input(path).unwrap_or(false)
    };
    if with_inputs(path, is_input) == Some(true) {
        let error = error!("the output would replace this file, which is an input");
        return Err(error.in_file(path).with_help("choose another --out"));
    }
    Ok(())
}

/// Where a result goes that must not replace a better one: `out` if no file is there, and otherwise
/// beside it, with `mark` before the extension.
pub(crate) fn sparing(out: &Path, mark: &str) -> PathBuf {
    if !out.exists() {
        return out.to_owned();
    }
    let marked = out.with_extension(mark);
    marked.with_added_extension(out.extension().unwrap_or_default())
}

/// The extension in lower case, or the empty string.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Hands the file's bytes to `parse`, and names the file in any error.
pub(crate) fn parse_bytes<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    note_input(path);
    parse_own_bytes(path, parse)
}

/// Hands the bytes of one of nerode's own working files to `parse`. The file does not count as an
/// input, so the job may replace it.
pub(crate) fn parse_own_bytes<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let parsed = whole(path, |file| file).and_then(|bytes| parse(&bytes));
    parsed.map_err(|error| error.in_file(path))
}

/// All that is given by the reader which `through` makes of the file.
fn whole<R: Read>(path: &Path, through: impl FnOnce(std::fs::File) -> R) -> Result<Vec<u8>> {
    let unreadable = |cause| text::unreadable(&cause);
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    let mut size = file.metadata().map_err(unreadable)?.len();
    if size <= MOST_BYTES {
        bytes.reserve_exact(size as usize);
        let mut reader = through(file).take(MOST_BYTES + 1);
        size = reader.read_to_end(&mut bytes).map_err(unreadable)? as u64;
    }
    ensure_limit!(size <= MOST_BYTES, "the file passes the limit of 1 GiB");
    Ok(bytes)
}

/// Hands the file's text to `parse`, and names the file in any error. The file is UTF-8, or UTF-16
/// with a byte order mark.
pub(crate) fn parse_text<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    note_input(path);
    let parsed = whole(path, text::decoded).and_then(|bytes| parse(text::checked(&bytes)?));
    parsed.map_err(|error| error.in_file(path))
}

/// Hands the file's text to `parse`, with every line ending in LF alone. An empty file is an error.
pub(crate) fn parse_lines<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    parse_text(path, |text| {
        ensure!(!text.trim().is_empty(), "the file is empty");
        parse(&with_line_feeds(text))
    })
}

pub(crate) fn with_line_feeds(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

pub(crate) fn toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|cause| toml_fault(text, &cause))
}

pub(crate) fn toml_fault(text: &str, cause: &toml::de::Error) -> Error {
    let offset = cause.span().map_or(0, |span| span.start);
    Error::new(cause.message().trim()).on_line(line_at(text, offset))
}

/// The line, counted from 1, that holds byte `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

/// Replaces the file in one step, so that it is never seen half-written. It keeps its mode, and a
/// symbolic link is followed.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_from(path, bytes.as_ref())
}

/// Replaces the file in one step with all that `source` holds.
pub(crate) fn write_from(path: &Path, mut source: impl Read) -> Result<()> {
    let (mut draft, target) = draft_for(path)?;
    // Not every file system has modes, and the result matters more than its mode.
    if let Ok(old) = target.metadata() {
        _ = draft.as_file().set_permissions(old.permissions());
    }
    let written = std::io::copy(&mut source, &mut draft).and_then(|_| draft.as_file().sync_data());
    written
        .and_then(|()| {
            draft
                .persist(target)
                .map(drop)
                .map_err(|failure| failure.error)
        })
        .map_err(|cause| unwritable(path, &cause))
}

/// Fails now if [`write`] would fail later, after the work is done.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    draft_for(path).map(drop)
}

/// Where a chain of symbolic links ends, even if no file is there yet.
fn link_target(path: &Path) -> Result<PathBuf> {
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        match target.read_link() {
            Ok(next) => target.set_file_name(next),
            Err(_) => return Ok(target),
        }
    }
    Err(error!("cannot write it: its symbolic links form a loop").in_file(path))
}

/// An empty draft, and the file that it is to replace.
fn draft_for(path: &Path) -> Result<(tempfile::NamedTempFile, PathBuf)> {
    check_not_input(path)?;
    if path.starts_with("-") {
        return Err(error!("this result cannot be written to standard output")
            .with_help("name a file or folder; one called - is ./-"));
    }
    // Renaming over a device such as /dev/null would replace it.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(error!("cannot write it: it is not a plain file").in_file(path));
    }
    let target = link_target(path)?;
    let folder = target.parent().filter(|parent| *parent != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    // A plain `create_new` gives the usual permissions; a temporary file's are private.
    let create = |draft: &Path| std::fs::File::create_new(draft);
    std::fs::create_dir_all(folder)
        .and_then(|()| {
            tempfile::Builder::new()
                .prefix(".nerode")
                .make_in(folder, create)
        })
        .map(|draft| (draft, target.clone()))
        .map_err(|cause| unwritable(path, &cause))
}

fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    match cause.kind() {
        std::io::ErrorKind::AlreadyExists => {
            error!("cannot write it: its folder is a file").of_kind(ErrorKind::Io(NotADirectory))
        }
        _ => Error::io("cannot write it", cause),
    }
    .in_file(path)
}

/// Removes an earlier result that would no longer match the files beside it.
pub(crate) fn remove_stale(path: &Path) -> Result<()> {
    check_not_input(path)?;
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(unwritable(path, &cause)),
        _ => Ok(()),
    }
}
