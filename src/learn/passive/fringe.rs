//! Blue-fringe merging. The methods differ only in which blue node they take next, and in how they
//! weigh its merges.

use std::collections::BTreeMap;

use super::partial::PartialMachine;
use crate::error::Result;
use crate::machine::Machine;
use crate::monitor::Progress;
use crate::word::Alphabet;

/// How many blue nodes EDSM weighs, nearest the start first.
const WINDOW: usize = 256;

/// The red nodes' cells that may lead to a blue one, in breadth-first order.
type Fringe = BTreeMap<usize, Options>;

/// What is known of a blue node's merges.
#[derive(Default)]
struct Options {
    /// How many of the red nodes it has been tried with.
    tried: usize,
    /// The red nodes with which it does not conflict, each with the evidence for that merge, unless
    /// another merge has outdated it.
    open: Vec<(u32, Option<f64>)>,
}

/// A cell whose target has been merged or promoted, and the cells that this has filled.
type Settled = (usize, Vec<usize>);

impl Options {
    /// The red node with the most evidence, and that evidence. A conflict lasts, so only open
    /// merges are tried again.
    fn best(
        &mut self,
        partial: &mut PartialMachine,
        blue: u32,
        progress: &Progress,
    ) -> Result<Option<(u32, f64)>> {
        self.open
            .extend(partial.red()[self.tried..].iter().map(|&red| (red, None)));
        self.tried = partial.red().len();
        for (red, evidence) in &mut self.open {
            if evidence.is_none() {
                partial.poll(progress)?;
                *evidence = partial.try_merge(*red, blue);
            }
        }
        self.open.retain(|(_, evidence)| evidence.is_some());
        let scored = self
            .open
            .iter()
            .filter_map(|&(red, evidence)| Some((red, evidence?)));
        Ok(scored.reduce(|best, next| if next.1 > best.1 { next } else { best }))
    }
}

impl PartialMachine {
    /// The machine that EDSM finds. `None` if that takes more than `most_states`.
    pub(crate) fn merged(
        mut self,
        inputs: &Alphabet,
        outputs: &Alphabet,
        most_states: usize,
        progress: &Progress,
    ) -> Result<Option<Machine>> {
        let is_settled = self.settle(false, most_states, progress, &|_| {})?;
        Ok(is_settled.then(|| self.machine(inputs, outputs)))
    }

    /// Merges by EDSM or, if `is_greedy`, by RPNI. Returns whether no node is left blue within
    /// `most_states`. `report` is told the number of states so far.
    pub(super) fn settle(
        &mut self,
        is_greedy: bool,
        most_states: usize,
        progress: &Progress,
        report: &dyn Fn(usize),
    ) -> Result<bool> {
        self.settle_by(most_states, report, |partial, fringe| {
            if is_greedy {
                partial.first_merge(fringe, progress)
            } else {
                partial.best_merge(fringe, progress)
            }
        })
    }

    /// Merges a tree of sessions, the most visited blue node first. `choose` gives the red node for
    /// the target of a cell, or `None` to promote it.
    pub(super) fn settle_by_visits(
        &mut self,
        progress: &Progress,
        mut choose: impl FnMut(&Self, usize, u32) -> Option<u32>,
    ) -> Result<()> {
        let report = |states| progress.status(format_args!("merging, {states} states so far"));
        let mut due = Vec::new();
        let step = |partial: &mut Self, fringe: &mut Fringe| {
            progress.check()?;
            if due.is_empty() {
                due = partial.most_visited(fringe);
            }
            let Some((_, cell, blue)) = due.pop() else {
                return Ok(None);
            };
            let filled = match choose(partial, cell, blue) {
                Some(red) => partial.absorb(red, blue),
                None => partial.promote(blue),
            };
            Ok(Some((cell, filled)))
        };
        self.settle_by(usize::MAX, &report, step).map(drop)
    }

    /// The blue nodes with at least half the visits of the most visited, which comes last. Each
    /// merge changes the visits, and to rank the fringe after each would cost its square.
    fn most_visited(&self, fringe: &Fringe) -> Vec<(u32, usize, u32)> {
        let blues = fringe.keys().rev().filter_map(|&cell| {
            let blue = self.blue(cell)?;
            Some((self.visits(blue), cell, blue))
        });
        let mut blues = Vec::from_iter(blues);
        let most = blues.iter().map(|&(visits, ..)| visits).max().unwrap_or(0);
        blues.retain(|&(visits, ..)| visits > most / 2);
        blues.sort_by_key(|&(visits, ..)| visits);
        blues
    }

    /// Takes steps until one finds the fringe empty, and returns whether that was within
    /// `most_states`.
    fn settle_by(
        &mut self,
        most_states: usize,
        report: &dyn Fn(usize),
        mut step: impl FnMut(&mut Self, &mut Fringe) -> Result<Option<Settled>>,
    ) -> Result<bool> {
        let mut fringe = Fringe::new();
        let mut fresh = self.promote(self.find(0));
        while self.red().len() <= most_states {
            report(self.red().len());
            fringe.extend(fresh.into_iter().map(|cell| (cell, Options::default())));
            let Some((settled, filled)) = step(self, &mut fringe)? else {
                return Ok(true);
            };
            fringe.remove(&settled);
            fresh = filled;
        }
        Ok(false)
    }

    /// One step of RPNI. `None` if the fringe is empty.
    fn first_merge(&mut self, fringe: &Fringe, progress: &Progress) -> Result<Option<Settled>> {
        let Some(&cell) = fringe.keys().next() else {
            return Ok(None);
        };
        let Some(blue) = self.blue(cell) else {
            return Ok(Some((cell, Vec::new())));
        };
        for index in 0..self.red().len() {
            self.poll(progress)?;
            if let Some(filled) = self.merge(self.red()[index], blue) {
                return Ok(Some((cell, filled)));
            }
        }
        Ok(Some((cell, self.promote(blue))))
    }

    /// One step of EDSM. A blue node that can merge with no red one is promoted before any merge.
    fn best_merge(&mut self, fringe: &mut Fringe, progress: &Progress) -> Result<Option<Settled>> {
        let mut best = None;
        for (&cell, options) in fringe.iter_mut().take(WINDOW) {
            let Some(blue) = self.blue(cell) else {
                return Ok(Some((cell, Vec::new())));
            };
            let Some((red, evidence)) = options.best(self, blue, progress)? else {
                return Ok(Some((cell, self.promote(blue))));
            };
            if best.is_none_or(|(most, _)| evidence > most) {
                best = Some((evidence, (cell, red, blue)));
            }
        }
        let Some((evidence, (cell, red, blue))) = best else {
            return Ok(None);
        };
        self.merges.push((evidence, [red, blue]));
        for options in fringe.values_mut() {
            for (_, evidence) in &mut options.open {
                *evidence = None;
            }
        }
        let filled = self.merge(red, blue).expect("a merge that was just tried");
        Ok(Some((cell, filled)))
    }
}
