//! Recasting a machine to match another: its symbols, or its kind.

use super::draft::check_size;
use super::{Kind, Machine, NO_OUTPUT, State};
use crate::error::Result;
use crate::word::Alphabet;

impl Machine {
    /// Renumbers the inputs as in `inputs`, which must hold the same names.
    pub(crate) fn reordered(&self, inputs: &Alphabet) -> Result<Self> {
        let columns = inputs.matched_with(&self.inputs)?;
        let reorder = |table: &[u32]| {
            let rows = table.chunks(columns.len().max(1));
            rows.flat_map(|row| columns.iter().map(|&column| row[column as usize]))
                .collect()
        };
        let emit = if self.kind == Kind::Mealy {
            reorder(&self.emit)
        } else {
            self.emit.clone()
        };
        Ok(Self {
            inputs: inputs.clone(),
            next: reorder(&self.next),
            emit,
            ..self.clone()
        })
    }

    /// Extends a Mealy machine to `inputs`, which must hold all its symbols. New symbols loop with
    /// no output.
    pub(crate) fn widened(&self, inputs: &Alphabet) -> Result<Self> {
        let is_subset = self
            .inputs
            .names()
            .iter()
            .all(|name| inputs.symbol(name).is_some());
        if self.kind != Kind::Mealy || !is_subset || inputs.len() == self.inputs.len() {
            return self.reordered(inputs);
        }
        let mut outputs = self.outputs.clone();
        let no_output = outputs.intern(NO_OUTPUT)?;
        let cell = |state, name: &String| match self.inputs.symbol(name) {
            Some(input) => (self.next(state, input), self.step_output(state, input)),
            None => (state, no_output),
        };
        let cells = self
            .states()
            .flat_map(|state| inputs.names().iter().map(move |name| cell(state, name)));
        let (next, emit) = cells.unzip();
        Ok(Self {
            inputs: inputs.clone(),
            outputs,
            next,
            emit,
            ..self.clone()
        })
    }

    /// Extends the machine to `inputs`, which must hold all its symbols. New symbols lead to a
    /// sink.
    pub(crate) fn extended(&self, inputs: &Alphabet) -> Result<Self> {
        if inputs.len() == self.inputs.len() {
            return self.reordered(inputs);
        }
        check_size(self.states + 1, inputs.len())?;
        let sink = self.states as State;
        let mut outputs = self.outputs.clone();
        let sink_output = outputs.intern(self.kind.sink_output())?;
        let columns: Vec<_> = inputs
            .names()
            .iter()
            .map(|name| self.inputs.symbol(name))
            .collect();
        let cell = |state, column: Option<_>| match column.filter(|_| state < sink) {
            Some(input) => (self.next(state, input), self.step_output(state, input)),
            None => (sink, sink_output),
        };
        let (next, emit) = (0..=sink)
            .flat_map(|state| columns.iter().map(move |&column| cell(state, column)))
            .unzip();
        let emit = if self.kind == Kind::Mealy {
            emit
        } else {
            [&self.emit[..], &[sink_output]].concat()
        };
        let names = self
            .states()
            .map(|state| self.state_name(state).into_owned())
            .chain(["sink".to_owned()])
            .collect();
        Ok(Self {
            start: self.start,
            names,
            ..Self::from_table(self.kind, inputs.clone(), outputs, next, emit)
        })
    }

    /// The minimal machine; a DFA if this is a Moore machine that says only 0 and 1.
    pub(crate) fn simplest(&self) -> Self {
        if self.kind == Kind::Moore
            && let Ok(mut machine) = self.with_outputs(&Alphabet::binary())
            && machine.outputs.len() == 2
        {
            machine.kind = Kind::Dfa;
            return machine.minimised();
        }
        self.minimised()
    }

    /// The Mealy machine with the same output after each symbol. The empty word's is lost.
    pub(crate) fn as_mealy(&self) -> Self {
        let outputs = self
            .transitions()
            .map(|(state, input, _)| self.step_output(state, input));
        Self {
            kind: Kind::Mealy,
            emit: outputs.collect(),
            ..self.clone()
        }
    }

    /// Renumbers the outputs as in `first`, with any others after those.
    pub(crate) fn with_outputs(&self, first: &Alphabet) -> Result<Self> {
        let mut outputs = first.clone();
        let numbers = self
            .outputs
            .names()
            .iter()
            .map(|name| outputs.intern(name))
            .collect::<Result<Vec<_>>>()?;
        let emit = self
            .emit
            .iter()
            .map(|&output| numbers[output as usize])
            .collect();
        Ok(Self {
            outside: self.outside.map(|outside| numbers[outside as usize]),
            outputs,
            emit,
            ..self.clone()
        })
    }
}
