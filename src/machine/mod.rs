//! One type for DFAs, Moore machines and Mealy machines, and the exact algorithms on it.

mod access;
mod alignment;
mod classes;
mod coverage;
mod difference;
mod draft;
mod edits;
mod equivalence;
mod expression;
mod graph;
mod minimise;
mod missing;
mod numbering;
mod paths;
mod product;
mod property;
mod protocol;
pub(crate) mod pumps;
mod regex;
mod sampler;
mod search_tree;
mod separators;
mod subsets;
mod symbols;
mod table;
mod test_words;
#[cfg(test)]
pub(crate) mod testing;
mod wildcards;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub(crate) use access::AccessWords;
pub(crate) use coverage::Coverage;
pub(crate) use difference::Side;
pub(crate) use draft::{Draft, MOST_TRANSITIONS, ParsedMachine};
pub(crate) use edits::{Edit, Edits, shortlex};
pub(crate) use numbering::{BreadthFirst, numbered};
#[cfg(feature = "train")]
#[cfg(any(test, feature = "fuzz"))]
pub(crate) use property::fuzz_property;
pub(crate) use property::{Finding, Property, Quantifier, Runs};
pub(crate) use pumps::Pumps;
pub(crate) use sampler::Sampler;
pub(crate) use search_tree::SearchTree;
pub(crate) use separators::Separators;
pub use table::{MachineBuilder, Transition};
pub(crate) use test_words::RandomWords;

use crate::choice::choices;
use crate::error::{Result, ensure};
use crate::word::{Alphabet, Symbol};

/// The output where a Moore or Mealy machine leaves a transition out, so that nothing is known.
pub(crate) const NO_OUTPUT: &str = "∅";

/// The output of a transition that is there, and on which the system says nothing.
pub(crate) const EMPTY_OUTPUT: &str = "ε";

/// The output on a transition that leaves the protocol, where anything may happen.
pub(crate) const OUTSIDE: &str = "(outside)";

/// The number of a state in its [`Machine`], from 0.
pub type State = u32;

choices! {
    /// Where a machine's outputs are.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    #[non_exhaustive]
    pub enum Kind {
        /// Each state accepts (`1`) or rejects (`0`).
        #[serde(alias = "DFA")]
        Dfa = "dfa",
        /// Each state has an output.
        #[serde(alias = "Moore")]
        Moore = "moore",
        /// Each transition has an output.
        #[serde(alias = "Mealy")]
        Mealy = "mealy",
    }
}

impl Kind {
    /// As files and flags spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dfa => "dfa",
            Self::Moore => "moore",
            Self::Mealy => "mealy",
        }
    }

    /// The output of a sink that stands for missing transitions.
    fn sink_output(self) -> &'static str {
        if self == Self::Dfa { "0" } else { NO_OUTPUT }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Dfa => "DFA",
            Self::Moore => "Moore machine",
            Self::Mealy => "Mealy machine",
        })
    }
}

/// A complete deterministic machine.
///
/// `==` compares tables and names; [`Machine::counterexample`] compares behaviour.
///
/// ```
/// let machine = nerode::Machine::from_regex("(ab)*", None)?;
/// assert_eq!(machine.state_count(), 3);
/// assert!(machine.accepts(&machine.alphabet().parse("abab")?)?);
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, Eq)]
pub struct Machine {
    kind: Kind,
    inputs: Alphabet,
    outputs: Alphabet,
    states: usize,
    start: State,
    /// One row per state, one column per input.
    next: Vec<State>,
    /// Shaped as `next` in a Mealy machine; otherwise one per state.
    emit: Vec<Symbol>,
    /// Empty unless the states are called something other than `s0`, `s1`, ….
    names: Vec<String>,
    /// The number of [`OUTSIDE`] among the outputs, if it is one.
    outside: Option<Symbol>,
}

/// Outputs are matched by name, since no file keeps their order, or those that nothing gives.
impl PartialEq for Machine {
    fn eq(&self, other: &Self) -> bool {
        let names = self.outputs.names().iter();
        let theirs = Vec::from_iter(names.map(|name| other.outputs.symbol(name)));
        let emit = self.emit.iter().map(|&output| theirs[output as usize]);
        (self.kind, self.states, self.start) == (other.kind, other.states, other.start)
            && self.inputs == other.inputs
            && self.next == other.next
            && emit.eq(other.emit.iter().copied().map(Some))
            && (self.states()).all(|state| self.state_name(state) == other.state_name(state))
    }
}

impl Machine {
    /// A machine that starts in state 0.
    pub(crate) fn from_table(
        kind: Kind,
        inputs: Alphabet,
        outputs: Alphabet,
        next: Vec<State>,
        emit: Vec<Symbol>,
    ) -> Self {
        let states = match kind {
            Kind::Mealy => next.len().checked_div(inputs.len()).unwrap_or(1),
            Kind::Dfa | Kind::Moore => emit.len(),
        };
        debug_assert_eq!(next.len(), states * inputs.len());
        Self {
            outside: outputs.symbol(OUTSIDE).filter(|_| kind == Kind::Mealy),
            kind,
            inputs,
            outputs,
            states,
            start: 0,
            next,
            emit,
            names: Vec::new(),
        }
    }

