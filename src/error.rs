//! The one error type: where, what, and what to do about it.

use std::fmt::{self, Display};
use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with the file and line where there is one.
///
/// ```
/// let error = nerode::Grammar::builtin("tomtia4").unwrap_err();
/// assert_eq!(error.help(), Some("did you mean tomita4?"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    file: Option<String>,
    line: Option<usize>,
    cause: String,
    help: Option<String>,
}

impl Error {
    /// An error that states `cause`.
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Details {
            file: None,
            line: None,
            cause: cause.to_string(),
            help: None,
        }))
    }

    /// What the user can do about it, if we know.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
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

    /// As [`Self::on_line`], unless the error already has its place.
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

impl Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}, line {line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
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

pub(crate) use {ensure, error};
