//! The outputs of a whole sample at each *site* of a machine: a state or, with traces, a transition.

use std::cmp::Reverse;

use crate::word::Symbol;

/// For each site, the outputs that occur there and how often each does.
pub(super) struct Sites {
    outputs: Vec<Vec<Symbol>>,
    counts: Vec<Vec<u32>>,
}

impl Sites {
    pub(super) fn new(count: usize) -> Self {
        Self {
            outputs: vec![Vec::new(); count],
            counts: vec![Vec::new(); count],
        }
    }

    pub(super) fn add(&mut self, site: usize, output: Symbol) {
        match self.outputs[site].iter().position(|&known| known == output) {
            Some(place) => self.counts[site][place] += 1,
            None => {
                self.outputs[site].push(output);
                self.counts[site].push(1);
            }
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.counts.iter().map(Vec::as_slice)
    }

    /// For each site, the count of each of `width` outputs.
    pub(super) fn dense(&self, width: usize) -> Vec<u32> {
        let mut dense = vec![0; width * self.counts.len()];
        for (site, (outputs, counts)) in self.outputs.iter().zip(&self.counts).enumerate() {
            for (&output, &count) in outputs.iter().zip(counts) {
                dense[site * width + output as usize] = count;
            }
        }
        dense
    }

    /// Of several, the first in the alphabet.
    pub(super) fn commonest(&self, site: usize) -> Option<Symbol> {
        let seen = self.counts.get(site)?.iter().zip(&self.outputs[site]);
        seen.max_by_key(|&(count, output)| (count, Reverse(output)))
            .map(|(_, &output)| output)
    }
}
