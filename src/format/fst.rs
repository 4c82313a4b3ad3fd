//! The meaning of arcs and final states as OpenFst lists or draws them: weights, labels and kind.

use rustc_hash::{FxHashMap, FxHashSet};

use super::epsilon;
use super::symbol_table::{SymbolTable, symbol};
use crate::error::{Result, ensure};
use crate::machine::{Draft, EMPTY_OUTPUT, Kind, ParsedMachine};
use crate::word::Alphabet;

/// A transition, as OpenFst calls it.
pub(super) struct Arc<'a> {
    pub(super) line: Option<usize>,
    pub(super) from: &'a str,
    pub(super) to: &'a str,
    pub(super) input: &'a str,
    pub(super) output: Option<&'a str>,
    pub(super) weight: f64,
}

/// A weighted transducer or acceptor. A weight is a cost: 0 is free, and infinity forbids.
#[derive(Default)]
pub(super) struct Fst<'a> {
    /// The start comes first. A state may be listed again.
    pub(super) states: Vec<&'a str>,
    pub(super) final_weights: FxHashMap<&'a str, f64>,
    pub(super) arcs: Vec<Arc<'a>>,
    pub(super) notes: Vec<String>,
}

/// The symbol tables of the inputs and of the outputs, if there are any.
pub(super) type SymbolTables = Option<[SymbolTable; 2]>;

impl<'a> Fst<'a> {
    fn is_final(&self, state: &str) -> bool {
        self.final_weights
            .get(state)
            .is_some_and(|weight| *weight != f64::INFINITY)
    }

    /// Whether some states are final and others not, which suggests an acceptor: in a Mealy machine
    /// that would mean nothing.
    pub(super) fn has_mixed_finality(&self) -> bool {
        let is_final = |state: &&str| self.is_final(state);
        self.states.iter().any(is_final) && !self.states.iter().all(is_final)
    }

    /// The DFA or Mealy machine that this stands for. `kind` is what the user has said, if
    /// anything.
    pub(super) fn read(
        mut self,
        kind: Option<Kind>,
        tables: &'a SymbolTables,
    ) -> Result<ParsedMachine> {
        ensure!(
            kind != Some(Kind::Moore),
            "OpenFst's machines have no outputs on states, so this is no Moore machine"
        );
        ensure!(!self.states.is_empty(), "the file has no state");
        self.arcs.retain(|arc| arc.weight != f64::INFINITY);
        let mut weights = self
            .arcs
            .iter()
            .map(|arc| &arc.weight)
            .chain(self.final_weights.values());
        let is_weighted = weights.any(|weight| *weight != 0.0 && weight.is_finite());
        if is_weighted {
            self.notes.push("weights are ignored".into());
        }
        if let Some([inputs, outputs]) = tables {
            inputs.resolve(
                self.arcs
                    .iter_mut()
                    .map(|arc| (arc.line, &mut arc.input))
                    .collect(),
            )?;
            let labels = self
                .arcs
                .iter_mut()
                .filter_map(|arc| Some((arc.line, arc.output.as_mut()?)));
            outputs.resolve(labels.collect())?;
        }
        let epsilons = if tables.is_some() {
            FxHashSet::default()
        } else {
            self.guess_epsilons()
        };

        let changes_symbols = self
            .arcs
            .iter()
            .any(|arc| arc.output.is_some_and(|output| output != arc.input));
        let apparent = kind.unwrap_or(if changes_symbols {
            Kind::Mealy
        } else {
            Kind::Dfa
        });
        let mut reading = self.build(apparent, &epsilons)?;
        let accepts_all = self.states.iter().all(|state| self.is_final(state))
            && !reading.is_partial
            && !reading.is_nondeterministic
            && !reading.machine.alphabet().is_empty()
            && (tables.iter()).all(|[it, _]| it.symbol_count() == reading.machine.alphabet().len());
        if kind.is_none()
            && !changes_symbols
            && accepts_all
            && self.arcs.iter().all(|arc| arc.output.is_some())
        {
            reading = self.build(Kind::Mealy, &epsilons)?;
            self.notes.push(
                "read as a Mealy machine that copies its input; with --kind dfa it accepts every \
                 word"
                    .into(),
            );
        }
        if kind.is_none() && changes_symbols && self.has_mixed_finality() {
            self.notes.push(
                "read as a Mealy machine, in which no state is final; with --kind dfa it accepts \
                 or rejects its inputs"
                    .into(),
            );
        }
        reading.notes.append(&mut self.notes);
        reading.weights = is_weighted.then(|| self.listing());
        Ok(reading)
    }

