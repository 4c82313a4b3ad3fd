//! Equivalence by refining a partition of hidden space, after Weiss, Goldberg and Yahav (2018).
//!
//! The partition and the hypothesis are walked side by side. Where one block of the partition meets
//! two states of the hypothesis, either the hypothesis is wrong, and a query shows it, or the block
//! is split.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::explore::sample;
use super::model::StatefulModel;
use super::model_oracle::ModelOracle;
use crate::error::Result;
use crate::learn::active::conformance::failures;
use crate::learn::active::learner::Learner;
use crate::machine::{Machine, State};
use crate::network::squared_distance;
use crate::oracle::Oracle;
use crate::word::Word;

/// The first partition halves this many coordinates. With one block, any first guess would pass.
const FIRST_CUTS: usize = 10;
/// How many hidden states those coordinates are chosen on.
const SAMPLE: usize = 200;
/// The most blocks that one walk visits.
const MOST_VISITS: usize = 5000;

enum Block {
    Whole,
    /// Divided between two points, each with the block of what is nearer to it.
    Split([(Vec<f32>, usize); 2]),
}

pub(super) struct Abstraction<'a, M> {
    oracle: &'a ModelOracle<'a, M>,
    /// The coordinates that vary most, each with the middle of its range.
    cuts: Vec<(usize, f32)>,
    blocks: Vec<Block>,
}

/// The first word that came to a block.
struct Visit {
    word: Word,
    state: State,
    features: Vec<f32>,
}

impl<'a, M: StatefulModel> Abstraction<'a, M> {
    pub(super) fn new(oracle: &'a ModelOracle<'a, M>) -> Result<Self> {
        let points = sample(oracle, SAMPLE)?;
        let range = |at: usize| {
            points.iter().fold((f32::MAX, f32::MIN), |(low, high), p| {
                (low.min(p[at]), high.max(p[at]))
            })
        };
        let mut ranges: Vec<_> = (0..points[0].len()).map(|at| (at, range(at))).collect();
        ranges.sort_by(|(_, a), (_, b)| (b.1 - b.0).total_cmp(&(a.1 - a.0)));
        let cuts = ranges
            .iter()
            .take(FIRST_CUTS)
            .map(|&(at, (low, high))| (at, low.midpoint(high)))
            .collect();
        Ok(Self {
            oracle,
            cuts,
            blocks: (0..1 << FIRST_CUTS).map(|_| Block::Whole).collect(),
        })
    }

    fn block_of(&self, features: &[f32]) -> usize {
        let mut block = self.cuts.iter().fold(0, |bits, &(at, middle)| {
            2 * bits + usize::from(features[at] > middle)
        });
        while let Block::Split([(one, near_one), (other, near_other)]) = &self.blocks[block] {
            let is_nearer = squared_distance(features, one) <= squared_distance(features, other);
            block = if is_nearer { *near_one } else { *near_other };
        }
        block
    }

    /// Divides `block` between two points, and returns the part that each lies in.
    fn split(&mut self, block: usize, one: &[f32], other: &[f32]) -> (usize, usize) {
        let first = self.blocks.len();
        self.blocks[block] = Block::Split([(one.to_vec(), first), (other.to_vec(), first + 1)]);
        self.blocks.extend([Block::Whole, Block::Whole]);
        (first, first + 1)
    }

    /// A word on which `hypothesis` is wrong, if a breadth-first walk meets one.
    pub(super) fn counterexample<O: Oracle>(
        &mut self,
        learner: &mut Learner<O>,
        hypothesis: &Machine,
    ) -> Result<Option<Word>> {
        let mut visits: FxHashMap<usize, Visit> = FxHashMap::default();
        let mut queue = VecDeque::from([(Word::new(), self.oracle.model.start()?)]);
        while !queue.is_empty() && visits.len() < MOST_VISITS {
            let mut fresh = Vec::new();
            // These words tell apart two states of the hypothesis that met in one block.
            let mut doubts = Vec::new();
            for (word, hidden) in queue.drain(..) {
                if !self.oracle.allows(&word) {
                    continue;
                }
                let is_asked = !word.is_empty() || self.oracle.domain.is_none();
                if is_asked && self.oracle.output(&hidden)? != hypothesis.label(&word) {
                    return Ok(Some(word));
                }
                let visit = Visit {
                    state: hypothesis.walk(0, &word),
                    features: self.oracle.features(&hidden)?,
                    word,
                };
                let mut block = self.block_of(&visit.features);
                if visits
                    .get(&block)
                    .is_some_and(|first| first.state == visit.state)
                {
                    continue;
                }
                if let Some(first) = visits.remove(&block) {
                    let suffix = learner.separator(first.state, visit.state);
                    doubts.extend([&first, &visit].map(|visit| [&visit.word[..], suffix].concat()));
                    let (old, new) = self.split(block, &first.features, &visit.features);
                    visits.insert(old, first);
                    block = new;
                }
                fresh.push((visit.word.clone(), hidden));
                visits.insert(block, visit);
            }
            if let Some(word) = failures(&mut learner.oracle, hypothesis, doubts)?.next() {
                return Ok(Some(word));
            }
            let words = fresh.iter().flat_map(|(word, _)| {
                hypothesis
                    .alphabet()
                    .symbols()
                    .map(move |a| [&word[..], &[a]].concat())
            });
            let successors = self
                .oracle
                .successors(fresh.iter().map(|(_, hidden)| hidden))?;
            queue.extend(words.zip(successors));
        }
        Ok(None)
    }
}
