//! Active learning with a discrimination tree, for DFAs and Mealy machines alike.
//!
//! Counterexamples are split by Rivest and Schapire's binary search, and every waiting transition
//! goes down the tree together, one batch of queries a level.
//!
//! Unlike TTT, it does not shorten its suffixes afterwards. L# would ask fewer queries, but it
//! chooses each from the last answer, so its queries cannot be sent in batches.

use crate::error::Result;
use crate::machine::{Kind, Machine, State};
use crate::oracle::Oracle;
use crate::word::{Symbol, Word};

/// A set of states that no suffix above it tells apart.
struct Node {
    parent: Option<usize>,
    role: Role,
}

enum Role {
    /// The state, once a word has come here, and the transitions that lead to it.
    Leaf {
        state: Option<State>,
        incoming: Vec<usize>,
    },
    /// A suffix, and the child for each answer to it.
    Inner {
        suffix: Word,
        children: Vec<(Symbol, usize)>,
    },
}

pub(crate) struct Learner<O> {
    pub(crate) oracle: O,
    nodes: Vec<Node>,
    /// For each state, a word that reaches it, and its leaf.
    states: Vec<(Word, usize)>,
    next: Vec<State>,
    emit: Vec<Symbol>,
    /// Transitions whose target is not yet known, each with the node that it has reached.
    waiting: Vec<(usize, usize)>,
    /// The states that may be made, and the words that may yet be asked in finding targets. An
    /// output that counts gives every word a state of its own, so that search needs a budget too.
    most_states: usize,
    queries_left: usize,
    /// Whether that budget has left a state out. The hypothesis is then wrong on some word that has
    /// been asked, and cannot be refined.
    pub(crate) is_cut_short: bool,
}

impl<O: Oracle> Learner<O> {
    /// For an oracle that is known to have only so many outputs.
    pub(crate) fn new(oracle: O) -> Result<Self> {
        Self::within(oracle, usize::MAX, usize::MAX)
    }

    pub(crate) fn within(oracle: O, most_states: usize, most_queries: usize) -> Result<Self> {
        let mut learner = Self {
            oracle,
            nodes: Vec::new(),
            states: Vec::new(),
            next: Vec::new(),
            emit: Vec::new(),
            waiting: Vec::new(),
            most_states,
            queries_left: most_queries,
            is_cut_short: false,
        };
        // Outputs on states tell most of them apart at once, so the root asks for those.
        let root = match learner.oracle.kind() {
            Kind::Mealy => learner.add_leaf(None),
            _ => {
                let answer = learner.oracle.ask(&[Word::new()])?[0];
                learner.nodes.push(Node {
                    parent: None,
                    role: Role::Inner {
                        suffix: Word::new(),
                        children: Vec::new(),
                    },
                });
                learner.child(0, answer)
            }
        };
        learner.add_state(Word::new(), root);
        learner.close()?;
        Ok(learner)
    }

    pub(crate) fn state_count(&self) -> usize {
        self.states.len()
    }

    pub(crate) fn hypothesis(&self) -> Machine {
        let inputs = self.oracle.inputs().clone();
        let outputs = self.oracle.outputs().clone();
        Machine::from_table(
            self.oracle.kind(),
            inputs,
            outputs,
            self.next.clone(),
            self.emit.clone(),
        )
    }

    pub(super) fn access(&self, state: State) -> &[Symbol] {
        &self.states[state as usize].0
    }

    /// The suffixes that tell `state` from every other, nearest first.
    pub(super) fn identifiers(&self, state: State) -> impl Iterator<Item = &Word> {
        self.ancestors(state).filter_map(|node| self.suffix(node))
    }

    pub(super) fn suffixes(&self) -> impl Iterator<Item = &Word> {
        (0..self.nodes.len()).filter_map(|node| self.suffix(node))
    }

