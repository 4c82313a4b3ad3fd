//! What a search has met, each with the word that led to it.

use crate::word::{Symbol, Word};

/// Nodes are numbered from 0 as they are added, so to take them in turn is to search breadth first.
pub(crate) struct SearchTree<T> {
    /// Each node, the number of its parent, and the input between the two.
    nodes: Vec<(T, u32, Symbol)>,
}

impl<T> SearchTree<T> {
    pub(crate) fn new(root: T) -> Self {
        Self {
            nodes: vec![(root, 0, 0)],
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn get(&self, number: usize) -> Option<&T> {
        self.nodes.get(number).map(|(node, ..)| node)
    }

    /// Adds the node to which `input` leads from `parent`.
    pub(crate) fn add(&mut self, parent: usize, input: Symbol, node: T) {
        self.nodes.push((node, parent as u32, input));
    }

    /// The word that leads from the root to the node of this number, followed by `last`.
    pub(crate) fn word(&self, mut number: usize, last: Option<Symbol>) -> Word {
        let mut word = Word::from_iter(last);
        while number > 0 {
            let (_, parent, input) = self.nodes[number];
            word.push(input);
            number = parent as usize;
        }
        word.reverse();
        word
    }
}
