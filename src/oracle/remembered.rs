//! A program or a function as an oracle: its answers are remembered, and held against each other.

use std::path::{Path, PathBuf};

use super::Oracle;
use super::answers::Answers;
use super::black_box::BlackBox;
use super::journal::Journal;
use super::source::{Response, Source};
use super::testable::{Divergence, Testable};
use super::vote::{Expected, Voter};
use crate::error::{ErrorKind, Result};
use crate::machine::{Kind, Machine};
use crate::word::{Alphabet, Symbol, Word};

/// After each run of this many words, half as many are kept to be asked again.
const KEPT_AT_A_RATE: usize = 2000;

pub(crate) struct Remembered<S> {
    pub(crate) voter: Voter<S>,
    /// The most words that are put at once.
    batch: usize,
    memory: Memory,
}

struct Memory {
    answers: Answers,
    /// Whether every reply has been a trace; `None` before the first.
    are_traces: Option<bool>,
    journal: Option<Journal>,
    /// The answers that earlier runs left.
    resumed: usize,
    /// If there are any, the answers of this run alone.
    fresh: Option<Answers>,
    /// Whether an answer has contradicted an earlier one.
    is_contradicted: bool,
    /// How many answers have been recorded.
    added: usize,
    /// Some of their words, from all through the runs, to be asked again.
    kept: Vec<Word>,
}

/// The machine whose tests some words are.
#[derive(Clone, Copy)]
struct Hypothesis<'a> {
    machine: &'a Machine,
    /// Whether answers that agree with it are remembered too.
    keeps: bool,
}

impl Hypothesis<'_> {
    fn agrees(self, word: &[Symbol], response: &Response) -> bool {
        let claims = self
            .machine
            .claims(word)
            .skip(word.len() + 1 - response.names.len());
        let outputs = self.machine.outputs();
        claims.eq(response.names.iter().map(|name| outputs.find(name)))
    }
}

impl Memory {
    fn new(answers: Answers) -> Self {
        Self {
            answers,
            are_traces: None,
            journal: None,
            resumed: 0,
            fresh: None,
            is_contradicted: false,
            added: 0,
            kept: Vec::new(),
        }
    }

    fn lacks(&self, word: &[Symbol]) -> bool {
        self.answers.lookup(word).is_none()
    }

    /// Whether the answer to `word` is known only from an earlier run.
    fn is_only_saved(&self, word: &[Symbol]) -> bool {
        !self.lacks(word) && (self.fresh.as_ref()).is_some_and(|fresh| fresh.lookup(word).is_none())
    }

    fn record(&mut self, word: &[Symbol], response: &Response) -> Result<()> {
        if self.answers.kind.is_none() {
            self.answers.settle(response.kind);
        }
        if !word.is_empty() {
            *self.are_traces.get_or_insert(true) &= response.is_trace;
        }
        // Ever fewer of the words are kept: one in two, then one in four.
        let gap = (self.added / KEPT_AT_A_RATE + 1).next_power_of_two();
        if self.added.is_multiple_of(gap) {
            self.kept.push(word.to_vec());
        }
        self.added += 1;
        self.answers.record(word, &response.names)
    }

    fn add(&mut self, word: &[Symbol], response: &Response) -> Result<()> {
        let is_new = self.lacks(word);
        // If this run disagrees with itself, the saved answers are not to blame.
        if let Some(fresh) = &mut self.fresh {
            fresh.record(word, &response.names)?;
        }
        let recorded = self.record(word, response);
        recorded.inspect_err(|error| self.is_contradicted = error.kind() == ErrorKind::Oracle)?;
        match &mut self.journal {
            Some(journal) if is_new => journal.add(&self.answers.inputs, word, response),
            _ => Ok(()),
        }
    }

    /// What is known after each prefix of `word`, or else guessed.
    fn expected(&self, word: &[Symbol], hypothesis: Option<Hypothesis>) -> Expected {
        let mut expected = vec![None; word.len() + 1];
        if let Some(Hypothesis { machine, .. }) = hypothesis {
            for (name, claim) in expected.iter_mut().zip(machine.claims(word)) {
                *name = claim.map(|claim| machine.outputs().name(claim).to_owned());
            }
        }
        for (name, known) in expected.iter_mut().zip(self.answers.along(word)) {
            if let Some(known) = known {
                *name = Some(self.answers.outputs.name(known).to_owned());
            }
        }
        expected
    }
}

impl<S: Source> Remembered<S> {
    /// `noun` is what messages call the source.
    pub(super) fn of(
        voter: Voter<S>,
        batch: usize,
        kind: Option<Kind>,
        noun: &'static str,
    ) -> Self {
        let memory = Memory::new(Answers::new(voter.inputs().clone(), kind, noun));
        Self {
            voter,
            batch,
            memory,
        }
    }

    /// Takes the answers in the journal at `path`, and adds all later ones to it.
    pub(super) fn resume(&mut self, path: &Path, is_stepwise: bool) -> Result<()> {
        let memory = &mut self.memory;
        let inputs = self.voter.inputs();
        let kind = memory.answers.kind;
        let journal = Journal::open(path, is_stepwise, inputs, kind, |word, response| {
            memory.resumed += 1;
            memory.record(word, response)
        })?;
        memory.journal = Some(journal);
        memory.fresh = (memory.resumed > 0).then(|| memory.answers.blank(None));
        Ok(())
    }

