//! How odd a session is, in its order and in its counts, and why.

use super::automaton::ProbabilisticAutomaton;
use super::counts::{CountModel, TallyIndex};
use super::detector::Oddity;
use super::predictor::{Predictor, Step};
use super::profiles::Neighbours;
use super::tally::{Bag, OddCount, Surprises, Tally};
use crate::error::Result;
use crate::monitor::Progress;
use crate::word::Symbol;

/// A run of steps is as odd as the sum of their rarities, less this for each after the first.
const ALLOWANCE: f64 = 5.0;
/// How many of the likeliest events an explanation names.
const MOST_EXPECTED: usize = 3;
const SESSIONS_BETWEEN_CHECKS: usize = 256;

pub(crate) struct Judge<'a> {
    automaton: &'a ProbabilisticAutomaton,
    predictor: Predictor<'a>,
    tallies: Vec<Surprises<'a>>,
    index: TallyIndex,
    /// The tallies in which 0 is a surprise, and that surprise, the greatest first.
    wanted: Vec<(usize, f64)>,
    neighbours: Neighbours<'a>,
    bag: Bag,
}

/// The step at which a session went astray.
pub(crate) struct Unexpected {
    /// Counted from 0. The session's length stands for its end.
    pub(crate) position: usize,
    /// Whether the machine has the event nowhere at all.
    pub(crate) is_unseen: bool,
    /// What was likeliest there. `None` is the end.
    pub(crate) expected: Vec<Option<Symbol>>,
}

/// A session is an anomaly if it has either explanation.
pub(crate) struct Verdict {
    pub(crate) log_probability: f64,
    pub(crate) unexpected: Option<Unexpected>,
    pub(crate) odd_count: Option<OddCount>,
}

/// What the automaton makes of a session.
struct Order {
    log_probability: f64,
    oddity: f64,
    /// The position of the rarest step in the oddest run, and that step.
    worst: (usize, Step),
}

impl<'a> Judge<'a> {
    pub(crate) fn new(automaton: &'a ProbabilisticAutomaton, counts: &'a CountModel) -> Self {
        let width = automaton.events.len();
        let tallies = Vec::from_iter(counts.tallies.iter().map(Surprises::new));
        let of_zero = tallies.iter().map(|tally| tally.of(0)).enumerate();
        let mut wanted = Vec::from_iter(of_zero.filter(|&(_, surprise)| surprise > 0.0));
        wanted.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self {
            automaton,
            predictor: Predictor::new(automaton),
            tallies,
            index: TallyIndex::new(counts, width),
            wanted,
            neighbours: Neighbours::new(&counts.profiles, width),
            bag: Bag::new(width),
        }
    }

    /// An unseen event is infinitely odd.
    fn order(&self, session: &[Symbol]) -> Order {
        let start = Step {
            state: 0,
            surprise: 0.0,
            rarity: 0.0,
        };
        let mut order = Order {
            log_probability: 0.0,
            oddity: 0.0,
            worst: (0, start),
        };
        let mut run = 0.0;
        let mut worst_of_run = order.worst;
        let mut position = 0;
        self.predictor.walk(session, |mut step| {
            order.log_probability -= step.surprise;
            if (session.get(position)).is_some_and(|&event| !self.predictor.knows(event)) {
                step.rarity = f64::INFINITY;
            }
            // Once a session has gone astray, what follows may be rarer than the cause.
            if run <= ALLOWANCE || step.rarity > worst_of_run.1.rarity + ALLOWANCE {
                worst_of_run = (position, step);
            }
            run = step.rarity + (run - ALLOWANCE).max(0.0);
            if run > order.oddity {
                order.oddity = run;
                order.worst = worst_of_run;
            }
            position += 1;
        });
        order
    }

    /// The tally that is most surprising in the bag's session, and that surprise.
    fn oddest_tally(&self) -> Option<(&'a Tally, f64)> {
        let value = |place: usize| self.tallies[place].tally.value(&self.bag);
        let mut oddest = self
            .wanted
            .iter()
            .copied()
            .find(|&(place, _)| value(place) == 0);
        self.index.each_touched(&self.bag, |place| {
            let surprise = self.tallies[place].of(value(place));
            if oddest.is_none_or(|(_, most)| surprise > most) {
                oddest = Some((place, surprise));
            }
        });
        oddest.map(|(place, surprise)| (self.tallies[place].tally, surprise))
    }

    pub(crate) fn oddities(
        &mut self,
        sessions: &[&[Symbol]],
        progress: &Progress,
    ) -> Result<Vec<Oddity>> {
        let mut oddities = Vec::with_capacity(sessions.len());
        for batch in sessions.chunks(SESSIONS_BETWEEN_CHECKS) {
            progress.check()?;
            for session in batch {
                self.bag.fill(session);
                oddities.push([
                    self.order(session).oddity,
                    self.oddest_tally().map_or(0.0, |(_, surprise)| surprise),
                    (self.neighbours.nearest(&self.bag)).map_or(0.0, |(_, distance)| distance),
                ]);
            }
        }
        Ok(oddities)
    }

    /// Events beyond the machine's alphabet are unseen.
    pub(crate) fn verdict(&mut self, session: &[Symbol], thresholds: Oddity) -> Verdict {
        let [of_order, of_tally, of_profile] = thresholds;
        let order = self.order(session);
        self.bag.fill(session);
        let tally = self
            .oddest_tally()
            .filter(|&(_, surprise)| surprise > of_tally);
        let odd_count = tally
            .map(|(tally, _)| tally.explain(&self.bag))
            .or_else(|| {
                let nearest = self.neighbours.nearest(&self.bag);
                let (profile, _) = nearest.filter(|&(_, distance)| distance > of_profile)?;
                self.neighbours.explain(&self.bag, profile)
            });
        Verdict {
            log_probability: order.log_probability,
            unexpected: (order.oddity > of_order).then(|| self.explain(session, order.worst)),
            odd_count,
        }
    }

    fn explain(&self, session: &[Symbol], (position, step): (usize, Step)) -> Unexpected {
        let row = &self.automaton.rows[step.state as usize];
        let found = session.get(position).copied();
        let branches = row.branches.iter();
        let next = branches.map(|branch| (Some(branch.event), branch.probability));
        let mut next = Vec::from_iter(next.chain([(None, row.end)]));
        next.retain(|&(event, probability)| event != found && probability > 0.0);
        next.sort_by(|a, b| b.1.total_cmp(&a.1));
        Unexpected {
            position,
            is_unseen: step.rarity.is_infinite(),
            expected: Vec::from_iter(next.iter().take(MOST_EXPECTED).map(|&(event, _)| event)),
        }
    }
}
