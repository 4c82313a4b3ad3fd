//! Cuts each answer into a piece for every cell of its input, the last end mark included.

use rustc_hash::FxHashMap;

use super::corpus::Example;
use super::length::Code;
use crate::transducer::{Cell, Frame, Write};
use crate::word::Symbol;

const LONGEST_PIECE: usize = 8;
/// An alignment strays from the diagonal by at most the difference in length, and this much more.
const SLACK: usize = 3;
const ITERATIONS: usize = 6;
/// Pairs are left out once their lattices have so many edges together.
const MOST_EDGES: usize = 8_000_000;
/// Each expected count is lowered by this, so that no piece is likely for the sake of one pair.
const DISCOUNT: f64 = 0.8;

/// An input's cells after the first end mark, and the number of the piece that each writes.
pub(super) struct Trace {
    pub(super) cells: Vec<Cell>,
    pub(super) pieces: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Alignment {
    pub(super) traces: Vec<Trace>,
    /// What each piece writes.
    pub(super) pieces: Vec<Vec<Write>>,
    numbers: FxHashMap<Vec<Write>, u32>,
}

impl Alignment {
    /// Adds `example`, in which the piece of each cell ends at the matching one of `ends`.
    fn add(&mut self, frame: &Frame, example: &Example, ends: impl Iterator<Item = usize>) {
        let (cells, mut start) = (example.cells[1..].to_vec(), 0);
        let pieces = cells.iter().zip(ends).map(|(&cell, end)| {
            let read = frame
                .symbols(cell)
                .map(|it| it.filter(|_| frame.operands.is_none()));
            let piece = Write::copying(&example.answer[start..end], read);
            start = end;
            *self.numbers.entry(piece).or_insert_with_key(|piece| {
                self.pieces.push(piece.clone());
                self.pieces.len() as u32 - 1
            })
        });
        let pieces = pieces.collect();
        self.traces.push(Trace { cells, pieces });
    }

    /// Writes symbols at a steady rate, and what is left at the end. `None` if the lengths of the
    /// answers follow no rate.
    pub(super) fn steady(frame: &Frame, examples: &[Example]) -> Option<Self> {
        let (written, read) = rate(examples);
        let strays = |example: &&Example| {
            let expected = (example.cells.len() - 2) * written / read;
            expected.abs_diff(example.answer.len()) > if written == 0 { LONGEST_PIECE } else { 2 }
        };
        if examples.iter().filter(strays).count() > examples.len() / 50 + 1 {
            return None;
        }
        let mut alignment = Self::default();
        for example in examples {
            let length = example.answer.len();
            let ends = (1..example.cells.len() - 1).map(|at| length.min(at * written / read));
            alignment.add(frame, example, ends.chain([length]));
        }
        Some(alignment)
    }

    /// The likeliest cuts, if each cell draws its piece from a distribution of its own. Those
    /// distributions are fitted by expectation maximisation. Also returns the bits that they need
    /// for one symbol of an answer.
    pub(super) fn learned(frame: &Frame, examples: &[Example], code: &Code) -> (Self, f64) {
        let mut model = Model::default();
        let mut edges = 0;
        let fits = |example: &&Example| {
            let size = example.cells.len() * (2 * Lattice::band(example) + 1) * LONGEST_PIECE / 2;
            let has_room = edges + size <= MOST_EDGES;
            edges += if has_room { size } else { 0 };
            has_room
        };
        let lattice = |example| Lattice::new(frame, example, &mut model, code);
        let lattices = Vec::from_iter(examples.iter().filter(fits).map(lattice));
        let mut chances = model.priors.clone();
        let mut bits = 0.0;
        for _ in 0..ITERATIONS {
            let mut counts = vec![0.0; chances.len()];
            bits = lattices
                .iter()
                .map(|it| it.count(&chances, &mut counts))
                .sum();
            chances = model.chances(&counts, frame.width());
        }
        // Whole numbers make ties exact, so that all pairs break them the same way.
        let costs = Vec::from_iter(chances.iter().map(|it| (-256.0 * it.log2()) as u64));
        let mut alignment = Self::default();
        for lattice in &lattices {
            if let Some(ends) = lattice.cheapest(&costs) {
                alignment.add(frame, lattice.example, ends.into_iter());
            }
        }
        let symbols: usize = lattices.iter().map(|it| it.example.answer.len() + 1).sum();
        (alignment, bits / symbols.max(1) as f64)
    }
}

/// So many symbols written for so many cells read.
type Rate = (usize, usize);

/// The simple ratio that is nearest to how much longer an answer gets for each further cell.
fn rate(examples: &[Example]) -> Rate {
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        let terms = examples
            .iter()
            .map(|it| term((it.cells.len() - 2) as f64, it.answer.len() as f64));
        terms.sum::<f64>()
    };
    let count = examples.len() as f64;
    let (cells, symbols) = (sum(&|x, _| x) / count, sum(&|_, y| y) / count);
    // One more point, at the origin, settles the slope if all inputs have the same length.
    let slope = (sum(&|x, y| (x - cells) * (y - symbols)) + cells * symbols)
        / (sum(&|x, _| (x - cells).powi(2)) + cells * cells);
    let rates = (1..=LONGEST_PIECE)
        .flat_map(|it| [(it, 1), (1, it)])
        .chain([(0, 1)]);
    let distance = |&(written, read): &Rate| (written as f64 / read as f64 - slope).abs();
    rates
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or((1, 1))
}

