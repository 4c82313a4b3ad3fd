//! Running the words through a machine, and counting the labels that each state gets.

use std::ops::Range;

use super::lanes::{Bytes, LANES, Lanes, Lookup, PADDING};
use super::table::Table;
use super::words::Words;

/// A byte counts the words of at most so many blocks.
const MOST_BLOCKS: usize = 255;

/// The labels so far at each *site*: a state or, with traces, a transition.
#[derive(Default)]
pub(super) struct Tally {
    /// For each cell of the table, a count of each label. A state has those of its first cell.
    counts: Vec<u32>,
    /// How many cells lie between two sites.
    stride: usize,
    /// How many labels there are.
    width: usize,
    /// The table, with each target as the number of its first cell.
    lookup: Lookup,
    /// The table in 16 bits if it is too large for `lookup`, and otherwise empty.
    wide: Vec<u16>,
    /// The first cell of each word's last state, plus its label.
    ends: Vec<Bytes>,
}

impl Tally {
    /// Forgets the counts, and makes ready to run the tidy `table`.
    #[inline(always)]
    pub(super) fn begin(&mut self, table: &Table, words: &Words) {
        let classes = table.classes();
        self.width = words.output_count;
        self.stride = if words.are_traces { 1 } else { classes };
        self.counts.clear();
        self.counts.resize(table.next.len() * self.width, 0);
        self.wide.clear();
        if table.next.len() <= usize::from(PADDING) {
            self.lookup.fill(&table.next, classes as u8);
        } else {
            let firsts = table.next.iter().map(|&to| u16::from(to) * classes as u16);
            self.wide.extend(firsts);
        }
    }

    /// Runs and counts some blocks. `classes` has the class of each symbol in all the words.
    #[inline(always)]
    pub(super) fn add<L: Lanes>(
        &mut self,
        lanes: L,
        words: &Words,
        blocks: Range<usize>,
        classes: &[Bytes],
    ) {
        // With few sites, comparing all the words with each is quicker than a histogram.
        let compares = self.width <= self.stride && blocks.len() > 1;
        for block in &words.blocks[blocks] {
            let steps = &classes[block.steps.clone()];
            let outputs = &words.outputs[block.outputs.clone()];
            if !self.wide.is_empty() {
                let mut firsts = [0_u16; LANES];
                for (step, classes) in steps.iter().enumerate() {
                    if words.are_traces {
                        self.count(firsts, classes, &outputs[step]);
                    }
                    for (first, &class) in firsts.iter_mut().zip(classes) {
                        *first = self.wide[usize::from(*first) + usize::from(class)]
                            * u16::from(class != PADDING);
                    }
                }
                if !words.are_traces {
                    self.count(firsts, &block.unused, &outputs[0]);
                }
                continue;
            }
            let mut firsts = lanes.load([0; LANES]);
            if words.are_traces {
                for (&classes, outputs) in steps.iter().zip(outputs) {
                    self.count(lanes.store(firsts), &classes, outputs);
                    firsts = self.step(lanes, firsts, classes);
                }
                continue;
            }
            for &classes in steps {
                firsts = self.step(lanes, firsts, classes);
            }
            if compares {
                let ends = lanes.saturating_add(firsts, lanes.load(outputs[0]));
                self.ends
                    .push(lanes.store(lanes.saturating_add(ends, lanes.load(block.unused))));
            } else {
                self.count(lanes.store(firsts), &block.unused, &outputs[0]);
            }
        }
        self.count_ends(lanes);
    }

    #[inline(always)]
    fn step<L: Lanes>(&self, lanes: L, firsts: L::Vector, classes: Bytes) -> L::Vector {
        self.lookup
            .get(lanes, lanes.saturating_add(firsts, lanes.load(classes)))
    }

    /// Counts each lane's output at the cell that is `offsets` past its first, unless it is padding.
    #[inline(always)]
    fn count<T: Into<usize>>(&mut self, firsts: [T; LANES], offsets: &Bytes, outputs: &Bytes) {
        let (counts, width) = (&mut self.counts[..], self.width);
        for ((first, &offset), &output) in firsts.into_iter().zip(offsets).zip(outputs) {
            if offset != PADDING {
                counts[(first.into() + usize::from(offset)) * width + usize::from(output)] += 1;
            }
        }
    }

    #[inline(always)]
    fn count_ends<L: Lanes>(&mut self, lanes: L) {
        for ends in self.ends.chunks(MOST_BLOCKS) {
            for (state, site) in self
                .counts
                .chunks_exact_mut(self.stride * self.width)
                .enumerate()
            {
                for (label, count) in site[..self.width].iter_mut().enumerate() {
                    *count += lanes.occurrences(ends, (state * self.stride + label) as u8);
                }
            }
        }
        self.ends.clear();
    }

    /// The counts of each site.
    #[inline(always)]
    pub(super) fn sites(&self) -> impl Iterator<Item = &[u32]> + Clone {
        self.counts
            .chunks_exact(self.stride * self.width)
            .map(|site| &site[..self.width])
    }

    /// Whether `output` is not the commonest at the site of `cell`.
    pub(super) fn is_outvoted(&self, cell: usize, output: u8) -> bool {
        let counts = &self.counts[cell * self.width..][..self.width];
        counts
            .iter()
            .any(|&count| count > counts[usize::from(output)])
    }
}
