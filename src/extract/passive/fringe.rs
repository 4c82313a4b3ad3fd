//! Blue-fringe merging. RPNI and EDSM differ only in how many merges they weigh before making one.

use std::collections::BTreeMap;

use super::Partial;
use crate::machine::Machine;
use crate::word::Alphabet;

/// How many blue nodes EDSM weighs, nearest the start first.
const WINDOW: usize = 256;

/// What is known of a blue node's merges.
#[derive(Default)]
struct Options {
    /// The red nodes that it has been tried with, counted from the first.
    tried: usize,
    /// Those with which it does not conflict, and the evidence for each, unless a merge has outdated it.
    open: Vec<(usize, Option<f64>)>,
}

impl Options {
    /// The red node with the most evidence or, if `is_greedy`, the first that does not conflict.
    fn best(&mut self, partial: &mut Partial, blue: u32, is_greedy: bool) -> Option<(usize, f64)> {
        let untried = std::mem::replace(&mut self.tried, partial.red_count())..partial.red_count();
        if is_greedy {
            return untried
                .into_iter()
                .find_map(|red| Some((red, partial.try_merge(red, blue)?)));
        }
        // A conflict lasts, so only the open merges are tried again.
        self.open.extend(untried.map(|red| (red, None)));
        self.open.retain_mut(|(red, evidence)| {
            *evidence = evidence.or_else(|| partial.try_merge(*red, blue));
            evidence.is_some()
        });
        let scored = self
            .open
            .iter()
            .filter_map(|&(red, evidence)| Some((red, evidence?)));
        scored.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }
}

impl Partial {
    /// By EDSM or, if `is_greedy`, RPNI. `None` if that takes more than `most_states`.
    pub(crate) fn merged(
        mut self,
        is_greedy: bool,
        inputs: &Alphabet,
        outputs: &Alphabet,
        most_states: usize,
    ) -> Option<Machine> {
        // By cell of the red nodes' table, which is breadth-first order.
        let mut fringe: BTreeMap<usize, Options> = BTreeMap::new();
        let mut fresh = self.promote(0);
        while self.red_count() <= most_states {
            fringe.extend(fresh.drain(..).map(|cell| (cell, Options::default())));
            let (mut best, mut settled) = (None, None);
            for (&cell, options) in fringe.iter_mut().take(if is_greedy { 1 } else { WINDOW }) {
                let Some(blue) = self.blue(cell) else {
                    settled = Some(cell);
                    break;
                };
                let Some((red, evidence)) = options.best(&mut self, blue, is_greedy) else {
                    (fresh, settled) = (self.promote(blue), Some(cell));
                    break;
                };
                if best.is_none_or(|(most, _)| evidence > most) {
                    best = Some((evidence, (cell, red, blue)));
                }
            }
            match (settled, best) {
                (Some(cell), _) => _ = fringe.remove(&cell),
                (None, Some((_, (cell, red, blue)))) => {
                    fresh = self.merge(red, blue);
                    fringe.remove(&cell);
                    if !is_greedy {
                        let open = fringe.values_mut().flat_map(|options| &mut options.open);
                        open.for_each(|(_, evidence)| *evidence = None);
                    }
                }
                (None, None) => return Some(self.machine(inputs, outputs)),
            }
        }
        None
    }
}