/// Each cell with each piece that it might write. Such a pair is called an emission.
#[derive(Default)]
struct Model<'a> {
    numbers: FxHashMap<(Cell, &'a [Symbol]), u32>,
    cells: Vec<Cell>,
    priors: Vec<f64>,
}

impl<'a> Model<'a> {
    fn emission(&mut self, frame: &Frame, cell: Cell, piece: &'a [Symbol], code: &Code) -> u32 {
        *self.numbers.entry((cell, piece)).or_insert_with(|| {
            // A symbol usually writes one symbol, and an end mark none.
            let usual = usize::from(cell != frame.end());
            let writes = Write::copying(piece, frame.symbols(cell));
            let bits = code.writes(&writes) - 1.5 * piece.len() as f64;
            self.cells.push(cell);
            self.priors
                .push((-bits - 3.0 * piece.len().abs_diff(usual) as f64).exp2());
            self.cells.len() as u32 - 1
        })
    }

    fn chances(&self, counts: &[f64], width: usize) -> Vec<f64> {
        let mut totals = vec![1.0; width];
        for (&cell, count) in self.cells.iter().zip(counts) {
            totals[cell as usize] += count;
        }
        let chance = |at: usize| {
            let kept = (counts[at] - DISCOUNT).max(counts[at] / 100.0);
            (kept + self.priors[at]) / totals[self.cells[at] as usize]
        };
        (0..counts.len()).map(chance).collect()
    }
}

/// All the ways to cut one answer. A node is a number of cells read and of symbols written.
struct Lattice<'a> {
    example: &'a Example,
    /// The edges of each cell: the node before, the node after, and the emission.
    rows: Vec<Vec<[u32; 3]>>,
    /// For each node, the symbols written.
    written: Vec<u32>,
}

impl<'a> Lattice<'a> {
    fn band(example: &Example) -> usize {
        example.answer.len().abs_diff(example.cells.len() - 2) + SLACK
    }

    fn new(frame: &Frame, example: &'a Example, model: &mut Model<'a>, code: &Code) -> Self {
        let (cells, answer) = (&example.cells[1..], &example.answer);
        let surplus = answer.len().saturating_sub(cells.len() - 1);
        let longest = (surplus + 2).min(LONGEST_PIECE);
        let (mut written, mut rows) = (vec![0], Vec::new());
        for (read, &cell) in (1..).zip(cells) {
            let diagonal = (read * answer.len() / (cells.len() - 1).max(1)).min(answer.len());
            let band = if read == cells.len() {
                0
            } else {
                Self::band(example)
            };
            let before = written.len() - rows.last().map_or(1, |(_, nodes)| *nodes)..written.len();
            let (lowest, mut edges) = (written[before.start] as usize, Vec::new());
            for end in diagonal.saturating_sub(band)..=answer.len().min(diagonal + band) {
                for start in
                    end.saturating_sub(longest).max(lowest)..(end + 1).min(lowest + before.len())
                {
                    let emission = model.emission(frame, cell, &answer[start..end], code);
                    let from = before.start + start - lowest;
                    edges.push([from as u32, written.len() as u32, emission]);
                }
                written.push(end as u32);
            }
            rows.push((edges, written.len() - before.end));
        }
        let rows = rows.into_iter().map(|(edges, _)| edges).collect();
        Self {
            example,
            rows,
            written,
        }
    }

    /// Adds to `counts` how often each emission is expected, and returns the bits of the answer.
    /// Each row's chances are scaled to add up to 1, so that long inputs do not underflow.
    fn count(&self, chances: &[f64], counts: &mut [f64]) -> f64 {
        let mut forward = vec![0.0; self.written.len()];
        forward[0] = 1.0;
        let mut scales = vec![1.0];
        for edges in &self.rows {
            let (scale, mut sum) = (scales[scales.len() - 1], 0.0);
            for &[from, to, emission] in edges {
                let flow = forward[from as usize] * scale * chances[emission as usize];
                forward[to as usize] += flow;
                sum += flow;
            }
            if sum < f64::MIN_POSITIVE {
                return 0.0;
            }
            scales.push(1.0 / sum);
        }
        let mut backward = vec![0.0; self.written.len()];
        backward[self.written.len() - 1] = scales[self.rows.len()];
        for (edges, scale) in self.rows.iter().zip(&scales).rev() {
            for &[from, to, emission] in edges {
                let flow = scale * chances[emission as usize] * backward[to as usize];
                backward[from as usize] += flow;
                counts[emission as usize] += forward[from as usize] * flow;
            }
        }
        scales.iter().map(|scale| scale.log2()).sum()
    }

    /// Where each cell's piece ends on the cheapest path. Of equal paths, the one that writes
    /// earliest wins.
    fn cheapest(&self, costs: &[u64]) -> Option<Vec<usize>> {
        let mut best = vec![None; self.written.len()];
        best[0] = Some((0, 0));
        for &[from, to, emission] in self.rows.iter().flatten() {
            if let Some((before, _)) = best[from as usize] {
                let cost = before + costs[emission as usize];
                if best[to as usize].is_none_or(|(least, _)| cost <= least) {
                    best[to as usize] = Some((cost, from as usize));
                }
            }
        }
        let (mut node, mut ends) = (self.written.len() - 1, Vec::new());
        while node > 0 {
            ends.push(self.written[node] as usize);
            node = best[node]?.1;
        }
        ends.reverse();
        Some(ends)
    }
}
