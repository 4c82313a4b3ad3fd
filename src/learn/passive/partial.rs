//! A machine that may lack any transition or label, and whose states can be merged. A merge can
//! be undone.

mod counted;

use super::votes::Votes;
use super::witness::Witnesses;
use crate::error::Result;
use crate::machine::{Kind, Machine, NO_OUTPUT, State};
use crate::monitor::Progress;
use crate::sample::Sample;
use crate::word::{Alphabet, Symbol};

const NONE: u32 = u32::MAX;
/// A noisy merge is refused once its disagreements are less likely than `e` to the minus this.
const SURPRISE: f64 = 10.0;
/// How many rows are read, or pairs of nodes joined, between two chances to stop.
const ROWS_BETWEEN_CHECKS: usize = 1 << 12;
const WORK_BETWEEN_CHECKS: usize = 1 << 16;
/// A failed merge that took fewer steps is cheaper to repeat than to remember.
const FEWEST_STEPS: usize = 64;

#[derive(Clone, Copy)]
struct Node {
    /// The node into which this one has been merged, or itself.
    parent: u32,
    /// A red node's number, and so its row of edges. Others have a list, which begins at `edges`.
    red: u32,
    edges: u32,
    votes: Votes,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) input: Symbol,
    /// In a tree of sessions, which has no outputs, how many took this edge.
    pub(super) output: Symbol,
    pub(super) target: u32,
    sibling: u32,
}

/// It starts in node 0. Red nodes are the states of the result so far.
pub(crate) struct PartialMachine {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    red: Vec<u32>,
    /// Red node × input: an edge.
    rows: Vec<u32>,
    width: usize,
    kind: Kind,
    /// The chance that two labels of one state disagree.
    disagreement: f64,
    undo: Undo,
    pairs: Vec<(u32, u32)>,
    witnesses: Witnesses,
    /// How many pairs of nodes all the merges so far have joined.
    pub(super) work: usize,
    /// The merges that EDSM has chosen, each with its evidence.
    pub(super) merges: Vec<(f64, [u32; 2])>,
    /// The work at which [`Self::poll`] next asks whether to stop.
    next_check: usize,
}

/// What the last merge changed.
#[derive(Default)]
struct Undo {
    merged: Vec<u32>,
    /// The nodes that gained labels or edges, as they were.
    grown: Vec<(u32, Node)>,
    /// The cells of `rows` that were filled.
    cells: Vec<usize>,
    edge_count: usize,
}

impl PartialMachine {
    fn new(nodes: usize, width: usize, kind: Kind) -> Self {
        Self {
            nodes: (0..nodes as u32).map(Node::new).collect(),
            edges: Vec::new(),
            red: Vec::new(),
            rows: Vec::new(),
            width,
            kind,
            disagreement: 0.0,
            undo: Undo::default(),
            pairs: Vec::new(),
            witnesses: Witnesses::default(),
            work: 0,
            merges: Vec::new(),
            next_check: 0,
        }
    }

    /// The transitions of a minimised Mealy `machine` that keep within its protocol.
    pub(crate) fn of_machine(machine: &Machine) -> Self {
        let mut partial = Self::new(machine.state_count(), machine.alphabet().len(), Kind::Mealy);
        for state in machine.states() {
            for input in machine.allowed(state) {
                partial.link(
                    state,
                    input,
                    machine.step_output(state, input),
                    machine.next(state, input),
                );
            }
        }
        partial
    }

