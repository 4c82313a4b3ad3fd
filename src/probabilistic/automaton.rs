//! The automaton itself.

use std::sync::Arc;

use rand::RngExt;

use super::detector::Detector;
use crate::error::{Result, ensure, ensure_limit};
use crate::machine::{BreadthFirst, MOST_TRANSITIONS, Machine, State};
use crate::random::Rng;
use crate::sample::LogReading;
use crate::word::{Alphabet, Symbol, Word};

/// A deterministic automaton in which each state gives a probability to each next event, and to the
/// end of the session. It starts in state 0.
///
/// One that was learned from a log also holds what [`score`](crate::job::score) needs to tell odd
/// sessions.
///
/// ```
/// use nerode::job::{self, LearnSettings};
///
/// let log = nerode::Log::new((0..100).map(|_| ["open", "close"]))?;
/// let learned = job::learn(log, &LearnSettings::default(), &())?;
/// let automaton = learned.automaton.unwrap();
/// assert_eq!(automaton.state_count(), 3);
/// assert!(automaton.log_probability(&["open", "close"]) > -0.1);
/// assert!(automaton.log_probability(&["close", "open"]) < -10.0);
/// # Ok::<(), nerode::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ProbabilisticAutomaton {
    pub(crate) events: Alphabet,
    pub(crate) rows: Vec<Row>,
    pub(crate) detector: Option<Arc<Detector>>,
    /// How the log that it was learned from was read.
    pub(crate) reading: LogReading,
}

/// How a log was read does not count, so equal sessions give equal automata.
impl PartialEq for ProbabilisticAutomaton {
    fn eq(&self, other: &Self) -> bool {
        (&self.events, &self.rows, &self.detector) == (&other.events, &other.rows, &other.detector)
    }
}

/// What may happen in one state.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Row {
    /// How often the sessions that it was learned from were here.
    pub(crate) visits: Option<u64>,
    /// The probability that the session ends.
    pub(crate) end: f64,
    /// In the order of their events.
    pub(crate) branches: Vec<Branch>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Branch {
    pub(crate) event: Symbol,
    pub(crate) target: State,
    pub(crate) probability: f64,
}

impl Row {
    /// The place in `branches` of this event's.
    pub(crate) fn place_of(&self, event: Symbol) -> Option<usize> {
        let place = self
            .branches
            .binary_search_by_key(&event, |branch| branch.event);
        place.ok()
    }
}

impl ProbabilisticAutomaton {
    /// An automaton from the rows of a file. Fails unless they are valid.
    pub(crate) fn checked(events: Alphabet, mut rows: Vec<Row>, start: State) -> Result<Self> {
        /// Other tools round their probabilities.
        const ROUNDING: f64 = 0.03;
        let count = rows.len();
        ensure!((start as usize) < count, "the automaton has no state");
        for (state, row) in rows.iter_mut().enumerate() {
            row.branches.sort_unstable_by_key(|branch| branch.event);
            for [one, other] in row.branches.array_windows() {
                ensure!(
                    one.event != other.event,
                    "in state {state}, the event {:?} has two transitions, and may have only one",
                    events.name(one.event)
                );
            }
            ensure!(
                row.branches
                    .iter()
                    .all(|branch| (branch.target as usize) < count),
                "state {state} leads to a state that is not there"
            );
            let shares = || {
                row.branches
                    .iter()
                    .map(|branch| branch.probability)
                    .chain([row.end])
            };
            let total: f64 = shares().sum();
            ensure!(
                shares().all(|share| share >= 0.0) && (total - 1.0).abs() <= ROUNDING,
                "the probabilities of state {state} add up to {total}, or one is negative"
            );
            if (total - 1.0).abs() > 1e-9 {
                row.end /= total;
                row.branches
                    .iter_mut()
                    .for_each(|branch| branch.probability /= total);
            }
        }
        Ok(Self::of_rows(events, rows, start))
    }

