//! A program or a function at its barest: it is asked, and nothing is remembered.

use crate::error::Result;
use crate::machine::Kind;
use crate::word::Word;

/// What a program or a function answered to one word.
pub(crate) struct Response {
    /// The kind of machine that was expected or, if none was, that this shows.
    pub(super) kind: Kind,
    /// The outputs after the last so many prefixes of the word.
    pub(crate) names: Vec<String>,
    /// Whether there is an output for each input.
    pub(crate) is_trace: bool,
    /// Which copy of a program said it.
    pub(super) copy: usize,
}

pub(crate) trait Source {
    /// Asks each word once, and gives the replies to `take` in that order, each as it comes.
    fn ask(
        &mut self,
        words: &[&Word],
        kind: Option<Kind>,
        take: &mut dyn FnMut(Response) -> Result<()>,
    ) -> Result<()>;
}

/// An acceptor's output.
pub(super) fn digit(accepts: bool) -> String {
    u8::from(accepts).to_string()
}
