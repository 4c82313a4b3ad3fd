//! Further labels at each prefix, for rows of the head that only training has.

use rand::seq::IndexedRandom;

use crate::dataset::Labels;
use crate::error::{Result, ensure};
use crate::machine::{Kind, Machine, Separators, State, numbered};
use crate::random::stream;
use crate::word::Symbol;

const MOST_QUESTIONS: usize = 512;
/// Over all questions and states.
const MOST_ANSWERS: usize = 2_000_000;
/// Each question is the best of this many.
const CANDIDATES: usize = 16;

/// Questions about what follows a prefix, each with its answer in every state.
#[derive(Debug)]
pub(crate) struct ExtraLabels {
    machine: Machine,
    /// For each question and state: 1 for yes, −1 for no.
    signs: Vec<Vec<f32>>,
}

impl ExtraLabels {
    /// `None` if such labels say no more than each prefix's own.
    pub(crate) fn new(machine: &Machine, labels: Labels) -> Result<Option<Self>> {
        let answers = match labels {
            Labels::Prefix | Labels::Word => Vec::new(),
            Labels::Next => next(machine)?,
            Labels::Lookahead => lookahead(machine),
        };
        let signs = |answers: Vec<bool>| {
            answers
                .iter()
                .map(|&yes| if yes { 1.0 } else { -1.0 })
                .collect()
        };
        Ok((!answers.is_empty()).then(|| Self {
            machine: machine.clone(),
            signs: answers.into_iter().map(signs).collect(),
        }))
    }

    /// Whether the outputs tell all states apart, so that lookahead has nothing to add.
    pub(crate) fn add_nothing_to(machine: &Machine) -> bool {
        by_output(machine).1 == machine.state_count()
    }

    pub(crate) fn count(&self) -> usize {
        self.signs.len()
    }

    pub(crate) fn signs(&self, question: usize) -> &[f32] {
        &self.signs[question]
    }

    /// Where to look up the answers at each prefix of `word`, the empty one first.
    pub(crate) fn states(&self, word: &[Symbol]) -> impl Iterator<Item = State> {
        self.machine.path(word)
    }
}

/// For each symbol: can a word that goes on with it still be accepted?
fn next(machine: &Machine) -> Result<Vec<Vec<bool>>> {
    ensure!(
        machine.kind() == Kind::Dfa,
        "--labels next says which symbols may follow in a language, and this task is a {}",
        machine.kind()
    );
    let live = machine.live_states();
    let may_follow = |input| {
        machine
            .states()
            .map(|state| live[machine.next(state, input) as usize])
            .collect()
    };
    Ok(machine.alphabet().symbols().map(may_follow).collect())
}

fn by_output(machine: &Machine) -> (Vec<u32>, usize) {
    numbered(
        machine
            .states()
            .map(|state| machine.output_after(state, &[])),
    )
}

/// For a few suffixes that together tell all states apart: does it end in a certain output?
fn lookahead(machine: &Machine) -> Vec<Vec<bool>> {
    let separators = Separators::new(machine);
    let mut rng = stream(0, "lookahead");
    let (mut groups, _) = by_output(machine);
    let mut questions = Vec::new();
    while questions.len() < MOST_QUESTIONS.min(MOST_ANSWERS / machine.state_count()) {
        let mut states = Vec::from_iter(machine.states());
        states.sort_by_key(|&state| groups[state as usize]);
        let alike = |pair: &&[State]| groups[pair[0] as usize] == groups[pair[1] as usize];
        let pairs = Vec::from_iter(states.windows(2).filter(alike));
        let candidates = (0..CANDIDATES).filter_map(|_| {
            let pair = pairs.choose(&mut rng)?;
            let suffix = separators.between(pair[0], pair[1], &mut rng)?;
            let output = |state| machine.output_after(state, &suffix);
            let answers = Vec::from_iter(
                machine
                    .states()
                    .map(|state| output(state) == output(pair[0])),
            );
            Some((numbered(groups.iter().zip(&answers)), answers))
        });
        let Some(((finer, _), answers)) = candidates.max_by_key(|((_, count), _)| *count) else {
            break;
        };
        groups = finer;
        questions.push(answers);
    }
    questions
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::machine::testing::{any_machine, seeded};

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn lookahead_tells_all_states_apart(machine in any_machine(30)) {
            let machine = machine.minimised();
            let questions = lookahead(&machine);
            let seen = |state: State| {
                let answers = questions.iter().map(|answers| answers[state as usize]);
                (machine.output_after(state, &[]), Vec::from_iter(answers))
            };
            prop_assert_eq!(numbered(machine.states().map(seen)).1, machine.state_count());
            prop_assert!(questions.len() < machine.state_count());
        }
    }

    #[test]
    fn next_labels_are_the_symbols_that_may_follow() {
        let machine = Machine::from_regex("(ab)*", None).unwrap();
        let hints = ExtraLabels::new(&machine, Labels::Next).unwrap().unwrap();
        let may_follow = |state| [0, 1].map(|symbol| hints.signs(symbol)[state as usize] > 0.0);
        let seen = Vec::from_iter(hints.states(&[0, 1, 1]).map(may_follow));
        assert_eq!(
            seen,
            [[true, false], [false, true], [true, false], [false, false]]
        );
    }
}
