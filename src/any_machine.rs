//! A machine of any kind: finite, probabilistic, a transducer or a pushdown automaton.

use std::sync::Arc;

use crate::error::Result;
use crate::machine::Machine;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::pushdown::Pushdown;
use crate::transducer::Transducer;
use crate::word::Alphabet;
use crate::wording::counted;

/// Whatever kind of machine a job has learned or read. A clone shares the machine, and any job
/// takes one as its input.
///
/// ```
/// use nerode::{AnyMachine, Pairs, job};
///
/// let pairs = Pairs::new((7..900).step_by(31).map(|n| (n.to_string(), (3 * n).to_string())))?;
/// let learned = job::learn(pairs, &Default::default(), &())?.learned;
/// assert!(matches!(learned, AnyMachine::Transducer(_)));
/// let answers = job::apply(learned, &["1234"], &Default::default(), &())?;
/// assert_eq!(answers[0].output.as_deref(), Some("3 7 0 2"));
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub enum AnyMachine {
    /// A DFA, a Moore machine or a Mealy machine.
    Finite(Arc<Machine>),
    /// A model of a log's sessions.
    Probabilistic(Arc<ProbabilisticAutomaton>),
    /// A function from strings to strings.
    Transducer(Arc<Transducer>),
    /// An acceptor with a stack.
    Pushdown(Arc<Pushdown>),
}

/// Which variant of [`AnyMachine`] is meant, where there is no machine yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MachineClass {
    Finite,
    Probabilistic,
    Transducer,
    Pushdown,
}

impl MachineClass {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Finite => "finite machine",
            Self::Probabilistic => "probabilistic automaton",
            Self::Transducer => "transducer",
            Self::Pushdown => "pushdown automaton",
        }
    }
}

impl AnyMachine {
    pub(crate) fn class(&self) -> MachineClass {
        match self {
            Self::Finite(_) => MachineClass::Finite,
            Self::Probabilistic(_) => MachineClass::Probabilistic,
            Self::Transducer(_) => MachineClass::Transducer,
            Self::Pushdown(_) => MachineClass::Pushdown,
        }
    }

    /// What a result's JSON calls it: `dfa`, `moore`, `mealy`, `probabilistic`, `transducer` or
    /// `pushdown`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Finite(machine) => machine.kind().name(),
            Self::Probabilistic(_) => "probabilistic",
            Self::Transducer(_) => "transducer",
            Self::Pushdown(_) => "pushdown",
        }
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        match self {
            Self::Finite(machine) => machine.state_count(),
            Self::Probabilistic(automaton) => automaton.state_count(),
            Self::Transducer(transducer) => transducer.state_count(),
            Self::Pushdown(pushdown) => pushdown.state_count(),
        }
    }

    /// The symbols that it reads.
    pub fn alphabet(&self) -> &Alphabet {
        match self {
            Self::Finite(machine) => machine.alphabet(),
            Self::Probabilistic(automaton) => automaton.alphabet(),
            Self::Transducer(transducer) => transducer.alphabet(),
            Self::Pushdown(pushdown) => pushdown.alphabet(),
        }
    }

    /// Its kind and its size, as in "DFA, 4 states".
    pub(crate) fn summary(&self) -> String {
        let (noun, states) = (self.class().noun(), counted(self.state_count(), "state"));
        match self {
            Self::Finite(machine) => format!("{}, {states}", machine.kind()),
            Self::Pushdown(pushdown) => {
                let symbols = counted(pushdown.stack_symbol_count(), "stack symbol");
                format!("{noun}, {states}, {symbols}")
            }
            Self::Probabilistic(_) | Self::Transducer(_) => format!("{noun}, {states}"),
        }
    }

    /// The finite machine that comes nearest. That is the DFA of the sessions that a probabilistic
    /// automaton can draw, of all a transducer's inputs, or of a pushdown automaton's shallow runs.
    pub(crate) fn nearest_finite(&self) -> Result<Machine> {
        Ok(match self {
            Self::Finite(machine) => Machine::clone(machine),
            Self::Probabilistic(automaton) => automaton.support()?,
            Self::Transducer(transducer) => Machine::universal(transducer.alphabet()),
            Self::Pushdown(pushdown) => pushdown.shallow_dfa(),
        })
    }

    pub(crate) fn probabilistic(&self) -> Option<&ProbabilisticAutomaton> {
        match self {
            Self::Probabilistic(automaton) => Some(automaton),
            _ => None,
        }
    }
}

impl From<Machine> for AnyMachine {
    fn from(machine: Machine) -> Self {
        Self::Finite(machine.into())
    }
}

impl From<ProbabilisticAutomaton> for AnyMachine {
    fn from(automaton: ProbabilisticAutomaton) -> Self {
        Self::Probabilistic(automaton.into())
    }
}

impl From<Transducer> for AnyMachine {
    fn from(transducer: Transducer) -> Self {
        Self::Transducer(transducer.into())
    }
}

impl From<Pushdown> for AnyMachine {
    fn from(pushdown: Pushdown) -> Self {
        Self::Pushdown(pushdown.into())
    }
}