    pub(crate) fn dfa(inputs: Alphabet, next: Vec<State>, labels: Vec<Symbol>) -> Self {
        Self::from_table(Kind::Dfa, inputs, Alphabet::binary(), next, labels)
    }

    /// The DFA that accepts every word.
    pub(crate) fn universal(inputs: &Alphabet) -> Self {
        Self::dfa(inputs.clone(), vec![0; inputs.len()], vec![1])
    }

    /// Whether this is a DFA, a Moore machine or a Mealy machine.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The input symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.inputs
    }

    /// The number of states, sink included.
    pub fn state_count(&self) -> usize {
        self.states
    }

    /// Whether a DFA accepts `word`. Other kinds of machine give an error.
    pub fn accepts(&self, word: &[Symbol]) -> Result<bool> {
        self.require_dfa()?;
        self.inputs.check(word)?;
        Ok(self.label(word) == 1)
    }

    pub(crate) fn require_dfa(&self) -> Result<()> {
        let kind = self.kind;
        ensure!(kind == Kind::Dfa, "this is a {kind}, and a DFA is needed");
        Ok(())
    }

    /// The output symbols: in a DFA, `0` and `1`.
    pub fn outputs(&self) -> &Alphabet {
        &self.outputs
    }

    pub(crate) fn states(&self) -> std::ops::Range<State> {
        0..self.states as State
    }

    /// The state before any symbol is read.
    pub fn start(&self) -> State {
        self.start
    }

    /// What a file or a [`MachineBuilder`] called `state`; otherwise `s0`, `s1` and so on.
    pub fn state_name(&self, state: State) -> Cow<'_, str> {
        match self.names.get(state as usize) {
            Some(name) => name.into(),
            None => format!("s{state}").into(),
        }
    }

    pub(crate) fn next(&self, state: State, input: Symbol) -> State {
        self.next[state as usize * self.inputs.len() + input as usize]
    }

    pub(crate) fn walk(&self, from: State, word: &[Symbol]) -> State {
        word.iter()
            .fold(from, |state, &input| self.next(state, input))
    }

    /// The output of a state of a DFA or Moore machine.
    pub(crate) fn state_output(&self, state: State) -> Symbol {
        self.emit[state as usize]
    }

    /// The output seen after reading `input` in `state`, whatever the kind.
    pub(crate) fn step_output(&self, state: State, input: Symbol) -> Symbol {
        match self.kind {
            Kind::Mealy => self.emissions(state)[input as usize],
            Kind::Dfa | Kind::Moore => self.state_output(self.next(state, input)),
        }
    }

    /// The last output on `word`. A Mealy machine has none on the empty word, and gives 0.
    pub(crate) fn label(&self, word: &[Symbol]) -> Symbol {
        self.output_after(self.start, word).unwrap_or(0)
    }

    /// The last output on `word` from `state`, if there is one.
    pub(crate) fn output_after(&self, state: State, word: &[Symbol]) -> Option<Symbol> {
        match word.split_last() {
            Some((&last, before)) => Some(self.step_output(self.walk(state, before), last)),
            None => (self.kind != Kind::Mealy).then(|| self.state_output(state)),
        }
    }

    /// Whether `word` has a last output. Only the empty word in a Mealy machine has none.
    pub(crate) fn has_output_on(&self, word: &[Symbol]) -> bool {
        !word.is_empty() || self.kind != Kind::Mealy
    }

    /// The state at each prefix of `word`, the empty one first.
    pub(crate) fn path(&self, word: &[Symbol]) -> impl Iterator<Item = State> {
        let mut inputs = word.iter();
        std::iter::successors(Some(self.start), move |&state| {
            Some(self.next(state, *inputs.next()?))
        })
    }

    /// One output for each symbol of `word`.
    pub(crate) fn trace<'a>(&'a self, word: &'a [Symbol]) -> impl Iterator<Item = Symbol> + 'a {
        word.iter().scan(self.start, |state, &input| {
            let output = self.step_output(*state, input);
            *state = self.next(*state, input);
            Some(output)
        })
    }

    /// The machine's answer to `word`, as text: its last output or, if it is Mealy, all of them.
    pub(crate) fn answer(&self, word: &[Symbol]) -> String {
        match self.kind {
            Kind::Mealy => self.outputs.spell(&self.trace(word).collect::<Vec<_>>()),
            Kind::Dfa | Kind::Moore => self.outputs.name(self.label(word)).to_owned(),
        }
    }

    /// Every transition as source, input and target.
    pub(crate) fn transitions(&self) -> impl Iterator<Item = (State, Symbol, State)> {
        self.states().flat_map(move |state| {
            let inputs = self.inputs.symbols();
            inputs.map(move |input| (state, input, self.next(state, input)))
        })
    }

    /// The outputs that belong to `state`: its own, or in a Mealy machine those of its transitions.
    fn emissions(&self, state: State) -> &[Symbol] {
        let width = match self.kind {
            Kind::Mealy => self.inputs.len(),
            Kind::Dfa | Kind::Moore => 1,
        };
        &self.emit[state as usize * width..][..width]
    }
}