    /// A suffix on which the oracle tells two distinct states apart.
    pub(crate) fn separator(&self, one: State, other: State) -> &Word {
        let ours: Vec<usize> = self.ancestors(one).collect();
        let inner = self.ancestors(other).find(|node| ours.contains(node));
        inner
            .and_then(|node| self.suffix(node))
            .expect("distinct leaves meet at an inner node")
    }

    /// Adds states until the hypothesis is right on `word`, or has `most_states`.
    pub(crate) fn refine(&mut self, word: &[Symbol], most_states: usize) -> Result<()> {
        let truth = self.oracle.ask(&[word.to_vec()])?[0];
        let mealy = self.oracle.kind() == Kind::Mealy;
        while self.states.len() < most_states && !self.is_cut_short {
            // Reading the first `cut` symbols in the hypothesis, and the rest in the oracle, gives
            // the truth at 0 and the hypothesis's answer at the end. Somewhere it flips.
            let mut right = 0;
            let mut wrong = word.len() - usize::from(mealy);
            if truth == self.guess(word) {
                break;
            }
            while wrong - right > 1 {
                let cut = right.midpoint(wrong);
                let mixed = [self.access(self.walk(&word[..cut])), &word[cut..]].concat();
                if self.oracle.ask(&[mixed])?[0] == truth {
                    right = cut;
                } else {
                    wrong = cut;
                }
            }
            self.split(self.walk(&word[..wrong]), &word[wrong..])?;
        }
        Ok(())
    }

    /// The hypothesis's last output on `word`.
    fn guess(&self, word: &[Symbol]) -> Symbol {
        match word
            .split_last()
            .filter(|_| self.oracle.kind() == Kind::Mealy)
        {
            Some((&last, before)) => {
                self.emit[self.walk(before) as usize * self.width() + last as usize]
            }
            None => self.emit[self.walk(word) as usize],
        }
    }

    fn width(&self) -> usize {
        self.oracle.inputs().len()
    }

    fn walk(&self, word: &[Symbol]) -> State {
        word.iter().fold(0, |state, &input| {
            self.next[state as usize * self.width() + input as usize]
        })
    }

    fn word_of(&self, transition: usize, suffix: &[Symbol]) -> Word {
        let state = transition / self.width();
        let input = (transition % self.width()) as Symbol;
        [&self.states[state].0[..], &[input], suffix].concat()
    }