    /// If the source has contradicted the answers of an earlier run, forgets all that it has said,
    /// and returns where those answers now are. `kind` is what the user has said of it.
    pub(crate) fn drop_stale_answers(&mut self, kind: Option<Kind>) -> Result<Option<PathBuf>> {
        let is_stale = self.memory.is_contradicted && self.memory.resumed > 0;
        let Some(journal) = self.memory.journal.take_if(|_| is_stale) else {
            return Ok(None);
        };
        let (journal, old) = journal.begun_anew(self.voter.inputs())?;
        self.memory = Memory::new(self.memory.answers.blank(kind));
        self.memory.journal = Some(journal);
        Ok(Some(old))
    }

    pub(crate) fn journal(&self) -> Option<&Path> {
        self.memory.journal.as_ref().map(|journal| &*journal.path)
    }

    /// The answers that earlier runs left.
    pub(crate) fn resumed(&self) -> usize {
        self.memory.resumed
    }

    /// Unless the kind of machine is known, asks a word of `length` symbols to find it.
    pub(crate) fn settle_kind(&mut self, length: usize) -> Result<()> {
        if self.memory.answers.kind.is_none() {
            self.put(&[&vec![0; length]], None)?;
        }
        Ok(())
    }

    /// Asks up to `count` of the known words again, and fails if an answer has changed.
    pub(crate) fn recheck(&mut self, count: usize) -> Result<()> {
        let asked = self.voter.asked;
        let kept = std::mem::take(&mut self.memory.kept);
        let again = kept.iter().step_by(kept.len().div_ceil(count).max(1));
        let result = self.put(&again.collect::<Vec<_>>(), None);
        self.voter.asked = asked;
        self.memory.kept = kept;
        result
    }

    fn put(&mut self, words: &[&Word], hypothesis: Option<Hypothesis>) -> Result<()> {
        if words.is_empty() {
            return Ok(());
        }
        let memory = &mut self.memory;
        let expected = words.iter().map(|word| memory.expected(word, hypothesis));
        let expected = if self.voter.votes() {
            expected.collect()
        } else {
            Vec::new()
        };
        let kind = memory.answers.kind;
        self.voter.ask(words, kind, &expected, |index, response| {
            let word = words[index];
            if hypothesis
                .is_some_and(|hypothesis| !hypothesis.keeps && hypothesis.agrees(word, &response))
            {
                return Ok(());
            }
            memory.add(word, &response)
        })
    }

    /// Asks each of `words` that `is_wanted`.
    fn put_if(
        &mut self,
        is_wanted: fn(&Memory, &[Symbol]) -> bool,
        words: &[Word],
        hypothesis: Option<Hypothesis>,
    ) -> Result<()> {
        let mut waiting = Vec::from_iter(words.iter().filter(|it| is_wanted(&self.memory, it)));
        // A trace also answers for its prefixes, so the longest words go first.
        let gives_traces = self.gives_traces();
        waiting.sort_unstable_by(|a, b| b.cmp(a));
        waiting.dedup_by(|word, longer| {
            word == longer || (gives_traces && !word.is_empty() && longer.starts_with(word))
        });
        waiting.sort_by_key(|word| word.len());
        while !waiting.is_empty() {
            let mut batch = waiting.split_off(waiting.len().saturating_sub(self.batch));
            batch.retain(|word| is_wanted(&self.memory, word));
            self.put(&batch, hypothesis)?;
        }
        if gives_traces && !self.gives_traces() {
            return self.put_if(is_wanted, words, hypothesis);
        }
        Ok(())
    }
}

impl<S: Source> Oracle for Remembered<S> {
    fn kind(&self) -> Kind {
        self.memory.answers.kind.unwrap_or(Kind::Dfa)
    }

    fn inputs(&self) -> &Alphabet {
        &self.memory.answers.inputs
    }

    fn outputs(&self) -> &Alphabet {
        &self.memory.answers.outputs
    }

    fn ask(&mut self, words: &[Word]) -> Result<Vec<Symbol>> {
        self.put_if(Memory::lacks, words, None)?;
        Ok(self.memory.answers.known(words))
    }
}

impl<S: Source> Testable for Remembered<S> {
    fn gives_traces(&self) -> bool {
        self.memory.are_traces == Some(true)
    }

    fn faults(
        &mut self,
        machine: &Machine,
        words: &[Word],
        keeps: bool,
    ) -> Result<Vec<Option<Divergence>>> {
        self.put_if(Memory::lacks, words, Some(Hypothesis { machine, keeps }))?;
        let faults = words.iter().map(|word| self.first_fault(machine, word));
        Ok(faults.collect())
    }

    fn has_saved_answers(&self) -> bool {
        self.memory.resumed > 0
    }

    fn confirm(&mut self, words: &[Word]) -> Result<()> {
        self.put_if(Memory::is_only_saved, words, None)
    }
}

impl<S: Source> BlackBox for Remembered<S> {
    fn is_known(&self, word: &[Symbol]) -> bool {
        !self.memory.lacks(word)
    }

    fn known_along(&self, word: &[Symbol]) -> Vec<Option<Symbol>> {
        self.memory.answers.along(word)
    }

    fn ask_again(&mut self, word: &Word) -> Result<()> {
        self.put(&[word], None)
    }

    fn forget(&mut self) {
        self.memory.answers.forget();
    }
}
