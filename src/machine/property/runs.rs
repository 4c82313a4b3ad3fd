//! The search of a machine's runs, beside an automaton that watches their steps.

use std::cell::Cell;

use super::open_outputs::{covers, possible_outputs};
use crate::error::{Result, ensure, ensure_limit};
use crate::machine::{AccessWords, Kind, Machine, NO_OUTPUT, State};
use crate::monitor::Progress;
use crate::word::{Symbol, Word};

/// A bound on the pairs of states that are searched, and so on memory.
const MOST_PAIRS: usize = 10_000_000;

/// What a search of the runs found. Each word is a shortest one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Finding {
    Holds,
    /// This run breaks the property.
    Fails(Word),
    /// No known run breaks it, but the machine does not say enough of this word's last step.
    Undecided(Word),
}

impl Finding {
    /// What the two searches found together.
    pub(super) fn and(self, other: Self) -> Self {
        std::cmp::min_by_key(self, other, |finding| match finding {
            Self::Fails(word) => (0, word.len()),
            Self::Undecided(word) => (1, word.len()),
            Self::Holds => (2, 0),
        })
    }
}

/// A machine's runs, and the places where it does not say how they go on.
pub(crate) struct Runs {
    /// The machine, whose outputs are extended by all that an unspecified output may turn out to
    /// be.
    pub(crate) machine: Machine,
    /// For each output, those that it may turn out to be. `None` if it may be anything at all.
    possible: Vec<Option<Vec<Symbol>>>,
    no_output: Option<Symbol>,
    is_sink: Vec<bool>,
    /// Whether the user has said that missing transitions cannot happen.
    is_complete: bool,
}

impl Runs {
    pub(crate) fn new(mut machine: Machine, is_complete: bool) -> Self {
        Self {
            possible: possible_outputs(&machine.inputs, &mut machine.outputs),
            no_output: machine.outputs.symbol(NO_OUTPUT),
            is_sink: machine.states().map(|at| machine.is_sink(at)).collect(),
            is_complete,
            machine,
        }
    }

    /// A Moore machine's state may lack its output, and still have transitions.
    fn is_missing(&self, state: State, input: Symbol) -> bool {
        let machine = &self.machine;
        Some(machine.step_output(state, input)) == self.no_output
            && (machine.kind == Kind::Mealy || self.is_sink[machine.next(state, input) as usize])
    }

    /// The watcher's state after `output`, if it is the same whatever that turns out to be; and
    /// whether the output leaves any doubt. `follow` gives the state after a known output.
    pub(super) fn after(
        &self,
        output: Symbol,
        follow: impl Fn(Symbol) -> State,
    ) -> (Option<State>, bool) {
        let state = follow(output);
        let agrees = |other| follow(other) == state;
        let possible = &self.possible[output as usize];
        let is_settled = match possible {
            Some(possible) => possible.iter().copied().all(agrees),
            None => self.machine.outputs.symbols().all(agrees),
        };
        let is_in_doubt = !is_settled || possible.is_none();
        (is_settled.then_some(state), is_in_doubt)
    }

    /// Looks for a shortest run that leaves the watcher in a state that `is_broken`. The watcher
    /// begins in `start`, and `follow` gives its state after a step.
    pub(super) fn search(
        &self,
        start: State,
        follow: impl Fn(State, [Symbol; 2]) -> State,
        is_broken: impl Fn(State) -> bool,
        progress: &Progress,
    ) -> Result<Finding> {
        let machine = &self.machine;
        let first_doubt = Cell::new(None);
        let step = |pair @ (state, watcher), input| {
            let (watcher, is_in_doubt) = if self.is_missing(state, input) {
                (None, !self.is_complete)
            } else {
                let output = machine.step_output(state, input);
                self.after(output, |output| follow(watcher, [input, output]))
            };
            first_doubt.update(|first| first.or(is_in_doubt.then_some((pair, input))));
            Some((input, (machine.next(state, input), watcher?)))
        };
        let step = &step;
        let steps = |pair| (machine.inputs.symbols()).filter_map(move |input| step(pair, input));
        let mut count = 0;
        let (access, end) = AccessWords::search((machine.start, start), steps, |(at, watcher)| {
            count += 1;
            let ends_run = machine.kind != Kind::Dfa || machine.state_output(at) == 1;
            (ends_run && is_broken(watcher)) || count > MOST_PAIRS || progress.should_stop()
        });
        progress.check()?;
        ensure_limit!(
            count <= MOST_PAIRS,
            "the search passes the limit of {MOST_PAIRS} pairs of states"
        );
        Ok(match (end, first_doubt.get()) {
            (Some(end), _) => Finding::Fails(access.word(end)),
            (_, Some((pair, last))) => Finding::Undecided([access.word(pair), vec![last]].concat()),
            (None, None) => Finding::Holds,
        })
    }

    /// Whether every run is one of `other` too. Symbols are matched by name.
    pub(crate) fn within(&self, other: &Machine, progress: &Progress) -> Result<Finding> {
        let machine = &self.machine;
        let is_dfa = machine.kind == Kind::Dfa;
        ensure!(
            is_dfa == (other.kind == Kind::Dfa),
            "a {} cannot be within a {}",
            machine.kind,
            other.kind
        );
        let has_bits = machine.has_bits() && other.has_bits();
        let lost = other.states as State;
        let entered = |state, ours, theirs| {
            let [ours, theirs] = [machine.outputs.name(ours), other.outputs.name(theirs)];
            let agrees = is_dfa || ours == theirs || (has_bits && covers(theirs, ours));
            if agrees { state } else { lost }
        };
        let (start, is_in_doubt) = if machine.kind == Kind::Moore && other.kind == Kind::Moore {
            let follow = |ours| entered(other.start, ours, other.label(&[]));
            self.after(machine.label(&[]), follow)
        } else {
            (Some(other.start), false)
        };
        let names = machine.inputs.names().iter();
        let inputs = Vec::from_iter(names.map(|name| other.inputs.symbol(name)));
        let follow = |state, [input, output]: [Symbol; 2]| {
            let input = inputs[input as usize].filter(|_| state != lost);
            input.map_or(lost, |input| {
                let theirs = other.step_output(state, input);
                entered(other.next(state, input), output, theirs)
            })
        };
        let is_outside = |state| state == lost || (is_dfa && other.state_output(state) == 0);
        let search = |start| self.search(start, follow, is_outside, progress);
        from_start((start, is_in_doubt), search)
    }
}

/// The result of `search` from what [`Runs::after`] made of a Moore machine's first output.
pub(super) fn from_start(
    (start, is_in_doubt): (Option<State>, bool),
    search: impl FnOnce(State) -> Result<Finding>,
) -> Result<Finding> {
    let found = start.map_or(Ok(Finding::Holds), search)?;
    Ok(match is_in_doubt {
        true => found.and(Finding::Undecided(Word::new())),
        false => found,
    })
}
