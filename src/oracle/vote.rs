//! Asking a flaky system each word several times, and voting on each of its outputs.
//!
//! A plain majority of three is wrong about once in 3,000 outputs if one in 100 is a glitch, and
//! learning reads far more outputs than that. So the asking goes on until the winner has a lead.

use std::cmp::Reverse;

use super::answers::oracle_error;
use super::source::{Response, Source};
use crate::error::{Result, error};
use crate::machine::Kind;
use crate::word::{Alphabet, Word};

/// A word is asked at most this many times the lead that it needs.
const MOST_ASKINGS: usize = 30;
/// An outvoted reply has no say on this many more outputs: the glitch may have changed the state.
const OUTPUTS_SAT_OUT: usize = 8;
/// The words that are voted on together. An interruption loses their replies.
const WORDS_AT_ONCE: usize = 128;

/// The outputs that are expected after the last so many prefixes of a word, where any is.
pub(crate) type Expected = Vec<Option<String>>;

pub(crate) struct Voter<S> {
    pub(crate) source: S,
    inputs: Alphabet,
    /// The votes by which an output must win.
    lead: usize,
    /// How many times a word has been put to the source.
    pub(crate) asked: usize,
    /// How many of its replies lost a vote.
    pub(crate) outvoted: usize,
}

impl<S: Source> Voter<S> {
    pub(super) fn new(source: S, inputs: Alphabet, lead: usize) -> Self {
        Self {
            source,
            inputs,
            lead,
            asked: 0,
            outvoted: 0,
        }
    }

    pub(crate) fn inputs(&self) -> &Alphabet {
        &self.inputs
    }

    /// Whether a word is asked more than once. If not, nothing needs to be expected of it.
    pub(crate) fn votes(&self) -> bool {
        self.lead > 1
    }

    /// Gives `take` the index of each word, and the outputs that won. One that is not `expected`
    /// needs twice the lead, since it will be taken for a fault.
    pub(crate) fn ask(
        &mut self,
        words: &[&Word],
        kind: Option<Kind>,
        expected: &[Expected],
        mut take: impl FnMut(usize, Response) -> Result<()>,
    ) -> Result<()> {
        if !self.votes() {
            let first = self.asked;
            return self.source.ask(words, kind, &mut |response| {
                self.asked += 1;
                take(self.asked - 1 - first, response)
            });
        }
        for first in (0..words.len()).step_by(WORDS_AT_ONCE) {
            let indices = (first..words.len()).take(WORDS_AT_ONCE);
            let mut open = Vec::from_iter(indices.map(|index| (index, Vec::new())));
            while !open.is_empty() {
                self.ask_once_more(words, kind, &mut open)?;
                for (index, replies) in std::mem::take(&mut open) {
                    match self.decide(words[index], &replies, &expected[index])? {
                        Some(response) => take(index, response)?,
                        None => open.push((index, replies)),
                    }
                }
            }
        }
        Ok(())
    }

    /// Other words come between two askings of one, so that one bad moment does not spoil both.
    fn ask_once_more(
        &mut self,
        words: &[&Word],
        kind: Option<Kind>,
        open: &mut [(usize, Vec<Response>)],
    ) -> Result<()> {
        let words = Vec::from_iter(open.iter().map(|&(index, _)| words[index]));
        let kind = kind.or(open[0].1.first().map(|response| response.kind));
        let mut next = 0;
        self.source.ask(&words, kind, &mut |response| {
            open[next].1.push(response);
            next += 1;
            self.asked += 1;
            Ok(())
        })
    }

    fn decide(
        &mut self,
        word: &Word,
        replies: &[Response],
        expected: &Expected,
    ) -> Result<Option<Response>> {
        if let Some(names) = tally(replies, expected, self.lead) {
            let losers = replies
                .iter()
                .filter(|response| !response.names.ends_with(&names));
            self.outvoted += losers.count();
            return Ok(Some(Response {
                kind: replies[0].kind,
                names,
                is_trace: replies.iter().all(|response| response.is_trace),
                copy: replies[0].copy,
            }));
        }
        if replies.len() < MOST_ASKINGS * self.lead {
            return Ok(None);
        }
        let (word, times) = (self.inputs.shown(word), replies.len());
        Err(oracle_error(
            error!("no answer to {word} wins the vote, though it was asked {times} times"),
            "leave times and random numbers out of the outputs; if only long words fail, set \
             --longest",
        ))
    }
}

/// The outputs that win, if each does so by enough votes.
fn tally(replies: &[Response], expected: &Expected, lead: usize) -> Option<Vec<String>> {
    let length = replies.iter().map(|response| response.names.len()).min()?;
    let mut returns_at = vec![0; replies.len()];
    let winner_at = |place: usize| {
        let from_end = length - place;
        let names = replies.iter();
        let names = names.map(|response| &response.names[response.names.len() - from_end]);
        let mut votes: Vec<_> = names
            .clone()
            .zip(&returns_at)
            .filter_map(|(name, &at)| (at <= place).then_some(name))
            .collect();
        votes.sort_unstable();
        let mut parties = Vec::from_iter(votes.chunk_by(|a, b| a == b));
        parties.sort_by_key(|party| Reverse(party.len()));
        let winner = parties.first()?[0];
        let margin = parties[0].len() - parties.get(1).map_or(0, |party| party.len());
        let usual = expected.iter().rev().nth(from_end - 1);
        let is_surprise = matches!(usual, Some(Some(usual)) if usual != winner);
        for (name, at) in names.zip(&mut returns_at) {
            if name != winner {
                *at = place + 1 + OUTPUTS_SAT_OUT;
            }
        }
        let needed = if is_surprise { 2 * lead } else { lead };
        (margin >= needed).then(|| winner.clone())
    };
    (0..length).map(winner_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vote(replies: &[&str], expected: &str) -> Option<String> {
        let response = |reply: &&str| Response {
            kind: Kind::Mealy,
            names: reply.chars().map(String::from).collect(),
            is_trace: true,
            copy: 0,
        };
        let expected = expected.chars().map(|name| Some(name.into())).collect();
        tally(&Vec::from_iter(replies.iter().map(response)), &expected, 2)
            .map(|names| names.concat())
    }

    #[test]
    fn an_output_needs_its_lead_and_a_surprise_twice_that() {
        assert_eq!(vote(&["ab", "ab"], "").unwrap(), "ab");
        assert_eq!(vote(&["ab", "ab", "ax"], ""), None);
        assert_eq!(vote(&["ab", "ab", "ab"], "c"), None);
        assert_eq!(vote(&["ab"; 4], "c").unwrap(), "ab");
    }

    #[test]
    fn replies_that_went_astray_early_do_not_win_later() {
        let replies = ["abcd", "abcd", "xxxx", "axxx", "abxx", "abcd"];
        assert_eq!(vote(&replies, "").unwrap(), "abcd");
    }
}
