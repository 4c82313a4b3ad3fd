//! Missing transitions, which a complete table holds as those with the output [`NO_OUTPUT`].

use super::{EMPTY_OUTPUT, Machine, NO_OUTPUT, State};
use crate::word::Alphabet;

impl Machine {
    /// Whether `state` is never left, and rejects or has no output.
    pub(crate) fn is_sink(&self, state: State) -> bool {
        let is_void = |&output: &_| self.outputs.name(output) == self.kind.sink_output();
        let mut inputs = self.inputs.symbols();
        inputs.all(|input| self.next(state, input) == state)
            && self.emissions(state).iter().all(is_void)
    }

    /// Replaces each missing output by an empty reply. A program answers every input, so an empty
    /// reply is the nearest that it can come to a missing transition.
    pub(crate) fn silent_where_missing(self) -> Self {
        if self.outputs.symbol(NO_OUTPUT).is_none() {
            return self;
        }
        let mut outputs = Alphabet::default();
        let numbers = Vec::from_iter(self.outputs.names().iter().map(|name| {
            let name = if name == NO_OUTPUT {
                EMPTY_OUTPUT
            } else {
                name
            };
            outputs.intern(name).expect("a valid symbol")
        }));
        let renumbered = |output| numbers[output as usize];
        Self {
            emit: self.emit.iter().copied().map(renumbered).collect(),
            outside: self.outside.map(renumbered),
            outputs,
            ..self
        }
    }
}