    /// The states that `start` leads to, numbered breadth first. No row has an event twice.
    pub(crate) fn of_rows(events: Alphabet, mut rows: Vec<Row>, start: State) -> Self {
        let mut search = BreadthFirst::new(start);
        let mut reached = Vec::new();
        while let Some(state) = search.pop() {
            let mut row = std::mem::take(&mut rows[state as usize]);
            row.branches.retain(|branch| branch.probability > 0.0);
            row.branches.sort_unstable_by_key(|branch| branch.event);
            for branch in &mut row.branches {
                branch.target = search.number(branch.target);
            }
            reached.push(row);
        }
        Self {
            events,
            rows: reached,
            detector: None,
            reading: LogReading::default(),
        }
    }

    /// The kinds of event.
    pub fn alphabet(&self) -> &Alphabet {
        &self.events
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.rows.len()
    }

    /// The source, event, target and probability of each transition.
    pub fn transitions(&self) -> impl Iterator<Item = (State, Symbol, State, f64)> {
        (0..).zip(&self.rows).flat_map(|(source, row)| {
            let branches = row.branches.iter();
            branches.map(move |branch| (source, branch.event, branch.target, branch.probability))
        })
    }

    /// For each state, the probability that a session which is there ends.
    pub fn end_probabilities(&self) -> impl ExactSizeIterator<Item = f64> {
        self.rows.iter().map(|row| row.end)
    }

    /// The DFA of the sessions that it can draw, which need not be minimal. If it never ends a
    /// session, any start of one is accepted.
    pub fn support(&self) -> Result<Machine> {
        self.check_table()?;
        let is_endless = self.is_endless();
        let accepts = self.rows.iter().map(|row| is_endless || row.end > 0.0);
        let labels = accepts.chain([false]).map(Symbol::from).collect();
        Ok(Machine::dfa(self.events.clone(), self.table(), labels))
    }

    pub(super) fn check_table(&self) -> Result<()> {
        ensure_limit!(
            (self.rows.len() + 1) * self.events.len() <= MOST_TRANSITIONS,
            "{} states × {} events passes the limit of {MOST_TRANSITIONS} transitions",
            self.rows.len(),
            self.events.len()
        );
        Ok(())
    }

    /// State × event: the next state. What cannot happen leads to an added last state.
    pub(super) fn table(&self) -> Vec<State> {
        let width = self.events.len();
        let sink = self.rows.len();
        let mut next = vec![sink as State; (sink + 1) * width];
        for (source, event, target, _) in self.transitions() {
            next[source as usize * width + event as usize] = target;
        }
        next
    }

    /// Whether no session ever ends, as in most Markov chains that other tools write.
    pub(crate) fn is_endless(&self) -> bool {
        self.rows.iter().all(|row| row.end == 0.0)
    }

    /// A random session, cut short at `longest` events.
    pub(crate) fn draw(&self, longest: usize, rng: &mut Rng) -> Word {
        let mut session = Word::new();
        let mut row = &self.rows[0];
        while session.len() < longest {
            let mut rest = rng.random::<f64>() - row.end;
            if rest < 0.0 {
                break;
            }
            let drawn = row.branches.iter().find(|branch| {
                rest -= branch.probability;
                rest < 0.0
            });
            // Rounding may leave a little over.
            let Some(branch) = drawn.or(row.branches.last()) else {
                break;
            };
            session.push(branch.event);
            row = &self.rows[branch.target as usize];
        }
        session
    }

    /// How often a session is in each state, on average. Unless the visits were counted, only its
    /// first steps are followed.
    pub(crate) fn occupancy(&self) -> Vec<f64> {
        const STEPS: usize = 100;
        let counted = self.rows.iter().map(|row| Some(row.visits? as f64));
        if let Some(visits) = counted.collect::<Option<Vec<f64>>>() {
            let ends = self.end_probabilities().zip(&visits);
            let sessions: f64 = ends.map(|(end, visits)| end * visits).sum();
            return Vec::from_iter(visits.iter().map(|visits| visits / sessions.max(1.0)));
        }
        let mut total = vec![0.0; self.rows.len()];
        for _ in 0..STEPS {
            let mut next = vec![0.0; self.rows.len()];
            next[0] = 1.0;
            for (source, _, target, probability) in self.transitions() {
                next[target as usize] += total[source as usize] * probability;
            }
            total = next;
        }
        total
    }
}
