//! A machine's table, as programs read and build it.

use super::{Draft, Kind, Machine, State};
use crate::error::{Result, error};
use crate::word::{Alphabet, Symbol};

/// One cell of a machine's table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// The state that it leaves.
    pub source: State,
    /// The symbol that it reads, in [`Machine::alphabet`].
    pub input: Symbol,
    /// The state that it enters.
    pub target: State,
    /// The output, in [`Machine::outputs`]: the transition's in a Mealy machine, and otherwise its
    /// target's.
    pub output: Symbol,
}

impl Machine {
    /// Every transition, by source and then by input.
    pub fn table(&self) -> impl Iterator<Item = Transition> {
        self.transitions()
            .map(|(source, input, target)| Transition {
                source,
                input,
                target,
                output: self.step_output(source, input),
            })
    }

    /// The output of `state`. `None` if there is no such state, and in a Mealy machine, whose
    /// states have none.
    pub fn output_of(&self, state: State) -> Option<Symbol> {
        let has_output = self.kind != Kind::Mealy && self.states().contains(&state);
        has_output.then(|| self.state_output(state))
    }

    /// The output after each symbol of `word`.
    pub fn run(&self, word: &[Symbol]) -> Result<Vec<Symbol>> {
        self.inputs.check(word)?;
        Ok(self.trace(word).collect())
    }
}

/// Makes a [`Machine`] of named states and transitions.
///
/// As with a file, missing transitions go to an added sink, and a nondeterministic acceptor is
/// determinised.
///
/// ```
/// use nerode::{Kind, MachineBuilder};
///
/// let mut builder = MachineBuilder::new(Kind::Dfa, Default::default());
/// builder.state("even", Some("1"))?.state("odd", Some("0"))?;
/// builder.transition("even", "a", "odd", None)?;
/// builder.transition("odd", "a", "even", None)?;
/// let machine = builder.build("even")?;
/// assert_eq!(machine.run(&[0, 0, 0])?, [0, 1, 0]);
/// # Ok::<(), nerode::Error>(())
/// ```
pub struct MachineBuilder(Kind, Draft);

impl MachineBuilder {
    /// Input symbols that `alphabet` lacks are added as they come.
    pub fn new(kind: Kind, alphabet: Alphabet) -> Self {
        Self(kind, Draft::new(kind, alphabet))
    }

    /// Adds a state. Its output is `1` or `0` in a DFA, and `None` in a Mealy machine.
    pub fn state(&mut self, name: &str, output: Option<&str>) -> Result<&mut Self> {
        if let (Kind::Dfa, Some(other)) = (self.0, output.filter(|o| !["0", "1"].contains(o))) {
            return Err(error!("a DFA's state has the output 1 or 0, not {other:?}"));
        }
        self.1.add_state(name, output)?;
        Ok(self)
    }

    /// Adds a transition between two states that were added before. Only a Mealy machine's has an
    /// output.
    pub fn transition(
        &mut self,
        source: &str,
        input: &str,
        target: &str,
        output: Option<&str>,
    ) -> Result<&mut Self> {
        let (source, target) = (self.1.state(source)?, self.1.state(target)?);
        self.1.add_edge(source, input, target, output)?;
        Ok(self)
    }

    /// The machine that begins in the state called `start`.
    pub fn build(self, start: &str) -> Result<Machine> {
        let start = self.1.state(start)?;
        Ok(self.1.finish(&[start])?.machine)
    }
}
