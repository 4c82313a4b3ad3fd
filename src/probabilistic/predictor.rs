//! How surprising each event of a session is. A little probability is kept back for what was never
//! seen, so that no session is impossible.

use rustc_hash::FxHashMap;

use super::automaton::{ProbabilisticAutomaton, Row};
use crate::machine::State;
use crate::word::Symbol;

/// What a state keeps back if it does not say how often it was visited.
const LEAST_RESERVE: f64 = 1e-12;

/// One event of a session, or its end.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The state before it.
    pub(super) state: State,
    /// Minus the logarithm of its probability there.
    pub(super) surprise: f64,
    /// Minus the logarithm of the probability of any step there that is no likelier. It is small
    /// for one of many equal choices, however unlikely each is.
    pub(super) rarity: f64,
}

pub(super) struct Predictor<'a> {
    automaton: &'a ProbabilisticAutomaton,
    /// For each state, the surprise and the rarity of each branch, and last those of the end.
    surprises: Vec<Vec<(f64, f64)>>,
    /// For each state, the probability that it keeps back.
    reserves: Vec<f64>,
    /// For each event that any transition has: its share of a reserve, and the state that it most
    /// often leads to, where a session that has left the transitions goes on.
    strays: Vec<Option<(f64, State)>>,
    /// The share of a reserve for all other events together.
    unseen: f64,
}

/// As in Good and Turing's estimate, what was seen once tells how much is still unseen.
fn reserve(row: &Row) -> f64 {
    let Some(visits) = row.visits.map(|visits| visits as f64) else {
        return LEAST_RESERVE;
    };
    let shares = row.branches.iter().map(|branch| branch.probability);
    let once = shares
        .chain([row.end])
        .filter(|share| (share * visits).round() == 1.0)
        .count() as f64;
    (once + 0.5) / (visits + once + 1.0)
}

/// The [`Step::rarity`] of each branch, and last that of the end.
fn rarities(row: &Row, reserve: f64) -> Vec<f64> {
    let shares = || {
        row.branches
            .iter()
            .map(|branch| branch.probability)
            .chain([row.end])
    };
    let mut sorted = Vec::from_iter(shares());
    sorted.sort_unstable_by(f64::total_cmp);
    let mut sums = vec![0.0];
    for share in &sorted {
        sums.push(sums[sums.len() - 1] + share);
    }
    let tail = |share: f64| sums[sorted.partition_point(|&other| other <= share)];
    Vec::from_iter(shares().map(|share| -((1.0 - reserve) * tail(share) + reserve).ln()))
}

impl<'a> Predictor<'a> {
    pub(super) fn new(automaton: &'a ProbabilisticAutomaton) -> Self {
        let rows = &automaton.rows;
        let weight = |row: &Row| row.visits.unwrap_or(1).max(1) as f64;
        let total = 2.0 + rows.iter().map(weight).sum::<f64>();
        let end_share = (1.0 + rows.iter().map(|row| weight(row) * row.end).sum::<f64>()) / total;
        let mut flows = vec![FxHashMap::<State, f64>::default(); automaton.events.len()];
        for (source, event, target, probability) in automaton.transitions() {
            *flows[event as usize].entry(target).or_default() +=
                probability * weight(&rows[source as usize]) / total;
        }
        let stray = |flows: &FxHashMap<State, f64>| {
            let (&target, _) = flows.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
            Some((flows.values().sum(), target))
        };
        let strays: Vec<Option<(f64, State)>> = flows.iter().map(stray).collect();
        let reserves = Vec::from_iter(rows.iter().map(reserve));
        let is_endless = automaton.is_endless();
        let surprises = rows.iter().zip(&reserves).map(|(row, reserve)| {
            let surprise = |probability: f64, share: f64| {
                -((1.0 - reserve) * probability + reserve * share).ln()
            };
            let branches = row.branches.iter().map(|branch| {
                let (share, _) = strays[branch.event as usize].unwrap_or_default();
                surprise(branch.probability, share)
            });
            // A machine that never ends a session is asked only how likely its start is.
            let end = if is_endless {
                0.0
            } else {
                surprise(row.end, end_share)
            };
            let mut rarities = rarities(row, *reserve);
            if is_endless {
                rarities[row.branches.len()] = 0.0;
            }
            branches.chain([end]).zip(rarities).collect()
        });
        Self {
            automaton,
            surprises: surprises.collect(),
            reserves,
            strays,
            unseen: 1.0 / total,
        }
    }

    /// Whether any transition has this event, which may lie beyond the alphabet.
    pub(super) fn knows(&self, event: Symbol) -> bool {
        self.stray(event).is_some()
    }

    fn stray(&self, event: Symbol) -> Option<(f64, State)> {
        *self.strays.get(event as usize)?
    }

    /// Hands `visit` a step for each event of `session`, and one for its end.
    pub(super) fn walk(&self, session: &[Symbol], mut visit: impl FnMut(Step)) {
        let mut state = 0;
        for &event in session {
            let row = &self.automaton.rows[state as usize];
            let ((surprise, rarity), target) = match row.place_of(event) {
                Some(place) => (
                    self.surprises[state as usize][place],
                    row.branches[place].target,
                ),
                None => {
                    let (share, target) = self.stray(event).unwrap_or((self.unseen, state));
                    let reserve = self.reserves[state as usize];
                    let surprise = -(reserve * share).max(f64::MIN_POSITIVE).ln();
                    ((surprise, -reserve.ln()), target)
                }
            };
            visit(Step {
                state,
                surprise,
                rarity,
            });
            state = target;
        }
        let surprises = &self.surprises[state as usize];
        let (surprise, rarity) = surprises[surprises.len() - 1];
        visit(Step {
            state,
            surprise,
            rarity,
        });
    }
}

impl ProbabilisticAutomaton {
    /// The natural logarithm of the probability of a session, given by the names of its events.
    ///
    /// Each state keeps a little probability for what it never saw, so the result is always finite.
    /// Each call takes time in proportion to the automaton's size: [`score`](crate::job::score) is
    /// the quick way for many sessions.
    pub fn log_probability<S: AsRef<str>>(&self, session: &[S]) -> f64 {
        let unseen = self.events.len() as Symbol;
        let symbol = |name: &S| self.events.find(name.as_ref()).unwrap_or(unseen);
        let session = Vec::from_iter(session.iter().map(symbol));
        let mut total = 0.0;
        Predictor::new(self).walk(&session, |step| total -= step.surprise);
        total
    }

    /// `e` to the mean surprise of the events and ends of `sessions`.
    pub(crate) fn perplexity(&self, sessions: &[&[Symbol]]) -> f64 {
        let predictor = Predictor::new(self);
        let mut surprise = 0.0;
        let mut steps = 0.0;
        for session in sessions {
            predictor.walk(session, |step| surprise += step.surprise);
            steps += (session.len() + 1) as f64;
        }
        (surprise / steps).exp()
    }
}
