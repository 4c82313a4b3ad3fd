//! Markov chains, in which an event belongs to a state and not to a transition. Other tools take
//! these.

use rustc_hash::FxHashSet;

use super::automaton::{Branch, ProbabilisticAutomaton, Row};
use crate::error::{ErrorKind, Result, ensure, error};
use crate::machine::{BreadthFirst, State};
use crate::sample::alphabetical;
use crate::word::Alphabet;

/// A chain may have as many transitions as its automaton has, times the events.
const MOST_TRANSITIONS: usize = 2_000_000;

/// What it means for a session to be in a state of a chain.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Meaning {
    Start,
    Event(String),
    End,
}

pub(crate) struct MarkovChain {
    pub(crate) start: State,
    pub(crate) meanings: Vec<Meaning>,
    /// For each state, those that may follow it, with their probabilities.
    pub(crate) successors: Vec<Vec<(State, f64)>>,
}

impl MarkovChain {
    /// An automaton's Markov chain. Fails if that would be too large.
    pub(crate) fn checked(automaton: &ProbabilisticAutomaton) -> Result<Self> {
        let places = automaton.transitions().map(|(_, event, to, _)| (event, to));
        let leaving = |(_, state): (_, State)| automaton.rows[state as usize].branches.len();
        let count: usize = FxHashSet::from_iter(places).into_iter().map(leaving).sum();
        if count <= MOST_TRANSITIONS {
            return Ok(Self::of(automaton));
        }
        let error = error!(
            "a Markov chain has a state for each event, so this one would have {count} \
             transitions, and the limit is {MOST_TRANSITIONS}"
        );
        Err(error
            .of_kind(ErrorKind::Limit)
            .with_help("write the automaton as .json"))
    }

    /// It has a state for each event and state that the event leads to.
    pub(crate) fn of(automaton: &ProbabilisticAutomaton) -> Self {
        let mut chain = Self {
            start: 0,
            meanings: Vec::new(),
            successors: Vec::new(),
        };
        // `None` is the end.
        let mut search = BreadthFirst::new(Some((None, 0)));
        while let Some(place) = search.pop() {
            let Some((event, state)) = place else {
                chain.meanings.push(Meaning::End);
                chain.successors.push(vec![(search.number(None), 1.0)]);
                continue;
            };
            let name = |event| Meaning::Event(automaton.events.name(event).to_owned());
            chain.meanings.push(event.map_or(Meaning::Start, name));
            let row: &Row = &automaton.rows[state as usize];
            let branches = row.branches.iter();
            let next = branches.map(|branch| {
                (
                    Some((Some(branch.event), branch.target)),
                    branch.probability,
                )
            });
            let next = next.chain((row.end > 0.0).then_some((None, row.end)));
            let next = next.map(|(place, probability)| (search.number(place), probability));
            chain.successors.push(next.collect());
        }
        chain
    }

    /// The smallest automaton that draws the same sessions. If the start has an event, each begins
    /// with that.
    pub(crate) fn automaton(&self) -> Result<ProbabilisticAutomaton> {
        let mut names = Vec::from_iter(self.meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Event(name) => Some(name),
            _ => None,
        }));
        names.sort_unstable_by_key(|name| alphabetical(name));
        let mut events = Alphabet::default();
        for name in names {
            events.intern(name)?;
        }
        let mut row = |successors: &[(State, f64)]| {
            let mut row = Row::default();
            for &(target, probability) in successors {
                let meaning = &self.meanings[target as usize];
                ensure!(
                    *meaning != Meaning::Start,
                    "a transition leads to a state with no event"
                );
                match meaning {
                    Meaning::Event(name) => row.branches.push(Branch {
                        event: events.intern(name)?,
                        target,
                        probability,
                    }),
                    _ => row.end += probability,
                }
            }
            if successors.is_empty() {
                row.end = 1.0;
            }
            Ok(row)
        };
        let rows = self.successors.iter().map(|successors| row(successors));
        let mut rows = rows.collect::<Result<Vec<Row>>>()?;
        let mut start = self.start;
        if self.meanings[start as usize] != Meaning::Start {
            rows.push(row(&[(start, 1.0)])?);
            start = rows.len() as State - 1;
        }
        ProbabilisticAutomaton::checked(events, rows, start)?.minimised()
    }
}
