use std::collections::BTreeSet;

use super::arcs::Arcs;
use super::testing::{random_input, random_transducer};
use super::*;
use crate::random::stream;
use crate::word::Word;

/// Calls `check` on random transducers, each with some inputs.
fn for_random(mut check: impl FnMut(&Transducer, &[Word])) {
    let mut rng = stream(0, "test");
    for _ in 0..400 {
        let transducer = random_transducer(&mut rng);
        let inputs = Vec::from_iter((0..20).map(|_| random_input(&transducer, &mut rng)));
        check(&transducer, &inputs);
    }
}

/// What the paths write that read `cells`.
fn outputs(all: &Arcs, cells: &[Cell]) -> BTreeSet<Word> {
    let mut found = BTreeSet::new();
    let mut paths = vec![(all.start, cells, Word::new())];
    while let Some((state, rest, written)) = paths.pop() {
        for arc in all.arcs.iter().filter(|arc| arc.source == state) {
            if let Some(rest) = rest.strip_prefix(arc.reads.as_slice()) {
                paths.push((arc.target, rest, [&written, arc.writes.as_slice()].concat()));
            }
        }
        if state == all.end && rest.is_empty() {
            found.insert(written);
        }
    }
    found
}

#[test]
fn the_cells_of_an_input_give_it_back() {
    for_random(|Transducer { frame, .. }, inputs| {
        for input in inputs {
            assert_eq!(frame.input(&frame.cells(input).unwrap()), *input);
        }
    });
}

#[test]
fn conditions_become_states_that_give_the_same_answers() {
    let mut unfolded = 0;
    for_random(|transducer, inputs| {
        let plain = transducer.without_context().unwrap();
        assert!(plain.rules().all(|rule| rule.context.is_empty()));
        unfolded += usize::from(plain.state_count() > transducer.state_count());
        for input in inputs {
            assert_eq!(plain.run(input), transducer.run(input), "{transducer:?}");
        }
    });
    assert!(unfolded > 50);
}

#[test]
fn the_arcs_of_one_pass_write_its_answer_and_no_other() {
    let mut converted = 0;
    for_random(|transducer, inputs| {
        let Ok(arcs) = transducer.arcs() else {
            return;
        };
        converted += 1;
        for input in inputs {
            let mut cells = transducer.frame.cells(input).unwrap();
            transducer.frame.reads_from.orient(&mut cells);
            let expected = BTreeSet::from_iter(transducer.run(input));
            assert_eq!(
                outputs(&arcs, &cells[1..cells.len() - 1]),
                expected,
                "{transducer:?}"
            );
        }
    });
    assert!(converted > 50);
}
