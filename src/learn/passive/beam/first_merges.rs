//! A beam search over the first decisions of blue-fringe merging.
//!
//! A hypothesis takes its heaviest blue node, and either merges it or makes it red. Its score is the
//! logarithm of its posterior probability: a bit for each two labels that agree, less the bits of
//! its decisions. Right merges make later evidence denser, so the score of the true machine sinks
//! for a while and then soars.

use rayon::prelude::*;

use super::tree::{Node, Tree};
use crate::error::Result;
use crate::monitor::Progress;

/// The search ends once the best score is above the first, or below the second.
const FOUND: f64 = 100.0;
const LOST: f64 = -50.0;
/// A hypothesis that is so many bits behind the best is dropped.
const FURTHEST_BEHIND: f64 = 24.0;
/// A beam is cut into at most so many parts, each with a tree of its own. The number is fixed, so
/// that the work does not depend on the cores.
const MOST_PARTS: usize = 16;
const LEAST_IN_PART: usize = 32;
/// All the parts' trees together have at most so many fields.
const MOST_FIELDS: usize = 1 << 26;

#[derive(Clone, Copy, Default)]
struct Hypothesis {
    /// Its place in the level before.
    parent: usize,
    /// Its last decision: the cell that leads to a blue node, and the red node that this joins.
    cell: usize,
    red: Option<Node>,
    score: f64,
}

/// A tree, and the hypothesis at each level whose decisions have been made in it.
#[derive(Clone)]
struct Walker {
    tree: Tree,
    path: Vec<usize>,
}

impl Walker {
    /// Makes the decisions of a hypothesis of the last level, undoing as few others as possible.
    fn go_to(&mut self, levels: &[Vec<Hypothesis>], mut index: usize) {
        let (mut depth, mut way) = (levels.len(), Vec::new());
        while depth > 0 && self.path.get(depth - 1) != Some(&index) {
            way.push(index);
            depth -= 1;
            index = levels[depth][index].parent;
        }
        for _ in self.path.drain(depth..) {
            self.tree.undo_step();
        }
        for index in way.into_iter().rev() {
            let Hypothesis { cell, red, .. } = levels[self.path.len()][index];
            self.tree.step(cell, red);
            self.path.push(index);
        }
    }

    /// Adds each way to go on from the hypothesis at which it stands. As in a Chinese restaurant,
    /// each red node has the weight 1, and a new state the weight `novelty`.
    fn expand(&mut self, parent: usize, score: f64, novelty: f64, next: &mut Vec<Hypothesis>) {
        let Some(cell) = self.tree.heaviest_blue() else {
            return;
        };
        let score = score - (self.tree.red.len() as f64 + novelty).log2();
        next.push(Hypothesis {
            parent,
            cell,
            red: None,
            score: score + novelty.log2(),
        });
        for index in 0..self.tree.red.len() {
            let red = self.tree.red[index];
            if let Some(evidence) = self.tree.evidence(cell, red) {
                let score = score + f64::from(evidence);
                next.push(Hypothesis {
                    parent,
                    cell,
                    red: Some(red),
                    score,
                });
            }
        }
    }
}

pub(super) struct Beam {
    pub(super) width: usize,
    /// About how many states are expected.
    pub(super) novelty: f64,
    /// It gives up after so much work.
    pub(super) budget: usize,
}

impl Beam {
    /// The merges of a hypothesis that has soared, as the numbers of two nodes; and the work done.
    pub(super) fn run(
        &self,
        tree: &Tree,
        progress: &Progress,
    ) -> Result<(Option<Vec<[u32; 2]>>, usize)> {
        let parts = (self.width / LEAST_IN_PART)
            .min(MOST_FIELDS / tree.size())
            .clamp(1, MOST_PARTS);
        let mut walkers = vec![
            Walker {
                tree: tree.clone(),
                path: Vec::new()
            };
            parts
        ];
        let mut levels: Vec<Vec<Hypothesis>> = Vec::new();
        let root = [Hypothesis::default()];
        loop {
            progress.check()?;
            let last = levels.last().map_or(&root[..], Vec::as_slice);
            let size = last.len().div_ceil(parts);
            let expand = |(part, (walker, hypotheses)): (usize, (&mut Walker, &[Hypothesis]))| {
                let mut next = Vec::new();
                for (index, hypothesis) in (part * size..)
                    .zip(hypotheses)
                    .take_while(|_| !progress.should_stop())
                {
                    walker.go_to(&levels, index);
                    walker.expand(index, hypothesis.score, self.novelty, &mut next);
                }
                next
            };
            let mut next: Vec<Hypothesis> = walkers
                .par_iter_mut()
                .zip(last.par_chunks(size))
                .enumerate()
                .flat_map_iter(expand)
                .collect();
            next.sort_by(|a, b| b.score.total_cmp(&a.score));
            let work = walkers.iter().map(|walker| walker.tree.work).sum();
            let Some(&best) = next
                .first()
                .filter(|best| best.score > LOST && work < self.budget)
            else {
                return Ok((None, work));
            };
            if best.score > FOUND {
                levels.push(vec![best]);
                return Ok((Some(merges(tree, &levels)), work));
            }
            next.truncate(self.width);
            next.retain(|hypothesis| hypothesis.score > best.score - FURTHEST_BEHIND);
            // Relatives stand together, so that a walker has little to undo between them.
            next.sort_by_key(|hypothesis| hypothesis.parent);
            levels.push(next);
        }
    }
}

/// The merges of the first hypothesis of the last level.
fn merges(tree: &Tree, levels: &[Vec<Hypothesis>]) -> Vec<[u32; 2]> {
    let mut index = 0;
    let line = Vec::from_iter(levels.iter().rev().map(|level| {
        let hypothesis = level[index];
        index = hypothesis.parent;
        hypothesis
    }));
    let mut tree = tree.clone();
    let mut merges = Vec::new();
    for Hypothesis { cell, red, .. } in line.into_iter().rev() {
        merges.extend(red.map(|red| [red, tree.target(cell)].map(|node| tree.number(node))));
        tree.step(cell, red);
    }
    merges
}
