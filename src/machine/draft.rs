//! A machine as a file gives it: named states, and transitions that may be missing or ambiguous.

use rustc_hash::{FxHashMap, FxHashSet};

use super::subsets::Nfa;
use super::{EMPTY_OUTPUT, Kind, Machine, State};
use crate::error::{Result, ensure, ensure_limit, error};
use crate::word::{Alphabet, Symbol};

/// The most cells, states × symbols, in a transition table.
pub(crate) const MOST_TRANSITIONS: usize = 50_000_000;
const MISSING: u32 = u32::MAX;

/// Fails if a table of `states` rows and `width` columns would pass [`MOST_TRANSITIONS`].
pub(super) fn check_size(states: usize, width: usize) -> Result<()> {
    ensure_limit!(
        states.saturating_mul(width) <= MOST_TRANSITIONS,
        "{states} states × {width} symbols passes the limit of {MOST_TRANSITIONS} transitions"
    );
    Ok(())
}

/// A machine read from a file, and what had to be done to make it complete and deterministic.
pub(crate) struct ParsedMachine {
    pub(crate) machine: Machine,
    /// The number of states in the file.
    pub(crate) states: usize,
    pub(crate) is_partial: bool,
    pub(crate) is_nondeterministic: bool,
    /// If the file has weights, which the machine lacks: a line for each arc and final state.
    pub(crate) weights: Option<Vec<String>>,
    /// Notes for the user, where the file could have been read in another way.
    pub(crate) notes: Vec<String>,
}

impl From<Machine> for ParsedMachine {
    fn from(machine: Machine) -> Self {
        Self {
            states: machine.state_count(),
            machine,
            is_partial: false,
            is_nondeterministic: false,
            weights: None,
            notes: Vec::new(),
        }
    }
}

/// A machine under construction, which [`Draft::finish`] makes complete and deterministic.
pub(crate) struct Draft {
    kind: Kind,
    inputs: Alphabet,
    outputs: Alphabet,
    names: Vec<String>,
    numbers: FxHashMap<String, State>,
    state_outputs: Vec<Symbol>,
    edges: Vec<DraftEdge>,
    /// The state to which missing transitions go, if the file has one.
    sink: Option<State>,
}

#[derive(Clone, Copy)]
struct DraftEdge {
    source: State,
    /// `None` in an ε-transition.
    input: Option<Symbol>,
    target: State,
    output: Symbol,
}

impl Draft {
    /// Symbols that `inputs` lacks are added as they come.
    pub(crate) fn new(kind: Kind, inputs: Alphabet) -> Self {
        Self {
            kind,
            inputs,
            outputs: if kind == Kind::Dfa {
                Alphabet::binary()
            } else {
                Alphabet::default()
            },
            names: Vec::new(),
            numbers: FxHashMap::default(),
            state_outputs: Vec::new(),
            edges: Vec::new(),
            sink: None,
        }
    }

    /// The output called `name`. One that is blank is an empty reply.
    fn output(&mut self, name: &str) -> Result<Symbol> {
        let is_blank = name.trim().is_empty();
        self.outputs
            .intern(if is_blank { EMPTY_OUTPUT } else { name })
    }

    /// Declares a state. Its output is `1` or `0` in a DFA, and ignored in a Mealy machine.
    pub(crate) fn add_state(&mut self, name: &str, output: Option<&str>) -> Result<State> {
        let state = self.names.len() as State;
        let is_new = self.numbers.insert(name.to_owned(), state).is_none();
        ensure!(is_new, "the state {name:?} is declared twice");
        self.names.push(name.to_owned());
        if self.kind != Kind::Mealy {
            let output = output.ok_or_else(|| error!("the state {name:?} has no output"))?;
            let output = self.output(output)?;
            self.state_outputs.push(output);
        }
        Ok(state)
    }

    pub(crate) fn find(&self, name: &str) -> Option<State> {
        self.numbers.get(name).copied()
    }

    pub(crate) fn state(&self, name: &str) -> Result<State> {
        self.find(name)
            .ok_or_else(|| error!("there is no state {name:?}"))
    }

    /// Adds a transition. Its output is ignored except in a Mealy machine.
    pub(crate) fn add_edge(
        &mut self,
        source: State,
        input: &str,
        target: State,
        output: Option<&str>,
    ) -> Result<()> {
        let output = match (self.kind, output) {
            (Kind::Mealy, Some(output)) => self.output(output)?,
            (Kind::Mealy, None) => {
                let name = &self.names[source as usize];
                return Err(error!(
                    "the transition from {name:?} on {input:?} has no output"
                ));
            }
            _ => 0,
        };
        let input = Some(self.inputs.intern(input)?);
        self.edges.push(DraftEdge {
            source,
            input,
            target,
            output,
        });
        Ok(())
    }

    /// Leads missing transitions to `state`, in place of an added sink.
    pub(crate) fn set_sink(&mut self, state: State) {
        self.sink = Some(state);
    }

