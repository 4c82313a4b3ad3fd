//! What sets two automata apart that have the same table: probabilities and weights.

use petgraph::unionfind::UnionFind;

use crate::probabilistic::{ProbabilisticAutomaton, Row};

/// Probabilities that are this close, relative to the larger, differ only by rounding.
const TOLERANCE: f64 = 1e-9;

/// A place at which two automata give different probabilities.
pub(super) struct Disagreement<'a> {
    /// A shortest sequence of events that leads there.
    pub(super) after: Vec<&'a str>,
    /// What may happen next. `None` is the end of the session.
    pub(super) event: Option<&'a str>,
    pub(super) probabilities: [f64; 2],
}

/// `None` if the two give each session the same probability. This is Hopcroft and Karp's method.
pub(super) fn disagreement(automata: [&ProbabilisticAutomaton; 2]) -> Option<Disagreement<'_>> {
    let offset = automata[0].state_count() as u32;
    let mut assumed_equal = UnionFind::new(automata.iter().map(|it| it.state_count()).sum());
    assumed_equal.union(0, offset);
    // Each pair of states, with the earlier visit and the event that led to it.
    let mut visits = vec![([0, 0], None)];
    let mut place = 0;
    while let Some(&(states, _)) = visits.get(place) {
        let rows: [&Row; 2] = [0, 1].map(|side| &automata[side].rows[states[side] as usize]);
        let events = (0..2).flat_map(|side| {
            let branches = rows[side].branches.iter();
            branches.map(move |branch| Some(automata[side].alphabet().name(branch.event)))
        });
        for event in events.chain([None]) {
            let branches = [0, 1].map(|side| {
                let event = automata[side].alphabet().symbol(event?)?;
                Some(rows[side].branches[rows[side].place_of(event)?])
            });
            let probabilities @ [ours, theirs] = [0, 1].map(|side| match event {
                Some(_) => branches[side].map_or(0.0, |branch| branch.probability),
                None => rows[side].end,
            });
            if (ours - theirs).abs() > TOLERANCE * ours.max(theirs) {
                let steps = std::iter::successors(visits[place].1, |&(earlier, _)| {
                    let (_, step): (_, Option<(usize, &str)>) = visits[earlier];
                    step
                });
                let mut after = Vec::from_iter(steps.map(|(_, event)| event));
                after.reverse();
                return Some(Disagreement {
                    after,
                    event,
                    probabilities,
                });
            }
            if let (Some(event), [Some(ours), Some(theirs)]) = (event, branches)
                && assumed_equal.union(ours.target, offset + theirs.target)
            {
                visits.push(([ours.target, theirs.target], Some((place, event))));
            }
        }
        place += 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::seeded;
    use crate::probabilistic::Branch;
    use crate::word::Alphabet;

    /// Two states over two events. Each has one of three distributions, and any targets.
    fn any_automaton() -> impl Strategy<Value = ProbabilisticAutomaton> {
        let shares = prop::sample::select(vec![[0.5, 0.25], [0.25, 0.5], [0.5, 0.0]]);
        let row = (shares, [0..2u32, 0..2u32]).prop_map(|(shares, targets)| Row {
            visits: None,
            end: 1.0 - shares[0] - shares[1],
            branches: Vec::from_iter((0..2).map(|event| Branch {
                event: event as u32,
                target: targets[event],
                probability: shares[event],
            })),
        });
        let automaton = |rows| ProbabilisticAutomaton::of_rows(Alphabet::binary(), rows, 0);
        prop::collection::vec(row, 2).prop_map(automaton)
    }

    /// The probability of the session `word`.
    fn probability(automaton: &ProbabilisticAutomaton, word: &[u32]) -> f64 {
        let step = |(row, so_far): (&Row, f64), &event| {
            let branch = row.branches[row.place_of(event)?];
            Some((
                &automaton.rows[branch.target as usize],
                so_far * branch.probability,
            ))
        };
        let last = word.iter().try_fold((&automaton.rows[0], 1.0), step);
        last.map_or(0.0, |(row, so_far)| so_far * row.end)
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn automata_agree_only_if_every_session_is_as_likely(
            one in any_automaton(),
            other in any_automaton(),
        ) {
            let mut words = one.alphabet().words().take(63);
            let agree = words.all(|word| probability(&one, &word) == probability(&other, &word));
            prop_assert_eq!(disagreement([&one, &other]).is_none(), agree);
        }
    }
}
