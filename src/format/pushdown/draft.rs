//! A pushdown automaton as a file gives it, one rule at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Result, ensure, ensure_limit};
use crate::machine::{BreadthFirst, MOST_TRANSITIONS, State};
use crate::pushdown::{BOTTOM, Pushdown, Rule, Top};
use crate::word::{Alphabet, Symbol};

/// Rules and accepting modes, whose states have the file's own numbers. A *mode* is a state with
/// the top of the stack.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) alphabet: Alphabet,
    pub(super) rules: FxHashMap<(State, Top, Symbol), Rule>,
    pub(super) accepting: FxHashSet<(State, Top)>,
    /// The name of each stack symbol. The first has the number 1.
    stack: Vec<String>,
}

impl Draft {
    /// The number of the stack symbol called `name`, which is added if it is new.
    pub(super) fn stack_symbol(&mut self, name: &str) -> Result<Top> {
        let known = self.stack.iter().position(|known| known == name);
        let number = known.unwrap_or(self.stack.len()) + 1;
        ensure_limit!(
            number <= Top::MAX.into(),
            "a pushdown automaton has at most {} stack symbols",
            Top::MAX
        );
        if known.is_none() {
            self.stack.push(name.to_owned());
        }
        Ok(number as Top)
    }

    /// The bottom, and each stack symbol so far.
    pub(super) fn tops(&self) -> impl Iterator<Item = Top> + use<> {
        BOTTOM..=self.stack.len() as Top
    }

    /// Fails if the mode already has another rule for `input`.
    pub(super) fn add(&mut self, from: State, top: Top, input: Symbol, rule: Rule) -> Result<()> {
        ensure!(
            *self.rules.entry((from, top, input)).or_insert(rule) == rule,
            "one state has two moves on {:?} with the same top of the stack, so the automaton is \
             not deterministic",
            self.alphabet.name(input)
        );
        ensure_limit!(
            self.rules.len() <= MOST_TRANSITIONS,
            "a pushdown automaton has at most {MOST_TRANSITIONS} rules"
        );
        Ok(())
    }

    /// The automaton of the states that rules lead to from `start`.
    pub(super) fn finish(self, start: State) -> Result<Pushdown> {
        let mut edges = Vec::from_iter(self.rules.iter().map(|(key, rule)| (key.0, rule.to)));
        edges.sort_unstable();
        let mut search = BreadthFirst::new(start);
        let (mut states, mut numbers) = (Vec::new(), FxHashMap::default());
        while let Some(state) = search.pop() {
            numbers.insert(state, states.len() as State);
            states.push(state);
            let first = edges.partition_point(|&(from, _)| from < state);
            for &(_, to) in edges[first..].iter().take_while(|edge| edge.0 == state) {
                search.number(to);
            }
        }
        let rule = |state: State, top, input| {
            let &Rule { to, action } = self.rules.get(&(states[state as usize], top, input))?;
            Some(Rule {
                to: numbers[&to],
                action,
            })
        };
        let is_accepting =
            |state: State, top| self.accepting.contains(&(states[state as usize], top));
        Pushdown::new(
            self.alphabet.clone(),
            states.len(),
            self.stack.len(),
            rule,
            is_accepting,
        )
    }
}
