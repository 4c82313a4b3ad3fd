//! The smallest automaton that gives each session the same probability.

use super::automaton::{ProbabilisticAutomaton, Row};
use crate::error::Result;
use crate::machine::{Kind, Machine, State, numbered};
use crate::word::Alphabet;

impl ProbabilisticAutomaton {
    /// Joins states whose futures are the same. It minimises the Moore machine whose outputs name
    /// the states' distributions.
    pub(crate) fn minimised(&self) -> Result<Self> {
        self.check_table()?;
        let distribution = |row: &Row| {
            let branches = row.branches.iter();
            let shares = branches.map(|branch| (branch.event, branch.probability.to_bits()));
            Some((row.end.to_bits(), Vec::from_iter(shares)))
        };
        let (labels, count) = numbered(self.rows.iter().map(distribution).chain([None]));
        let outputs = Alphabet::new((0..count).map(|label| label.to_string()))?;
        let events = self.events.clone();
        let minimal =
            Machine::from_table(Kind::Moore, events, outputs, self.table(), labels).minimised();

        // States are numbered breadth first, so each is entered before it is left.
        let mut class: Vec<State> = vec![minimal.start(); self.rows.len()];
        let mut rows = vec![Row::default(); minimal.state_count()];
        for (state, row) in self.rows.iter().enumerate() {
            let merged = class[state];
            let mut row = row.clone();
            for branch in &mut row.branches {
                let target = minimal.next(merged, branch.event);
                class[branch.target as usize] = target;
                branch.target = target;
            }
            let earlier = rows[merged as usize].visits.unwrap_or(0);
            row.visits = row.visits.map(|visits| visits.saturating_add(earlier));
            rows[merged as usize] = row;
        }
        Ok(Self {
            detector: self.detector.clone(),
            reading: self.reading.clone(),
            ..Self::of_rows(self.events.clone(), rows, minimal.start())
        })
    }
}