    /// Gives each state that has a transition on `other` a copy of it for each input that it lacks.
    /// Returns whether any was added.
    pub(crate) fn spread(&mut self, other: &str) -> Result<bool> {
        check_size(self.names.len(), self.inputs.len())?;
        let other = self.inputs.symbol(other);
        let listed = FxHashSet::from_iter(self.edges.iter().map(|edge| (edge.source, edge.input)));
        let mut copies = Vec::new();
        for edge in (self.edges.iter()).filter(|edge| other.is_some() && edge.input == other) {
            let inputs = self.inputs.symbols().map(Some);
            let lacked = inputs.filter(|&input| !listed.contains(&(edge.source, input)));
            copies.extend(lacked.map(|input| DraftEdge { input, ..*edge }));
        }
        self.edges.extend_from_slice(&copies);
        Ok(!copies.is_empty())
    }

    /// Adds an ε-transition.
    pub(crate) fn add_empty_edge(&mut self, source: State, target: State) -> Result<()> {
        ensure!(
            self.kind == Kind::Dfa,
            "not a {}: a transition from {:?} reads nothing",
            self.kind,
            self.names[source as usize]
        );
        self.edges.push(DraftEdge {
            source,
            input: None,
            target,
            output: 0,
        });
        Ok(())
    }

    fn determinised(self, starts: &[State]) -> Result<ParsedMachine> {
        let mut moves = vec![Vec::new(); self.names.len()];
        for edge in &self.edges {
            moves[edge.source as usize].push((edge.input, edge.target));
        }
        for row in &mut moves {
            row.sort_unstable();
        }
        let nfa = Nfa {
            inputs: self.inputs,
            labels: self.state_outputs,
            moves,
        };
        Ok(ParsedMachine {
            states: self.names.len(),
            is_nondeterministic: true,
            ..nfa.determinised(starts)?.into()
        })
    }

    /// Leads every missing transition to the sink, which is added unless the file has named one.
    fn add_sink(&mut self, next: &mut Vec<State>, edge_outputs: &mut Vec<Symbol>) -> Result<()> {
        let mut name = "sink".to_owned();
        while self.numbers.contains_key(&name) {
            name.push('_');
        }
        let output = self.kind.sink_output();
        let sink = match self.sink {
            Some(sink) => sink,
            None => self.add_state(&name, Some(output))?,
        };
        let output = self.outputs.intern(output)?;
        for (table, filler) in [(next, sink), (edge_outputs, output)] {
            if !table.is_empty() {
                let cells = self.names.len() * self.inputs.len();
                table.reserve_exact(cells - table.len());
                table.resize(cells, MISSING);
            }
            for cell in table.iter_mut().filter(|cell| **cell == MISSING) {
                *cell = filler;
            }
        }
        Ok(())
    }

    /// Missing transitions go to a sink, and a nondeterministic acceptor is determinised.
    pub(crate) fn finish(mut self, starts: &[State]) -> Result<ParsedMachine> {
        let states = self.names.len();
        let width = self.inputs.len();
        check_size(states, width)?;
        let start = *starts
            .first()
            .ok_or_else(|| error!("no start state is marked"))?;
        if starts.iter().any(|&other| other != start) {
            ensure!(
                self.kind == Kind::Dfa,
                "more than one start state is marked"
            );
            return self.determinised(starts);
        }
        let mut next = vec![MISSING; states * width];
        let is_mealy = self.kind == Kind::Mealy;
        let mut edge_outputs = vec![MISSING; if is_mealy { next.len() } else { 0 }];
        for edge in &self.edges {
            let Some(input) = edge.input else {
                return self.determinised(starts);
            };
            let cell = edge.source as usize * width + input as usize;
            if next[cell] != MISSING
                && (next[cell] != edge.target || (is_mealy && edge_outputs[cell] != edge.output))
            {
                ensure!(
                    self.kind == Kind::Dfa,
                    "not a {}: it is nondeterministic, since the state {:?} has two different \
                     transitions on {:?}",
                    self.kind,
                    self.names[edge.source as usize],
                    self.inputs.name(input)
                );
                return self.determinised(starts);
            }
            next[cell] = edge.target;
            if is_mealy {
                edge_outputs[cell] = edge.output;
            }
        }
        let is_partial = next.contains(&MISSING);
        if is_partial {
            self.add_sink(&mut next, &mut edge_outputs)?;
        }
        let emit = if is_mealy {
            edge_outputs
        } else {
            self.state_outputs
        };
        let mut machine = Machine::from_table(self.kind, self.inputs, self.outputs, next, emit);
        machine.start = start;
        machine.states = self.names.len();
        let has_own_names = (0..)
            .zip(&self.names)
            .any(|(state, name)| machine.state_name(state) != *name);
        if has_own_names {
            machine.names = self.names;
        }
        Ok(ParsedMachine {
            states,
            is_partial,
            ..machine.into()
        })
    }
}
