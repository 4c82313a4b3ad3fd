//! A machine as a petgraph graph, for drawing and for graph algorithms.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed};
use rustc_hash::FxHashMap;

use super::Machine;
use crate::word::Symbol;

impl Machine {
    /// The transition graph and its start node.
    ///
    /// A node holds its state's name. Parallel transitions share an edge, which holds their inputs.
    ///
    /// ```
    /// let (graph, start) = nerode::Grammar::builtin("tomita4")?.machine().graph();
    /// assert_eq!(graph[start], "s0");
    /// assert_eq!(nerode::petgraph::algo::tarjan_scc(&graph).len(), 2);
    /// # Ok::<(), nerode::Error>(())
    /// ```
    pub fn graph(&self) -> (DiGraph<String, Vec<Symbol>>, NodeIndex) {
        let mut graph = DiGraph::new();
        for state in self.states() {
            graph.add_node(self.state_name(state).into_owned());
        }
        let mut edges = FxHashMap::default();
        for (source, input, target) in self.transitions() {
            let edge = *edges
                .entry((source, target))
                .or_insert_with(|| graph.add_edge(source.into(), target.into(), Vec::new()));
            graph[edge].push(input);
        }
        (graph, self.start.into())
    }

    /// For each state of a DFA, whether some word leads from it to acceptance.
    pub(crate) fn live_states(&self) -> Vec<bool> {
        let (graph, _) = self.graph();
        let mut search = Dfs::empty(&graph);
        let accepting = self.states().filter(|&state| self.state_output(state) == 1);
        search.stack.extend(accepting.map(NodeIndex::from));
        let mut live = vec![false; self.states];
        while let Some(node) = search.next(Reversed(&graph)) {
            live[node.index()] = true;
        }
        live
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_transitions_share_an_edge_and_only_the_sink_is_dead() {
        let machine = Machine::from_regex("[ab]c", None).unwrap();
        let (graph, start) = machine.graph();
        assert_eq!(graph[graph.find_edge(start, 1.into()).unwrap()], [0, 1]);
        assert_eq!(machine.live_states(), [true, true, false, true]);
    }
}