    /// The start, the arcs and the final states, with their weights, in a fixed order.
    fn listing(&self) -> Vec<String> {
        let arcs = self.arcs.iter().map(|arc| {
            let labels = [arc.input, arc.output.unwrap_or(arc.input)];
            format!("{} {} {labels:?} {}", arc.from, arc.to, arc.weight)
        });
        let finals = self.final_weights.iter();
        let finals = finals.map(|(state, weight)| format!("{state} {weight}"));
        let mut lines = Vec::from_iter(arcs.chain(finals).chain([self.states[0].to_owned()]));
        lines.sort_unstable();
        lines
    }

    /// The labels, besides the reserved ones, that stand for ε in a file with no symbol table.
    fn guess_epsilons(&mut self) -> FxHashSet<&'a str> {
        let mut sources: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for arc in &self.arcs {
            sources.entry(arc.input).or_default().push(arc.from);
        }
        let states = self.states.iter().collect::<FxHashSet<_>>().len();
        // In a complete table, as nerode writes, every label is a symbol.
        let is_everywhere = |sources: &Vec<&str>| {
            sources.len() == states && sources.iter().collect::<FxHashSet<_>>().len() == states
        };
        if sources.values().all(is_everywhere) {
            return FxHashSet::default();
        }
        let names = || sources.keys().copied();
        let are_letters = epsilon::is_among_letters(names());
        let mut epsilons: FxHashSet<&str> = names()
            .filter(|name| !are_letters && epsilon::is_spelling(name))
            .collect();
        if sources.contains_key("0") && names().all(|name| name.parse::<u64>().is_ok()) {
            // An alphabet that has the digit 0 and others has 1 as well.
            let is_digit = sources.contains_key("1") || sources.len() == 1;
            if !is_digit {
                epsilons.insert("0");
            }
            let note = if is_digit {
                "the label 0 is read as a symbol, though to OpenFst it reads nothing; a table \
                 given with --symbols settles it"
            } else {
                "the label 0 reads nothing, as in OpenFst; a table given with --symbols settles it"
            };
            self.notes.push(note.into());
        }
        epsilons
    }

    fn build(&self, kind: Kind, epsilons: &FxHashSet<&str>) -> Result<ParsedMachine> {
        let mut draft = Draft::new(kind, Alphabet::default());
        for &name in &self.states {
            if draft.find(name).is_none() {
                draft.add_state(name, Some(if self.is_final(name) { "1" } else { "0" }))?;
            }
        }
        for arc in &self.arcs {
            let from = draft.state(arc.from)?;
            let to = draft.state(arc.to)?;
            let added = if epsilon::is_reserved(arc.input) || epsilons.contains(arc.input) {
                draft.add_empty_edge(from, to)
            } else {
                let output = arc.output.map(|label| match label {
                    _ if epsilon::is_reserved(label) => EMPTY_OUTPUT.into(),
                    _ => symbol(label),
                });
                draft.add_edge(from, &symbol(arc.input), to, output.as_deref())
            };
            added.map_err(|error| match arc.line {
                Some(line) => error.on_line(line),
                None => error,
            })?;
        }
        draft.finish(&[0])
    }
}
