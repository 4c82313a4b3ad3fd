//! All that a program or a function has said, in a tree of prefixes that shows up contradictions.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use crate::error::{Error, ErrorKind, Result, ensure_limit, error};
use crate::machine::Kind;
use crate::word::{Alphabet, Symbol, Word};

const MOST_PREFIXES: usize = 1 << 28;

pub(super) struct Answers {
    /// `None` until the first answer shows it.
    pub(super) kind: Option<Kind>,
    pub(super) inputs: Alphabet,
    pub(super) outputs: Alphabet,
    /// What messages call the oracle.
    noun: &'static str,
    children: FxHashMap<(u32, Symbol), u32>,
    /// The output at each node of the tree, where it is known.
    known: Vec<Option<Symbol>>,
}

pub(super) fn oracle_error(error: Error, help: impl Display) -> Error {
    error.of_kind(ErrorKind::Oracle).with_help(help)
}

impl Answers {
    pub(super) fn new(inputs: Alphabet, kind: Option<Kind>, noun: &'static str) -> Self {
        let mut answers = Self {
            kind: None,
            inputs,
            outputs: Alphabet::default(),
            noun,
            children: FxHashMap::default(),
            known: vec![None],
        };
        if let Some(kind) = kind {
            answers.settle(kind);
        }
        answers
    }

    /// Another tree for the same oracle, with nothing in it.
    pub(super) fn blank(&self, kind: Option<Kind>) -> Self {
        Self::new(self.inputs.clone(), kind, self.noun)
    }

    /// Fixes the kind, before anything is recorded.
    pub(super) fn settle(&mut self, kind: Kind) -> Kind {
        if kind == Kind::Dfa {
            self.outputs = Alphabet::binary();
        }
        *self.kind.insert(kind)
    }

    pub(super) fn lookup(&self, word: &[Symbol]) -> Option<Symbol> {
        let child = |node, &input| self.children.get(&(node, input)).copied();
        self.known[word.iter().try_fold(0, child)? as usize]
    }

    /// The output after each prefix of `word`, the empty one first, where it is known.
    pub(super) fn along(&self, word: &[Symbol]) -> Vec<Option<Symbol>> {
        let mut inputs = word.iter();
        let child = |&node: &u32| self.children.get(&(node, *inputs.next()?)).copied();
        let nodes = std::iter::successors(Some(0), child);
        nodes.map(|node| self.known[node as usize]).collect()
    }

    pub(super) fn forget(&mut self) {
        self.children.clear();
        self.known = vec![None];
    }

    pub(super) fn known(&self, words: &[Word]) -> Vec<Symbol> {
        words.iter().filter_map(|word| self.lookup(word)).collect()
    }

    /// `names` are the outputs after the last so many prefixes of `word`.
    pub(super) fn record(&mut self, word: &[Symbol], names: &[impl AsRef<str>]) -> Result<()> {
        let first = word.len() + 1 - names.len();
        let mut node = 0;
        for read in 0..=word.len() {
            if read >= first {
                let output = self.outputs.intern(names[read - first].as_ref())?;
                let before = *self.known[node].get_or_insert(output);
                if before != output {
                    return Err(self.contradiction(&word[..read], before, output));
                }
            }
            if let Some(&input) = word.get(read) {
                let fresh = self.known.len();
                node = *self
                    .children
                    .entry((node as u32, input))
                    .or_insert(fresh as u32) as usize;
                if node == fresh {
                    self.known.push(None);
                }
            }
        }
        ensure_limit!(
            self.known.len() < MOST_PREFIXES,
            "the words asked pass the limit of {MOST_PREFIXES} distinct prefixes"
        );
        Ok(())
    }

    fn contradiction(&self, word: &[Symbol], before: Symbol, now: Symbol) -> Error {
        let [before, now] = [before, now].map(|output| self.outputs.name(output));
        let word = self.inputs.shown(word);
        let noun = self.noun;
        oracle_error(
            error!(
                "the {noun} contradicts itself: after {word} it gave {before} once and {now} later"
            ),
            "it must start afresh for each word; if it is flaky, raise --repeats",
        )
    }
}
