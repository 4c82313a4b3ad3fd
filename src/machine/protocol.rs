//! Mealy machines under a protocol: a DFA that accepts the input sequences that matter, and every
//! prefix of them.

use super::{BreadthFirst, Kind, Machine, NO_OUTPUT, OUTSIDE, State};
use crate::error::{Result, ensure};
use crate::word::{Alphabet, Symbol};

impl Machine {
    /// The machine that agrees with this one inside `protocol`, and says [`OUTSIDE`] beyond it.
    ///
    /// Certificates refer to its states, so their numbering is fixed: breadth-first, in the order
    /// of this machine's alphabet.
    pub(crate) fn within(&self, protocol: &Machine) -> Result<Self> {
        ensure!(
            self.kind == Kind::Mealy,
            "this is a {}, and a controller is a Mealy machine",
            self.kind
        );
        ensure!(self.outside.is_none(), "the output {OUTSIDE} is reserved");
        let mut outputs = self.outputs.clone();
        let outside = outputs.intern(OUTSIDE)?;
        let (next, claims) = self.beside(protocol)?;
        let emit = claims.into_iter().map(|it| it.unwrap_or(outside)).collect();
        let inputs = self.inputs.clone();
        Ok(Self::from_table(Kind::Mealy, inputs, outputs, next, emit))
    }

    /// The minimal machine that has no output beyond `protocol` or where this one says [`OUTSIDE`],
    /// nor at any time after.
    pub(crate) fn idle_outside(&self, protocol: &Machine) -> Result<Self> {
        let mut outputs = Alphabet::new([NO_OUTPUT])?;
        let (next, claims) = self.beside(protocol)?;
        let name = |claim: Option<Symbol>| claim.map_or(NO_OUTPUT, |it| self.outputs.name(it));
        let emit = claims.into_iter().map(|claim| outputs.intern(name(claim)));
        let emit = emit.collect::<Result<_>>()?;
        Ok(Self::from_table(Kind::Mealy, self.inputs.clone(), outputs, next, emit).minimised())
    }

    /// The targets and the outputs of this machine's product with `protocol`. Whatever leaves the
    /// protocol, or has no claim, goes to one more state that has no outputs.
    fn beside(&self, protocol: &Machine) -> Result<(Vec<State>, Vec<Option<Symbol>>)> {
        let protocol = protocol.reordered(&self.inputs)?;
        let mut search = BreadthFirst::new(Some((self.start, protocol.start)));
        let (mut next, mut claims) = (Vec::new(), Vec::new());
        while let Some(pair) = search.pop() {
            for input in self.inputs.symbols() {
                let allowed = pair.filter(|&(_, stage)| protocol.step_output(stage, input) == 1);
                let claim = allowed.and_then(|(state, _)| self.claim(state, input));
                let target = (claim.and(allowed))
                    .map(|(state, stage)| (self.next(state, input), protocol.next(stage, input)));
                claims.push(claim);
                next.push(search.number(target));
            }
        }
        Ok((next, claims))
    }

    /// Whether this protocol allows all that `other` does.
    pub(crate) fn covers(&self, other: &Machine) -> Result<bool> {
        let other = other.reordered(&self.inputs)?;
        let mut search = BreadthFirst::new((self.start, other.start));
        while let Some((ours, theirs)) = search.pop() {
            for input in self.inputs.symbols() {
                if other.step_output(theirs, input) != 1 {
                    continue;
                }
                if self.step_output(ours, input) == 0 {
                    return Ok(false);
                }
                search.number((self.next(ours, input), other.next(theirs, input)));
            }
        }
        Ok(true)
    }

    /// The output after each prefix of `word`, the empty one first, where there is one.
    pub(crate) fn claims(&self, word: &[Symbol]) -> impl Iterator<Item = Option<Symbol>> {
        let steps = self.path(word).zip(word);
        let claims = steps.map(|(state, &input)| self.claim(state, input));
        std::iter::once(self.output_after(self.start, &[])).chain(claims)
    }

    /// The output on a transition, unless it leaves the protocol.
    pub(crate) fn claim(&self, state: State, input: Symbol) -> Option<Symbol> {
        Some(self.step_output(state, input)).filter(|&output| Some(output) != self.outside)
    }

    /// The inputs that keep within the protocol.
    pub(crate) fn allowed(&self, state: State) -> impl Iterator<Item = Symbol> {
        self.inputs
            .symbols()
            .filter(move |&input| self.claim(state, input).is_some())
    }
}
