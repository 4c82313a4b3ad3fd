//! ALERGIA's test of a merge (Carrasco and Oncina, 1994).

use super::partial::PartialMachine;

pub(super) struct Hoeffding {
    /// A frequency among `n` visits may be off by this over the root of `n`.
    width: f64,
    pairs: Vec<(u32, u32)>,
}

impl Hoeffding {
    pub(super) fn new(significance: f64) -> Self {
        Self {
            width: ((2.0 / significance).ln() / 2.0).sqrt(),
            pairs: Vec::new(),
        }
    }

    /// Whether no frequency differs by more than chance explains, in the two nodes or in any two
    /// that the same events lead to from them.
    pub(super) fn are_alike(&mut self, tree: &PartialMachine, red: u32, blue: u32) -> bool {
        self.pairs.clear();
        self.pairs.push((red, blue));
        while let Some((one, other)) = self.pairs.pop() {
            let [first, second] = [one, other].map(|node| f64::from(tree.visits(node)));
            // Visits only fall along a branch of the tree, so no test below this one can fail.
            if second <= self.width * self.width {
                continue;
            }
            let bound = self.width * (first.sqrt().recip() + second.sqrt().recip());
            let differ =
                |a: u32, b: u32| (f64::from(a) / first - f64::from(b) / second).abs() > bound;
            if differ(tree.ends(one), tree.ends(other)) {
                return false;
            }
            let mut unmatched = tree.visits(one) - tree.ends(one);
            for edge in tree.edges_of(other) {
                let known = tree.edge(one, edge.input);
                let count = known.map_or(0, |known| known.count());
                if differ(count, edge.count()) {
                    return false;
                }
                unmatched -= count;
                self.pairs
                    .extend(known.map(|known| (tree.find(known.target), edge.target)));
            }
            if differ(unmatched, 0)
                && tree
                    .edges_of(one)
                    .any(|edge| differ(edge.count(), 0) && tree.edge(other, edge.input).is_none())
            {
                return false;
            }
        }
        true
    }
}
