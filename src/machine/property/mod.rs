//! Properties of a machine's runs, and the search for a shortest run that breaks one.
//!
//! A step is an input and the output after it. A DFA's runs are the words that it accepts; any other
//! machine's are all words. Where one takes a missing transition, no property is known to hold.

mod letters;
mod open_outputs;
mod parser;
mod runs;
mod syntax;
#[cfg(test)]
mod tests;

use letters::Letters;
use runs::from_start;
pub(crate) use runs::{Finding, Runs};
use syntax::{Half, Pattern, Test};

use super::regex::MOST_STATES;
use super::{Kind, Machine};
use crate::error::{Error, ErrorKind, Result, ensure, error};
use crate::monitor::Progress;

/// What a regular expression says of the runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantifier {
    /// No run holds a match.
    Never,
    /// Every run is a match or, unless it is a DFA's, the beginning of one.
    Always,
}

/// What a property makes of the output that a Moore machine has before any input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstOutput {
    Ignored,
    /// It is the first step of every run, since the property names only outputs.
    Step,
    /// A forbidden match may begin with it.
    MayBeginMatch,
}

/// A regular expression over the steps of one machine.
pub(crate) struct Property<'a> {
    runs: &'a Runs,
    first_output: FirstOutput,
    letters: Letters,
    automaton: Machine,
    /// For each of the automaton's states, whether a run that ends there breaks the property.
    is_broken: Vec<bool>,
    /// Warnings that the property may hold without meaning what its author did.
    pub(crate) doubts: Vec<Error>,
}

impl<'a> Property<'a> {
    /// A property that could not fail is refused, and so is a name that stands for no symbol, unless
    /// that is allowed.
    pub(crate) fn new(
        runs: &'a Runs,
        text: &str,
        quantifier: Quantifier,
        allows_unknown: bool,
    ) -> Result<Self> {
        ensure!(!text.trim().is_empty(), "it is empty");
        let machine = &runs.machine;
        let parsed = parser::parse(text, [&machine.inputs, &machine.outputs])?;
        if let Some(error) = parsed.unknown.first().filter(|_| !allows_unknown) {
            return Err(error.clone());
        }
        let names = |half| parsed.names.iter().any(|(named, _)| *named == half);
        let first_output = match quantifier {
            _ if machine.kind != Kind::Moore || !names(Half::Output) => FirstOutput::Ignored,
            _ if !names(Half::Input) => FirstOutput::Step,
            Quantifier::Never => FirstOutput::MayBeginMatch,
            Quantifier::Always => FirstOutput::Ignored,
        };
        let has_starts = first_output == FirstOutput::MayBeginMatch;
        let letters = Letters::new(machine, &parsed.names, has_starts)?;
        let is_lone_step = parsed.pattern.as_test().is_some();
        // Only a DFA's run may have to go on after the match: any other's prefixes are runs too.
        let is_dfa = machine.kind == Kind::Dfa;
        let pattern = match quantifier {
            Quantifier::Never => {
                let parts = [Pattern::anything(), parsed.pattern].into_iter();
                Pattern::Sequence(parts.chain(is_dfa.then(Pattern::anything)).collect())
            }
            Quantifier::Always => parsed.pattern,
        };
        let automaton = Machine::from_hir(&letters.translated(&pattern), letters.alphabet.clone());
        let automaton = automaton.ok_or_else(|| {
            error!("its DFA passes the limit of {MOST_STATES} states").of_kind(ErrorKind::Limit)
        })?;
        let matches = automaton.emit.iter().map(|&label| label == 1);
        let is_broken: Vec<bool> = match quantifier {
            Quantifier::Never => matches.collect(),
            Quantifier::Always if is_dfa => matches.map(|matches| !matches).collect(),
            Quantifier::Always => automaton.live_states().iter().map(|live| !live).collect(),
        };
        let mut doubts = parsed.unknown;
        if doubts.is_empty() {
            check_can_fail(&is_broken, quantifier, machine.kind)?;
            if quantifier == Quantifier::Never && !is_lone_step {
                doubts = absent_steps(machine, &parsed.pairs);
            }
        }
        Ok(Self {
            runs,
            first_output,
            letters,
            automaton,
            is_broken,
            doubts,
        })
    }

    /// Whether it holds of every run.
    pub(crate) fn decide(&self, progress: &Progress) -> Result<Finding> {
        let Self {
            runs,
            automaton,
            letters,
            ..
        } = self;
        let follow = |state, step| automaton.next(state, letters.of(step));
        let is_broken = |state| self.is_broken[state as usize];
        let search = |start| runs.search(start, follow, is_broken, progress);
        let with_first_output = || {
            let follow = |output| automaton.next(automaton.start, letters.of_start(output));
            from_start(runs.after(runs.machine.label(&[]), follow), search)
        };
        match self.first_output {
            FirstOutput::Ignored => search(automaton.start),
            FirstOutput::Step => with_first_output(),
            FirstOutput::MayBeginMatch => Ok(search(automaton.start)?.and(with_first_output()?)),
        }
    }
}

fn check_can_fail(is_broken: &[bool], quantifier: Quantifier, kind: Kind) -> Result<()> {
    if is_broken.contains(&true) {
        return Ok(());
    }
    let help = match (quantifier, kind) {
        (Quantifier::Never, _) => "no sequence of steps matches it",
        (Quantifier::Always, Kind::Dfa) => "every word matches it",
        (Quantifier::Always, _) => {
            "every sequence of steps begins a match; to forbid something, use --never"
        }
    };
    Err(error!("it would hold of any machine with these symbols").with_help(help))
}

/// A warning for each of these steps that no transition is.
fn absent_steps(machine: &Machine, steps: &[(String, Test)]) -> Vec<Error> {
    let is_taken = |test: &Test| machine.table().any(|t| test.passes([t.input, t.output]));
    let absent = steps.iter().filter(|(_, test)| !is_taken(test));
    let warning = |(text, _): &(String, Test)| error!("no transition of the machine is {text}");
    absent.map(warning).collect()
}

/// Checks `text` of a small machine with awkward symbols. Nothing may panic.
#[cfg(feature = "train")]
#[cfg(any(test, feature = "fuzz"))]
pub(crate) fn fuzz_property(text: &str) -> Result<()> {
    let names = || crate::word::Alphabet::new(["a", "a b", "+é(1)", "*"]);
    let emit = vec![0, 1, 2, 3, 3, 1, 0, 0];
    let next = vec![0, 1, 1, 0, 1, 0, 1, 1];
    let machine = Machine::from_table(Kind::Mealy, names()?, names()?, next, emit);
    let runs = Runs::new(machine, false);
    for quantifier in [Quantifier::Never, Quantifier::Always] {
        Property::new(&runs, text, quantifier, true)?.decide(&Progress::silent())?;
    }
    Ok(())
}
