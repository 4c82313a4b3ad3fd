//! Running tests of a saved machine on a program, with no memory of those that pass.

use super::shrink::{SHRINKING_SYMBOLS, shrink};
use super::suite::batch_sizes;
use crate::error::{ErrorKind, Result, error};
use crate::machine::{Kind, Machine};
use crate::monitor::Progress;
use crate::oracle::{Response, Source, Voter};
use crate::word::{Symbol, Word};

/// A word on whose last output, and no earlier one that was seen, the machine is wrong.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Mismatch {
    pub(crate) word: Word,
    /// The program's output.
    pub(crate) output: String,
}

pub(crate) struct TestRun<'a, S> {
    voter: &'a mut Voter<S>,
    machine: &'a Machine,
    /// The most words that are put at once.
    batch: usize,
    progress: &'a Progress<'a>,
    planned: usize,
    pub(crate) ran: usize,
    pub(crate) failed: usize,
    /// The shortest for each transition and wrong output.
    mismatches: Vec<Mismatch>,
}

impl<'a, S: Source> TestRun<'a, S> {
    /// `planned` is how many tests there are in all.
    pub(crate) fn new(
        voter: &'a mut Voter<S>,
        machine: &'a Machine,
        batch: usize,
        planned: usize,
        progress: &'a Progress<'a>,
    ) -> Self {
        Self {
            voter,
            machine,
            batch,
            progress,
            planned,
            ran: 0,
            failed: 0,
            mismatches: Vec::new(),
        }
    }

    /// Runs `tests`, until they have shown `most` distinct mismatches.
    pub(crate) fn run(&mut self, mut tests: impl Iterator<Item = Word>, most: usize) -> Result<()> {
        for size in batch_sizes() {
            let words = Vec::from_iter(tests.by_ref().take(size));
            if words.is_empty() {
                break;
            }
            let (ran, planned, failed) = (self.ran, self.planned, self.failed);
            self.progress
                .status(format_args!("{ran} of {planned} tests, {failed} failed"));
            for mismatch in self.ask(&words)? {
                self.failed += 1;
                self.list(mismatch);
            }
            self.ran += words.len();
            if self.mismatches.len() >= most {
                break;
            }
        }
        self.mismatches.truncate(most);
        Ok(())
    }

    /// Keeps the shortest word for each place at which the machine is wrong, shortest first.
    fn list(&mut self, new: Mismatch) {
        let place = |word: &[Symbol]| {
            let last = |(&input, before)| (self.machine.walk(self.machine.start(), before), input);
            word.split_last().map(last)
        };
        let new_place = place(&new.word);
        let is_alike = |old: &Mismatch| old.output == new.output && place(&old.word) == new_place;
        match self.mismatches.iter().position(is_alike) {
            Some(at) if self.mismatches[at].word.len() <= new.word.len() => return,
            Some(at) => drop(self.mismatches.remove(at)),
            None => {}
        }
        let is_shorter = |old: &Mismatch| old.word.len() <= new.word.len();
        let at = self.mismatches.partition_point(is_shorter);
        self.mismatches.insert(at, new);
    }

    /// Deletes what it can from the shortest mismatch. That leaves the turns that a counter needs.
    pub(crate) fn shorten(&mut self) -> Result<()> {
        let Some(mut best) = self.mismatches.drain(..).next() else {
            return Ok(());
        };
        shrink(best.word.clone(), SHRINKING_SYMBOLS, |mut words| {
            words.retain(|word| !word.is_empty());
            let found = self.ask(&words)?.into_iter().min_by_key(|it| it.word.len());
            Ok(found.map(|found| {
                best = found;
                best.word.clone()
            }))
        })?;
        self.mismatches.push(best);
        Ok(())
    }

    /// The mismatches, once the program has given each of them again.
    pub(crate) fn confirmed(mut self) -> Result<Vec<Mismatch>> {
        let listed = std::mem::take(&mut self.mismatches);
        let again = self.ask(&Vec::from_iter(listed.iter().map(|it| it.word.clone())))?;
        let Some(Mismatch { word, output }) = listed.iter().find(|it| !again.contains(it)) else {
            return Ok(listed);
        };
        let word = self.machine.alphabet().shown(word);
        let error = error!("the answers to {word} contradict each other: {output} came only once");
        Err(error
            .of_kind(ErrorKind::Oracle)
            .with_help("it must start afresh for each word; if it is flaky, raise --repeats"))
    }

    fn ask(&mut self, words: &[Word]) -> Result<Vec<Mismatch>> {
        let machine = self.machine;
        let mut found = Vec::new();
        for batch in words.chunks(self.batch) {
            self.progress.check()?;
            let expected = |word: &Word| {
                let name = |output| machine.outputs().name(output).to_owned();
                machine.claims(word).map(|claim| claim.map(name)).collect()
            };
            let voted_on = batch.iter().filter(|_| self.voter.votes());
            let expected = Vec::from_iter(voted_on.map(expected));
            let kind = Some(machine.kind());
            let batch = Vec::from_iter(batch);
            self.voter.ask(&batch, kind, &expected, |index, response| {
                found.extend(mismatch(machine, batch[index], response)?);
                Ok(())
            })?;
        }
        Ok(found)
    }
}

fn mismatch(machine: &Machine, word: &[Symbol], response: Response) -> Result<Option<Mismatch>> {
    if machine.kind() == Kind::Mealy && response.names.len() < word.len() {
        let error = error!("a Mealy machine's tests need one output for each input");
        return Err(error.of_kind(ErrorKind::Oracle));
    }
    let first = word.len() + 1 - response.names.len();
    let claims = machine.claims(word).skip(first);
    let mut pairs = (first..).zip(response.names).zip(claims);
    let wrong =
        pairs.find(|((_, name), claim)| claim.is_some() && machine.outputs().find(name) != *claim);
    Ok(wrong.map(|((read, output), _)| Mismatch {
        word: word[..read].to_vec(),
        output,
    }))
}
