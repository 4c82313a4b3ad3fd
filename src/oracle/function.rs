//! Any function as an oracle, whatever kind of machine it turns out to be.

use super::answers::oracle_error;
use super::remembered::Remembered;
use super::source::{Response, Source, digit};
use super::vote::Voter;
use crate::error::{Error, Result, ensure, error};
use crate::format::words::label;
use crate::machine::{EMPTY_OUTPUT, Kind};
use crate::word::{Alphabet, Symbol, Word};

/// A function's answer to one word.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// Whether the word is in the language. It shows a DFA.
    Accepts(bool),
    /// The output at its end. It shows a Moore machine.
    Output(String),
    /// The output after each symbol. It shows a Mealy machine; to the empty word, any other kind
    /// replies with its one output. No prefix of the word is asked later.
    Trace(Vec<String>),
}

pub(crate) type Function<F> = Remembered<Closure<F>>;

impl<F: FnMut(&[&Word]) -> Result<Vec<Reply>>> Function<F> {
    /// Without a `kind`, one word is asked at once to find it.
    pub(crate) fn new(
        ask: F,
        batch: usize,
        repeats: usize,
        inputs: Alphabet,
        kind: Option<Kind>,
    ) -> Result<Self> {
        let voter = Closure::voter(ask, batch, repeats, inputs)?;
        let mut function = Self::of(voter, batch, kind, "oracle");
        function.settle_kind(1)?;
        Ok(function)
    }
}

pub(crate) struct Closure<F> {
    ask: F,
    /// The most words that it takes at once.
    batch: usize,
    inputs: Alphabet,
}

impl<F: FnMut(&[&Word]) -> Result<Vec<Reply>>> Closure<F> {
    pub(crate) fn voter(
        ask: F,
        batch: usize,
        repeats: usize,
        inputs: Alphabet,
    ) -> Result<Voter<Self>> {
        ensure!(batch > 0, "a batch holds at least one word");
        ensure!(!inputs.is_empty(), "the alphabet is empty");
        let closure = Self {
            ask,
            batch,
            inputs: inputs.clone(),
        };
        Ok(Voter::new(closure, inputs, repeats))
    }

    fn response(&self, word: &[Symbol], reply: Reply, kind: Option<Kind>) -> Result<Response> {
        let (shown_kind, mut names) = match reply {
            Reply::Accepts(accepts) => (Kind::Dfa, vec![digit(accepts)]),
            Reply::Output(name) => (Kind::Moore, vec![name]),
            Reply::Trace(names) => (Kind::Mealy, names),
        };
        let kind = kind.unwrap_or(shown_kind);
        let is_trace = shown_kind == Kind::Mealy;
        if is_trace && names.len() != word.len().max(1) {
            let expected = "one output for each input";
            return Err(self.malformed(word, &format!("{} outputs", names.len()), expected));
        }
        if kind == Kind::Dfa && shown_kind != Kind::Dfa {
            for name in &mut names {
                let malformed = || self.malformed(word, &format!("{name:?}"), "true or false");
                *name = digit(label(name).ok_or_else(malformed)?);
            }
        }
        for name in names.iter_mut().filter(|name| name.trim().is_empty()) {
            *name = EMPTY_OUTPUT.to_owned();
        }
        Ok(Response {
            kind,
            names,
            is_trace,
            copy: 0,
        })
    }

    fn malformed(&self, word: &[Symbol], found: &str, expected: &str) -> Error {
        let word = self.inputs.shown(word);
        oracle_error(
            error!("the oracle answered {found} to {word}, and not {expected}"),
            "answer true or false; or any one output; or a list of one output for each input",
        )
    }
}

impl<F: FnMut(&[&Word]) -> Result<Vec<Reply>>> Source for Closure<F> {
    fn ask(
        &mut self,
        words: &[&Word],
        kind: Option<Kind>,
        take: &mut dyn FnMut(Response) -> Result<()>,
    ) -> Result<()> {
        for words in words.chunks(self.batch) {
            let replies = (self.ask)(words)?;
            if replies.len() != words.len() {
                return Err(oracle_error(
                    error!(
                        "the oracle gave {} answers to {} words",
                        replies.len(),
                        words.len()
                    ),
                    "give one answer for each word, in their order",
                ));
            }
            for (word, reply) in words.iter().zip(replies) {
                take(self.response(word, reply, kind)?)?;
            }
        }
        Ok(())
    }
}
