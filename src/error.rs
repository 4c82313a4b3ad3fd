//! The one error type: where, what, and what to do about it.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with the file and line where there is one.
///
/// ```
/// let error = nerode::Grammar::builtin("tomtia4").unwrap_err();
/// assert_eq!(error.help(), Some("did you mean tomita4?"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// What sort of failure an [`Error`] is, for a program that must tell them apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An input or a setting is wrong, or several do not go together.
    Invalid,
    /// A file or a download could not be read or written.
    Io(io::ErrorKind),
    /// The input passes one of the limits that the manual states.
    Limit,
    /// A budget that the settings give ran out before there was any result.
    Budget,
    /// An oracle failed, hung, gave a malformed answer or contradicted itself.
    Oracle,
    /// This build or this computer lacks a feature, a device or a program that is needed.
    Unavailable,
    /// A [`Monitor`](crate::Monitor) stopped the work.
    Interrupted,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<usize>,
    cause: String,
    help: Option<String>,
}

impl Error {
    /// An error that states `cause`, of the kind [`ErrorKind::Invalid`].
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Details {
            kind: ErrorKind::Invalid,
            file: None,
            line: None,
            cause: cause.to_string(),
            help: None,
        }))
    }

    /// Changes what sort of failure this is.
    #[must_use]
    pub fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the user can do about it, if we know.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// A failure of the system, in what `attempt` says, such as "cannot read it".
    pub(crate) fn io(attempt: &str, cause: &io::Error) -> Self {
        Self::new(format_args!("{attempt}: {cause}")).of_kind(ErrorKind::Io(cause.kind()))
    }

    pub(crate) fn with_help(mut self, help: impl Display) -> Self {
        self.0.help = Some(help.to_string());
        self
    }

    /// Names the file, unless an inner reader already has.
    pub(crate) fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        let name = path.as_ref().display().to_string();
        self.0.file.get_or_insert(name);
        self
    }

    /// Names the line, unless the error already has its place.
    pub(crate) fn or_on_line(self, line: usize) -> Self {
        match (&self.0.file, self.0.line) {
            (None, None) => self.on_line(line),
            _ => self,
        }
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }
}

impl std::error::Error for Error {}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.cause)
    }
}

/// Builds an [`Error`] from a format string.
macro_rules! error {
    ($($format:tt)*) => { $crate::error::Error::new(format!($($format)*)) };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($format:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($($format)*));
        }
    };
}

/// Returns an error of the kind [`ErrorKind::Limit`] unless the condition holds.
macro_rules! ensure_limit {
    ($condition:expr, $($format:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            let error = $crate::error::error!($($format)*);
            return Err(error.of_kind($crate::error::ErrorKind::Limit));
        }
    };
}

pub(crate) use {ensure, ensure_limit, error};
