//! A partial machine that counts the sessions through each node and edge.
//!
//! Counts never conflict, so a merge is weighed by reading them, and once made is not undone.

use super::{Edge, NONE, PartialMachine, ROWS_BETWEEN_CHECKS};
use crate::error::Result;
use crate::machine::Kind;
use crate::monitor::Progress;
use crate::probabilistic::{Branch, ProbabilisticAutomaton, Row};
use crate::word::{Alphabet, Symbol};

impl Edge {
    pub(in crate::learn::passive) fn count(&self) -> u32 {
        self.output
    }
}

impl PartialMachine {
    /// The tree of `sessions`, which are sorted, over so many kinds of event.
    pub(in crate::learn::passive) fn of_sessions(
        sessions: &[&[Symbol]],
        width: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let mut tree = Self::new(1, width, Kind::Dfa);
        let size = sessions.iter().map(|session| session.len()).sum();
        tree.nodes.reserve(size);
        tree.edges.reserve(size);
        let mut path = vec![0];
        let mut last: &[Symbol] = &[];
        for (index, &session) in sessions.iter().enumerate() {
            if index % ROWS_BETWEEN_CHECKS == 0 {
                progress.check()?;
            }
            let shared = last.iter().zip(session).take_while(|(a, b)| a == b).count();
            path.truncate(shared + 1);
            for (at, &event) in session.iter().enumerate().skip(shared) {
                path.push(tree.add_child(path[at], event, 0));
            }
            tree.nodes[0].votes.total += 1;
            for &node in &path[1..] {
                tree.nodes[node as usize].votes.total += 1;
                // Each node after the first was made with the edge that enters it.
                tree.edges[node as usize - 1].output += 1;
            }
            tree.nodes[path[session.len()] as usize].votes.lead += 1;
            last = session;
        }
        Ok(tree)
    }

    /// How often sessions were in `node`.
    pub(in crate::learn::passive) fn visits(&self, node: u32) -> u32 {
        self.nodes[node as usize].votes.total
    }

    /// How many sessions ended in `node`.
    pub(in crate::learn::passive) fn ends(&self, node: u32) -> u32 {
        self.nodes[node as usize].votes.lead
    }

    /// The edge's place in `edges`, or `NONE`.
    fn edge_index(&self, from: u32, input: Symbol) -> u32 {
        let node = &self.nodes[from as usize];
        if node.red != NONE {
            return self.rows[node.red as usize * self.width + input as usize];
        }
        let mut index = node.edges;
        while index != NONE && self.edges[index as usize].input != input {
            index = self.edges[index as usize].sibling;
        }
        index
    }

    /// Folds the tree below `blue` into `red`, and returns the cells that this fills.
    pub(in crate::learn::passive) fn absorb(&mut self, red: u32, blue: u32) -> Vec<usize> {
        self.pairs.push((red, blue));
        while let Some((kept, gone)) = self.pairs.pop() {
            let kept = self.find(kept);
            let from = self.nodes[gone as usize];
            self.nodes[gone as usize].parent = kept;
            let votes = &mut self.nodes[kept as usize].votes;
            votes.total += from.votes.total;
            votes.lead += from.votes.lead;
            let mut index = from.edges;
            while let Some(&edge) = self.edges.get(index as usize) {
                let known = self.edge_index(kept, edge.input);
                if let Some(known) = self.edges.get_mut(known as usize) {
                    known.output += edge.count();
                    self.pairs.push((known.target, edge.target));
                } else {
                    self.edges[index as usize].sibling = self.nodes[kept as usize].edges;
                    self.put_first(kept, edge.input, index);
                }
                index = edge.sibling;
            }
        }
        std::mem::take(&mut self.undo.cells)
    }

    /// The automaton of the red nodes, once none is blue.
    pub(in crate::learn::passive) fn automaton(&self, events: &Alphabet) -> ProbabilisticAutomaton {
        let row = |&red: &u32| {
            let share = |count| f64::from(count) / f64::from(self.visits(red));
            let branch = |edge: Edge| Branch {
                event: edge.input,
                target: self.nodes[self.find(edge.target) as usize].red,
                probability: share(edge.count()),
            };
            Row {
                visits: Some(self.visits(red).into()),
                end: share(self.ends(red)),
                branches: self.edges_of(red).map(branch).collect(),
            }
        };
        ProbabilisticAutomaton::of_rows(events.clone(), self.red.iter().map(row).collect(), 0)
    }
}