    fn ancestors(&self, state: State) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.states[state as usize].1), |&node| {
            self.nodes[node].parent
        })
    }

    fn suffix(&self, node: usize) -> Option<&Word> {
        match &self.nodes[node].role {
            Role::Inner { suffix, .. } => Some(suffix),
            Role::Leaf { .. } => None,
        }
    }

    fn add_leaf(&mut self, parent: Option<usize>) -> usize {
        self.nodes.push(Node {
            parent,
            role: Role::Leaf {
                state: None,
                incoming: Vec::new(),
            },
        });
        self.nodes.len() - 1
    }

    fn child(&mut self, inner: usize, answer: Symbol) -> usize {
        let fresh = self.nodes.len();
        let Role::Inner { children, .. } = &mut self.nodes[inner].role else {
            unreachable!("a leaf has no children")
        };
        if let Some(&(_, child)) = children.iter().find(|(known, _)| *known == answer) {
            return child;
        }
        children.push((answer, fresh));
        self.add_leaf(Some(inner))
    }

    fn add_state(&mut self, access: Word, leaf: usize) {
        self.nodes[leaf].role = Role::Leaf {
            state: Some(self.states.len() as State),
            incoming: Vec::new(),
        };
        self.states.push((access, leaf));
        let transitions = self.next.len()..self.next.len() + self.width();
        self.next.resize(transitions.end, 0);
        self.waiting
            .extend(transitions.map(|transition| (transition, 0)));
    }

    /// Turns a state's leaf into an inner node with `suffix`, and sends its incoming transitions
    /// down again.
    fn split(&mut self, state: State, suffix: &[Symbol]) -> Result<()> {
        let answer = self.oracle.ask(&[[self.access(state), suffix].concat()])?[0];
        let node = self.states[state as usize].1;
        let inner = Role::Inner {
            suffix: suffix.to_vec(),
            children: Vec::new(),
        };
        if let Role::Leaf { incoming, .. } = std::mem::replace(&mut self.nodes[node].role, inner) {
            self.waiting
                .extend(incoming.into_iter().map(|transition| (transition, node)));
        }
        let leaf = self.child(node, answer);
        self.nodes[leaf].role = Role::Leaf {
            state: Some(state),
            incoming: Vec::new(),
        };
        self.states[state as usize].1 = leaf;
        self.close()
    }

    /// Gives every transition a target, and every state its outputs.
    fn close(&mut self) -> Result<()> {
        while !self.waiting.is_empty() {
            let mut asking = Vec::new();
            let mut words = Vec::new();
            for (transition, node) in std::mem::take(&mut self.waiting) {
                if let Role::Leaf { state: None, .. } = self.nodes[node].role {
                    if self.states.len() >= self.most_states || self.queries_left == 0 {
                        self.is_cut_short = true;
                        self.next[transition] = (transition / self.width()) as State;
                        continue;
                    }
                    self.add_state(self.word_of(transition, &[]), node);
                }
                if let Some(suffix) = self.suffix(node) {
                    words.push(self.word_of(transition, suffix));
                    asking.push((transition, node));
                } else if let Role::Leaf {
                    state: Some(state),
                    incoming,
                } = &mut self.nodes[node].role
                {
                    self.next[transition] = *state;
                    incoming.push(transition);
                }
            }
            self.queries_left = self.queries_left.saturating_sub(words.len());
            for ((transition, node), answer) in asking.into_iter().zip(self.oracle.ask(&words)?) {
                let child = self.child(node, answer);
                self.waiting.push((transition, child));
            }
        }
        let unlabelled: Vec<Word> = match self.oracle.kind() {
            Kind::Mealy => (self.emit.len()..self.next.len())
                .map(|transition| self.word_of(transition, &[]))
                .collect(),
            _ => self.states[self.emit.len()..]
                .iter()
                .map(|(access, _)| access.clone())
                .collect(),
        };
        self.emit.extend(self.oracle.ask(&unlabelled)?);
        Ok(())
    }
}

/// Learns `machine` with exact equivalence tests. Returns the result, the number of queries, and
/// the number of counterexamples whose label was not asked, since a test's answer comes with it.
#[cfg(any(test, feature = "bench"))]
pub fn learn_with_perfect_teacher(machine: &Machine) -> Result<(Machine, usize, usize)> {
    // One search serves many tests: the teacher gives each counterexample that still is one.
    const AT_ONCE: usize = 64;
    let mut oracle = machine;
    let mut told = 0;
    let progress = crate::monitor::Progress::silent();
    let cache = crate::oracle::Cache::new(&mut oracle, usize::MAX, &progress);
    let mut learner = Learner::new(cache)?;
    loop {
        let counterexamples = learner.hypothesis().counterexamples(machine, AT_ONCE)?;
        if counterexamples.is_empty() {
            return Ok((learner.hypothesis(), learner.oracle.queries() - told, told));
        }
        for word in counterexamples {
            let truth = machine.label(&word);
            if learner.guess(&word) != truth {
                told += usize::from(learner.oracle.tell(word.clone(), truth));
                learner.refine(&word, usize::MAX)?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::{any_machine, seeded};

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn learns_the_minimal_machine_of_any_kind(machine in any_machine(40)) {
            let (learned, ..) = learn_with_perfect_teacher(&machine).unwrap();
            prop_assert_eq!(learned.state_count(), machine.minimised().state_count());
            prop_assert_eq!(learned.minimised(), machine.minimised());
        }
    }
}
