//! A probabilistic automaton from sessions, by merging the nodes of their tree.

use rustc_hash::FxHashMap;

use super::alergia::Hoeffding;
use super::likelihood::{Likelihood, Weight};
use super::partial::PartialMachine;
use crate::error::Result;
use crate::learn::classes;
use crate::machine::MOST_TRANSITIONS;
use crate::monitor::Progress;
use crate::probabilistic::ProbabilisticAutomaton;
use crate::word::{Alphabet, Symbol};

/// A blue node is weighed against so many of the first states, and any that its event leads to.
const MOST_STRANGERS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MergeTest {
    Alergia,
    Likelihood,
}

/// One way to merge.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Merging {
    pub(crate) test: MergeTest,
    /// The higher, the less it takes to keep two states apart.
    pub(crate) significance: f64,
    /// Once there are so many, each blue node joins the state that fits it best.
    pub(crate) max_states: usize,
    /// Whether events that occur alike count as one.
    pub(crate) by_classes: bool,
}

impl Merging {
    /// `sessions` are sorted, and there is at least one.
    pub(crate) fn fit(
        &self,
        sessions: &[&[Symbol]],
        events: &Alphabet,
        progress: &Progress,
    ) -> Result<ProbabilisticAutomaton> {
        let classes = self
            .by_classes
            .then(|| classes::of_sessions(sessions, events.len()));
        let Some(classes) = classes.flatten() else {
            return self.merge(sessions, events, progress);
        };
        let mut words = Vec::from_iter(sessions.iter().map(|session| classes.word(session)));
        words.sort_unstable();
        let words = Vec::from_iter(words.iter().map(Vec::as_slice));
        let within_limit = Self {
            max_states: self.most_states(events.len()),
            ..*self
        };
        let of_classes = within_limit.merge(&words, &classes.alphabet(), progress)?;
        Ok(classes.automaton(of_classes, sessions, events))
    }

    fn merge(
        &self,
        sessions: &[&[Symbol]],
        events: &Alphabet,
        progress: &Progress,
    ) -> Result<ProbabilisticAutomaton> {
        let width = events.len();
        let most_states = self.most_states(width);
        let mut tree = PartialMachine::of_sessions(sessions, width, progress)?;
        let mut hoeffding = Hoeffding::new(self.significance);
        let mut likeliest = Likeliest {
            score: Likelihood::new(sessions, width, self.significance),
            entered: vec![FxHashMap::default(); width],
        };
        tree.settle_by_visits(progress, |tree, cell, blue| {
            let event = cell % width;
            let must_merge = tree.red().len() >= most_states;
            let red = if self.test == MergeTest::Alergia && !must_merge {
                let mut reds = tree.red().iter().copied();
                reds.find(|&red| hoeffding.are_alike(tree, red, blue))
            } else {
                likeliest.red_for(tree, event, blue, must_merge)
            };
            *likeliest.entered[event]
                .entry(red.unwrap_or(blue))
                .or_default() += 1;
            red
        })?;
        Ok(tree.automaton(events))
    }

    /// The limit on the states, over so many kinds of event.
    pub(crate) fn most_states(&self, width: usize) -> usize {
        self.max_states
            .min(MOST_TRANSITIONS / width.max(1) - 1)
            .max(1)
    }
}

struct Likeliest {
    score: Likelihood,
    /// For each event, the red nodes that it leads to, each with how many transitions do.
    entered: Vec<FxHashMap<u32, u32>>,
}

impl Likeliest {
    /// Of the red nodes from which `blue` does not differ, the one that explains it best.
    fn red_for(
        &self,
        tree: &PartialMachine,
        event: usize,
        blue: u32,
        must_merge: bool,
    ) -> Option<u32> {
        let entered = &self.entered[event];
        let strangers = tree.red().iter().take(MOST_STRANGERS);
        let strangers = strangers.filter(|red| !entered.contains_key(red));
        let candidates = (entered.iter().map(|(&red, &edges)| (red, edges)))
            .chain(strangers.map(|&red| (red, 0)));
        let rank = |(red, edges): (u32, u32)| {
            let Weight { difference, fit } = self.score.weigh(tree, red, blue);
            let is_alike = difference <= self.score.threshold;
            // An event tends to lead where it has led before, which settles the thinnest cases.
            let habit = || (f64::from(edges) * tree.red().len() as f64).ln_1p();
            (is_alike || must_merge).then(|| (is_alike, fit + habit(), red))
        };
        let best = candidates.filter_map(rank).max_by(|a, b| {
            (a.0.cmp(&b.0))
                .then(a.1.total_cmp(&b.1))
                .then(b.2.cmp(&a.2))
        });
        best.map(|(.., red)| red)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::format::probabilistic::{aalpy, json, prism};
    use crate::probabilistic::MarkovChain;

    proptest! {
        #![proptest_config(crate::machine::testing::seeded(64))]

        /// Whatever is merged, the counts must be those of the sessions run through the result.
        #[test]
        fn the_probabilities_are_the_sessions_frequencies_and_survive_each_format(
            mut sessions in prop::collection::vec(prop::collection::vec(0..3_u32, 0..8), 1..200),
            test in prop::sample::select(vec![MergeTest::Alergia, MergeTest::Likelihood]),
            significance in 0.01..1.0,
            max_states in 1..12_usize,
        ) {
            sessions.sort();
            let sessions = Vec::from_iter(sessions.iter().map(Vec::as_slice));
            let events = Alphabet::new(["a -> \"b\"", "a.b", "a_b"]).unwrap();
            let merging = Merging { test, significance, max_states, by_classes: false };
            let automaton = merging.fit(&sessions, &events, &Progress::silent()).unwrap();
            prop_assert!(automaton.state_count() <= max_states);

            let mut counts = vec![[0.0; 4]; automaton.state_count()];
            for session in &sessions {
                let mut state = 0;
                for &event in *session {
                    let row = &automaton.rows[state];
                    counts[state][event as usize] += 1.0;
                    state = row.branches[row.place_of(event).unwrap()].target as usize;
                }
                counts[state][3] += 1.0;
            }
            for (row, counts) in automaton.rows.iter().zip(counts) {
                let visits: f64 = counts.iter().sum();
                prop_assert_eq!((row.visits, row.end), (Some(visits as u64), counts[3] / visits));
                for branch in &row.branches {
                    prop_assert_eq!(branch.probability, counts[branch.event as usize] / visits);
                }
            }

            let chain = MarkovChain::of(&automaton);
            let mut uncounted = automaton.clone();
            uncounted.rows.iter_mut().for_each(|row| row.visits = None);
            let dot = aalpy::write(&chain).unwrap();
            for text in [json::write(&uncounted), dot, prism::write(&chain)] {
                let read = ProbabilisticAutomaton::parse(&text).unwrap();
                for session in sessions.iter().step_by(20) {
                    let names = Vec::from_iter(session.iter().map(|&event| events.name(event)));
                    let gap = read.log_probability(&names) - uncounted.log_probability(&names);
                    prop_assert!(gap.abs() < 1e-6, "{text}");
                }
            }
        }
    }
}