    /// The tree of `traces`: inputs, and one output for each. They must not contradict each other.
    pub(crate) fn of_traces<'a>(
        width: usize,
        traces: impl Iterator<Item = (&'a [Symbol], &'a [Symbol])>,
    ) -> Self {
        let mut partial = Self::new(1, width, Kind::Mealy);
        for (inputs, outputs) in traces {
            let mut node = 0;
            for (&input, &output) in inputs.iter().zip(outputs) {
                node = match partial.edge(node, input) {
                    Some(edge) => edge.target,
                    None => partial.add_child(node, input, output),
                };
            }
        }
        partial
    }

    /// Lets merges overrule a label or an output, each of which is wrong with the chance `noise`.
    pub(crate) fn with_noise(mut self, noise: f64) -> Self {
        self.disagreement = 2.0 * noise * (1.0 - noise);
        self
    }

    /// The tree of `sample`, in which a label is wrong with the chance `noise`.
    pub(super) fn of_sample(sample: &Sample, noise: f64, progress: &Progress) -> Result<Self> {
        let mut partial = Self::new(1, sample.inputs.len(), sample.kind).with_noise(noise);
        let is_mealy = sample.kind == Kind::Mealy;
        // The rows are in order, so each goes on from the path of the one before.
        let size = sample.tails().sum();
        partial.nodes.reserve(size);
        partial.edges.reserve(2 * size);
        let mut path = vec![0];
        for (index, (row, tail)) in sample.rows.iter().zip(sample.tails()).enumerate() {
            let shared = row.word.len() - tail;
            if index % ROWS_BETWEEN_CHECKS == 0 {
                progress.check()?;
            }
            path.truncate(shared + 1);
            for (at, &input) in row.word.iter().enumerate().skip(shared) {
                let output = if is_mealy {
                    *row.earlier.get(at).unwrap_or(&row.label)
                } else {
                    0
                };
                path.push(partial.add_child(path[at], input, output));
            }
            if !is_mealy {
                let votes = &mut partial.nodes[path[row.word.len()] as usize].votes;
                *votes = votes.joined(Votes::one(row.label)).0;
            }
        }
        Ok(partial)
    }

    /// Fails if the work is to stop. It asks only now and then, so it may be called for each merge.
    pub(super) fn poll(&mut self, progress: &Progress) -> Result<()> {
        if self.work >= self.next_check {
            self.next_check = self.work + WORK_BETWEEN_CHECKS;
            progress.check()?;
        }
        Ok(())
    }

    fn add_child(&mut self, from: u32, input: Symbol, output: Symbol) -> u32 {
        let fresh = self.nodes.len() as u32;
        self.nodes.push(Node::new(fresh));
        self.link(from, input, output, fresh);
        fresh
    }

    fn link(&mut self, from: u32, input: Symbol, output: Symbol, target: u32) {
        let edge = self.edges.len() as u32;
        self.edges.push(Edge {
            input,
            output,
            target,
            sibling: self.nodes[from as usize].edges,
        });
        self.put_first(from, input, edge);
    }

    /// Puts `edge` at the head of the node's list, which must be its sibling.
    #[inline]
    fn put_first(&mut self, from: u32, input: Symbol, edge: u32) {
        let node = &mut self.nodes[from as usize];
        node.edges = edge;
        if node.red != NONE {
            let cell = node.red as usize * self.width + input as usize;
            self.rows[cell] = edge;
            self.undo.cells.push(cell);
        }
    }

    pub(super) fn edges_of(&self, node: u32) -> impl Iterator<Item = Edge> {
        let at = |edge: u32| self.edges.get(edge as usize).copied();
        std::iter::successors(at(self.nodes[node as usize].edges), move |edge| {
            at(edge.sibling)
        })
    }

    pub(super) fn edge(&self, from: u32, input: Symbol) -> Option<Edge> {
        match self.nodes[from as usize].red {
            NONE => self.edges_of(from).find(|edge| edge.input == input),
            red => self
                .edges
                .get(self.rows[red as usize * self.width + input as usize] as usize)
                .copied(),
        }
    }

    /// The label of most words that end at `node`, if any does.
    pub(super) fn label(&self, node: u32) -> Option<Symbol> {
        let votes = self.nodes[node as usize].votes;
        (votes.total > 0).then_some(votes.label)
    }

    #[cfg(feature = "sat")]
    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn find(&self, mut node: u32) -> u32 {
        while self.nodes[node as usize].parent != node {
            node = self.nodes[node as usize].parent;
        }
        node
    }

    pub(super) fn red(&self) -> &[u32] {
        &self.red
    }

    /// The node to which a cell of the red nodes' table leads, unless that is red.
    pub(super) fn blue(&self, cell: usize) -> Option<u32> {
        let target = self.find(self.edges.get(self.rows[cell] as usize)?.target);
        (self.nodes[target as usize].red == NONE).then_some(target)
    }

    /// Makes `node` red, and returns the cells that it fills.
    pub(super) fn promote(&mut self, node: u32) -> Vec<usize> {
        let first = self.rows.len();
        self.nodes[node as usize].red = self.red.len() as u32;
        self.red.push(node);
        self.rows.resize(first + self.width, NONE);
        let mut edge = self.nodes[node as usize].edges;
        let mut cells = Vec::new();
        while let Some(&Edge { input, sibling, .. }) = self.edges.get(edge as usize) {
            self.rows[first + input as usize] = edge;
            cells.push(first + input as usize);
            edge = sibling;
        }
        cells
    }

    /// The evidence for merging `other` into `one`; `None` if they conflict.
    pub(super) fn try_merge(&mut self, one: u32, other: u32) -> Option<f64> {
        self.attempt(one, other).inspect(|_| self.undo_merge())
    }

    /// Merges the two unless they conflict, and returns the cells that this fills.
    pub(super) fn merge(&mut self, one: u32, other: u32) -> Option<Vec<usize>> {
        self.attempt(one, other).map(|_| self.undo.cells.clone())
    }

    /// Leaves the two merged, unless they conflict.
    fn attempt(&mut self, one: u32, other: u32) -> Option<f64> {
        if let Some(word) = self.witnesses.take((one, other)) {
            self.pass_on_witness((one, other), word);
            return None;
        }
        let evidence = self.fold(one, other);
        let steps = self.undo.merged.len();
        self.work += steps;
        if evidence.is_none() {
            self.undo_merge();
            // With noise, one word proves nothing.
            if self.disagreement == 0.0
                && steps >= FEWEST_STEPS
                && let Some(word) = self.find_witness((one, other), 2 * steps)
            {
                self.pass_on_witness((one, other), word);
            }
        }
        evidence
    }

    /// A word that tells the two apart, last symbol first, if `most_steps` are enough to find one.
    fn find_witness(&self, pair: (u32, u32), most_steps: usize) -> Option<Vec<Symbol>> {
        let mut stack = vec![(pair, 0, None)];
        let mut word = Vec::new();
        for _ in 0..most_steps {
            let ((one, other), depth, input) = stack.pop()?;
            word.truncate(depth);
            word.extend(input);
            let labels = self.label(one).zip(self.label(other));
            let mut differs = labels.is_some_and(|(a, b)| a != b);
            for edge in self.edges_of(other) {
                if let Some(known) = self.edge(one, edge.input) {
                    differs |= known.output != edge.output;
                    let targets = (self.find(known.target), self.find(edge.target));
                    stack.push((targets, word.len(), Some(edge.input)));
                }
            }
            if differs {
                word.reverse();
                return Some(word);
            }
        }
        None
    }

    /// Records that the rest of `word` tells apart the successors of the two on its first symbol.
    fn pass_on_witness(&mut self, (one, other): (u32, u32), mut word: Vec<Symbol>) {
        let Some(input) = word.pop() else {
            return;
        };
        self.witnesses.clear_if_full();
        let next = |node| Some(self.find(self.edge(node, input)?.target));
        if let Some(pair) = next(one).zip(next(other)) {
            self.witnesses.insert(pair, word);
        }
    }

    fn undo_merge(&mut self) {
        let Undo {
            merged,
            grown,
            cells,
            edge_count,
        } = &self.undo;
        for &(index, node) in grown.iter().rev() {
            self.nodes[index as usize] = node;
        }
        for &node in merged {
            self.nodes[node as usize].parent = node;
        }
        for &cell in cells {
            self.rows[cell] = NONE;
        }
        self.edges.truncate(*edge_count);
    }

    /// Merges the two, and then whatever else must merge for the machine to stay deterministic.
    /// Returns the evidence, or `None` at a conflict, which leaves the merge half done.
    fn fold(&mut self, one: u32, other: u32) -> Option<f64> {
        self.undo.merged.clear();
        self.undo.grown.clear();
        self.undo.cells.clear();
        self.undo.edge_count = self.edges.len();
        self.pairs.clear();
        self.pairs.push((one, other));
        let mut compared = 0;
        let mut differing = 0;
        while let Some((one, other)) = self.pairs.pop() {
            let one = self.find(one);
            let other = self.find(other);
            let (kept, gone) = if self.nodes[other as usize].red == NONE {
                (one, other)
            } else {
                (other, one)
            };
            let into = self.nodes[kept as usize];
            let from = self.nodes[gone as usize];
            if kept == gone {
                continue;
            }
            // A node became red because it conflicts with every other red one.
            if from.red != NONE {
                return None;
            }
            self.undo.merged.push(gone);
            self.nodes[gone as usize].parent = kept;
            if from.votes.total > 0 {
                let (both, cancelled) = into.votes.joined(from.votes);
                let overlap = into.votes.total.min(from.votes.total);
                compared += if self.disagreement > 0.0 {
                    overlap
                } else {
                    overlap.min(1)
                };
                differing += cancelled;
                if cancelled > 0 && self.is_surprising(differing, compared) {
                    return None;
                }
                // Without noise, a label once known needs no count.
                if self.disagreement > 0.0 || overlap == 0 {
                    self.undo.grown.push((kept, into));
                    self.nodes[kept as usize].votes = both;
                }
            }
            let mut edge = from.edges;
            while let Some(&Edge {
                input,
                output,
                target,
                sibling,
            }) = self.edges.get(edge as usize)
            {
                match self.edge(kept, input) {
                    Some(known) => {
                        self.pairs.push((known.target, target));
                        compared += u32::from(self.kind == Kind::Mealy);
                        differing += u32::from(known.output != output);
                        if known.output != output && self.is_surprising(differing, compared) {
                            return None;
                        }
                    }
                    None => {
                        self.undo.grown.push((kept, self.nodes[kept as usize]));
                        self.link(kept, input, output, target);
                    }
                }
                edge = sibling;
            }
        }
        // The evidence is a log-likelihood ratio in bits: that the labels differ only by noise,
        // against that they are unrelated.
        let penalty = if differing > 0 {
            f64::from(differing) * ((1.0 - self.disagreement) / self.disagreement).log2()
        } else {
            0.0
        };
        Some(f64::from(compared) * (2.0 - 2.0 * self.disagreement).log2() - penalty)
    }

    /// Whether noise is unlikely to explain so many differences, by Chernoff's bound on the
    /// binomial tail.
    fn is_surprising(&self, differing: u32, compared: u32) -> bool {
        if self.disagreement == 0.0 {
            return true;
        }
        let share = f64::from(differing) / f64::from(compared);
        let term = |found: f64, expected: f64| {
            if found > 0.0 {
                found * (found / expected).ln()
            } else {
                0.0
            }
        };
        let divergence =
            term(share, self.disagreement) + term(1.0 - share, 1.0 - self.disagreement);
        share > self.disagreement && f64::from(compared) * divergence > SURPRISE
    }

    /// The machine of the red nodes, once none is blue. Where nothing is known, an acceptor rejects
    /// and a Moore machine is silent; a Mealy machine is silent, and stays where it is.
    pub(super) fn machine(&self, inputs: &Alphabet, outputs: &Alphabet) -> Machine {
        let mut outputs = outputs.clone();
        let sink = self.red.len() as State;
        let edges = || self.rows.iter().map(|&edge| self.edges.get(edge as usize));
        let target = |edge: &Edge| self.nodes[self.find(edge.target) as usize].red;
        if self.kind != Kind::Mealy {
            let has_gap = edges().any(|edge| edge.is_none())
                || self.red.iter().any(|&red| self.label(red).is_none());
            let unknown = if self.kind == Kind::Moore && has_gap {
                outputs.intern(NO_OUTPUT).expect("a valid symbol")
            } else {
                0
            };
            let next = edges()
                .map(|edge| edge.map_or(sink, target))
                .chain(inputs.symbols().map(|_| sink));
            let labels = self
                .red
                .iter()
                .map(|&red| self.label(red).unwrap_or(unknown));
            let next = next.collect();
            let labels = labels.chain([unknown]).collect();
            return Machine::from_table(self.kind, inputs.clone(), outputs, next, labels)
                .minimised();
        }
        let silence = outputs.intern(NO_OUTPUT).expect("a valid symbol");
        let cell = |(cell, edge): (usize, Option<&Edge>)| {
            edge.map_or(((cell / self.width) as State, silence), |edge| {
                (target(edge), edge.output)
            })
        };
        let (next, emit) = edges().enumerate().map(cell).unzip();
        Machine::from_table(Kind::Mealy, inputs.clone(), outputs, next, emit).minimised()
    }
}

impl Node {
    fn new(index: u32) -> Self {
        Self {
            parent: index,
            red: NONE,
            edges: NONE,
            votes: Votes::default(),
        }
    }
}
